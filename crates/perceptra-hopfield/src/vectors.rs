//! Vector arithmetic for the code that is not itself a kernel.

use alloc::vec::Vec;

use perceptra_core::simd::{self, prelude::*};
use perceptra_core::{Real, kernel};

kernel! {
    /// The sum of the products of two equally long slices.
    pub(crate) fn dot<T>(a: &[T], b: &[T]) -> T = |token| simd::dot(token, a, b)
}

kernel! {
    /// Adds `scale` times `x` to `sum`.
    pub(crate) fn add_scaled<T>(sum: &mut [T], scale: T, x: &[T]) =
        |token| simd::add_scaled(token, sum, scale, x)
}

kernel! {
    /// Adds each of the `rows`, which lie one after another, times its scale to `sum`.
    pub(crate) fn add_combination<T>(sum: &mut [T], scales: &[T], rows: &[T]) = |token| {
        for (&scale, row) in scales.iter().zip(rows.chunks_exact(sum.len())) {
            if scale != 0.0 {
                simd::add_scaled(token, sum, scale, row);
            }
        }
    }
}

kernel! {
    /// The mean of the `rows`, which lie one after another, by `weights` that add up to one.
    ///
    /// It adds up their offsets from `near`, so that rounding is small beside the distances between
    /// the rows however far they lie from zero, and the mean of equal rows is exact.
    pub(crate) fn weighted_mean<T>(rows: &[T], weights: &[T], near: &[T]) -> Vec<T> = |_| {
        let mut mean = alloc::vec![0.0; near.len()];
        for (&weight, row) in weights.iter().zip(rows.chunks_exact(near.len())) {
            if weight != 0.0 {
                for ((mean, value), near) in mean.iter_mut().zip(row).zip(near) {
                    *mean += weight * (value - near);
                }
            }
        }
        mean.iter_mut().zip(near).for_each(|(mean, near)| *mean += near);
        mean
    }
}

kernel! {
    /// The squared distance of each of the `rows`, which lie one after another, from `point`.
    pub(crate) fn squared_distances<T>(rows: &[T], point: &[T]) -> Vec<T> = |token| {
        let mut distances = alloc::vec![0.0; rows.len() / point.len()];
        for (distance, row) in distances.iter_mut().zip(rows.chunks_exact(point.len())) {
            *distance = squared_distance(token, row, point);
        }
        distances
    }
}

#[inline(always)]
fn squared_distance<S: Simd, T: Real>(simd: S, a: &[T], b: &[T]) -> T {
    let (mut a, mut b) = (a.chunks_exact(lanes::<T, S>()), b.chunks_exact(lanes::<T, S>()));
    let mut sum = splat(simd, T::ZERO);
    for (a, b) in (&mut a).zip(&mut b) {
        let difference = load(simd, a, 0) - load(simd, b, 0);
        sum = difference.mul_add(difference, sum);
    }
    let rest = a.remainder().iter().zip(b.remainder());
    rest.fold(sum.reduce_sum(), |sum, (&a, &b)| sum + (a - b) * (a - b))
}

/// Where the first of the least values is; 0 if there are none.
pub(crate) fn first_least<V: PartialOrd>(values: impl IntoIterator<Item = V>) -> usize {
    let lesser = |best: (usize, V), next: (usize, V)| if next.1 < best.1 { next } else { best };
    values.into_iter().enumerate().reduce(lesser).map_or(0, |(index, _)| index)
}
