//! A perceptron that chooses one of several labels.

use alloc::format;
use alloc::vec::Vec;

use perceptra_core::{Batch, Error, IntoBatch, Persist, Real, Record, Result, check};

use crate::linear::layer_methods;
use crate::rule::{self, Teacher, winner};
use crate::{
    DecisionBoundary, LinearModel, PerceptronBuilder, PerceptronReport, PerceptronVariant,
};

/// A linear classifier with a neuron for each class. The largest net input wins, and the lowest
/// label wins a tie.
///
/// A mistake adds the input to the right class's weights and takes it from the winner's. Two
/// classes share one neuron, which fires for the higher label.
///
/// ```
/// use perceptra_perceptron::PerceptronClassifier;
///
/// let points = [[-2.0, 0.0], [0.0, 2.0], [2.0, 0.0]];
/// let (model, _) = PerceptronClassifier::<f32>::builder().fit(&points, &[0, 1, 2])?;
/// assert_eq!(model.predict(&[0.0, 3.0])?, 1);
/// # Ok::<(), perceptra_core::Error>(())
/// ```
#[doc(alias("multiclass perceptron", "averaged perceptron", "linear machine"))]
#[derive(Clone, Debug, PartialEq)]
pub struct PerceptronClassifier<T: Real> {
    pub(crate) layer: LinearModel<T>,
    /// In rising order. A class is an index into this.
    pub(crate) labels: Vec<usize>,
}

impl<T: Real> PerceptronClassifier<T> {
    /// A classifier with a neuron for each of the rising `labels`, or one neuron for two.
    pub fn new(layer: LinearModel<T>, labels: &[usize]) -> Result<Self> {
        check::size("neurons for these labels", neurons_for(labels.len())?, layer.outputs())?;
        if !labels.is_sorted_by(|a, b| a < b) {
            return Err(Error::invalid(
                "a classifier's labels must be distinct and in rising order",
            ));
        }
        Ok(Self { layer, labels: labels.to_vec() })
    }

    /// A classifier for the labels `0..classes` that knows nothing yet, to be taught by
    /// [`step`](Self::step).
    pub fn zeros(inputs: usize, classes: usize) -> Result<Self> {
        let layer = LinearModel::zeros(inputs, neurons_for(classes)?)?;
        Ok(Self { layer, labels: (0..classes).collect() })
    }

    /// A classifier of zeros for the labels that occur in `labels`.
    pub(crate) fn zeros_for(inputs: usize, labels: &[usize]) -> Result<Self> {
        let mut labels = labels.to_vec();
        labels.sort_unstable();
        labels.dedup();
        labels.shrink_to_fit();
        Ok(Self { layer: LinearModel::zeros(inputs, neurons_for(labels.len())?)?, labels })
    }

    /// Settings for learning the weights.
    pub fn builder() -> PerceptronBuilder<Self> {
        PerceptronBuilder::new(PerceptronVariant::Averaged)
    }

    layer_methods!();

    /// The labels that it can give, in rising order, which is that of the neurons.
    pub fn labels(&self) -> &[usize] {
        &self.labels
    }

    /// The label for `input`.
    pub fn predict(&self, input: &[T]) -> Result<usize> {
        Ok(self.label(&self.forward(input)?))
    }

    /// The label for each sample.
    pub fn predict_batch<'a>(&self, inputs: impl IntoBatch<'a, T>) -> Result<Vec<usize>> {
        Ok(self.forward_batch(inputs)?.iter().map(|net| self.label(net)).collect())
    }

    /// Where two labels score the same. Distances are positive on the side of `towards`.
    pub fn boundary(&self, from: usize, towards: usize) -> Result<DecisionBoundary<T>> {
        let (from, towards) = (self.class(from)?, self.class(towards)?);
        let difference = |of: &dyn Fn(usize) -> T| match self.outputs() {
            1 => of(0) * T::of(towards as f64 - from as f64),
            // Halved, so that it cannot overflow.
            _ => of(towards) * T::of(0.5) - of(from) * T::of(0.5),
        };
        let weight = |input| difference(&|neuron| self.layer.weights.row(neuron)[input]);
        let weights: Vec<T> = (0..self.inputs()).map(weight).collect();
        DecisionBoundary::new(&weights, difference(&|neuron| self.bias()[neuron]))
    }

    /// One step of the rule. Returns whether the input was given a wrong label.
    pub fn step(&mut self, input: &[T], label: usize) -> Result<bool> {
        let class = self.class(label)?;
        rule::step(&mut self.layer, input, Teacher::Classes(&[class]))
    }

    pub(crate) fn label(&self, net: &[T]) -> usize {
        self.labels[winner(net)]
    }

    fn class(&self, label: usize) -> Result<usize> {
        self.labels
            .binary_search(&label)
            .map_err(|_| Error::invalid(format!("{label} is not one of the classifier's labels")))
    }

    pub(crate) fn classes(&self, labels: &[usize]) -> Result<Vec<usize>> {
        labels.iter().map(|&label| self.class(label)).collect()
    }
}

fn neurons_for(classes: usize) -> Result<usize> {
    check::setting("the number of classes", classes as f64, classes >= 2, "at least 2")?;
    Ok(if classes == 2 { 1 } else { classes })
}

/// Finite inputs, with a label for each.
pub(crate) fn labelled<'a, T: Real>(
    inputs: impl IntoBatch<'a, T>,
    labels: &[usize],
) -> Result<Batch<'a, T>> {
    let inputs = inputs.into_batch()?;
    inputs.check("the inputs", inputs.width())?;
    check::size("labels, one for each input", inputs.len(), labels.len())?;
    Ok(inputs)
}

impl<T: Real> PerceptronBuilder<PerceptronClassifier<T>> {
    /// Starts from this classifier's weights and labels, not from zeros.
    pub fn start(mut self, classifier: PerceptronClassifier<T>) -> Self {
        self.start = Some(classifier);
        self
    }

    /// Applies the rule until an epoch has no mistake, the weights repeat or the epochs are
    /// spent. Labels may be any numbers, of at least two kinds.
    pub fn fit<'a>(
        &self,
        inputs: impl IntoBatch<'a, T>,
        labels: &[usize],
    ) -> Result<(PerceptronClassifier<T>, PerceptronReport)> {
        let inputs = labelled(inputs, labels)?;
        let start = match &self.start {
            Some(start) => start.clone(),
            None => PerceptronClassifier::zeros_for(inputs.width(), labels)?,
        };
        check::size("values in each input", start.inputs(), inputs.width())?;
        let classes = start.classes(labels)?;
        let (layer, report) =
            self.train_linear(start.layer, &inputs, Teacher::Classes(&classes))?;
        Ok((PerceptronClassifier { layer, labels: start.labels }, report))
    }
}

/// The record holds a [`LinearModel`]'s tensors and the tensor `labels`.
impl<T: Real> Persist for PerceptronClassifier<T> {
    const KIND: &str = "perceptron-classifier";

    fn write(&self, record: &mut Record) -> Result<()> {
        let labels: Vec<u64> = self.labels.iter().map(|&label| label as u64).collect();
        record.put_vector("labels", &labels);
        self.layer.write(record)
    }

    fn read(record: &mut Record) -> Result<Self> {
        let labels = record.take_vector::<u64>("labels")?.into_iter().map(usize::try_from);
        let labels: Result<Vec<_>, _> = labels.collect();
        let labels = labels.map_err(|_| Error::format("a label is too large for this machine"))?;
        Self::new(LinearModel::read(record)?, &labels)
    }
}
