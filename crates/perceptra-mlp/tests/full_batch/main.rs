//! The full-batch trainers, transfer learning and towers.

mod bad_input;
mod lbfgs;
mod levenberg_marquardt;
mod shared;
mod towers;
mod transfer;

use perceptra_core::nalgebra::{DMatrix, DVector};
use perceptra_core::{Batch, Real, random};
use perceptra_mlp::prelude::*;

fn normal_batch<T: Real>(samples: usize, width: usize, seed: u64) -> Batch<'static, T> {
    let mut generator = random::seeded(seed);
    Batch::from_fn(samples, width, |_, _| random::normal(&mut generator)).unwrap()
}

fn tanh_network<T: Real>(inputs: usize, hidden: usize, outputs: usize, seed: u64) -> Mlp<T> {
    let builder = Mlp::builder(inputs).dense(hidden, Activation::Tanh);
    builder.dense(outputs, Activation::Linear).seed(seed).build().unwrap()
}

fn linear_network<T: Real>(inputs: usize) -> Mlp<T> {
    Mlp::builder(inputs).dense(1, Activation::Linear).build().unwrap()
}

/// Points along a sine wave, with normal noise of this deviation.
fn wave<T: Real>(samples: usize, noise: f64) -> (Batch<'static, T>, Batch<'static, T>) {
    let x = |sample| 2.0 * sample as f64 / (samples - 1) as f64 - 1.0;
    let errors = normal_batch::<f64>(samples, 1, 3);
    let targets =
        Batch::from_fn(samples, 1, |i, _| T::of((4.0 * x(i)).sin() + noise * errors[i][0]));
    (Batch::from_fn(samples, 1, |i, _| T::of(x(i))).unwrap(), targets.unwrap())
}

/// A noisy plane in three inputs, and its design matrix, which ends in a column of ones.
fn plane(samples: usize) -> (Batch<'static, f64>, DMatrix<f64>, DVector<f64>) {
    let inputs = normal_batch(samples, 3, 1);
    let design = DMatrix::from_row_slice(samples, 3, inputs.as_flat()).insert_column(3, 1.0);
    let noise = DVector::from_vec(normal_batch(samples, 1, 2).into_vec());
    let targets = &design * DVector::from_vec(vec![1.0, -2.0, 0.0, 0.5]) + noise;
    (inputs, design, targets)
}

#[track_caller]
fn assert_close(found: &[f64], expected: &[f64], tolerance: f64) {
    approx::assert_abs_diff_eq!(found, expected, epsilon = tolerance);
}
