//! Gaussian radial basis functions.

use alloc::vec;

use perceptra_core::nalgebra::{ComplexField, DMatrix};
use perceptra_core::{Batch, IntoBatch, Persist, Real, Record, Result, check, kernel, math};

use super::FeatureMap;
use crate::split::shuffled;

/// Generic features: for each centre c, the bump exp(-‖x - c‖² / (2 width²)).
///
/// Distances treat all inputs alike, so scale them first if their units differ.
///
/// ```
/// use perceptra_data::{FeatureMap, RbfFeatures};
///
/// let bumps = RbfFeatures::<f64>::new(&[[0.0, 0.0], [1.0, 1.0]], 1.0)?;
/// let features = bumps.transform(&[0.0, 0.0])?;
/// assert_eq!(features[0], 1.0);
/// assert!((features[1] - (-1.0_f64).exp()).abs() < 1e-12);
/// # Ok::<(), perceptra_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[doc(alias = "radbas", alias = "kernel")]
pub struct RbfFeatures<T: Real> {
    /// A row for each centre, so that one input of all centres is contiguous.
    centres: DMatrix<T>,
    width: f64,
}

impl<T: Real> RbfFeatures<T> {
    /// A bump of this width at each centre.
    pub fn new<'a>(centres: impl IntoBatch<'a, T>, width: f64) -> Result<Self> {
        let centres = centres.into_batch()?;
        centres.check("centres", centres.width())?;
        let steepness = steepness::<T>(width);
        let valid = width > 0.0 && steepness.is_finite() && steepness < T::ZERO;
        check::setting("width", width, valid, "above 0, with a square that the float can hold")?;
        let centres = DMatrix::from_row_slice(centres.len(), centres.width(), centres.as_flat());
        Ok(Self { centres, width })
    }

    /// Bumps at `count` of the samples, which cover the data and overlap their neighbours.
    ///
    /// The first centre is drawn at random, and each later one is the sample farthest from those
    /// before it. The width is the last of those distances, within which every sample has a centre.
    pub fn fit<'a>(samples: impl IntoBatch<'a, T>, count: usize, seed: u64) -> Result<Self> {
        let samples = samples.into_batch()?;
        samples.check("inputs", samples.width())?;
        let valid = (2..=samples.len()).contains(&count);
        check::setting("centres", count as f64, valid, "from 2 to the number of samples")?;

        let by_input = DMatrix::from_row_slice(samples.len(), samples.width(), samples.as_flat());
        let mut chosen = vec![shuffled(samples.len(), seed)?[0]];
        let mut to_nearest = vec![T::INFINITY; samples.len()];
        let mut to_newest = to_nearest.clone();
        let mut gap = T::ZERO;
        for newest in 0..count - 1 {
            squared_distances(&samples[chosen[newest]], by_input.as_slice(), &mut to_newest);
            let mut farthest = 0;
            gap = T::ZERO;
            for (row, (nearest, &newest)) in to_nearest.iter_mut().zip(&to_newest).enumerate() {
                *nearest = newest.min(*nearest);
                if *nearest > gap {
                    (farthest, gap) = (row, *nearest);
                }
            }
            let expected = "at most the number of different samples";
            check::setting("centres", count as f64, gap > T::ZERO, expected)?;
            chosen.push(farthest);
        }
        Self::new(samples.select(&chosen)?, ComplexField::sqrt(gap.as_f64()))
    }

    /// The centres, one in each row.
    pub fn centers(&self) -> &DMatrix<T> {
        &self.centres
    }

    /// The standard deviation of each bump.
    pub fn width(&self) -> f64 {
        self.width
    }
}

/// What a squared distance is multiplied by.
fn steepness<T: Real>(width: f64) -> T {
    T::of(-0.5 / (width * width))
}

kernel! {
    /// From `point` to each of many points, whose first inputs come first in `by_input`.
    fn squared_distances<T>(point: &[T], by_input: &[T], distances: &mut [T]) = |_| {
        distances.fill(0.0);
        for (&x, others) in point.iter().zip(by_input.chunks_exact(distances.len())) {
            for (distance, other) in distances.iter_mut().zip(others) {
                *distance += (other - x) * (other - x);
            }
        }
    }
}

impl<T: Real> FeatureMap<T> for RbfFeatures<T> {
    fn inputs(&self) -> usize {
        self.centres.ncols()
    }

    fn outputs(&self) -> usize {
        self.centres.nrows()
    }

    fn write_features(&self, sample: &[T], features: &mut [T]) {
        squared_distances(sample, self.centres.as_slice(), features);
        let steepness = steepness::<T>(self.width);
        features.iter_mut().for_each(|feature| *feature *= steepness);
        math::exp(features);
    }
}

/// The matrix `centres`, with a row for each, and the setting `width`.
impl<T: Real> Persist for RbfFeatures<T> {
    const KIND: &'static str = "rbf-features";

    fn write(&self, record: &mut Record) -> Result<()> {
        record.put_matrix("centres", &self.centres);
        record.put("width", self.width);
        Ok(())
    }

    fn read(record: &mut Record) -> Result<Self> {
        Self::new(Batch::from_rows(&record.take_matrix("centres")?)?, record.take("width")?)
    }
}
