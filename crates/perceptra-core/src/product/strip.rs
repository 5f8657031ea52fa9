//! A few vectors of each row of the right operand, read in place or from a packed copy.

use super::load_vectors;
use crate::Real;
use crate::grid::View;
use crate::simd::prelude::*;

/// The vectors in the largest strip that is packed. A microcontroller has little stack for them,
/// and no cache to suit.
pub(super) const ROOM: usize = if cfg!(target_os = "none") { 0 } else { 512 };

/// Whether packing repays the copy. Rows that lie far apart take a page each, and the CPU
/// remembers too few pages to keep a strip of them at hand.
#[inline(always)]
pub(super) fn packing_pays<T: Real>(left: View<'_, T>, right: View<'_, T>) -> bool {
    left.rows >= 48 && right.stride * size_of::<T>() >= 1024
}

/// The first `WIDTH` vectors of each row.
pub(super) trait Strip<S: Simd, T: Real, const WIDTH: usize>: Copy {
    fn vectors(self, simd: S, row: usize) -> [Vector<T, S>; WIDTH];
}

impl<S: Simd, T: Real, const WIDTH: usize> Strip<S, T, WIDTH> for View<'_, T> {
    #[inline(always)]
    fn vectors(self, simd: S, row: usize) -> [Vector<T, S>; WIDTH] {
        load_vectors(simd, self.values, row * self.stride)
    }
}

impl<S: Simd, T: Real, const WIDTH: usize> Strip<S, T, WIDTH> for &[[Vector<T, S>; WIDTH]] {
    #[inline(always)]
    fn vectors(self, _: S, row: usize) -> [Vector<T, S>; WIDTH] {
        self[row]
    }
}

/// A copy of the strip with no gaps between its rows, if it fits in `room`.
#[inline(always)]
pub(super) fn pack<'r, S: Simd, T: Real, const WIDTH: usize>(
    simd: S,
    room: &'r mut [Vector<T, S>],
    right: View<'_, T>,
) -> Option<&'r [[Vector<T, S>; WIDTH]]> {
    let rows = room.as_chunks_mut::<WIDTH>().0.get_mut(..right.rows)?;
    for row in 0..rows.len() {
        let values = &right.values[row * right.stride..][..WIDTH * lanes::<T, S>()];
        for i in 0..WIDTH {
            rows[row][i] = load(simd, values, i);
        }
    }
    Some(rows)
}
