//! The view of the samples that lets the ordinary rule learn with a kernel.

use alloc::vec;
use alloc::vec::Vec;

use perceptra_core::grid::View;
use perceptra_core::{Batch, Real};

use crate::LinearModel;
use crate::kernels::Landmarks;

/// The samples in the dual form of the rule.
///
/// For `n` samples, a neuron has `2n` weights: how often each sample was added to it, and then
/// its net input for each sample. A mistake changes both linearly, so the ordinary rule keeps them
/// up to date, and a step without a mistake computes no kernel.
#[derive(Debug)]
pub(crate) struct Dual<'a, T: Real> {
    inputs: View<'a, T>,
    landmarks: Landmarks<T>,
    direction: Vec<T>,
}

impl<'a, T: Real> Dual<'a, T> {
    /// The `landmarks` are the `inputs` themselves.
    pub(crate) fn new(landmarks: Landmarks<T>, inputs: &'a Batch<'_, T>) -> Self {
        let direction = vec![T::ZERO; inputs.len() + landmarks.room()];
        Self { inputs: View::from_batch(inputs), landmarks, direction }
    }

    pub(crate) fn len(&self) -> usize {
        self.inputs.rows
    }

    #[inline(always)]
    pub(crate) fn net_input(&self, layer: &LinearModel<T>, neuron: usize, sample: usize) -> T {
        layer.weights.row(neuron)[self.len() + sample] + layer.bias[neuron]
    }

    pub(crate) fn direction(&mut self, sample: usize) -> &[T] {
        let (counts, similarities) = self.direction.split_at_mut(self.inputs.rows);
        counts.fill(T::ZERO);
        counts[sample] = T::ONE;
        self.landmarks.compare(self.inputs.row(sample), similarities);
        &self.direction[..2 * self.len()]
    }
}
