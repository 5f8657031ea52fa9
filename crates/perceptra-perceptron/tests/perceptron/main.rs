//! Tests of the single-layer learners, through their public interface.

mod adaline;
mod bad_input;
mod fine_points;
mod kernel;
mod least_squares;
mod real_data;
mod rule;
mod saving;
mod textbook;
mod units;

use perceptra_core::random::{self, Generator};
use perceptra_core::{Batch, Real};
use proptest::test_runner::{Config, RngSeed};

const ORANGE: [f64; 3] = [1.0, -1.0, -1.0];
const APPLE: [f64; 3] = [1.0, 1.0, -1.0];
const CORNERS: [[f64; 2]; 4] = [[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]];
const XOR: [[f64; 1]; 4] = [[0.0], [1.0], [1.0], [0.0]];

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

fn normal_batch<T: Real>(
    generator: &mut Generator,
    samples: usize,
    width: usize,
) -> Batch<'static, T> {
    Batch::from_fn(samples, width, |_, _| random::normal(generator)).unwrap()
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}
