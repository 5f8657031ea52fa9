//! Choosing among recipes by their error on rows that are held out.

use alloc::vec;
use alloc::vec::Vec;

use perceptra_core::{Real, Result};
use perceptra_data::{Folds, Split};
use perceptra_mlp::Mlp;

use super::train::{Answers, Data};

impl<T: Real> Data<'_, T> {
    /// One held-out quarter or, if that is few rows, two or all four.
    pub(super) fn trial_splits(&self, seed: u64) -> Result<Vec<Split>> {
        let rows = self.inputs.len();
        let folds = match &self.answers {
            Answers::Classes { classes, .. } => Folds::stratified(classes, 4, seed)?,
            Answers::Values { .. } => Folds::random(rows, 4, seed)?,
        };
        let quarters = match rows {
            ..100 => 4,
            100..600 => 2,
            _ => 1,
        };
        Ok(folds.take(quarters).collect())
    }

    /// The error of each output for each sample, in probability or in scaled units, and weighted
    /// so that the squares add up as they should.
    pub(super) fn errors_of(&self, network: &Mlp<T>) -> Result<Vec<f64>> {
        let mut errors = Vec::new();
        for (row, outputs) in network.forward_batch(&self.inputs)?.iter().enumerate() {
            let weight = self.weights.as_ref().map_or(1.0, |all| all[row].sqrt().as_f64());
            let error = |(index, &output): (usize, &T)| match &self.answers {
                Answers::Classes { classes, .. } => {
                    output.as_f64() - f64::from(classes[row] == index)
                }
                Answers::Values { values, scaling } => {
                    ((output - values[row][index]) / scaling.scale()[index]).as_f64()
                }
            };
            errors.extend(outputs.iter().enumerate().map(|output| weight * error(output)));
        }
        Ok(errors)
    }
}

/// Picks `count` candidates one by one, each the one that most lowers the squared error of the
/// mean of those picked. A clear winner is picked every time, and equals are mixed.
pub(super) fn pick(errors: &[Vec<f64>], count: usize) -> Vec<usize> {
    let mut sums = vec![0.0; errors[0].len()];
    let mut next = || {
        let squared = |own: &Vec<f64>| {
            let total: f64 =
                own.iter().zip(&sums).map(|(own, sum)| (own + sum) * (own + sum)).sum();
            if total.is_nan() { f64::INFINITY } else { total }
        };
        let totals = errors.iter().map(squared).enumerate();
        let (best, _) = totals.min_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default();
        sums.iter_mut().zip(&errors[best]).for_each(|(sum, own)| *sum += own);
        best
    };
    let mut picks: Vec<usize> = (0..count).map(|_| next()).collect();
    picks.sort_unstable();
    picks
}
