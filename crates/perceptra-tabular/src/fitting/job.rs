//! A whole fit: scaling, the plan, the trials and the final networks.

use alloc::vec;
use alloc::vec::Vec;
use core::ops::ControlFlow;

use perceptra_core::random::{self, Rng};
use perceptra_core::{Real, Result, parallel};
use perceptra_mlp::Mlp;

use super::input_order::InputOrder;
use super::rule::{Plan, Shape};
use super::train::{Answers, Data};
use super::{
    NetworkReport, Progress, Recipe, TabularBuilder, TabularReport, input_scaling, trials,
};
use crate::Schema;
use crate::columns::Samples;

/// Even the smallest network takes long enough to train to repay a thread.
const WORK: usize = usize::MAX;

impl<Model: Sync> TabularBuilder<'_, Model> {
    pub(super) fn run<T: Real>(
        &self,
        samples: Samples<'_, T>,
        answers: Answers<'_, T>,
        weights: Option<Vec<T>>,
    ) -> Result<(Schema<T>, Vec<Mlp<T>>, TabularReport)> {
        let mut scaling = input_scaling::standard(&samples)?;
        let clamping = input_scaling::clamping(&samples.inputs, &scaling)?;
        let Samples { inputs, schema, rows_left_out, columns, .. } = samples;
        let (rows, order) = (inputs.len(), InputOrder::of(&inputs));
        let (inputs, input_scaling) = (order.sort_batch(inputs)?, order.sort_scaling(&scaling)?);
        let mut data = Data { inputs, answers, weights, input_scaling };
        let weighted =
            |weights: &Vec<T>| weights.iter().filter(|&&weight| weight > T::ZERO).count();
        let shape = Shape {
            rows: data.weights.as_ref().map_or(rows, weighted).max(1),
            inputs: schema.inputs(),
            outputs: data.outputs(),
            classifies: matches!(data.answers, Answers::Classes { .. }),
        };
        let Plan { candidates, networks } = shape.plan(&self.overrides)?;

        let splits = if candidates.len() > 1 { data.trial_splits(self.seed)? } else { Vec::new() };
        // With no hidden layer, the user has asked for a model that is linear throughout.
        let clamping = clamping.filter(|_| !candidates[0].hidden.is_empty());
        let clamping_splits =
            if clamping.is_some() { data.trial_splits(self.seed)? } else { Vec::new() };
        let recipe_trials = candidates.len() * splits.len();
        let trials = recipe_trials + 2 * clamping_splits.len();
        let train = |data: &Data<'_, T>, recipe: &Recipe, turn: usize| {
            self.train_one(data, recipe, turn, trials + networks)
        };

        // Extremes may be codes for "unknown" or may be the point, and only a trial can tell.
        if let Some(clamping) = clamping {
            let rivals = [data.input_scaling.clone(), order.sort_scaling(&clamping)?];
            let mut errors = [Vec::new(), Vec::new()];
            for (round, split) in clamping_splits.iter().enumerate() {
                let (mut seen, held_out) = (data.select(&split.train)?, data.select(&split.test)?);
                for (rival, errors) in rivals.iter().zip(&mut errors) {
                    seen.input_scaling.clone_from(rival);
                    let turn = networks + recipe_trials + round;
                    errors.extend(held_out.errors_of(&train(&seen, &candidates[0], turn)?.0)?);
                }
            }
            if trials::pick(&errors, 1) == [1] {
                [_, data.input_scaling] = rivals;
                scaling = clamping;
            }
        }

        let mut errors = vec![Vec::new(); candidates.len()];
        for (round, split) in splits.iter().enumerate() {
            let (seen, held_out) = (data.select(&split.train)?, data.select(&split.test)?);
            let tried = parallel::map(candidates.len(), WORK, |index| {
                let turn = networks + round * candidates.len() + index;
                held_out.errors_of(&train(&seen, &candidates[index], turn)?.0)
            });
            for (all, new) in errors.iter_mut().zip(tried) {
                all.extend(new?);
            }
        }
        let picks = trials::pick(&errors, networks);
        let trained =
            parallel::map(networks, WORK, |turn| train(&data, &candidates[picks[turn]], turn));
        let (mut models, networks): (Vec<_>, Vec<_>) =
            trained.into_iter().collect::<Result<_>>()?;
        models.iter_mut().try_for_each(|model| order.restore(model, &scaling))?;

        let stop = networks[networks.len() - 1].stop;
        let clamps_extremes = scaling.limits().is_some();
        let report =
            TabularReport { stop, rows, rows_left_out, columns, clamps_extremes, trials, networks };
        Ok((schema, models, report))
    }

    /// Trains one of a fit's `turns` networks, each of which has its own seed.
    fn train_one<T: Real>(
        &self,
        data: &Data<'_, T>,
        recipe: &Recipe,
        turn: usize,
        turns: usize,
    ) -> Result<(Mlp<T>, NetworkReport)> {
        let share = 1.0 / turns as f64 / recipe.epochs as f64;
        let watcher = |epoch, loss| match &self.callback {
            Some(callback) => callback(Progress { share, epoch, loss }),
            None => ControlFlow::Continue(()),
        };
        data.train(recipe, random::stream(self.seed, turn as u64).next_u64(), &watcher)
    }
}
