//! Backpropagation through time, over one window of a sequence.

use alloc::vec::Vec;

use perceptra_core::grid::{Grid, View};
use perceptra_core::simd;
use perceptra_core::{Batch, Error, Real, Result, check, kernel};
use perceptra_mlp::{Backprop, Gradients};

use super::{Elman, scaled};
use crate::units::error_units;

/// The network unrolled in time: what each step saw, and the gradients gathered so far.
pub(super) struct Unrolled<T: Real> {
    /// `[p(t), a(t)]` for each step.
    joined: Vec<T>,
    net_inputs: Vec<T>,
    /// `a(t+1)` for each step.
    states: Vec<T>,
    /// `Wᵀ`.
    feedback: Grid<T>,
    units: Vec<T>,
    backprop: [Backprop<T>; 2],
    /// For the recurrent layer and for the readout.
    pub(super) gradients: [Gradients<T>; 2],
}

impl<T: Real> Unrolled<T> {
    pub(super) fn new(net: &Elman<T>, steps: usize) -> Result<Self> {
        let (activation, affine) = (net.layer.activation(), net.layer.affine.network());
        if !activation.is_differentiable() {
            return Err(Error::NotDifferentiable { layer: 0, activation: activation.name() });
        }
        check::fits::<T>("the unrolled network", &[steps, affine.inputs()])?;
        Ok(Self {
            joined: Vec::new(),
            net_inputs: Vec::new(),
            states: Vec::new(),
            feedback: Grid::allocate(affine.outputs(), affine.outputs()),
            units: error_units(net.readout()),
            backprop: Default::default(),
            gradients: [affine, net.readout()].map(Gradients::zeros),
        })
    }

    /// Runs `net` over a window, and returns the sum of its steps' losses. Adds the gradient of
    /// that sum, divided by `divisor`.
    pub(super) fn add_gradients(
        &mut self,
        net: &mut Elman<T>,
        inputs: &Batch<'_, T>,
        targets: &Batch<'_, T>,
        divisor: usize,
    ) -> Result<f64> {
        self.forward(net, inputs)?;
        let (affine, readout) = (net.layer.affine.network(), net.readout());
        let [through_layer, through_readout] = &mut self.backprop;
        let [of_layer, of_readout] = &mut self.gradients;

        // The readout has no memory, so all its steps are one batch.
        let states = Batch::from_flat(&self.states, affine.outputs())?;
        let mut slopes = through_readout.forward(readout, states)?.into_vec();
        let mut loss = 0.0;
        for (index, (slope, &target)) in slopes.iter_mut().zip(targets.as_flat()).enumerate() {
            let unit = self.units[index % targets.width()].as_f64();
            let error = (*slope - target).as_f64() / unit;
            loss += error * error / targets.width() as f64;
            *slope = T::of(2.0 * error / unit / (divisor * targets.width()) as f64);
        }
        check::finite("the loss", &[loss])?;
        let slopes = Batch::from_vec(slopes, targets.width())?;
        through_readout.backward(readout, &slopes, of_readout)?;
        let mut deltas = through_readout.backward_to_inputs(readout, &slopes)?.into_vec();

        let weights = affine.layers()[0].weights();
        for (neuron, column) in weights.columns_range(inputs.width()..).column_iter().enumerate() {
            self.feedback.row_mut(neuron).copy_from_slice(column.as_slice());
        }
        let derivatives = net.layer.activation().derivative(&self.net_inputs)?;
        backwards_in_time(&mut deltas, &derivatives, self.feedback.view());

        // With each step's delta known, the layer's steps are one batch too.
        through_layer.forward(affine, Batch::from_flat(&self.joined, affine.inputs())?)?;
        through_layer.backward(affine, Batch::from_vec(deltas, affine.outputs())?, of_layer)?;
        Ok(loss)
    }

    fn forward(&mut self, net: &mut Elman<T>, inputs: &Batch<'_, T>) -> Result<()> {
        for record in [&mut self.joined, &mut self.net_inputs, &mut self.states] {
            record.clear();
        }
        for input in inputs {
            let state =
                net.layer.propose(scaled(&net.input_scaling, input), |joined, net_input| {
                    self.joined.extend_from_slice(joined);
                    self.net_inputs.extend_from_slice(net_input);
                })?;
            self.states.extend_from_slice(state);
            net.layer.commit();
        }
        Ok(())
    }
}

kernel! {
    /// Turns each step's gradient from the readout, `g(t)`, into that of its net input:
    /// `δ(t) = f'(n(t)) (g(t) + Wᵀ δ(t+1))`.
    fn backwards_in_time<T>(deltas: &mut [T], derivatives: &[T], transposed: View<'_, T>) = |simd| {
        let neurons = transposed.rows;
        let mut later: &[T] = &[];
        for (delta, derivative) in deltas.rchunks_mut(neurons).zip(derivatives.rchunks(neurons)) {
            for neuron in 0..neurons {
                let carried = simd::dot(simd, later, transposed.row(neuron));
                delta[neuron] = derivative[neuron] * (delta[neuron] + carried);
            }
            later = delta;
        }
    }
}
