//! Training the networks that the rule asks for.

use alloc::vec::Vec;
use core::ops::ControlFlow;

use perceptra_core::random::{self, Rng};
use perceptra_core::{Real, Result, parallel};
use perceptra_mlp::{Activation, AdamW, Fit, Mlp, Scaling, Schedule, Targets, Trainer, Training};

use super::rule::{self, Shape};
use super::{NetworkReport, Progress, Recipe, TabularBuilder, TabularReport};
use crate::Schema;
use crate::columns::Samples;

pub(super) struct Job<'a, T: Real> {
    pub(super) samples: Samples<'a, T>,
    pub(super) targets: Targets<'a, T>,
    pub(super) outputs: usize,
    pub(super) weights: Option<Vec<T>>,
}

impl<T: Real> Job<'_, T> {
    pub(super) fn run<Model: Sync>(
        self,
        settings: &TabularBuilder<'_, Model>,
    ) -> Result<(Schema<T>, Vec<Mlp<T>>, TabularReport)> {
        let (rows, inputs) = (self.samples.inputs.len(), self.samples.inputs.width());
        let classifies = matches!(self.targets, Targets::Classes(_));
        let shape = Shape { rows, inputs, outputs: self.outputs, classifies };
        let recipes = rule::recipes(shape, &settings.overrides)?;
        let input_scaling = self.input_scaling()?;
        let output_scaling = match &self.targets {
            Targets::Values(values) => Some(Scaling::standardising(values)?),
            Targets::Classes(_) => None,
        };

        let train = |index: usize| {
            let recipe = &recipes[index];
            let seed = random::stream(settings.seed, index as u64).next_u64();
            let mut network = self.untrained(recipe, seed)?;
            network.set_input_scaling(input_scaling.clone())?;
            network.set_output_scaling(output_scaling.clone())?;
            let share = 1.0 / recipes.len() as f64 / recipe.epochs as f64;
            let mut training = Training::new(&self.samples.inputs, &self.targets)?.on_epoch(|at| {
                let progress = Progress { share, network: index, epoch: at.number, loss: at.loss };
                settings.callback.as_ref().map_or(ControlFlow::Continue(()), |call| call(progress))
            });
            if let Some(weights) = &self.weights {
                training = training.sample_weights(weights)?;
            }
            let report = Trainer::new(AdamW::new(recipe.rate).weight_decay(recipe.weight_decay))
                .epochs(recipe.epochs)
                .batch_size(recipe.batch_size)
                .schedule(Schedule::cosine(recipe.epochs))
                .input_noise(recipe.input_noise)
                .dropout(recipe.dropout)
                .label_smoothing(recipe.label_smoothing)
                .seed(seed)
                .fit_with(&mut network, training)?;
            let (stop, epochs, loss) = (report.stop, report.epochs, report.loss);
            Ok((network, NetworkReport { recipe: recipe.clone(), stop, epochs, loss }))
        };
        // Even the smallest fit takes long enough to repay a thread.
        let trained = parallel::map(recipes.len(), usize::MAX, train);
        let (networks, reports): (Vec<_>, Vec<_>) = trained.into_iter().collect::<Result<_>>()?;

        let Samples { schema, rows_left_out, columns, .. } = self.samples;
        let stop = reports[reports.len() - 1].stop;
        Ok((
            schema,
            networks,
            TabularReport { stop, rows, rows_left_out, columns, networks: reports },
        ))
    }

    /// Standard scaling, except that flags, categories and counts are at most doubled. A rare
    /// label would otherwise become a huge input.
    fn input_scaling(&self) -> Result<Scaling<T>> {
        let Samples { inputs, schema, .. } = &self.samples;
        let standard = Scaling::standardising(inputs)?;
        let mut scale = standard.scale().to_vec();
        let mut first = 0;
        for feature in schema.features() {
            let is_whole = || inputs.iter().all(|sample| sample[first] == sample[first].round());
            if !feature.categories.is_empty() || is_whole() {
                scale[first..][..feature.inputs()].iter_mut().for_each(|s| *s = T::of(0.5).max(*s));
            }
            first += feature.inputs();
        }
        Scaling::new(standard.offset(), &scale)
    }

    fn untrained(&self, recipe: &Recipe, seed: u64) -> Result<Mlp<T>> {
        let last = match self.targets {
            Targets::Values(_) => Activation::Linear,
            Targets::Classes(_) => Activation::Softmax,
        };
        let first = Mlp::builder(self.samples.inputs.width()).seed(seed);
        let hidden = recipe.hidden.iter().fold(first, |net, &n| net.dense(n, recipe.activation));
        hidden.dense(self.outputs, last).build()
    }
}
