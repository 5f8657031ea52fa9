//! Other libraries' dense networks behind one interface.
//!
//! Nothing here depends on Perceptra, so a change to it does not compile the peers again.
//!
//! Each adapter does whatever it can before the clock starts: it optimises the graph, packs the
//! weights, and converts every batch to the library's own tensor type. Where the best setting
//! depends on the shape, it makes an [`Entry`] for each, under one name.

mod burn;
mod candle;
mod contender;
mod fann;
mod job;
mod loops;
mod onnx;
mod python;
mod runtimes;

use anyhow::Result;

pub use contender::{Answer, Contender, Entry, Turns};
pub use job::{Function, Job, Layer, RATE};
pub use python::Python;

/// The names of the [`forward`] entries.
pub const FORWARD_PEERS: [&str; 8] = [
    runtimes::ONNX_RUNTIME,
    runtimes::TRACT,
    runtimes::RTEN,
    candle::NAME,
    burn::NAME,
    loops::NALGEBRA,
    loops::FAER,
    fann::NAME,
];

/// The names of the [`training`] entries.
pub const TRAINING_PEERS: [&str; 4] =
    [python::PYTORCH, python::SCIKIT_LEARN, candle::NAME, burn::NAME];

/// The forward pass of each peer that can run this network. The answer is the outputs.
pub fn forward(job: &Job) -> Result<Vec<Entry<'_>>> {
    let mut entries = runtimes::forward(job)?;
    entries.extend(candle::forward(job)?);
    entries.extend(burn::forward(job));
    entries.extend(loops::forward(job));
    entries.extend(fann::forward(job)?);
    Ok(entries)
}

/// The Adam step of each peer that can train this network, with softmax cross-entropy. The answer
/// is the loss before the step.
pub fn training<'a>(job: &'a Job, python: &'a Python) -> Result<Vec<Entry<'a>>> {
    let mut entries = python.training(job)?;
    entries.extend(candle::training(job)?);
    entries.push(burn::training(job));
    Ok(entries)
}
