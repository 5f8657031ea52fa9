//! Training a NARX network through its own feedback.
//!
//! Over a long run the loss is too rugged to descend from afar. So the series is cut into segments
//! that each start from measured values, and the segments grow.

use alloc::vec::Vec;

use perceptra_core::{Real, Result, StopReason, check};
use perceptra_mlp::{LeastSquares, LevenbergMarquardt};

use super::Narx;
use super::segments::{Segments, unstable};
use crate::TimeSeries;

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
        let horizon = horizon.min(series.len() - self.longest_delay());
        let shorter =
            core::iter::successors(Some(FIRST_SEGMENT), |length| length.checked_mul(GROWTH));
        let segments: Vec<usize> =
            shorter.take_while(|&length| length < horizon).chain([horizon]).collect();

        let mut problem = Segments::new(self, series, horizon)?;
        let first = self.net.free_parameters();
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
        self.net.set_free_parameters(&parameters);
        Ok(ClosedLoopReport { stop, epochs, segments, first_loss, loss })
    }
}
