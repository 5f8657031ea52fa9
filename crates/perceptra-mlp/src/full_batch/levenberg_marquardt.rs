//! The Levenberg-Marquardt trainer.

use alloc::vec::Vec;

use perceptra_core::{Real, Result, StopReason};

use super::damping::Descent;
use super::network_errors::{NetworkErrors, Scratch};
use super::{Evidence, LeastSquares};
use crate::training::Outcome;
use crate::{Epoch, Fit, Loss, Mlp, Training, TrainingReport};

/// Minimises the squared error of a small network in few iterations, with no learning rate.
///
/// For `P` free parameters and `N` target values, an iteration takes about `NP²/2 + P³/6`
/// multiply-adds, and memory in proportion to `P²` whatever `N` is. Beyond a few thousand
/// parameters, or for another loss, use [`Lbfgs`](crate::Lbfgs) or [`Trainer`](crate::Trainer).
///
/// The reported loss is [`Loss::Squared`], without any penalty. Each call of `fit` starts from the
/// network's weights and keeps nothing else from the call before.
///
/// ```
/// use perceptra_mlp::prelude::*;
///
/// let inputs: Vec<_> = (-20..=20).map(|i| [f64::from(i) / 10.0]).collect();
/// let targets: Vec<_> = inputs.iter().map(|[x]| (2.0 * x).sin()).collect();
/// let mut net = Mlp::builder(1).dense(6, Activation::Tanh).dense(1, Activation::Linear).build()?;
/// let report = LevenbergMarquardt::new().fit(&mut net, &inputs, &targets)?;
/// assert!(report.loss < 1e-3);
/// # Ok::<(), perceptra_core::Error>(())
/// ```
#[doc(alias = "trainlm", alias = "trainbr", alias = "GaussNewton")]
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct LevenbergMarquardt {
    pub(super) epochs: usize,
    pub(super) damping: f64,
    pub(super) tolerance: f64,
    pub(super) bayesian: bool,
    evidence: Option<Evidence>,
}

impl Default for LevenbergMarquardt {
    fn default() -> Self {
        Self::new()
    }
}

impl LevenbergMarquardt {
    /// The most parameters that may be free; frozen ones do not count.
    pub const MAX_PARAMETERS: usize = 10_000;

    /// A trainer with the default settings.
    pub fn new() -> Self {
        Self { epochs: 100, damping: 0.01, tolerance: 1e-8, bayesian: false, evidence: None }
    }

    /// The most iterations. The default is 100.
    pub fn epochs(self, epochs: usize) -> Self {
        Self { epochs, ..self }
    }

    /// Penalises large weights and biases, as much as the data show to be right. The network then
    /// resists overfitting with no samples held out. Scale the inputs and targets first. It is off
    /// by default.
    #[doc(alias = "trainbr")]
    pub fn bayesian(self, bayesian: bool) -> Self {
        Self { bayesian, ..self }
    }

    /// The first damping, for each target value; it then adapts. The default is 0.01.
    #[doc(alias = "mu")]
    pub fn damping(self, damping: f64) -> Self {
        Self { damping, ..self }
    }

    /// It has converged when no step can lower what it minimises by this fraction. The default is
    /// 1e-8, and the float's precision is the least that has any effect.
    pub fn tolerance(self, tolerance: f64) -> Self {
        Self { tolerance, ..self }
    }

    /// What the last iteration inferred, once a [`bayesian`](Self::bayesian) trainer has trained.
    pub fn evidence(&self) -> Option<Evidence> {
        self.evidence
    }

    /// Minimises any sum of squares. If that fails, `parameters` are left as they were.
    #[doc(hidden)]
    pub fn minimise<T: Real>(
        &mut self,
        problem: &mut dyn LeastSquares<T>,
        parameters: &mut [T],
    ) -> Result<TrainingReport> {
        let mut descent = Descent::new(self, parameters.to_vec())?;
        let mut history = Vec::new();
        let (stop, loss) = loop {
            let Outcome { loss, converged } = descent.iterate(problem)?;
            history.push(Epoch { number: history.len() + 1, loss, validation_loss: None });
            if converged {
                break (StopReason::Converged, loss);
            } else if history.len() == self.epochs {
                break (StopReason::BudgetSpent, loss);
            }
        };
        parameters.copy_from_slice(&descent.parameters);
        self.evidence = descent.evidence;
        let epochs = history.len();
        Ok(TrainingReport {
            stop,
            epochs,
            kept_epoch: epochs,
            loss,
            validation_loss: None,
            history,
        })
    }
}

impl<T: Real> Fit<T> for LevenbergMarquardt {
    fn fit_with(&mut self, net: &mut Mlp<T>, training: Training<'_, T>) -> Result<TrainingReport> {
        net.lowest_trainable()?;
        let mut descent = Descent::new(self, net.free_parameters())?;
        let mut scratch = Scratch::new(net)?;
        let report = training.run(net, &Loss::Squared, self.epochs, |net, data| {
            let outcome = descent.iterate(&mut NetworkErrors::new(net, data, &mut scratch)?)?;
            net.set_free_parameters(&descent.parameters);
            Ok(outcome)
        })?;
        self.evidence = descent.evidence;
        Ok(report)
    }
}
