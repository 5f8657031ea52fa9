//! Backpropagation itself. With a row for each sample, a layer computes
//!
//! ```text
//! N = X Wᵀ + b      A = f(N)
//! ```
//!
//! and, given the gradient `G` of the loss with respect to `A`, the chain rule gives
//!
//! ```text
//! Δ = G ⊙ f'(N)     ∂Wᵀ = Xᵀ Δ     ∂b = 1ᵀ Δ     ∂X = Δ W
//! ```
//!
//! where `∂X` is the `G` of the layer below.

use alloc::vec::Vec;

use perceptra_activations::kernels::{self, slope_follows_from_output};
use perceptra_core::grid::{Grid, View, ViewMut};
use perceptra_core::product::{Start, multiply_parallel, transpose_parallel};
use perceptra_core::{Error, Real, Result, check};

use super::{Gradients, Noise};
use crate::network::{Direction, LayerViews};
use crate::{Activation, Dense, Mlp};

/// What a forward pass leaves for the backward pass.
#[derive(Clone, Debug)]
pub(crate) struct Tape<T: Real> {
    /// Samples in the last forward pass; the grids may have room for more.
    rows: usize,
    /// The inputs, in the network's own units.
    input: Grid<T>,
    stages: Vec<Stage<T>>,
    /// Room for any one operand, transposed.
    transposed: Grid<T>,
    dropout: bool,
    /// Whether the last layer stopped at its net input, for a loss that takes logits.
    logits: bool,
}

/// One layer's part of the tape.
#[derive(Clone, Debug)]
struct Stage<T: Real> {
    inputs: usize,
    activation: Activation,
    /// `A`, after any dropout.
    output: Grid<T>,
    /// What `f'` needs, if `output` no longer holds it.
    kept: Option<Grid<T>>,
    /// Dropout's factors.
    mask: Option<Grid<T>>,
    /// First `G`, then `Δ`.
    delta: Grid<T>,
}

impl<T: Real> Default for Tape<T> {
    fn default() -> Self {
        let [input, transposed] = [(); 2].map(|()| Grid::allocate(0, 0));
        Self { rows: 0, input, stages: Vec::new(), transposed, dropout: false, logits: false }
    }
}

impl<T: Real> Tape<T> {
    /// Makes room for `rows` samples, allocating only if there was none.
    pub(crate) fn prepare(&mut self, net: &Mlp<T>, rows: usize, dropout: bool) -> Result<()> {
        if rows > self.input.rows() || dropout != self.dropout || !self.suits(net) {
            *self = Self::with_room(net, rows, dropout)?;
        }
        self.rows = rows;
        Ok(())
    }

    /// Whether it was prepared for a network of this shape.
    pub(crate) fn suits(&self, net: &Mlp<T>) -> bool {
        let layers =
            net.layers.iter().map(|layer| (layer.inputs(), layer.neurons(), layer.activation));
        layers.eq(self
            .stages
            .iter()
            .map(|stage| (stage.inputs, stage.output.columns(), stage.activation)))
    }

    fn with_room(net: &Mlp<T>, rows: usize, dropout: bool) -> Result<Self> {
        const WHAT: &str = "the record of the forward pass";
        let widths = net.layers.iter().map(|layer| Grid::<T>::stride_for(layer.neurons()));
        // The record counts as one array, and each stage has at least its outputs and their gradient.
        check::fits::<T>(WHAT, &[2, rows, widths.sum()])?;
        let mut stages = Vec::new();
        let mut transposed = 0;
        for (index, layer) in net.layers.iter().enumerate() {
            let (inputs, activation) = (layer.inputs(), layer.activation);
            let grid = || Grid::allocate(rows, layer.neurons());
            let drops = dropout && index + 1 < net.layers.len();
            let kept = (drops || !slope_follows_from_output(&activation)).then(grid);
            stages.push(Stage {
                inputs,
                activation,
                output: grid(),
                kept,
                mask: drops.then(grid),
                delta: grid(),
            });
            let of_inputs = check::fits::<T>(WHAT, &[inputs + 1, Grid::<T>::stride_for(rows)])?;
            let of_weights = layer.neurons().saturating_mul(Grid::<T>::stride_for(inputs));
            transposed = transposed.max(of_inputs).max(of_weights);
        }
        let (input, transposed) =
            (Grid::zeros(WHAT, rows, net.inputs())?, Grid::zeros(WHAT, 1, transposed)?);
        Ok(Self { rows, input, stages, transposed, dropout, logits: false })
    }

    pub(crate) fn rows(&self) -> usize {
        self.rows
    }

    /// Where the raw inputs go before [`forward`](Self::forward).
    pub(crate) fn input_mut(&mut self) -> ViewMut<'_, T> {
        self.input.view_mut().slice_rows(0..self.rows)
    }

    /// Runs the network, and leaves out its last activation if the loss wants `logits`.
    pub(crate) fn forward(&mut self, net: &Mlp<T>, logits: bool, mut noise: Option<&mut Noise>) {
        let rows = 0..self.rows;
        self.logits = logits;
        if let Some(scaling) = &net.input_scaling {
            scaling.convert(Direction::In, self.input_mut());
        }
        if let Some(noise) = &mut noise {
            noise.disturb(self.input_mut());
        }
        let mut input = self.input.view().slice_rows(rows.clone());
        for (index, (layer, stage)) in net.layers.iter().zip(&mut self.stages).enumerate() {
            let Stage { output, kept, mask, .. } = stage;
            let mut values = output.view_mut().slice_rows(rows.clone());
            let (weights, bias) = (layer.parameters.weight_rows(), layer.parameters.bias_row());
            multiply_parallel(values.reborrow(), Start::Row(bias), input, weights);
            if logits && index + 1 == net.layers.len() {
                break;
            }
            let keeps_output = slope_follows_from_output(&layer.activation);
            keep(kept.as_mut().filter(|_| !keeps_output), values.as_view());
            kernels::forward(&layer.activation, values.reborrow());
            keep(kept.as_mut().filter(|_| keeps_output), values.as_view());
            if let (Some(mask), Some(noise)) = (mask, &mut noise) {
                noise.draw_mask(mask.view_mut().slice_rows(rows.clone()));
                apply_mask(values, mask);
            }
            input = output.view().slice_rows(rows.clone()).slice_columns(0..layer.outputs());
        }
    }

    /// What `layer` was fed, `X`; one past the last layer, the network's own outputs.
    pub(crate) fn layer_input(&self, net: &Mlp<T>, layer: usize) -> View<'_, T> {
        layer_input(&self.input, &self.stages, net, layer).slice_rows(0..self.rows)
    }

    /// `Δ` of `layer`, after [`propagate`](Self::propagate) has reached it.
    pub(crate) fn delta(&self, layer: usize) -> View<'_, T> {
        self.stages[layer].delta.view().slice_rows(0..self.rows)
    }

    /// The network's own outputs (or logits), and where their gradient goes before
    /// [`propagate`](Self::propagate).
    pub(crate) fn ends(&mut self, net: &Mlp<T>) -> (View<'_, T>, ViewMut<'_, T>) {
        let (rows, columns) = (0..self.rows, 0..net.outputs());
        let Stage { output, delta, .. } = &mut self.stages[net.layers.len() - 1];
        // Callers may write only the columns, and an overflow may have left NaN in the padding.
        let length = self.rows * delta.stride();
        delta.padded_mut()[..length].fill(T::ZERO);
        let outputs = output.view().slice_rows(rows.clone()).slice_columns(columns.clone());
        (outputs, delta.view_mut().slice_rows(rows).slice_columns(columns))
    }

    /// Carries the gradient of the outputs back to the `Δ` of each layer from `lowest` up.
    pub(crate) fn propagate(&mut self, net: &Mlp<T>, lowest: usize) {
        let rows = 0..self.rows;
        for (index, layer) in net.layers.iter().enumerate().skip(lowest).rev() {
            let (below, stages) = self.stages.split_at_mut(index);
            let Stage { output, kept, mask, delta, .. } = &mut stages[0];
            let mut delta = delta.view_mut().slice_rows(rows.clone());
            if let Some(mask) = mask {
                apply_mask(delta.reborrow(), mask);
            }
            if !(self.logits && index + 1 == net.layers.len()) {
                let kept = kept.as_ref().unwrap_or(output).view().slice_rows(rows.clone());
                kernels::backward(&layer.activation, delta.reborrow(), kept);
            }
            if index > lowest {
                let gradient = below[index - 1].delta.view_mut().slice_rows(rows.clone());
                let gradient = gradient.slice_columns(0..layer.inputs());
                through_weights(gradient, delta.as_view(), layer, &mut self.transposed);
            }
        }
    }

    /// Writes `∂X` of the first layer, in the network's own units, after propagating to layer 0.
    pub(crate) fn input_gradient(&mut self, net: &Mlp<T>, gradient: ViewMut<'_, T>) {
        let delta = self.stages[0].delta.view().slice_rows(0..self.rows);
        through_weights(gradient, delta, &net.layers[0], &mut self.transposed);
    }

    /// Adds `∂W` and `∂b` of each layer that is not frozen to `start`, in `gradients`.
    pub(crate) fn parameter_gradients(
        &mut self,
        net: &Mlp<T>,
        gradients: &mut Gradients<T>,
        start: Start<'_, T>,
    ) {
        for (index, layer) in net.layers.iter().enumerate().filter(|(_, layer)| !layer.frozen) {
            let input = layer_input(&self.input, &self.stages, net, index).slice_rows(0..self.rows);
            let inputs = layer.inputs();
            let mut left = ViewMut::in_scratch(self.transposed.padded_mut(), inputs + 1, self.rows);
            transpose_parallel(left.reborrow().slice_rows(0..inputs), input);
            // A bias is the weight of an input that is always 1.
            left.row_mut(inputs).fill(T::ONE);
            let delta = self.stages[index].delta.view().slice_rows(0..self.rows);
            multiply_parallel(gradients.layers[index].view_mut(), start, left.as_view(), delta);
        }
    }
}

fn layer_input<'t, T: Real>(
    input: &'t Grid<T>,
    stages: &'t [Stage<T>],
    net: &Mlp<T>,
    layer: usize,
) -> View<'t, T> {
    match layer.checked_sub(1) {
        None => input.view(),
        Some(below) => stages[below].output.view().slice_columns(0..net.layers[below].outputs()),
    }
}

/// `gradient = Δ W`.
fn through_weights<T: Real>(
    gradient: ViewMut<'_, T>,
    delta: View<'_, T>,
    layer: &Dense<T>,
    scratch: &mut Grid<T>,
) {
    let mut weights = ViewMut::in_scratch(scratch.padded_mut(), layer.neurons(), layer.inputs());
    transpose_parallel(weights.reborrow(), layer.parameters.weight_rows());
    multiply_parallel(gradient, Start::Zero, delta, weights.as_view());
}

fn keep<T: Real>(copy: Option<&mut Grid<T>>, values: View<'_, T>) {
    if let Some(copy) = copy {
        let length = values.rows * values.stride;
        copy.padded_mut()[..length].copy_from_slice(&values.values[..length]);
    }
}

fn apply_mask<T: Real>(values: ViewMut<'_, T>, mask: &Grid<T>) {
    let values = &mut values.values[..values.rows * values.stride];
    values.iter_mut().zip(mask.padded()).for_each(|(value, &factor)| *value *= factor);
}

impl<T: Real> Mlp<T> {
    /// Fails if a layer from `lowest` up has no gradient.
    pub(crate) fn check_differentiable(&self, lowest: usize) -> Result<()> {
        let mut layers = self.layers.iter().enumerate().skip(lowest);
        match layers.find(|(_, layer)| !layer.activation.is_differentiable()) {
            Some((layer, dense)) => {
                Err(Error::NotDifferentiable { layer, activation: dense.activation.name() })
            }
            None => Ok(()),
        }
    }

    /// The lowest layer that is not frozen. Fails if there is none, or a gradient cannot reach it.
    pub(crate) fn lowest_trainable(&self) -> Result<usize> {
        let lowest = self.layers.iter().position(|layer| !layer.frozen);
        let lowest =
            lowest.ok_or_else(|| Error::invalid("every layer is frozen, so none can learn"))?;
        self.check_differentiable(lowest).map(|()| lowest)
    }
}
