//! A feedforward network that predicts a series from its past.

mod builder;
mod closed_loop;
mod delays;
mod input_gradient;
mod segments;
mod stream;

use alloc::format;
use alloc::vec::Vec;

use perceptra_core::{Batch, Error, Persist, Real, Record, Result, check};
use perceptra_mlp::{Fit, Mlp, TrainingReport};

pub use self::builder::NarxBuilder;
pub use self::closed_loop::ClosedLoopReport;
use self::delays::Delays;
pub use self::stream::NarxStream;
use crate::layer::collect_steps;
use crate::{IntoSignal, TimeSeries};

/// A nonlinear autoregressive model, with or without an outside input:
/// `y(t) = f(y(t-1), y(t-2), ..., u(t-1), u(t-2), ...)`, where `f` is an [`Mlp`].
///
/// In the *open loop* the past outputs are measured ones. In the *closed loop* they are the
/// network's own predictions, so it can run any number of steps ahead.
///
/// ```
/// use perceptra_recurrent::{Narx, TimeSeries};
///
/// let wave: Vec<f64> = (0..110).map(|t| (0.4 * f64::from(t)).sin()).collect();
/// let past = TimeSeries::new(&wave[..100])?;
/// let (model, _) = Narx::builder(1..=2).hidden([4]).fit(&past)?;
/// assert!((model.forecast(&past, 10)?[9][0] - wave[109]).abs() < 0.01);
/// # Ok::<(), perceptra_core::Error>(())
/// ```
#[doc(alias("NAR", "narxnet", "narnet", "ARX", "timedelaynet"))]
#[derive(Clone, Debug, PartialEq)]
pub struct Narx<T: Real> {
    net: Mlp<T>,
    delays: Delays,
}

impl<T: Real> Narx<T> {
    /// Settings for a model that reads its outputs at these delays, such as `1..=4` or `[1, 12]`.
    pub fn builder(output_delays: impl IntoIterator<Item = usize>) -> NarxBuilder<T> {
        NarxBuilder::new(delays::list(output_delays))
    }

    /// A model around your own network, which reads every output at each output delay, and then
    /// every input at each input delay. Either list may be empty, and has up to 65,536 delays.
    pub fn new(
        net: Mlp<T>,
        output_delays: impl IntoIterator<Item = usize>,
        input_delays: impl IntoIterator<Item = usize>,
    ) -> Result<Self> {
        let delays =
            Delays { outputs: delays::list(output_delays), inputs: delays::list(input_delays) };
        delays.check()?;
        let (fed_back, taps) =
            (delays.outputs.len().saturating_mul(net.outputs()), delays.inputs.len());
        match net.inputs().checked_sub(fed_back) {
            Some(rest) if rest >= taps && rest.is_multiple_of(taps) => Ok(Self { net, delays }),
            _ => Err(Error::invalid(format!(
                "the network's {} inputs are not {fed_back} past outputs and {taps} past samples of the input",
                net.inputs()
            ))),
        }
    }

    /// The number of values in `u(t)`, which may be 0.
    pub fn inputs(&self) -> usize {
        (self.net.inputs() - self.fed_back()) / self.delays.inputs.len().max(1)
    }

    /// The number of values in `y(t)`.
    pub fn outputs(&self) -> usize {
        self.net.outputs()
    }

    /// The delays at which it reads `y`.
    pub fn output_delays(&self) -> &[usize] {
        &self.delays.outputs
    }

    /// The delays at which it reads `u`.
    pub fn input_delays(&self) -> &[usize] {
        &self.delays.inputs
    }

    /// How many past time steps a prediction needs.
    pub fn longest_delay(&self) -> usize {
        self.delays.longest()
    }

    /// `f`.
    pub fn network(&self) -> &Mlp<T> {
        &self.net
    }

    /// The network's open-loop inputs and targets, for each step from [`longest_delay`](Self::longest_delay) on.
    #[doc(alias = "preparets")]
    pub fn samples(
        &self,
        series: &TimeSeries<'_, T>,
    ) -> Result<(Batch<'static, T>, Batch<'static, T>)> {
        self.check_series(series, 1)?;
        self.delays.samples(series)
    }

    /// Trains in the open loop, with any trainer.
    #[doc(alias = "series-parallel")]
    pub fn train(
        &mut self,
        trainer: &mut impl Fit<T>,
        series: &TimeSeries<'_, T>,
    ) -> Result<TrainingReport> {
        let (inputs, targets) = self.samples(series)?;
        trainer.fit(&mut self.net, &inputs, &targets)
    }

    /// Each output from step [`longest_delay`](Self::longest_delay) on, predicted from the measured past.
    #[doc(alias = "predict")]
    pub fn one_step_ahead(&self, series: &TimeSeries<'_, T>) -> Result<Batch<'static, T>> {
        let predictions = self.net.forward_batch(self.samples(series)?.0)?;
        predictions.check_finite("the predictions")?;
        Ok(predictions)
    }

    /// The outputs that follow `past` under these `inputs`, in the closed loop.
    pub fn simulate<'a>(
        &self,
        past: &TimeSeries<'_, T>,
        inputs: impl IntoSignal<'a, T>,
    ) -> Result<Batch<'static, T>> {
        let mut stream = self.stream(past)?;
        collect_steps(&inputs.into_signal()?, self.outputs(), |input, outputs| {
            stream.step(input).map(|output| outputs.extend_from_slice(output))
        })
    }

    /// The next `steps` outputs after `past`, in the closed loop, for a model with no input.
    pub fn forecast(&self, past: &TimeSeries<'_, T>, steps: usize) -> Result<Batch<'static, T>> {
        if self.inputs() > 0 {
            return Err(Error::invalid(
                "the model needs its future inputs; give them to `simulate`",
            ));
        }
        let mut stream = self.stream(past)?;
        let mut outputs =
            Vec::with_capacity(check::fits::<T>("the forecast", &[steps, self.outputs()])?);
        for _ in 0..steps {
            outputs.extend_from_slice(stream.step(&[])?);
        }
        Batch::from_vec(outputs, self.outputs())
    }

    /// A snapshot that goes on from the end of `past`, one step at a time.
    pub fn stream(&self, past: &TimeSeries<'_, T>) -> Result<NarxStream<T>> {
        NarxStream::new(self, past)
    }

    /// How many of the network's inputs are past outputs.
    fn fed_back(&self) -> usize {
        self.delays.outputs.len() * self.outputs()
    }

    fn check_series(&self, series: &TimeSeries<'_, T>, steps: usize) -> Result<()> {
        self.delays.check_series(series, steps)?;
        check_channels(series, self.inputs(), self.outputs())
    }
}

fn check_channels<T: Real>(
    series: &TimeSeries<'_, T>,
    inputs: usize,
    outputs: usize,
) -> Result<()> {
    check::size("values in each input of the series", inputs, series.input_width())?;
    check::size("values in each output of the series", outputs, series.outputs().width())
}

const DELAY_LISTS: [&str; 2] = ["output_delays", "input_delays"];

/// The record holds an [`Mlp`] under `network`, and the tensors `output_delays` and `input_delays`.
impl<T: Real> Persist for Narx<T> {
    const KIND: &str = "narx";

    fn write(&self, record: &mut Record) -> Result<()> {
        for (name, delays) in
            DELAY_LISTS.into_iter().zip([self.output_delays(), self.input_delays()])
        {
            record.put_vector(name, &delays.iter().map(|&delay| delay as u64).collect::<Vec<_>>());
        }
        record.put_part("network", &self.net)
    }

    fn read(record: &mut Record) -> Result<Self> {
        // A delay that this machine cannot count is longer than any series that it can hold.
        let [outputs, inputs] = DELAY_LISTS.map(|name| {
            let delays = record.take_vector::<u64>(name)?.into_iter();
            Ok::<_, Error>(delays.map(|delay| usize::try_from(delay).unwrap_or(usize::MAX)))
        });
        Self::new(record.take_part("network")?, outputs?, inputs?)
    }
}
