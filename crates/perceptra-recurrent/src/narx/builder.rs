//! Laying out a NARX network and fitting it in the open loop.

use alloc::vec;
use alloc::vec::Vec;
use core::marker::PhantomData;

use perceptra_activations::Activation;
use perceptra_core::nalgebra::DVector;
use perceptra_core::{Real, Result};
use perceptra_mlp::{Dense, LevenbergMarquardt, Mlp, Scaling, TrainingReport};
use perceptra_perceptron::{LeastSquaresReport, LinearModel};

use super::Narx;
use super::delays::{self, Delays};
use crate::TimeSeries;

/// Settings for a [`Narx`] model.
///
/// ```
/// use perceptra_mlp::{Adam, Trainer};
/// use perceptra_recurrent::{Narx, TimeSeries};
///
/// let series = TimeSeries::<f32>::with_input(&[1.0, 0.0, 1.0, 1.0], &[0.0, 1.0, 0.5, 1.25])?;
/// let mut model = Narx::builder([1]).input_delays([1]).hidden([4]).build(&series)?;
/// let report = model.train(&mut Trainer::new(Adam::new(0.02)).epochs(500), &series)?;
/// assert!(report.loss < 1e-3);
/// # Ok::<(), perceptra_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct NarxBuilder<T> {
    delays: Delays,
    hidden: Vec<usize>,
    activation: Activation,
    seed: u64,
    float: PhantomData<T>,
}

impl<T: Real> NarxBuilder<T> {
    pub(super) fn new(outputs: Vec<usize>) -> Self {
        let delays = Delays { outputs, inputs: Vec::new() };
        Self { delays, hidden: vec![10], activation: Activation::Tanh, seed: 0, float: PhantomData }
    }

    /// The delays at which it reads an outside input; 0 is the present. By default there is none.
    pub fn input_delays(mut self, delays: impl IntoIterator<Item = usize>) -> Self {
        self.delays.inputs = delays::list(delays);
        self
    }

    /// The neurons in each hidden layer. The default is one layer of 10.
    pub fn hidden(self, neurons: impl AsRef<[usize]>) -> Self {
        Self { hidden: neurons.as_ref().into(), ..self }
    }

    /// The hidden layers' activation. The default is `Tanh`.
    pub fn activation(self, activation: Activation) -> Self {
        Self { activation, ..self }
    }

    /// Chooses the first weights. The default is 0.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// A model of random weights, sized and scaled for `series`, to [`train`](Narx::train).
    pub fn build(&self, series: &TimeSeries<'_, T>) -> Result<Narx<T>> {
        self.delays.check()?;
        let (inputs, targets) = self.delays.samples(series)?;
        let first = Mlp::builder(inputs.width()).seed(self.seed);
        let hidden =
            self.hidden.iter().fold(first, |net, &neurons| net.dense(neurons, self.activation));
        let mut net = hidden.dense(targets.width(), Activation::Linear).build()?;
        net.set_input_scaling(Scaling::standard(inputs)?)?;
        net.set_output_scaling(Scaling::standard(targets)?)?;
        Ok(Narx { net, delays: self.delays.clone() })
    }

    /// A model trained in the open loop by Levenberg-Marquardt with Bayesian regularisation, which
    /// needs no validation data.
    pub fn fit(&self, series: &TimeSeries<'_, T>) -> Result<(Narx<T>, TrainingReport)> {
        let mut model = self.build(series)?;
        let report = model.train(&mut LevenbergMarquardt::new().bayesian(true), series)?;
        Ok((model, report))
    }

    /// The linear model (AR or ARX) with these delays, by least squares: the baseline to beat.
    pub fn fit_linear(&self, series: &TimeSeries<'_, T>) -> Result<(Narx<T>, LeastSquaresReport)> {
        self.delays.check()?;
        let (inputs, targets) = self.delays.samples(series)?;
        let (line, report) = LinearModel::builder().fit(inputs, targets)?;
        let layer = Dense::new(
            line.weights(),
            DVector::from_column_slice(line.bias()),
            Activation::Linear,
        )?;
        Ok((Narx { net: layer.into(), delays: self.delays.clone() }, report))
    }
}
