//! Picking the winner from a row of scores.

use perceptra_core::simd::prelude::*;
use perceptra_core::{Real, kernel};

kernel! {
    /// Where the lowest of `costs` first occurs. There is at least one, and none is NaN.
    pub(crate) fn lowest<T>(costs: &[T]) -> usize = |simd| first_lowest(simd, costs)
}

#[inline(always)]
fn first_lowest<S: Simd, T: Real>(simd: S, costs: &[T]) -> usize {
    let lanes = lanes::<T, S>();
    let whole = costs.len() / lanes;
    let rest = load_partial(simd, &costs[whole * lanes..], T::INFINITY);
    let mut least = rest;
    for chunk in costs.chunks_exact(lanes) {
        least = least.min(load(simd, chunk, 0));
    }
    let least = splat(simd, least.reduce_min());
    for (index, chunk) in costs.chunks_exact(lanes).enumerate() {
        let found = load(simd, chunk, 0).simd_eq(least).to_bitmask();
        if found != 0 {
            return index * lanes + found.trailing_zeros() as usize;
        }
    }
    whole * lanes + rest.simd_eq(least).to_bitmask().trailing_zeros() as usize
}
