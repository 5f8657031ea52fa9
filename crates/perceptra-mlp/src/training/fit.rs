//! What every trainer shares: the data, validation, early stopping, the callback and the report.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::fmt;
use core::ops::ControlFlow;

use perceptra_core::{Error, IntoBatch, Real, Result, StopReason, check};

use crate::backprop::{Dataset, Evaluator, Objective};
use crate::{IntoTargets, Loss, Mlp};

/// A way to train an [`Mlp`]. If training fails, the network keeps the weights that it came with.
///
/// ```
/// use perceptra_mlp::prelude::*;
///
/// fn learn_to_double(trainer: &mut impl Fit<f64>) -> perceptra_core::Result<f64> {
///     let mut net = Mlp::builder(1).dense(1, Activation::Linear).build()?;
///     Ok(trainer.fit(&mut net, &[[1.0], [2.0]], &[[2.0], [4.0]])?.loss)
/// }
/// assert!(learn_to_double(&mut Trainer::new(Sgd::new(0.2)).epochs(500))? < 1e-9);
/// # Ok::<(), perceptra_core::Error>(())
/// ```
pub trait Fit<T: Real> {
    /// Trains with whatever weights, validation, early stopping and callback `training` has.
    fn fit_with(&mut self, net: &mut Mlp<T>, training: Training<'_, T>) -> Result<TrainingReport>;

    /// Trains on these samples.
    fn fit<'a>(
        &mut self,
        net: &mut Mlp<T>,
        inputs: impl IntoBatch<'a, T>,
        targets: impl IntoTargets<'a, T>,
    ) -> Result<TrainingReport>
    where
        Self: Sized,
    {
        self.fit_with(net, Training::new(inputs, targets)?)
    }
}

/// The losses of one epoch: one pass over the data, or one iteration of a full-batch trainer.
///
/// ```
/// use perceptra_mlp::prelude::*;
///
/// let mut net = Mlp::<f32>::builder(1).dense(1, Activation::Linear).build()?;
/// let report = Trainer::new(Sgd::new(0.1)).epochs(2).fit(&mut net, &[[1.0]], &[[3.0]])?;
/// let [first, second] = report.history[..] else { unreachable!() };
/// assert!(second.loss < first.loss && second.number == 2);
/// # Ok::<(), perceptra_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Epoch {
    /// Its number within this call, from 1.
    pub number: usize,
    /// The training loss. With mini-batches, it is the mean of their losses as each was met, with
    /// any dropout and noise.
    pub loss: f64,
    /// The loss on the validation samples at the epoch's end.
    pub validation_loss: Option<f64>,
}

/// How training went.
///
/// ```
/// use perceptra_mlp::prelude::*;
///
/// let mut net = Mlp::<f32>::builder(1).dense(1, Activation::Linear).build()?;
/// let report = Trainer::new(Sgd::new(0.1)).epochs(50).fit(&mut net, &[[1.0]], &[[3.0]])?;
/// assert_eq!((report.epochs, report.stop), (50, perceptra_core::StopReason::BudgetSpent));
/// # Ok::<(), perceptra_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct TrainingReport {
    /// Why it stopped.
    pub stop: StopReason,
    /// Epochs that were run.
    pub epochs: usize,
    /// The number of the epoch whose weights the network now has: the best on the validation
    /// samples or, without any, the last.
    pub kept_epoch: usize,
    /// That epoch's training loss.
    pub loss: f64,
    /// That epoch's validation loss.
    pub validation_loss: Option<f64>,
    /// Every epoch.
    pub history: Vec<Epoch>,
}

impl fmt::Display for TrainingReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} after {} epochs; loss {:.4e}", self.stop, self.epochs, self.loss)?;
        self.validation_loss.map_or(Ok(()), |loss| {
            write!(f, " and validation loss {loss:.4e} at epoch {}", self.kept_epoch)
        })
    }
}

type Callback<'a> = Box<dyn FnMut(&Epoch) -> ControlFlow<()> + 'a>;

/// The data for [`Fit::fit_with`], and how to watch the run.
///
/// ```
/// use std::ops::ControlFlow;
/// use perceptra_mlp::prelude::*;
///
/// let mut net = Mlp::<f32>::builder(1).dense(1, Activation::Linear).build()?;
/// let training = Training::new(&[[0.0], [1.0]], &[[1.0], [3.0]])?
///     .validation(&[[0.5]], &[[2.0]])?
///     .patience(10)
///     .on_epoch(|epoch| {
///         println!("epoch {}: loss {}", epoch.number, epoch.loss);
///         ControlFlow::Continue(())
///     });
/// let report = Trainer::new(Sgd::new(0.1)).epochs(1000).fit_with(&mut net, training)?;
/// assert!(report.validation_loss < Some(0.01));
/// # Ok::<(), perceptra_core::Error>(())
/// ```
#[must_use]
pub struct Training<'a, T: Real> {
    data: Dataset<'a, T>,
    validation: Option<Dataset<'a, T>>,
    patience: Option<usize>,
    callback: Option<Callback<'a>>,
}

impl<T: Real> fmt::Debug for Training<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Training")
            .field("samples", &self.data.len())
            .field("validation_samples", &self.validation.as_ref().map(Dataset::len))
            .field("patience", &self.patience)
            .finish_non_exhaustive()
    }
}

/// What a trainer says of an epoch that it has run.
pub(crate) struct Outcome {
    pub(crate) loss: f64,
    /// Whether another epoch could change nothing.
    pub(crate) converged: bool,
}

impl<'a, T: Real> Training<'a, T> {
    /// The samples to learn from.
    pub fn new(inputs: impl IntoBatch<'a, T>, targets: impl IntoTargets<'a, T>) -> Result<Self> {
        Ok(Self {
            data: Dataset::new(inputs, targets)?,
            validation: None,
            patience: None,
            callback: None,
        })
    }

    /// Makes the loss a weighted mean: a sample of weight 2 counts as two of weight 1.
    pub fn sample_weights(mut self, weights: &'a [T]) -> Result<Self> {
        self.data.set_weights(weights).map(|()| self)
    }

    /// Samples to measure after each epoch, but not to learn from. The network ends with the
    /// weights that did best on them.
    pub fn validation(
        self,
        inputs: impl IntoBatch<'a, T>,
        targets: impl IntoTargets<'a, T>,
    ) -> Result<Self> {
        Ok(Self { validation: Some(Dataset::new(inputs, targets)?), ..self })
    }

    /// Stops after this many epochs in a row without a new lowest validation loss or, without
    /// validation samples, training loss.
    #[doc(alias = "early_stopping")]
    pub fn patience(self, epochs: usize) -> Self {
        Self { patience: Some(epochs), ..self }
    }

    /// Calls `callback` after each epoch. It stops the run by returning `ControlFlow::Break(())`.
    pub fn on_epoch(self, callback: impl FnMut(&Epoch) -> ControlFlow<()> + 'a) -> Self {
        Self { callback: Some(Box::new(callback)), ..self }
    }

    /// Calls `epoch` up to `epochs` times on a copy of `net`, which replaces `net` if all goes
    /// well. `loss` is what the validation samples are measured by.
    pub(crate) fn run(
        mut self,
        net: &mut Mlp<T>,
        loss: &Loss,
        epochs: usize,
        mut epoch: impl FnMut(&mut Mlp<T>, &Dataset<'a, T>) -> Result<Outcome>,
    ) -> Result<TrainingReport> {
        check::at_least_one("the number of epochs", epochs)?;
        check::at_least_one("the patience", self.patience.unwrap_or(1))?;
        let validation =
            self.validation.as_ref().map(|data| Objective::new(net, data, loss)).transpose()?;
        let (mut current, mut best_weights) = (net.clone(), validation.map(|_| net.clone()));
        let (mut evaluator, mut history) = (Evaluator::default(), Vec::new());
        let (mut lowest, mut best_epoch) = (f64::INFINITY, 0);
        let stop = loop {
            let number = history.len() + 1;
            let Outcome { loss, converged } = epoch(&mut current, &self.data)?;
            let validation_loss =
                validation.map(|objective| evaluator.loss(&current, &objective)).transpose()?;
            let watched = validation_loss.unwrap_or(loss);
            if !(loss.is_finite() && watched.is_finite()) {
                return Err(Error::Diverged { what: "training", step: number });
            }
            if watched < lowest {
                (lowest, best_epoch) = (watched, number);
                best_weights.iter_mut().for_each(|best| best.clone_from(&current));
            }
            let record = Epoch { number, loss, validation_loss };
            history.push(record);
            if self.callback.as_mut().is_some_and(|callback| callback(&record).is_break()) {
                break StopReason::StoppedByCaller;
            } else if converged {
                break StopReason::Converged;
            } else if self.patience.is_some_and(|patience| number - best_epoch >= patience) {
                break StopReason::NoImprovement;
            } else if number == epochs {
                break StopReason::BudgetSpent;
            }
        };
        let kept_epoch = if best_weights.is_some() { best_epoch } else { history.len() };
        *net = best_weights.unwrap_or(current);
        let Epoch { loss, validation_loss, .. } = history[kept_epoch - 1];
        Ok(TrainingReport {
            stop,
            epochs: history.len(),
            kept_epoch,
            loss,
            validation_loss,
            history,
        })
    }
}
