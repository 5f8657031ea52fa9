//! First weights that are spread over the data: greedy k-means++.

use alloc::vec;
use alloc::vec::Vec;

use perceptra_core::random::{Generator, RngExt, SliceRandom};
use perceptra_core::{Batch, Real, Result};

use super::Codebook;

/// Candidates for each unit. They are measured together, as one panel.
const CANDIDATES: usize = 16;

impl<T: Real> Codebook<T> {
    /// Puts each unit in turn on the sample that brings the data closest to a unit, of a few
    /// that are drawn in proportion to their squared distance from the earlier units.
    pub(crate) fn spread_over(
        samples: &Batch<'_, T>,
        units: usize,
        generator: &mut Generator,
    ) -> Result<Self> {
        let mut codebook = Self::zeros(units, samples.width())?;
        let mut candidates = Self::zeros(CANDIDATES, samples.width())?;
        // Each unit takes a pass over the samples, so large data are thinned first.
        let mut indices: Vec<usize> = (0..samples.len()).collect();
        let pool = samples.select(indices.partial_shuffle(generator, 2000 + 16 * units).0)?;
        // Squared distances to the nearest unit, as fractions of the pool so that sums stay finite.
        let scale = 1.0 / pool.len() as f64;
        let mut gaps = vec![f64::INFINITY; pool.len()];
        for unit in 0..units {
            let drawn = match unit {
                0 => [0; CANDIDATES],
                _ => draw_in_proportion(&gaps, generator),
            };
            drawn.iter().enumerate().for_each(|(i, &sample)| candidates.set(i, &pool[sample]));
            let offers: Vec<[f64; CANDIDATES]> = candidates
                .measure_each(&pool, |to| core::array::from_fn(|i| to[i].as_f64() * scale));
            let mut totals = [0.0; CANDIDATES];
            for (offer, &gap) in offers.iter().zip(&gaps) {
                totals.iter_mut().zip(offer).for_each(|(total, offer)| *total += offer.min(gap));
            }
            let best = super::lowest(&totals);
            gaps.iter_mut().zip(&offers).for_each(|(gap, offer)| *gap = gap.min(offer[best]));
            codebook.set(unit, &pool[drawn[best]]);
        }
        Ok(codebook)
    }
}

fn draw_in_proportion(weights: &[f64], generator: &mut Generator) -> [usize; CANDIDATES] {
    let mut total = 0.0;
    let mut add = |weight: &f64| {
        total += weight;
        total
    };
    let running: Vec<f64> = weights.iter().map(&mut add).collect();
    core::array::from_fn(|_| {
        let target = total * generator.random::<f64>();
        running.partition_point(|&sum| sum <= target).min(weights.len() - 1)
    })
}
