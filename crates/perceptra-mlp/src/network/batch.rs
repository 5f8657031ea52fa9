//! The forward pass for many samples, a cache-sized chunk at a time.

use alloc::vec::Vec;
use core::sync::atomic::{AtomicBool, Ordering::Relaxed};

use perceptra_activations::kernels;
use perceptra_core::grid::{Grid, View, ViewMut};
use perceptra_core::product::{Start, multiply};
use perceptra_core::{Batch, Real, Result, check, parallel};

use super::dots::{self, Dots};
use super::{Dense, Direction, LayerViews, Mlp, across, single};

/// How a network's batches are run, and the room for a chunk of them.
#[derive(Clone, Debug)]
pub(super) struct Plan<T: Real> {
    chunk: usize,
    /// Two halves, which layers write in turn.
    rows: Grid<T>,
    /// The same for [`across`], with the fewest samples that should go that way.
    across: Option<(Grid<T>, usize)>,
    /// Two rows for one sample.
    single: Grid<T>,
    /// For each layer.
    pub(super) dots: Vec<Option<Dots<T>>>,
}

impl<T: Real> Plan<T> {
    /// For batches of up to this many `samples`.
    pub(super) fn new(net: &Mlp<T>, samples: usize) -> Self {
        let scaled = net.input_scaling().map_or(0, |scaling| scaling.width());
        let width = net.layers.iter().map(Dense::neurons).fold(scaled, usize::max);
        let chunk = samples.clamp(1, chunk_rows::<T>(net.parameter_count(), width));
        let fewest = across::fewest_samples(net).filter(|&fewest| fewest <= samples);
        let across = fewest.map(|fewest| (Grid::allocate(2, across::scratch_length(net)), fewest));
        let dots = net.layers.iter().map(Dots::new).collect();
        let (rows, single) = (Grid::allocate(2 * chunk, width), Grid::allocate(2, net.widest()));
        Self { chunk, rows, across, single, dots }
    }

    /// The outputs for one sample.
    #[inline]
    pub(super) fn forward_one(&mut self, net: &Mlp<T>, input: &[T]) -> Result<&[T]> {
        single::forward(net, &self.dots, input, self.single.padded_mut())
    }

    /// Writes the outputs for `inputs`, on this thread.
    pub(super) fn forward(
        &mut self,
        net: &Mlp<T>,
        inputs: &Batch<'_, T>,
        outputs: &mut [T],
    ) -> Result<()> {
        let rows = View::from_batch(inputs);
        check_sizes(net, rows, outputs)?;
        if self.run(net, rows, rows.rows, outputs) {
            Ok(())
        } else {
            inputs.check_finite("the inputs")
        }
    }

    /// Returns whether `inputs` are finite. They are part of a batch of `total` samples, which
    /// alone chooses the method: results must not depend on how threads share the batch.
    fn run(&mut self, net: &Mlp<T>, inputs: View<'_, T>, total: usize, outputs: &mut [T]) -> bool {
        let width = net.outputs();
        if is_too_small(net, total) {
            return inputs.iter().zip(outputs.chunks_mut(width)).all(|(input, output)| {
                self.forward_one(net, input).map(|values| output.copy_from_slice(values)).is_ok()
            });
        }
        let by_lanes = self.across.as_ref().is_some_and(|&(_, fewest)| total >= fewest);
        let chunk = if by_lanes { self.chunk.min(across::SAMPLES) } else { self.chunk };
        outputs.chunks_mut(chunk * width).enumerate().all(|(index, outputs)| {
            let rows = index * chunk..inputs.rows.min((index + 1) * chunk);
            let outputs = ViewMut::from_flat(outputs, rows.len(), width);
            self.run_chunk(net, inputs.slice_rows(rows), outputs, by_lanes)
        })
    }

    fn run_chunk(
        &mut self,
        net: &Mlp<T>,
        inputs: View<'_, T>,
        mut outputs: ViewMut<'_, T>,
        by_lanes: bool,
    ) -> bool {
        let [mut written, mut free] = halves(&mut self.rows);
        let rows = inputs.rows;
        let finite = || check::all_finite(&inputs.values[..rows * inputs.columns]);
        if (by_lanes || net.input_scaling.is_some()) && !finite() {
            return false;
        }
        // The caller's inputs until something has been written; then `written`, with this stride.
        let (mut unscaled, mut stride) = (Some(inputs), 0);
        if let Some(scaling) = &net.input_scaling {
            let mut scaled = ViewMut::in_scratch(written, rows, inputs.columns);
            scaled.copy_from(inputs);
            (unscaled, stride) = (None, scaled.stride);
            scaling.convert(Direction::In, scaled);
        }
        if let (true, Some((buffers, _))) = (by_lanes, &mut self.across) {
            let input = unscaled.unwrap_or(View { values: written, stride, ..inputs });
            let last = net.last_layer();
            if last.activation.is_elementwise() && net.output_scaling.is_none() {
                across::forward(net, input, outputs, halves(buffers));
                return true;
            }
            let mut sums = ViewMut::in_scratch(free, rows, last.neurons());
            across::forward(net, input, sums.reborrow(), halves(buffers));
            stride = sums.stride;
            if !last.activation.is_elementwise() {
                kernels::forward(&last.activation, sums);
            }
            written = free;
        } else {
            for (layer, dots) in net.layers.iter().zip(&self.dots) {
                let input = unscaled.unwrap_or(View {
                    values: written,
                    rows,
                    columns: layer.inputs(),
                    stride,
                });
                let mut sums = ViewMut::in_scratch(free, rows, layer.neurons());
                let (weights, bias) = (layer.parameters.weight_rows(), layer.parameters.bias_row());
                match dots {
                    Some(dots) if dots.suits_batches => {
                        dots::net_inputs(dots, sums.reborrow(), input);
                    }
                    _ => multiply(sums.reborrow(), Start::Row(bias), input, weights),
                }
                // A bad input spoils every sum of its sample, so one sum vouches for all inputs.
                let spoilt = || sums.as_view().iter().any(|sample| !sample[0].is_finite());
                if unscaled.take().is_some() && spoilt() && !finite() {
                    return false;
                }
                stride = sums.stride;
                kernels::forward(&layer.activation, sums);
                (written, free) = (free, written);
            }
        }
        let mut results = ViewMut { values: written, rows, columns: net.outputs(), stride };
        if let Some(scaling) = &net.output_scaling {
            scaling.convert(Direction::Out, results.reborrow());
        }
        outputs.copy_from(results.as_view());
        true
    }
}

/// Samples in a chunk. It shares the cache that holds the weights; if none does, it is long enough
/// to repay fetching them.
fn chunk_rows<T>(parameters: usize, width: usize) -> usize {
    const KIB: usize = 1024;
    let rows_in = |bytes: usize| bytes.div_ceil(width * size_of::<T>());
    match parameters.saturating_mul(size_of::<T>()) / KIB {
        // Memory is scarce on a microcontroller, and there is no cache to suit.
        _ if cfg!(target_os = "none") => 2,
        ..32 => rows_in(128 * KIB).next_multiple_of(24).min(across::SAMPLES),
        32..256 => rows_in(128 * KIB).next_multiple_of(24).min(256),
        _ => rows_in(16 * KIB * KIB).min(256),
    }
}

/// Whether so few `samples` are quicker one by one, because setting up a layer's product would
/// take longer than its arithmetic.
fn is_too_small<T: Real>(net: &Mlp<T>, samples: usize) -> bool {
    samples == 1 || (samples <= 3 && samples * net.parameter_count() < 2000 * net.layers.len())
}

fn check_sizes<T: Real>(net: &Mlp<T>, inputs: View<'_, T>, outputs: &[T]) -> Result<()> {
    check::size("values in each input", net.inputs(), inputs.columns)?;
    check::size("values in the outputs", inputs.rows.saturating_mul(net.outputs()), outputs.len())
}

/// Writes the outputs for `inputs`, with a plan for each of as many threads as the work deserves.
pub(super) fn forward_once<T: Real>(
    net: &Mlp<T>,
    inputs: &Batch<'_, T>,
    outputs: &mut [T],
) -> Result<()> {
    let all = View::from_batch(inputs);
    check_sizes(net, all, outputs)?;
    let work = all.rows.saturating_mul(net.parameter_count());
    let share = all.rows.div_ceil(parallel::threads(work)).max(1);
    let finite = AtomicBool::new(true);
    parallel::for_each_chunk(outputs, share * net.outputs(), work, |index, outputs| {
        let rows = all.slice_rows(index * share..all.rows.min((index + 1) * share));
        if !Plan::new(net, all.rows).run(net, rows, all.rows, outputs) {
            finite.store(false, Relaxed);
        }
    });
    if finite.into_inner() { Ok(()) } else { inputs.check_finite("the inputs") }
}

fn halves<T: Real>(grid: &mut Grid<T>) -> [&mut [T]; 2] {
    let values = grid.padded_mut();
    values.split_at_mut(values.len() / 2).into()
}
