//! A loss tied to a network and its data, and the passes that measure it.

use alloc::format;
use alloc::vec::Vec;

use perceptra_core::grid::{Grid, View, ViewMut};
use perceptra_core::product::Start;
use perceptra_core::{Batch, Error, Real, Result, check};

use super::loss_kernels::{self, Formula};
use super::{CustomLoss, Dataset, Gradients, Loss, Noise, Tape, Targets};
use crate::network::Direction;
use crate::{Activation, Mlp};

/// Samples on the tape at a time, so that memory does not grow with the batch.
const CHUNK_ROWS: usize = 256;

#[derive(Clone, Copy, Debug)]
enum Measure<'l> {
    Builtin(Formula),
    Custom(&'l dyn CustomLoss),
}

/// A loss that has been checked against a network and a dataset.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Objective<'o, T: Real> {
    data: &'o Dataset<'o, T>,
    measure: Measure<'o>,
    /// Whether the loss itself applies the network's last activation.
    logits: bool,
    /// The part of each class or probability that is spread evenly over all classes.
    pub(crate) label_smoothing: f64,
}

impl<'o, T: Real> Objective<'o, T> {
    pub(crate) fn new(net: &Mlp<T>, data: &'o Dataset<'o, T>, loss: &'o Loss) -> Result<Self> {
        use Activation::{LogSoftmax, Sigmoid, Softmax};
        use Formula::{BinaryCrossEntropy as Binary, SoftmaxCrossEntropy as Categorical};

        let (last, outputs) = (net.last_layer().activation, net.outputs());
        check::size("values in each input", net.inputs(), data.inputs.width())?;
        match &data.targets {
            Targets::Values(values) => {
                check::size("values in each target", outputs, values.width())?;
            }
            Targets::Classes(classes) => {
                classes
                    .iter()
                    .try_for_each(|&class| check::index("class", class, outputs.max(2)))?;
            }
        }
        let classes = matches!(data.targets, Targets::Classes(_));
        let formula = match *loss {
            Loss::Auto if matches!(last, Softmax | LogSoftmax) => Categorical,
            Loss::Auto if classes && (last == Sigmoid || outputs == 1) => Binary,
            Loss::Auto if classes => Categorical,
            Loss::Auto | Loss::Squared => Formula::Squared,
            Loss::Absolute => Formula::Absolute,
            Loss::Huber { delta } => {
                check::positive("Huber's delta", delta).map(|()| Formula::Huber(delta))?
            }
            Loss::BinaryCrossEntropy => Binary,
            Loss::SoftmaxCrossEntropy => Categorical,
            Loss::Custom(ref custom) => {
                return Ok(Self {
                    data,
                    measure: Measure::Custom(&**custom),
                    logits: false,
                    label_smoothing: 0.0,
                });
            }
        };
        let entropy = matches!(formula, Binary | Categorical);
        if entropy {
            check_cross_entropy(net, &data.targets, formula == Categorical)?;
        }
        let logits = entropy && matches!(last, Sigmoid | Softmax | LogSoftmax);
        Ok(Self { data, measure: Measure::Builtin(formula), logits, label_smoothing: 0.0 })
    }

    /// Writes the target of `sample` in raw units.
    pub(crate) fn write_target(&self, sample: usize, row: &mut [T]) {
        match &self.data.targets {
            Targets::Values(values) => row.copy_from_slice(&values[sample]),
            Targets::Classes(classes) if row.len() == 1 => row[0] = T::from(classes[sample] == 1),
            Targets::Classes(classes) => {
                row.fill(T::ZERO);
                row[classes[sample]] = T::ONE;
            }
        }
        if self.label_smoothing > 0.0 {
            self.smooth(row);
        }
    }

    fn smooth(&self, target: &mut [T]) {
        let classes = match (self.measure, &self.data.targets) {
            (Measure::Builtin(Formula::BinaryCrossEntropy), _) => 2,
            (Measure::Builtin(Formula::SoftmaxCrossEntropy), _) | (_, Targets::Classes(_)) => {
                target.len().max(2)
            }
            (_, Targets::Values(_)) => return,
        };
        let (kept, floor) = (1.0 - self.label_smoothing, self.label_smoothing / classes as f64);
        target.iter_mut().for_each(|value| *value = T::of(floor + kept * value.as_f64()));
    }
}

fn check_cross_entropy<T: Real>(
    net: &Mlp<T>,
    targets: &Targets<'_, T>,
    categorical: bool,
) -> Result<()> {
    let last = net.last_layer().activation;
    let mismatched = match last {
        Activation::Sigmoid => categorical,
        Activation::Softmax | Activation::LogSoftmax => !categorical,
        _ => false,
    };
    if mismatched {
        let wanted = if categorical { "binary" } else { "softmax" };
        return Err(Error::invalid(format!(
            "a network that ends in {last} needs {wanted} cross-entropy"
        )));
    }
    if categorical && net.outputs() == 1 {
        return Err(Error::invalid(
            "a softmax of one output is always 1; use a sigmoid, or two outputs",
        ));
    }
    if net.output_scaling.is_some() {
        return Err(Error::invalid("cross-entropy cannot be used with output scaling"));
    }
    match targets {
        Targets::Values(values) => check_probabilities(values, categorical),
        Targets::Classes(_) => Ok(()),
    }
}

fn check_probabilities<T: Real>(targets: &Batch<'_, T>, sum_to_one: bool) -> Result<()> {
    for (sample, target) in targets.iter().enumerate() {
        if let Some(value) = target.iter().find(|&&value| value < T::ZERO || value > T::ONE) {
            return Err(Error::invalid(format!(
                "cross-entropy needs targets from 0 to 1, but sample {sample} has {value}"
            )));
        }
        let sum: f64 = target.iter().map(|value| value.as_f64()).sum();
        // Wide enough for probabilities that were rounded to two places.
        if sum_to_one && !(0.97..=1.03).contains(&sum) {
            return Err(Error::invalid(format!(
                "softmax cross-entropy needs targets that sum to 1, but sample {sample} sums to {sum}"
            )));
        }
    }
    Ok(())
}

/// The scratch for measuring an [`Objective`] and its gradient. Once warm, it does not allocate.
#[derive(Clone, Debug)]
pub(crate) struct Evaluator<T: Real> {
    tape: Tape<T>,
    targets: Grid<T>,
    /// Each sample's share of the mean.
    shares: Vec<T>,
    /// An output, a target and a gradient for a custom loss.
    wide: Vec<f64>,
}

impl<T: Real> Default for Evaluator<T> {
    fn default() -> Self {
        Self {
            tape: Tape::default(),
            targets: Grid::allocate(0, 0),
            shares: Vec::new(),
            wide: Vec::new(),
        }
    }
}

impl<T: Real> Evaluator<T> {
    /// The mean loss over all samples.
    pub(crate) fn loss(&mut self, net: &Mlp<T>, objective: &Objective<'_, T>) -> Result<f64> {
        self.measure(net, objective, 0..objective.data.len(), None, None)
    }

    /// The mean loss over `samples`. Its gradient overwrites that of each layer not frozen.
    pub(crate) fn measure(
        &mut self,
        net: &Mlp<T>,
        objective: &Objective<'_, T>,
        mut samples: impl ExactSizeIterator<Item = usize>,
        mut noise: Option<&mut Noise>,
        mut gradients: Option<&mut Gradients<T>>,
    ) -> Result<f64> {
        let lowest = gradients.as_ref().map(|_| net.lowest_trainable()).transpose()?;
        let share = 1.0 / samples.len() as f64;
        let dropout = noise.as_ref().is_some_and(|noise| noise.dropout > 0.0);
        let (mut loss, mut start) = (0.0, Start::Zero);
        while samples.len() > 0 {
            self.tape.prepare(net, samples.len().min(CHUNK_ROWS), dropout)?;
            self.gather(net, objective, &mut samples, share);
            self.tape.forward(net, objective.logits, noise.as_deref_mut());
            let (outputs, slopes) = self.tape.ends(net);
            let targets = self.targets.view();
            loss += match objective.measure {
                Measure::Builtin(formula) => {
                    loss_kernels::evaluate(formula, slopes, outputs, targets, &self.shares).as_f64()
                }
                Measure::Custom(custom) => {
                    evaluate_custom(custom, slopes, outputs, targets, &self.shares, &mut self.wide)
                }
            };
            if let (Some(gradients), Some(lowest)) = (gradients.as_deref_mut(), lowest) {
                self.tape.propagate(net, lowest);
                self.tape.parameter_gradients(net, gradients, start);
                start = Start::Existing;
            }
        }
        Ok(loss)
    }

    /// Copies in as many of `samples` as the tape was prepared for.
    fn gather(
        &mut self,
        net: &Mlp<T>,
        objective: &Objective<'_, T>,
        samples: impl Iterator<Item = usize>,
        share: f64,
    ) {
        let rows = self.tape.rows();
        if self.targets.rows() < rows || self.targets.columns() != net.outputs() {
            self.targets = Grid::allocate(rows, net.outputs());
        }
        self.shares.clear();
        let mut inputs = self.tape.input_mut();
        for (row, sample) in samples.take(rows).enumerate() {
            inputs.set_row(row, &objective.data.inputs[sample]);
            objective.write_target(sample, self.targets.row_mut(row));
            self.shares.push(T::of(share * objective.data.weight(sample)));
        }
        if let Some(scaling) = &net.output_scaling {
            scaling.convert(Direction::Target, self.targets.view_mut().slice_rows(0..rows));
        }
    }
}

fn evaluate_custom<T: Real>(
    loss: &dyn CustomLoss,
    mut slopes: ViewMut<'_, T>,
    outputs: View<'_, T>,
    targets: View<'_, T>,
    shares: &[T],
    wide: &mut Vec<f64>,
) -> f64 {
    let width = outputs.columns;
    let mut total = 0.0;
    for (row, share) in shares.iter().map(|share| share.as_f64()).enumerate() {
        wide.clear();
        wide.extend(outputs.row(row).iter().chain(targets.row(row)).map(|value| value.as_f64()));
        wide.resize(3 * width, 0.0);
        let (given, gradient) = wide.split_at_mut(2 * width);
        total += share * loss.evaluate(&given[..width], &given[width..], gradient);
        slopes
            .row_mut(row)
            .iter_mut()
            .zip(gradient)
            .for_each(|(slope, wide)| *slope = T::of(share * *wide));
    }
    total
}
