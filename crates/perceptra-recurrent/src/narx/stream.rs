//! Running a NARX network one time step at a time.

use alloc::vec::Vec;

use perceptra_core::{Error, Real, Result, check};
use perceptra_mlp::Runner;

use super::Narx;
use super::delays::Delays;
use crate::{TappedDelayLine, TimeSeries};

/// A snapshot of a [`Narx`] network with its delay lines. It never allocates.
///
/// Each method takes the present input `u(t)`, which is empty if the network has none.
///
/// ```
/// use perceptra_recurrent::{Narx, TimeSeries};
///
/// let halving = TimeSeries::<f64>::new(&[16.0, 8.0, 4.0, 2.0])?;
/// let mut stream = Narx::builder([1]).fit_linear(&halving)?.0.stream(&halving)?;
/// assert!((stream.step(&[])?[0] - 1.0).abs() < 1e-9);
/// stream.observe(&[], &[100.0])?;
/// assert!((stream.predict(&[])?[0] - 50.0).abs() < 1e-9);
/// # Ok::<(), perceptra_core::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct NarxStream<T: Real> {
    pub(super) runner: Runner<T>,
    past: Past<T>,
}

#[derive(Clone, Debug)]
struct Past<T: Real> {
    delays: Delays,
    outputs: TappedDelayLine<T>,
    inputs: Option<TappedDelayLine<T>>,
    /// What the network last read.
    regressors: Vec<T>,
    /// Steps since the last reset.
    steps: usize,
}

impl<T: Real> Past<T> {
    fn input_width(&self) -> usize {
        self.inputs.as_ref().map_or(0, TappedDelayLine::width)
    }

    #[inline]
    fn check_input(&self, input: &[T]) -> Result<()> {
        check::size("values in the input", self.input_width(), input.len())?;
        check::finite("the input", input)
    }

    #[inline]
    fn predict<'r>(&mut self, runner: &'r mut Runner<T>, input: &[T]) -> Result<&'r [T]> {
        self.check_input(input)?;
        self.regressors.clear();
        // The lines end at t - 1.
        let past_output = |delay: usize| self.outputs.at(delay - 1);
        let past_input = |delay: usize| match &self.inputs {
            Some(line) if delay > 0 => line.at(delay - 1),
            _ => input,
        };
        self.delays.gather(&mut self.regressors, past_output, past_input);
        let outputs = runner.forward(&self.regressors)?;
        if outputs.iter().all(|output| output.is_finite()) {
            Ok(outputs)
        } else {
            Err(Error::Diverged { what: "the simulation", step: self.steps })
        }
    }

    #[inline]
    fn push(&mut self, input: &[T], output: &[T]) {
        self.outputs.shift(output);
        self.inputs.iter_mut().for_each(|line| line.shift(input));
        self.steps = self.steps.saturating_add(1);
    }
}

impl<T: Real> NarxStream<T> {
    pub(super) fn new(narx: &Narx<T>, past: &TimeSeries<'_, T>) -> Result<Self> {
        narx.check_series(past, 0)?;
        let line = |width| TappedDelayLine::new(narx.longest_delay().max(1), width);
        let empty = Past {
            delays: narx.delays.clone(),
            outputs: line(narx.outputs())?,
            inputs: (narx.inputs() > 0).then(|| line(narx.inputs())).transpose()?,
            regressors: Vec::with_capacity(narx.net.inputs()),
            steps: 0,
        };
        let mut stream = Self { runner: narx.net.runner(), past: empty };
        stream.reset(past)?;
        Ok(stream)
    }

    /// Forgets what it has seen, and goes on from the end of `past`.
    pub fn reset(&mut self, past: &TimeSeries<'_, T>) -> Result<()> {
        self.past.delays.check_series(past, 0)?;
        super::check_channels(past, self.past.input_width(), self.past.outputs.width())?;
        for time in past.len() - self.past.delays.longest()..past.len() {
            self.past.push(past.input(time), &past.outputs()[time]);
        }
        self.past.steps = 0;
        Ok(())
    }

    /// The output that it expects now. Time does not move.
    pub fn predict(&mut self, input: &[T]) -> Result<&[T]> {
        self.past.predict(&mut self.runner, input)
    }

    /// Moves one step on with a measured output: the open loop.
    pub fn observe(&mut self, input: &[T], output: &[T]) -> Result<()> {
        self.past.check_input(input)?;
        check::size("values in the output", self.past.outputs.width(), output.len())?;
        check::finite("the output", output)?;
        self.past.push(input, output);
        Ok(())
    }

    /// Moves one step on with its own prediction, which it returns: the closed loop.
    #[inline]
    pub fn step(&mut self, input: &[T]) -> Result<&[T]> {
        let output = self.past.predict(&mut self.runner, input)?;
        self.past.push(input, output);
        Ok(output)
    }

    /// What the network read for its last prediction.
    pub(super) fn regressors(&self) -> &[T] {
        &self.past.regressors
    }
}
