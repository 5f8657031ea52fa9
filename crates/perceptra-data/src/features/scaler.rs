//! Standard and min-max scaling.

use alloc::vec;
use alloc::vec::Vec;

use perceptra_core::{Batch, Error, IntoBatch, Persist, Real, Record, Result, check};

use super::{FeatureMap, map_samples};

/// Maps each column by `(x - offset) / scale`.
///
/// Fit it on the training rows only, then transform those and all later rows with it. A column
/// that never varied gets a scale of 1, and so becomes zeros.
///
/// ```
/// use perceptra_data::{FeatureMap, Scaler};
///
/// let scaler = Scaler::standard(&[[1.0, 10.0], [3.0, 10.0]])?;
/// assert_eq!(scaler.transform(&[4.0, 10.0])?, [2.0, 0.0]);
/// assert_eq!(scaler.restore(&[2.0, 0.0])?, [4.0, 10.0]);
/// # Ok::<(), perceptra_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[doc(alias = "StandardScaler", alias = "MinMaxScaler", alias = "mapstd", alias = "mapminmax")]
pub struct Scaler<T: Real> {
    offsets: Vec<T>,
    scales: Vec<T>,
}

impl<T: Real> Scaler<T> {
    /// A scaler with these offsets and scales, one of each for a column.
    pub fn new(offsets: &[T], scales: &[T]) -> Result<Self> {
        check::not_empty("the offsets", offsets.len())?;
        check::size("scales", offsets.len(), scales.len())?;
        check::finite("offsets", offsets)?;
        check::finite("scales", scales)?;
        if let Some(index) = scales.iter().position(|&scale| scale <= T::ZERO) {
            let value = scales[index].as_f64();
            return Err(Error::InvalidValue { what: "scales", index, value, expected: "above 0" });
        }
        Ok(Self { offsets: offsets.into(), scales: scales.into() })
    }

    /// Gives each column of `samples` mean 0 and (population) standard deviation 1.
    pub fn standard<'a>(samples: impl IntoBatch<'a, T>) -> Result<Self> {
        let (means, deviations) = samples.into_batch()?.mean_and_deviation()?;
        Self::from_fitted(means.into_iter().map(T::of).zip(deviations.into_iter().map(T::of)))
    }

    /// Maps each column of `samples` onto 0 to 1. Later values may fall outside.
    pub fn min_max<'a>(samples: impl IntoBatch<'a, T>) -> Result<Self> {
        let samples = samples.into_batch()?;
        samples.check("inputs", samples.width())?;
        let mut bounds = vec![(T::INFINITY, -T::INFINITY); samples.width()];
        for sample in &samples {
            for ((low, high), &value) in bounds.iter_mut().zip(sample) {
                (*low, *high) = (value.min(*low), value.max(*high));
            }
        }
        Self::from_fitted(bounds.into_iter().map(|(low, high)| (low, high - low)))
    }

    fn from_fitted(columns: impl Iterator<Item = (T, T)>) -> Result<Self> {
        let or_one = |scale| if scale > T::ZERO { scale } else { T::ONE };
        let (offsets, scales): (Vec<_>, Vec<_>) =
            columns.map(|(offset, scale)| (offset, or_one(scale))).unzip();
        Self::new(&offsets, &scales)
    }

    /// What is subtracted from each column: its mean or its minimum.
    pub fn offset(&self) -> &[T] {
        &self.offsets
    }

    /// What each column is then divided by: its standard deviation or its range.
    pub fn scale(&self) -> &[T] {
        &self.scales
    }

    /// Takes a scaled sample back to the original units.
    #[doc(alias = "inverse_transform")]
    pub fn restore(&self, scaled: &[T]) -> Result<Vec<T>> {
        Ok(self.restore_batch(&[scaled])?.into_vec())
    }

    /// Takes scaled samples back to the original units.
    pub fn restore_batch<'a>(&self, scaled: impl IntoBatch<'a, T>) -> Result<Batch<'static, T>> {
        map_samples(&scaled.into_batch()?, self.inputs(), self.inputs(), |scaled, restored| {
            for (column, value) in restored.iter_mut().enumerate() {
                *value = self.unscale(column, scaled[column].as_f64());
            }
        })
    }

    fn unscale(&self, column: usize, scaled: f64) -> T {
        T::of(scaled * self.scales[column].as_f64() + self.offsets[column].as_f64())
    }
}

impl<T: Real> FeatureMap<T> for Scaler<T> {
    fn inputs(&self) -> usize {
        self.offsets.len()
    }

    fn outputs(&self) -> usize {
        self.offsets.len()
    }

    fn write_features(&self, sample: &[T], features: &mut [T]) {
        let columns = sample.iter().zip(&self.offsets).zip(&self.scales);
        for (feature, ((&value, &offset), &scale)) in features.iter_mut().zip(columns) {
            *feature = (value - offset) / scale;
        }
    }
}

/// The vectors `offsets` and `spreads` (the scales).
impl<T: Real> Persist for Scaler<T> {
    const KIND: &'static str = "scaler";

    fn write(&self, record: &mut Record) -> Result<()> {
        record.put_vector("offsets", &self.offsets);
        record.put_vector("spreads", &self.scales);
        Ok(())
    }

    fn read(record: &mut Record) -> Result<Self> {
        Self::new(&record.take_vector("offsets")?, &record.take_vector("spreads")?)
    }
}
