//! The first weights of a map: samples, laid out along their two principal axes.

use alloc::collections::BTreeSet;
use alloc::vec::Vec;

use perceptra_core::nalgebra::{DMatrix, DVector};
use perceptra_core::random::{Generator, SliceRandom};
use perceptra_core::{Batch, Real, Result};

use super::Lattice;
use crate::codebook::Codebook;

/// A map that starts in order does not twist, as one with random weights sometimes does.
pub(super) fn first_weights<T: Real>(
    samples: &Batch<'_, T>,
    lattice: Lattice,
    generator: &mut Generator,
) -> Result<Codebook<T>> {
    let Lattice { rows, columns } = lattice;
    let mut codebook = Codebook::zeros(rows * columns, samples.width())?;
    let picks = distinct_samples(samples, codebook.units(), generator);
    let value = |input: usize, pick: usize| samples[picks[pick]][input].as_f64();
    let [along, across] =
        principal_coordinates(DMatrix::from_fn(samples.width(), picks.len(), value));

    // The first axis runs along the longer side. Too few picks are used more than once.
    let mut order: Vec<usize> = (0..picks.len()).cycle().take(codebook.units()).collect();
    order.sort_by(|&a, &b| along[a].total_cmp(&along[b]));
    for (i, line) in order.chunks_mut(rows.min(columns)).enumerate() {
        line.sort_by(|&a, &b| across[a].total_cmp(&across[b]));
        for (j, &pick) in line.iter().enumerate() {
            let (row, column) = if rows >= columns { (i, j) } else { (j, i) };
            codebook.set(row * columns + column, &samples[picks[pick]]);
        }
    }
    Ok(codebook)
}

/// Up to `count` random samples, no two alike: the batch rule could never part equal units.
fn distinct_samples<T: Real>(
    samples: &Batch<'_, T>,
    count: usize,
    generator: &mut Generator,
) -> Vec<usize> {
    let mut indices: Vec<usize> = (0..samples.len()).collect();
    indices.shuffle(generator);
    let mut seen = BTreeSet::<Vec<u64>>::new();
    let bits = |sample: usize| samples[sample].iter().map(|x| x.as_f64().to_bits()).collect();
    indices.retain(|&sample| seen.len() < count && seen.insert(bits(sample)));
    indices
}

/// Where each column lies on the two axes of most variance, found roughly by power iteration.
fn principal_coordinates(mut points: DMatrix<f64>) -> [DVector<f64>; 2] {
    const ITERATIONS: usize = 8;
    let mean = points.column_mean();
    points.column_iter_mut().for_each(|mut point| point -= &mean);
    points /= points.amax().max(f64::MIN_POSITIVE);
    [(); 2].map(|()| {
        // The largest value left belongs to a point that is not at the mean, if any is not.
        let mut axis = points.column(points.iamax_full().1).into_owned();
        for _ in 0..ITERATIONS {
            axis = &points * points.tr_mul(&axis);
            axis.try_normalize_mut(0.0);
        }
        let coordinates = points.tr_mul(&axis);
        points.ger(-1.0, &axis, &coordinates, 1.0);
        coordinates
    })
}
