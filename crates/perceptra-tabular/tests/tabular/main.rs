//! The crate's tests, a module for each topic.

mod bad_input;
mod classifier;
mod columns;
#[cfg(feature = "csv")]
mod public_data;
mod regressor;

use perceptra_core::{Batch, random};

/// Samples that are uniform between -1 and 1.
fn uniform(samples: usize, width: usize, seed: u64) -> Batch<'static, f32> {
    let mut generator = random::seeded(seed);
    Batch::from_fn(samples, width, |_, _| random::uniform(&mut generator, -1.0, 1.0)).unwrap()
}
