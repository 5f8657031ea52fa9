//! Running a model in a hot loop.

use alloc::vec;
use alloc::vec::Vec;

use perceptra_core::{IntoBatch, Real, Result, check};
use perceptra_mlp::{Mlp, Runner};

use crate::classifier::likeliest;
use crate::ensemble::{OUTPUTS, include_in_mean};

/// Samples that each network is given at a time, unless they would have too many outputs.
const BLOCK: usize = 256;
const BLOCK_OUTPUTS: usize = 1 << 16;

#[derive(Clone, Debug)]
struct MeanRunner<T: Real> {
    runners: Vec<Runner<T>>,
    /// The outputs for one sample.
    mean: Vec<T>,
    /// One network's outputs for a block of samples.
    block: Vec<T>,
}

impl<T: Real> MeanRunner<T> {
    fn new(networks: &[Mlp<T>]) -> Self {
        let mean = vec![T::ZERO; networks[0].outputs()];
        Self {
            runners: networks.iter().map(Mlp::runner).collect(),
            block: mean.repeat(BLOCK_OUTPUTS.div_ceil(mean.len()).min(BLOCK)),
            mean,
        }
    }

    #[inline]
    fn forward(&mut self, input: &[T]) -> Result<&[T]> {
        self.mean.copy_from_slice(self.runners[0].forward(input)?);
        for (earlier, runner) in self.runners.iter_mut().enumerate().skip(1) {
            include_in_mean(&mut self.mean, earlier, runner.forward(input)?);
        }
        check::finite(OUTPUTS, &self.mean).map(|()| &self.mean[..])
    }

    fn forward_batch<'a>(
        &mut self,
        inputs: impl IntoBatch<'a, T>,
        outputs: &mut [T],
    ) -> Result<()> {
        let inputs = inputs.into_batch()?;
        self.runners[0].forward_batch(&inputs, outputs)?;
        let block = self.block.len() / self.mean.len();
        for (index, mean) in outputs.chunks_mut(self.block.len()).enumerate() {
            let samples = inputs.slice(index * block..inputs.len().min((index + 1) * block))?;
            let own = &mut self.block[..mean.len()];
            for (earlier, runner) in self.runners.iter_mut().enumerate().skip(1) {
                runner.forward_batch(&samples, own)?;
                include_in_mean(mean, earlier, own);
            }
        }
        check::finite(OUTPUTS, outputs)
    }
}

/// A snapshot of a [`Classifier`](crate::Classifier) that never allocates, locks or panics.
///
/// ```
/// use perceptra_tabular::Classifier;
///
/// let (model, _) = Classifier::<f32>::builder().fit(&[[1.0], [9.0]], &["low", "high"])?;
/// let mut runner = model.runner();
/// assert_eq!(runner.predict(&[8.5])?, "high");
/// # Ok::<(), perceptra_core::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct ClassifierRunner<T: Real, L> {
    runner: MeanRunner<T>,
    labels: Vec<L>,
}

impl<T: Real, L> ClassifierRunner<T, L> {
    pub(crate) fn new(networks: &[Mlp<T>], labels: Vec<L>) -> Self {
        Self { runner: MeanRunner::new(networks), labels }
    }

    /// The label of each class.
    pub fn labels(&self) -> &[L] {
        &self.labels
    }

    /// The likeliest label for one sample.
    #[inline]
    pub fn predict(&mut self, input: &[T]) -> Result<&L> {
        Ok(&self.labels[likeliest(self.runner.forward(input)?)])
    }

    /// The probability of each class for one sample.
    #[inline]
    pub fn forward(&mut self, input: &[T]) -> Result<&[T]> {
        self.runner.forward(input)
    }

    /// Writes the probabilities for each sample to `outputs`, one sample after another.
    pub fn forward_batch<'a>(
        &mut self,
        inputs: impl IntoBatch<'a, T>,
        outputs: &mut [T],
    ) -> Result<()> {
        self.runner.forward_batch(inputs, outputs)
    }
}

/// A snapshot of a [`Regressor`](crate::Regressor) that never allocates, locks or panics.
///
/// ```
/// use perceptra_tabular::Regressor;
///
/// let builder = Regressor::<f32>::builder().hidden([]);
/// let (model, _) = builder.fit(&[[1.0], [2.0], [3.0]], &[10.0, 20.0, 30.0])?;
/// let mut runner = model.runner();
/// assert!((runner.predict(&[4.0])?[0] - 40.0).abs() < 0.1);
/// # Ok::<(), perceptra_core::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct RegressorRunner<T: Real>(MeanRunner<T>);

impl<T: Real> RegressorRunner<T> {
    pub(crate) fn new(networks: &[Mlp<T>]) -> Self {
        Self(MeanRunner::new(networks))
    }

    /// The targets for one sample.
    #[inline]
    #[doc(alias = "forward")]
    pub fn predict(&mut self, input: &[T]) -> Result<&[T]> {
        self.0.forward(input)
    }

    /// Writes the targets for each sample to `outputs`, one sample after another.
    #[doc(alias = "forward_batch")]
    pub fn predict_batch<'a>(
        &mut self,
        inputs: impl IntoBatch<'a, T>,
        outputs: &mut [T],
    ) -> Result<()> {
        self.0.forward_batch(inputs, outputs)
    }
}
