//! Training one network by a recipe.

use alloc::vec::Vec;
use core::ops::ControlFlow;

use perceptra_core::{Batch, Real, Result, StopReason};
use perceptra_mlp::prelude::*;
use perceptra_mlp::{Targets, TrainingReport};

use super::{Method, NetworkReport, Recipe};

/// Called with each epoch's number and loss.
pub(super) type Watcher<'a> = &'a dyn Fn(usize, f64) -> ControlFlow<()>;

/// Samples to train on, and how networks scale them.
pub(super) struct Data<'a, T: Real> {
    pub(super) inputs: Batch<'a, T>,
    pub(super) answers: Answers<'a, T>,
    pub(super) weights: Option<Vec<T>>,
    pub(super) input_scaling: Scaling<T>,
}

pub(super) enum Answers<'a, T: Real> {
    Classes { classes: Vec<usize>, count: usize },
    Values { values: Batch<'a, T>, scaling: Scaling<T> },
}

impl<T: Real> Data<'_, T> {
    pub(super) fn outputs(&self) -> usize {
        match &self.answers {
            Answers::Classes { count, .. } => *count,
            Answers::Values { values, .. } => values.width(),
        }
    }

    pub(super) fn select(&self, rows: &[usize]) -> Result<Data<'static, T>> {
        fn pick<E: Copy>(all: &[E], rows: &[usize]) -> Vec<E> {
            rows.iter().map(|&row| all[row]).collect()
        }
        let answers = match &self.answers {
            &Answers::Classes { ref classes, count } => {
                Answers::Classes { classes: pick(classes, rows), count }
            }
            Answers::Values { values, scaling } => {
                Answers::Values { values: values.select(rows)?, scaling: scaling.clone() }
            }
        };
        let weights = self.weights.as_ref().map(|weights| pick(weights, rows));
        let input_scaling = self.input_scaling.clone();
        Ok(Data { inputs: self.inputs.select(rows)?, answers, weights, input_scaling })
    }

    pub(super) fn train(
        &self,
        recipe: &Recipe,
        seed: u64,
        watcher: Watcher<'_>,
    ) -> Result<(Mlp<T>, NetworkReport)> {
        let mut network = self.untrained(recipe, seed)?;
        let mut by_full_batches = |trainer: &mut dyn Fit<T>| {
            let training = self.training()?.on_epoch(|epoch| watcher(epoch.number, epoch.loss));
            let TrainingReport { stop, epochs, loss, .. } =
                trainer.fit_with(&mut network, training)?;
            Ok(NetworkReport { recipe: recipe.clone(), stop, epochs, loss })
        };
        let least_squares = LevenbergMarquardt::new().epochs(recipe.epochs);
        let report = match recipe.method {
            Method::AdamW => self.by_mini_batches(&mut network, recipe, seed, watcher),
            Method::Bayesian => by_full_batches(&mut least_squares.bayesian(true)),
            Method::LevenbergMarquardt => by_full_batches(&mut least_squares.bayesian(false)),
            Method::Lbfgs => {
                by_full_batches(&mut Lbfgs::new().epochs(recipe.epochs).l2(recipe.weight_decay))
            }
        };
        Ok((network, report?))
    }

    fn untrained(&self, recipe: &Recipe, seed: u64) -> Result<Mlp<T>> {
        let (last, output_scaling) = match &self.answers {
            Answers::Classes { .. } => (Activation::Softmax, None),
            Answers::Values { scaling, .. } => (Activation::Linear, Some(scaling.clone())),
        };
        let first = Mlp::builder(self.inputs.width()).seed(seed);
        let hidden = recipe.hidden.iter().fold(first, |net, &n| net.dense(n, recipe.activation));
        let mut network = hidden.dense(self.outputs(), last).build()?;
        network.set_input_scaling(self.input_scaling.clone())?;
        network.set_output_scaling(output_scaling)?;
        Ok(network)
    }

    fn training(&self) -> Result<Training<'_, T>> {
        let training = match &self.answers {
            Answers::Classes { classes, .. } => {
                Training::new(&self.inputs, Targets::Classes(classes))
            }
            Answers::Values { values, .. } => Training::new(&self.inputs, values),
        };
        match &self.weights {
            Some(weights) => training?.sample_weights(weights),
            None => training,
        }
    }

    fn by_mini_batches(
        &self,
        network: &mut Mlp<T>,
        recipe: &Recipe,
        seed: u64,
        watcher: Watcher<'_>,
    ) -> Result<NetworkReport> {
        let schedule = Schedule::cosine(recipe.epochs);
        let mut trainer = Trainer::new(AdamW::new(recipe.rate).weight_decay(recipe.weight_decay))
            .epochs(1)
            .batch_size(recipe.batch_size)
            .schedule(schedule)
            .input_noise(recipe.input_noise)
            .dropout(recipe.dropout)
            .label_smoothing(recipe.label_smoothing)
            .seed(seed);
        let (stop, recipe) = (StopReason::BudgetSpent, recipe.clone());
        let mut report = NetworkReport { recipe, stop, epochs: 0, loss: 0.0 };
        let Recipe { epochs, rate, batch_size, selection, .. } = report.recipe;
        for done in 0..epochs {
            report.loss = trainer.fit_with(network, self.training()?)?.loss;
            report.epochs += 1;
            // Inputs that matter only together need time to show it, so selection comes in slowly.
            let onset = (4.0 * done as f64 / epochs as f64).min(1.0);
            let step = rate * schedule.factor(done as f64 + 0.5);
            shrink_inputs(
                network,
                selection * onset * step,
                self.inputs.len().div_ceil(batch_size),
            )?;
            if watcher(report.epochs, report.loss).is_break() {
                report.stop = StopReason::StoppedByCaller;
                break;
            }
        }
        Ok(report)
    }
}

/// The group lasso: shortens the vector of weights that leaves each input, perhaps to nothing.
///
/// Adam moves each weight by about one `step` at a time, whatever the size of its gradient. In
/// `steps` steps, noise carries it √`steps` steps away, and a true gradient much farther. Taking
/// that much off therefore undoes the noise, however loud it is.
fn shrink_inputs<T: Real>(network: &mut Mlp<T>, step: f64, steps: usize) -> Result<()> {
    /// Beyond this, one cut at the end of an epoch would be a shock.
    const MOST_STEPS: usize = 100;
    if step == 0.0 {
        return Ok(());
    }
    let mut weights = network.layers()[0].weights().clone_owned();
    let cut = T::of(step) * T::of((steps.min(MOST_STEPS) * weights.nrows()) as f64).sqrt();
    for mut from_input in weights.column_iter_mut() {
        let length = from_input.norm();
        from_input *= if length > cut { T::ONE - cut / length } else { T::ZERO };
    }
    network.set_weights(0, &weights)
}
