//! Classification by learnt prototypes.

mod train;

use alloc::format;
use alloc::vec::Vec;

use perceptra_core::nalgebra::{ComplexField, DMatrix};
use perceptra_core::{Batch, Error, IntoBatch, Persist, Real, Record, Result, check};

use crate::codebook::{Codebook, Match};
use crate::schedule::check_rate;
use crate::winner::lowest;
pub use train::{LvqBuilder, LvqReport};

/// Learning vector quantisation: each class has a few units, and a sample gets the class of the
/// nearest. Units move towards samples of their own class and away from others.
///
/// ```
/// use perceptra_hamming::Lvq;
///
/// let points = [[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]];
/// let (lvq, report) = Lvq::builder(2).fit(&points, &[0, 1, 1, 0])?;
/// assert_eq!(report.accuracy, 1.0);
/// assert_eq!(lvq.predict(&[0.9, 0.2])?, 1);
/// # Ok::<(), perceptra_core::Error>(())
/// ```
#[doc(alias("LVQ", "GLVQ", "learning vector quantization"))]
#[derive(Clone, Debug, PartialEq)]
pub struct Lvq<T: Real> {
    codebook: Codebook<T>,
    labels: Vec<usize>,
    rule: LvqRule,
}

/// Which units of an [`Lvq`] a sample moves, and how far.
///
/// ```
/// use perceptra_hamming::{Lvq, LvqRule};
///
/// let mut lvq = Lvq::from_rows(&[[0.0], [4.0]], &[0, 1], LvqRule::Lvq1)?;
/// lvq.step(&[1.0], 1, 0.5)?; // the nearest unit has the wrong class
/// assert_eq!(lvq.weights().as_slice(), [-0.5, 4.0]);
/// # Ok::<(), perceptra_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum LvqRule {
    /// Kohonen's rule: the nearest unit moves towards a sample of its class, and away from any
    /// other.
    Lvq1,
    /// After Sato and Yamada: the nearest unit of the right class moves closer and the nearest of
    /// a wrong one away, most of all for samples near the boundary between the two.
    #[default]
    Generalized,
}

impl LvqRule {
    const ALL: [Self; 2] = [Self::Lvq1, Self::Generalized];

    fn name(self) -> &'static str {
        match self {
            Self::Lvq1 => "lvq1",
            Self::Generalized => "generalized",
        }
    }
}

impl<T: Real> Lvq<T> {
    /// Starts a classifier with this many units for each class.
    pub fn builder(units_per_class: usize) -> LvqBuilder<T> {
        LvqBuilder::new(units_per_class)
    }

    /// A classifier with a unit of each label at each point, whose [`step`](Self::step) follows
    /// `rule`.
    pub fn from_rows<'a>(
        weights: impl IntoBatch<'a, T>,
        labels: &[usize],
        rule: LvqRule,
    ) -> Result<Self> {
        let codebook = Codebook::new(&weights.into_batch()?)?;
        check::size("labels, one for each unit", codebook.units(), labels.len())?;
        Ok(Self { codebook, labels: labels.to_vec(), rule })
    }

    crate::codebook::shared_methods!();

    /// The class of each unit.
    pub fn labels(&self) -> &[usize] {
        &self.labels
    }

    /// The class of the unit nearest to the sample.
    pub fn predict(&self, sample: &[T]) -> Result<usize> {
        Ok(self.labels[self.codebook.predict(sample)?])
    }

    /// [`predict`](Self::predict) for each sample.
    pub fn predict_batch<'a>(&self, samples: impl IntoBatch<'a, T>) -> Result<Vec<usize>> {
        let winners = self.codebook.predict_batch(&samples.into_batch()?)?;
        Ok(winners.into_iter().map(|unit| self.labels[unit]).collect())
    }

    /// Learns from one sample at a rate above 0 and at most 1, and returns the class that it
    /// would have predicted.
    pub fn step(&mut self, sample: &[T], label: usize, rate: f64) -> Result<usize> {
        self.codebook.check_sample(sample)?;
        check_rate(rate)?;
        if !self.labels.contains(&label) {
            return Err(Error::invalid(format!("no unit has the label {label}")));
        }
        self.learn(sample, label, rate, &mut [self.codebook.scratch(), self.codebook.scratch()])
    }

    fn learn(
        &mut self,
        sample: &[T],
        label: usize,
        rate: f64,
        [scratch, spare]: &mut [Vec<T>; 2],
    ) -> Result<usize> {
        let distances = self.codebook.measure(sample, scratch);
        let winner = lowest(distances);
        let (pulled, pushed) = match self.rule {
            LvqRule::Lvq1 if self.labels[winner] == label => (Some((winner, rate)), None),
            LvqRule::Lvq1 => (None, Some((winner, rate))),
            LvqRule::Generalized => {
                let (others, own) = (distances, &mut spare[..self.labels.len()]);
                for ((other, own), &unit) in others.iter_mut().zip(&mut *own).zip(&self.labels) {
                    (*own, *other) =
                        if unit == label { (*other, T::INFINITY) } else { (T::INFINITY, *other) };
                }
                let (right, wrong) = (Match::best(own), Match::best(others));
                let [pull, push] = generalized_rates(right, wrong).map(|factor| factor * rate);
                (Some((right.unit, pull)), Some((wrong.unit, push)))
            }
        };
        if let Some((unit, rate)) = pushed {
            self.codebook.check_push(sample, unit, T::of(rate))?;
            self.codebook.pull(sample, unit, &[T::of(-rate)]);
        }
        if let Some((unit, rate)) = pulled {
            self.codebook.pull(sample, unit, &[T::of(rate)]);
        }
        Ok(self.labels[winner])
    }
}

/// The fractions of the rate at which the right unit is pulled and the wrong one pushed.
///
/// They descend `tanh(STEEPNESS · μ)`, where `μ = (d⁺ - d⁻) / (d⁺ + d⁻)` is negative for a sample
/// that is classified rightly. The gradient is multiplied by `d⁺ + d⁻`, to suit data of any scale.
fn generalized_rates<T: Real>(right: Match<T>, wrong: Match<T>) -> [f64; 2] {
    const STEEPNESS: f64 = 3.0;
    let (right, wrong) = (right.squared_distance.as_f64(), wrong.squared_distance.as_f64());
    if right == 0.0 {
        return [0.0; 2];
    }
    let closeness = right / (right + wrong);
    let loss = ComplexField::tanh(STEEPNESS * (2.0 * closeness - 1.0));
    [1.0 - closeness, closeness].map(|share| share * (1.0 - loss * loss))
}

/// The tensors `weights` and `labels`, with a row for each unit, and the setting `rule`: `lvq1`
/// or `generalized`.
impl<T: Real> Persist for Lvq<T> {
    const KIND: &str = "lvq";

    fn write(&self, record: &mut Record) -> Result<()> {
        self.codebook.write(record);
        let labels: Vec<u64> = self.labels.iter().map(|&label| label as u64).collect();
        record.put_vector("labels", &labels);
        record.put("rule", self.rule.name());
        Ok(())
    }

    fn read(record: &mut Record) -> Result<Self> {
        let name: alloc::string::String = record.take("rule")?;
        let rule = LvqRule::ALL.into_iter().find(|rule| rule.name() == name);
        let rule = rule.ok_or_else(|| Error::format(format!("`rule` cannot be {name:?}")))?;
        let labels = record.take_vector::<u64>("labels")?.into_iter().map(usize::try_from);
        let labels: Result<Vec<_>, _> = labels.collect();
        let labels = labels.map_err(|_| Error::format("a label is too large for this machine"))?;
        Self::from_rows(Codebook::read_weights(record)?, &labels, rule)
    }
}
