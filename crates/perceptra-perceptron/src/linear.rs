//! The layer `n = Wp + b` that every model here is built on.

use alloc::vec;
use alloc::vec::Vec;

use perceptra_core::grid::{Grid, View};
use perceptra_core::nalgebra::{DMatrix, DVector};
use perceptra_core::simd::{self, prelude::*};
use perceptra_core::{
    Batch, Error, IntoBatch, IntoSignal, Persist, Real, Record, Result, check, kernel, parallel,
};

use crate::LinearModelBuilder;

/// Samples that a thread takes at a time.
const CHUNK: usize = 256;

/// A linear layer, `n = Wp + b`, set by hand or fitted by least squares.
///
/// ```
/// use perceptra_perceptron::LinearModel;
///
/// let (line, _) = LinearModel::<f64>::builder().fit(&[[0.0], [1.0], [2.0]], &[[1.0], [3.0], [5.0]])?;
/// assert!((line.forward(&[10.0])?[0] - 21.0).abs() < 1e-12);
/// # Ok::<(), perceptra_core::Error>(())
/// ```
#[doc(alias("linear regression", "ridge regression", "OLS"))]
#[derive(Clone, Debug, PartialEq)]
pub struct LinearModel<T: Real> {
    /// A row for each neuron, so that a correction touches one run of memory.
    pub(crate) weights: Grid<T>,
    pub(crate) bias: Vec<T>,
}

impl<T: Real> LinearModel<T> {
    /// A layer with a row of `weights` and a `bias` for each neuron.
    pub fn new(weights: DMatrix<T>, bias: DVector<T>) -> Result<Self> {
        Self::from_rows(Batch::from_rows(&weights)?, bias.as_slice())
    }

    /// A layer from a list of weights for each neuron, with no need for nalgebra.
    pub fn from_rows<'a>(weights: impl IntoBatch<'a, T>, bias: &[T]) -> Result<Self> {
        let rows = weights.into_batch()?;
        rows.check("the weights", rows.width())?;
        check::size("biases", rows.len(), bias.len())?;
        check::finite("the bias", bias)?;
        let weights = Grid::from_view("the weight matrix", View::from_batch(&rows))?;
        Ok(Self { weights, bias: bias.to_vec() })
    }

    /// Settings for a least-squares fit.
    pub fn builder() -> LinearModelBuilder<T> {
        LinearModelBuilder::new()
    }

    pub(crate) fn zeros(inputs: usize, outputs: usize) -> Result<Self> {
        check::at_least_one("the number of inputs", inputs)?;
        check::at_least_one("the number of neurons", outputs)?;
        let weights = Grid::zeros("the weight matrix", outputs, inputs)?;
        Ok(Self { weights, bias: vec![T::ZERO; outputs] })
    }

    /// The number of inputs.
    pub fn inputs(&self) -> usize {
        self.weights.columns()
    }

    /// The number of neurons.
    pub fn outputs(&self) -> usize {
        self.bias.len()
    }

    /// A copy of `W`: a row for each neuron and a column for each input.
    pub fn weights(&self) -> DMatrix<T> {
        DMatrix::from_fn(self.outputs(), self.inputs(), |neuron, input| {
            self.weights.row(neuron)[input]
        })
    }

    /// `b`.
    pub fn bias(&self) -> &[T] {
        &self.bias
    }

    /// `Wp + b`.
    pub fn forward(&self, input: &[T]) -> Result<Vec<T>> {
        let mut outputs = vec![T::ZERO; self.outputs()];
        self.forward_into(input, &mut outputs)?;
        Ok(outputs)
    }

    /// Writes `Wp + b` to `outputs`, without allocating.
    pub fn forward_into(&self, input: &[T], outputs: &mut [T]) -> Result<()> {
        check::size("values in the input", self.inputs(), input.len())?;
        check::size("room for the outputs", self.outputs(), outputs.len())?;
        net_inputs(self, input, outputs);
        // A bad input always spoils the outputs, so it is looked for only then.
        if !outputs.iter().all(|output| output.is_finite()) {
            check::finite("the input", input)?;
            check::finite("Wp + b", outputs)?;
        }
        Ok(())
    }

    /// `Wp + b` for each sample.
    pub fn forward_batch<'a>(&self, inputs: impl IntoBatch<'a, T>) -> Result<Batch<'static, T>> {
        let inputs = inputs.into_batch()?;
        check::size("values in each input", self.inputs(), inputs.width())?;
        let mut net =
            vec![T::ZERO; check::fits::<T>("the outputs", &[inputs.len(), self.outputs()])?];
        let work = net.len().saturating_mul(self.inputs());
        parallel::for_each_chunk(&mut net, CHUNK * self.outputs(), work, |chunk, net| {
            net_inputs(self, &inputs.as_flat()[chunk * CHUNK * self.inputs()..], net);
        });
        let net = Batch::from_vec(net, self.outputs())?;
        if let Err(overflow) = net.check_finite("Wp + b") {
            inputs.check_finite("the inputs")?;
            return Err(overflow);
        }
        Ok(net)
    }

    pub(crate) fn check_widths(&self, inputs: &Batch<'_, T>, targets: &Batch<'_, T>) -> Result<()> {
        check::size("values in each input", self.inputs(), inputs.width())?;
        check::size("values in each target", self.outputs(), targets.width())
    }

    /// The mean, over samples and outputs, of the squared difference from `targets`.
    pub(crate) fn mean_squared_error(
        &self,
        inputs: &Batch<'_, T>,
        targets: &Batch<'_, T>,
    ) -> Result<f64> {
        let outputs = self.forward_batch(inputs)?;
        let pairs = outputs.as_flat().iter().zip(targets.as_flat());
        let errors = pairs.map(|(output, target)| target.as_f64() - output.as_f64());
        Ok(errors.map(|error| error * error).sum::<f64>() / targets.as_flat().len() as f64)
    }

    #[inline(always)]
    pub(crate) fn net_input<S: Simd>(&self, simd: S, neuron: usize, input: &[T]) -> T {
        simd::dot(simd, self.weights.row(neuron), input) + self.bias[neuron]
    }

    /// `w += scale * p` and `b += scale`, for one neuron.
    #[inline(always)]
    pub(crate) fn correct<S: Simd>(&mut self, simd: S, neuron: usize, scale: T, input: &[T]) {
        simd::add_scaled(simd, self.weights.row_mut(neuron), scale, input);
        self.bias[neuron] += scale;
    }

    pub(crate) fn is_finite(&self) -> bool {
        check::all_finite(self.weights.padded()) && check::all_finite(&self.bias)
    }

    /// The result of a fit, unless it overflowed on the way back to the data's own units.
    pub(crate) fn check_learnt(self) -> Result<Self> {
        let overflow =
            || Error::invalid("the best weights are too large for the float; scale the data");
        self.is_finite().then_some(self).ok_or_else(overflow)
    }
}

kernel! {
    /// Fills `net` for as many samples as it has room for.
    fn net_inputs<T>(layer: &LinearModel<T>, inputs: &[T], net: &mut [T]) = |simd| {
        let mut inputs = inputs;
        for net in net.chunks_mut(layer.outputs()) {
            for neuron in 0..net.len() {
                net[neuron] = layer.net_input(simd, neuron, inputs);
            }
            inputs = &inputs[layer.inputs()..];
        }
    }
}

/// Inputs and targets as batches of equal length, with finite values.
pub(crate) fn paired<'a, 'b, T: Real>(
    inputs: impl IntoBatch<'a, T>,
    targets: impl IntoSignal<'b, T>,
) -> Result<(Batch<'a, T>, Batch<'b, T>)> {
    let (inputs, targets) = (inputs.into_batch()?, targets.into_signal()?);
    inputs.check("the inputs", inputs.width())?;
    check::size("targets, one for each input", inputs.len(), targets.len())?;
    targets.check_finite("the targets")?;
    Ok((inputs, targets))
}

/// The record holds the tensors `weight` (neurons x inputs) and `bias`.
impl<T: Real> Persist for LinearModel<T> {
    const KIND: &str = "linear-model";

    fn write(&self, record: &mut Record) -> Result<()> {
        record.put_tensor("weight", &[self.outputs(), self.inputs()], self.weights.view().to_vec());
        record.put_vector("bias", &self.bias);
        Ok(())
    }

    fn read(record: &mut Record) -> Result<Self> {
        let ([_, inputs], weights) = record.take_tensor::<T, 2>("weight")?;
        Self::from_rows(Batch::from_vec(weights, inputs)?, &record.take_vector("bias")?)
    }
}

/// The methods that a model passes on to its field `layer`.
macro_rules! layer_methods {
    () => {
        /// The linear part of the model.
        pub fn layer(&self) -> &LinearModel<T> {
            &self.layer
        }

        /// The number of inputs.
        pub fn inputs(&self) -> usize {
            self.layer.inputs()
        }

        /// The number of neurons.
        pub fn outputs(&self) -> usize {
            self.layer.outputs()
        }

        /// A copy of `W`: a row for each neuron and a column for each input.
        pub fn weights(&self) -> perceptra_core::nalgebra::DMatrix<T> {
            self.layer.weights()
        }

        /// `b`.
        pub fn bias(&self) -> &[T] {
            self.layer.bias()
        }

        /// The net input `Wp + b` of each neuron.
        pub fn forward(&self, input: &[T]) -> Result<Vec<T>> {
            self.layer.forward(input)
        }

        /// The net inputs for each sample.
        pub fn forward_batch<'a>(
            &self,
            inputs: impl IntoBatch<'a, T>,
        ) -> Result<Batch<'static, T>> {
            self.layer.forward_batch(inputs)
        }
    };
}
pub(crate) use layer_methods;
