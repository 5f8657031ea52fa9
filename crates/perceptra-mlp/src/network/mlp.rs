//! A stack of dense layers.

use alloc::format;
use alloc::vec::Vec;
use core::fmt;
use core::ops::RangeBounds;

use perceptra_activations::Activation;
use perceptra_activations::kernels::winner;
use perceptra_core::grid::{Grid, View};
use perceptra_core::nalgebra::DMatrix;
use perceptra_core::{Batch, Error, IntoBatch, Real, Result, check};

use super::{Dense, Direction, MlpBuilder, Runner, Scaling, batch, single};

/// A multilayer perceptron: dense layers, each fed by the one before, with optional [`Scaling`] of
/// the inputs and outputs.
///
/// ```
/// use perceptra_mlp::{Activation, Dense, Mlp};
///
/// let xor = Mlp::from_layers([
///     Dense::from_rows(&[[1.0, 1.0], [1.0, 1.0]], &[0.0, -1.0], Activation::Relu)?,
///     Dense::from_rows(&[[1.0, -2.0]], &[0.0], Activation::Linear)?,
/// ])?;
/// assert_eq!(xor.forward(&[1.0, 0.0])?, [1.0]);
/// assert_eq!(xor.trace(&[1.0, 1.0])?[0].output, [2.0, 1.0]);
/// # Ok::<(), perceptra_core::Error>(())
/// ```
#[doc(alias = "feedforwardnet", alias = "Sequential")]
#[derive(Debug, PartialEq)]
pub struct Mlp<T: Real> {
    pub(crate) layers: Vec<Dense<T>>,
    pub(crate) input_scaling: Option<Scaling<T>>,
    pub(crate) output_scaling: Option<Scaling<T>>,
}

/// What one layer computed, in the network's own units; from [`Mlp::trace`].
///
/// ```
/// use perceptra_mlp::{Activation, Dense, Mlp};
///
/// let net = Mlp::from(Dense::from_rows(&[[2.0]], &[-5.0], Activation::Relu)?);
/// let layer = &net.trace(&[1.0])?[0];
/// assert_eq!((layer.net_input[0], layer.output[0]), (-3.0, 0.0));
/// # Ok::<(), perceptra_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct LayerTrace<T> {
    /// `n = Wp + b`.
    pub net_input: Vec<T>,
    /// `a = f(n)`.
    pub output: Vec<T>,
}

impl<T: Real> Mlp<T> {
    /// Starts a network of random weights that takes this many inputs.
    pub fn builder(inputs: usize) -> MlpBuilder<T> {
        MlpBuilder::new(inputs)
    }

    /// A network of these layers, each taking as many inputs as the one before has outputs.
    pub fn from_layers(layers: impl IntoIterator<Item = Dense<T>>) -> Result<Self> {
        let layers: Vec<_> = layers.into_iter().collect();
        check::not_empty("the list of layers", layers.len())?;
        for (index, pair) in layers.windows(2).enumerate() {
            let (outputs, inputs, next) = (pair[0].outputs(), pair[1].inputs(), index + 1);
            if outputs != inputs {
                return Err(Error::invalid(format!(
                    "layer {index} has {outputs} outputs, but layer {next} takes {inputs} inputs"
                )));
            }
        }
        Ok(Self { layers, input_scaling: None, output_scaling: None })
    }

    /// The number of inputs.
    #[inline]
    pub fn inputs(&self) -> usize {
        self.layers[0].inputs()
    }

    /// The number of outputs.
    #[inline]
    pub fn outputs(&self) -> usize {
        self.last_layer().outputs()
    }

    /// The layers, from input to output.
    pub fn layers(&self) -> &[Dense<T>] {
        &self.layers
    }

    #[inline]
    pub(crate) fn last_layer(&self) -> &Dense<T> {
        &self.layers[self.layers.len() - 1]
    }

    /// The most values that any layer takes or computes.
    pub(crate) fn widest(&self) -> usize {
        self.layers.iter().map(Dense::neurons).fold(self.inputs(), usize::max)
    }

    fn layer_mut(&mut self, layer: usize) -> Result<&mut Dense<T>> {
        check::index("layer", layer, self.layers.len())?;
        Ok(&mut self.layers[layer])
    }

    /// Replaces the weights of one layer.
    pub fn set_weights(&mut self, layer: usize, weights: &DMatrix<T>) -> Result<()> {
        self.layer_mut(layer)?.set_weights(weights)
    }

    /// Replaces the biases of one layer.
    pub fn set_bias(&mut self, layer: usize, bias: &[T]) -> Result<()> {
        self.layer_mut(layer)?.set_bias(bias)
    }

    /// Keeps training away from these layers, and frees all others: `freeze(..2)`, `freeze(0..0)`.
    /// A frozen layer's gradients are zero, and weight decay spares it.
    pub fn freeze(&mut self, layers: impl RangeBounds<usize>) -> Result<()> {
        let count = self.layers.len();
        if self.layers.get((layers.start_bound().cloned(), layers.end_bound().cloned())).is_none() {
            return Err(Error::invalid(format!("the layers to freeze must lie within 0..{count}")));
        }
        for (index, layer) in self.layers.iter_mut().enumerate() {
            layer.frozen = layers.contains(&index);
        }
        Ok(())
    }

    /// How inputs are scaled before the first layer.
    pub fn input_scaling(&self) -> Option<&Scaling<T>> {
        self.input_scaling.as_ref()
    }

    /// How outputs are scaled and clamped after the last layer.
    pub fn output_scaling(&self) -> Option<&Scaling<T>> {
        self.output_scaling.as_ref()
    }

    /// Attaches a scaling of the inputs, or removes it with `None`. Every method then takes raw
    /// inputs.
    pub fn set_input_scaling(&mut self, scaling: impl Into<Option<Scaling<T>>>) -> Result<()> {
        self.input_scaling =
            of_width("values in the input scaling", self.inputs(), scaling.into())?;
        Ok(())
    }

    /// Attaches a scaling of the outputs, or removes it with `None`. Every method then gives raw
    /// outputs and takes raw targets. A [`Loss`](crate::Loss) is measured in the network's own
    /// units and before clamping, so that each output counts alike and none gets stuck.
    pub fn set_output_scaling(&mut self, scaling: impl Into<Option<Scaling<T>>>) -> Result<()> {
        self.output_scaling =
            of_width("values in the output scaling", self.outputs(), scaling.into())?;
        Ok(())
    }

    /// A snapshot that runs without allocating.
    pub fn runner(&self) -> Runner<T> {
        Runner::new(self.clone())
    }

    /// The outputs for one sample. If a layer overflows, they are infinite or NaN.
    pub fn forward(&self, input: &[T]) -> Result<Vec<T>> {
        single::forward_to_vec(self, input)
    }

    /// The outputs for each sample. Large batches are shared among threads.
    pub fn forward_batch<'a>(&self, inputs: impl IntoBatch<'a, T>) -> Result<Batch<'static, T>> {
        let inputs = inputs.into_batch()?;
        let length = check::fits::<T>("the batch of outputs", &[inputs.len(), self.outputs()])?;
        let mut outputs = alloc::vec![T::ZERO; length];
        batch::forward_once(self, &inputs, &mut outputs)?;
        Batch::from_vec(outputs, self.outputs())
    }

    /// The class of one sample: the index of the largest output or, if a single sigmoid gives the
    /// probability of class 1, whether that is at least a half.
    #[doc(alias = "predict", alias = "argmax")]
    pub fn classify(&self, input: &[T]) -> Result<usize> {
        self.class_of(&self.forward(input)?)
    }

    /// The [class](Self::classify) of each sample.
    #[doc(alias = "predict_batch")]
    pub fn classify_batch<'a>(&self, inputs: impl IntoBatch<'a, T>) -> Result<Vec<usize>> {
        self.forward_batch(inputs)?.iter().map(|output| self.class_of(output)).collect()
    }

    fn class_of(&self, output: &[T]) -> Result<usize> {
        match (output, winner(output).filter(|&class| output[class].is_finite())) {
            (_, None) => Err(Error::invalid("the network overflowed, and an output is not finite")),
            (&[probability], _) if self.last_layer().activation == Activation::Sigmoid => {
                Ok(usize::from(probability >= T::of(0.5)))
            }
            ([_], _) => Err(Error::invalid("to give a class, a single output must be a sigmoid")),
            (_, Some(class)) => Ok(class),
        }
    }

    /// Each layer's net input and output for one sample.
    pub fn trace(&self, input: &[T]) -> Result<Vec<LayerTrace<T>>> {
        self.layers[0].check_input(input)?;
        let mut scaled = Grid::from_view("the input", View::from_flat(input, 1, input.len()))?;
        if let Some(scaling) = &self.input_scaling {
            scaling.convert(Direction::In, scaled.view_mut());
        }
        let mut traces: Vec<LayerTrace<T>> = Vec::new();
        for layer in &self.layers {
            let input = traces.last().map_or(scaled.row(0), |before| &before.output);
            let net_input = single::net_input(layer, input);
            traces.push(LayerTrace { output: layer.activation.forward(&net_input)?, net_input });
        }
        Ok(traces)
    }
}

fn of_width<T: Real>(
    what: &'static str,
    width: usize,
    scaling: Option<Scaling<T>>,
) -> Result<Option<Scaling<T>>> {
    scaling.iter().try_for_each(|scaling| check::size(what, width, scaling.width()))?;
    Ok(scaling)
}

/// `clone_from` does not allocate if the two networks have the same shape.
impl<T: Real> Clone for Mlp<T> {
    fn clone(&self) -> Self {
        Self {
            layers: self.layers.clone(),
            input_scaling: self.input_scaling.clone(),
            output_scaling: self.output_scaling.clone(),
        }
    }

    fn clone_from(&mut self, source: &Self) {
        self.layers.clone_from(&source.layers);
        self.input_scaling.clone_from(&source.input_scaling);
        self.output_scaling.clone_from(&source.output_scaling);
    }
}

/// A table of the layers.
impl<T: Real> fmt::Display for Mlp<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "layer  inputs  outputs  parameters  activation")?;
        for (index, layer) in self.layers.iter().enumerate() {
            let (inputs, outputs, count) =
                (layer.inputs(), layer.outputs(), layer.parameter_count());
            let (activation, frozen) =
                (layer.activation, if layer.frozen { ", frozen" } else { "" });
            writeln!(
                f,
                "{index:>5}  {inputs:>6}  {outputs:>7}  {count:>10}  {activation}{frozen}"
            )?;
        }
        write!(f, "{} parameters in {}", self.parameter_count(), core::any::type_name::<T>())?;
        for (side, scaling) in [("inputs", &self.input_scaling), ("outputs", &self.output_scaling)]
        {
            if let Some(scaling) = scaling {
                let clamped = if scaling.limits().is_some() { " and clamped" } else { "" };
                write!(f, "; {side} scaled{clamped}")?;
            }
        }
        Ok(())
    }
}
