//! `JᵀJ` and `Jᵀe`, summed a block of rows at a time, so that `J` is never held whole.

use perceptra_core::grid::{Grid, View, ViewMut};
use perceptra_core::product::{Start, multiply, transpose};
use perceptra_core::simd::MAX_LANES;
use perceptra_core::{Error, Real, Result, check, parallel};

use super::{LevenbergMarquardt, add_scaled, overflow};

/// Rows of `J` in a block.
pub(super) const BLOCK: usize = 128;

/// Rows of a symmetric matrix that are handled together. Each such panel is kept from its first
/// diagonal entry rightwards, which is little more than half of the matrix.
pub(super) const PANEL: usize = MAX_LANES;

/// Columns that are summed together, down to the diagonal. Their part of a block stays in the L1
/// cache.
const STRIP: usize = 2 * PANEL;

/// Blocks in a subtotal. One running sum over a million rows would lose half of an `f32`'s digits.
const BLOCKS_IN_SUBTOTAL: usize = 32;

/// Collects the rows of a Jacobian `J`, and the errors `e` that they belong to.
#[derive(Debug)]
pub struct NormalEquations<T: Real> {
    /// A block of `[J e]`. With the errors as one more column, one product gives `Jᵀe` too.
    rows: Grid<T>,
    /// The same block, transposed.
    columns: Grid<T>,
    /// Rows that wait for their block to fill.
    waiting: usize,
    blocks: usize,
    subtotal: Grid<T>,
    total: Grid<T>,
}

impl<T: Real> NormalEquations<T> {
    pub(super) fn new(parameters: usize) -> Result<Self> {
        let limit = LevenbergMarquardt::MAX_PARAMETERS;
        check::not_empty("the list of parameters", parameters)?;
        if parameters > limit {
            return Err(Error::TooLarge {
                what: "the network, for Levenberg-Marquardt (L-BFGS has no such limit),",
                requested: parameters as u64,
                limit: limit as u64,
                unit: "free parameters",
            });
        }
        let total = Grid::zeros("JᵀJ", parameters, parameters + 1)?;
        Ok(Self {
            rows: Grid::allocate(BLOCK, parameters + 1),
            columns: Grid::allocate(parameters + 1, BLOCK),
            waiting: 0,
            blocks: 0,
            subtotal: total.zeros_like(),
            total,
        })
    }

    /// Adds one error (an output minus its target) and its slope with respect to each parameter.
    ///
    /// # Panics
    /// Unless there is one slope for each parameter.
    pub fn add_row(&mut self, slopes: &[T], error: T) {
        let (row, last) = self.rows.row_mut(self.waiting).split_at_mut(self.total.rows());
        row.copy_from_slice(slopes);
        last[0] = error;
        self.waiting += 1;
        if self.waiting == BLOCK {
            self.add_waiting_rows();
        }
    }

    fn add_waiting_rows(&mut self) {
        let count = core::mem::take(&mut self.waiting);
        if count > 0 {
            let columns = self.columns.view_mut().slice_columns(0..count);
            transpose(columns, self.rows.view().slice_rows(0..count));
            self.add_block(count);
        }
    }

    /// Adds up to [`BLOCK`] errors at once. `fill` writes a row of slopes for each parameter, and
    /// then a row of the errors.
    pub(super) fn add_columns(&mut self, count: usize, fill: impl FnOnce(ViewMut<'_, T>)) {
        self.add_waiting_rows();
        fill(self.columns.view_mut().slice_columns(0..count));
        let columns = self.columns.view().slice_columns(0..count);
        transpose(self.rows.view_mut().slice_rows(0..count), columns);
        self.add_block(count);
    }

    fn add_block(&mut self, count: usize) {
        let left = self.columns.view().slice_columns(0..count);
        let right = self.rows.view().slice_rows(0..count);
        let (size, stride) = (self.total.rows(), self.total.stride());
        let starts_subtotal = self.blocks.is_multiple_of(BLOCKS_IN_SUBTOTAL);
        if starts_subtotal && self.blocks > BLOCKS_IN_SUBTOTAL {
            add_scaled(self.total.padded_mut(), 1.0, self.subtotal.padded());
        }
        // Small problems never need the subtotal.
        let sums =
            if self.blocks < BLOCKS_IN_SUBTOTAL { &mut self.total } else { &mut self.subtotal };
        let start = if starts_subtotal { Start::Zero } else { Start::Existing };
        let work = (size * size / 2).saturating_mul(count);
        let share = if parallel::threads(work) > 1 { STRIP } else { size };
        parallel::for_each_chunk(sums.padded_mut(), share * stride, work, |index, values| {
            let (top, rows) = (index * share, values.len() / stride);
            for first in (top..=size).step_by(STRIP) {
                let columns = first..(size + 1).min(first + STRIP);
                let rows = rows.min(columns.end - top);
                multiply(
                    ViewMut { values, rows, columns: size + 1, stride }
                        .slice_columns(columns.clone()),
                    start,
                    left.slice_rows(top..top + rows),
                    right.slice_columns(columns),
                );
            }
        });
        self.blocks += 1;
    }

    /// The panels of `[JᵀJ Jᵀe]` for the rows that `add_all` adds.
    pub(super) fn sum(
        &mut self,
        add_all: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<View<'_, T>> {
        (self.waiting, self.blocks) = (0, 0);
        add_all(self)?;
        self.add_waiting_rows();
        check::not_empty("the list of errors", self.blocks)?;
        if self.blocks > BLOCKS_IN_SUBTOTAL {
            add_scaled(self.total.padded_mut(), 1.0, self.subtotal.padded());
        }
        check::all_finite(self.total.padded()).then(|| self.total.view()).ok_or_else(overflow)
    }
}
