//! Fixed functions of the inputs, applied before a model sees them.

mod rbf;
mod scaler;

use alloc::vec;
use alloc::vec::Vec;
use core::fmt;

use perceptra_core::{Batch, IntoBatch, Real, Result, check};
pub use rbf::RbfFeatures;
pub use scaler::Scaler;

/// A function φ from a sample to its features.
///
/// A linear model of φ(x) can learn what a linear model of x cannot. See [`RbfFeatures`] for a
/// generic φ and [`ClosureFeatures`] for one made by hand.
pub trait FeatureMap<T: Real> {
    /// The number of values in a sample.
    fn inputs(&self) -> usize;

    /// The number of features.
    fn outputs(&self) -> usize;

    /// What an implementation supplies. The other methods call it with slices of the right
    /// lengths and a finite `sample`, and check that the features are finite.
    ///
    /// # Panics
    ///
    /// It may, on other lengths. To use a map, call [`transform`](Self::transform).
    fn write_features(&self, sample: &[T], features: &mut [T]);

    /// The features of one sample.
    fn transform(&self, sample: &[T]) -> Result<Vec<T>> {
        check::size("inputs", self.inputs(), sample.len())?;
        Ok(self.transform_batch(Batch::from_flat(sample, sample.len())?)?.into_vec())
    }

    /// The features of each sample.
    fn transform_batch<'a>(&self, samples: impl IntoBatch<'a, T>) -> Result<Batch<'static, T>> {
        map_samples(&samples.into_batch()?, self.inputs(), self.outputs(), |sample, features| {
            self.write_features(sample, features);
        })
    }
}

fn map_samples<T: Real>(
    samples: &Batch<'_, T>,
    inputs: usize,
    outputs: usize,
    write: impl Fn(&[T], &mut [T]),
) -> Result<Batch<'static, T>> {
    check::size("inputs", inputs, samples.width())?;
    samples.check_finite("inputs")?;
    check::not_empty("the features", outputs)?;
    let mut values = vec![T::ZERO; check::fits::<T>("the features", &[samples.len(), outputs])?];
    samples.iter().zip(values.chunks_exact_mut(outputs)).for_each(|(from, to)| write(from, to));
    let features = Batch::from_vec(values, outputs)?;
    features.check_finite("the features")?;
    Ok(features)
}

/// Features made by hand: a closure from a sample to an array.
///
/// ```
/// use perceptra_data::{ClosureFeatures, FeatureMap};
///
/// // With the product as a feature, XOR is linear: x + y - 2xy.
/// let features = ClosureFeatures::new(2, |x: &[f32]| [x[0], x[1], x[0] * x[1]]);
/// assert_eq!(features.transform(&[2.0, 3.0])?, [2.0, 3.0, 6.0]);
/// # Ok::<(), perceptra_core::Error>(())
/// ```
#[derive(Clone)]
pub struct ClosureFeatures<F, const OUTPUTS: usize> {
    inputs: usize,
    closure: F,
}

impl<F, const OUTPUTS: usize> ClosureFeatures<F, OUTPUTS> {
    /// `closure` is only ever given samples of `inputs` values.
    pub fn new<T: Real>(inputs: usize, closure: F) -> Self
    where
        F: Fn(&[T]) -> [T; OUTPUTS],
    {
        Self { inputs, closure }
    }
}

impl<T: Real, F, const OUTPUTS: usize> FeatureMap<T> for ClosureFeatures<F, OUTPUTS>
where
    F: Fn(&[T]) -> [T; OUTPUTS],
{
    fn inputs(&self) -> usize {
        self.inputs
    }

    fn outputs(&self) -> usize {
        OUTPUTS
    }

    fn write_features(&self, sample: &[T], features: &mut [T]) {
        features.copy_from_slice(&(self.closure)(sample));
    }
}

impl<F, const OUTPUTS: usize> fmt::Debug for ClosureFeatures<F, OUTPUTS> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "ClosureFeatures({} -> {OUTPUTS})", self.inputs)
    }
}
