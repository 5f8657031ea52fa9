//! The linear layer with the least squared error, in closed form.
//!
//! The columns are scaled and centred, the samples are folded into a triangle by Householder
//! reflections, and the triangle is solved through its singular values. Unlike the normal
//! equations, this does not square the condition number. All of it is done in `f64`.

mod solver;

use alloc::vec;
use alloc::vec::Vec;
use core::marker::PhantomData;

use perceptra_core::nalgebra::ComplexField;
use perceptra_core::{Batch, IntoBatch, IntoSignal, Real, Result, check};

use self::solver::{reduce, solve, with_penalties};
use crate::LinearModel;
use crate::linear::paired;

/// Up to this many inputs, a square matrix of them is cheap however few the samples are.
const FEW_INPUTS: usize = 256;

/// Settings for fitting a [`LinearModel`] by minimising `Σ |t - Wp - b|² + ridge |W|²`.
///
/// Inputs that repeat or depend on each other do no harm: of all the weights that fit best, it
/// takes the smallest, with each input measured against its largest value.
///
/// ```
/// use perceptra_perceptron::LinearModel;
///
/// let twins = [[0.0, 0.0], [1.0, 1.0], [2.0, 2.0]];
/// let (model, report) = LinearModel::<f64>::builder().fit(&twins, &[[0.0], [2.0], [4.0]])?;
/// assert_eq!(report.rank, 1);
/// assert!(model.weights().iter().all(|weight| (weight - 1.0).abs() < 1e-12));
/// # Ok::<(), perceptra_core::Error>(())
/// ```
#[doc(alias("least squares", "pseudoinverse"))]
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct LinearModelBuilder<T> {
    ridge: f64,
    bias: bool,
    float: PhantomData<T>,
}

/// What a least-squares fit found.
///
/// ```
/// use perceptra_perceptron::LinearModel;
///
/// let (_, report) = LinearModel::<f64>::builder().fit(&[[1.0], [1.0]], &[[0.0], [2.0]])?;
/// assert_eq!((report.rank, report.loss), (0, 1.0));
/// # Ok::<(), perceptra_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct LeastSquaresReport {
    /// The number of independent directions in which the inputs vary.
    pub rank: usize,
    /// The mean squared error on the training samples.
    pub loss: f64,
}

impl<T: Real> LinearModelBuilder<T> {
    pub(crate) fn new() -> Self {
        Self { ridge: 0.0, bias: true, float: PhantomData }
    }

    /// The penalty on the squared weights; the bias is free. The default is 0.
    pub fn ridge(mut self, ridge: f64) -> Self {
        self.ridge = ridge;
        self
    }

    /// Whether to fit a bias (the default) or leave it 0.
    pub fn bias(mut self, fitted: bool) -> Self {
        self.bias = fitted;
        self
    }

    /// The best layer for these samples.
    pub fn fit<'a, 'b>(
        &self,
        inputs: impl IntoBatch<'a, T>,
        targets: impl IntoSignal<'b, T>,
    ) -> Result<(LinearModel<T>, LeastSquaresReport)> {
        check::not_negative("ridge", self.ridge)?;
        let (inputs, targets) = paired(inputs, targets)?;
        let (count, width, outputs) = (inputs.len(), inputs.width(), targets.width());
        let mut model = LinearModel::zeros(width, outputs)?;

        // The penalty is a row for each weight, which leaves each input its own unit. With far
        // more inputs than samples it is a shift of the singular values, which needs one unit.
        let shifted = self.ridge > 0.0 && width > count.max(FEW_INPUTS);
        let (p, t) =
            (Columns::new(&inputs, shifted, self.bias), Columns::new(&targets, false, self.bias));
        let system =
            reduce(count, width, outputs, |sample, column| match column.checked_sub(width) {
                None => p.value(sample, column),
                Some(output) => t.value(sample, output),
            })?;
        // Below this, a singular value could come from rounding alone.
        let root = |count: usize| ComplexField::sqrt(count as f64);
        let noise = |rounding: f64| {
            root(count) * root(width) * (rounding + 4.0 * f64::EPSILON * root(count))
        };
        let mut units = p.scales.clone();
        let (solution, rank) = if shifted {
            solve(system, width, outputs, self.ridge / units[0] / units[0], noise(0.0))
        } else if self.ridge > 0.0 {
            let penalised = with_penalties(&system, outputs, self.ridge, &mut units)?;
            let (_, rank) = solve(system, width, outputs, 0.0, noise(T::EPSILON.as_f64()));
            (solve(penalised, width, outputs, 0.0, noise(0.0)).0, rank)
        } else {
            solve(system, width, outputs, 0.0, noise(T::EPSILON.as_f64()))
        };

        for output in 0..outputs {
            let mut bias = t.means[output] * t.scales[output];
            for input in 0..width {
                let weight =
                    T::of(solution[output * width + input] * t.scales[output] / units[input]);
                model.weights.row_mut(output)[input] = weight;
                bias -= weight.as_f64() * (p.means[input] * p.scales[input]);
            }
            model.bias[output] = T::of(bias);
        }
        let model = model.check_learnt()?;
        let loss = model.mean_squared_error(&inputs, &targets)?;
        Ok((model, LeastSquaresReport { rank, loss }))
    }
}

/// Samples, read with each column scaled into [-1, 1] and then centred.
struct Columns<'a, T: Real> {
    samples: &'a Batch<'a, T>,
    scales: Vec<f64>,
    means: Vec<f64>,
}

impl<'a, T: Real> Columns<'a, T> {
    fn new(samples: &'a Batch<'a, T>, one_scale: bool, centre: bool) -> Self {
        let mut scales = vec![f64::MIN_POSITIVE; samples.width()];
        for sample in samples {
            scales
                .iter_mut()
                .zip(sample)
                .for_each(|(scale, &x)| *scale = scale.max(x.abs().as_f64()));
        }
        // A column of zeros keeps the scale 1, or rounding in its weight would be magnified.
        let largest = scales.iter().copied().fold(0.0, f64::max);
        for scale in &mut scales {
            let size = if one_scale { largest } else { *scale };
            *scale = if size > f64::MIN_POSITIVE { size } else { 1.0 };
        }
        let mut means = vec![0.0; samples.width()];
        if centre {
            for sample in samples {
                (0..means.len()).for_each(|i| means[i] += sample[i].as_f64() / scales[i]);
            }
            means.iter_mut().for_each(|mean| *mean /= samples.len() as f64);
        }
        Self { samples, scales, means }
    }

    #[inline]
    fn value(&self, sample: usize, column: usize) -> f64 {
        self.samples[sample][column].as_f64() / self.scales[column] - self.means[column]
    }
}
