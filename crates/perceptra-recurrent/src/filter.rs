//! A tapped delay line that feeds an ADALINE.

use alloc::vec::Vec;

use perceptra_core::{Persist, Real, Record, Result, check};
use perceptra_perceptron::{Adaline, AdalineBuilder, LmsRule};

use crate::TappedDelayLine;
use crate::watchdog::Watchdog;

/// A filter `a(t) = Σ wₖ p(t - k)` that adapts its weights to make `a` follow a target signal.
///
/// To cancel noise, give it a recording of the noise source as the input and the noisy signal as
/// the target. What it cannot explain, the error, is the clean signal.
///
/// ```
/// use perceptra_recurrent::AdaptiveFilter;
///
/// // It learns that the target is the input, one step late and halved.
/// let mut filter = AdaptiveFilter::<f64>::builder(2).rate(0.5).build()?;
/// for t in 0..200 {
///     let t = f64::from(t);
///     filter.step(t.sin(), 0.5 * (t - 1.0).sin())?;
/// }
/// assert!((filter.adaline().weights()[1] - 0.5).abs() < 1e-6);
/// # Ok::<(), perceptra_core::Error>(())
/// ```
#[doc(alias("LMS filter", "NLMS filter", "adaptive FIR", "noise canceller"))]
#[derive(Clone, Debug, PartialEq)]
pub struct AdaptiveFilter<T: Real> {
    line: TappedDelayLine<T>,
    adaline: Adaline<T>,
    /// Samples still to come before the line is full.
    unfilled: usize,
    watchdog: Watchdog,
}

/// What an [`AdaptiveFilter`] made of one sample, before it adapted.
///
/// ```
/// use perceptra_recurrent::AdaptiveFilter;
///
/// let first = AdaptiveFilter::<f32>::builder(4).build()?.step(1.0, 3.0)?;
/// assert_eq!((first.output, first.error), (0.0, 3.0));
/// # Ok::<(), perceptra_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Filtered<T> {
    /// The filtered input.
    pub output: T,
    /// The target less the output.
    pub error: T,
}

impl<T: Real> AdaptiveFilter<T> {
    /// Settings for a filter that sees the last `taps` inputs.
    pub fn builder(taps: usize) -> AdaptiveFilterBuilder<T> {
        AdaptiveFilterBuilder { taps, adaline: Adaline::builder().bias(false).rate(0.01) }
    }

    /// A filter with an empty line in front of `adaline`, which has an input for each tap, newest
    /// first, and one output.
    pub fn new(adaline: Adaline<T>) -> Result<Self> {
        check::size("outputs of a filter's ADALINE", 1, adaline.outputs())?;
        Ok(Self {
            line: TappedDelayLine::new(adaline.inputs(), 1)?,
            unfilled: adaline.inputs(),
            adaline,
            watchdog: Watchdog::default(),
        })
    }

    /// The number of inputs that it sees at once.
    pub fn taps(&self) -> usize {
        self.adaline.inputs()
    }

    /// The neuron, whose weights are the filter's impulse response.
    pub fn adaline(&self) -> &Adaline<T> {
        &self.adaline
    }

    /// Changes the learning rate of later steps.
    pub fn set_rate(&mut self, rate: f64) -> Result<()> {
        self.adaline.set_rate(rate)
    }

    /// Filters one sample and adapts, without allocating.
    ///
    /// Adapting begins once the line is full: the zeros before that are not the signal's past.
    ///
    /// A long stretch of mere hiss at the input makes the weights of normalised LMS drift. If they
    /// have been of no use, and then give an output far louder than the target, they are cleared
    /// and the output is 0.
    #[inline]
    pub fn step(&mut self, input: T, target: T) -> Result<Filtered<T>> {
        let (adaline, full) = (&mut self.adaline, self.unfilled <= 1);
        let mut error = self.line.try_push(&[input], |window| {
            let mut error = [T::ZERO];
            if full {
                adaline.step_into(window, &[target], &mut error)?;
            } else {
                check::finite("the target", &[target])?;
                error[0] = target - output(adaline, window)?;
                check::finite("the error", &error)?;
            }
            Ok(error[0])
        })?;
        self.unfilled = self.unfilled.saturating_sub(1);
        if self.watchdog.objects((target - error).as_f64(), target.as_f64())
            && self.adaline.rule() == LmsRule::Normalized
        {
            self.adaline.clear_weights();
            error = target;
        }
        self.watchdog.note(target.as_f64(), error.as_f64());
        Ok(Filtered { output: target - error, error })
    }

    /// Filters one sample without adapting or allocating.
    pub fn apply(&mut self, input: T) -> Result<T> {
        let output = self.line.try_push(&[input], |window| output(&self.adaline, window))?;
        self.unfilled = self.unfilled.saturating_sub(1);
        Ok(output)
    }

    /// A [`step`](Self::step) for each pair of samples, or none if one of them fails.
    pub fn run(&mut self, inputs: &[T], targets: &[T]) -> Result<Vec<Filtered<T>>> {
        check::size("targets, one for each input", inputs.len(), targets.len())?;
        check::finite("the inputs", inputs)?;
        check::finite("the targets", targets)?;
        let mut trial = self.clone();
        let mut filtered = Vec::with_capacity(inputs.len());
        for (&input, &target) in inputs.iter().zip(targets) {
            filtered.push(trial.step(input, target)?);
        }
        *self = trial;
        Ok(filtered)
    }

    /// Empties the line, for a new stream. The weights stay.
    pub fn reset(&mut self) {
        self.line.reset();
        self.unfilled = self.taps();
    }
}

fn output<T: Real>(adaline: &Adaline<T>, window: &[T]) -> Result<T> {
    let mut output = [T::ZERO];
    adaline.layer().forward_into(window, &mut output)?;
    Ok(output[0])
}

/// Settings for an [`AdaptiveFilter`].
///
/// ```
/// use perceptra_perceptron::LmsRule;
/// use perceptra_recurrent::AdaptiveFilter;
///
/// let filter = AdaptiveFilter::<f32>::builder(64).rule(LmsRule::Plain).rate(0.001).build()?;
/// assert_eq!(filter.taps(), 64);
/// # Ok::<(), perceptra_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct AdaptiveFilterBuilder<T: Real> {
    taps: usize,
    adaline: AdalineBuilder<T>,
}

impl<T: Real> AdaptiveFilterBuilder<T> {
    /// Plain or normalised LMS. The default is normalised.
    pub fn rule(self, rule: LmsRule) -> Self {
        Self { adaline: self.adaline.rule(rule), ..self }
    }

    /// The learning rate; the default is 0.01. Normalised LMS settles in a few times
    /// `taps / rate` samples, and then adds `rate / 2` to the power of the error.
    pub fn rate(self, rate: f64) -> Self {
        Self { adaline: self.adaline.rate(rate), ..self }
    }

    /// See [`AdalineBuilder::epsilon`].
    pub fn epsilon(self, epsilon: f64) -> Self {
        Self { adaline: self.adaline.epsilon(epsilon), ..self }
    }

    /// Whether to learn a constant offset too. The default is not to.
    pub fn bias(self, learns: bool) -> Self {
        Self { adaline: self.adaline.bias(learns), ..self }
    }

    /// The filter, with weights of zero.
    pub fn build(&self) -> Result<AdaptiveFilter<T>> {
        check::at_least_one("the number of taps", self.taps)?;
        check::fits::<T>("the delay line", &[2, self.taps])?;
        AdaptiveFilter::new(self.adaline.build(self.taps, 1)?)
    }
}

/// The record holds an [`Adaline`]'s entries, the tensor `window` (taps x 1) and the settings
/// `unfilled`, `mean_target`, `mean_error` and `mean_weight`, so that a loaded filter goes on where
/// the saved one stopped.
impl<T: Real> Persist for AdaptiveFilter<T> {
    const KIND: &str = "adaptive-filter";

    fn write(&self, record: &mut Record) -> Result<()> {
        record.put("unfilled", self.unfilled);
        self.watchdog.write(record);
        self.line.write(record)?;
        self.adaline.write(record)
    }

    fn read(record: &mut Record) -> Result<Self> {
        let (filter, line) = (Self::new(Adaline::read(record)?)?, TappedDelayLine::read(record)?);
        check::size("taps in the window", filter.taps(), line.taps())?;
        check::size("values in a tap", 1, line.width())?;
        let unfilled = record.take("unfilled")?;
        check::index("`unfilled`", unfilled, filter.taps() + 1)?;
        Ok(Self { line, unfilled, watchdog: Watchdog::read(record)?, ..filter })
    }
}
