//! Measuring and moving weights, a vector of units at a time.

use perceptra_core::grid::{Grid, View, ViewMut};
use perceptra_core::simd::prelude::*;
use perceptra_core::simd::{MAX_LANES, copy_short};
use perceptra_core::{Real, kernel};

/// Units in a panel. A panel holds the first weight of each of them, then the second, and so on,
/// so each lane of a vector adds up a distance of its own.
pub(super) const PANEL: usize = MAX_LANES;

kernel! {
    /// Writes the squared distance from each sample to each unit to the sample's row of `out`.
    ///
    /// It sums `(p - w)²` in the order of the inputs. A matrix product would lose data that lie far
    /// from the origin to cancellation.
    pub(super) fn measure<T>(out: ViewMut<'_, T>, panels: &Grid<T>, samples: View<'_, T>) =
        |simd| measure_all(simd, out, panels, samples)
}

#[inline(always)]
fn measure_all<S: Simd, T: Real>(
    simd: S,
    mut out: ViewMut<'_, T>,
    panels: &Grid<T>,
    samples: View<'_, T>,
) {
    // Eight sums at a time hide the latency of the multiply-add: four samples by two vectors of
    // units, or one sample by eight.
    let vectors = out.columns.div_ceil(lanes::<T, S>());
    let in_fours = samples.rows / 4 * 4;
    for first in (0..vectors).step_by(2) {
        for top in (0..in_fours).step_by(4) {
            match vectors - first {
                1 => tile::<S, T, 4, 1>(simd, &mut out, panels, samples, top, first),
                _ => tile::<S, T, 4, 2>(simd, &mut out, panels, samples, top, first),
            }
        }
    }
    for top in in_fours..samples.rows {
        let mut first = 0;
        while first < vectors {
            let width = 1 << (vectors - first).min(8).ilog2();
            match width {
                1 => tile::<S, T, 1, 1>(simd, &mut out, panels, samples, top, first),
                2 => tile::<S, T, 1, 2>(simd, &mut out, panels, samples, top, first),
                4 => tile::<S, T, 1, 4>(simd, &mut out, panels, samples, top, first),
                _ => tile::<S, T, 1, 8>(simd, &mut out, panels, samples, top, first),
            }
            first += width;
        }
    }
}

/// The distances from `HEIGHT` samples, from `top` on, to `WIDTH` vectors of units, from `first` on.
#[inline(always)]
fn tile<S: Simd, T: Real, const HEIGHT: usize, const WIDTH: usize>(
    simd: S,
    out: &mut ViewMut<'_, T>,
    panels: &Grid<T>,
    samples: View<'_, T>,
    top: usize,
    first: usize,
) {
    let (inputs, per_panel) = (samples.columns, PANEL / lanes::<T, S>());
    let mut rows = [samples.row(top); HEIGHT];
    for i in 0..HEIGHT {
        rows[i] = samples.row(top + i);
    }
    let mut strips: [&[[T; PANEL]]; WIDTH] = [&[]; WIDTH];
    for j in 0..WIDTH {
        strips[j] = &panels.row((first + j) / per_panel).as_chunks().0[..inputs];
    }
    let mut sums = [[splat(simd, T::ZERO); WIDTH]; HEIGHT];
    for input in 0..inputs {
        for j in 0..WIDTH {
            let weights = load(simd, &strips[j][input], (first + j) % per_panel);
            for i in 0..HEIGHT {
                let difference = splat(simd, rows[i][input]) - weights;
                sums[i][j] = difference.mul_add(difference, sums[i][j]);
            }
        }
    }
    for i in 0..HEIGHT {
        for j in 0..WIDTH {
            store(sums[i][j], &mut out.values[(top + i) * out.stride..], first + j);
        }
    }
}

kernel! {
    /// The Kohonen rule, `w += rate · (p - w)`, with a rate for each unit from `first` on.
    pub(super) fn pull<T>(panels: &mut Grid<T>, sample: &[T], first: usize, rates: &[T]) =
        |simd| pull_vectors(simd, panels, sample, first, rates)
}

#[inline(always)]
fn pull_vectors<S: Simd, T: Real>(
    simd: S,
    panels: &mut Grid<T>,
    sample: &[T],
    first: usize,
    mut rates: &[T],
) {
    let (lanes, zero) = (lanes::<T, S>(), splat(simd, T::ZERO));
    // A weight that is pulled to zero again and again would turn subnormal, and slow.
    let negligible = splat(simd, T::MIN_POSITIVE / (T::EPSILON * T::EPSILON));
    let mut unit = first;
    while !rates.is_empty() {
        let (head, rest) = rates.split_at(rates.len().min(lanes - unit % lanes));
        let mut rate = zero;
        copy_short(&mut rate.as_mut_slice()[unit % lanes..], head);
        if rate.simd_ne(zero).any_true() {
            let (strip, vector) = (panels.row_mut(unit / PANEL), unit % PANEL / lanes);
            for (line, &value) in strip.as_chunks_mut::<PANEL>().0.iter_mut().zip(sample) {
                let weights = load(simd, line, vector);
                let moved = rate.mul_add(splat(simd, value) - weights, weights);
                store(moved.abs().simd_lt(negligible).select(zero, moved), line, vector);
            }
        }
        (unit, rates) = (unit + head.len(), rest);
    }
}

kernel! {
    /// Whether no value is NaN or larger in magnitude than `limit`.
    pub(super) fn all_within<T>(values: &[T], limit: T) -> bool =
        |_| values.iter().fold(true, #[inline(always)] |all, value| all & (value.abs() <= limit))
}
