//! The adaptive linear neuron.

use alloc::vec;
use alloc::vec::Vec;

use perceptra_core::{
    Batch, IntoBatch, IntoSignal, Persist, Real, Record, Result, StopReason, check,
};

use crate::linear::{layer_methods, paired};
use crate::lms::{Lms, lms_step};
use crate::schedule::{Schedule, schedule_setters};
use crate::standardiser::Standardiser;
use crate::{LinearModel, LmsRule};

/// A fit that ends with this many times the error that it began with has diverged.
const BLOW_UP: f64 = 100.0;

/// A linear layer, `a = Wp + b`, that learns one sample at a time by least mean squares.
///
/// It suits streams and relations that drift. With all the data at hand,
/// [`LinearModel::builder`] finds the best weights exactly.
///
/// ```
/// use perceptra_perceptron::Adaline;
///
/// let mut net = Adaline::<f64>::builder().rate(0.5).build(1, 1)?;
/// for x in [-1.0, 0.0, 2.0].into_iter().cycle().take(300) {
///     net.step(&[x], &[3.0 * x + 1.0])?;
/// }
/// assert!((net.forward(&[10.0])?[0] - 31.0).abs() < 1e-6);
/// # Ok::<(), perceptra_core::Error>(())
/// ```
#[doc(alias("LMS", "NLMS", "Widrow-Hoff"))]
#[derive(Clone, Debug, PartialEq)]
pub struct Adaline<T: Real> {
    layer: LinearModel<T>,
    lms: Lms,
}

impl<T: Real> Adaline<T> {
    /// Settings for making or fitting one.
    pub fn builder() -> AdalineBuilder<T> {
        AdalineBuilder { lms: Lms::DEFAULT, schedule: Schedule::DEFAULT, start: None }
    }

    layer_methods!();

    /// Plain or normalised LMS.
    pub fn rule(&self) -> LmsRule {
        self.lms.rule
    }

    /// Sets `W` to zero, so that it learns afresh. The bias stays.
    pub fn clear_weights(&mut self) {
        self.layer.weights.padded_mut().fill(T::ZERO);
    }

    /// The learning rate.
    pub fn rate(&self) -> f64 {
        self.lms.rate
    }

    /// Changes the learning rate of later steps.
    pub fn set_rate(&mut self, rate: f64) -> Result<()> {
        let mut lms = self.lms;
        lms.rate = rate;
        self.lms = lms.check()?;
        Ok(())
    }

    /// One step of the rule. Returns the errors `t - a` from before it.
    pub fn step(&mut self, input: &[T], target: &[T]) -> Result<Vec<T>> {
        let mut errors = vec![T::ZERO; self.outputs()];
        self.step_into(input, target, &mut errors)?;
        Ok(errors)
    }

    /// [`step`](Self::step), without allocating.
    #[inline]
    pub fn step_into(&mut self, input: &[T], target: &[T], errors: &mut [T]) -> Result<()> {
        check::size("values in the input", self.inputs(), input.len())?;
        check::size("values in the target", self.outputs(), target.len())?;
        check::size("room for the errors", self.outputs(), errors.len())?;
        if lms_step(&mut self.lms, &mut self.layer, input, target, errors) {
            return Ok(());
        }
        check::finite("the input", input)?;
        check::finite("the target", target)?;
        Err(self.lms.diverged())
    }
}

/// Settings for an [`Adaline`].
///
/// ```
/// use perceptra_perceptron::Adaline;
///
/// let builder = Adaline::<f32>::builder().rate(0.2).bias(false).epochs(100);
/// let (net, _) = builder.fit(&[[1.0], [2.0]], &[[2.0], [4.0]])?;
/// assert!((net.weights()[0] - 2.0).abs() < 1e-4);
/// # Ok::<(), perceptra_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct AdalineBuilder<T: Real> {
    lms: Lms,
    schedule: Schedule,
    start: Option<LinearModel<T>>,
}

impl<T: Real> AdalineBuilder<T> {
    /// Plain or normalised LMS. The default is normalised.
    pub fn rule(mut self, rule: LmsRule) -> Self {
        self.lms.rule = rule;
        self
    }

    /// The learning rate, which some books write as 2α. The default is 0.05. A higher rate
    /// follows changes faster, and noise too.
    pub fn rate(mut self, rate: f64) -> Self {
        self.lms.rate = rate;
        self
    }

    /// A fixed `ε` for normalised LMS. By default it is a hundredth of the recent mean of `|p|²`,
    /// so that faint inputs do not throw the weights about, whatever the signal's units.
    pub fn epsilon(mut self, epsilon: f64) -> Self {
        self.lms.epsilon = Some(epsilon);
        self
    }

    /// Whether the bias learns (the default) or stays as it starts.
    pub fn bias(mut self, learns: bool) -> Self {
        self.lms.learns_bias = learns;
        self
    }

    /// Starts from these weights, not from zeros.
    pub fn start(mut self, layer: LinearModel<T>) -> Self {
        self.start = Some(layer);
        self
    }

    schedule_setters!();

    /// An ADALINE of this size, to be taught by [`step`](Adaline::step).
    pub fn build(&self, inputs: usize, outputs: usize) -> Result<Adaline<T>> {
        let lms = self.lms.check()?;
        let layer = self.start.clone().map_or_else(|| LinearModel::zeros(inputs, outputs), Ok)?;
        check::size("inputs of the starting weights", inputs, layer.inputs())?;
        check::size("outputs of the starting weights", outputs, layer.outputs())?;
        Ok(Adaline { layer, lms })
    }

    /// Steps through the samples until an epoch leaves the weights as they were, or the epochs
    /// are spent.
    ///
    /// Inputs that are far from 0, or far from 1 in size, are standardised for the fit, unless you
    /// have set a `start`, the plain rule, an `epsilon` or a fixed bias. The model takes raw
    /// inputs either way.
    pub fn fit<'a, 'b>(
        &self,
        inputs: impl IntoBatch<'a, T>,
        targets: impl IntoSignal<'b, T>,
    ) -> Result<(Adaline<T>, AdalineReport)> {
        let (inputs, targets) = paired(inputs, targets)?;
        if self.start.is_none()
            && self.lms.suits_any_units()
            && let Some(units) = Standardiser::if_needed(&inputs)?
        {
            let (net, report) = self.train(&units.apply(&inputs)?, &targets)?;
            let layer = units.undo(net.layer, 1.0)?;
            let loss = layer.mean_squared_error(&inputs, &targets)?;
            return Ok((Adaline { layer, lms: self.lms }, AdalineReport { loss, ..report }));
        }
        self.train(&inputs, &targets)
    }

    fn train(
        &self,
        inputs: &Batch<'_, T>,
        targets: &Batch<'_, T>,
    ) -> Result<(Adaline<T>, AdalineReport)> {
        let max_epochs = self.schedule.epochs(inputs.len())?;
        let mut net = self.build(inputs.width(), targets.width())?;
        let untrained = LinearModel::zeros(inputs.width(), targets.width())?;
        let first_loss = net.layer.mean_squared_error(inputs, targets)?;
        let tolerable = BLOW_UP * first_loss.max(untrained.mean_squared_error(inputs, targets)?);

        let mut order: Vec<usize> = (0..inputs.len()).collect();
        let mut errors = vec![T::ZERO; net.outputs()];
        let (mut stop, mut epochs) = (StopReason::BudgetSpent, 0);
        while epochs < max_epochs && stop != StopReason::Converged {
            let before = net.layer.clone();
            self.schedule.reorder(&mut order, epochs);
            for &sample in &order {
                net.step_into(&inputs[sample], &targets[sample], &mut errors)?;
            }
            epochs += 1;
            if net.layer == before {
                stop = StopReason::Converged;
            }
        }
        match net.layer.mean_squared_error(inputs, targets) {
            Ok(loss) if loss <= tolerable => Ok((net, AdalineReport { stop, epochs, loss })),
            _ => Err(net.lms.diverged()),
        }
    }
}

/// How fitting an [`Adaline`] ended.
///
/// ```
/// use perceptra_perceptron::Adaline;
///
/// let (_, report) = Adaline::<f64>::builder().fit(&[[0.0], [1.0]], &[[1.0], [3.0]])?;
/// assert!(report.loss < 1e-6);
/// # Ok::<(), perceptra_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct AdalineReport {
    /// `Converged` or `BudgetSpent`. Noisy targets keep the weights moving, and spend the budget.
    pub stop: StopReason,
    /// Passes over the samples.
    pub epochs: usize,
    /// The mean squared error of the returned model on the training samples.
    pub loss: f64,
}

/// The record holds a [`LinearModel`]'s tensors and the settings `rule` (`lms` or `nlms`), `rate`,
/// `learns_bias`, `steps`, `mean_energy` and, if it is fixed, `epsilon`.
impl<T: Real> Persist for Adaline<T> {
    const KIND: &str = "adaline";

    fn write(&self, record: &mut Record) -> Result<()> {
        self.lms.write(record);
        self.layer.write(record)
    }

    fn read(record: &mut Record) -> Result<Self> {
        Ok(Self { layer: LinearModel::read(record)?, lms: Lms::read(record)? })
    }
}
