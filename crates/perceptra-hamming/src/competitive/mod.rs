//! Clustering by competition.

mod conscience;
mod train;

use alloc::vec::Vec;

use perceptra_core::nalgebra::DMatrix;
use perceptra_core::{Batch, IntoBatch, Persist, Real, Record, Result};

use crate::codebook::Codebook;
use crate::schedule::check_rate;
use conscience::Conscience;
pub use train::{ClusterReport, CompetitiveLayerBuilder};

/// Units that find the centres of clusters: the one nearest to a sample moves towards it, by the
/// Kohonen rule `w += rate · (p - w)`.
///
/// A conscience favours units that hardly ever win, so that none stays dead.
///
/// ```
/// use perceptra_hamming::CompetitiveLayer;
///
/// let points = [[0.0, 0.1], [0.1, 0.0], [5.0, 5.1], [5.1, 5.0]];
/// let (layer, report) = CompetitiveLayer::builder(2).fit(&points)?;
/// assert_eq!(report.wins, [2, 2]);
/// assert_eq!(layer.predict(&[4.0, 4.0])?, layer.predict(&points[2])?);
/// # Ok::<(), perceptra_core::Error>(())
/// ```
#[doc(alias("Kohonen", "k-means", "vector quantization"))]
#[derive(Clone, Debug, PartialEq)]
pub struct CompetitiveLayer<T: Real> {
    codebook: Codebook<T>,
    conscience: Conscience<T>,
}

impl<T: Real> CompetitiveLayer<T> {
    /// Starts a layer of this many units.
    pub fn builder(units: usize) -> CompetitiveLayerBuilder<T> {
        CompetitiveLayerBuilder::new(units)
    }

    /// A layer with a unit at each of these points, and the default conscience.
    pub fn from_rows<'a>(weights: impl IntoBatch<'a, T>) -> Result<Self> {
        let codebook = Codebook::new(&weights.into_batch()?)?;
        let conscience = Conscience::new(codebook.units(), Conscience::<T>::DEFAULT_FLOOR)?;
        Ok(Self { codebook, conscience })
    }

    /// Replaces the [`conscience`](CompetitiveLayerBuilder::conscience) that
    /// [`step`](Self::step) uses, and forgets who has won so far.
    pub fn set_conscience(&mut self, conscience: f64) -> Result<()> {
        self.conscience = Conscience::new(self.outputs(), conscience)?;
        Ok(())
    }

    crate::codebook::shared_methods!();
    crate::codebook::clustering_methods!();

    /// Learns from one sample at a rate above 0 and at most 1, and returns the unit that moved.
    pub fn step(&mut self, sample: &[T], rate: f64) -> Result<usize> {
        self.codebook.check_sample(sample)?;
        check_rate(rate)?;
        Ok(self.learn(sample, rate, 0, &mut self.codebook.scratch()))
    }

    /// `epoch` is the number of samples that take turns, or 0 for a stream.
    fn learn(&mut self, sample: &[T], rate: f64, epoch: usize, scratch: &mut [T]) -> usize {
        let distances = self.codebook.measure(sample, scratch);
        let (winner, rate) = self.conscience.award(distances, rate, epoch);
        self.codebook.pull(sample, winner, &[rate]);
        winner
    }
}

/// The tensor `weights`, with a row for each unit; the setting `conscience`; and the tensor
/// `shares`, each unit's recent share of the wins.
impl<T: Real> Persist for CompetitiveLayer<T> {
    const KIND: &str = "competitive-layer";

    fn write(&self, record: &mut Record) -> Result<()> {
        self.codebook.write(record);
        self.conscience.write(record);
        Ok(())
    }

    fn read(record: &mut Record) -> Result<Self> {
        let codebook = Codebook::new(&Codebook::read_weights(record)?)?;
        Ok(Self { conscience: Conscience::read(record, codebook.units())?, codebook })
    }
}
