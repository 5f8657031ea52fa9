//! A training run, saved part way.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use perceptra_core::{Error, Persist, Real, Record, Result, check};

use super::optimizer::Moments;
use super::rules::Method;
use super::trainer::Settings;
use super::{Optimizer, Schedule, Trainer, UpdateRule};
use crate::network::flatten;
use crate::{Gradients, Loss, Mlp};

/// A network with its trainer: the optimizer's moments, the place in the schedule and the state of
/// the random numbers. A run that resumes from one equals a run that never stopped.
///
/// Early stopping is not part of it: each call of `fit_with` starts a new count.
///
/// ```
/// use perceptra_core::Persist;
/// use perceptra_mlp::prelude::*;
///
/// let mut network = Mlp::<f32>::builder(1).dense(1, Activation::Linear).build()?;
/// let mut trainer = Trainer::new(Adam::new(0.1)).epochs(5);
/// trainer.fit(&mut network, &[[1.0]], &[[2.0]])?;
///
/// let record = Checkpoint { network, trainer }.to_record()?;
/// let Checkpoint { mut network, mut trainer } = Checkpoint::<f32>::from_record(record)?;
/// trainer.fit(&mut network, &[[1.0]], &[[2.0]])?;
/// assert_eq!(trainer.epochs_done(), 10);
/// # Ok::<(), perceptra_core::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Checkpoint<T: Real> {
    /// The network so far.
    pub network: Mlp<T>,
    /// The trainer that has been training it.
    pub trainer: Trainer<T>,
}

const METHODS: [(&str, Method); 5] = [
    ("sgd", Method::Sgd),
    ("nesterov", Method::Nesterov),
    ("rmsprop", Method::RmsProp),
    ("adam", Method::Adam),
    ("adamw", Method::AdamW),
];

/// Stores the named fields of `$source` as settings.
macro_rules! put_fields {
    ($record:ident, $source:expr, $($field:ident),*) => {
        $($record.put(stringify!($field), $source.$field);)*
    };
}

/// A `$type` whose listed fields are taken from the record, after those that are given.
macro_rules! take_fields {
    ($record:ident, $type:ident { $($given:ident),* ; $($field:ident),* }) => {
        $type { $($given,)* $($field: $record.take(stringify!($field))?),* }
    };
}

/// The [`Mlp`] under `network`; each of the trainer's settings under its own name; `steps` and
/// `epochs_done`; and, after the first step, the tensors `means` and `squares` in the order of
/// [`Mlp::parameters`]. If a layer was frozen for some steps, `layer_steps` counts each layer's.
impl<T: Real> Persist for Checkpoint<T> {
    const KIND: &str = "checkpoint";

    fn write(&self, record: &mut Record) -> Result<()> {
        let Trainer { settings, loss, optimizer, epochs_done, .. } = &self.trainer;
        settings.check()?;
        optimizer.check(&self.network)?;
        record.put_part("network", &self.network)?;
        put_loss(record, loss)?;
        put_schedule(record, settings.schedule);
        put_fields!(
            record,
            settings,
            epochs,
            batch_size,
            dropout,
            input_noise,
            label_smoothing,
            seed
        );
        settings.clip_norm.iter().for_each(|limit| record.put("clip_norm", limit));
        let names = METHODS.iter().filter(|(_, method)| *method == optimizer.rule.method);
        names.for_each(|(name, _)| record.put("optimizer", name));
        put_fields!(record, optimizer.rule, rate, momentum, smoothing, epsilon, weight_decay);
        record.put("steps", optimizer.steps);
        record.put("epochs_done", epochs_done);
        if optimizer.steps > 0 {
            put_moments(record, &optimizer.moments, optimizer.steps);
        }
        Ok(())
    }

    fn read(record: &mut Record) -> Result<Self> {
        let network = record.take_part("network")?;
        let name: String = record.take("optimizer")?;
        let (_, method) = METHODS
            .into_iter()
            .find(|(known, _)| *known == name)
            .ok_or_else(|| unknown("optimizer", &name))?;
        let rule = take_fields!(record, UpdateRule { method; rate, momentum, smoothing, epsilon, weight_decay });
        let mut optimizer = Optimizer { steps: record.take("steps")?, ..Optimizer::new(rule) };
        if optimizer.steps > 0 {
            optimizer.moments = take_moments(record, &network, optimizer.steps)?;
        }
        optimizer.check(&network)?;

        let (schedule, clip_norm) = (take_schedule(record)?, record.take_optional("clip_norm")?);
        let mut trainer = Trainer::new(rule).loss(take_loss(record)?);
        trainer.settings = take_fields!(record, Settings {
            schedule, clip_norm; epochs, batch_size, dropout, input_noise, label_smoothing, seed
        });
        trainer.settings.check()?;
        (trainer.optimizer, trainer.epochs_done) = (optimizer, record.take("epochs_done")?);
        Ok(Self { network, trainer })
    }
}

fn unknown(what: &str, name: &str) -> Error {
    Error::format(format!("the checkpoint's {what} {name:?} is unknown"))
}

fn put_moments<T: Real>(record: &mut Record, layers: &[Moments<T>], steps: u64) {
    record.put_vector("means", &flatten(layers.iter().map(|layer| &layer.means)));
    record.put_vector("squares", &flatten(layers.iter().map(|layer| &layer.squares)));
    let layer_steps: Vec<u64> = layers.iter().map(|layer| layer.steps).collect();
    if layer_steps.iter().any(|&own| own != steps) {
        record.put_vector("layer_steps", &layer_steps);
    }
}

fn take_moments<T: Real>(record: &mut Record, net: &Mlp<T>, steps: u64) -> Result<Vec<Moments<T>>> {
    let (means, squares) = (record.take_vector("means")?, record.take_vector::<T>("squares")?);
    let steps = if record.tensors.contains_key("layer_steps") {
        record.take_vector("layer_steps")?
    } else {
        alloc::vec![steps; net.layers.len()]
    };
    check::finite("means", &means)?;
    squares.iter().try_for_each(|square| check::not_negative("a mean square", square.as_f64()))?;
    check::size("counts of steps (one for each layer)", net.layers.len(), steps.len())?;
    let (means, squares) =
        (Gradients::from_slice(net, &means)?, Gradients::from_slice(net, &squares)?);
    let layers = means.layers.into_iter().zip(squares.layers).zip(steps);
    Ok(layers.map(|((means, squares), steps)| Moments { means, squares, steps }).collect())
}

fn put_loss(record: &mut Record, loss: &Loss) -> Result<()> {
    let name = match loss {
        Loss::Auto => "auto",
        Loss::Squared => "squared",
        Loss::Absolute => "absolute",
        Loss::Huber { delta } => {
            record.put("loss.delta", delta);
            "huber"
        }
        Loss::BinaryCrossEntropy => "binary_cross_entropy",
        Loss::SoftmaxCrossEntropy => "softmax_cross_entropy",
        Loss::Custom(_) => {
            return Err(Error::invalid(
                "a custom loss is your own code, which a file cannot hold; save the trainer with a \
                 built-in loss, and set yours again after loading",
            ));
        }
    };
    record.put("loss", name);
    Ok(())
}

fn take_loss(record: &mut Record) -> Result<Loss> {
    Ok(match record.take::<String>("loss")?.as_str() {
        "auto" => Loss::Auto,
        "squared" => Loss::Squared,
        "absolute" => Loss::Absolute,
        "huber" => Loss::Huber { delta: record.take("loss.delta")? },
        "binary_cross_entropy" => Loss::BinaryCrossEntropy,
        "softmax_cross_entropy" => Loss::SoftmaxCrossEntropy,
        name => return Err(unknown("loss", name)),
    })
}

fn put_schedule(record: &mut Record, schedule: Schedule) {
    let (name, epochs, factor) = match schedule {
        Schedule::Constant => ("constant", 0, 1.0),
        Schedule::Step { every, factor } => ("step", every, factor),
        Schedule::Cosine { epochs, floor } => ("cosine", epochs, floor),
    };
    record.put("schedule", name);
    record.put("schedule.epochs", epochs);
    record.put("schedule.factor", factor);
}

fn take_schedule(record: &mut Record) -> Result<Schedule> {
    let (epochs, factor) = (record.take("schedule.epochs")?, record.take("schedule.factor")?);
    match record.take::<String>("schedule")?.as_str() {
        "constant" => Ok(Schedule::Constant),
        "step" => Ok(Schedule::Step { every: epochs, factor }),
        "cosine" => Ok(Schedule::Cosine { epochs, floor: factor }),
        name => Err(unknown("schedule", name)),
    }
}
