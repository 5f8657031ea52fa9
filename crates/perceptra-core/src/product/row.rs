//! The product for a single sample, where latency matters more than throughput.

use super::sparse::{WIDEST, WORD, add_selected, non_zeros};
use super::{load_vectors, store_vectors, strip_width};
use crate::Real;
use crate::grid::View;
use crate::simd::prelude::*;

/// `out = bias + left · right`, where `out` and `bias` are padded rows.
///
/// This is inlined so that a whole network can run on one dispatch. It may add in another order
/// than [`multiply`](super::multiply), and so differ from it in the last bits.
#[inline(always)]
pub fn multiply_row<S: Simd, T: Real>(
    simd: S,
    out: &mut [T],
    bias: &[T],
    left: &[T],
    right: View<'_, T>,
) {
    match vectors::<T, S>(right.columns) {
        1 => narrow::<S, T, 1>(simd, out, bias, left, right),
        2 => narrow::<S, T, 2>(simd, out, bias, left, right),
        3 => narrow::<S, T, 3>(simd, out, bias, left, right),
        vectors => {
            let mut done = 0;
            while done < vectors {
                let width = strip_width(vectors - done, WIDEST);
                let first = done * lanes::<T, S>();
                let (out, bias) = (&mut out[first..], &bias[first..]);
                let right = right.slice_columns(first..right.columns);
                match width {
                    4 => wide::<S, T, 4>(simd, out, bias, left, right),
                    5 => wide::<S, T, 5>(simd, out, bias, left, right),
                    6 => wide::<S, T, 6>(simd, out, bias, left, right),
                    7 => wide::<S, T, 7>(simd, out, bias, left, right),
                    _ => wide::<S, T, 8>(simd, out, bias, left, right),
                }
                done += width;
            }
        }
    }
}

/// Too few vectors to hide the latency of a multiply-add, so inputs take turns among four sums.
#[inline(always)]
fn narrow<S: Simd, T: Real, const WIDTH: usize>(
    simd: S,
    out: &mut [T],
    bias: &[T],
    left: &[T],
    right: View<'_, T>,
) {
    const TURNS: usize = 4;
    let mut total: [_; WIDTH] = load_vectors(simd, bias, 0);
    let (groups, rest) = left.as_chunks::<TURNS>();
    let mut offset = 0;
    if !groups.is_empty() {
        let mut sums = [[splat(simd, T::ZERO); WIDTH]; TURNS];
        sums[0] = total;
        for group in groups {
            for turn in 0..TURNS {
                let weights: [_; WIDTH] = load_vectors(simd, right.values, offset);
                for j in 0..WIDTH {
                    sums[turn][j] = splat(simd, group[turn]).mul_add(weights[j], sums[turn][j]);
                }
                offset += right.stride;
            }
        }
        for j in 0..WIDTH {
            total[j] = (sums[0][j] + sums[1][j]) + (sums[2][j] + sums[3][j]);
        }
    }
    for &x in rest {
        let weights: [_; WIDTH] = load_vectors(simd, right.values, offset);
        for j in 0..WIDTH {
            total[j] = splat(simd, x).mul_add(weights[j], total[j]);
        }
        offset += right.stride;
    }
    store_vectors(total, out, 0);
}

/// Bound by loading the weights, so skipping zeros costs nothing even when there are none.
#[inline(always)]
fn wide<S: Simd, T: Real, const WIDTH: usize>(
    simd: S,
    out: &mut [T],
    bias: &[T],
    left: &[T],
    right: View<'_, T>,
) {
    let mut sums: [_; WIDTH] = load_vectors(simd, bias, 0);
    for (index, word) in left.chunks(WORD).enumerate() {
        let right = right.slice_rows(index * WORD..right.rows);
        add_selected(simd, &mut sums, non_zeros(simd, word), word, right);
    }
    store_vectors(sums, out, 0);
}
