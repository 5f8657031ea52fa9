//! One optimizer step on one layer, in a single pass over memory.

use perceptra_core::nalgebra::ComplexField;
use perceptra_core::simd::math::Floats;
use perceptra_core::simd::prelude::*;
use perceptra_core::{Real, kernel, parallel};

use super::rules::{Method, UpdateRule};

/// An [`UpdateRule`] at one step, with everything that is the same for all weights worked out.
#[derive(Clone, Copy)]
pub(super) struct Coefficients<T> {
    method: Method,
    rate: T,
    /// What weights are multiplied by before the step.
    shrink: T,
    /// How much of each weight is added to its slope.
    penalty: T,
    /// The old and the new share in each running mean.
    momentum: [T; 2],
    smoothing: [T; 2],
    epsilon: T,
}

impl<T: Real> Coefficients<T> {
    /// For step number `step`, counted from 1, with the rate multiplied by `factor`.
    pub(super) fn new(rule: &UpdateRule, factor: f64, step: u64) -> Self {
        let UpdateRule { method, momentum, smoothing, mut epsilon, weight_decay, .. } = *rule;
        let mut rate = rule.rate * factor;
        let (shrink, penalty) = match method {
            Method::AdamW => (1.0 - rate * weight_decay, 0.0),
            _ => (1.0, weight_decay),
        };
        if matches!(method, Method::Adam | Method::AdamW) {
            // Adam's corrections fold into the rate and epsilon.
            let step = i32::try_from(step).unwrap_or(i32::MAX);
            let root = ComplexField::sqrt(1.0 - ComplexField::powi(smoothing, step));
            rate *= root / (1.0 - ComplexField::powi(momentum, step));
            epsilon *= root;
        }
        let shares = |kept: f64| [T::of(kept), T::of(1.0 - kept)];
        let [rate, shrink, penalty, epsilon] = [rate, shrink, penalty, epsilon].map(T::of);
        Self {
            method,
            rate,
            shrink,
            penalty,
            momentum: shares(momentum),
            smoothing: shares(smoothing),
            epsilon,
        }
    }
}

/// The same padded rows of four grids.
pub(super) struct Arrays<'a, T> {
    pub(super) columns: usize,
    pub(super) stride: usize,
    pub(super) weights: &'a [T],
    /// The gradient, which the new weights replace. The old ones are thus safe if a step fails.
    pub(super) slopes: &'a mut [T],
    pub(super) means: &'a mut [T],
    pub(super) squares: &'a mut [T],
}

/// Takes the step, and returns whether everything is still finite.
pub(super) fn update<T: Real>(coefficients: &Coefficients<T>, arrays: Arrays<'_, T>) -> bool {
    // A square root, a division and seven trips to memory take as long as this many multiply-adds.
    let work = arrays.weights.len().saturating_mul(64);
    let Arrays { columns, stride, .. } = arrays;
    if parallel::threads(work) == 1 || arrays.weights.len() == stride {
        return update_serially(coefficients, arrays);
    }
    let middle = arrays.weights.len() / stride / 2 * stride;
    let (weights, slopes) = (arrays.weights.split_at(middle), arrays.slopes.split_at_mut(middle));
    let (means, squares) = (arrays.means.split_at_mut(middle), arrays.squares.split_at_mut(middle));
    let low = Arrays {
        columns,
        stride,
        weights: weights.0,
        slopes: slopes.0,
        means: means.0,
        squares: squares.0,
    };
    let high = Arrays {
        columns,
        stride,
        weights: weights.1,
        slopes: slopes.1,
        means: means.1,
        squares: squares.1,
    };
    parallel::join(work, || update(coefficients, low), || update(coefficients, high))
        == (true, true)
}

kernel! {
    fn update_serially<T>(coefficients: &Coefficients<T>, arrays: Arrays<'_, T>) -> bool =
        |simd| match coefficients.method {
            // The usual method gets a loop of its own, with no choice left in it.
            Method::Adam | Method::AdamW => {
                update_rows(simd, Coefficients { method: Method::Adam, ..*coefficients }, arrays)
            }
            _ => update_rows(simd, *coefficients, arrays),
        }
}

#[inline(always)]
fn update_rows<S: Simd, T: Real>(simd: S, c: Coefficients<T>, arrays: Arrays<'_, T>) -> bool {
    let (lanes, zero) = (lanes::<T, S>(), splat(simd, T::ZERO));
    let width = vectors::<T, S>(arrays.columns) * lanes;
    // Only NaN and infinities give anything but zero when multiplied by zero.
    let mut faults = zero;
    for first in (0..arrays.weights.len()).step_by(arrays.stride) {
        let row = first..first + width;
        let (weights, slopes) = (&arrays.weights[row.clone()], &mut arrays.slopes[row.clone()]);
        let (means, squares) = (&mut arrays.means[row.clone()], &mut arrays.squares[row]);
        let parameters = weights.chunks_exact(lanes).zip(slopes.chunks_exact_mut(lanes));
        let moments = means.chunks_exact_mut(lanes).zip(squares.chunks_exact_mut(lanes));
        for ((weights, slopes), (means, squares)) in parameters.zip(moments) {
            let weight = load(simd, weights, 0).flush_tiny();
            let slope = weight.mul_add(splat(simd, c.penalty), load(simd, slopes, 0));
            let kept = load(simd, means, 0) * c.momentum[0];
            let (mean, direction) = match c.method {
                Method::Sgd => (kept + slope, kept + slope),
                Method::Nesterov => (kept + slope, (kept + slope) * c.momentum[0] + slope),
                Method::RmsProp | Method::Adam | Method::AdamW => {
                    let square = load(simd, squares, 0) * c.smoothing[0];
                    let square = (slope * c.smoothing[1]).mul_add(slope, square);
                    store(square.flush_tiny(), squares, 0);
                    faults = square.mul_add(zero, faults);
                    let size = square.sqrt() + c.epsilon;
                    if c.method == Method::RmsProp {
                        let mean = kept + slope / size;
                        (mean, mean)
                    } else {
                        let mean = slope.mul_add(splat(simd, c.momentum[1]), kept);
                        (mean, mean / size)
                    }
                }
            };
            store(mean.flush_tiny(), means, 0);
            let weight = direction.mul_add(splat(simd, -c.rate), weight * c.shrink);
            store(weight, slopes, 0);
            faults = weight.mul_add(zero, faults);
        }
    }
    faults.is_finite().all_true()
}
