//! Signals, and records of a system's inputs and outputs over time.

use alloc::vec::Vec;
use core::ops::Range;

use perceptra_core::{Batch, IntoBatch, Real, Result, check};

/// What can stand for a signal: a list of numbers or, for several channels, a list of arrays or a
/// [`Batch`] with a sample for each time step.
///
/// ```
/// use perceptra_recurrent::IntoSignal;
///
/// assert_eq!([1.0, 2.0, 3.0].into_signal()?.len(), 3);
/// assert_eq!([[1.0, 2.0, 3.0]].into_signal()?.len(), 1);
/// # Ok::<(), perceptra_core::Error>(())
/// ```
pub trait IntoSignal<'a, T: Real> {
    /// The signal, with a sample for each time step.
    fn into_signal(self) -> Result<Batch<'a, T>>;
}

macro_rules! signals {
    ($([$($generics:tt)*] $Type:ty => |$signal:ident| $batch:expr;)*) => {$(
        impl<'a, T: Real, $($generics)*> IntoSignal<'a, T> for $Type {
            fn into_signal(self) -> Result<Batch<'a, T>> {
                let $signal = self;
                $batch
            }
        }
    )*};
}

signals! {
    [] &'a [T] => |values| Batch::from_flat(values, 1);
    [] &'a Vec<T> => |values| Batch::from_flat(values, 1);
    [const LEN: usize] &'a [T; LEN] => |values| Batch::from_flat(values, 1);
    [const WIDTH: usize] &'a [[T; WIDTH]] => |samples| samples.into_batch();
    [const WIDTH: usize] &'a Vec<[T; WIDTH]> => |samples| samples.into_batch();
    [const WIDTH: usize, const LEN: usize] &'a [[T; WIDTH]; LEN] => |samples| samples.into_batch();
    [] Batch<'a, T> => |batch| Ok(batch);
    [] &'a Batch<'_, T> => |batch| batch.into_batch();
}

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
