//! Cholesky's factorisation `JᵀJ + sI = UᵀU`, with its bulk done by the product kernel.
//!
//! The row operations that turn a matrix into `U` amount to multiplying by `U⁻ᵀ`. Whatever stands
//! to the right of the matrix is carried along: a right-hand side comes out half solved, and the
//! identity becomes `U⁻ᵀ`. nalgebra's factorisation is not vectorised at run time, and would take
//! longer than all the rest of an iteration.

use alloc::vec;
use alloc::vec::Vec;

use perceptra_core::grid::{Grid, View, ViewMut};
use perceptra_core::product::{Start, multiply_parallel, transpose};
use perceptra_core::simd::math::Floats;
use perceptra_core::simd::prelude::*;
use perceptra_core::{Real, Result, kernel, simd};

use super::dot;
use super::normal_equations::PANEL;

/// Room to factorise matrices of one size.
#[derive(Debug)]
pub(super) struct Cholesky<T: Real> {
    /// The matrix and a right-hand side, padded to whole panels; then perhaps the identity.
    rows: Grid<T>,
    /// Minus the transpose of what stands above a panel.
    multipliers: Grid<T>,
    /// The solution, then -1 to meet the right-hand side, then zeros.
    solution: Vec<T>,
}

impl<T: Real> Cholesky<T> {
    pub(super) fn new(size: usize, inverts: bool) -> Result<Self> {
        let width = (size + 1).next_multiple_of(PANEL);
        Ok(Self {
            rows: Grid::zeros("the factor of JᵀJ", size, if inverts { 2 * width } else { width })?,
            multipliers: Grid::allocate(PANEL, size),
            solution: vec![T::ZERO; width],
        })
    }

    /// Solves `(matrix + shift I) x = right`, unless rounding has left no positive pivot.
    pub(super) fn solve(&mut self, matrix: View<'_, T>, shift: f64, right: &[T]) -> Option<&[T]> {
        self.factorise(matrix, T::of(shift), Some(right))?;
        substitute_back(self.rows.view(), &mut self.solution);
        Some(&self.solution[..matrix.rows])
    }

    /// The trace of `(matrix + shift I)⁻¹`, which is the sum of the squares in `U⁻ᵀ`.
    pub(super) fn trace_of_inverse(&mut self, matrix: View<'_, T>, shift: f64) -> Option<f64> {
        self.factorise(matrix, T::of(shift), None)?;
        let rows = self.rows.view().iter().enumerate();
        let rows =
            rows.map(|(i, row)| &row[self.solution.len()..][..(i + 1).next_multiple_of(PANEL)]);
        Some(rows.map(|row| dot(row, row)).sum())
    }

    /// Carries along `right` or, without it, the identity.
    fn factorise(&mut self, matrix: View<'_, T>, shift: T, right: Option<&[T]>) -> Option<()> {
        let (size, width, stride) = (matrix.rows, self.solution.len(), self.rows.stride());
        for top in (0..size).step_by(PANEL) {
            let height = PANEL.min(size - top);
            // `U` is zero to the left of these columns, and `U⁻ᵀ` to the right.
            let columns = top..if right.is_some() { width } else { width + top + PANEL };
            let mut least_pivots = [T::ZERO; PANEL];
            for i in top..top + height {
                let row = self.rows.row_mut(i);
                row[top..size].copy_from_slice(&matrix.row(i)[top..size]);
                row[i] += shift;
                // A smaller pivot is only rounding error.
                least_pivots[i - top] = row[i] * T::EPSILON;
                row[size..].fill(T::ZERO);
                match right {
                    Some(right) => row[size] = right[i],
                    None => row[width + i] = T::ONE,
                }
            }
            let (above, below) = self.rows.padded_mut().split_at_mut(top * stride);
            let above = View { values: above, rows: top, columns: stride, stride };
            let panel = ViewMut { values: below, rows: height, columns: stride, stride };
            let mut panel = panel.slice_columns(columns.clone());
            if top > 0 {
                let multipliers = self.multipliers.view_mut().slice_rows(0..height);
                let mut multipliers = multipliers.slice_columns(0..top);
                transpose(multipliers.reborrow(), above.slice_columns(top..top + height));
                for row in 0..height {
                    multipliers.row_mut(row).iter_mut().for_each(|value| *value = -*value);
                }
                let above = above.slice_columns(columns);
                multiply_parallel(panel.reborrow(), Start::Existing, multipliers.as_view(), above);
            }
            eliminate(panel, &least_pivots).then_some(())?;
        }
        Some(())
    }
}

kernel! {
    /// Finishes a panel that starts on the diagonal. Returns whether every pivot was sound.
    fn eliminate<T>(panel: ViewMut<'_, T>, least_pivots: &[T]) -> bool =
        |simd| eliminate_rows(simd, panel, least_pivots)
}

#[inline(always)]
fn eliminate_rows<S: Simd, T: Real>(simd: S, panel: ViewMut<'_, T>, least_pivots: &[T]) -> bool {
    let ViewMut { values, rows, columns, stride } = panel;
    for i in 0..rows {
        let (above, row) = values.split_at_mut(i * stride);
        let row = &mut row[..columns];
        for k in 0..i {
            let earlier = &above[k * stride..][..columns];
            simd::add_scaled(simd, row, -earlier[i], earlier);
        }
        if !(row[i] > least_pivots[i] && row[i].is_finite()) {
            return false;
        }
        let scale = splat(simd, row[i]).sqrt();
        let scale = scale.constant(1.0) / scale;
        simd::map(
            simd,
            row,
            #[inline(always)]
            |x| (x * scale).flush_tiny(),
        );
    }
    true
}

kernel! {
    fn substitute_back<T>(rows: View<'_, T>, solution: &mut [T]) = |token| {
        solution.fill(T::ZERO);
        solution[rows.rows] = -1.0;
        for i in (0..rows.rows).rev() {
            // What is not yet solved is zero, so the sum can run over whole vectors.
            let (row, first) = (rows.row(i), i - i % PANEL);
            solution[i] = -simd::dot(token, &solution[first..], &row[first..]) / row[i];
        }
    }
}

#[cfg(all(test, feature = "std"))]
mod tests {
    use perceptra_core::nalgebra::{DMatrix, DVector};
    use perceptra_core::random;

    use super::super::NormalEquations;
    use super::*;

    #[test]
    fn sums_solutions_and_traces_match_nalgebra() {
        let generator = &mut random::seeded(1);
        for (errors, size) in
            [(1, 1), (5, 15), (128, 16), (129, 17), (4097, 31), (9000, 64), (130, 530)]
        {
            let jacobian = DMatrix::<f64>::from_fn(size, errors, |_, _| random::normal(generator));
            let error = DVector::<f64>::from_fn(errors, |_, _| random::normal(generator));
            let shifted = &jacobian * jacobian.transpose() + DMatrix::identity(size, size) * 0.5;
            let inverse = shifted.try_inverse().unwrap();
            let expected = &inverse * &jacobian * &error;

            let mut equations = NormalEquations::new(size).unwrap();
            let mut cholesky = Cholesky::new(size, true).unwrap();
            simd::at_every_level(|| {
                let sums = equations.sum(|equations| {
                    let rows = jacobian.as_slice().chunks(size).zip(&error);
                    rows.for_each(|(slopes, &error)| equations.add_row(slopes, error));
                    Ok(())
                });
                let sums = sums.unwrap();
                let right: Vec<_> = sums.iter().map(|row| row[size]).collect();
                let found = DVector::from_column_slice(cholesky.solve(sums, 0.5, &right).unwrap());
                assert!((found - &expected).norm() < 1e-10 * expected.norm());
                let trace = cholesky.trace_of_inverse(sums, 0.5).unwrap();
                assert!((trace / inverse.trace() - 1.0).abs() < 1e-10);
                assert_eq!(cholesky.solve(sums, -1e9, &right), None);
            });
        }
    }
}
