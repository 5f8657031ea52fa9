//! A last layer of few neurons and many inputs, as dot products.
//!
//! The general product gives each neuron a lane, so one neuron leaves all but one idle. With the
//! weights transposed, the inputs fill the lanes instead.

use perceptra_core::grid::{Grid, View, ViewMut};
use perceptra_core::product::transpose;
use perceptra_core::simd::{self, prelude::*};
use perceptra_core::{Real, kernel};

use super::Dense;

/// A copy of a layer's parameters with a row for each neuron: its weights, then its bias.
#[derive(Clone, Debug)]
pub(super) struct Head<T: Real>(Grid<T>);

impl<T: Real> Head<T> {
    /// The copy, if it would be quicker than `layer` itself.
    pub(super) fn new(layer: &Dense<T>) -> Option<Self> {
        let (inputs, neurons, lanes) = (layer.inputs(), layer.neurons(), simd::lane_count::<T>());
        // In half cycles: two loads for each vector of inputs, then the sum across the lanes.
        let per_neuron = 2 * (inputs / lanes + inputs % lanes) + 16;
        (neurons < lanes && neurons * per_neuron < inputs).then(|| {
            let mut head = Self(Grid::allocate(neurons, inputs + 1));
            head.update_from(layer);
            head
        })
    }

    pub(super) fn update_from(&mut self, layer: &Dense<T>) {
        transpose(self.0.view_mut(), layer.parameters.view());
    }

    /// `Wp + b` for one sample.
    #[inline(always)]
    pub(super) fn net_input<S: Simd>(&self, simd: S, sums: &mut [T], input: &[T]) {
        for neuron in 0..self.0.rows() {
            let parameters = self.0.row(neuron);
            sums[neuron] = simd::dot(simd, input, parameters) + parameters[input.len()];
        }
    }
}

kernel! {
    /// `Wp + b` for each row of `inputs`.
    pub(super) fn net_inputs<T>(head: &Head<T>, sums: ViewMut<'_, T>, inputs: View<'_, T>) = |simd| {
        for row in 0..inputs.rows {
            head.net_input(simd, &mut sums.values[row * sums.stride..], inputs.row(row));
        }
    }
}
