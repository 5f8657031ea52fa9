//! The Elman network: a recurrent layer and a readout.

mod bptt;
mod builder;

use alloc::vec;
use alloc::vec::Vec;

use perceptra_core::{Batch, Error, Persist, Real, Record, Result, check};
use perceptra_mlp::{Mlp, Runner, Scaling};

use self::bptt::Unrolled;
pub use self::builder::{ElmanBuilder, ElmanReport};
use crate::layer::collect_steps;
use crate::{IntoSignal, RecurrentLayer};

/// A [`RecurrentLayer`] whose state a feedforward readout turns into outputs. It learns for itself
/// what to remember.
///
/// ```
/// use perceptra_recurrent::Elman;
///
/// // The target is the input of two steps ago.
/// let inputs: Vec<f32> = (0..200).map(|t| (t * t % 17) as f32).collect();
/// let targets = [&[0.0, 0.0], &inputs[..198]].concat();
/// let (mut net, report) = Elman::builder(8).fit(&inputs, &targets)?;
/// assert!(report.loss < 0.01);
/// let outputs = net.run(&inputs)?;
/// assert!((outputs[50][0] - inputs[48]).abs() < 1.0);
/// # Ok::<(), perceptra_core::Error>(())
/// ```
#[doc(alias("simple recurrent network", "SRN", "RNN", "layrecnet"))]
#[derive(Clone, Debug)]
pub struct Elman<T: Real> {
    input_scaling: Scaling<T>,
    layer: RecurrentLayer<T>,
    readout: Runner<T>,
}

impl<T: Real> Elman<T> {
    /// Settings for a network with this many recurrent neurons.
    pub fn builder(neurons: usize) -> ElmanBuilder<T> {
        ElmanBuilder::new(neurons)
    }

    /// A network of these parts. The readout has an input for each neuron of the layer.
    pub fn new(layer: RecurrentLayer<T>, readout: Mlp<T>) -> Result<Self> {
        check::size("inputs of the readout", layer.outputs(), readout.inputs())?;
        let input_scaling =
            Scaling::new(&vec![T::ZERO; layer.inputs()], &vec![T::ONE; layer.inputs()])?;
        Ok(Self { input_scaling, layer, readout: readout.into() })
    }

    /// The number of inputs.
    pub fn inputs(&self) -> usize {
        self.layer.inputs()
    }

    /// The number of outputs.
    pub fn outputs(&self) -> usize {
        self.readout().outputs()
    }

    /// How inputs are scaled before the layer. A fit standardises them.
    pub fn input_scaling(&self) -> &Scaling<T> {
        &self.input_scaling
    }

    /// The recurrent layer, which holds the state.
    pub fn layer(&self) -> &RecurrentLayer<T> {
        &self.layer
    }

    /// The network from state to outputs.
    pub fn readout(&self) -> &Mlp<T> {
        self.readout.network()
    }

    /// Forgets the past, for a new sequence.
    pub fn reset(&mut self) {
        self.layer.reset();
    }

    /// Takes one input and returns the outputs, without allocating.
    pub fn step(&mut self, input: &[T]) -> Result<&[T]> {
        check::size("values in the input", self.inputs(), input.len())?;
        check::finite("the input", input)?;
        let state = self.layer.propose(scaled(&self.input_scaling, input), |_, _| {})?;
        let outputs = self.readout.forward(state)?;
        check::finite("the outputs", outputs)?;
        self.layer.commit();
        Ok(outputs)
    }

    /// A [`step`](Self::step) for each sample, or none if one of them fails.
    pub fn run<'a>(&mut self, inputs: impl IntoSignal<'a, T>) -> Result<Batch<'static, T>> {
        let (inputs, before) = (inputs.into_signal()?, self.layer.state().to_vec());
        let outputs = collect_steps(&inputs, self.outputs(), |input, all| {
            self.step(input).map(|outputs| all.extend_from_slice(outputs))
        });
        outputs.or_else(|error| self.layer.set_state(&before).and(Err(error)))
    }

    /// Every weight and bias: `U` and `W` column by column, `b`, then the readout's
    /// [`parameters`](Mlp::parameters).
    pub fn parameters(&self) -> Vec<T> {
        [self.layer.affine.network().parameters(), self.readout().parameters()].concat()
    }

    /// Replaces every weight and bias, in the order of [`parameters`](Self::parameters).
    pub fn set_parameters(&mut self, parameters: &[T]) -> Result<()> {
        let in_layer = self.layer.affine.network().parameter_count();
        check::size("parameters", in_layer + self.readout().parameter_count(), parameters.len())?;
        check::finite("parameters", parameters)?;
        self.layer.affine.set_parameters(&parameters[..in_layer])?;
        self.readout.set_parameters(&parameters[in_layer..])
    }

    /// The loss over one sequence that starts from the present state, and its exact gradient in
    /// the order of [`parameters`](Self::parameters). The loss is the mean squared error in the
    /// readout's own units, which after a fit are standard deviations of the targets.
    #[doc(alias = "BPTT")]
    pub fn gradients<'a>(
        &self,
        inputs: impl IntoSignal<'a, T>,
        targets: impl IntoSignal<'a, T>,
    ) -> Result<(f64, Vec<T>)> {
        let (inputs, targets) = (inputs.into_signal()?, targets.into_signal()?);
        self.check_sequence(&inputs, &targets)?;
        let mut unrolled = Unrolled::new(self, inputs.len())?;
        let loss = unrolled.add_gradients(&mut self.clone(), &inputs, &targets, inputs.len())?;
        let slopes = unrolled.gradients.map(|part| part.to_vec()).concat();
        check::finite("the gradient", &slopes)?;
        Ok((loss / inputs.len() as f64, slopes))
    }

    fn check_sequence(&self, inputs: &Batch<'_, T>, targets: &Batch<'_, T>) -> Result<()> {
        inputs.check("the inputs", self.inputs())?;
        targets.check("the targets", self.outputs())?;
        check::size("targets, one for each input", inputs.len(), targets.len())
    }
}

fn scaled<'a, T: Real>(scaling: &'a Scaling<T>, input: &'a [T]) -> impl Iterator<Item = T> + 'a {
    let units = scaling.offset().iter().zip(scaling.scale());
    input.iter().zip(units).map(|(&value, (&offset, &scale))| (value - offset) / scale)
}

impl<T: Real> PartialEq for Elman<T> {
    fn eq(&self, other: &Self) -> bool {
        (&self.input_scaling, &self.layer, self.readout())
            == (&other.input_scaling, &other.layer, other.readout())
    }
}

/// The record holds a [`Scaling`] under `input_scaling`, a [`RecurrentLayer`] under `layer` and an
/// [`Mlp`] under `readout`.
impl<T: Real> Persist for Elman<T> {
    const KIND: &str = "elman";

    fn write(&self, record: &mut Record) -> Result<()> {
        record.put_part("input_scaling", &self.input_scaling)?;
        record.put_part("layer", &self.layer)?;
        record.put_part("readout", self.readout())
    }

    fn read(record: &mut Record) -> Result<Self> {
        let net = Self::new(record.take_part("layer")?, record.take_part("readout")?)?;
        let input_scaling: Scaling<T> = record.take_part("input_scaling")?;
        check::size("values in the input scaling", net.inputs(), input_scaling.width())?;
        if input_scaling.limits().is_some() {
            return Err(Error::format("an Elman network does not clamp its inputs"));
        }
        Ok(Self { input_scaling, ..net })
    }
}
