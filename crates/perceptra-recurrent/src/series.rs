//! Signals, and records of a system's inputs and outputs over time.

use core::ops::Range;

use perceptra_core::{Batch, IntoSignal, Real, Result, check};

/// A system's outputs `y(t)` and, if it has any, its inputs `u(t)`, at the same even time steps.
///
/// ```
/// use perceptra_recurrent::TimeSeries;
///
/// let series = TimeSeries::with_input(&[1.0, 0.0, 0.0], &[0.0, 0.5, 0.25])?;
/// assert_eq!(series.slice(1..3)?.outputs().as_flat(), [0.5, 0.25]);
/// # Ok::<(), perceptra_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct TimeSeries<'a, T: Real> {
    inputs: Option<Batch<'a, T>>,
    outputs: Batch<'a, T>,
}

impl<'a, T: Real> TimeSeries<'a, T> {
    /// A series that nothing outside drives.
    pub fn new(outputs: impl IntoSignal<'a, T>) -> Result<Self> {
        let outputs = outputs.into_signal()?;
        outputs.check_finite("the series")?;
        Ok(Self { inputs: None, outputs })
    }

    /// A series of `outputs` that answer equally many `inputs`.
    pub fn with_input(
        inputs: impl IntoSignal<'a, T>,
        outputs: impl IntoSignal<'a, T>,
    ) -> Result<Self> {
        let (inputs, series) = (inputs.into_signal()?, Self::new(outputs)?);
        inputs.check_finite("the series' inputs")?;
        check::size("inputs, one for each output", series.len(), inputs.len())?;
        Ok(Self { inputs: Some(inputs), ..series })
    }

    /// The number of time steps.
    pub fn len(&self) -> usize {
        self.outputs.len()
    }

    /// Whether there are no time steps.
    pub fn is_empty(&self) -> bool {
        self.outputs.is_empty()
    }

    /// `u`, if there is one.
    pub fn inputs(&self) -> Option<&Batch<'a, T>> {
        self.inputs.as_ref()
    }

    /// `y`.
    pub fn outputs(&self) -> &Batch<'a, T> {
        &self.outputs
    }

    /// Borrows a run of time steps.
    pub fn slice(&self, steps: Range<usize>) -> Result<TimeSeries<'_, T>> {
        let inputs = self.inputs.as_ref().map(|inputs| inputs.slice(steps.clone())).transpose()?;
        Ok(TimeSeries { inputs, outputs: self.outputs.slice(steps)? })
    }

    pub(crate) fn input_width(&self) -> usize {
        self.inputs.as_ref().map_or(0, Batch::width)
    }

    /// `u(time)`, which is empty if there is no input.
    pub(crate) fn input(&self, time: usize) -> &[T] {
        self.inputs.as_ref().map_or(&[], |inputs| &inputs[time])
    }
}
