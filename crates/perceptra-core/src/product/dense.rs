//! The product as register tiles: a few rows by a few vectors of sums, each loaded value used for
//! a whole row or column of the tile.

use super::strip::{Strip, pack};
use super::{Block, add_multiple, has_many_registers, store_vectors, strip_width};
use crate::Real;
use crate::simd::prelude::*;

#[inline(always)]
pub(super) fn multiply<S: Simd, T: Real>(
    simd: S,
    mut block: Block<'_, T>,
    room: &mut [Vector<T, S>],
) {
    // A tile's sums must be enough to keep the CPU busy, and few enough for its registers.
    let widest = match block.left.rows {
        _ if has_many_registers::<S>() => 4,
        ..=2 => 4,
        3 => 3,
        _ => 2,
    };
    let vectors = vectors::<T, S>(block.right.columns);
    let mut done = 0;
    while done < vectors {
        // A last strip of one vector would wait on its loads.
        let width = if vectors - done == 3 { 3 } else { strip_width(vectors - done, widest) };
        let block = block.strip(done * lanes::<T, S>());
        match width {
            4 if const { has_many_registers::<S>() } => strip::<S, T, 6, 4>(simd, block, room),
            3 if const { has_many_registers::<S>() } => strip::<S, T, 6, 3>(simd, block, room),
            4 => strip::<S, T, 2, 4>(simd, block, room),
            3 => strip::<S, T, 3, 3>(simd, block, room),
            2 => strip::<S, T, 6, 2>(simd, block, room),
            _ => strip::<S, T, 8, 1>(simd, block, room),
        }
        done += width;
    }
}

/// All rows of the first `WIDTH` vectors.
#[inline(always)]
fn strip<S: Simd, T: Real, const HEIGHT: usize, const WIDTH: usize>(
    simd: S,
    mut block: Block<'_, T>,
    room: &mut [Vector<T, S>],
) {
    let (rows, right) = (block.left.rows, block.right);
    let mut top = 0;
    if const { WIDTH == if has_many_registers::<S>() { 4 } else { 2 } }
        && let Some(packed) = pack::<S, T, WIDTH>(simd, room, right)
    {
        while rows - top >= HEIGHT {
            top += tile::<S, T, HEIGHT, WIDTH>(simd, &mut block, packed, top);
        }
    }
    while top < rows {
        // A tile of one row waits on its own sums, so the last few rows are shared out evenly.
        top += match rows - top {
            1 => tile::<S, T, 1, WIDTH>(simd, &mut block, right, top),
            2 if const { HEIGHT > 2 } => tile::<S, T, 2, WIDTH>(simd, &mut block, right, top),
            3 if const { HEIGHT > 3 } => tile::<S, T, 3, WIDTH>(simd, &mut block, right, top),
            5 if const { HEIGHT > 5 } => tile::<S, T, 5, WIDTH>(simd, &mut block, right, top),
            left if const { HEIGHT > 4 } && left != HEIGHT && left <= HEIGHT + 2 => {
                tile::<S, T, 4, WIDTH>(simd, &mut block, right, top)
            }
            _ => tile::<S, T, HEIGHT, WIDTH>(simd, &mut block, right, top),
        };
    }
}

/// `HEIGHT` rows from `top` on. Returns `HEIGHT`.
#[inline(always)]
fn tile<S: Simd, T: Real, const HEIGHT: usize, const WIDTH: usize>(
    simd: S,
    block: &mut Block<'_, T>,
    right: impl Strip<S, T, WIDTH>,
    top: usize,
) -> usize {
    let left = block.left;
    let mut sums = block.first_sums::<S, HEIGHT, WIDTH>(simd, top);
    let mut rows = [left.row(top); HEIGHT];
    unrolled!(for i in 0..HEIGHT => {
        rows[i] = left.row(top + i);
    });
    for k in 0..left.columns {
        let weights = right.vectors(simd, k);
        for i in 0..HEIGHT {
            add_multiple(&mut sums[i], splat(simd, rows[i][k]), weights);
        }
    }
    unrolled!(for i in 0..HEIGHT => {
        store_vectors(sums[i], block.out.values, (top + i) * block.out.stride);
    });
    HEIGHT
}
