//! Our side of `clustering.py`: `clustering FILE WIDTH` fits the little-endian `f32` samples in
//! `FILE`.
//!
//! Each line of standard input is a job in JSON, and the reply is another.

use std::io::stdin;
use std::time::Instant;
use std::{env, fs};

use anyhow::{Context, bail};
use perceptra::prelude::*;
use serde_json::{Value, json};

fn main() -> anyhow::Result<()> {
    let [_, file, width] = &env::args().collect::<Vec<_>>()[..] else {
        bail!("usage: clustering FILE WIDTH");
    };
    let values = fs::read(file)?.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect();
    let samples = Batch::from_vec(values, width.parse()?)?;

    for job in stdin().lines() {
        let job: Value = serde_json::from_str(&job?)?;
        let number = |name: &str| job[name].as_f64().with_context(|| format!("no {name}"));
        let (size, seed) = (number("size")? as usize, number("seed")? as u64);
        let start = Instant::now();
        let weights = if job["rule"] == "competitive" {
            CompetitiveLayer::builder(size).seed(seed).fit(&samples)?.0.weights()
        } else {
            let builder = SelfOrganizingMap::builder(size, size)
                .rule(if job["rule"] == "batch" { SomRule::Batch } else { SomRule::Online })
                .radius(number("first")?, number("last")?)
                .epochs(number("epochs")? as usize);
            builder.seed(seed).fit(&samples)?.0.weights()
        };
        let seconds = start.elapsed().as_secs_f64();
        println!("{}", json!({ "seconds": seconds, "weights": weights.transpose().as_slice() }));
    }
    Ok(())
}
