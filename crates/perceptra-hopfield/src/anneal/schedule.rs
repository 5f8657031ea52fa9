//! The temperatures to anneal between, measured from the problem.

use alloc::vec::Vec;

use perceptra_core::nalgebra::ComplexField;

use super::network::{Lanes, Network, REPLICAS, flip_costs};

/// The first temperature, as a share of the root mean square cost of leaving a local minimum.
const HOT: f64 = 0.28;

/// The last temperature, as a share of the cost of the cheap ways out.
const COLD: f64 = 0.1;

/// The share of the ways out that count as cheap.
const CHEAP: f64 = 0.1;

/// About how many costs are looked at.
const SAMPLE: usize = 1 << 14;

/// A temperature that melts the local `minima`, and one at which they freeze.
///
/// The costs of single flips reflect what the weights alone do not: how far they cancel, and how
/// high the penalties stand between valid states.
pub(super) fn temperatures(
    network: &Network<f64>,
    minima: &[Lanes<f64>],
    rounding: &[f64],
) -> [f64; 2] {
    let mut costs = Vec::new();
    let stride = network.neurons().div_ceil(SAMPLE / REPLICAS).min(REPLICAS);
    // A huge field, the usual way to fix a variable, says nothing of the temperatures of the rest.
    for neuron in (0..network.neurons()).filter(|&neuron| !network.is_fixed(neuron)) {
        let sampled = flip_costs(network, minima, neuron).into_iter().step_by(stride);
        costs.extend(sampled.filter(|&cost| cost > rounding[neuron]));
    }
    if costs.is_empty() {
        return [0.0; 2];
    }
    let mean_square = costs.iter().map(|cost| cost * cost).sum::<f64>() / costs.len() as f64;
    let cheap = (CHEAP * costs.len() as f64) as usize;
    let cheap = *costs.select_nth_unstable_by(cheap, f64::total_cmp).1;
    let hot = HOT * ComplexField::sqrt(mean_square);
    [hot, hot.min(COLD * cheap)]
}
