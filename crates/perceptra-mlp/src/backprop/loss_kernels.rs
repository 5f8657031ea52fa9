//! Each built-in loss beside its slope.

use perceptra_activations::kernels::{Normaliser, exponentiate};
use perceptra_core::grid::{View, ViewMut};
use perceptra_core::simd::math::{self, Floats};
use perceptra_core::simd::prelude::*;
use perceptra_core::{Real, kernel};

/// A loss that is vectorised.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Formula {
    Squared,
    Absolute,
    Huber(f64),
    BinaryCrossEntropy,
    SoftmaxCrossEntropy,
}

kernel! {
    /// The sum of each sample's loss times its share. Its gradient is written to `slopes`.
    pub(super) fn evaluate<T>(
        formula: Formula,
        slopes: ViewMut<'_, T>,
        outputs: View<'_, T>,
        targets: View<'_, T>,
        shares: &[T],
    ) -> T = |simd| match formula {
        Formula::SoftmaxCrossEntropy => softmax_cross_entropy(simd, slopes, outputs, targets, shares),
        _ => elementwise(simd, formula, slopes, outputs, targets, shares),
    }
}

/// The loss and its slope for an output `y` and a target `t`.
#[inline(always)]
fn loss_and_slope<S: Simd, V: Floats<S>>(formula: Formula, y: V, t: V) -> (V, V) {
    let (error, zero, one) = (y - t, y.constant(0.0), y.constant(1.0));
    match formula {
        Formula::Squared => (error * error, error + error),
        // Where the size is not positive, the error is 0 or NaN, and so is the slope.
        Formula::Absolute => {
            (error.abs(), error.abs().simd_gt(zero).select(one.copysign(error), error))
        }
        Formula::Huber(delta) => {
            let slope = error.at_least(y.constant(-delta)).at_most(y.constant(delta));
            (slope * (error - slope * y.constant(0.5)), slope)
        }
        _ => {
            // Seen from the side of the likelier class, nothing cancels when the network is sure.
            let positive = y.simd_gt(zero);
            let (odds, wrong) = (math::exp_of_negative(-y.abs()), positive.select(one - t, t));
            let slope = odds / (one + odds) - wrong;
            (wrong * y.abs() + math::ln_1p(odds), positive.select(-slope, slope))
        }
    }
}

#[inline(always)]
fn elementwise<S: Simd, T: Real>(
    simd: S,
    formula: Formula,
    slopes: ViewMut<'_, T>,
    outputs: View<'_, T>,
    targets: View<'_, T>,
    shares: &[T],
) -> T {
    let columns = outputs.columns;
    let per_output = T::ONE / T::of(columns as f64);
    let mut total = splat(simd, T::ZERO);
    for row in 0..outputs.rows {
        let share = shares[row] * per_output;
        for i in 0..vectors::<T, S>(columns) {
            let output = load(simd, &outputs.values[row * outputs.stride..], i);
            let target = load(simd, &targets.values[row * targets.stride..], i);
            let (loss, slope) = loss_and_slope(formula, output, target);
            total += fill_padding(loss * share, i, columns, T::ZERO);
            let slope = fill_padding(slope * share, i, columns, T::ZERO);
            store(slope.flush_tiny(), &mut slopes.values[row * slopes.stride..], i);
        }
    }
    total.reduce_sum()
}

/// `-Σ t ln p`, where `p` is the softmax of the logits. Its slope is `p Σt - t`.
#[inline(always)]
fn softmax_cross_entropy<S: Simd, T: Real>(
    simd: S,
    slopes: ViewMut<'_, T>,
    logits: View<'_, T>,
    targets: View<'_, T>,
    shares: &[T],
) -> T {
    let count = vectors::<T, S>(logits.columns);
    let mut total = splat(simd, T::ZERO);
    for row in 0..logits.rows {
        let slopes = &mut slopes.values[row * slopes.stride..];
        let logit_row = &logits.values[row * logits.stride..];
        let targets = &targets.values[row * targets.stride..];
        let mut mass = splat(simd, T::ZERO);
        for i in 0..count {
            store(load(simd, logit_row, i), slopes, i);
            mass += load(simd, targets, i);
        }
        let Normaliser { largest, sum } = exponentiate(simd, slopes, logits.columns);
        let (log_sum, to_probability) = (math::ln(sum), splat(simd, mass.reduce_sum()) / sum);
        for i in 0..count {
            // The targets' padding is zero, so it adds nothing.
            let target = load(simd, targets, i);
            total += target * (largest - load(simd, logit_row, i) + log_sum) * shares[row];
            let slope = load(simd, slopes, i).mul_sub(to_probability, target);
            store((slope * shares[row]).flush_tiny(), slopes, i);
        }
    }
    total.reduce_sum()
}
