//! Tests of the networks with a past, through their public interface.

mod bad_input;
mod elman;
mod narx;
mod real_data;
mod saving;
mod silence;
mod streaming;

use perceptra_core::{Batch, Real, random};

fn noise<T: Real>(seed: u64, steps: usize, width: usize) -> Batch<'static, T> {
    let mut generator = random::seeded(seed);
    Batch::from_fn(steps, width, |_, _| random::normal(&mut generator)).unwrap()
}

/// The gradient of `function` at `point`, by central differences.
fn differences(point: &[f64], mut function: impl FnMut(&[f64]) -> f64) -> Vec<f64> {
    let mut moved = |index: usize, by: f64| {
        let mut point = point.to_vec();
        point[index] += by;
        function(&point)
    };
    (0..point.len()).map(|index| (moved(index, 1e-6) - moved(index, -1e-6)) / 2e-6).collect()
}
