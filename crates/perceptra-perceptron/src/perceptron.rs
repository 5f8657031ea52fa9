//! The textbook perceptron: a layer of hard-limit neurons.

use alloc::format;
use alloc::vec::Vec;

use perceptra_activations::Activation;
use perceptra_core::nalgebra::{DMatrix, DVector};
use perceptra_core::{Batch, Error, IntoBatch, IntoSignal, Persist, Real, Record, Result, check};

use crate::linear::{layer_methods, paired};
use crate::rule::{self, Teacher, fires};
use crate::{
    DecisionBoundary, LinearModel, PerceptronBuilder, PerceptronReport, PerceptronVariant,
};

/// A layer of neurons that each decide `a = hardlim(Wp + b)`, or the same with `hardlims`.
///
/// To choose one of several labels, use a [`PerceptronClassifier`](crate::PerceptronClassifier).
///
/// ```
/// use perceptra_perceptron::Perceptron;
///
/// let inputs = [[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]];
/// let (and, report) = Perceptron::<f32>::builder().fit(&inputs, &[[0.0], [0.0], [0.0], [1.0]])?;
/// assert_eq!(report.errors, 0);
/// assert_eq!(and.predict(&[1.0, 1.0])?, [1.0]);
/// # Ok::<(), perceptra_core::Error>(())
/// ```
#[doc(alias("Rosenblatt", "threshold logic unit"))]
#[derive(Clone, Debug, PartialEq)]
pub struct Perceptron<T: Real> {
    layer: LinearModel<T>,
    activation: Activation,
}

impl<T: Real> Perceptron<T> {
    /// A perceptron with a row of `weights` and a `bias` for each neuron. The `activation` is
    /// `Hardlim` or `Hardlims`.
    pub fn new(weights: DMatrix<T>, bias: DVector<T>, activation: Activation) -> Result<Self> {
        Self::from_layer(LinearModel::new(weights, bias)?, activation)
    }

    /// A perceptron from a list of weights for each neuron, with no need for nalgebra.
    pub fn from_rows<'a>(
        weights: impl IntoBatch<'a, T>,
        bias: &[T],
        activation: Activation,
    ) -> Result<Self> {
        Self::from_layer(LinearModel::from_rows(weights, bias)?, activation)
    }

    /// A perceptron that knows nothing yet, to be taught by [`step`](Self::step).
    pub fn zeros(inputs: usize, neurons: usize, activation: Activation) -> Result<Self> {
        Self::from_layer(LinearModel::zeros(inputs, neurons)?, activation)
    }

    fn from_layer(layer: LinearModel<T>, activation: Activation) -> Result<Self> {
        match activation {
            Activation::Hardlim | Activation::Hardlims => Ok(Self { layer, activation }),
            _ => Err(Error::invalid(format!(
                "a perceptron uses hardlim or hardlims, not {activation}"
            ))),
        }
    }

    /// Settings for learning the weights.
    pub fn builder() -> PerceptronBuilder<Self> {
        PerceptronBuilder::new(PerceptronVariant::Plain).standardize(false)
    }

    layer_methods!();

    /// `Hardlim` or `Hardlims`.
    pub fn activation(&self) -> Activation {
        self.activation
    }

    /// Each neuron's output: 1 if its net input is 0 or more, otherwise 0 (`Hardlim`) or -1
    /// (`Hardlims`).
    pub fn predict(&self, input: &[T]) -> Result<Vec<T>> {
        Ok(self.limit(self.forward(input)?))
    }

    /// The outputs for each sample.
    pub fn predict_batch<'a>(&self, inputs: impl IntoBatch<'a, T>) -> Result<Batch<'static, T>> {
        Batch::from_vec(self.limit(self.forward_batch(inputs)?.into_vec()), self.outputs())
    }

    /// Where a neuron's output changes. A neuron whose weights are all zero has no boundary.
    pub fn boundary(&self, neuron: usize) -> Result<DecisionBoundary<T>> {
        check::index("neuron", neuron, self.outputs())?;
        DecisionBoundary::new(self.layer.weights.row(neuron), self.bias()[neuron])
    }

    /// One step of the perceptron rule: with `e = t - a`, `W += e pᵀ` and `b += e`. Returns
    /// whether any output was wrong.
    pub fn step(&mut self, input: &[T], target: &[T]) -> Result<bool> {
        check::size("values in the target", self.outputs(), target.len())?;
        let teacher = self.teacher(target)?;
        rule::step(&mut self.layer, input, teacher)
    }

    /// The output of a neuron that does not fire.
    fn low(&self) -> T {
        if self.activation == Activation::Hardlims { -T::ONE } else { T::ZERO }
    }

    fn limit(&self, mut net: Vec<T>) -> Vec<T> {
        let low = self.low();
        net.iter_mut().for_each(|net| *net = if fires(*net) { T::ONE } else { low });
        net
    }

    fn teacher<'a>(&self, targets: &'a [T]) -> Result<Teacher<'a, T>> {
        let low = self.low();
        match targets.iter().position(|&target| (target != low) & (target != T::ONE)) {
            None => Ok(Teacher::Outputs { targets, low }),
            Some(index) => Err(Error::InvalidValue {
                what: "the targets",
                index,
                value: targets[index].as_f64(),
                expected: if low < T::ZERO { "-1 or 1 for hardlims" } else { "0 or 1 for hardlim" },
            }),
        }
    }
}

impl<T: Real> PerceptronBuilder<Perceptron<T>> {
    /// `Hardlim` or `Hardlims`. The default is that of the [`start`](Self::start), if there is
    /// one; otherwise `Hardlims` if a target is negative, and `Hardlim` if none is.
    pub fn activation(mut self, activation: Activation) -> Self {
        self.activation = Some(activation);
        self
    }

    /// Starts from this perceptron's weights, not from zeros.
    pub fn start(mut self, perceptron: Perceptron<T>) -> Self {
        self.start = Some(perceptron);
        self
    }

    /// Applies the rule until an epoch has no mistake, the weights repeat or the epochs are
    /// spent. Each target has a value for each neuron.
    pub fn fit<'a, 'b>(
        &self,
        inputs: impl IntoBatch<'a, T>,
        targets: impl IntoSignal<'b, T>,
    ) -> Result<(Perceptron<T>, PerceptronReport)> {
        let (inputs, targets) = paired(inputs, targets)?;
        let (layer, activation) = match &self.start {
            Some(start) => (start.layer.clone(), start.activation),
            None => {
                let bipolar = targets.as_flat().iter().any(|&target| target < T::ZERO);
                let activation = if bipolar { Activation::Hardlims } else { Activation::Hardlim };
                (LinearModel::zeros(inputs.width(), targets.width())?, activation)
            }
        };
        let start = Perceptron::from_layer(layer, self.activation.unwrap_or(activation))?;
        start.layer.check_widths(&inputs, &targets)?;
        let teacher = start.teacher(targets.as_flat())?;
        let (layer, report) = self.train_linear(start.layer, &inputs, teacher)?;
        Ok((Perceptron { layer, activation: start.activation }, report))
    }
}

/// The record holds a [`LinearModel`]'s tensors and the setting `activation`.
impl<T: Real> Persist for Perceptron<T> {
    const KIND: &str = "perceptron";

    fn write(&self, record: &mut Record) -> Result<()> {
        record.put("activation", self.activation);
        self.layer.write(record)
    }

    fn read(record: &mut Record) -> Result<Self> {
        Self::from_layer(LinearModel::read(record)?, record.take("activation")?)
    }
}
