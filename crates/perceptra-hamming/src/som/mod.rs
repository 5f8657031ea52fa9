//! The self-organising map.

mod lattice;
mod rules;
mod start;
mod train;

use alloc::vec::Vec;

use perceptra_core::nalgebra::DMatrix;
use perceptra_core::{Batch, IntoBatch, Persist, Real, Record, Result, check};

use crate::codebook::{Codebook, Match};
use crate::schedule::check_rate;
use crate::winner::lowest;
use lattice::Lattice;
pub use train::{SomBuilder, SomReport, SomRule};

/// Kohonen's map: a rectangle of competing units in which the winner's neighbours learn too, so
/// that similar samples land near each other. Units are numbered row by row.
///
/// ```
/// use perceptra_hamming::SelfOrganizingMap;
///
/// let line: Vec<[f32; 1]> = (0..100).map(|i| [i as f32]).collect();
/// let (map, report) = SelfOrganizingMap::builder(1, 5).fit(&line)?;
/// assert_eq!(report.topographic_error, 0.0);
/// assert_eq!(map.locate(&[50.0])?, (0, 2));
/// # Ok::<(), perceptra_core::Error>(())
/// ```
#[doc(alias("SOM", "SOFM", "Kohonen map", "SelfOrganisingMap"))]
#[derive(Clone, Debug, PartialEq)]
pub struct SelfOrganizingMap<T: Real> {
    codebook: Codebook<T>,
    lattice: Lattice,
}

impl<T: Real> SelfOrganizingMap<T> {
    /// Starts a map of this size.
    pub fn builder(rows: usize, columns: usize) -> SomBuilder<T> {
        SomBuilder::new(Lattice { rows, columns })
    }

    /// A map of this size from a list of weights for each unit, in the order of their numbers.
    pub fn from_rows<'a>(
        rows: usize,
        columns: usize,
        weights: impl IntoBatch<'a, T>,
    ) -> Result<Self> {
        let (lattice, weights) = (Lattice { rows, columns }, weights.into_batch()?);
        check::size("weight vectors, one for each unit", lattice.checked_units()?, weights.len())?;
        Ok(Self { codebook: Codebook::new(&weights)?, lattice })
    }

    /// The height of the map.
    pub fn rows(&self) -> usize {
        self.lattice.rows
    }

    /// The width of the map.
    pub fn columns(&self) -> usize {
        self.lattice.columns
    }

    crate::codebook::shared_methods!();
    crate::codebook::clustering_methods!();

    /// The row and column of the unit nearest to the sample.
    pub fn locate(&self, sample: &[T]) -> Result<(usize, usize)> {
        Ok(self.lattice.position(self.predict(sample)?))
    }

    /// The fraction of the samples whose two nearest units do not touch, by a side or a corner.
    pub fn topographic_error<'a>(&self, samples: impl IntoBatch<'a, T>) -> Result<f64> {
        let samples = samples.into_batch()?;
        check::not_empty("the data", samples.len())?;
        self.codebook.check_batch(&samples)?;
        Ok(self.survey(&samples).1)
    }

    /// For each unit, the mean distance of its weights from those of the units that touch it.
    /// High values are the borders between clusters.
    #[doc(alias = "distance_map")]
    pub fn u_matrix(&self) -> DMatrix<T> {
        let weights = self.codebook.points();
        let distance = |a: usize, b: usize| {
            let squares = weights[a].iter().zip(&weights[b]).map(|(&a, &b)| (a - b) * (a - b));
            squares.fold(T::ZERO, |sum, square| sum + square).sqrt()
        };
        DMatrix::from_fn(self.rows(), self.columns(), |row, column| {
            let unit = row * self.columns() + column;
            let add = |(sum, count), other| (sum + distance(unit, other), count + T::ONE);
            let (sum, count) = self.lattice.neighbours(unit).fold((T::ZERO, T::ZERO), add);
            sum / count.max(T::ONE)
        })
    }

    /// Learns from one sample, and returns the winner. A unit at distance `d` from it on the map
    /// moves at `rate · exp(-d² / 2 radius²)`; the rate is above 0 and at most 1.
    pub fn step(&mut self, sample: &[T], rate: f64, radius: f64) -> Result<usize> {
        self.codebook.check_sample(sample)?;
        check_rate(rate)?;
        check::not_negative("radius", radius)?;
        Ok(self.learn_sample(sample, rate, radius, &mut self.scratch()))
    }

    /// The best match of each checked sample, and the topographic error.
    fn survey(&self, samples: &Batch<'_, T>) -> (Vec<Match<T>>, f64) {
        let judged = self.codebook.measure_each(samples, |distances| {
            let best = Match::best(distances);
            distances[best.unit] = T::INFINITY;
            (best, !self.lattice.touch(best.unit, lowest(distances)))
        });
        let torn = judged.iter().filter(|(_, torn)| *torn).count();
        (judged.into_iter().map(|(best, _)| best).collect(), torn as f64 / samples.len() as f64)
    }
}

/// The settings `rows` and `columns`, and the tensor `weights`, with a row for each unit.
impl<T: Real> Persist for SelfOrganizingMap<T> {
    const KIND: &str = "self-organizing-map";

    fn write(&self, record: &mut Record) -> Result<()> {
        record.put("rows", self.rows());
        record.put("columns", self.columns());
        self.codebook.write(record);
        Ok(())
    }

    fn read(record: &mut Record) -> Result<Self> {
        let weights = Codebook::read_weights(record)?;
        Self::from_rows(record.take("rows")?, record.take("columns")?, weights)
    }
}
