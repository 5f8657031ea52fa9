//! The product one row at a time, visiting only that row's non-zero values. Images and the
//! outputs of ReLU layers are mostly zeros.

use super::strip::{Strip, pack};
use super::{BLOCK_DEPTH, BLOCK_ROWS, Block, add_multiple, store_vectors, strip_width};
use crate::Real;
use crate::simd::prelude::*;

/// Values that one bit mask describes.
pub(super) const WORD: usize = u64::BITS as usize;

/// The narrowest and widest strips, in vectors. Eight sums keep two multiply-add units busy; with
/// fewer than four, waiting for each sum costs more than skipping saves.
const NARROWEST: usize = 4;
pub(super) const WIDEST: usize = 8;

/// A bit for each of up to [`WORD`] values, clear only where the value is zero. NaN is not zero.
#[inline(always)]
pub(super) fn non_zeros<S: Simd, T: Real>(simd: S, values: &[T]) -> u64 {
    let (lanes, zero) = (lanes::<T, S>(), splat(simd, T::ZERO));
    let mut zeros = 0;
    if values.len() == WORD {
        for i in 0..WORD / lanes {
            zeros |= load(simd, values, i).simd_eq(zero).to_bitmask() << (i * lanes);
        }
        return !zeros;
    }
    let whole = values.len() / lanes;
    for i in 0..whole {
        zeros |= load(simd, values, i).simd_eq(zero).to_bitmask() << (i * lanes);
    }
    for (i, &value) in values.iter().enumerate().skip(whole * lanes) {
        zeros |= u64::from(value == T::ZERO) << i;
    }
    !zeros & ((1 << values.len()) - 1)
}

/// Whether skipping zeros is likely to beat the dense tiles, judging by a few rows.
#[inline(always)]
pub(super) fn pays<S: Simd, T: Real>(simd: S, block: &Block<'_, T>) -> bool {
    const SAMPLED_ROWS: usize = 4;
    let Block { left, right, .. } = *block;
    let vectors = vectors::<T, S>(right.columns);
    if vectors < NARROWEST || left.columns < 16 {
        return false;
    }
    let sampled = left.rows.min(SAMPLED_ROWS);
    let mut visits = 0;
    for i in 0..sampled {
        for word in left.row((2 * i + 1) * left.rows / (2 * sampled)).chunks(WORD) {
            // Starting and ending a word costs as much as five values.
            visits += 5 + non_zeros(simd, word).count_ones() as usize;
        }
    }
    // In half cycles: a visit takes about ten for each strip, a dense step one for each vector.
    10 * visits * vectors.div_ceil(WIDEST) < sampled * left.columns * vectors
}

/// The masks of a block: one for each word of depth and each row.
type Masks = [[u64; BLOCK_ROWS]; BLOCK_DEPTH / WORD];

#[inline(always)]
pub(super) fn multiply<S: Simd, T: Real>(
    simd: S,
    mut block: Block<'_, T>,
    room: &mut [Vector<T, S>],
) {
    // Made beforehand, the masks let the CPU see each loop's end coming while it still multiplies.
    let mut masks: Masks = [[0; BLOCK_ROWS]; _];
    for row in 0..block.left.rows {
        for (masks, word) in masks.iter_mut().zip(block.left.row(row).chunks(WORD)) {
            masks[row] = non_zeros(simd, word);
        }
    }
    let vectors = vectors::<T, S>(block.right.columns);
    let mut done = 0;
    while done < vectors {
        let width = strip_width(vectors - done, WIDEST);
        let block = block.strip(done * lanes::<T, S>());
        match width {
            4 => strip::<S, T, 4>(simd, block, &masks, room),
            5 => strip::<S, T, 5>(simd, block, &masks, room),
            6 => strip::<S, T, 6>(simd, block, &masks, room),
            7 => strip::<S, T, 7>(simd, block, &masks, room),
            _ => strip::<S, T, 8>(simd, block, &masks, room),
        }
        done += width;
    }
}

/// All rows of the first `WIDTH` vectors, a word of depth at a time: that much of the right
/// operand stays in the L1 cache while every row picks from it.
#[inline(always)]
fn strip<S: Simd, T: Real, const WIDTH: usize>(
    simd: S,
    mut block: Block<'_, T>,
    masks: &Masks,
    room: &mut [Vector<T, S>],
) {
    for (first, masks) in (0..block.left.columns).step_by(WORD).zip(masks) {
        let word = block.terms(first, WORD);
        let right = word.right;
        if const { WIDTH == WIDEST }
            && let Some(packed) = pack::<S, T, WIDTH>(simd, room, right)
        {
            each_row(simd, word, masks, packed);
        } else {
            each_row::<S, T, WIDTH>(simd, word, masks, right);
        }
    }
}

#[inline(always)]
fn each_row<S: Simd, T: Real, const WIDTH: usize>(
    simd: S,
    word: Block<'_, T>,
    masks: &[u64],
    right: impl Strip<S, T, WIDTH>,
) {
    for (row, &mask) in masks[..word.left.rows].iter().enumerate() {
        let [mut sums] = word.first_sums::<S, 1, WIDTH>(simd, row);
        add_selected(simd, &mut sums, mask, word.left.row(row), right);
        store_vectors(sums, word.out.values, row * word.out.stride);
    }
}

/// Adds `values[k]` times row `k` of `right` to `sums`, for each bit `k` of `mask`.
#[inline(always)]
pub(super) fn add_selected<S: Simd, T: Real, const WIDTH: usize>(
    simd: S,
    sums: &mut [Vector<T, S>; WIDTH],
    mut mask: u64,
    values: &[T],
    right: impl Strip<S, T, WIDTH>,
) {
    while mask != 0 {
        let k = mask.trailing_zeros() as usize;
        mask &= mask - 1;
        add_multiple(sums, splat(simd, values[k]), right.vectors(simd, k));
    }
}
