//! Layers of few neurons and many inputs, as dot products.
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
pub(super) struct Dots<T: Real> {
    neurons: Grid<T>,
    /// The general product is twice as quick on a batch as on one sample, so it is harder to beat.
    pub(super) suits_batches: bool,
}

impl<T: Real> Dots<T> {
    /// The copy, if it would be quicker than `layer` itself.
    pub(super) fn new(layer: &Dense<T>) -> Option<Self> {
        let (inputs, neurons, lanes) = (layer.inputs(), layer.neurons(), simd::lane_count::<T>());
        // In half cycles: two loads for each vector of inputs, then the sum across the lanes.
        let cost = neurons * (2 * (inputs / lanes + inputs % lanes) + 24);
        let general = inputs * neurons.div_ceil(lanes);
        (neurons < 2 * lanes && neurons != lanes && 2 * cost < 3 * general).then(|| {
            let mut dots = Self {
                neurons: Grid::allocate(neurons, inputs + 1),
                suits_batches: cost < general,
            };
            dots.update_from(layer);
            dots
        })
    }

    pub(super) fn update_from(&mut self, layer: &Dense<T>) {
        transpose(self.neurons.view_mut(), layer.parameters.view());
    }

    /// `Wp + b` for one sample.
    #[inline(always)]
    pub(super) fn net_input<S: Simd>(&self, simd: S, sums: &mut [T], input: &[T]) {
        for neuron in 0..self.neurons.rows() {
            let parameters = self.neurons.row(neuron);
            sums[neuron] = simd::dot(simd, input, parameters) + parameters[input.len()];
        }
    }
}

kernel! {
    /// `Wp + b` for each row of `inputs`.
    pub(super) fn net_inputs<T>(dots: &Dots<T>, sums: ViewMut<'_, T>, inputs: View<'_, T>) = |simd| {
        for row in 0..inputs.rows {
            dots.net_input(simd, &mut sums.values[row * sums.stride..], inputs.row(row));
        }
    }
}
