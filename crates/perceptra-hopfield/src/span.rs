//! The space that a growing set of patterns spans.

use alloc::vec::Vec;

use perceptra_core::Real;
use perceptra_core::grid::{Grid, View};
use perceptra_core::nalgebra::ComplexField;
use perceptra_core::product::{self, Start};

use crate::vectors::{add_scaled, dot};

/// A vector with less than this share of its squared length outside the span lies in it.
const NEGLIGIBLE: f64 = 1e-18;

/// An orthonormal basis, kept in `f64` because correlated patterns are nearly dependent.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Span {
    basis: Vec<f64>,
    width: usize,
}

impl Span {
    pub(crate) fn new(width: usize) -> Self {
        Self { basis: Vec::new(), width }
    }

    /// Takes from `vector` its part within the span.
    pub(crate) fn remove_from(&self, vector: &mut [f64]) {
        for direction in self.basis.chunks_exact(self.width) {
            add_scaled(vector, -dot(vector, direction), direction);
        }
    }

    /// Widens the span to hold `vectors` (Gram–Schmidt), and returns the new directions.
    pub(crate) fn extend<T: Real>(&mut self, vectors: impl Iterator<Item = Vec<f64>>) -> Vec<T> {
        let known = self.basis.len();
        for mut vector in vectors {
            let whole = dot(&vector, &vector);
            self.remove_from(&mut vector);
            // When most of the vector cancels, rounding leaves the rest askew.
            if dot(&vector, &vector) < whole / 2.0 {
                self.remove_from(&mut vector);
            }
            let rest = dot(&vector, &vector);
            if rest > NEGLIGIBLE * whole {
                let length = ComplexField::sqrt(rest);
                self.basis.extend(vector.iter().map(|value| value / length));
            }
        }
        self.basis[known..].iter().map(|&value| T::of(value)).collect()
    }
}

/// Adds `v vᵀ` to the square `matrix` for each of the `vectors`, which lie one after another.
pub(crate) fn add_outer_products<T: Real>(matrix: &mut Grid<T>, vectors: &[T]) {
    /// Vectors in one product, which bounds the scratch.
    const BLOCK: usize = 128;
    let width = matrix.columns();
    for block in vectors.chunks(BLOCK * width) {
        let block = View::from_flat(block, block.len() / width, width);
        let mut rows = Grid::allocate(block.rows, width);
        let mut columns = Grid::allocate(width, block.rows);
        rows.view_mut().copy_from(block);
        product::transpose(columns.view_mut(), block);
        product::multiply_parallel(matrix.view_mut(), Start::Existing, columns.view(), rows.view());
    }
}
