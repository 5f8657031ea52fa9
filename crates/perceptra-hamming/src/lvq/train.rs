//! Fitting prototypes to labelled data.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use core::marker::PhantomData;

use perceptra_core::{Batch, IntoBatch, Real, Result, StopReason, check};

use super::{Lvq, LvqRule};
use crate::CompetitiveLayer;
use crate::codebook::check_training_data;
use crate::schedule::{Settings, setters};

/// The settings of an [`Lvq`].
///
/// ```
/// use perceptra_hamming::{Lvq, LvqRule};
///
/// let builder = Lvq::builder(1).rule(LvqRule::Lvq1).epochs(30).rate(0.05).seed(7);
/// let (lvq, _) = builder.fit(&[[0.0], [1.0], [9.0]], &[3, 3, 8])?;
/// assert_eq!(lvq.labels(), [3, 8]);
/// # Ok::<(), perceptra_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct LvqBuilder<T> {
    units_per_class: usize,
    rule: LvqRule,
    settings: Settings,
    float: PhantomData<T>,
}

/// How an [`Lvq`] fits its training data.
///
/// ```
/// use perceptra_hamming::Lvq;
///
/// let (_, report) = Lvq::builder(1).epochs(5).fit(&[[0.0], [9.0]], &[0, 1])?;
/// assert_eq!((report.epochs, report.accuracy), (5, 1.0));
/// # Ok::<(), perceptra_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct LvqReport {
    /// Passes made over the data.
    pub epochs: usize,
    /// The fraction of the samples that get their own label.
    pub accuracy: f64,
    /// `BudgetSpent`: the rate falls to 0 over the epochs, so all of them are used.
    pub stop: StopReason,
}

impl<T: Real> LvqBuilder<T> {
    pub(super) fn new(units_per_class: usize) -> Self {
        Self {
            units_per_class,
            rule: LvqRule::default(),
            settings: Self::DEFAULTS,
            float: PhantomData,
        }
    }

    setters!(default_epochs = 20, default_rate = 0.1);

    /// How samples move the units. The default is [`LvqRule::Generalized`].
    pub fn rule(self, rule: LvqRule) -> Self {
        Self { rule, ..self }
    }

    /// Clusters each class on its own, and then trains all the units together.
    ///
    /// Labels may be any numbers. A class gets no more units than it has samples.
    pub fn fit<'a>(
        self,
        samples: impl IntoBatch<'a, T>,
        labels: &[usize],
    ) -> Result<(Lvq<T>, LvqReport)> {
        let samples = samples.into_batch()?;
        check_training_data(&samples)?;
        check::size("labels, one for each sample", samples.len(), labels.len())?;
        check::at_least_one("the number of units for each class", self.units_per_class)?;
        let mut classes = BTreeMap::<usize, Vec<usize>>::new();
        for (sample, &label) in labels.iter().enumerate() {
            classes.entry(label).or_default().push(sample);
        }
        let units_of = |members: &Vec<usize>| self.units_per_class.min(members.len());
        let schedule =
            self.settings.schedule(samples.len(), classes.values().map(units_of).sum())?;

        let (mut weights, mut unit_labels) = (Vec::<T>::new(), Vec::new());
        for (&label, members) in &classes {
            let builder = CompetitiveLayer::builder(units_of(members)).seed(self.settings.seed);
            let builder = builder.epochs(schedule.epochs.div_ceil(4));
            let (clusters, _) = builder.fit_checked(&samples.select(members)?)?;
            weights.extend(clusters.weights().transpose().iter());
            unit_labels.resize(unit_labels.len() + clusters.outputs(), label);
        }
        let weights = Batch::from_vec(weights, samples.width())?;
        let mut lvq = Lvq::from_rows(weights, &unit_labels, self.rule)?;

        let mut scratch = [lvq.codebook.scratch(), lvq.codebook.scratch()];
        for step in schedule.steps() {
            lvq.learn(&samples[step.sample], labels[step.sample], step.rate, &mut scratch)?;
        }
        let predictions = lvq.predict_batch(&samples)?;
        let right = predictions.iter().zip(labels).filter(|(found, label)| found == label).count();
        let accuracy = right as f64 / labels.len() as f64;
        Ok((lvq, LvqReport { epochs: schedule.epochs, accuracy, stop: StopReason::BudgetSpent }))
    }
}
