//! Backprop for training loops of the user's own.

use alloc::vec::Vec;

use perceptra_core::grid::{Grid, View, ViewMut};
use perceptra_core::nalgebra::DMatrix;
use perceptra_core::product::Start;
use perceptra_core::{Batch, Error, IntoBatch, Real, Result, check};

use super::gradients::sum_of_squares;
use super::{Dataset, Evaluator, Gradients, IntoTargets, Loss, Objective, Tape};
use crate::network::Direction;
use crate::{Mlp, Scaling};

/// A forward pass that remembers what a backward pass needs, for DQN, policy gradients and other
/// loops of your own. Once warm, it does not allocate, as long as it serves one network.
///
/// You give the gradient of your loss with respect to the network's **outputs**, as
/// [`forward`](Self::forward) returned them: probabilities if it ends in a softmax, logits if it
/// ends in a linear layer, and after any scaling; nothing flows back through an output that was
/// clamped. Gradients are **summed** over the samples, so divide yours by the batch size for a mean.
///
/// It remembers only the **last** forward pass. Values that need no gradient, such as those of
/// the next states, come from a [`Runner`](crate::Runner) or [`Mlp::forward_batch`].
///
/// ```
/// use perceptra_mlp::prelude::*;
///
/// let mut net = Mlp::<f32>::builder(2).dense(8, Activation::Tanh).dense(3, Activation::Linear).build()?;
/// let (mut backprop, mut gradients) = (Backprop::new(), Gradients::zeros(&net));
/// let mut optimizer = Optimizer::new(Adam::new(0.01));
///
/// // Q-learning: move only the value of the action that was taken.
/// let (state, action, target) = ([0.3, -0.2], 1, 0.7);
/// for _ in 0..200 {
///     let values = backprop.forward(&net, &[state])?;
///     let mut slopes = [0.0; 3];
///     slopes[action] = values[0][action] - target;
///     backprop.backward(&net, &[slopes], &mut gradients)?;
///     gradients.clip_norm(1.0)?;
///     optimizer.step(&mut net, &mut gradients)?;
/// }
/// assert!((net.forward(&state)?[action] - target).abs() < 1e-3);
/// # Ok::<(), perceptra_core::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Backprop<T: Real> {
    tape: Tape<T>,
    /// The [`fingerprint`] of the network on the tape.
    fingerprint: f64,
    /// Its input and output scaling.
    scalings: [Option<Scaling<T>>; 2],
    /// The raw inputs, if a clamp makes them matter to the input gradient.
    inputs: Vec<T>,
    outputs: Vec<T>,
    input_gradient: Grid<T>,
    flat_input_gradient: Vec<T>,
}

impl<T: Real> Default for Backprop<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T: Real> Backprop<T> {
    /// Takes its size from the first forward pass.
    pub fn new() -> Self {
        Self {
            tape: Tape::default(),
            fingerprint: 0.0,
            scalings: [None, None],
            inputs: Vec::new(),
            outputs: Vec::new(),
            input_gradient: Grid::allocate(0, 0),
            flat_input_gradient: Vec::new(),
        }
    }

    /// The outputs for each sample.
    pub fn forward<'a>(
        &mut self,
        net: &Mlp<T>,
        inputs: impl IntoBatch<'a, T>,
    ) -> Result<Batch<'_, T>> {
        let inputs = inputs.into_batch()?;
        inputs.check("the inputs", net.inputs())?;
        self.tape.prepare(net, inputs.len(), false)?;
        self.tape.input_mut().copy_from(View::from_batch(&inputs));
        self.tape.forward(net, false, None);
        self.fingerprint = fingerprint(net);
        self.scalings[0].clone_from(&net.input_scaling);
        self.scalings[1].clone_from(&net.output_scaling);
        self.inputs.clear();
        if net.input_scaling.is_some() {
            self.inputs.extend_from_slice(inputs.as_flat());
        }
        // The gradient's place is free until the backward pass, so the outputs are scaled there.
        let (own, mut raw) = self.tape.ends(net);
        raw.copy_from(own);
        if let Some(scaling) = &net.output_scaling {
            scaling.convert(Direction::Out, raw.reborrow());
        }
        pack(&mut self.outputs, raw.as_view())
    }

    /// **Adds** the gradient of each layer that is not frozen to `gradients`, which
    /// [`Optimizer::step`](crate::Optimizer::step) then uses and clears. `net` must be unchanged
    /// since the forward pass; a spot check of its weights refuses a target network, or one that
    /// has taken a step.
    pub fn backward<'a>(
        &mut self,
        net: &Mlp<T>,
        output_gradients: impl IntoBatch<'a, T>,
        gradients: &mut Gradients<T>,
    ) -> Result<()> {
        net.check_shape(gradients.layers.iter())?;
        self.propagate(net, &output_gradients.into_batch()?, net.lowest_trainable()?)?;
        self.tape.parameter_gradients(net, gradients, Start::Existing);
        Ok(())
    }

    /// The gradient with respect to each sample's raw inputs. It can be called before or after
    /// [`backward`](Self::backward), and any number of times.
    pub fn backward_to_inputs<'a>(
        &mut self,
        net: &Mlp<T>,
        output_gradients: impl IntoBatch<'a, T>,
    ) -> Result<Batch<'_, T>> {
        net.check_differentiable(0)?;
        self.propagate(net, &output_gradients.into_batch()?, 0)?;
        let (rows, columns) = (self.tape.rows(), net.inputs());
        if self.input_gradient.rows() < rows || self.input_gradient.columns() != columns {
            self.input_gradient = Grid::allocate(rows, columns);
        }
        let mut gradient = self.input_gradient.view_mut().slice_rows(0..rows);
        self.tape.input_gradient(net, gradient.reborrow());
        if let Some(scaling) = &net.input_scaling {
            for (row, raw) in self.inputs.chunks_exact(columns).enumerate() {
                for (index, slope) in gradient.row_mut(row).iter_mut().enumerate() {
                    let clamped = scaling.is_clamped(index, raw[index]);
                    *slope = if clamped { T::ZERO } else { *slope / scaling.scale()[index] };
                }
            }
        }
        pack(&mut self.flat_input_gradient, gradient.as_view())
    }

    fn propagate(
        &mut self,
        net: &Mlp<T>,
        output_gradients: &Batch<'_, T>,
        lowest: usize,
    ) -> Result<()> {
        let scaled_alike = self.scalings.each_ref() == [&net.input_scaling, &net.output_scaling];
        if !self.tape.suits(net) || !scaled_alike || self.fingerprint != fingerprint(net) {
            return Err(Error::invalid(
                "a backward pass needs a forward pass first, of the same network with the same weights and scaling",
            ));
        }
        output_gradients.check("the output gradients", net.outputs())?;
        check::size(
            "output gradients (one for each sample)",
            self.tape.rows(),
            output_gradients.len(),
        )?;
        let (outputs, mut slopes) = self.tape.ends(net);
        slopes.copy_from(View::from_batch(output_gradients));
        if let Some(scaling) = &net.output_scaling {
            for (row, own) in outputs.iter().enumerate() {
                for (index, slope) in slopes.row_mut(row).iter_mut().enumerate() {
                    let clamped = scaling.is_clamped(index, scaling.unclamped(index, own[index]));
                    *slope = if clamped { T::ZERO } else { *slope * scaling.scale()[index] };
                }
            }
        }
        self.tape.propagate(net, lowest);
        Ok(())
    }
}

/// A number that almost any change of weights would change. It reads only each layer's biases and
/// the weights of its last input: reading all would cost as much as a forward pass.
fn fingerprint<T: Real>(net: &Mlp<T>) -> f64 {
    let last_rows = net.grids().map(|grid| &grid.padded()[(grid.rows() - 2) * grid.stride()..]);
    last_rows.map(|values| sum_of_squares(values).as_f64()).sum()
}

/// `rows` as a batch, copied into `storage`.
fn pack<'s, T: Real>(storage: &'s mut Vec<T>, rows: View<'_, T>) -> Result<Batch<'s, T>> {
    storage.resize(rows.rows * rows.columns, T::ZERO);
    ViewMut::from_flat(storage, rows.rows, rows.columns).copy_from(rows);
    Batch::from_flat(storage, rows.columns)
}

impl<T: Real> Mlp<T> {
    /// The mean loss over the samples. If a layer overflows, it is infinite or NaN.
    pub fn loss<'a>(
        &self,
        inputs: impl IntoBatch<'a, T>,
        targets: impl IntoTargets<'a, T>,
        loss: &Loss,
    ) -> Result<f64> {
        let data = Dataset::new(inputs, targets)?;
        Evaluator::default().loss(self, &Objective::new(self, &data, loss)?)
    }

    /// The mean loss over the samples, and its gradient.
    pub fn gradients<'a>(
        &self,
        inputs: impl IntoBatch<'a, T>,
        targets: impl IntoTargets<'a, T>,
        loss: &Loss,
    ) -> Result<(f64, Gradients<T>)> {
        let data = Dataset::new(inputs, targets)?;
        let objective = Objective::new(self, &data, loss)?;
        let (mut evaluator, mut gradients) = (Evaluator::default(), Gradients::zeros(self));
        let loss =
            evaluator.measure(self, &objective, 0..data.len(), None, Some(&mut gradients))?;
        Ok((loss, gradients))
    }

    /// The gradient of `output_gradient · outputs` with respect to the input, in raw units. In a
    /// hot loop, use [`Backprop::backward_to_inputs`], which does not allocate.
    pub fn input_gradient(&self, input: &[T], output_gradient: &[T]) -> Result<Vec<T>> {
        self.layers[0].check_input(input)?;
        let mut backprop = Backprop::new();
        backprop.forward(self, Batch::from_flat(input, input.len())?)?;
        let output_gradient = Batch::from_flat(output_gradient, output_gradient.len())?;
        backprop.backward_to_inputs(self, output_gradient).map(Batch::into_vec)
    }

    /// The slope of each output (a row) with respect to each input (a column), in raw units. It is
    /// zero where a value is clamped.
    ///
    /// ```
    /// use perceptra_mlp::{Activation, Dense, Mlp};
    ///
    /// let net = Mlp::from(Dense::from_rows(&[[1.0, 2.0], [3.0, 4.0]], &[0.0, -9.0], Activation::Relu)?);
    /// assert_eq!(net.jacobian(&[1.0, 1.0])?.transpose().as_slice(), [1.0, 2.0, 0.0, 0.0]);
    /// # Ok::<(), perceptra_core::Error>(())
    /// ```
    pub fn jacobian(&self, input: &[T]) -> Result<DMatrix<T>> {
        /// Outputs in one backward pass, so that memory does not grow with their square.
        const BLOCK: usize = 64;

        self.layers[0].check_input(input)?;
        let (inputs, outputs) = (self.inputs(), self.outputs());
        check::fits::<T>("the Jacobian", &[outputs, inputs])?;
        // One copy of the input for each output of a block, which gets a gradient of 1 there.
        let (mut backprop, copies) = (Backprop::new(), outputs.min(BLOCK));
        backprop.forward(self, Batch::from_fn(copies, inputs, |_, index| input[index])?)?;
        let mut jacobian = DMatrix::zeros(outputs, inputs);
        for first in (0..outputs).step_by(copies) {
            let ones = Batch::from_fn(copies, outputs, |copy, at| T::from(at == first + copy))?;
            for (row, slopes) in (first..outputs).zip(&backprop.backward_to_inputs(self, ones)?) {
                jacobian.row_mut(row).copy_from_slice(slopes);
            }
        }
        Ok(jacobian)
    }
}
