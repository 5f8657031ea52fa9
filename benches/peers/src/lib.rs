//! What the comparisons share: interleaved timing, the FMA peak, Markdown tables and the data.

pub mod peak;
pub mod table;
pub mod timing;

use std::env;
use std::path::Path;

use anyhow::{Context, Result};
use perceptra::data::idx::{Mnist, read_mnist};

/// MNIST, from the folder `mnist` in `PERCEPTRA_DATA`.
pub fn mnist() -> Result<Mnist<f32>> {
    let data = env::var_os("PERCEPTRA_DATA")
        .context("PERCEPTRA_DATA must name a folder with MNIST's four files in mnist/")?;
    Ok(read_mnist(Path::new(&data).join("mnist"))?)
}
