//! The forward pass for many samples, a cache-sized chunk at a time.

use perceptra_activations::kernels;
use perceptra_core::grid::{Grid, View, ViewMut};
use perceptra_core::product::{Start, multiply};
use perceptra_core::{Batch, Real, Result, check, parallel};

use super::head::{self, Head};
use super::{Dense, Direction, LayerViews, Mlp, across};

/// How a network's batches are run, and the room for a chunk of them.
#[derive(Clone, Debug)]
pub(super) struct Plan<T: Real> {
    chunk: usize,
    /// Two halves, which layers write in turn.
    rows: Grid<T>,
    /// The same for [`across`], with the fewest samples that should go that way.
    across: Option<(Grid<T>, usize)>,
    pub(super) head: Option<Head<T>>,
}

impl<T: Real> Plan<T> {
    /// For batches of up to this many `samples`.
    pub(super) fn new(net: &Mlp<T>, samples: usize) -> Self {
        let scaled = net.input_scaling().map_or(0, |scaling| scaling.width());
        let width = net.layers.iter().map(Dense::neurons).fold(scaled, usize::max);
        let chunk = samples.clamp(1, chunk_rows(net));
        let fewest = across::fewest_samples(net).filter(|&fewest| fewest <= samples);
        let across = fewest.map(|fewest| (Grid::allocate(2, across::scratch_length(net)), fewest));
        Self {
            chunk,
            rows: Grid::allocate(2 * chunk, width),
            across,
            head: Head::new(net.last_layer()),
        }
    }
}

/// Samples in a chunk. A small network's chunk shares the L1 cache with its weights; a large one's
/// must repay fetching them.
fn chunk_rows<T: Real>(net: &Mlp<T>) -> usize {
    const MOST_VALUES: usize = 1 << 22;
    let rows = match net.parameter_count() * size_of::<T>() {
        // Memory is scarce on a microcontroller, and there is no cache to suit.
        _ if cfg!(target_os = "none") => 2,
        ..32_768 => across::SAMPLES,
        _ => 256,
    };
    rows.min(MOST_VALUES.div_ceil(net.widest()))
}

/// Fails unless `inputs` suit the network and `outputs` is just long enough for the results.
pub(super) fn check<T: Real>(net: &Mlp<T>, inputs: &Batch<'_, T>, outputs: &[T]) -> Result<()> {
    check::size("values in each input", net.inputs(), inputs.width())?;
    check::size(
        "values in the outputs",
        inputs.len().saturating_mul(net.outputs()),
        outputs.len(),
    )?;
    inputs.check_finite("the inputs")
}

/// Runs checked `inputs` on this thread. They are part of a batch of `total` samples, which alone
/// chooses the method: results must not depend on how threads share the batch.
pub(super) fn forward<T: Real>(
    net: &Mlp<T>,
    inputs: View<'_, T>,
    total: usize,
    outputs: &mut [T],
    plan: &mut Plan<T>,
) {
    let by_lanes = plan.across.as_ref().is_some_and(|&(_, fewest)| total >= fewest);
    let chunk = if by_lanes { plan.chunk.min(across::SAMPLES) } else { plan.chunk };
    let width = net.outputs();
    for (index, outputs) in outputs.chunks_mut(chunk * width).enumerate() {
        let rows = index * chunk..inputs.rows.min((index + 1) * chunk);
        let outputs = ViewMut::from_flat(outputs, rows.len(), width);
        forward_chunk(net, inputs.slice_rows(rows), outputs, plan, by_lanes);
    }
}

/// Checks and runs `inputs` with scratch of its own, on as many threads as the work deserves.
pub(super) fn forward_once<T: Real>(
    net: &Mlp<T>,
    inputs: &Batch<'_, T>,
    outputs: &mut [T],
) -> Result<()> {
    check(net, inputs, outputs)?;
    let (inputs, width) = (View::from_batch(inputs), net.outputs());
    let work = inputs.rows.saturating_mul(net.parameter_count());
    let share = inputs.rows.div_ceil(parallel::threads(work)).max(1);
    parallel::for_each_chunk(outputs, share * width, work, |index, outputs| {
        let rows = index * share..inputs.rows.min((index + 1) * share);
        forward(
            net,
            inputs.slice_rows(rows),
            inputs.rows,
            outputs,
            &mut Plan::new(net, inputs.rows),
        );
    });
    Ok(())
}

fn halves<T: Real>(grid: &mut Grid<T>) -> [&mut [T]; 2] {
    let values = grid.padded_mut();
    values.split_at_mut(values.len() / 2).into()
}

fn forward_chunk<T: Real>(
    net: &Mlp<T>,
    inputs: View<'_, T>,
    mut outputs: ViewMut<'_, T>,
    plan: &mut Plan<T>,
    by_lanes: bool,
) {
    let [mut written, mut free] = halves(&mut plan.rows);
    let rows = inputs.rows;
    // The caller's inputs until something has been written; then `written`, with this stride.
    let (mut unscaled, mut stride) = (Some(inputs), 0);
    if let Some(scaling) = &net.input_scaling {
        let mut scaled = ViewMut::in_scratch(written, rows, inputs.columns);
        scaled.copy_from(inputs);
        (unscaled, stride) = (None, scaled.stride);
        scaling.convert(Direction::In, scaled);
    }
    if let (true, Some((buffers, _))) = (by_lanes, &mut plan.across) {
        let input = unscaled.unwrap_or(View { values: written, stride, ..inputs });
        let (last, buffers) = (net.last_layer(), halves(buffers));
        if last.activation.is_elementwise() && net.output_scaling.is_none() {
            return across::forward(net, input, outputs, buffers);
        }
        let mut sums = ViewMut::in_scratch(free, rows, last.neurons());
        across::forward(net, input, sums.reborrow(), buffers);
        stride = sums.stride;
        if !last.activation.is_elementwise() {
            kernels::forward(&last.activation, sums);
        }
        written = free;
    } else {
        for (index, layer) in net.layers.iter().enumerate() {
            let input = unscaled.take().unwrap_or(View {
                values: written,
                rows,
                columns: layer.inputs(),
                stride,
            });
            let mut sums = ViewMut::in_scratch(free, rows, layer.neurons());
            let (weights, bias) = (layer.parameters.weight_rows(), layer.parameters.bias_row());
            match &plan.head {
                Some(head) if index + 1 == net.layers.len() => {
                    head::net_inputs(head, sums.reborrow(), input)
                }
                _ => multiply(sums.reborrow(), Start::Row(bias), input, weights),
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
}
