//! Samples of equal width, each contiguous in memory.

use alloc::borrow::Cow;
use alloc::vec::Vec;
use core::ops::Range;
use core::slice::ChunksExact;

use nalgebra::DMatrix;

use crate::{Error, Real, Result, check};

/// Samples of equal width, one after another, borrowed where the source allows.
///
/// Arrays and nested `Vec`s need no conversion: methods take [`IntoBatch`]. A matrix does, by
/// [`from_rows`](Self::from_rows) or [`from_columns`](Self::from_columns), because guessing would
/// silently misread a square one.
///
/// ```
/// use perceptra_core::Batch;
///
/// let batch = Batch::from_flat(&[1.0, 2.0, 3.0, 4.0, 5.0, 6.0], 2)?;
/// assert_eq!((batch.len(), batch.width()), (3, 2));
/// assert_eq!(batch[1], [3.0, 4.0]);
/// # Ok::<(), perceptra_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Batch<'a, T: Real> {
    values: Cow<'a, [T]>,
    width: usize,
}

impl<'a, T: Real> Batch<'a, T> {
    #[inline]
    fn new(values: Cow<'a, [T]>, width: usize) -> Result<Self> {
        check::not_empty("a sample", width)?;
        match values.len() % width {
            0 => Ok(Self { values, width }),
            found => Err(Error::SizeMismatch {
                what: "values in the last sample",
                expected: width,
                found,
            }),
        }
    }

    /// Borrows samples of `width` values that lie one after another.
    #[inline]
    pub fn from_flat(values: &'a [T], width: usize) -> Result<Self> {
        Self::new(Cow::Borrowed(values), width)
    }

    /// Owns samples of `width` values that lie one after another.
    pub fn from_vec(values: Vec<T>, width: usize) -> Result<Self> {
        Self::new(Cow::Owned(values), width)
    }

    /// Borrows a matrix that has one sample in each column.
    pub fn from_columns(matrix: &'a DMatrix<T>) -> Result<Self> {
        Self::from_flat(matrix.as_slice(), matrix.nrows())
    }

    /// Copies a matrix that has one sample in each row.
    pub fn from_rows(matrix: &DMatrix<T>) -> Result<Self> {
        check::not_empty("a sample", matrix.ncols())?;
        Self::from_vec(matrix.transpose().data.into(), matrix.ncols())
    }

    /// Copies a list of samples, which must be equally long.
    pub fn from_samples(samples: &[impl AsRef<[T]>]) -> Result<Self> {
        let expected = samples.first().ok_or(Error::Empty { what: "the data" })?.as_ref().len();
        let lengths = samples.iter().map(|sample| sample.as_ref().len());
        if let Some((sample, found)) = lengths.enumerate().find(|&(_, found)| found != expected) {
            return Err(Error::Ragged { sample, expected, found });
        }
        Self::gather(samples.len(), expected, samples.iter().map(AsRef::as_ref))
    }

    /// Fills a batch from `value(sample, index)`: the way in from ndarray or a dataframe.
    pub fn from_fn(
        samples: usize,
        width: usize,
        mut value: impl FnMut(usize, usize) -> T,
    ) -> Result<Self> {
        check::not_empty("a sample", width)?;
        let mut values = Vec::with_capacity(check::fits::<T>("a batch", &[samples, width])?);
        for sample in 0..samples {
            values.extend((0..width).map(|index| value(sample, index)));
        }
        Self::from_vec(values, width)
    }

    fn gather<'s>(
        count: usize,
        width: usize,
        samples: impl Iterator<Item = &'s [T]>,
    ) -> Result<Self> {
        let mut values = Vec::with_capacity(check::fits::<T>("a batch", &[count, width])?);
        samples.for_each(|sample| values.extend_from_slice(sample));
        Self::from_vec(values, width)
    }

    /// The number of samples.
    #[inline]
    pub fn len(&self) -> usize {
        self.values.len() / self.width
    }

    /// Whether there are no samples.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    /// The number of values in each sample.
    #[inline]
    pub fn width(&self) -> usize {
        self.width
    }

    /// One sample, if there are that many. `batch[index]` panics instead, as a slice does.
    #[inline]
    pub fn get(&self, index: usize) -> Option<&[T]> {
        self.values.get(index.checked_mul(self.width)?..)?.get(..self.width)
    }

    /// The samples in order.
    #[inline]
    pub fn iter(&self) -> ChunksExact<'_, T> {
        self.values.chunks_exact(self.width)
    }

    /// All values, sample after sample.
    #[inline]
    pub fn as_flat(&self) -> &[T] {
        &self.values
    }

    /// All values, sample after sample, copied only if they were borrowed.
    pub fn into_vec(self) -> Vec<T> {
        self.values.into_owned()
    }

    /// The same samples, borrowing nothing.
    pub fn into_owned(self) -> Batch<'static, T> {
        Batch { width: self.width, values: Cow::Owned(self.into_vec()) }
    }

    /// Borrows a run of samples.
    pub fn slice(&self, samples: Range<usize>) -> Result<Batch<'_, T>> {
        if let Some(last) = samples.end.checked_sub(1) {
            check::index("sample", last, self.len())?;
        }
        let start = samples.start.min(samples.end);
        Batch::from_flat(&self.values[start * self.width..samples.end * self.width], self.width)
    }

    /// Copies the samples at these indices, in this order.
    pub fn select(&self, indices: &[usize]) -> Result<Batch<'static, T>> {
        let count = self.len();
        indices.iter().try_for_each(|&index| check::index("sample", index, count))?;
        Batch::gather(indices.len(), self.width, indices.iter().map(|&index| &self[index]))
    }

    /// The mean and the population standard deviation of each of the `width` values. The deviation
    /// of a value that never varies is exactly 0.
    pub fn mean_and_deviation(&self) -> Result<(Vec<f64>, Vec<f64>)> {
        self.check("the samples", self.width)?;
        // In units of a power of two near the largest value, squares neither overflow nor vanish,
        // and the change of units is exact.
        let mut units = alloc::vec![f64::MIN_POSITIVE; self.width];
        for sample in self {
            for (unit, value) in units.iter_mut().zip(sample) {
                *unit =
                    unit.max(f64::from_bits(value.as_f64().to_bits() & f64::INFINITY.to_bits()));
            }
        }
        let (mut mean, mut squares) = (alloc::vec![0.0; self.width], alloc::vec![0.0; self.width]);
        // Welford's update, which does not cancel when the mean is far from zero.
        for (seen, sample) in self.iter().enumerate() {
            let share = 1.0 / (seen + 1) as f64;
            let values = sample.iter().zip(&units).map(|(value, unit)| value.as_f64() / unit);
            for ((value, mean), squares) in values.zip(&mut mean).zip(&mut squares) {
                let distance = value - *mean;
                *mean += share * distance;
                *squares += distance * (value - *mean);
            }
        }
        let deviation = |squares: f64| nalgebra::ComplexField::sqrt(squares / self.len() as f64);
        let moments = units.iter().zip(mean).zip(squares);
        Ok(moments.map(|((unit, mean), squares)| (mean * unit, deviation(squares) * unit)).unzip())
    }

    /// Fails if a value is NaN or infinite, naming `what` and the sample.
    #[doc(hidden)]
    #[inline]
    pub fn check_finite(&self, what: &'static str) -> Result<()> {
        check::first_not_finite(&self.values).map_or(Ok(()), |at| {
            let (sample, index) = (at / self.width, at % self.width);
            Err(Error::NotFiniteSample { what, sample, index, value: self.values[at].as_f64() })
        })
    }

    /// Fails unless there are samples, each of `width` finite values.
    #[doc(hidden)]
    #[inline]
    pub fn check(&self, what: &'static str, width: usize) -> Result<()> {
        check::not_empty(what, self.values.len())?;
        check::size(what, width, self.width)?;
        self.check_finite(what)
    }
}

impl<T: Real> core::ops::Index<usize> for Batch<'_, T> {
    type Output = [T];

    #[inline]
    fn index(&self, sample: usize) -> &[T] {
        &self.values[sample * self.width..][..self.width]
    }
}

impl<'b, T: Real> IntoIterator for &'b Batch<'_, T> {
    type Item = &'b [T];
    type IntoIter = ChunksExact<'b, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

/// What can stand for a [`Batch`]: a batch, or a reference to a list of arrays (borrowed) or of
/// `Vec`s (copied).
///
/// ```
/// use perceptra_core::IntoBatch;
///
/// let points = [[0.0, 1.0], [2.0, 3.0]];
/// assert_eq!(points.into_batch()?.as_flat(), [0.0, 1.0, 2.0, 3.0]);
/// # Ok::<(), perceptra_core::Error>(())
/// ```
pub trait IntoBatch<'a, T: Real> {
    /// The samples as a batch, unless they are ragged or have no width.
    fn into_batch(self) -> Result<Batch<'a, T>>;
}

impl<'a, T: Real> IntoBatch<'a, T> for Batch<'a, T> {
    #[inline]
    fn into_batch(self) -> Result<Self> {
        Ok(self)
    }
}

impl<'a, T: Real> IntoBatch<'a, T> for &'a Batch<'_, T> {
    #[inline]
    fn into_batch(self) -> Result<Batch<'a, T>> {
        Ok(Batch { values: Cow::Borrowed(&self.values), width: self.width })
    }
}

impl<'a, T: Real, const WIDTH: usize> IntoBatch<'a, T> for &'a [[T; WIDTH]] {
    #[inline]
    fn into_batch(self) -> Result<Batch<'a, T>> {
        Batch::from_flat(self.as_flattened(), WIDTH)
    }
}

impl<'a, T: Real> IntoBatch<'a, T> for &'a [Vec<T>] {
    fn into_batch(self) -> Result<Batch<'a, T>> {
        Batch::from_samples(self)
    }
}

impl<'a, T: Real> IntoBatch<'a, T> for &'a [&[T]] {
    fn into_batch(self) -> Result<Batch<'a, T>> {
        Batch::from_samples(self)
    }
}

impl<'a, T: Real, Sample, const LEN: usize> IntoBatch<'a, T> for &'a [Sample; LEN]
where
    &'a [Sample]: IntoBatch<'a, T>,
{
    #[inline]
    fn into_batch(self) -> Result<Batch<'a, T>> {
        self.as_slice().into_batch()
    }
}

impl<'a, T: Real, Sample> IntoBatch<'a, T> for &'a Vec<Sample>
where
    &'a [Sample]: IntoBatch<'a, T>,
{
    #[inline]
    fn into_batch(self) -> Result<Batch<'a, T>> {
        self.as_slice().into_batch()
    }
}
