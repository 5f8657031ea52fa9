//! The forward pass for many samples, a cache-sized chunk at a time.

use perceptra_activations::kernels;
use perceptra_core::grid::{Grid, View, ViewMut};
use perceptra_core::product::{Start, multiply};
use perceptra_core::{Batch, Real, Result, check, parallel};

use super::{Direction, LayerViews, Mlp};

/// Room for a chunk of samples at two successive layers.
#[derive(Clone, Debug)]
pub(super) struct Scratch<T: Real> {
    halves: [Grid<T>; 2],
}

impl<T: Real> Scratch<T> {
    /// Room for up to `samples` at a time; fewer if that would spill from the cache.
    pub(super) fn new(net: &Mlp<T>, samples: usize) -> Self {
        let layers = net.layers.iter().map(|layer| layer.neurons());
        let width =
            layers.chain(net.input_scaling().map(|scaling| scaling.width())).fold(1, usize::max);
        let rows = samples.clamp(1, chunk_rows(net));
        Self { halves: [(); 2].map(|()| Grid::allocate(rows, width)) }
    }
}

/// Samples in a chunk. A small network's chunk shares the L1 cache with its weights; a large one's
/// must repay fetching them.
fn chunk_rows<T: Real>(net: &Mlp<T>) -> usize {
    const MOST_VALUES: usize = 1 << 22;
    let rows = match net.parameter_count() * size_of::<T>() {
        // Memory is scarce on a microcontroller, and there is no cache to suit.
        _ if cfg!(target_os = "none") => 2,
        ..16_384 => 48,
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

/// Runs checked `inputs` on this thread.
pub(super) fn forward<T: Real>(
    net: &Mlp<T>,
    inputs: View<'_, T>,
    outputs: &mut [T],
    scratch: &mut Scratch<T>,
) {
    let (chunk, width) = (scratch.halves[0].rows(), net.outputs());
    for (index, outputs) in outputs.chunks_mut(chunk * width).enumerate() {
        let rows = index * chunk..inputs.rows.min((index + 1) * chunk);
        let mut outputs = ViewMut::from_flat(outputs, rows.len(), width);
        outputs.copy_from(forward_chunk(net, inputs.slice_rows(rows), scratch));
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
        forward(net, inputs.slice_rows(rows.clone()), outputs, &mut Scratch::new(net, rows.len()));
    });
    Ok(())
}

fn forward_chunk<'s, T: Real>(
    net: &Mlp<T>,
    inputs: View<'_, T>,
    scratch: &'s mut Scratch<T>,
) -> View<'s, T> {
    let [mut written, mut free] = scratch.halves.each_mut().map(Grid::padded_mut);
    let rows = inputs.rows;
    let mut stride = 0;
    let mut unscaled = Some(inputs);
    if let Some(scaling) = &net.input_scaling {
        let mut scaled = ViewMut::in_scratch(written, rows, inputs.columns);
        scaled.copy_from(inputs);
        (stride, unscaled) = (scaled.stride, None);
        scaling.convert(Direction::In, scaled);
    }
    for layer in &net.layers {
        let input = unscaled.take().unwrap_or(View {
            values: written,
            rows,
            columns: layer.inputs(),
            stride,
        });
        let mut sums = ViewMut::in_scratch(free, rows, layer.neurons());
        let parameters = &layer.parameters;
        multiply(
            sums.reborrow(),
            Start::Row(parameters.bias_row()),
            input,
            parameters.weight_rows(),
        );
        stride = sums.stride;
        kernels::forward(&layer.activation, sums);
        (written, free) = (free, written);
    }
    let columns = net.outputs();
    if let Some(scaling) = &net.output_scaling {
        scaling.convert(Direction::Out, ViewMut { values: written, rows, columns, stride });
    }
    View { values: written, rows, columns, stride }
}
