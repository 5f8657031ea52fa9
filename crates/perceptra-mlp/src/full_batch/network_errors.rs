//! A network's errors on its samples, as a least-squares problem.
//!
//! Backpropagating a 1 from one output gives that output's slope with respect to every net input,
//! `Δ`. Its slope with respect to a weight is then the weight's input times its neuron's `Δ`.

use alloc::vec::Vec;
use core::ops::Range;

use perceptra_core::grid::{Grid, View, ViewMut};
use perceptra_core::nalgebra::ComplexField;
use perceptra_core::product::transpose;
use perceptra_core::simd::math::Floats;
use perceptra_core::simd::prelude::*;
use perceptra_core::{Real, Result, kernel};

use super::normal_equations::BLOCK;
use super::{LeastSquares, NormalEquations};
use crate::backprop::{Dataset, Evaluator, Objective, Tape};
use crate::network::Direction;
use crate::{Loss, Mlp};

/// Room for one block of samples.
#[derive(Debug)]
pub(super) struct Scratch<T: Real> {
    evaluator: Evaluator<T>,
    tape: Tape<T>,
    targets: Grid<T>,
    /// The root of each sample's weight, which scales its errors and their slopes.
    scales: Vec<T>,
    /// One layer's `Xᵀ` and `Δᵀ`. Samples run along the rows, so narrow layers waste no lanes.
    inputs: Grid<T>,
    deltas: Grid<T>,
}

impl<T: Real> Scratch<T> {
    pub(super) fn new(net: &Mlp<T>) -> Result<Self> {
        const WHAT: &str = "a block of the Jacobian";
        let widths = net.free_layers().map(|(_, layer)| layer.neurons().max(layer.inputs() + 1));
        let inputs = Grid::zeros(WHAT, widths.fold(0, usize::max), BLOCK)?;
        Ok(Self {
            evaluator: Evaluator::default(),
            tape: Tape::default(),
            targets: Grid::zeros(WHAT, BLOCK, net.outputs())?,
            scales: Vec::new(),
            deltas: inputs.zeros_like(),
            inputs,
        })
    }
}

/// The errors of `net` on `data`, as a function of the parameters that are not frozen.
pub(super) struct NetworkErrors<'e, T: Real> {
    net: &'e mut Mlp<T>,
    data: &'e Dataset<'e, T>,
    objective: Objective<'e, T>,
    /// Samples whose weight is not zero. The others are no evidence of anything.
    counted: usize,
    scratch: &'e mut Scratch<T>,
}

impl<'e, T: Real> NetworkErrors<'e, T> {
    pub(super) fn new(
        net: &'e mut Mlp<T>,
        data: &'e Dataset<'e, T>,
        scratch: &'e mut Scratch<T>,
    ) -> Result<Self> {
        let objective = Objective::new(net, data, &Loss::Squared)?;
        let counted = (0..data.len()).filter(|&sample| data.weight(sample) > 0.0).count();
        Ok(Self { net, data, objective, counted, scratch })
    }

    /// Runs `samples` forwards, and notes their targets and scales.
    fn forward(&mut self, samples: Range<usize>) -> Result<()> {
        let Scratch { tape, targets, scales, .. } = self.scratch;
        tape.prepare(self.net, samples.len(), false)?;
        tape.input_mut().copy_from(View::from_batch(&self.data.inputs).slice_rows(samples.clone()));
        tape.forward(self.net, false, None);
        let counted_share = self.counted as f64 / self.data.len() as f64;
        scales.clear();
        for (row, sample) in samples.enumerate() {
            self.objective.write_target(sample, targets.row_mut(row));
            scales.push(T::of(ComplexField::sqrt(self.data.weight(sample) * counted_share)));
        }
        if let Some(scaling) = &self.net.output_scaling {
            scaling.convert(Direction::Target, targets.view_mut().slice_rows(0..scales.len()));
        }
        Ok(())
    }

    /// Writes a row of slopes for each free parameter and a row of errors, for one output.
    fn write_columns(&mut self, output: usize, lowest: usize, mut columns: ViewMut<'_, T>) {
        let Scratch { tape, targets, scales, inputs, deltas, .. } = self.scratch;
        let (outputs, mut slopes) = tape.ends(self.net);
        let errors = columns.row_mut(columns.rows - 1);
        for (row, &scale) in scales.iter().enumerate() {
            slopes.row_mut(row)[output] = scale;
            errors[row] = scale * (outputs.row(row)[output] - targets.row(row)[output]);
        }
        tape.propagate(self.net, lowest);
        let samples = 0..scales.len();
        for (index, layer) in self.net.free_layers() {
            let mut inputs =
                inputs.view_mut().slice_rows(0..layer.inputs() + 1).slice_columns(samples.clone());
            let mut deltas =
                deltas.view_mut().slice_rows(0..layer.neurons()).slice_columns(samples.clone());
            transpose(
                inputs.reborrow().slice_rows(0..layer.inputs()),
                tape.layer_input(self.net, index),
            );
            inputs.row_mut(layer.inputs()).fill(T::ONE);
            transpose(deltas.reborrow(), tape.delta(index));
            multiply_pairs(columns.reborrow(), inputs.as_view(), deltas.as_view());
            let rest = layer.parameter_count()..columns.rows;
            columns = columns.slice_rows(rest);
        }
    }
}

impl<T: Real> LeastSquares<T> for NetworkErrors<'_, T> {
    fn error_count(&self) -> usize {
        self.counted.saturating_mul(self.net.outputs())
    }

    fn mean_squared_error(&mut self, parameters: &[T]) -> Result<f64> {
        self.net.set_free_parameters(parameters);
        self.scratch.evaluator.loss(self.net, &self.objective)
    }

    fn linearise(&mut self, parameters: &[T], equations: &mut NormalEquations<T>) -> Result<()> {
        self.net.set_free_parameters(parameters);
        let lowest = self.net.lowest_trainable()?;
        for first in (0..self.data.len()).step_by(BLOCK) {
            let samples = first..self.data.len().min(first + BLOCK);
            self.forward(samples.clone())?;
            for output in 0..self.net.outputs() {
                equations.add_columns(samples.len(), |columns| {
                    self.write_columns(output, lowest, columns)
                });
            }
        }
        Ok(())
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
