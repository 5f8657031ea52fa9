//! Softmax and its logarithm, on one padded row of `columns` values.

use perceptra_core::Real;
use perceptra_core::simd::math::{Floats, exp_of_negative, ln};
use perceptra_core::simd::prelude::*;

/// What turns logits `n` into probabilities: `p = exp(n - largest) / sum`. Subtracting the
/// largest logit first keeps the exponentials in range.
#[derive(Clone, Copy, Debug)]
pub struct Normaliser<V> {
    /// The largest logit, in every lane.
    pub largest: V,
    /// The sum of the exponentials, in every lane.
    pub sum: V,
}

/// Finds the [`Normaliser`] of `row`, and replaces each logit by `exp(n - largest)`.
#[inline(always)]
pub fn exponentiate<S: Simd, T: Real>(
    simd: S,
    row: &mut [T],
    columns: usize,
) -> Normaliser<Vector<T, S>> {
    let largest = largest(simd, row, columns);
    let mut sum = splat(simd, T::ZERO);
    for i in 0..vectors::<T, S>(columns) {
        let power = exp_of_negative(load_logits(simd, row, i, columns) - largest);
        store(power, row, i);
        sum += power;
    }
    Normaliser { largest, sum: splat(simd, sum.reduce_sum()) }
}

/// Padding reads as -∞, whose exponential is 0.
#[inline(always)]
fn load_logits<S: Simd, T: Real>(simd: S, row: &[T], i: usize, columns: usize) -> Vector<T, S> {
    fill_padding(load(simd, row, i), i, columns, -T::INFINITY)
}

/// The maximum may pass over a NaN, but the sum that follows does not.
#[inline(always)]
fn largest<S: Simd, T: Real>(simd: S, row: &[T], columns: usize) -> Vector<T, S> {
    let mut largest = load_logits(simd, row, 0, columns);
    for i in 1..vectors::<T, S>(columns) {
        largest = largest.max(load_logits(simd, row, i, columns));
    }
    splat(simd, largest.reduce_max())
}

#[inline(always)]
pub(crate) fn softmax<S: Simd, T: Real>(simd: S, row: &mut [T], columns: usize) {
    let sum = exponentiate(simd, row, columns).sum;
    for i in 0..vectors::<T, S>(columns) {
        store(load(simd, row, i) / sum, row, i);
    }
}

/// `g ← p (g - g·p)`.
#[inline(always)]
pub(crate) fn softmax_backward<S: Simd, T: Real>(
    simd: S,
    gradient: &mut [T],
    output: &[T],
    columns: usize,
) {
    let mean = perceptra_core::simd::dot(simd, &gradient[..columns], output);
    for i in 0..vectors::<T, S>(columns) {
        store(load(simd, output, i) * (load(simd, gradient, i) - mean), gradient, i);
    }
}

#[inline(always)]
pub(crate) fn log_softmax<S: Simd, T: Real>(simd: S, row: &mut [T], columns: usize) {
    let largest = largest(simd, row, columns);
    let mut sum = largest.constant(0.0);
    for i in 0..vectors::<T, S>(columns) {
        sum += exp_of_negative(load_logits(simd, row, i, columns) - largest);
    }
    let log_sum = ln(splat(simd, sum.reduce_sum()));
    for i in 0..vectors::<T, S>(columns) {
        store(load(simd, row, i) - largest - log_sum, row, i);
    }
}

/// `g ← g - p Σg`.
#[inline(always)]
pub(crate) fn log_softmax_backward<S: Simd, T: Real>(
    simd: S,
    gradient: &mut [T],
    output: &[T],
    columns: usize,
) {
    let total: T = gradient[..columns].iter().sum();
    for i in 0..vectors::<T, S>(columns) {
        let probability = exp_of_negative(load_logits(simd, output, i, columns));
        store(load(simd, gradient, i) - probability * total, gradient, i);
    }
}
