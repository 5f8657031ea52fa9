//! Transposition, a square of vectors at a time.

use crate::grid::{View, ViewMut};
use crate::simd::{MAX_LANES, prelude::*};
use crate::{Real, kernel};

kernel! {
    /// Writes the transpose of `source`, which may have any layout, to `out`, which is part of a
    /// grid. Lanes past the end of each row of `out` become zero.
    pub fn transpose<T>(out: ViewMut<'_, T>, source: View<'_, T>) =
        |simd| transpose_squares(simd, out, source)
}

#[inline(always)]
fn transpose_squares<S: Simd, T: Real>(simd: S, out: ViewMut<'_, T>, source: View<'_, T>) {
    debug_assert_eq!((out.rows, out.columns), (source.columns, source.rows));
    let lanes = lanes::<T, S>();
    for first in (0..source.columns).step_by(lanes) {
        let width = lanes.min(source.columns - first);
        for top in (0..source.rows).step_by(lanes) {
            let mut square = [splat(simd, T::ZERO); MAX_LANES];
            let corner = &source.values[top * source.stride + first..];
            let height = lanes.min(source.rows - top);
            // Reading past the end of a row is harmless: those lanes are never stored.
            if height == lanes && corner.len() >= (lanes - 1) * source.stride + lanes {
                unrolled!(for i in 0..Vector::<T, S>::LEN => {
                    square[i] = load(simd, &corner[i * source.stride..], 0);
                });
            } else {
                let mut edge = [splat(simd, T::ZERO); MAX_LANES];
                for i in 0..height {
                    let row = &corner[i * source.stride..];
                    edge[i] = if row.len() >= lanes {
                        load(simd, row, 0)
                    } else {
                        load_partial(simd, row, T::ZERO)
                    };
                }
                unrolled!(for i in 0..Vector::<T, S>::LEN => {
                    square[i] = edge[i];
                });
            }
            // log2(lanes) perfect shuffles swap the bits of the row and column numbers.
            square = shuffle(square);
            if lanes >= 4 {
                square = shuffle(square);
            }
            if lanes >= 8 {
                square = shuffle(square);
            }
            if lanes >= 16 {
                square = shuffle(square);
            }
            unrolled!(for i in 0..Vector::<T, S>::LEN => {
                if i < width {
                    store(square[i], &mut out.values[(first + i) * out.stride + top..], 0);
                }
            });
        }
    }
}

/// Interleaves each vector of the upper half of a square with its partner in the lower half.
#[inline(always)]
fn shuffle<S: Simd, V: SimdBase<S>>(square: [V; MAX_LANES]) -> [V; MAX_LANES] {
    let mut shuffled = square;
    unrolled!(for i in 0..V::LEN => {
        let (upper, lower) = (square[i / 2], square[(i + V::LEN) / 2]);
        shuffled[i] = if i.is_multiple_of(2) { upper.zip_low(lower) } else { upper.zip_high(lower) };
    });
    shuffled
}
