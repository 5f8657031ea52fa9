//! Fitting a map to data.

use alloc::vec::Vec;
use core::marker::PhantomData;
use core::ops::ControlFlow;

use perceptra_core::nalgebra::ComplexField;
use perceptra_core::{IntoBatch, Real, Result, StopReason, check};

use super::start::first_weights;
use super::{Lattice, SelfOrganizingMap};
use crate::codebook::check_training_data;
use crate::schedule::{Settings, setters};

/// The fraction of training in which the radius shrinks. The rest tunes the map at the last radius.
const ORDERING: f64 = 0.6;

/// How a [`SelfOrganizingMap`] learns.
///
/// ```
/// use perceptra_hamming::{SelfOrganizingMap, SomRule};
///
/// let builder = SelfOrganizingMap::builder(1, 1).rule(SomRule::Batch);
/// assert_eq!(builder.fit(&[[1.0], [3.0]])?.0.weights().as_slice(), [2.0]);
/// # Ok::<(), perceptra_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum SomRule {
    /// Each sample in turn pulls its winner and the winner's neighbours towards it.
    #[default]
    Online,
    /// Once an epoch, each unit moves to the mean of the samples won in its neighbourhood. It is
    /// faster, uses threads, and has no rate.
    Batch,
}

/// The settings of a [`SelfOrganizingMap`].
///
/// ```
/// use perceptra_hamming::SelfOrganizingMap;
///
/// let builder = SelfOrganizingMap::builder(2, 3).radius(2.0, 0.5).epochs(30).seed(7);
/// let (map, _) = builder.fit(&[[0.0, 0.0], [0.0, 1.0], [2.0, 0.0], [2.0, 1.0]])?;
/// assert_eq!(map.outputs(), 6);
/// # Ok::<(), perceptra_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct SomBuilder<T> {
    lattice: Lattice,
    radii: [f64; 2],
    rule: SomRule,
    settings: Settings,
    float: PhantomData<T>,
}

/// How a [`SelfOrganizingMap`] fits its training data.
///
/// ```
/// use perceptra_hamming::SelfOrganizingMap;
///
/// let (_, report) = SelfOrganizingMap::builder(1, 2).fit(&[[0.0], [1.0], [8.0], [9.0]])?;
/// assert_eq!(report.wins, [2, 2]);
/// # Ok::<(), perceptra_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SomReport {
    /// Passes made over the data.
    pub epochs: usize,
    /// The mean distance from a sample to its nearest unit.
    pub quantization_error: f64,
    /// The fraction of the samples whose two nearest units do not touch.
    pub topographic_error: f64,
    /// How many samples each unit is the nearest to.
    pub wins: Vec<usize>,
    /// `BudgetSpent`, or `StoppedByCaller`.
    pub stop: StopReason,
}

impl<T: Real> SomBuilder<T> {
    pub(super) fn new(lattice: Lattice) -> Self {
        // On a small map, a wide last radius would draw every unit to the middle of the data.
        let side = lattice.rows.max(lattice.columns) as f64;
        let radii = [side / 2.0, (side / 6.0).min(0.7)];
        Self {
            lattice,
            radii,
            rule: SomRule::default(),
            settings: Self::DEFAULTS,
            float: PhantomData,
        }
    }

    setters!(default_epochs = 20, default_rate = 0.5);

    /// The first and last standard deviation of the neighbourhood, in steps between units. A
    /// smaller last radius fits the data more closely, and a larger one gives a smoother map.
    /// The default is from half the longer side to 0.7, or to a sixth of that side if that is less.
    #[doc(alias = "sigma")]
    pub fn radius(self, first: f64, last: f64) -> Self {
        Self { radii: [first, last], ..self }
    }

    /// Online or batch learning. The default is [`SomRule::Online`].
    pub fn rule(self, rule: SomRule) -> Self {
        Self { rule, ..self }
    }

    /// Lays random samples out on the map along their principal axes, and trains it.
    pub fn fit<'a>(
        self,
        samples: impl IntoBatch<'a, T>,
    ) -> Result<(SelfOrganizingMap<T>, SomReport)> {
        self.fit_watching(samples, |_, _| ControlFlow::Continue(()))
    }

    /// [`fit`](Self::fit), showing `watch` the fraction done and the map after each epoch.
    pub fn fit_watching<'a>(
        self,
        samples: impl IntoBatch<'a, T>,
        mut watch: impl FnMut(f64, &SelfOrganizingMap<T>) -> ControlFlow<()>,
    ) -> Result<(SelfOrganizingMap<T>, SomReport)> {
        let (samples, lattice) = (samples.into_batch()?, self.lattice);
        check_training_data(&samples)?;
        let units = lattice.checked_units()?;
        let [first, last] = self.radii;
        check::positive("the first radius", first)?;
        let valid = last > 0.0 && last <= first;
        check::setting("the last radius", last, valid, "above 0 and at most the first")?;
        let schedule = self.settings.schedule(samples.len(), units)?;

        let codebook = first_weights(&samples, lattice, &mut schedule.generator())?;
        let mut map = SelfOrganizingMap { codebook, lattice };

        let shrinkage = ComplexField::ln(first) - ComplexField::ln(last);
        let radius_at = |progress: f64| match 1.0 - progress / ORDERING {
            left @ 0.0.. => last * ComplexField::exp(shrinkage * left),
            _ => last,
        };
        let (mut scratch, mut epochs, mut stop) = (map.scratch(), 0, StopReason::BudgetSpent);
        while epochs < schedule.epochs && stop == StopReason::BudgetSpent {
            let done = (epochs + 1) as f64 / schedule.epochs as f64;
            match self.rule {
                SomRule::Online => schedule.epoch(epochs).for_each(|step| {
                    let radius = radius_at(step.progress);
                    map.learn_sample(&samples[step.sample], step.rate, radius, &mut scratch);
                }),
                SomRule::Batch => {
                    map.learn_batch(&samples, radius_at(epochs as f64 / schedule.epochs as f64))?;
                }
            }
            epochs += 1;
            if watch(done, &map).is_break() {
                stop = StopReason::StoppedByCaller;
            }
        }
        let (matches, topographic_error) = map.survey(&samples);
        let (quantization_error, wins) = map.codebook.summarise(&matches);
        Ok((map, SomReport { epochs, quantization_error, topographic_error, wins, stop }))
    }
}
