//! Dense networks against worked examples, naive loops, central differences and PyTorch.

mod allocation;
mod bad_input;
mod forward;
mod gradients;
mod own_loops;
mod pytorch;
mod training;

use perceptra_core::{Batch, Real, random};
use perceptra_mlp::prelude::*;

fn draws<T: Real>(seed: u64, count: usize) -> Vec<T> {
    let mut generator = random::seeded(seed);
    (0..count).map(|_| random::uniform(&mut generator, -1.0, 1.0)).collect()
}

fn samples<T: Real>(seed: u64, count: usize, width: usize) -> Batch<'static, T> {
    Batch::from_vec(draws(seed, count * width), width).unwrap()
}

/// A network of these widths with random weights and biases, so that no net input is exactly 0.
fn network<T: Real>(widths: &[usize], hidden: Activation, last: Activation) -> Mlp<T> {
    let builder = (1..widths.len()).fold(Mlp::builder(widths[0]), |builder, layer| {
        builder.dense(widths[layer], if layer + 1 < widths.len() { hidden } else { last })
    });
    let mut net = builder.build().unwrap();
    for (layer, &neurons) in widths[1..].iter().enumerate() {
        net.set_bias(layer, &draws(layer as u64, neurons)).unwrap();
    }
    net
}

/// A network of one layer.
fn layer<T: Real, const N: usize>(
    weights: &[[T; N]],
    bias: &[T],
    activation: Activation,
) -> Mlp<T> {
    Dense::from_rows(weights, bias, activation).unwrap().into()
}

/// Scales a network of three inputs and two outputs, and clamps one of each.
fn scaled<T: Real>(mut net: Mlp<T>) -> Mlp<T> {
    let scaling = |[offset, scale, min, max]: [&[f64]; 4]| {
        let of = |values: &[f64]| values.iter().map(|&value| T::of(value)).collect::<Vec<_>>();
        Scaling::new(&of(offset), &of(scale)).unwrap().clamped(&of(min), &of(max)).unwrap()
    };
    let far = f64::INFINITY;
    net.set_input_scaling(scaling([
        &[0.1, 0.2, -0.3],
        &[2.0, -0.5, 0.25],
        &[-far, -0.5, -far],
        &[far, 0.5, far],
    ]))
    .unwrap();
    net.set_output_scaling(scaling([&[5.0, 0.0], &[3.0, -2.0], &[-far, -0.4], &[far, 0.4]]))
        .unwrap();
    net
}

#[track_caller]
fn assert_close<T: Real>(found: &[T], expected: &[f64], tolerance: f64) {
    assert_eq!(found.len(), expected.len());
    for (index, (found, expected)) in found.iter().zip(expected).enumerate() {
        let close = (found.as_f64() - expected).abs() <= tolerance * expected.abs().max(1.0);
        assert!(close, "value {index} is {found}, not {expected}");
    }
}
