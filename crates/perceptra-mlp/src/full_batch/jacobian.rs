//! The slopes of a network's outputs with respect to its parameters.
//!
//! Backpropagating a 1 from one output gives that output's slope with respect to every net input,
//! `Δ`. Its slope with respect to a weight is then the weight's input times its neuron's `Δ`.

use perceptra_core::grid::{Grid, View, ViewMut};
use perceptra_core::product::transpose;
use perceptra_core::simd::math::Floats;
use perceptra_core::simd::prelude::*;
use perceptra_core::{Batch, Real, Result, kernel};

use super::normal_equations::BLOCK;
use crate::Mlp;
use crate::backprop::Tape;

const WHAT: &str = "the Jacobian";

/// Differentiates the outputs of networks of one shape, in their own units, with respect to the
/// parameters that are not frozen.
#[derive(Debug)]
pub struct ParameterJacobian<T: Real> {
    tape: Tape<T>,
    lowest: usize,
    /// One layer's `Xᵀ` and `Δᵀ`. Samples run along the rows, so narrow layers waste no lanes.
    inputs: Grid<T>,
    deltas: Grid<T>,
    /// What [`rows`](Self::rows) returns.
    rows: Grid<T>,
}

impl<T: Real> ParameterJacobian<T> {
    /// Fails unless `net` can learn.
    pub fn new(net: &Mlp<T>) -> Result<Self> {
        let widths = net.free_layers().map(|(_, layer)| layer.neurons().max(layer.inputs() + 1));
        let inputs = Grid::zeros(WHAT, widths.fold(0, usize::max), BLOCK)?;
        Ok(Self {
            tape: Tape::default(),
            lowest: net.lowest_trainable()?,
            deltas: inputs.zeros_like(),
            inputs,
            rows: Grid::allocate(0, 0),
        })
    }

    /// A row of slopes for each output of each sample. `inputs` must be as wide as `net` takes.
    pub fn rows(&mut self, net: &Mlp<T>, inputs: &Batch<'_, T>) -> Result<View<'_, T>> {
        let (outputs, count) = (net.outputs(), inputs.len().saturating_mul(net.outputs()));
        let parameters = net.free_layers().map(|(_, layer)| layer.parameter_count()).sum();
        if self.rows.rows() < count {
            self.rows = Grid::zeros(WHAT, count, parameters)?;
        }
        let mut columns = Grid::zeros(WHAT, parameters, BLOCK)?;
        for first in (0..inputs.len()).step_by(BLOCK) {
            let samples = BLOCK.min(inputs.len() - first);
            self.forward(net, View::from_batch(inputs).slice_rows(first..first + samples))?;
            for output in 0..outputs {
                self.write_columns(net, output, &[T::ONE; BLOCK][..samples], columns.view_mut());
                let rows = self.rows.view_mut().slice_rows(first * outputs + output..count);
                let rows = ViewMut { rows: samples, stride: rows.stride * outputs, ..rows };
                transpose(rows, columns.view().slice_columns(0..samples));
            }
        }
        Ok(self.rows.view().slice_rows(0..count))
    }

    /// Runs up to [`BLOCK`] samples, and returns their outputs.
    pub(super) fn forward(&mut self, net: &Mlp<T>, inputs: View<'_, T>) -> Result<View<'_, T>> {
        self.tape.prepare(net, inputs.rows, false)?;
        self.tape.input_mut().copy_from(inputs);
        self.tape.forward(net, false, None);
        Ok(self.tape.layer_input(net, net.layers.len()))
    }

    /// Writes a row for each parameter: the slope of `output` for each of those samples, times
    /// the sample's scale.
    pub(super) fn write_columns(
        &mut self,
        net: &Mlp<T>,
        output: usize,
        scales: &[T],
        mut columns: ViewMut<'_, T>,
    ) {
        let Self { tape, inputs, deltas, .. } = self;
        let (_, mut slopes) = tape.ends(net);
        for (row, &scale) in scales.iter().enumerate() {
            slopes.row_mut(row)[output] = scale;
        }
        tape.propagate(net, self.lowest);
        for (index, layer) in net.free_layers() {
            let [mut inputs, mut deltas] =
                [(&mut *inputs, layer.inputs() + 1), (&mut *deltas, layer.neurons())].map(
                    |(grid, rows)| {
                        grid.view_mut().slice_rows(0..rows).slice_columns(0..scales.len())
                    },
                );
            transpose(
                inputs.reborrow().slice_rows(0..layer.inputs()),
                tape.layer_input(net, index),
            );
            inputs.row_mut(layer.inputs()).fill(T::ONE);
            transpose(deltas.reborrow(), tape.delta(index));
            multiply_pairs(columns.reborrow(), inputs.as_view(), deltas.as_view());
            let rest = layer.parameter_count()..columns.rows;
            columns = columns.slice_rows(rest);
        }
    }
}

kernel! {
    /// A row of `out` for each pair of an input and a delta: their product, value by value.
    fn multiply_pairs<T>(out: ViewMut<'_, T>, inputs: View<'_, T>, deltas: View<'_, T>) =
        |simd| multiply_rows(simd, out, inputs, deltas)
}

#[inline(always)]
fn multiply_rows<S: Simd, T: Real>(
    simd: S,
    out: ViewMut<'_, T>,
    inputs: View<'_, T>,
    deltas: View<'_, T>,
) {
    // Whole blocks, even if the last is short: a fixed length needs no bounds checks.
    for i in 0..inputs.rows {
        let input = &inputs.values[i * inputs.stride..][..BLOCK];
        for j in 0..deltas.rows {
            let delta = &deltas.values[j * deltas.stride..][..BLOCK];
            let out = &mut out.values[(i * deltas.rows + j) * out.stride..][..BLOCK];
            for v in 0..vectors::<T, S>(BLOCK) {
                store((load(simd, input, v) * load(simd, delta, v)).flush_tiny(), out, v);
            }
        }
    }
}
