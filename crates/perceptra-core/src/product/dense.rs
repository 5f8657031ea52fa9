//! The product as register tiles: a few rows by a few vectors of sums, each loaded value used for
//! a whole row or column of the tile.

use super::{Block, add_multiple, load_vectors, store_vectors, strip_width};
use crate::Real;
use crate::simd::prelude::*;

/// Whether there are 32 vector registers rather than 16.
#[inline(always)]
const fn has_many_registers<S: Simd>() -> bool {
    lanes::<f32, S>() == 16 || cfg!(target_arch = "aarch64")
}

#[inline(always)]
pub(super) fn multiply<S: Simd, T: Real>(simd: S, mut block: Block<'_, T>) {
    let vectors = vectors::<T, S>(block.right.columns);
    let mut done = 0;
    while done < vectors {
        let width = strip_width(vectors - done, if has_many_registers::<S>() { 4 } else { 2 });
        let block = block.strip(done * lanes::<T, S>());
        match width {
            4 if const { has_many_registers::<S>() } => strip::<S, T, 6, 4>(simd, block),
            3 if const { has_many_registers::<S>() } => strip::<S, T, 6, 3>(simd, block),
            2 => strip::<S, T, 6, 2>(simd, block),
            _ => strip::<S, T, 8, 1>(simd, block),
        }
        done += width;
    }
}

/// All rows of the first `WIDTH` vectors.
#[inline(always)]
fn strip<S: Simd, T: Real, const HEIGHT: usize, const WIDTH: usize>(
    simd: S,
    mut block: Block<'_, T>,
) {
    let rows = block.left.rows;
    let mut top = 0;
    while top < rows {
        // A tile of one row waits on its own sums, so the last few rows are shared out evenly.
        top += match rows - top {
            1 => tile::<S, T, 1, WIDTH>(simd, &mut block, top),
            2 => tile::<S, T, 2, WIDTH>(simd, &mut block, top),
            3 | 5 => tile::<S, T, 3, WIDTH>(simd, &mut block, top),
            left if left == HEIGHT || left > HEIGHT + 2 => {
                tile::<S, T, HEIGHT, WIDTH>(simd, &mut block, top)
            }
            _ => tile::<S, T, 4, WIDTH>(simd, &mut block, top),
        };
    }
}

/// `HEIGHT` rows from `top` on. Returns `HEIGHT`.
#[inline(always)]
fn tile<S: Simd, T: Real, const HEIGHT: usize, const WIDTH: usize>(
    simd: S,
    block: &mut Block<'_, T>,
    top: usize,
) -> usize {
    let Block { left, right, .. } = *block;
    let mut sums = [[splat(simd, T::ZERO); WIDTH]; HEIGHT];
    let mut rows = [left.row(top); HEIGHT];
    unrolled!(for i in 0..HEIGHT => {
        sums[i] = block.first_sums(simd, top + i);
        rows[i] = left.row(top + i);
    });
    for k in 0..left.columns {
        let weights: [_; WIDTH] = load_vectors(simd, right.values, k * right.stride);
        for i in 0..HEIGHT {
            add_multiple(&mut sums[i], splat(simd, rows[i][k]), weights);
        }
    }
    unrolled!(for i in 0..HEIGHT => {
        store_vectors(sums[i], block.out.values, (top + i) * block.out.stride);
    });
    HEIGHT
}
