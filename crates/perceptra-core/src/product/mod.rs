//! The matrix product behind a dense layer.
//!
//! With a row for each sample in `X` and `Δ`, and a row for each input in `Wᵀ`, one kernel and a
//! transposition make all three products:
//!
//! | | |
//! |---|---|
//! | forward | `X · Wᵀ + b` |
//! | input gradient | `Δ · W` |
//! | weight gradient | `Xᵀ · Δ` |
//!
//! The left operand is read one value at a time, so it may have any layout, and its zeros can be
//! skipped. The right operand and the result are read in vectors, so they are parts of a
//! [`Grid`](crate::grid::Grid). Skipping is exact only if the right operand is finite.
//!
//! [`multiply`] adds up each result in the order of the inner index, whether it skips zeros or
//! not. A row's result therefore depends neither on the other rows nor on how threads share them.

/// `for $i in 0..$count`, written out, for a constant count of at most 16. An array stays in
/// registers only if every index into it is a constant, and the compiler does not unroll long
/// loop bodies by itself.
macro_rules! unrolled {
    (for $i:ident in 0..$count:expr => $body:block) => {
        unrolled!($i, $count, $body, 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15)
    };
    ($i:ident, $count:expr, $body:block, $($index:literal)*) => {
        $(if const { $index < $count } {
            let $i: usize = $index;
            $body
        })*
    };
}

mod dense;
mod row;
mod sparse;
mod strip;
mod transpose;

pub use row::{multiply_row, narrow_row};
pub use transpose::transpose;

use core::ops::Range;

use crate::grid::{View, ViewMut};
use crate::simd::prelude::*;
use crate::{Real, kernel, parallel};

/// What a product is added to.
#[derive(Clone, Copy, Debug)]
pub enum Start<'a, T> {
    /// Nothing: the result is overwritten.
    Zero,
    /// This padded row, for every row of the result: a bias.
    Row(&'a [T]),
    /// What the result already holds.
    Existing,
}

/// The most inner indices in a block that the sparse kernel may be given.
const BLOCK_DEPTH: usize = 256;

/// Whether there are 32 vector registers rather than 16.
#[inline(always)]
const fn has_many_registers<S: Simd>() -> bool {
    lanes::<f32, S>() == 16 || cfg!(target_arch = "aarch64")
}

/// Inner indices in one block of a product this many `vectors` wide. A strip of the right operand
/// this deep stays in the L1 cache.
#[inline(always)]
fn block_depth<S: Simd>(vectors: usize) -> usize {
    // With many registers a strip is up to four vectors wide, and otherwise two.
    if has_many_registers::<S>() {
        BLOCK_DEPTH / 2 * (4 / vectors.clamp(1, 4))
    } else {
        BLOCK_DEPTH
    }
}

/// The most rows in one block. Their results stay in the L2 cache until the next block of depth. A
/// microcontroller has no such cache, and little stack for the masks.
const BLOCK_ROWS: usize = if cfg!(target_os = "none") { 8 } else { 256 };

kernel! {
    /// `out = start + left · right`, on this thread and without allocating.
    pub fn multiply<T>(
        out: ViewMut<'_, T>,
        start: Start<'_, T>,
        left: View<'_, T>,
        right: View<'_, T>,
    ) = |simd| multiply_blocks(simd, out, start, left, right)
}

/// [`multiply`], with the rows shared among threads if there is enough work.
pub fn multiply_parallel<T: Real>(
    out: ViewMut<'_, T>,
    start: Start<'_, T>,
    left: View<'_, T>,
    right: View<'_, T>,
) {
    let work = (out.rows * out.columns).saturating_mul(left.columns);
    share_rows(out, work, |out, rows| multiply(out, start, left.slice_rows(rows), right));
}

/// [`transpose()`], with the rows of `out` shared among threads if there are enough values.
pub fn transpose_parallel<T: Real>(out: ViewMut<'_, T>, source: View<'_, T>) {
    // Moving a value through memory takes as long as this many multiply-adds.
    let work = (out.rows * out.columns).saturating_mul(64);
    share_rows(out, work, |out, rows| transpose(out, source.slice_columns(rows)));
}

/// Calls `task` on runs of rows that together make up `out`; on one run if `work` is small.
fn share_rows<T: Real>(
    out: ViewMut<'_, T>,
    work: usize,
    task: impl Fn(ViewMut<'_, T>, Range<usize>) + Sync,
) {
    let ViewMut { rows, columns, stride, .. } = out;
    let threads = parallel::threads(work);
    if threads == 1 {
        return task(out, 0..rows);
    }
    let share = rows.div_ceil(rows.div_ceil(BLOCK_ROWS).next_multiple_of(threads));
    let end = out.values.len().min(rows * stride);
    parallel::for_each_chunk(&mut out.values[..end], share * stride, work, |index, values| {
        let range = index * share..rows.min((index + 1) * share);
        task(ViewMut { values, rows: range.len(), columns, stride }, range);
    });
}

#[inline(always)]
fn multiply_blocks<S: Simd, T: Real>(
    simd: S,
    mut out: ViewMut<'_, T>,
    start: Start<'_, T>,
    left: View<'_, T>,
    right: View<'_, T>,
) {
    debug_assert!(out.rows == left.rows && out.columns == right.columns);
    debug_assert!(left.columns == right.rows && right.rows > 0);
    let block_depth = block_depth::<S>(vectors::<T, S>(right.columns));
    let room: &mut [_] = if strip::packing_pays(left, right) {
        &mut [splat(simd, T::ZERO); strip::ROOM]
    } else {
        &mut []
    };
    // Only packing needs many rows to repay it. Fewer leave more of the L2 cache to `right`.
    let block_rows = if room.is_empty() { BLOCK_ROWS.min(96) } else { BLOCK_ROWS };
    for top in (0..left.rows).step_by(block_rows) {
        let rows = top..left.rows.min(top + block_rows);
        let out = out.reborrow().slice_rows(rows.clone());
        let mut band = Block { out, start, left: left.slice_rows(rows), right };
        for first in (0..left.columns).step_by(block_depth) {
            let block = band.terms(first, block_depth);
            if sparse::pays(simd, &block) {
                sparse::multiply(simd, block, room);
            } else {
                dense::multiply(simd, block, room);
            }
        }
    }
}

/// The operands of `out = start + left · right`.
struct Block<'a, T> {
    out: ViewMut<'a, T>,
    start: Start<'a, T>,
    left: View<'a, T>,
    right: View<'a, T>,
}

impl<T: Real> Block<'_, T> {
    /// The terms for up to `count` inner indices from `first` on, once the earlier ones are added.
    #[inline(always)]
    fn terms(&mut self, first: usize, count: usize) -> Block<'_, T> {
        let depth = first..self.left.columns.min(first + count);
        Block {
            out: self.out.reborrow(),
            start: if first == 0 { self.start } else { Start::Existing },
            left: self.left.slice_columns(depth.clone()),
            right: self.right.slice_rows(depth),
        }
    }

    /// The same product for the columns from `first` on.
    #[inline(always)]
    fn strip(&mut self, first: usize) -> Block<'_, T> {
        let columns = first..self.right.columns;
        Block {
            out: self.out.reborrow().slice_columns(columns.clone()),
            start: match self.start {
                Start::Row(row) => Start::Row(&row[first..]),
                other => other,
            },
            left: self.left,
            right: self.right.slice_columns(columns),
        }
    }

    /// The sums that the first `WIDTH` vectors of `HEIGHT` rows, from `top` on, begin from.
    #[inline(always)]
    fn first_sums<S: Simd, const HEIGHT: usize, const WIDTH: usize>(
        &self,
        simd: S,
        top: usize,
    ) -> [[Vector<T, S>; WIDTH]; HEIGHT] {
        let mut sums = [[splat(simd, T::ZERO); WIDTH]; HEIGHT];
        match self.start {
            Start::Zero => {}
            Start::Row(values) => sums = [load_vectors(simd, values, 0); HEIGHT],
            Start::Existing => {
                unrolled!(for i in 0..HEIGHT => {
                    sums[i] = load_vectors(simd, self.out.values, (top + i) * self.out.stride);
                });
            }
        }
        sums
    }
}

/// `WIDTH` vectors from `offset` on, for one bounds check.
#[inline(always)]
fn load_vectors<S: Simd, T: Real, const WIDTH: usize>(
    simd: S,
    values: &[T],
    offset: usize,
) -> [Vector<T, S>; WIDTH] {
    let values = &values[offset..offset + WIDTH * lanes::<T, S>()];
    let mut vectors = [splat(simd, T::ZERO); WIDTH];
    for i in 0..WIDTH {
        vectors[i] = load(simd, values, i);
    }
    vectors
}

/// `sums += x * row`: the one step that every product is made of.
#[inline(always)]
fn add_multiple<S: Simd, V: SimdFloat<S>, const WIDTH: usize>(
    sums: &mut [V; WIDTH],
    x: V,
    row: [V; WIDTH],
) {
    for j in 0..WIDTH {
        sums[j] = x.mul_add(row[j], sums[j]);
    }
}

#[inline(always)]
fn store_vectors<S: Simd, V: SimdBase<S>, const WIDTH: usize>(
    vectors: [V; WIDTH],
    values: &mut [V::Element],
    offset: usize,
) {
    let values = &mut values[offset..offset + WIDTH * V::LEN];
    for i in 0..WIDTH {
        store(vectors[i], values, i);
    }
}

/// The width of the next strip, when `remaining` vectors are cut into strips of at most `widest`.
/// The last two share what is left, so that neither is too narrow to keep the CPU busy.
#[inline(always)]
fn strip_width(remaining: usize, widest: usize) -> usize {
    if remaining <= widest { remaining } else { widest.min(remaining.div_ceil(2)) }
}
