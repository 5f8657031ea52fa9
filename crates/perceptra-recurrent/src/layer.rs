//! A layer that feeds its output back to itself.

use alloc::format;
use alloc::vec;
use alloc::vec::Vec;

use perceptra_activations::{Activation, kernels};
use perceptra_core::grid::Grid;
use perceptra_core::nalgebra::{DMatrix, DVector};
use perceptra_core::{Batch, Error, IntoBatch, Persist, Real, Record, Result, check};
use perceptra_mlp::{Dense, Mlp, Runner};

use crate::IntoSignal;

/// `a(t+1) = f(W a(t) + U p(t) + b)`, from `a(0) = 0`.
///
/// ```
/// use perceptra_activations::Activation;
/// use perceptra_recurrent::RecurrentLayer;
///
/// let mut leaky = RecurrentLayer::<f32>::from_rows(&[[0.5]], &[[1.0]], &[0.0], Activation::Linear)?;
/// assert_eq!(leaky.run(&[8.0, 0.0, 0.0])?.as_flat(), [8.0, 4.0, 2.0]);
/// leaky.reset();
/// assert_eq!(leaky.step(&[1.0])?, [1.0]);
/// # Ok::<(), perceptra_core::Error>(())
/// ```
#[doc(alias("RNN", "RNNCell"))]
#[derive(Clone, Debug)]
pub struct RecurrentLayer<T: Real> {
    /// One linear layer, `[U W]` and `b`.
    pub(crate) affine: Runner<T>,
    activation: Activation,
    /// What `affine` reads: the last input, then the state.
    joined: Vec<T>,
    /// The state that a step proposes, as a padded row.
    next: Grid<T>,
}

impl<T: Real> RecurrentLayer<T> {
    /// A layer with `feedback` weights `W` and `input` weights `U`, each with a row for each
    /// neuron. The activation must treat each neuron alone.
    pub fn new(
        feedback: DMatrix<T>,
        input: DMatrix<T>,
        bias: DVector<T>,
        activation: Activation,
    ) -> Result<Self> {
        let (feedback, input) = (Batch::from_rows(&feedback)?, Batch::from_rows(&input)?);
        Self::from_rows(feedback, input, bias.as_slice(), activation)
    }

    /// A layer from lists of weights for each neuron, with no need for nalgebra.
    pub fn from_rows<'a, 'b>(
        feedback: impl IntoBatch<'a, T>,
        input: impl IntoBatch<'b, T>,
        bias: &[T],
        activation: Activation,
    ) -> Result<Self> {
        let (feedback, input) = (feedback.into_batch()?, input.into_batch()?);
        feedback.check("the feedback weights", feedback.len())?;
        input.check_finite("the input weights")?;
        check::size("rows of input weights", feedback.len(), input.len())?;
        let weight = |neuron: usize, column: usize| match column.checked_sub(input.width()) {
            None => input[neuron][column],
            Some(other) => feedback[neuron][other],
        };
        let joined = Batch::from_fn(input.len(), input.width() + feedback.width(), weight)?;
        Self::from_affine(Dense::from_rows(joined, bias, Activation::Linear)?.into(), activation)
    }

    pub(crate) fn from_affine(affine: Mlp<T>, activation: Activation) -> Result<Self> {
        activation.outputs(affine.outputs())?;
        if !activation.is_elementwise() {
            return Err(Error::invalid(format!(
                "a recurrent layer cannot use {activation}, which mixes its neurons"
            )));
        }
        let (joined, next) = (vec![T::ZERO; affine.inputs()], Grid::allocate(1, affine.outputs()));
        Ok(Self { affine: affine.into(), activation, joined, next })
    }

    /// The number of inputs.
    pub fn inputs(&self) -> usize {
        self.joined.len() - self.outputs()
    }

    /// The number of neurons.
    pub fn outputs(&self) -> usize {
        self.next.columns()
    }

    /// `f`.
    pub fn activation(&self) -> Activation {
        self.activation
    }

    /// A copy of `W`.
    pub fn feedback_weights(&self) -> DMatrix<T> {
        self.dense().weights().columns_range(self.inputs()..).into_owned()
    }

    /// A copy of `U`.
    pub fn input_weights(&self) -> DMatrix<T> {
        self.dense().weights().columns_range(..self.inputs()).into_owned()
    }

    /// A copy of `b`.
    pub fn bias(&self) -> Vec<T> {
        self.dense().bias().iter().copied().collect()
    }

    fn dense(&self) -> &Dense<T> {
        &self.affine.network().layers()[0]
    }

    /// The last output, `a(t)`.
    pub fn state(&self) -> &[T] {
        &self.joined[self.inputs()..]
    }

    /// Replaces the state.
    pub fn set_state(&mut self, state: &[T]) -> Result<()> {
        check::size("values in the state", self.outputs(), state.len())?;
        check::finite("the state", state)?;
        let inputs = self.inputs();
        self.joined[inputs..].copy_from_slice(state);
        Ok(())
    }

    /// Sets the state to zero.
    pub fn reset(&mut self) {
        self.joined.fill(T::ZERO);
    }

    /// Takes one input and returns the new state, without allocating.
    pub fn step(&mut self, input: &[T]) -> Result<&[T]> {
        check::size("values in the input", self.inputs(), input.len())?;
        check::finite("the input", input)?;
        self.propose(input.iter().copied(), |_, _| {})?;
        self.commit();
        Ok(self.state())
    }

    /// A [`step`](Self::step) for each sample, or none if one of them fails. Returns each state.
    pub fn run<'a>(&mut self, inputs: impl IntoSignal<'a, T>) -> Result<Batch<'static, T>> {
        let (inputs, before) = (inputs.into_signal()?, self.state().to_vec());
        let states = collect_steps(&inputs, self.outputs(), |input, states| {
            self.step(input).map(|state| states.extend_from_slice(state))
        });
        states.or_else(|error| self.set_state(&before).and(Err(error)))
    }

    /// The next state, which [`commit`](Self::commit) makes the present one. `note` sees what the
    /// weights multiply, and the net input.
    #[inline]
    pub(crate) fn propose(
        &mut self,
        input: impl Iterator<Item = T>,
        note: impl FnOnce(&[T], &[T]),
    ) -> Result<&[T]> {
        self.joined.iter_mut().zip(input).for_each(|(slot, value)| *slot = value);
        let net = self.affine.forward(&self.joined)?;
        check::finite("the recurrent layer's net input", net)?;
        note(&self.joined, net);
        self.next.row_mut(0).copy_from_slice(net);
        kernels::forward(&self.activation, self.next.view_mut());
        check::finite("the recurrent layer's output", self.next.row(0))?;
        Ok(self.next.row(0))
    }

    #[inline]
    pub(crate) fn commit(&mut self) {
        let inputs = self.inputs();
        // In silence a leaky state would come to rest on a subnormal, and those are slow.
        for (state, &next) in self.joined[inputs..].iter_mut().zip(self.next.row(0)) {
            *state = if next.abs() < T::MIN_POSITIVE { T::ZERO } else { next };
        }
    }
}

/// The signal of `width` channels that `step` writes, one sample for each of `inputs`.
pub(crate) fn collect_steps<T: Real>(
    inputs: &Batch<'_, T>,
    width: usize,
    mut step: impl FnMut(&[T], &mut Vec<T>) -> Result<()>,
) -> Result<Batch<'static, T>> {
    inputs.check_finite("the inputs")?;
    let mut outputs = Vec::with_capacity(check::fits::<T>("the outputs", &[inputs.len(), width])?);
    inputs.iter().try_for_each(|input| step(input, &mut outputs))?;
    Batch::from_vec(outputs, width)
}

impl<T: Real> PartialEq for RecurrentLayer<T> {
    fn eq(&self, other: &Self) -> bool {
        (self.dense(), self.activation, self.state())
            == (other.dense(), other.activation, other.state())
    }
}

/// The record holds the setting `activation` and the tensors `feedback_weight`, `input_weight`,
/// `bias` and `state`.
impl<T: Real> Persist for RecurrentLayer<T> {
    const KIND: &str = "recurrent-layer";

    fn write(&self, record: &mut Record) -> Result<()> {
        if let Activation::Custom(custom) = self.activation {
            return Err(Error::invalid(format!(
                "a file cannot hold your own activation `{}`",
                custom.name
            )));
        }
        record.put("activation", self.activation);
        record.put_matrix("feedback_weight", &self.feedback_weights());
        record.put_matrix("input_weight", &self.input_weights());
        record.put_vector("bias", &self.bias());
        record.put_vector("state", self.state());
        Ok(())
    }

    fn read(record: &mut Record) -> Result<Self> {
        let mut layer = Self::new(
            record.take_matrix("feedback_weight")?,
            record.take_matrix("input_weight")?,
            record.take_vector("bias")?.into(),
            record.take("activation")?,
        )?;
        layer.set_state(&record.take_vector("state")?)?;
        Ok(layer)
    }
}
