//! A network's errors on its samples, as a least-squares problem.

use alloc::vec::Vec;
use core::ops::Range;

use perceptra_core::grid::{Grid, View};
use perceptra_core::nalgebra::ComplexField;
use perceptra_core::{Real, Result};

use super::normal_equations::BLOCK;
use super::{LeastSquares, NormalEquations, ParameterJacobian};
use crate::backprop::{Dataset, Evaluator, Objective};
use crate::network::Direction;
use crate::{Loss, Mlp};

/// Room for one block of samples.
#[derive(Debug)]
pub(super) struct Scratch<T: Real> {
    evaluator: Evaluator<T>,
    jacobian: ParameterJacobian<T>,
    errors: Grid<T>,
    /// The root of each sample's weight, which scales its errors and their slopes.
    scales: Vec<T>,
}

impl<T: Real> Scratch<T> {
    pub(super) fn new(net: &Mlp<T>) -> Result<Self> {
        Ok(Self {
            evaluator: Evaluator::default(),
            jacobian: ParameterJacobian::new(net)?,
            errors: Grid::zeros("a block of errors", BLOCK, net.outputs())?,
            scales: Vec::new(),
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

    /// Runs `samples` forwards, and notes their scales and scaled errors.
    fn measure(&mut self, samples: Range<usize>) -> Result<()> {
        let Scratch { jacobian, errors, scales, .. } = self.scratch;
        let counted_share = self.counted as f64 / self.data.len() as f64;
        scales.clear();
        for (row, sample) in samples.clone().enumerate() {
            self.objective.write_target(sample, errors.row_mut(row));
            scales.push(T::of(ComplexField::sqrt(self.data.weight(sample) * counted_share)));
        }
        if let Some(scaling) = &self.net.output_scaling {
            scaling.convert(Direction::Target, errors.view_mut().slice_rows(0..samples.len()));
        }
        let inputs = View::from_batch(&self.data.inputs).slice_rows(samples);
        for (row, outputs) in jacobian.forward(self.net, inputs)?.iter().enumerate() {
            for (target, &output) in errors.row_mut(row).iter_mut().zip(outputs) {
                *target = scales[row] * (output - *target);
            }
        }
        Ok(())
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
        for first in (0..self.data.len()).step_by(BLOCK) {
            self.measure(first..self.data.len().min(first + BLOCK))?;
            let Scratch { jacobian, errors, scales, .. } = self.scratch;
            for output in 0..self.net.outputs() {
                equations.add_columns(scales.len(), |mut columns| {
                    jacobian.write_columns(self.net, output, scales, columns.reborrow());
                    let pairs =
                        columns.row_mut(parameters.len()).iter_mut().zip(errors.view().iter());
                    pairs.for_each(|(error, errors)| *error = errors[output]);
                });
            }
        }
        Ok(())
    }
}
