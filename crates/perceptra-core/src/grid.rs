//! The matrix layout that the product kernels read and write.

use alloc::vec::Vec;
use core::fmt;
use core::ops::Range;

use crate::{Batch, Real, Result, check};

/// Rows are padded to a multiple of this, the widest vector that the target may have.
const ROW_BYTES: usize =
    if cfg!(any(target_arch = "x86", target_arch = "x86_64")) { 64 } else { 16 };

/// A row-major matrix whose rows are aligned and padded to whole vectors, so that kernels need no
/// code for a ragged edge. The padding starts as zeros.
pub struct Grid<T> {
    storage: Vec<T>,
    /// Where the first aligned value is.
    start: usize,
    rows: usize,
    columns: usize,
    stride: usize,
}

impl<T: Real> Grid<T> {
    /// The distance between rows of this many columns.
    #[inline(always)]
    pub const fn stride_for(columns: usize) -> usize {
        let units = columns.div_ceil(ROW_BYTES / size_of::<T>());
        // Rows a large power of two apart would crowd into a few cache sets.
        let units = if units.is_multiple_of(8) { units + 1 } else { units };
        units.saturating_mul(ROW_BYTES / size_of::<T>())
    }

    /// A matrix of zeros, unless it is past the size limit; `what` names it in the error.
    pub fn zeros(what: &'static str, rows: usize, columns: usize) -> Result<Self> {
        check::fits::<T>(what, &[rows.max(1), Self::stride_for(columns)])?;
        Ok(Self::allocate(rows, columns))
    }

    /// A matrix of zeros with this one's shape.
    pub fn zeros_like(&self) -> Self {
        Self::allocate(self.rows, self.columns)
    }

    /// A matrix of zeros whose size the caller knows to be reasonable.
    pub fn allocate(rows: usize, columns: usize) -> Self {
        let stride = Self::stride_for(columns);
        let storage = alloc::vec![T::ZERO; rows * stride + ROW_BYTES / size_of::<T>()];
        let start = storage.as_ptr().addr().wrapping_neg() % ROW_BYTES / size_of::<T>();
        Self { storage, start, rows, columns, stride }
    }

    /// A copy of `source`.
    pub fn from_view(what: &'static str, source: View<'_, T>) -> Result<Self> {
        let mut grid = Self::zeros(what, source.rows, source.columns)?;
        grid.view_mut().copy_from(source);
        Ok(grid)
    }

    #[inline]
    pub fn rows(&self) -> usize {
        self.rows
    }

    #[inline]
    pub fn columns(&self) -> usize {
        self.columns
    }

    #[inline]
    pub fn stride(&self) -> usize {
        self.stride
    }

    /// Every row with its padding: a whole number of vectors.
    #[inline]
    pub fn padded(&self) -> &[T] {
        &self.storage[self.start..][..self.rows * self.stride]
    }

    #[inline]
    pub fn padded_mut(&mut self) -> &mut [T] {
        &mut self.storage[self.start..][..self.rows * self.stride]
    }

    /// One row, without its padding.
    #[inline]
    pub fn row(&self, row: usize) -> &[T] {
        self.view().row(row)
    }

    #[inline]
    pub fn row_mut(&mut self, row: usize) -> &mut [T] {
        let (stride, columns) = (self.stride, self.columns);
        &mut self.padded_mut()[row * stride..][..columns]
    }

    #[inline]
    pub fn view(&self) -> View<'_, T> {
        let Self { rows, columns, stride, .. } = *self;
        View { values: &self.storage[self.start..], rows, columns, stride }
    }

    #[inline]
    pub fn view_mut(&mut self) -> ViewMut<'_, T> {
        let Self { rows, columns, stride, .. } = *self;
        ViewMut { values: &mut self.storage[self.start..], rows, columns, stride }
    }
}

// A derived clone would lose the alignment.
impl<T: Real> Clone for Grid<T> {
    fn clone(&self) -> Self {
        let mut copy = self.zeros_like();
        copy.clone_from(self);
        copy
    }

    fn clone_from(&mut self, source: &Self) {
        if (self.rows, self.columns) != (source.rows, source.columns) {
            *self = source.zeros_like();
        }
        self.padded_mut().copy_from_slice(source.padded());
    }
}

impl<T: Real> PartialEq for Grid<T> {
    fn eq(&self, other: &Self) -> bool {
        self.view().iter().eq(other.view().iter())
    }
}

impl<T: Real> fmt::Debug for Grid<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.view().iter()).finish()
    }
}

/// Part of a [`Grid`], or any other rows that lie `stride` values apart.
#[derive(Clone, Copy, Debug)]
pub struct View<'a, T> {
    pub values: &'a [T],
    pub rows: usize,
    pub columns: usize,
    pub stride: usize,
}

impl<'a, T: Real> View<'a, T> {
    /// Rows with no padding.
    #[inline]
    pub fn from_flat(values: &'a [T], rows: usize, columns: usize) -> Self {
        Self { values, rows, columns, stride: columns }
    }

    /// A row for each sample.
    #[inline]
    pub fn from_batch(batch: &'a Batch<'_, T>) -> Self {
        Self::from_flat(batch.as_flat(), batch.len(), batch.width())
    }

    #[inline(always)]
    pub fn row(self, row: usize) -> &'a [T] {
        &self.values[row * self.stride..][..self.columns]
    }

    /// The rows, without their padding.
    #[inline]
    pub fn iter(self) -> impl ExactSizeIterator<Item = &'a [T]> + Clone {
        (0..self.rows).map(move |row| self.row(row))
    }

    #[inline(always)]
    pub fn slice_rows(self, rows: Range<usize>) -> Self {
        Self { values: &self.values[rows.start * self.stride..], rows: rows.len(), ..self }
    }

    /// Kernels work on whole vectors, so for any operand but the left of a product, each end of
    /// the range must be a multiple of [`MAX_LANES`](crate::simd::MAX_LANES) or the row's end.
    #[inline(always)]
    pub fn slice_columns(self, columns: Range<usize>) -> Self {
        Self { values: &self.values[columns.start..], columns: columns.len(), ..self }
    }

    /// The values row after row, without padding.
    pub fn to_vec(self) -> Vec<T> {
        let mut values = Vec::with_capacity(self.rows * self.columns);
        self.iter().for_each(|row| values.extend_from_slice(row));
        values
    }
}

/// A [`View`] that can be written to.
#[derive(Debug)]
pub struct ViewMut<'a, T> {
    pub values: &'a mut [T],
    pub rows: usize,
    pub columns: usize,
    pub stride: usize,
}

impl<'a, T: Real> ViewMut<'a, T> {
    /// Rows with no padding.
    #[inline]
    pub fn from_flat(values: &'a mut [T], rows: usize, columns: usize) -> Self {
        Self { values, rows, columns, stride: columns }
    }

    /// As many rows as wanted, laid out as in a [`Grid`], at the start of aligned `scratch`.
    #[inline]
    pub fn in_scratch(scratch: &'a mut [T], rows: usize, columns: usize) -> Self {
        Self { values: scratch, rows, columns, stride: Grid::<T>::stride_for(columns) }
    }

    #[inline(always)]
    pub fn as_view(&self) -> View<'_, T> {
        View { values: self.values, rows: self.rows, columns: self.columns, stride: self.stride }
    }

    #[inline(always)]
    pub fn reborrow(&mut self) -> ViewMut<'_, T> {
        ViewMut { values: self.values, rows: self.rows, columns: self.columns, stride: self.stride }
    }

    #[inline(always)]
    pub fn row_mut(&mut self, row: usize) -> &mut [T] {
        &mut self.values[row * self.stride..][..self.columns]
    }

    #[inline(always)]
    pub fn slice_rows(self, rows: Range<usize>) -> Self {
        Self { values: &mut self.values[rows.start * self.stride..], rows: rows.len(), ..self }
    }

    /// See [`View::slice_columns`].
    #[inline(always)]
    pub fn slice_columns(self, columns: Range<usize>) -> Self {
        Self { values: &mut self.values[columns.start..], columns: columns.len(), ..self }
    }

    /// Copies `source`, which has the same shape.
    pub fn copy_from(&mut self, source: View<'_, T>) {
        debug_assert_eq!((self.rows, self.columns), (source.rows, source.columns));
        for row in 0..self.rows {
            self.set_row(row, source.row(row));
        }
    }

    /// Copies `values`, which are as long as a row.
    #[inline(always)]
    pub fn set_row(&mut self, row: usize, values: &[T]) {
        if values.len() <= crate::simd::MAX_LANES {
            crate::simd::copy_short(self.row_mut(row), values);
        } else {
            self.row_mut(row).copy_from_slice(values);
        }
    }
}
