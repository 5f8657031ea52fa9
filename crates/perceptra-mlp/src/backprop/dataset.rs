//! Inputs with their targets.

use perceptra_core::{Batch, Error, IntoBatch, Real, Result, check};

use super::{IntoTargets, Targets};

/// At least one sample, each with finite inputs, a finite target and perhaps a weight.
#[derive(Clone, Debug)]
pub(crate) struct Dataset<'a, T: Real> {
    pub(crate) inputs: Batch<'a, T>,
    pub(crate) targets: Targets<'a, T>,
    /// The weights as given, and their mean.
    weights: Option<(&'a [T], f64)>,
}

impl<'a, T: Real> Dataset<'a, T> {
    pub(crate) fn new(
        inputs: impl IntoBatch<'a, T>,
        targets: impl IntoTargets<'a, T>,
    ) -> Result<Self> {
        let (inputs, targets) = (inputs.into_batch()?, targets.into_targets()?);
        inputs.check("the inputs", inputs.width())?;
        check::size("targets (one for each sample)", inputs.len(), targets.len())?;
        if let Targets::Values(values) = &targets {
            values.check_finite("the targets")?;
        }
        Ok(Self { inputs, targets, weights: None })
    }

    pub(crate) fn set_weights(&mut self, weights: &'a [T]) -> Result<()> {
        let what = "sample weights";
        check::size(what, self.len(), weights.len())?;
        check::finite(what, weights)?;
        if let Some(index) = weights.iter().position(|&weight| weight < T::ZERO) {
            let value = weights[index].as_f64();
            return Err(Error::InvalidValue { what, index, value, expected: "at least 0" });
        }
        let mean = weights.iter().map(|weight| weight.as_f64() / weights.len() as f64).sum();
        check::positive("the mean sample weight", mean)?;
        self.weights = Some((weights, mean));
        Ok(())
    }

    pub(crate) fn len(&self) -> usize {
        self.inputs.len()
    }

    /// How much a sample counts; the mean is 1.
    #[inline]
    pub(crate) fn weight(&self, sample: usize) -> f64 {
        self.weights.map_or(1.0, |(weights, mean)| weights[sample].as_f64() / mean)
    }
}
