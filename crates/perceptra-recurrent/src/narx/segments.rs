//! The errors of a closed-loop simulation, and their slopes.
//!
//! A prediction depends on the parameters `w` directly, and through the earlier predictions that
//! the network read:
//!
//! ```text
//! dy(t)/dw = ∂f/∂w + Σ ∂f/∂y(t-d) · dy(t-d)/dw
//! ```

use alloc::format;
use alloc::vec;
use alloc::vec::Vec;

use perceptra_core::{Batch, Error, Real, Result, check, kernel, simd};
use perceptra_mlp::{Backprop, LeastSquares, Mlp, NormalEquations, ParameterJacobian};

use super::{Narx, NarxStream};
use crate::TimeSeries;
use crate::units::error_units;

/// Time steps whose direct slopes are found together.
const BLOCK: usize = 256;

/// A series, simulated in segments that each start from measured values.
pub(super) struct Segments<'a, T: Real> {
    pub(super) length: usize,
    model: &'a Narx<T>,
    series: &'a TimeSeries<'a, T>,
    units: Vec<T>,
    /// The network with the parameters on trial.
    net: Mlp<T>,
    stream: NarxStream<T>,
    jacobian: ParameterJacobian<T>,
    /// What the network read and gave at each step of the last simulation.
    regressors: Vec<T>,
    predictions: Vec<T>,
}

impl<'a, T: Real> Segments<'a, T> {
    pub(super) fn new(
        model: &'a Narx<T>,
        series: &'a TimeSeries<'a, T>,
        length: usize,
    ) -> Result<Self> {
        let sides = [series.len() - model.longest_delay(), model.net.inputs()];
        Ok(Self {
            length,
            model,
            series,
            units: error_units(&model.net),
            net: model.net.clone(),
            stream: model.stream(series)?,
            jacobian: ParameterJacobian::new(&model.net)?,
            regressors: Vec::with_capacity(check::fits::<T>("the delayed samples", &sides)?),
            predictions: Vec::new(),
        })
    }

    fn simulate(&mut self, parameters: &[T]) -> Result<()> {
        self.net.set_free_parameters(parameters);
        self.stream.runner.update_from(&self.net)?;
        self.regressors.clear();
        self.predictions.clear();
        for start in (self.model.longest_delay()..self.series.len()).step_by(self.length) {
            self.stream.reset(&self.series.slice(0..start)?)?;
            for time in start..self.series.len().min(start + self.length) {
                self.predictions.extend_from_slice(self.stream.step(self.series.input(time))?);
                self.regressors.extend_from_slice(self.stream.regressors());
            }
        }
        Ok(())
    }

    /// The errors of the last simulation, in the network's own units.
    fn errors(&self) -> impl Iterator<Item = T> {
        let measured =
            &self.series.outputs().as_flat()[self.model.longest_delay() * self.units.len()..];
        let pairs = self.predictions.iter().zip(measured).zip(self.units.iter().cycle());
        pairs.map(|((&predicted, &measured), &unit)| (predicted - measured) / unit)
    }
}

impl<T: Real> LeastSquares<T> for Segments<'_, T> {
    fn error_count(&self) -> usize {
        (self.series.len() - self.model.longest_delay()) * self.model.outputs()
    }

    fn mean_squared_error(&mut self, parameters: &[T]) -> Result<f64> {
        match self.simulate(parameters) {
            Err(Error::Diverged { .. }) => return Ok(f64::INFINITY),
            other => other?,
        }
        let squares = self.errors().map(|error| error.as_f64() * error.as_f64());
        Ok(squares.sum::<f64>() / self.error_count() as f64)
    }

    fn linearise(&mut self, parameters: &[T], equations: &mut NormalEquations<T>) -> Result<()> {
        self.simulate(parameters)?;
        let errors: Vec<T> = self.errors().collect();
        let (outputs, delays, count) =
            (self.units.len(), self.model.output_delays(), parameters.len());
        let limits = self.net.output_scaling().and_then(|scaling| scaling.limits());

        // The slopes of the last few steps' errors, in a ring.
        let kept = delays.iter().fold(0, |longest, &delay| delay.max(longest)).min(self.length) + 1;
        let mut ring =
            vec![T::ZERO; check::fits::<T>("the closed loop's slopes", &[kept, outputs, count])?];
        let place = |step: usize, output: usize| (step % kept * outputs + output) * count;
        let (mut backprop, mut row) = (Backprop::new(), vec![T::ZERO; count]);

        for (block, regressors) in self.regressors.chunks(BLOCK * self.net.inputs()).enumerate() {
            let regressors = Batch::from_flat(regressors, self.net.inputs())?;
            let direct = self.jacobian.rows(&self.net, &regressors)?;
            let by_input = input_slopes(&mut backprop, &self.net, &regressors, &self.units)?;
            for index in 0..direct.rows {
                let (sample, output) = (index / outputs, index % outputs);
                let (step, at) =
                    ((block * BLOCK + sample) % self.length, block * BLOCK * outputs + index);
                row.copy_from_slice(direct.row(index));
                // An output that is held at a limit does not move with the parameters.
                if limits.is_some_and(|(min, max)| {
                    [min[output], max[output]].contains(&self.predictions[at])
                }) {
                    row.fill(T::ZERO);
                }
                // Before its segment, an output is measured and has no slope.
                let fed_back = delays.iter().zip(by_input[output][sample].chunks(outputs));
                for (&delay, slopes) in fed_back.filter(|&(&delay, _)| delay <= step) {
                    for other in 0..outputs {
                        let earlier = &ring[place(step - delay, other)..][..count];
                        add_scaled(&mut row, slopes[other] * self.units[other], earlier);
                    }
                }
                if !check::all_finite(&row) {
                    return Err(unstable(self.length));
                }
                equations.add_row(&row, errors[at]);
                ring[place(step, output)..][..count].copy_from_slice(&row);
            }
        }
        Ok(())
    }
}

/// For each output, the slopes of its error with respect to what the network read at each step.
fn input_slopes<T: Real>(
    backprop: &mut Backprop<T>,
    net: &Mlp<T>,
    regressors: &Batch<'_, T>,
    units: &[T],
) -> Result<Vec<Batch<'static, T>>> {
    backprop.forward(net, regressors)?;
    let of_output = |output: usize| {
        let seed = |_, other| if other == output { T::ONE / units[output] } else { T::ZERO };
        let seeds = Batch::from_fn(regressors.len(), units.len(), seed)?;
        backprop.backward_to_inputs(net, seeds).map(Batch::into_owned)
    };
    (0..units.len()).map(of_output).collect()
}

pub(super) fn unstable(length: usize) -> Error {
    Error::invalid(format!(
        "the model is unstable over {length} steps; train it in the open loop first, or shorten \
         the horizon"
    ))
}

kernel! {
    fn add_scaled<T>(sum: &mut [T], scale: T, x: &[T]) =
        |simd| simd::add_scaled(simd, sum, scale, x)
}
