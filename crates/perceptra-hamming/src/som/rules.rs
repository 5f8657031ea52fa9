//! The two ways in which a map learns.

use alloc::vec;
use alloc::vec::Vec;

use perceptra_core::simd::add_scaled;
use perceptra_core::{Batch, Real, Result, check, kernel, parallel};

use super::SelfOrganizingMap;
use super::lattice::Gaussian;
use crate::winner::lowest;

/// What online steps reuse.
pub(super) struct Scratch<T> {
    distances: Vec<T>,
    gaussian: Gaussian<T>,
    rates: Vec<T>,
}

impl<T: Real> SelfOrganizingMap<T> {
    pub(super) fn scratch(&self) -> Scratch<T> {
        let distances = self.codebook.scratch();
        Scratch { distances, gaussian: Gaussian::default(), rates: Vec::new() }
    }

    /// Moves the winner and its neighbours towards a checked sample.
    pub(super) fn learn_sample(
        &mut self,
        sample: &[T],
        rate: f64,
        radius: f64,
        Scratch { distances, gaussian, rates }: &mut Scratch<T>,
    ) -> usize {
        let winner = lowest(self.codebook.measure(sample, distances));
        let (row, column) = self.lattice.position(winner);
        gaussian.set_radius(radius, self.lattice);
        let (rows, down) = gaussian.around(row, self.rows());
        let (columns, across) = gaussian.around(column, self.columns());
        // A rate for every unit from one corner of the neighbourhood to the other.
        rates.clear();
        rates.resize((rows.len() - 1) * self.columns() + columns.len(), T::ZERO);
        for (rates, &down) in rates.chunks_mut(self.columns()).zip(down) {
            let row_rate = T::of(rate) * down;
            rates.iter_mut().zip(across).for_each(|(rate, &across)| *rate = row_rate * across);
        }
        self.codebook.pull(sample, rows.start * self.columns() + columns.start, rates);
        winner
    }

    /// Moves each unit to the mean of the checked samples, each weighted by how near on the map
    /// its winner is.
    pub(super) fn learn_batch(&mut self, samples: &Batch<'_, T>, radius: f64) -> Result<()> {
        // For each unit, the sum of the samples that it wins, and then their number.
        let (inputs, width) = (self.inputs(), self.inputs() + 1);
        let mut sums = vec![0.0; check::fits::<f64>("the map", &[self.outputs(), width])?];
        for (sample, best) in samples.iter().zip(self.codebook.matches(samples)) {
            let sum = &mut sums[best.unit * width..][..width];
            sum.iter_mut().zip(sample).for_each(|(sum, value)| *sum += value.as_f64());
            sum[inputs] += 1.0;
        }
        let mut gaussian = Gaussian::default();
        gaussian.set_radius(radius, self.lattice);
        let sums = blur(&sums, width, self.columns(), &gaussian);
        let sums = blur(&sums, width * self.columns(), self.rows(), &gaussian);

        let mut mean = vec![T::ZERO; inputs];
        for (unit, sum) in sums.chunks_exact(width).enumerate() {
            if sum[inputs] > 0.0 {
                let scale = 1.0 / sum[inputs];
                mean.iter_mut().zip(sum).for_each(|(mean, sum)| *mean = T::of(sum * scale));
                self.codebook.set(unit, &mean);
            }
        }
        Ok(())
    }
}

/// Smooths cells of `width` values along lines of `len` cells.
fn blur(cells: &[f64], width: usize, len: usize, gaussian: &Gaussian<f64>) -> Vec<f64> {
    let mut blurred = vec![0.0; cells.len()];
    let work = cells.len().saturating_mul(gaussian.around(len / 2, len).1.len());
    parallel::for_each_chunk(&mut blurred, width, work, |cell, out| {
        let (places, heights) = gaussian.around(cell % len, len);
        add_weighted(out, heights, &cells[(cell - cell % len + places.start) * width..]);
    });
    blurred
}

kernel! {
    fn add_weighted(sum: &mut [f64], weights: &[f64], cells: &[f64]) = |simd| {
        for (&weight, cell) in weights.iter().zip(cells.chunks_exact(sum.len())) {
            add_scaled(simd, sum, weight, cell);
        }
    }
}
