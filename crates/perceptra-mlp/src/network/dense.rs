//! One fully connected layer.

use alloc::vec::Vec;

use perceptra_activations::Activation;
use perceptra_core::grid::{Grid, View};
use perceptra_core::nalgebra::{DMatrix, DMatrixView, DVector, DVectorView, Dyn, U1};
use perceptra_core::product::transpose;
use perceptra_core::{IntoBatch, Real, Result, check};

use super::{Mlp, single};

/// A layer that computes `a = f(Wp + b)`. `W` has a row for each neuron and a column for each
/// input; a single neuron is a layer of one. Weights are always finite.
///
/// ```
/// use perceptra_mlp::{Activation, Dense};
///
/// let neuron = Dense::from_rows(&[[3.0, 2.0]], &[1.5], Activation::Relu)?;
/// assert_eq!(neuron.forward(&[1.0, -2.0])?, [0.5]);
/// assert_eq!(neuron.weights()[(0, 1)], 2.0);
/// # Ok::<(), perceptra_core::Error>(())
/// ```
#[derive(Debug, PartialEq)]
pub struct Dense<T: Real> {
    /// A row of weights for each input, then the biases: `W` in column-major order, then `b`.
    pub(crate) parameters: Grid<T>,
    pub(crate) activation: Activation,
    pub(crate) outputs: usize,
    pub(crate) frozen: bool,
}

impl<T: Real> Dense<T> {
    /// A layer with these weights and biases.
    pub fn new(weights: DMatrix<T>, bias: DVector<T>, activation: Activation) -> Result<Self> {
        let mut layer = Self::zeros(weights.ncols(), weights.nrows(), activation)?;
        layer.set_weights(&weights)?;
        layer.set_bias(bias.as_slice())?;
        Ok(layer)
    }

    /// A layer from a list of weights for each neuron, with no need for nalgebra.
    pub fn from_rows<'a>(
        weights: impl IntoBatch<'a, T>,
        bias: &[T],
        activation: Activation,
    ) -> Result<Self> {
        let rows = weights.into_batch()?;
        check::finite("weights", rows.as_flat())?;
        let mut layer = Self::zeros(rows.width(), rows.len(), activation)?;
        let weights = layer.parameters.view_mut().slice_rows(0..rows.width());
        transpose(weights, View::from_batch(&rows));
        layer.set_bias(bias)?;
        Ok(layer)
    }

    /// A layer whose weights and biases are all zero.
    pub fn zeros(inputs: usize, neurons: usize, activation: Activation) -> Result<Self> {
        check::not_empty("a layer's input", inputs)?;
        let outputs = activation.outputs(neurons)?;
        let parameters = Grid::zeros("the layer", inputs.saturating_add(1), neurons)?;
        Ok(Self { parameters, activation, outputs, frozen: false })
    }

    /// The number of inputs.
    #[inline]
    pub fn inputs(&self) -> usize {
        self.parameters.rows() - 1
    }

    /// The number of neurons.
    #[inline]
    pub fn neurons(&self) -> usize {
        self.parameters.columns()
    }

    /// The number of outputs: one for each neuron, or for each group of a maxout layer.
    #[inline]
    pub fn outputs(&self) -> usize {
        self.outputs
    }

    /// The number of weights and biases.
    pub fn parameter_count(&self) -> usize {
        self.parameters.rows() * self.neurons()
    }

    /// The transfer function `f`.
    pub fn activation(&self) -> Activation {
        self.activation
    }

    /// Whether training leaves this layer as it is; see [`Mlp::freeze`].
    pub fn is_frozen(&self) -> bool {
        self.frozen
    }

    /// `W`, with a row for each neuron. `clone_owned()` makes it a `DMatrix`.
    pub fn weights(&self) -> DMatrixView<'_, T> {
        self.parameters.weight_matrix()
    }

    /// `b`.
    pub fn bias(&self) -> DVectorView<'_, T> {
        self.parameters.bias_vector()
    }

    /// Replaces `W` by a matrix of the same shape.
    pub fn set_weights(&mut self, weights: &DMatrix<T>) -> Result<()> {
        let (inputs, neurons) = (self.inputs(), self.neurons());
        check::size("rows of weights (one for each neuron)", neurons, weights.nrows())?;
        check::size("columns of weights (one for each input)", inputs, weights.ncols())?;
        check::finite("weights", weights.as_slice())?;
        let columns = View::from_flat(weights.as_slice(), inputs, neurons);
        self.parameters.view_mut().slice_rows(0..inputs).copy_from(columns);
        Ok(())
    }

    /// Replaces `b`.
    pub fn set_bias(&mut self, bias: &[T]) -> Result<()> {
        check::size("biases (one for each neuron)", self.neurons(), bias.len())?;
        check::finite("biases", bias)?;
        self.parameters.row_mut(self.inputs()).copy_from_slice(bias);
        Ok(())
    }

    /// Fails unless `input` has a finite value for each of the layer's inputs.
    pub(crate) fn check_input(&self, input: &[T]) -> Result<()> {
        check::size("values in the input", self.inputs(), input.len())?;
        check::finite("the input", input)
    }

    /// The net input `Wp + b`.
    pub fn net_input(&self, input: &[T]) -> Result<Vec<T>> {
        self.check_input(input).map(|()| single::net_input(self, input))
    }

    /// The output `f(Wp + b)`. For many calls, use the [`Runner`](crate::Runner) of an [`Mlp`].
    pub fn forward(&self, input: &[T]) -> Result<Vec<T>> {
        self.activation.forward(&self.net_input(input)?)
    }
}

// A derived `clone_from` would allocate.
impl<T: Real> Clone for Dense<T> {
    fn clone(&self) -> Self {
        Self { parameters: self.parameters.clone(), ..*self }
    }

    fn clone_from(&mut self, source: &Self) {
        self.parameters.clone_from(&source.parameters);
        (self.activation, self.outputs, self.frozen) =
            (source.activation, source.outputs, source.frozen);
    }
}

impl<T: Real> From<Dense<T>> for Mlp<T> {
    fn from(layer: Dense<T>) -> Self {
        Self { layers: alloc::vec![layer], input_scaling: None, output_scaling: None }
    }
}

/// The parts of a grid that is laid out like a layer's parameters.
pub(crate) trait LayerViews<T: Real> {
    /// A row for each input.
    fn weight_rows(&self) -> View<'_, T>;

    /// The biases, with their padding.
    fn bias_row(&self) -> &[T];

    fn weight_matrix(&self) -> DMatrixView<'_, T> {
        let View { values, rows, columns, stride } = self.weight_rows();
        DMatrixView::from_slice_with_strides_generic(
            values,
            Dyn(columns),
            Dyn(rows),
            U1,
            Dyn(stride),
        )
    }

    fn bias_vector(&self) -> DVectorView<'_, T> {
        DVectorView::from_slice(self.bias_row(), self.weight_rows().columns)
    }
}

impl<T: Real> LayerViews<T> for Grid<T> {
    #[inline(always)]
    fn weight_rows(&self) -> View<'_, T> {
        View { rows: self.rows() - 1, ..self.view() }
    }

    #[inline(always)]
    fn bias_row(&self) -> &[T] {
        &self.view().values[(self.rows() - 1) * self.stride()..]
    }
}
