//! Remembering the last samples of a signal.

use alloc::vec;
use alloc::vec::Vec;

use perceptra_core::{Persist, Real, Record, Result, check};

/// The last few samples of a signal, newest first, side by side in memory. It starts with zeros.
///
/// ```
/// use perceptra_recurrent::TappedDelayLine;
///
/// let mut line = TappedDelayLine::<f32>::new(3, 1)?;
/// line.push(&[1.0])?;
/// assert_eq!(line.push(&[2.0])?, [2.0, 1.0, 0.0]);
/// # Ok::<(), perceptra_core::Error>(())
/// ```
#[doc(alias("TDL", "sliding window"))]
#[derive(Clone, Debug)]
pub struct TappedDelayLine<T: Real> {
    /// Twice the window. The window slides towards the front, and jumps back when it gets there.
    buffer: Vec<T>,
    start: usize,
    width: usize,
}

impl<T: Real> TappedDelayLine<T> {
    /// A line that holds `taps` samples of `width` values each.
    pub fn new(taps: usize, width: usize) -> Result<Self> {
        check::at_least_one("the number of taps", taps)?;
        check::at_least_one("the width of a sample", width)?;
        let length = check::fits::<T>("the delay line", &[2, taps, width])?;
        Ok(Self { buffer: vec![T::ZERO; length], start: length / 2, width })
    }

    /// The number of samples that it holds.
    pub fn taps(&self) -> usize {
        self.window().len() / self.width
    }

    /// The number of values in a sample.
    pub fn width(&self) -> usize {
        self.width
    }

    /// `p(t), p(t-1), ...`, where `p(t)` is the last sample pushed.
    #[inline]
    pub fn window(&self) -> &[T] {
        &self.buffer[self.start..][..self.buffer.len() / 2]
    }

    /// `p(t - delay)`, if the line is that long.
    #[inline]
    pub fn tap(&self, delay: usize) -> Option<&[T]> {
        (delay < self.taps()).then(|| self.at(delay))
    }

    #[inline]
    pub(crate) fn at(&self, delay: usize) -> &[T] {
        &self.window()[delay * self.width..][..self.width]
    }

    /// Takes in a sample and drops the oldest, without allocating. Returns the new window.
    #[inline]
    pub fn push(&mut self, sample: &[T]) -> Result<&[T]> {
        check::size("values in the sample", self.width, sample.len())?;
        check::finite("the sample", sample)?;
        self.shift(sample);
        Ok(self.window())
    }

    /// Pushes a sample that has been checked.
    #[inline]
    pub(crate) fn shift(&mut self, sample: &[T]) {
        self.stage(sample);
        self.start -= self.width;
    }

    /// Pushes a sample of the right width only if `accept` takes the window that it would make.
    #[inline]
    pub(crate) fn try_push<R>(
        &mut self,
        sample: &[T],
        accept: impl FnOnce(&[T]) -> Result<R>,
    ) -> Result<R> {
        let accepted = accept(self.stage(sample))?;
        self.start -= self.width;
        Ok(accepted)
    }

    /// Writes a sample just ahead of the window, and returns the window that would begin with it.
    #[inline]
    fn stage(&mut self, sample: &[T]) -> &[T] {
        let length = self.buffer.len() / 2;
        if self.start == 0 {
            self.buffer.copy_within(..length, length);
            self.start = length;
        }
        let window = &mut self.buffer[self.start - self.width..][..length];
        window[..sample.len()].copy_from_slice(sample);
        window
    }

    /// Fills the line with zeros.
    pub fn reset(&mut self) {
        self.buffer.fill(T::ZERO);
    }
}

impl<T: Real> PartialEq for TappedDelayLine<T> {
    fn eq(&self, other: &Self) -> bool {
        self.width == other.width && self.window() == other.window()
    }
}

/// The record holds the tensor `window` (taps x width), newest first.
impl<T: Real> Persist for TappedDelayLine<T> {
    const KIND: &str = "tapped-delay-line";

    fn write(&self, record: &mut Record) -> Result<()> {
        record.put_tensor("window", &[self.taps(), self.width], self.window().to_vec());
        Ok(())
    }

    fn read(record: &mut Record) -> Result<Self> {
        let ([taps, width], window) = record.take_tensor::<T, 2>("window")?;
        check::finite("the window", &window)?;
        let mut line = Self::new(taps, width)?;
        line.buffer[window.len()..].copy_from_slice(&window);
        Ok(line)
    }
}

/// The delay block: `a(t) = u(t - 1)`, from an initial condition `a(0)`.
///
/// ```
/// use perceptra_recurrent::Delay;
///
/// let mut delay = Delay::<f32>::new(&[7.0])?;
/// assert_eq!(delay.step(&[1.0])?, [7.0]);
/// assert_eq!(delay.step(&[2.0])?, [1.0]);
/// # Ok::<(), perceptra_core::Error>(())
/// ```
#[doc(alias("unit delay", "z^-1"))]
#[derive(Clone, Debug, PartialEq)]
pub struct Delay<T: Real> {
    line: TappedDelayLine<T>,
    initial: Vec<T>,
}

impl<T: Real> Delay<T> {
    /// A block whose first output is `initial`.
    pub fn new(initial: &[T]) -> Result<Self> {
        let mut line = TappedDelayLine::new(2, initial.len())?;
        line.push(initial)?;
        Ok(Self { line, initial: initial.to_vec() })
    }

    /// The number of values in a sample.
    pub fn width(&self) -> usize {
        self.line.width
    }

    /// Takes in a sample and gives out the one before it, without allocating.
    pub fn step(&mut self, input: &[T]) -> Result<&[T]> {
        Ok(&self.line.push(input)?[input.len()..])
    }

    /// Goes back to the initial condition.
    pub fn reset(&mut self) {
        self.line.reset();
        self.line.buffer[self.line.start..][..self.initial.len()].copy_from_slice(&self.initial);
    }
}

/// The record holds the tensors `initial` and `window` (2 x width): the last input, then the last
/// output.
impl<T: Real> Persist for Delay<T> {
    const KIND: &str = "delay";

    fn write(&self, record: &mut Record) -> Result<()> {
        record.put_vector("initial", &self.initial);
        self.line.write(record)
    }

    fn read(record: &mut Record) -> Result<Self> {
        let (delay, line) =
            (Self::new(&record.take_vector("initial")?)?, TappedDelayLine::read(record)?);
        check::size("taps", delay.line.taps(), line.taps())?;
        check::size("values in a sample", delay.width(), line.width)?;
        Ok(Self { line, ..delay })
    }
}
