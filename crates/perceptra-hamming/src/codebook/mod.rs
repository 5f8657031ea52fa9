//! The weights of competing units, and the winner search that every learner here shares.

mod kernels;
mod methods;
mod seeding;

use alloc::vec::Vec;
use alloc::{format, vec};
use core::fmt;

use perceptra_core::grid::{Grid, View, ViewMut};
use perceptra_core::nalgebra::ComplexField;
use perceptra_core::{Batch, Error, Real, Record, Result, check, parallel};

use crate::winner::lowest;
use kernels::{PANEL, all_within};
pub(crate) use methods::{clustering_methods, shared_methods};

/// A weight vector for each unit. No squared distance to a checked sample can overflow.
#[derive(Clone, PartialEq)]
pub(crate) struct Codebook<T: Real> {
    /// A row for each panel of units.
    panels: Grid<T>,
    units: usize,
}

/// A sample's nearest unit.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Match<T> {
    pub(crate) unit: usize,
    pub(crate) squared_distance: T,
}

impl<T: Real> Codebook<T> {
    /// Units with these weights.
    pub(crate) fn new(weights: &Batch<'_, T>) -> Result<Self> {
        check::not_empty("the list of weights", weights.len())?;
        check_samples("the weights", weights)?;
        let mut codebook = Self::zeros(weights.len(), weights.width())?;
        weights.iter().enumerate().for_each(|(unit, weights)| codebook.set(unit, weights));
        Ok(codebook)
    }

    pub(crate) fn zeros(units: usize, inputs: usize) -> Result<Self> {
        let panels = Grid::zeros("the layer", units.div_ceil(PANEL), inputs.saturating_mul(PANEL))?;
        Ok(Self { panels, units })
    }

    pub(crate) fn units(&self) -> usize {
        self.units
    }

    pub(crate) fn inputs(&self) -> usize {
        self.panels.columns() / PANEL
    }

    /// The weights of one unit.
    pub(crate) fn unit(&self, unit: usize) -> impl Iterator<Item = T> {
        self.panels.row(unit / PANEL).chunks_exact(PANEL).map(move |line| line[unit % PANEL])
    }

    pub(crate) fn set(&mut self, unit: usize, weights: &[T]) {
        let lines = self.panels.row_mut(unit / PANEL).chunks_exact_mut(PANEL);
        lines.zip(weights).for_each(|(line, &weight)| line[unit % PANEL] = weight);
    }

    /// The weights of each unit.
    pub(crate) fn points(&self) -> Batch<'static, T> {
        let values = (0..self.units).flat_map(|unit| self.unit(unit)).collect();
        Batch::from_vec(values, self.inputs()).expect("every unit has a weight for each input")
    }

    /// Moves the units from `first` on towards a checked sample, each at its rate of at most 1.
    /// A negative rate needs [`check_push`](Self::check_push) first.
    pub(crate) fn pull(&mut self, sample: &[T], first: usize, rates: &[T]) {
        kernels::pull(&mut self.panels, sample, first, rates);
    }

    /// Fails if pushing `unit` away from `sample` at this rate would take it out of range.
    pub(crate) fn check_push(&self, sample: &[T], unit: usize, rate: T) -> Result<()> {
        let limit = largest_value(self.inputs());
        let stays = |(weight, &value): (T, &T)| (weight - rate * (value - weight)).abs() < limit;
        if self.unit(unit).zip(sample).all(stays) {
            return Ok(());
        }
        Err(Error::invalid(format!("unit {unit} would be pushed out of range; scale the data")))
    }

    /// Room for the distances of one sample, so that training does not allocate at each step.
    pub(crate) fn scratch(&self) -> Vec<T> {
        vec![T::ZERO; self.units.next_multiple_of(PANEL)]
    }

    /// The squared distance from a checked sample to each unit.
    pub(crate) fn measure<'s>(&self, sample: &[T], scratch: &'s mut [T]) -> &'s mut [T] {
        let out = ViewMut::from_flat(scratch, 1, self.units);
        kernels::measure(out, &self.panels, View::from_flat(sample, 1, sample.len()));
        &mut scratch[..self.units]
    }

    /// What `judge` makes of each checked sample's squared distances.
    pub(crate) fn measure_each<R: Send>(
        &self,
        samples: &Batch<'_, T>,
        judge: impl Fn(&mut [T]) -> R + Sync,
    ) -> Vec<R> {
        // A share's distances stay in the cache until they are judged.
        let share = ((1 << 16) / self.units).clamp(4, 64) / 4 * 4;
        let work = samples.len().saturating_mul(2 * self.panels.padded().len());
        let parts = parallel::map(samples.len().div_ceil(share), work, |part| {
            let rows = part * share..samples.len().min((part + 1) * share);
            let mut distances = Grid::allocate(rows.len(), self.units);
            let samples = View::from_batch(samples).slice_rows(rows);
            kernels::measure(distances.view_mut(), &self.panels, samples);
            (0..samples.rows).map(|row| judge(distances.row_mut(row))).collect::<Vec<_>>()
        });
        parts.into_iter().flatten().collect()
    }

    /// The nearest unit to each checked sample.
    pub(crate) fn matches(&self, samples: &Batch<'_, T>) -> Vec<Match<T>> {
        self.measure_each(samples, |distances| Match::best(distances))
    }

    pub(crate) fn check_sample(&self, sample: &[T]) -> Result<()> {
        check::size("values in the sample", self.inputs(), sample.len())?;
        if all_within(sample, largest_value(sample.len())) {
            return Ok(());
        }
        check::finite("the sample", sample)?;
        Err(too_large("the sample"))
    }

    pub(crate) fn check_batch(&self, samples: &Batch<'_, T>) -> Result<()> {
        check::size("values in a sample", self.inputs(), samples.width())?;
        check_samples("the samples", samples)
    }

    pub(crate) fn predict(&self, sample: &[T]) -> Result<usize> {
        self.check_sample(sample)?;
        Ok(lowest(self.measure(sample, &mut self.scratch())))
    }

    pub(crate) fn predict_batch(&self, samples: &Batch<'_, T>) -> Result<Vec<usize>> {
        self.check_batch(samples)?;
        Ok(self.measure_each(samples, |distances| lowest(distances)))
    }

    pub(crate) fn forward(&self, sample: &[T]) -> Result<Vec<T>> {
        self.check_sample(sample)?;
        Ok(roots(self.measure(sample, &mut self.scratch())))
    }

    pub(crate) fn forward_batch(&self, samples: &Batch<'_, T>) -> Result<Batch<'static, T>> {
        self.check_batch(samples)?;
        check::fits::<T>("the distances", &[samples.len(), self.units])?;
        Batch::from_vec(self.measure_each(samples, roots).concat(), self.units)
    }

    pub(crate) fn quantization_error(&self, samples: &Batch<'_, T>) -> Result<f64> {
        check::not_empty("the data", samples.len())?;
        self.check_batch(samples)?;
        Ok(self.summarise(&self.matches(samples)).0)
    }

    /// The mean distance of `matches`, and how many each unit won.
    pub(crate) fn summarise(&self, matches: &[Match<T>]) -> (f64, Vec<usize>) {
        let (mut total, mut wins) = (0.0, vec![0; self.units]);
        for best in matches {
            total += ComplexField::sqrt(best.squared_distance.as_f64());
            wins[best.unit] += 1;
        }
        (total / matches.len() as f64, wins)
    }

    pub(crate) fn write(&self, record: &mut Record) {
        record.put_tensor("weights", &[self.units, self.inputs()], self.points().into_vec());
    }

    pub(crate) fn read_weights(record: &mut Record) -> Result<Batch<'static, T>> {
        let ([_, inputs], values) = record.take_tensor("weights")?;
        Batch::from_vec(values, inputs)
    }
}

impl<T: Real> fmt::Debug for Codebook<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(&self.points()).finish()
    }
}

impl<T: Real> Match<T> {
    pub(crate) fn best(squared_distances: &[T]) -> Self {
        let unit = lowest(squared_distances);
        Self { unit, squared_distance: squared_distances[unit] }
    }
}

fn roots<T: Real>(squares: &mut [T]) -> Vec<T> {
    squares.iter().map(|square| square.sqrt()).collect()
}

/// There are samples, and their squared distances neither overflow nor all vanish.
pub(crate) fn check_training_data<T: Real>(samples: &Batch<'_, T>) -> Result<()> {
    check::not_empty("the data", samples.len())?;
    check_samples("the samples", samples)?;
    let (values, smallest) = (samples.as_flat(), T::MIN_POSITIVE.sqrt() / T::EPSILON);
    if all_within(values, smallest) && !all_within(values, T::ZERO) {
        return Err(Error::invalid("every value is too small to square; scale the data"));
    }
    Ok(())
}

fn check_samples<T: Real>(what: &'static str, samples: &Batch<'_, T>) -> Result<()> {
    if all_within(samples.as_flat(), largest_value(samples.width())) {
        return Ok(());
    }
    samples.check_finite(what)?;
    Err(too_large(what))
}

/// Two vectors within this bound are less than a quarter of `T::MAX` apart, when squared.
fn largest_value<T: Real>(inputs: usize) -> T {
    (T::MAX / T::of(16.0 * inputs as f64)).sqrt()
}

fn too_large(what: &str) -> Error {
    Error::invalid(format!("a value of {what} is too large to square; scale the data"))
}
