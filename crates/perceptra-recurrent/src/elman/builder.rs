//! Making an Elman network, and training it by truncated backpropagation through time.

use alloc::vec::Vec;

use perceptra_activations::Activation;
use perceptra_core::random::{self, RngExt, SliceRandom};
use perceptra_core::{Batch, Error, Real, Result, StopReason, check};
use perceptra_mlp::{Adam, Mlp, Optimizer, Scaling, Schedule};

use super::Elman;
use super::bptt::Unrolled;
use crate::units::error_units;
use crate::{IntoSignal, RecurrentLayer};

/// Gradients through many steps can explode, so each part's is cut to this length.
const LONGEST_GRADIENT: f64 = 1.0;

/// By default, Adam takes at least this many steps, however short the sequences are.
const FEWEST_WINDOWS: usize = 2000;

type Sequence<'a, T> = (Batch<'a, T>, Batch<'a, T>);

/// Settings for an [`Elman`] network.
///
/// A fit walks through each sequence in windows. The state carries over from one window to the
/// next, but the gradient does not; after each window Adam takes a step.
///
/// ```
/// use perceptra_recurrent::Elman;
///
/// // Say at every step what the first input was.
/// let sequences = [(&[1.0, 0.0, 0.0], &[1.0; 3]), (&[-1.0, 0.0, 0.0], &[-1.0; 3])];
/// let (_, report) = Elman::<f32>::builder(4).fit_sequences(sequences)?;
/// assert!(report.loss < 0.01);
/// # Ok::<(), perceptra_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct ElmanBuilder<T: Real> {
    neurons: usize,
    activation: Activation,
    window: usize,
    rate: f64,
    epochs: Option<usize>,
    seed: u64,
    start: Option<Elman<T>>,
}

/// How training an [`Elman`] network went. Losses are mean squared errors, in standard deviations
/// of the targets: 1 is no better than guessing their mean.
///
/// ```
/// use perceptra_recurrent::Elman;
///
/// let (_, report) = Elman::<f32>::builder(2).epochs(30).fit(&[0.0, 1.0], &[1.0, 0.0])?;
/// assert!(report.loss < report.history[0]);
/// # Ok::<(), perceptra_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ElmanReport {
    /// `BudgetSpent`: the rate falls to zero over the epochs, so all of them are run.
    pub stop: StopReason,
    /// The loss of the returned network on the training sequences.
    pub loss: f64,
    /// Each epoch's loss, as its windows were met.
    pub history: Vec<f64>,
}

impl<T: Real> ElmanBuilder<T> {
    pub(super) fn new(neurons: usize) -> Self {
        Self {
            neurons,
            activation: Activation::Tanh,
            window: 32,
            rate: 0.01,
            epochs: None,
            seed: 0,
            start: None,
        }
    }

    /// The recurrent layer's activation. The default is `Tanh`.
    pub fn activation(self, activation: Activation) -> Self {
        Self { activation, ..self }
    }

    /// The most steps that a gradient goes back. The default is 32.
    #[doc(alias = "truncation")]
    pub fn window(self, window: usize) -> Self {
        Self { window, ..self }
    }

    /// Adam's first learning rate, which falls to zero along a cosine. The default is 0.01.
    pub fn rate(self, rate: f64) -> Self {
        Self { rate, ..self }
    }

    /// Passes over the sequences. The default is 100, or as many as make 2,000 windows if that
    /// is more.
    pub fn epochs(self, epochs: usize) -> Self {
        Self { epochs: Some(epochs), ..self }
    }

    /// Chooses the first weights, the order of the sequences and the cuts between windows.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Makes a fit go on from this network, with its sizes, activation and scaling.
    pub fn start(self, net: Elman<T>) -> Self {
        Self { start: Some(net), ..self }
    }

    /// A network of random weights, with a linear readout and no scaling.
    pub fn build(&self, inputs: usize, outputs: usize) -> Result<Elman<T>> {
        check::at_least_one("the number of inputs", inputs)?;
        check::at_least_one("the number of neurons", self.neurons)?;
        let random = |inputs, outputs, seed| {
            Mlp::builder(inputs).dense(outputs, Activation::Linear).seed(seed).build()
        };
        let fed = inputs.saturating_add(self.neurons);
        check::at_least_one("the number of outputs", outputs)?;
        check::fits::<T>("the weights", &[fed.saturating_add(outputs), self.neurons])?;
        Elman::new(
            RecurrentLayer::from_affine(random(fed, self.neurons, self.seed)?, self.activation)?,
            random(self.neurons, outputs, !self.seed)?,
        )
    }

    /// Learns to give each target after the input of the same step, in one long sequence. The
    /// network comes back reset.
    pub fn fit<'a>(
        &self,
        inputs: impl IntoSignal<'a, T>,
        targets: impl IntoSignal<'a, T>,
    ) -> Result<(Elman<T>, ElmanReport)> {
        self.fit_sequences([(inputs, targets)])
    }

    /// [`fit`](Self::fit) for several pairs of inputs and targets, each from a state of zero.
    pub fn fit_sequences<'a>(
        &self,
        sequences: impl IntoIterator<Item = (impl IntoSignal<'a, T>, impl IntoSignal<'a, T>)>,
    ) -> Result<(Elman<T>, ElmanReport)> {
        check::at_least_one("the window", self.window)?;
        check::budget("epochs", self.epochs.unwrap_or(1))?;
        check::positive("rate", self.rate)?;
        let pairs = sequences
            .into_iter()
            .map(|(inputs, targets)| Ok((inputs.into_signal()?, targets.into_signal()?)));
        let sequences = pairs.collect::<Result<Vec<_>>>()?;
        let mut net = self.first_network(&sequences)?;
        let history = self.train(&mut net, &sequences)?;
        let loss = loss(&mut net, &sequences)?;
        Ok((net, ElmanReport { stop: StopReason::BudgetSpent, loss, history }))
    }

    fn first_network(&self, sequences: &[Sequence<'_, T>]) -> Result<Elman<T>> {
        let (inputs, targets) =
            sequences.first().ok_or(Error::Empty { what: "the list of sequences" })?;
        let mut net =
            self.start.clone().map_or_else(|| self.build(inputs.width(), targets.width()), Ok)?;
        sequences.iter().try_for_each(|(inputs, targets)| net.check_sequence(inputs, targets))?;
        if self.start.is_none() {
            let (all_inputs, all_targets): (Vec<_>, Vec<_>) = sequences
                .iter()
                .map(|(inputs, targets)| (inputs.as_flat(), targets.as_flat()))
                .unzip();
            net.input_scaling =
                Scaling::standard(Batch::from_vec(all_inputs.concat(), inputs.width())?)?;
            let mut readout = net.readout().clone();
            readout.set_output_scaling(Scaling::standard(Batch::from_vec(
                all_targets.concat(),
                targets.width(),
            )?)?)?;
            net.readout = readout.into();
        }
        Ok(net)
    }

    fn train(&self, net: &mut Elman<T>, sequences: &[Sequence<'_, T>]) -> Result<Vec<f64>> {
        let lengths = || sequences.iter().map(|(inputs, _)| inputs.len());
        let (steps, window) =
            (lengths().sum::<usize>() as f64, lengths().fold(0, usize::max).min(self.window));
        let mut unrolled = Unrolled::new(net, window)?;
        let mut parts = [net.layer.affine.network(), net.readout()]
            .map(|part| (part.clone(), Optimizer::new(Adam::new(self.rate))));
        let windows: usize = lengths().map(|length| length.div_ceil(window)).sum();
        let epochs = self.epochs.unwrap_or((FEWEST_WINDOWS / windows).max(100));
        let schedule = Schedule::cosine(epochs);
        let mut order: Vec<_> = sequences.iter().collect();
        let mut history = Vec::new();
        for epoch in 0..epochs {
            let mut generator = random::stream(self.seed, epoch as u64);
            order.shuffle(&mut generator);
            let (mut loss, mut done) = (0.0, 0);
            for (inputs, targets) in &order {
                net.reset();
                // Cuts that stayed in place would hide the same causes from every epoch.
                let mut cut = 0..if inputs.len() > window {
                    generator.random_range(1..=window)
                } else {
                    inputs.len()
                };
                while !cut.is_empty() {
                    let (p, t) = (inputs.slice(cut.clone())?, targets.slice(cut.clone())?);
                    loss += unrolled
                        .add_gradients(net, &p, &t, window)
                        .map_err(|error| diverged(error, epoch))?;
                    let rate = self.rate * schedule.factor(epoch as f64 + done as f64 / steps);
                    for ((part, optimizer), gradients) in
                        parts.iter_mut().zip(&mut unrolled.gradients)
                    {
                        gradients
                            .clip_norm(LONGEST_GRADIENT)
                            .map_err(|error| diverged(error, epoch))?;
                        optimizer.set_rate(rate)?;
                        optimizer.step(part, gradients)?;
                    }
                    net.layer.affine.update_from(&parts[0].0)?;
                    net.readout.update_from(&parts[1].0)?;
                    done += cut.len();
                    cut = cut.end..inputs.len().min(cut.end + window);
                }
            }
            history.push(loss / steps);
        }
        Ok(history)
    }
}

/// The data was checked, so a value that is not finite was made by training.
fn diverged(error: Error, epoch: usize) -> Error {
    match error {
        Error::NotFinite { .. } | Error::NotFiniteSample { .. } => {
            Error::Diverged { what: "training", step: epoch + 1 }
        }
        other => other,
    }
}

/// The mean loss over the sequences. Leaves the network reset.
fn loss<T: Real>(net: &mut Elman<T>, sequences: &[Sequence<'_, T>]) -> Result<f64> {
    let (units, mut sum, mut count) = (error_units(net.readout()), 0.0, 0);
    for (inputs, targets) in sequences {
        net.reset();
        let outputs = net.run(inputs)?;
        for (index, (output, target)) in outputs.as_flat().iter().zip(targets.as_flat()).enumerate()
        {
            let error = (output.as_f64() - target.as_f64()) / units[index % units.len()].as_f64();
            (sum, count) = (sum + error * error, count + 1_usize);
        }
    }
    net.reset();
    Ok(sum / count as f64)
}
