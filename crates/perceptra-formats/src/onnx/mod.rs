//! Dense networks to and from ONNX, the format that other frameworks and runtimes share.
//!
//! ```
//! use perceptra_formats::onnx;
//! use perceptra_mlp::{Activation, Mlp};
//!
//! let net = Mlp::<f32>::builder(8).dense(32, Activation::Tanh).dense(4, Activation::Linear).build()?;
//! let bytes = onnx::to_bytes(&net)?;
//! assert_eq!(onnx::from_bytes::<Mlp<f32>>(&bytes)?, net);
//! # Ok::<(), perceptra_core::Error>(())
//! ```
//!
//! An imported graph must be a chain of dense layers, activations and scaling, as PyTorch and
//! skl2onnx write them. Any other node that feeds the output is refused by name. If the graph ends
//! by choosing a class, the network gives the scores and [`Mlp::classify`] makes that choice.
//!
//! [`Mlp::classify`]: perceptra_mlp::Mlp::classify

mod export;
mod import;
mod models;
mod proto;
mod reader;

use alloc::vec::Vec;
#[cfg(feature = "std")]
use std::path::Path;

pub use models::Model;
use perceptra_core::{Error, Result};
pub use reader::Reader;

/// The model in an ONNX file, whose weights may be in other files of the same folder. To choose
/// among several outputs or to get the class labels, use a [`Reader`].
#[cfg(feature = "std")]
pub fn load<M: Model>(path: impl AsRef<Path>) -> Result<M> {
    Reader::open(path)?.read()
}

/// The model in the bytes of an ONNX file that holds its own weights.
pub fn from_bytes<M: Model>(bytes: &[u8]) -> Result<M> {
    Reader::from_bytes(bytes)?.read()
}

/// Writes a model as one ONNX file, with its scaling and a free batch size. A failure leaves any
/// earlier file whole.
#[cfg(feature = "std")]
pub fn save(model: &impl Model, path: impl AsRef<Path>) -> Result<()> {
    crate::disk::write(path.as_ref(), &to_bytes(model)?)
}

/// The bytes that `save` writes.
pub fn to_bytes(model: &impl Model) -> Result<Vec<u8>> {
    model.export()
}

/// The most that a protocol buffer can hold.
const MAX_FILE_BYTES: u64 = i32::MAX as u64;

fn file_fits(bytes: usize) -> Result<()> {
    at_most("the ONNX file", bytes as u64, MAX_FILE_BYTES, "bytes")
}

fn at_most(what: &'static str, requested: u64, limit: u64, unit: &'static str) -> Result<()> {
    if requested <= limit { Ok(()) } else { Err(Error::TooLarge { what, requested, limit, unit }) }
}
