//! Training a NARX network through its own feedback.
//!
//! A prediction depends on the parameters `w` directly, and through the earlier predictions that
//! the network read:
//!
//! ```text
//! dy(t)/dw = ∂f/∂w + Σ ∂f/∂y(t-d) · dy(t-d)/dw
//! ```
//!
//! These slopes are the rows of the Jacobian that Levenberg-Marquardt needs. Over a long run the
//! loss is too rugged to descend from afar, so the series is cut into segments that each start from
//! measured values, and the segments grow.

use alloc::format;
use alloc::vec;
use alloc::vec::Vec;

use perceptra_core::{Batch, Error, Real, Result, StopReason, check, kernel, simd};
use perceptra_mlp::{Backprop, Gradients, LeastSquares, LevenbergMarquardt, NormalEquations};

use super::{Narx, NarxStream};
use crate::TimeSeries;
use crate::units::error_units;

const FIRST_SEGMENT: usize = 10;
const GROWTH: usize = 3;

/// How [`Narx::refine`] went. Losses are mean squared errors over segments as long as the horizon,
/// in the network's own units: for a model from the builder, standard deviations of the outputs.
///
/// ```
/// use perceptra_recurrent::{Narx, TimeSeries};
///
/// let series = TimeSeries::<f64>::new(&[8.0, 5.0, 1.0, 2.0, 0.0, 1.0, 0.0])?;
/// let (mut model, _) = Narx::builder([1]).fit_linear(&series)?;
/// let report = model.refine(&series, series.len())?;
/// assert!(report.loss < report.first_loss);
/// # Ok::<(), perceptra_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ClosedLoopReport {
    /// Why the last stage stopped.
    pub stop: StopReason,
    /// Iterations, over all stages.
    pub epochs: usize,
    /// The length of the segments in each stage.
    pub segments: Vec<usize>,
    /// The loss before refining; infinite if the simulation diverged.
    pub first_loss: f64,
    /// The loss now.
    pub loss: f64,
}

impl<T: Real> Narx<T> {
    /// Refines a trained model so that it predicts up to `horizon` steps ahead in the closed loop.
    ///
    /// For a driven system, the horizon can be the whole series. A chaotic or noisy series cannot
    /// be followed for long, so give it the horizon that you will use.
    #[doc(alias("closeloop", "parallel", "multiple shooting"))]
    pub fn refine(
        &mut self,
        series: &TimeSeries<'_, T>,
        horizon: usize,
    ) -> Result<ClosedLoopReport> {
        self.refine_with(&mut LevenbergMarquardt::new().epochs(50).tolerance(1e-5), series, horizon)
    }

    /// [`refine`](Self::refine) with your own settings for each stage.
    pub fn refine_with(
        &mut self,
        trainer: &mut LevenbergMarquardt,
        series: &TimeSeries<'_, T>,
        horizon: usize,
    ) -> Result<ClosedLoopReport> {
        check::at_least_one("the horizon", horizon)?;
        self.check_series(series, 1)?;
        let horizon = horizon.min(series.len() - self.memory());
        let shorter =
            core::iter::successors(Some(FIRST_SEGMENT), |length| length.checked_mul(GROWTH));
        let segments: Vec<usize> =
            shorter.take_while(|&length| length < horizon).chain([horizon]).collect();

        let mut problem = Segments::new(self, series, horizon)?;
        let first = problem.free_parameters();
        let first_loss = problem.mean_squared_error(&first)?;
        let (mut parameters, mut epochs) = (first.clone(), 0);
        let (mut stop, mut loss) = (StopReason::Converged, first_loss);
        for &length in &segments {
            problem.length = length;
            loss = problem.mean_squared_error(&parameters)?;
            // What suits short segments may not suit the horizon, so the first weights compete.
            if length == horizon && first_loss < loss {
                (parameters, loss) = (first.clone(), first_loss);
            }
            if !loss.is_finite() {
                return Err(unstable(length));
            }
            let report = trainer.minimise(&mut problem, &mut parameters)?;
            (stop, loss, epochs) = (report.stop, report.loss, epochs + report.epochs);
        }
        problem.set_free_parameters(&parameters)?;
        let parameters = problem.parameters;
        self.net.set_parameters(&parameters)?;
        Ok(ClosedLoopReport { stop, epochs, segments, first_loss, loss })
    }
}

fn unstable(length: usize) -> Error {
    Error::invalid(format!(
        "the model is unstable over {length} steps; train it in the open loop first, or shorten the horizon"
    ))
}

/// The errors of simulating a series in segments.
struct Segments<'a, T: Real> {
    model: &'a Narx<T>,
    series: &'a TimeSeries<'a, T>,
    length: usize,
    stream: NarxStream<T>,
    parameters: Vec<T>,
    /// Which parameters are not frozen.
    free: Vec<usize>,
    /// The raw size of one unit of error, for each output.
    units: Vec<T>,
}

impl<'a, T: Real> Segments<'a, T> {
    fn new(model: &'a Narx<T>, series: &'a TimeSeries<'a, T>, length: usize) -> Result<Self> {
        let net = &model.net;
        let frozen = net
            .layers()
            .iter()
            .flat_map(|layer| core::iter::repeat_n(layer.is_frozen(), layer.parameter_count()));
        Ok(Self {
            model,
            series,
            length,
            stream: model.stream(series)?,
            parameters: net.parameters(),
            free: frozen
                .enumerate()
                .filter_map(|(index, frozen)| (!frozen).then_some(index))
                .collect(),
            units: error_units(net),
        })
    }

    fn free_parameters(&self) -> Vec<T> {
        self.free.iter().map(|&index| self.parameters[index]).collect()
    }

    fn set_free_parameters(&mut self, values: &[T]) -> Result<()> {
        self.free.iter().zip(values).for_each(|(&index, &value)| self.parameters[index] = value);
        self.stream.runner.set_parameters(&self.parameters)
    }

    /// Simulates each segment, and calls `visit` with the stream, the step's place in its segment
    /// and its errors.
    fn simulate(
        &mut self,
        parameters: &[T],
        mut visit: impl FnMut(&NarxStream<T>, usize, &[T]) -> Result<()>,
    ) -> Result<()> {
        self.set_free_parameters(parameters)?;
        let (series, mut errors) = (self.series, self.units.clone());
        for start in (self.model.memory()..series.len()).step_by(self.length) {
            self.stream.reset(&series.slice(0..start)?)?;
            for time in start..series.len().min(start + self.length) {
                let (predicted, measured) =
                    (self.stream.step(series.input(time))?, &series.outputs()[time]);
                (0..errors.len())
                    .for_each(|i| errors[i] = (predicted[i] - measured[i]) / self.units[i]);
                visit(&self.stream, time - start, &errors)?;
            }
        }
        Ok(())
    }
}

impl<T: Real> LeastSquares<T> for Segments<'_, T> {
    fn error_count(&self) -> usize {
        (self.series.len() - self.model.memory()) * self.model.outputs()
    }

    fn mean_squared_error(&mut self, parameters: &[T]) -> Result<f64> {
        let mut sum = 0.0;
        let simulated = self.simulate(parameters, |_, _, errors| {
            sum += errors.iter().map(|error| error.as_f64() * error.as_f64()).sum::<f64>();
            Ok(())
        });
        match simulated {
            Err(Error::Diverged { .. }) => Ok(f64::INFINITY),
            other => other.map(|()| sum / self.error_count() as f64),
        }
    }

    fn linearise(&mut self, parameters: &[T], equations: &mut NormalEquations<T>) -> Result<()> {
        let (model, length, count) = (self.model, self.length, self.free.len());
        let (outputs, free, units) = (model.outputs(), self.free.clone(), self.units.clone());
        // The slopes of the last few steps' errors, in a ring.
        let kept =
            model.output_delays().iter().fold(0, |longest, &delay| delay.max(longest)).min(length)
                + 1;
        let mut ring =
            vec![T::ZERO; check::fits::<T>("the closed loop's slopes", &[kept, outputs, count])?];
        let place = |step: usize, output: usize| (step % kept * outputs + output) * count;
        let (mut backprop, mut gradients) = (Backprop::new(), Gradients::zeros(&model.net));
        let (mut row, mut seed) = (vec![T::ZERO; count], vec![T::ZERO; outputs]);
        self.simulate(parameters, |stream, step, errors| {
            let net = stream.runner.network();
            backprop.forward(net, Batch::from_flat(stream.regressors(), net.inputs())?)?;
            for output in 0..outputs {
                seed.fill(T::ZERO);
                seed[output] = T::ONE / units[output];
                let seed = Batch::from_flat(&seed, outputs)?;
                gradients.clear();
                backprop.backward(net, &seed, &mut gradients)?;
                let direct = gradients.to_vec();
                row.iter_mut().zip(&free).for_each(|(slope, &index)| *slope = direct[index]);

                let by_input = backprop.backward_to_inputs(net, &seed)?;
                for (&delay, slopes) in
                    model.output_delays().iter().zip(by_input[0].chunks(outputs))
                {
                    // Before its segment, an output is measured and has no slope.
                    for other in (0..outputs).filter(|_| delay <= step) {
                        let earlier = &ring[place(step - delay, other)..][..count];
                        add_scaled(&mut row, slopes[other] * units[other], earlier);
                    }
                }
                check::finite("slopes", &row).map_err(|_| unstable(length))?;
                equations.add_row(&row, errors[output]);
                ring[place(step, output)..][..count].copy_from_slice(&row);
            }
            Ok(())
        })
    }
}

kernel! {
    fn add_scaled<T>(sum: &mut [T], scale: T, x: &[T]) = |simd| simd::add_scaled(simd, sum, scale, x)
}
