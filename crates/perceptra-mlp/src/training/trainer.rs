//! Training by mini-batches.

use alloc::vec::Vec;

use perceptra_core::random::{self, SliceRandom};
use perceptra_core::{IntoBatch, Real, Result, check, parallel};

use super::fit::Outcome;
use super::{Fit, Optimizer, Schedule, Training, TrainingReport, UpdateRule};
use crate::backprop::{Dataset, Evaluator, Noise, Objective};
use crate::{Gradients, IntoTargets, Loss, Mlp};

/// Trains a network on shuffled mini-batches ([`Fit::fit`]), or a batch at a time as data arrives
/// ([`step`](Self::step)).
///
/// It serves one network, and carries on where it left off: ten calls of one epoch give the same
/// weights as one call of ten. Settings are checked when it first trains.
///
/// ```
/// use perceptra_mlp::prelude::*;
///
/// let (points, classes) = ([[-1.0, 0.0], [0.0, 1.0], [1.0, 0.0]], [0, 1, 2]);
/// let mut net = Mlp::<f32>::builder(2).dense(16, Activation::Relu).dense(3, Activation::Softmax).build()?;
/// Trainer::new(AdamW::new(0.02))
///     .epochs(100)
///     .schedule(Schedule::cosine(100))
///     .dropout(0.1)
///     .fit(&mut net, &points, &classes)?;
/// assert_eq!(net.classify_batch(&points)?, classes);
/// # Ok::<(), perceptra_core::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Trainer<T: Real> {
    pub(super) settings: Settings,
    pub(super) loss: Loss,
    pub(super) optimizer: Optimizer<T>,
    /// Places the schedule and chooses each epoch's random numbers.
    pub(super) epochs_done: u64,
    evaluator: Evaluator<T>,
    gradients: Gradients<T>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Settings {
    pub(super) epochs: usize,
    pub(super) batch_size: usize,
    pub(super) schedule: Schedule,
    pub(super) clip_norm: Option<f64>,
    pub(super) dropout: f64,
    pub(super) input_noise: f64,
    pub(super) label_smoothing: f64,
    pub(super) seed: u64,
}

impl Settings {
    pub(super) fn check(&self) -> Result<()> {
        check::at_least_one("the batch size", self.batch_size)?;
        check::positive("the gradient's largest norm", self.clip_norm.unwrap_or(1.0))?;
        check::fraction("the dropout", self.dropout)?;
        check::not_negative("the input noise", self.input_noise)?;
        check::fraction("the label smoothing", self.label_smoothing)?;
        self.schedule.check()
    }
}

impl<T: Real> Trainer<T> {
    /// A trainer that uses this optimizer: [`Adam`](crate::Adam), [`AdamW`](crate::AdamW),
    /// [`Sgd`](crate::Sgd) or [`RmsProp`](crate::RmsProp).
    pub fn new(rule: impl Into<UpdateRule>) -> Self {
        let settings = Settings {
            epochs: 100,
            batch_size: 32,
            schedule: Schedule::Constant,
            clip_norm: None,
            dropout: 0.0,
            input_noise: 0.0,
            label_smoothing: 0.0,
            seed: 0,
        };
        let (evaluator, gradients) = (Evaluator::default(), Gradients { layers: Vec::new() });
        Self {
            settings,
            loss: Loss::Auto,
            optimizer: Optimizer::new(rule),
            epochs_done: 0,
            evaluator,
            gradients,
        }
    }

    /// Passes over the data in each call of `fit`. The default is 100.
    pub fn epochs(mut self, epochs: usize) -> Self {
        self.settings.epochs = epochs;
        self
    }

    /// Samples in each step of `fit`; an epoch's last batch may be smaller. The default is 32.
    pub fn batch_size(mut self, samples: usize) -> Self {
        self.settings.batch_size = samples;
        self
    }

    /// What to minimise. The default is [`Loss::Auto`].
    pub fn loss(mut self, loss: Loss) -> Self {
        self.loss = loss;
        self
    }

    /// How the learning rate changes. By default it is constant. The schedule runs on from call to
    /// call, so once a cosine has reached zero, further calls learn nothing.
    pub fn schedule(mut self, schedule: Schedule) -> Self {
        self.settings.schedule = schedule;
        self
    }

    /// Scales down any gradient that is longer than `limit`.
    pub fn clip_norm(mut self, limit: f64) -> Self {
        self.settings.clip_norm = Some(limit);
        self
    }

    /// Zeroes each hidden output with this probability while training, and scales up the rest to
    /// match. The trained network needs no correction.
    pub fn dropout(mut self, probability: f64) -> Self {
        self.settings.dropout = probability;
        self
    }

    /// Adds normal noise of this standard deviation to each input while training, after any
    /// scaling.
    pub fn input_noise(mut self, deviation: f64) -> Self {
        self.settings.input_noise = deviation;
        self
    }

    /// Spreads this fraction of each target evenly over all classes, whether it is a class index
    /// or the probabilities of a cross-entropy. Other targets are left as they are.
    pub fn label_smoothing(mut self, fraction: f64) -> Self {
        self.settings.label_smoothing = fraction;
        self
    }

    /// Chooses the shuffles, dropout and noise. The default is 0.
    pub fn seed(mut self, seed: u64) -> Self {
        self.settings.seed = seed;
        self
    }

    /// Epochs trained so far, over all calls.
    pub fn epochs_done(&self) -> u64 {
        self.epochs_done
    }

    /// Takes one step on all of these samples, and returns their mean loss from before it. Once
    /// warm, it does not allocate, unless it is large enough to be shared among threads.
    ///
    /// A failed step leaves the network as it was. After a divergence, the optimizer may have
    /// forgotten its past.
    #[doc(alias = "partial_fit", alias = "adapt")]
    pub fn step<'a>(
        &mut self,
        net: &mut Mlp<T>,
        inputs: impl IntoBatch<'a, T>,
        targets: impl IntoTargets<'a, T>,
    ) -> Result<f64> {
        let data = Dataset::new(inputs, targets)?;
        self.prepare(net)?;
        self.epoch(net, &data, None)
    }

    fn prepare(&mut self, net: &Mlp<T>) -> Result<()> {
        self.settings.check()?;
        self.optimizer.check(net)?;
        if net.check_shape(self.gradients.layers.iter()).is_err() {
            self.gradients = Gradients::zeros(net);
        }
        if self.settings.clip_norm.is_some() {
            // What a layer left there before it was frozen must not count towards the norm.
            let layers = self.gradients.layers.iter_mut().zip(&net.layers);
            layers
                .filter(|(_, layer)| layer.frozen)
                .for_each(|(slopes, _)| slopes.padded_mut().fill(T::ZERO));
        }
        Ok(())
    }

    /// One pass over `data`: in mini-batches if there is room for an `order` to shuffle, else as
    /// one batch. Returns the mean loss.
    fn epoch(
        &mut self,
        net: &mut Mlp<T>,
        data: &Dataset<'_, T>,
        order: Option<&mut Vec<usize>>,
    ) -> Result<f64> {
        let Self { settings, loss, optimizer, epochs_done, evaluator, gradients } = self;
        let mut objective = Objective::new(net, data, loss)?;
        objective.label_smoothing = settings.label_smoothing;
        let generator = random::stream(settings.seed, *epochs_done);
        let mut noise = Noise { dropout: settings.dropout, input: settings.input_noise, generator };
        let count = data.len();
        let size = if order.is_some() { settings.batch_size.min(count) } else { count };
        let order = order.map(|order| {
            order.clear();
            order.extend(0..count);
            order.shuffle(&mut noise.generator);
            &*order
        });

        let mean_loss = parallel::enter(size.saturating_mul(net.parameter_count()), || {
            let mut mean_loss = 0.0;
            for first in (0..count).step_by(size) {
                let samples =
                    (first..count.min(first + size)).map(|at| order.map_or(at, |order| order[at]));
                let share = samples.len() as f64 / count as f64;
                let loss = evaluator.measure(
                    net,
                    &objective,
                    samples,
                    Some(&mut noise),
                    Some(gradients),
                )?;
                let clipped =
                    settings.clip_norm.is_none_or(|limit| gradients.clip_norm(limit).is_ok());
                if !(loss.is_finite() && clipped) {
                    return Err(optimizer.diverged());
                }
                let done = *epochs_done as f64 + first as f64 / count as f64;
                optimizer.apply(net, gradients, settings.schedule.factor(done))?;
                mean_loss += share * loss;
            }
            Ok(mean_loss)
        })?;
        *epochs_done = epochs_done.saturating_add(1);
        Ok(mean_loss)
    }
}

impl<T: Real> Fit<T> for Trainer<T> {
    fn fit_with(&mut self, net: &mut Mlp<T>, training: Training<'_, T>) -> Result<TrainingReport> {
        self.prepare(net)?;
        let before = (self.optimizer.clone(), self.epochs_done);
        let mut order = Vec::new();
        let report = training.run(net, &self.loss.clone(), self.settings.epochs, |net, data| {
            Ok(Outcome { loss: self.epoch(net, data, Some(&mut order))?, converged: false })
        });
        report.inspect_err(|_| (self.optimizer, self.epochs_done) = before)
    }
}
