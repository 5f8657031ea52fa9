//! Fitting a competitive layer to data.

use alloc::format;
use alloc::vec::Vec;
use core::marker::PhantomData;

use perceptra_core::{Batch, Error, IntoBatch, Real, Result, StopReason, check};

use super::{CompetitiveLayer, Conscience};
use crate::codebook::{Codebook, Match, check_training_data};
use crate::schedule::{Settings, setters};

/// The settings of a [`CompetitiveLayer`].
///
/// ```
/// use perceptra_hamming::CompetitiveLayer;
///
/// let builder = CompetitiveLayer::builder(2).epochs(50).rate(0.2).conscience(0.5).seed(7);
/// let (_, report) = builder.fit(&[[0.0], [1.0], [9.0]])?;
/// assert_eq!(report.epochs, 50);
/// # Ok::<(), perceptra_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct CompetitiveLayerBuilder<T> {
    units: usize,
    conscience: f64,
    settings: Settings,
    float: PhantomData<T>,
}

/// How a [`CompetitiveLayer`] fits its training data.
///
/// ```
/// use perceptra_hamming::CompetitiveLayer;
///
/// let (_, report) = CompetitiveLayer::builder(1).fit(&[[0.0], [2.0]])?;
/// assert!((report.quantization_error - 1.0).abs() < 1e-6);
/// # Ok::<(), perceptra_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ClusterReport {
    /// Passes made over the data.
    pub epochs: usize,
    /// The mean distance from a sample to its nearest unit.
    pub quantization_error: f64,
    /// How many samples each unit is the nearest to. With a conscience none is 0, unless there
    /// are fewer distinct samples than units.
    pub wins: Vec<usize>,
    /// `BudgetSpent`: the rate falls to 0 over the epochs, so all of them are used.
    pub stop: StopReason,
}

impl<T: Real> CompetitiveLayerBuilder<T> {
    pub(super) fn new(units: usize) -> Self {
        let conscience = Conscience::<T>::DEFAULT_FLOOR;
        Self { units, conscience, settings: Self::DEFAULTS, float: PhantomData }
    }

    setters!(default_epochs = 8, default_rate = 0.1);

    /// The fraction of a fair share of the wins below which a unit is favoured. 0 gives the plain
    /// Kohonen rule, and 1 pushes the clusters towards equal sizes. The default is 0.1.
    pub fn conscience(self, conscience: f64) -> Self {
        Self { conscience, ..self }
    }

    /// Spreads the units over the samples by k-means++, and trains them.
    pub fn fit<'a>(
        self,
        samples: impl IntoBatch<'a, T>,
    ) -> Result<(CompetitiveLayer<T>, ClusterReport)> {
        let samples = samples.into_batch()?;
        check_training_data(&samples)?;
        self.fit_checked(&samples)
    }

    pub(crate) fn fit_checked(
        self,
        samples: &Batch<'_, T>,
    ) -> Result<(CompetitiveLayer<T>, ClusterReport)> {
        let units = self.units;
        check::at_least_one("the number of units", units)?;
        if units > samples.len() {
            let count = samples.len();
            return Err(Error::invalid(format!("{count} samples are too few for {units} units")));
        }
        let schedule = self.settings.schedule(samples.len(), units)?;
        let conscience = Conscience::new(units, self.conscience)?;
        let codebook = Codebook::spread_over(samples, units, &mut schedule.generator())?;

        let mut scratch = codebook.scratch();
        let mut layer = CompetitiveLayer { codebook, conscience };
        for step in schedule.steps() {
            layer.learn(&samples[step.sample], step.rate, samples.len(), &mut scratch);
        }
        let mut matches = layer.codebook.matches(samples);
        if self.conscience > 0.0 {
            revive(&mut layer.codebook, samples, &mut matches)?;
        }
        let (quantization_error, wins) = layer.codebook.summarise(&matches);
        let (epochs, stop) = (schedule.epochs, StopReason::BudgetSpent);
        Ok((layer, ClusterReport { epochs, quantization_error, wins, stop }))
    }
}

/// Moves each unit that is the nearest to no sample onto the sample that is worst served, for
/// the conscience may not have had time to. A unit so placed keeps its sample, so this ends.
fn revive<T: Real>(
    codebook: &mut Codebook<T>,
    samples: &Batch<'_, T>,
    matches: &mut [Match<T>],
) -> Result<()> {
    while let Some(unit) = codebook.summarise(matches).1.iter().position(|&wins| wins == 0) {
        let gap = |sample: usize| matches[sample].squared_distance.as_f64();
        let worst = (0..samples.len()).max_by(|&a, &b| gap(a).total_cmp(&gap(b)));
        let Some(worst) = worst.filter(|&worst| gap(worst) > 0.0) else { break };
        codebook.set(unit, &samples[worst]);
        let newcomer = Codebook::new(&samples.slice(worst..worst + 1)?)?;
        for (best, Match { squared_distance, .. }) in
            matches.iter_mut().zip(newcomer.matches(samples))
        {
            if (squared_distance, unit) < (best.squared_distance, best.unit) {
                *best = Match { unit, squared_distance };
            }
        }
    }
    Ok(())
}
