//! The perceptron with a curved boundary.

use alloc::vec;
use alloc::vec::Vec;

use perceptra_core::{Batch, IntoBatch, Persist, Real, Record, Result, check, parallel};

use crate::classifier::labelled;
use crate::kernels::Landmarks;
use crate::rule::{Dual, Samples, Teacher};
use crate::standardiser::Standardiser;
use crate::{
    LinearModel, PerceptronBuilder, PerceptronClassifier, PerceptronKernel, PerceptronReport,
    PerceptronVariant,
};

/// A [`PerceptronClassifier`] whose inputs are the similarities to the training samples that it
/// once got wrong: `n = Σ αᵢ k(pᵢ, p) + b`.
///
/// ```
/// use perceptra_perceptron::KernelPerceptron;
///
/// let inputs = [[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]];
/// let (xor, _) = KernelPerceptron::<f32>::builder().fit(&inputs, &[0, 1, 1, 0])?;
/// assert_eq!(xor.predict_batch(&inputs)?, [0, 1, 1, 0]);
/// # Ok::<(), perceptra_core::Error>(())
/// ```
#[doc(alias = "dual perceptron")]
#[derive(Clone, Debug, PartialEq)]
pub struct KernelPerceptron<T: Real> {
    support: Landmarks<T>,
    classifier: PerceptronClassifier<T>,
}

impl<T: Real> KernelPerceptron<T> {
    /// Settings for learning one.
    pub fn builder() -> PerceptronBuilder<Self> {
        PerceptronBuilder::new(PerceptronVariant::Averaged)
    }

    /// The number of inputs.
    pub fn inputs(&self) -> usize {
        self.support.width()
    }

    /// The number of neurons: one for each label, or one for two labels.
    pub fn outputs(&self) -> usize {
        self.classifier.outputs()
    }

    /// The labels that it can give, in rising order.
    pub fn labels(&self) -> &[usize] {
        self.classifier.labels()
    }

    /// The kernel, with the width that was chosen for it.
    pub fn kernel(&self) -> PerceptronKernel {
        self.support.kernel
    }

    /// What each input is divided by before the kernel sees it: 1, unless the default kernel
    /// met inputs that needed [standardising](PerceptronBuilder::standardize).
    pub fn input_scales(&self) -> &[T] {
        &self.support.scales
    }

    /// A copy of the training samples that it keeps.
    pub fn support_vectors(&self) -> Result<Batch<'static, T>> {
        self.support.points()
    }

    /// The net input of each neuron.
    pub fn forward(&self, input: &[T]) -> Result<Vec<T>> {
        check::size("values in the input", self.inputs(), input.len())?;
        check::finite("the input", input)?;
        self.net_inputs(input)
    }

    /// The net inputs for each sample.
    pub fn forward_batch<'a>(&self, inputs: impl IntoBatch<'a, T>) -> Result<Batch<'static, T>> {
        let inputs = inputs.into_batch()?;
        check::size("values in each input", self.inputs(), inputs.width())?;
        inputs.check_finite("the inputs")?;
        check::fits::<T>("the outputs", &[inputs.len(), self.outputs()])?;
        let chunks: Vec<&[T]> = inputs.as_flat().chunks(64 * self.inputs()).collect();
        let work = inputs.as_flat().len().saturating_mul(self.classifier.inputs());
        let parts = parallel::map(chunks.len(), work, |chunk| self.net_inputs(chunks[chunk]));
        Batch::from_vec(parts.into_iter().collect::<Result<Vec<_>>>()?.concat(), self.outputs())
    }

    /// The label for `input`.
    pub fn predict(&self, input: &[T]) -> Result<usize> {
        Ok(self.classifier.label(&self.forward(input)?))
    }

    /// The label for each sample.
    pub fn predict_batch<'a>(&self, inputs: impl IntoBatch<'a, T>) -> Result<Vec<usize>> {
        Ok(self.forward_batch(inputs)?.iter().map(|net| self.classifier.label(net)).collect())
    }

    /// The net inputs for samples that lie one after another.
    fn net_inputs(&self, inputs: &[T]) -> Result<Vec<T>> {
        let mut scratch = vec![T::ZERO; self.support.room()];
        let mut net = vec![T::ZERO; inputs.len() / self.inputs() * self.outputs()];
        for (input, net) in inputs.chunks(self.inputs()).zip(net.chunks_mut(self.outputs())) {
            let similarities = self.support.compare(input, &mut scratch);
            check::finite("the kernel's values", similarities)?;
            self.classifier.layer.forward_into(similarities, net)?;
        }
        Ok(net)
    }
}

impl<T: Real> PerceptronBuilder<KernelPerceptron<T>> {
    /// The kernel. The default is a Gaussian whose `gamma` is one over the inputs' total variance.
    /// A kernel that you choose sees the inputs as they are.
    pub fn kernel(mut self, kernel: PerceptronKernel) -> Self {
        self.kernel = Some(kernel);
        self
    }

    /// Applies the rule until an epoch has no mistake or the epochs are spent. Each mistake
    /// compares one sample with all the others; no matrix of all pairs is kept.
    pub fn fit<'a>(
        &self,
        inputs: impl IntoBatch<'a, T>,
        labels: &[usize],
    ) -> Result<(KernelPerceptron<T>, PerceptronReport)> {
        let inputs = labelled(inputs, labels)?;
        let may_scale = self.standardize && self.kernel.is_none();
        let scales = match if may_scale { Standardiser::if_needed(&inputs)? } else { None } {
            Some(units) => units.scales.into_iter().map(T::of).collect(),
            None => vec![T::ONE; inputs.width()],
        };
        let kernel =
            self.kernel.map_or_else(|| PerceptronKernel::suited_to(&inputs, &scales), Ok)?;
        let start = PerceptronClassifier::zeros_for(2 * inputs.len(), labels)?;
        let classes = start.classes(labels)?;
        let samples = Samples::Dual(Dual::new(Landmarks::new(kernel, &scales, &inputs)?, &inputs));
        let (dual, report) = self.train(start.layer, samples, Teacher::Classes(&classes))?;

        let counts = dual.weights.view();
        let was_added = |&sample: &usize| counts.iter().any(|row| row[sample] != T::ZERO);
        let mut kept: Vec<usize> = (0..inputs.len()).filter(was_added).collect();
        if kept.is_empty() {
            // A pocket may hold the zeros that it began with.
            kept.push(0);
        }
        let weights =
            Batch::from_fn(counts.rows, kept.len(), |neuron, i| counts.row(neuron)[kept[i]])?;
        let classifier = PerceptronClassifier::new(
            LinearModel::from_rows(weights, dual.bias())?,
            &start.labels,
        )?;
        let support = Landmarks::new(kernel, &scales, &inputs.select(&kept)?)?;
        Ok((KernelPerceptron { support, classifier }, report))
    }
}

/// The record holds a [`PerceptronClassifier`]'s tensors, the tensors `support` (support vectors x
/// inputs) and `input_scales`, and the setting `kernel`: `gaussian` with `gamma`, or `polynomial`
/// with `degree` and `offset`.
impl<T: Real> Persist for KernelPerceptron<T> {
    const KIND: &str = "kernel-perceptron";

    fn write(&self, record: &mut Record) -> Result<()> {
        let points = self.support.points()?;
        record.put_tensor("support", &[points.len(), points.width()], points.into_vec());
        record.put_vector("input_scales", self.input_scales());
        self.kernel().write(record);
        self.classifier.write(record)
    }

    fn read(record: &mut Record) -> Result<Self> {
        let classifier = PerceptronClassifier::read(record)?;
        let ([count, inputs], values) = record.take_tensor::<T, 2>("support")?;
        check::size("support vectors", classifier.inputs(), count)?;
        let points = Batch::from_vec(values, inputs)?;
        points.check_finite("the support vectors")?;
        let (kernel, scales) =
            (PerceptronKernel::read(record)?, record.take_vector("input_scales")?);
        Ok(Self { support: Landmarks::new(kernel, &scales, &points)?, classifier })
    }
}
