//! A layer's weights, in whichever order the file has them, so that they are rearranged only once.

use alloc::vec;
use alloc::vec::Vec;

use perceptra_core::nalgebra::DMatrix;
use perceptra_core::{Batch, Real, Result};
use perceptra_mlp::{Activation, Dense};

pub(super) struct Weights<T> {
    values: Vec<T>,
    pub inputs: usize,
    pub neurons: usize,
    /// Whether each row of `values` belongs to a neuron, or else to an input.
    by_neuron: bool,
}

impl<T: Real> Weights<T> {
    /// A row-major matrix of this shape.
    pub(super) fn new([rows, columns]: [usize; 2], values: Vec<T>, by_neuron: bool) -> Self {
        let (neurons, inputs) = if by_neuron { (rows, columns) } else { (columns, rows) };
        Self { values, inputs, neurons, by_neuron }
    }

    pub(super) fn identity(width: usize) -> Self {
        let mut values = vec![T::ZERO; width * width];
        values.iter_mut().step_by(width + 1).for_each(|value| *value = T::ONE);
        Self::new([width; 2], values, false)
    }

    /// Replaces each weight by `change(neuron, input, weight)`.
    pub(super) fn apply(&mut self, mut change: impl FnMut(usize, usize, f64) -> f64) {
        let columns = if self.by_neuron { self.inputs } else { self.neurons };
        for (row, weights) in self.values.chunks_exact_mut(columns).enumerate() {
            for (column, weight) in weights.iter_mut().enumerate() {
                let (neuron, input) = if self.by_neuron { (row, column) } else { (column, row) };
                *weight = T::of(change(neuron, input, weight.as_f64()));
            }
        }
    }

    pub(super) fn into_layer(self, bias: Vec<T>, activation: Activation) -> Result<Dense<T>> {
        if self.by_neuron {
            Dense::from_rows(Batch::from_vec(self.values, self.inputs)?, &bias, activation)
        } else {
            Dense::new(
                DMatrix::from_vec(self.neurons, self.inputs, self.values),
                bias.into(),
                activation,
            )
        }
    }
}
