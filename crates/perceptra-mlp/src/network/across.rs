//! The batch forward pass with one sample in each lane.
//!
//! A layer narrower than a vector wastes lanes when each sample has a row. Here each neuron has a
//! row and the samples run along it, so no lane is idle.

use perceptra_activations::kernels;
use perceptra_core::grid::{View, ViewMut};
use perceptra_core::product::transpose;
use perceptra_core::simd::{self, MAX_LANES, prelude::*};
use perceptra_core::{Real, kernel};

use super::{Dense, LayerViews, Mlp};

/// A tile of sums: this many vectors of samples, for each of this many neurons.
const TILE_VECTORS: usize = 4;
const TILE_NEURONS: usize = 2;

/// The most samples in one pass.
pub(super) const SAMPLES: usize = TILE_VECTORS * MAX_LANES;

/// Wider networks have no lanes to gain, and their rows would not stay in the L1 cache.
const WIDEST: usize = 64;

/// Up to this many inputs are moved one by one, rather than as squares that are mostly empty.
const FEW_INPUTS: usize = 4;

/// The length of each of the two buffers that [`forward`] needs.
pub(super) fn scratch_length<T: Real>(net: &Mlp<T>) -> usize {
    net.widest().next_multiple_of(TILE_NEURONS) * SAMPLES
}

/// The fewest samples for which this beats a row for each sample, by a count of half cycles; `None`
/// if it never does.
pub(super) fn fewest_samples<T: Real>(net: &Mlp<T>) -> Option<usize> {
    let hidden = &net.layers[..net.layers.len() - 1];
    // A microcontroller has neither the lanes nor the memory.
    let possible = !cfg!(target_os = "none") && net.widest() <= WIDEST;
    if !possible || !hidden.iter().all(|layer| layer.activation.is_elementwise()) {
        return None;
    }
    let lanes = simd::lane_count::<T>();
    let (mut by_rows, mut across) =
        (10, 5 * net.inputs().next_multiple_of(lanes) + 2 * lanes * net.outputs());
    for layer in &net.layers {
        let per_vector = layer.inputs() + 16;
        by_rows += per_vector * layer.neurons().div_ceil(lanes);
        across += per_vector * layer.neurons().next_multiple_of(TILE_NEURONS);
    }
    (across < by_rows * lanes).then(|| (across * TILE_VECTORS).div_ceil(by_rows))
}

/// Runs up to [`SAMPLES`] `inputs` through the layers. It leaves out the last activation unless
/// that is elementwise.
pub(super) fn forward<T: Real>(
    net: &Mlp<T>,
    inputs: View<'_, T>,
    outputs: ViewMut<'_, T>,
    scratch: [&mut [T]; 2],
) {
    let [mut written, mut free] = scratch;
    let samples = inputs.rows;
    let columns =
        ViewMut { values: written, rows: inputs.columns, columns: samples, stride: SAMPLES };
    if inputs.columns <= FEW_INPUTS && inputs.stride == inputs.columns {
        deal(columns.values, &inputs.values[..samples * inputs.columns], inputs.columns);
    } else {
        transpose(columns, inputs);
    }
    for layer in &net.layers {
        net_inputs(free, layer, written, samples);
        if layer.activation.is_elementwise() {
            let sums =
                ViewMut { values: free, rows: layer.neurons(), columns: samples, stride: SAMPLES };
            kernels::forward(&layer.activation, sums);
        }
        (written, free) = (free, written);
    }
    for (neuron, row) in written.chunks_exact(SAMPLES).take(outputs.columns).enumerate() {
        if outputs.stride == 1 {
            outputs.values[..samples].copy_from_slice(&row[..samples]);
        } else {
            let column = outputs.values[neuron..].iter_mut().step_by(outputs.stride);
            column.zip(&row[..samples]).for_each(|(output, &value)| *output = value);
        }
    }
}

/// Deals each sample's `width` values out to as many rows.
fn deal<T: Real>(rows: &mut [T], samples: &[T], width: usize) {
    // With a constant width, the compiler turns the loop into shuffles.
    fn deal_of<T: Real, const WIDTH: usize>(rows: &mut [T], samples: &[T]) {
        let rows = &mut rows.as_chunks_mut::<SAMPLES>().0[..WIDTH];
        for (at, sample) in samples.as_chunks::<WIDTH>().0.iter().take(SAMPLES).enumerate() {
            (0..WIDTH).for_each(|row| rows[row][at] = sample[row]);
        }
    }
    match width {
        1 => deal_of::<T, 1>(rows, samples),
        2 => deal_of::<T, 2>(rows, samples),
        3 => deal_of::<T, 3>(rows, samples),
        _ => deal_of::<T, FEW_INPUTS>(rows, samples),
    }
}

kernel! {
    /// `sums = W · inputs + b`, where both have rows of [`SAMPLES`].
    fn net_inputs<T>(sums: &mut [T], layer: &Dense<T>, inputs: &[T], samples: usize) =
        |simd| tiles(simd, sums, layer, inputs, samples)
}

#[inline(always)]
fn tiles<S: Simd, T: Real>(simd: S, out: &mut [T], layer: &Dense<T>, inputs: &[T], samples: usize) {
    let (weights, bias) = (layer.parameters.weight_rows(), layer.parameters.bias_row());
    let inputs = &inputs.as_chunks::<SAMPLES>().0[..weights.rows];
    let out = out.as_chunks_mut::<SAMPLES>().0;
    let span = TILE_VECTORS * lanes::<T, S>();
    for first in (0..SAMPLES / span).map(|tile| tile * span).take_while(|&first| first < samples) {
        // A last, odd neuron is paired with the padding.
        for top in (0..weights.columns).step_by(TILE_NEURONS) {
            let mut sums = [[splat(simd, T::ZERO); TILE_VECTORS]; TILE_NEURONS];
            for i in 0..TILE_NEURONS {
                sums[i] = [splat(simd, bias[top + i]); TILE_VECTORS];
            }
            for (k, row) in inputs.iter().enumerate() {
                let weights = &weights.values[k * weights.stride + top..][..TILE_NEURONS];
                for i in 0..TILE_NEURONS {
                    for j in 0..TILE_VECTORS {
                        sums[i][j] = load(simd, &row[first..], j)
                            .mul_add(splat(simd, weights[i]), sums[i][j]);
                    }
                }
            }
            for i in 0..TILE_NEURONS {
                for j in 0..TILE_VECTORS {
                    store(sums[i][j], &mut out[top + i][first..], j);
                }
            }
        }
    }
}
