//! How patterns become weights.

use alloc::vec;
use alloc::vec::Vec;
use core::fmt;

use perceptra_core::grid::Grid;
use perceptra_core::{Real, kernel, simd};

use crate::span::{Span, add_outer_products};

/// How a [`HopfieldMemory`](crate::HopfieldMemory) of `N` neurons turns patterns into weights.
///
/// ```
/// use perceptra_hopfield::{HopfieldMemory, StorageRule};
///
/// let (memory, _) = HopfieldMemory::builder(2).rule(StorageRule::Hebb).fit(&[[1.0, -1.0]])?;
/// assert_eq!(memory.weights().as_slice(), [0.0, -0.5, -0.5, 0.0]);
/// # Ok::<(), perceptra_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum StorageRule {
    /// The sum of the patterns' outer products. It holds about `0.138 N` random patterns, with a
    /// few wrong bits, and hardly any that resemble each other.
    Hebb,
    /// Hebb's rule, less what the weights already say of each pattern. It holds about
    /// `N / sqrt(2 ln N)` random patterns, and depends on their order.
    Storkey,
    /// The projector onto the patterns' span. Every pattern is stable, however correlated, but the
    /// basins shrink to nothing as the number of independent patterns nears `N`.
    #[default]
    #[doc(alias = "pseudoinverse")]
    Projection,
}

impl StorageRule {
    /// Every rule.
    pub const ALL: [Self; 3] = [Self::Hebb, Self::Storkey, Self::Projection];

    /// What the held weights are divided by to give the textbook's. Hebb's are held as whole
    /// numbers, so that a field of zero is exactly zero.
    pub(super) fn divisor(self, neurons: usize) -> f64 {
        if self == Self::Hebb { neurons as f64 } else { 1.0 }
    }

    /// Adds the bipolar `patterns`, which lie one after another, to `weights`.
    pub(super) fn add<T: Real>(self, weights: &mut Grid<T>, span: &mut Span, patterns: &[T]) {
        let neurons = weights.rows();
        let each = patterns.chunks_exact(neurons);
        match self {
            Self::Hebb => add_outer_products(weights, patterns),
            Self::Storkey => each.for_each(|pattern| add_by_storkey(weights, pattern)),
            Self::Projection => {
                let widen = |pattern: &[T]| pattern.iter().map(|value| value.as_f64()).collect();
                let directions: Vec<T> = span.extend(each.map(widen));
                add_outer_products(weights, &directions);
            }
        }
        (0..neurons).for_each(|neuron| weights.row_mut(neuron)[neuron] = T::ZERO);
    }
}

impl fmt::Display for StorageRule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Hebb => "Hebb",
            Self::Storkey => "Storkey",
            Self::Projection => "projection",
        })
    }
}

kernel! {
    /// Storkey's rule adds `(ξᵢξⱼ - ξᵢhⱼᵢ - hᵢⱼξⱼ) / N`, where `hᵢⱼ = hᵢ - wᵢⱼξⱼ` is the field at
    /// `i` without `j`. That is `2wᵢⱼ/N + ξᵢvⱼ + vᵢξⱼ`, with `v = (ξ/2 - h) / N`.
    fn add_by_storkey<T>(weights: &mut Grid<T>, pattern: &[T]) = |token| {
        let neurons = pattern.len() as T;
        let mut v = vec![0.0; pattern.len()];
        for i in 0..pattern.len() {
            v[i] = (pattern[i] / 2.0 - simd::dot(token, weights.row(i), pattern)) / neurons;
        }
        let growth = 1.0 + 2.0 / neurons;
        for i in 0..pattern.len() {
            let (row, pattern_i, v_i) = (weights.row_mut(i), pattern[i], v[i]);
            for ((weight, pattern_j), v_j) in row.iter_mut().zip(pattern).zip(&v) {
                *weight = growth * *weight + (pattern_i * v_j + v_i * pattern_j);
            }
            row[i] = 0.0;
        }
    }
}
