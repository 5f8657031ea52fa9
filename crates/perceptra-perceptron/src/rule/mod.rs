//! The perceptron rule: its settings, its report, and the loop over epochs.

mod dual;
mod epoch;
mod teacher;

use alloc::vec;
use alloc::vec::Vec;
use core::fmt;

use perceptra_activations::Activation;
use perceptra_core::grid::View;
use perceptra_core::{Batch, Error, Real, Result, StopReason, check, kernel, settle, simd};

pub(crate) use self::dual::Dual;
pub(crate) use self::epoch::Samples;
use self::epoch::{Memory, count_errors, run_epoch};
pub(crate) use self::teacher::{Teacher, fires, winner};
use crate::schedule::{Schedule, schedule_setters};
use crate::standardiser::Standardiser;
use crate::{LinearModel, PerceptronKernel};

/// Which of the weights that the rule passes through are kept. If the rule converges, each
/// variant gets every training sample right; they differ on classes that overlap.
///
/// ```
/// use perceptra_perceptron::{Perceptron, PerceptronVariant};
///
/// let inputs = [[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]];
/// let xor = [[0.0], [1.0], [1.0], [0.0]];
/// let pocket = Perceptron::<f32>::builder().variant(PerceptronVariant::Pocket);
/// assert_eq!(pocket.fit(&inputs, &xor)?.1.errors, 1);
/// # Ok::<(), perceptra_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PerceptronVariant {
    /// The last. Every epoch takes the samples in the same order, so that a cycle can be seen.
    Plain,
    /// Those with the fewest training errors, of the weights that lasted longest in each epoch.
    Pocket,
    /// The mean over all steps, which usually does best on new samples.
    Averaged,
}

/// How training by the perceptron rule ended.
///
/// ```
/// use perceptra_core::StopReason;
/// use perceptra_perceptron::Perceptron;
///
/// let inputs = [[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]];
/// let (_, report) = Perceptron::<f32>::builder().fit(&inputs, &[[0.0], [1.0], [1.0], [0.0]])?;
/// assert!(matches!(report.stop, StopReason::Cycle { .. }));
/// assert!(report.to_string().ends_with("no line separates the classes"));
/// # Ok::<(), perceptra_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PerceptronReport {
    /// `Converged` after an epoch without a mistake. `Cycle`, whose period is in epochs, if the
    /// weights came back, which cannot happen on separable data. Otherwise `BudgetSpent`.
    pub stop: StopReason,
    /// Passes over the samples, including the last one.
    pub epochs: usize,
    /// Steps at which the weights were corrected.
    pub mistakes: usize,
    /// Training samples that the returned model gets wrong.
    pub errors: usize,
}

impl fmt::Display for PerceptronReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { stop, epochs, mistakes, errors } = *self;
        if stop == StopReason::Converged {
            return write!(f, "converged in epoch {epochs} (corrections: {mistakes})");
        }
        write!(f, "did not converge by epoch {epochs} (samples still wrong: {errors}): ")?;
        f.write_str(match stop {
            StopReason::Cycle { .. } => "the weights repeat, so no line separates the classes",
            _ => "the classes overlap, or the gap needs more epochs or standardised inputs",
        })
    }
}

/// Settings for training a `Model` by the perceptron rule.
///
/// The rule has no learning rate: from weights of zero, a rate would only scale them.
///
/// ```
/// use perceptra_perceptron::{PerceptronClassifier, PerceptronVariant};
///
/// let builder = PerceptronClassifier::<f32>::builder().variant(PerceptronVariant::Pocket);
/// let (_, report) = builder.epochs(50).seed(7).fit(&[[-1.0], [2.0]], &[0, 1])?;
/// assert_eq!(report.errors, 0);
/// # Ok::<(), perceptra_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct PerceptronBuilder<Model> {
    variant: PerceptronVariant,
    schedule: Schedule,
    pub(crate) standardize: bool,
    pub(crate) start: Option<Model>,
    pub(crate) activation: Option<Activation>,
    pub(crate) kernel: Option<PerceptronKernel>,
}

impl<Model> PerceptronBuilder<Model> {
    pub(crate) fn new(variant: PerceptronVariant) -> Self {
        Self {
            variant,
            schedule: Schedule::DEFAULT,
            standardize: true,
            start: None,
            activation: None,
            kernel: None,
        }
    }

    /// Which weights are kept. The default is `Plain` for a [`Perceptron`](crate::Perceptron) and
    /// `Averaged` for the classifiers.
    pub fn variant(mut self, variant: PerceptronVariant) -> Self {
        self.variant = variant;
        self
    }

    /// Whether inputs that are far from 0, or far from 1 in size, are standardised for the fit;
    /// the rule all but stalls on them. The model takes raw inputs either way. It is on for the
    /// classifiers and off for the textbook [`Perceptron`](crate::Perceptron). A fit with a
    /// `start` takes the inputs as they are.
    pub fn standardize(mut self, standardize: bool) -> Self {
        self.standardize = standardize;
        self
    }

    schedule_setters!();

    /// [`train`](Self::train) on the inputs themselves, in the units that suit the rule.
    pub(crate) fn train_linear<T: Real>(
        &self,
        layer: LinearModel<T>,
        inputs: &Batch<'_, T>,
        teacher: Teacher<'_, T>,
    ) -> Result<(LinearModel<T>, PerceptronReport)> {
        let raw = Samples::Plain(View::from_batch(inputs));
        if self.standardize
            && self.start.is_none()
            && let Some(units) = Standardiser::if_needed(inputs)?
        {
            let standard = units.apply(inputs)?;
            let (layer, report) =
                self.train(layer, Samples::Plain(View::from_batch(&standard)), teacher)?;
            // The gain changes no decision, but a later `step` on raw inputs would otherwise
            // outweigh all that was learnt.
            let layer = units.undo(layer, units.raw_step())?;
            // Rounding can move a sample that lay almost on the boundary.
            let errors = count_errors(&layer, &raw, teacher, &mut vec![T::ZERO; layer.outputs()]);
            return Ok((layer, PerceptronReport { errors, ..report }));
        }
        self.train(layer, raw, teacher)
    }

    /// Runs the rule from the weights in `layer`.
    pub(crate) fn train<T: Real>(
        &self,
        layer: LinearModel<T>,
        mut samples: Samples<'_, T>,
        teacher: Teacher<'_, T>,
    ) -> Result<(LinearModel<T>, PerceptronReport)> {
        let max_epochs = self.schedule.epochs(samples.len())?;
        let mut order: Vec<usize> = (0..samples.len()).collect();
        let mut memory = Memory::new(self.variant, &layer)?;
        let mut pocket: Option<(LinearModel<T>, usize)> = None;
        let mut net = vec![T::ZERO; layer.outputs()];
        let (mut epochs, mut mistakes, mut overflowed) = (0, 0, false);

        // Weights that come back are a cycle only if the order is the same, so it is counted in.
        let mut state = (layer, 0);
        let stop = settle(&mut state, max_epochs, |(layer, shuffles)| {
            if epochs == 0 || (self.schedule.shuffle && self.variant != PerceptronVariant::Plain) {
                self.schedule.reorder(&mut order, epochs);
                *shuffles += 1_usize;
            }
            epochs += 1;
            let made = run_epoch(layer, &mut memory, &mut samples, teacher, &order, &mut net);
            overflowed = made.is_none() || !layer.is_finite();
            mistakes += made.unwrap_or(0);
            if let Memory::LongestLived(candidate) = &memory {
                let errors = count_errors(candidate, &samples, teacher, &mut net);
                if pocket.as_ref().is_none_or(|&(_, fewest)| errors < fewest) {
                    pocket = Some((candidate.clone(), errors));
                }
            }
            !overflowed && made != Some(0)
        })
        .stop;
        if overflowed {
            return Err(too_large());
        }

        let (last, _) = state;
        let mut errors_of =
            |layer: &LinearModel<T>| count_errors(layer, &samples, teacher, &mut net);
        let kept = match memory {
            Memory::Lag { lag, steps } => {
                // After convergence the weights stand still, so more steps only draw the mean
                // towards them. Take as many as it needs to get every sample right too.
                let means = (0..24)
                    .map(|doublings| mean(&last, &lag, steps as f64 * f64::from(1 << doublings)));
                let mut means = means.filter(LinearModel::is_finite).map(|mean| {
                    let errors = errors_of(&mean);
                    (mean, errors)
                });
                means.find(|&(_, errors)| errors == 0 || stop != StopReason::Converged)
            }
            _ => pocket,
        };
        let (layer, errors) = kept.unwrap_or_else(|| {
            let errors = errors_of(&last);
            (last, errors)
        });
        Ok((layer, PerceptronReport { stop, epochs, mistakes, errors }))
    }
}

/// The mean of the weights over `steps` steps, which ended at `last`.
fn mean<T: Real>(last: &LinearModel<T>, lag: &LinearModel<T>, steps: f64) -> LinearModel<T> {
    let mut mean = last.clone();
    let values = mean.weights.padded_mut().iter_mut().chain(&mut mean.bias);
    for (value, &lag) in values.zip(lag.weights.padded().iter().chain(&lag.bias)) {
        *value -= lag / T::of(steps);
    }
    mean
}

/// One step of the rule. Returns whether the sample was a mistake.
pub(crate) fn step<T: Real>(
    layer: &mut LinearModel<T>,
    input: &[T],
    teacher: Teacher<'_, T>,
) -> Result<bool> {
    check::size("values in the input", layer.inputs(), input.len())?;
    // Values whose squares are finite are too small to make any weight overflow.
    if !squared_length(input).is_finite() {
        check::finite("the input", input)?;
        return Err(too_large());
    }
    let mut samples = Samples::Plain(View::from_flat(input, 1, input.len()));
    let mut net = vec![T::ZERO; layer.outputs()];
    let mistakes = run_epoch(layer, &mut Memory::None, &mut samples, teacher, &[0], &mut net);
    Ok(mistakes.ok_or_else(too_large)? > 0)
}

fn too_large() -> Error {
    Error::invalid("the inputs are so large that Wp + b overflows; scale them down")
}

kernel! {
    fn squared_length<T>(values: &[T]) -> T = |simd| simd::dot(simd, values, values)
}
