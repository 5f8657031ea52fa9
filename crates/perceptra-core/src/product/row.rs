//! The product for a single sample, where latency matters more than throughput.

use super::sparse::{WIDEST, WORD, add_selected, non_zeros};
use super::{add_multiple, load_vectors, store_vectors, strip_width};
use crate::Real;
use crate::grid::{Grid, View};
use crate::simd::prelude::*;

/// `out = bias + left · right`, where `out` and `bias` are padded rows and `right` has all the
/// columns of a grid.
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
        1 => store_vectors(narrow_row::<S, T, 1>(simd, bias, left, right.values), out, 0),
        2 => store_vectors(narrow_row::<S, T, 2>(simd, bias, left, right.values), out, 0),
        3 => store_vectors(narrow_row::<S, T, 3>(simd, bias, left, right.values), out, 0),
        4 if left.len() <= WORD => {
            store_vectors(narrow_row::<S, T, 4>(simd, bias, left, right.values), out, 0);
        }
        _ => wide_row(simd, out, bias, left, right),
    }
}

/// `bias + left · right` for a `right` of at most `WIDTH` vectors.
///
/// That is too few to hide the latency of a multiply-add, so inputs take turns among four sums,
/// or among two if four would not fit in the registers.
#[inline(always)]
pub fn narrow_row<S: Simd, T: Real, const WIDTH: usize>(
    simd: S,
    bias: &[T],
    left: &[T],
    right: &[T],
) -> [Vector<T, S>; WIDTH] {
    const TURNS: usize = 4;
    // The width settles the stride, and a constant stride needs no bounds checks.
    let stride = const { Grid::<T>::stride_for(WIDTH * lanes::<T, S>()) };
    let mut total: [_; WIDTH] = load_vectors(simd, bias, 0);
    let (groups, rest) = left.as_chunks::<TURNS>();
    let (grouped, right) = right.split_at(groups.len() * TURNS * stride);
    if !groups.is_empty() {
        let mut sums = [[splat(simd, T::ZERO); WIDTH]; TURNS];
        sums[0] = total;
        for (group, rows) in groups.iter().zip(grouped.chunks_exact(TURNS * stride)) {
            for turn in 0..TURNS {
                add_multiple(
                    &mut sums[if WIDTH < 4 { turn } else { turn % 2 }],
                    splat(simd, group[turn]),
                    load_vectors(simd, rows, turn * stride),
                );
            }
        }
        for j in 0..WIDTH {
            total[j] = sums[0][j] + sums[1][j];
            if WIDTH < 4 {
                total[j] += sums[2][j] + sums[3][j];
            }
        }
    }
    for turn in 0..TURNS - 1 {
        let Some(&x) = rest.get(turn) else { break };
        add_multiple(&mut total, splat(simd, x), load_vectors(simd, right, turn * stride));
    }
    total
}

/// Bound by loading the weights, so skipping zeros costs nothing even when there are none.
#[inline(always)]
fn wide_row<S: Simd, T: Real>(simd: S, out: &mut [T], bias: &[T], left: &[T], right: View<'_, T>) {
    let vectors = vectors::<T, S>(right.columns);
    // With a few inputs at a time, the next strip uses what the CPU fetched ahead in this one. It
    // can follow only so many rows from beyond its caches.
    let depth = if right.rows * right.stride * size_of::<T>() > 8 << 20 { WORD / 4 } else { WORD };
    for (index, word) in left.chunks(depth).enumerate() {
        let (mask, right) = (non_zeros(simd, word), right.slice_rows(index * depth..right.rows));
        let mut done = 0;
        while done < vectors {
            let (width, first) = (strip_width(vectors - done, WIDEST), done * lanes::<T, S>());
            let (out, bias) = (&mut out[first..], (index == 0).then_some(&bias[first..]));
            let right = right.slice_columns(first..right.columns);
            match width {
                4 => strip::<S, T, 4>(simd, out, bias, word, mask, right),
                5 => strip::<S, T, 5>(simd, out, bias, word, mask, right),
                6 => strip::<S, T, 6>(simd, out, bias, word, mask, right),
                7 => strip::<S, T, 7>(simd, out, bias, word, mask, right),
                _ => strip::<S, T, 8>(simd, out, bias, word, mask, right),
            }
            done += width;
        }
    }
}

/// Adds the first `WIDTH` vectors of the product to `bias` or, without one, to `out`.
#[inline(always)]
fn strip<S: Simd, T: Real, const WIDTH: usize>(
    simd: S,
    out: &mut [T],
    bias: Option<&[T]>,
    word: &[T],
    mask: u64,
    right: View<'_, T>,
) {
    let mut sums: [_; WIDTH] = load_vectors(simd, bias.unwrap_or(out), 0);
    add_selected(simd, &mut sums, mask, word, right);
    store_vectors(sums, out, 0);
}
