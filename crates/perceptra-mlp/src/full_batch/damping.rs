//! The Levenberg-Marquardt iteration, for any sum of squares.
//!
//! Near the parameters `w`, the errors are about `e - Jd` after a step to `w - d`. The step that
//! is best for `Σe² + λ Σw²`, with a damping `μ` to keep it short, solves
//!
//! ```text
//! (JᵀJ + (λ + μ) I) d = Jᵀe + λw
//! ```
//!
//! Little damping gives the Gauss-Newton step, and much gives a short step down the gradient.

use alloc::vec::Vec;

use perceptra_core::{Real, Result, check};

use super::cholesky::Cholesky;
use super::evidence::Sums;
use super::{Evidence, LevenbergMarquardt, NormalEquations, add_scaled, dot, overflow};
use crate::training::Outcome;

/// Errors that depend on parameters, for [`LevenbergMarquardt::minimise`].
pub trait LeastSquares<T: Real> {
    /// How many errors there are.
    fn error_count(&self) -> usize;

    /// The mean of their squares at these finite parameters. NaN or infinity rejects a step.
    fn mean_squared_error(&mut self, parameters: &[T]) -> Result<f64>;

    /// Adds each error at these parameters, with its slopes, to `equations`.
    fn linearise(&mut self, parameters: &[T], equations: &mut NormalEquations<T>) -> Result<()>;
}

/// The damping is never lower, so that it can always be raised by multiplying.
const LEAST_DAMPING: f64 = 1e-30;

/// What one iteration hands to the next.
#[derive(Debug)]
pub(super) struct Descent<T: Real> {
    pub(super) parameters: Vec<T>,
    pub(super) evidence: Option<Evidence>,
    /// At `parameters`; unknown before the first iteration.
    mean_squared_error: Option<f64>,
    /// `μ` over the number of errors.
    damping: f64,
    tolerance: f64,
    equations: NormalEquations<T>,
    cholesky: Cholesky<T>,
    gradient: Vec<T>,
    trial: Vec<T>,
}

impl<T: Real> Descent<T> {
    pub(super) fn new(settings: &LevenbergMarquardt, parameters: Vec<T>) -> Result<Self> {
        check::at_least_one("the number of epochs", settings.epochs)?;
        check::positive("the damping", settings.damping)?;
        check::fraction("the tolerance", settings.tolerance)?;
        check::finite("parameters", &parameters)?;
        Ok(Self {
            equations: NormalEquations::new(parameters.len())?,
            cholesky: Cholesky::new(parameters.len(), settings.bayesian)?,
            evidence: settings.bayesian.then_some(Evidence::FIRST),
            mean_squared_error: None,
            damping: settings.damping.clamp(LEAST_DAMPING, 1e20),
            tolerance: settings.tolerance.max(T::EPSILON.as_f64()),
            gradient: Vec::new(),
            trial: Vec::new(),
            parameters,
        })
    }

    /// Takes one step downhill, if there is one worth taking.
    pub(super) fn iterate(&mut self, problem: &mut dyn LeastSquares<T>) -> Result<Outcome> {
        let Self { parameters, evidence, damping, cholesky, gradient, trial, .. } = self;
        let loss =
            self.mean_squared_error.map_or_else(|| problem.mean_squared_error(parameters), Ok)?;
        if !loss.is_finite() {
            return Err(overflow());
        }
        self.mean_squared_error = Some(loss);
        let curvature = self.equations.sum(|equations| problem.linearise(parameters, equations))?;
        let error_count = problem.error_count().max(1) as f64;
        let (squared_errors, squared_weights) = (loss * error_count, dot(parameters, parameters));
        let sums = Sums { curvature, error_count, squared_errors, squared_weights };
        let settled = evidence.as_mut().is_none_or(|evidence| evidence.update(&sums, cholesky));
        let penalty = evidence.map_or(0.0, |evidence| evidence.penalty);
        let objective = squared_errors + penalty * squared_weights;
        gradient.clear();
        gradient.extend(curvature.iter().map(|row| row[parameters.len()]));
        add_scaled(gradient, penalty, parameters);

        // Nielsen's rule: each failure raises the damping twice as steeply as the last.
        let (mut rise, first_damping) = (1.0, *damping);
        while T::of(*damping * error_count).is_finite() {
            let shift = *damping * error_count;
            if let Some(step) = cholesky.solve(curvature, penalty + shift, gradient) {
                let promised = dot(step, gradient) + shift * dot(step, step);
                if promised <= self.tolerance * objective {
                    if rise > 1.0 || *damping <= LEAST_DAMPING || shift < 0.01 * penalty {
                        break;
                    }
                    // It may be only the damping that holds the step back.
                    *damping = (*damping / 100.0).max(LEAST_DAMPING);
                    continue;
                }
                trial.clone_from(parameters);
                add_scaled(trial, -1.0, step);
                let finite = check::all_finite(trial);
                let loss = if finite { problem.mean_squared_error(trial)? } else { f64::NAN };
                let gain =
                    (objective - loss * error_count - penalty * dot(trial, trial)) / promised;
                if gain > 0.0 {
                    // The better the promise was kept, the bolder the next step.
                    let trust = 2.0 * gain - 1.0;
                    *damping *= (1.0 - trust * trust * trust).max(1.0 / 3.0);
                    *damping = damping.max(LEAST_DAMPING);
                    core::mem::swap(parameters, trial);
                    self.mean_squared_error = Some(loss);
                    return Ok(Outcome { loss, converged: false });
                }
            }
            rise *= 2.0;
            *damping *= rise;
        }
        *damping = first_damping;
        Ok(Outcome { loss, converged: settled })
    }
}
