//! First weights that are spread over the data.

use alloc::vec;
use alloc::vec::Vec;

use perceptra_core::random::{Generator, RngExt, SliceRandom};
use perceptra_core::{Batch, Real, Result};

use super::{Codebook, Match};

/// Candidates for each unit. They are measured together, as one panel.
const CANDIDATES: usize = 16;

/// Units that are placed beyond those asked for, and then merged away. Without them, a unit at
/// the rim of a large cluster draws a second one there, and a small cluster goes without.
const SPARES: usize = 3;

impl<T: Real> Codebook<T> {
    /// Units near the centres of the clusters in checked samples, which are at least as many.
    pub(crate) fn spread_over(
        samples: &Batch<'_, T>,
        units: usize,
        generator: &mut Generator,
    ) -> Result<Self> {
        // Each unit takes a pass over the samples, so large data are thinned first.
        let mut indices: Vec<usize> = (0..samples.len()).collect();
        let pool = samples.select(indices.partial_shuffle(generator, 2000 + 16 * units).0)?;
        let mut codebook = Self::k_means_plus_plus(&pool, units + SPARES, generator)?;
        // At the rate 1 / n, a unit ends at the mean of its n samples.
        let mut sizes = vec![0.0; codebook.units];
        for (sample, Match { unit, .. }) in pool.iter().zip(codebook.matches(&pool)) {
            sizes[unit] += 1.0;
            codebook.pull(sample, unit, &[T::of(1.0 / sizes[unit])]);
        }
        (0..SPARES).for_each(|_| codebook.merge_closest(&mut sizes));
        Self::new(&codebook.points().slice(0..units)?)
    }

    /// Of the first `sizes.len()` units, joins the two whose union adds the least squared error
    /// (Ward's criterion), and moves the last into the gap.
    fn merge_closest(&mut self, sizes: &mut Vec<f64>) {
        let (weights, mut scratch) = (self.points(), self.scratch());
        let share = |a: usize, b: usize| sizes[b] / (sizes[a] + sizes[b]).max(1.0);
        let (mut least, mut kept, mut gone) = (f64::INFINITY, 0, 1);
        for b in 1..sizes.len() {
            for (a, distance) in self.measure(&weights[b], &mut scratch)[..b].iter().enumerate() {
                let cost = sizes[a] * share(a, b) * distance.as_f64();
                if cost < least {
                    (least, kept, gone) = (cost, a, b);
                }
            }
        }
        self.pull(&weights[gone], kept, &[T::of(share(kept, gone))]);
        self.set(gone, &weights[sizes.len() - 1]);
        sizes[kept] += sizes.swap_remove(gone);
    }

    /// Puts each unit in turn on the sample that brings the pool closest to a unit, of a few that
    /// are drawn in proportion to their squared distance from the earlier units.
    fn k_means_plus_plus(
        pool: &Batch<'_, T>,
        units: usize,
        generator: &mut Generator,
    ) -> Result<Self> {
        let mut codebook = Self::zeros(units, pool.width())?;
        let mut candidates = Self::zeros(CANDIDATES, pool.width())?;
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
                .measure_each(pool, |to| core::array::from_fn(|i| to[i].as_f64() * scale));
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
