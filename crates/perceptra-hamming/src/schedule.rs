//! How long, how fast and in what order the learners see their samples.

use alloc::vec::Vec;

use perceptra_core::random::{self, Generator, SliceRandom};
use perceptra_core::{Result, check};

/// The settings that every builder has.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Settings {
    pub(crate) epochs: Option<usize>,
    pub(crate) rate: f64,
    pub(crate) seed: u64,
    /// The default number of epochs for large data.
    pub(crate) usual_epochs: usize,
}

impl Settings {
    /// The schedule for `samples` samples and `units` units, if the settings are valid.
    pub(crate) fn schedule(self, samples: usize, units: usize) -> Result<Schedule> {
        check_rate(self.rate)?;
        // Small data need more epochs to give each unit its share of steps.
        let enough = || units.saturating_mul(200).div_ceil(samples).clamp(self.usual_epochs, 1000);
        let epochs = self.epochs.unwrap_or_else(enough);
        check::budget("epochs", epochs)?;
        Ok(Schedule { epochs, samples, rate: self.rate, seed: self.seed })
    }
}

/// The defaults and setters of a builder whose `settings` field holds [`Settings`].
macro_rules! setters {
    (default_epochs = $epochs:literal, default_rate = $rate:literal) => {
        const DEFAULTS: Settings =
            Settings { epochs: None, rate: $rate, seed: 0, usual_epochs: $epochs };

        #[doc = concat!("Passes over the data. The default is ", $epochs, ", or")]
        /// as many more, up to 1000, as make 200 steps for each unit.
        pub fn epochs(mut self, epochs: usize) -> Self {
            self.settings.epochs = Some(epochs);
            self
        }

        /// The first learning rate, above 0 and at most 1. It falls evenly to 0.
        #[doc = concat!("The default is ", $rate, ".")]
        pub fn rate(mut self, rate: f64) -> Self {
            self.settings.rate = rate;
            self
        }

        /// Decides the first weights and the order of the samples. The default is 0.
        pub fn seed(mut self, seed: u64) -> Self {
            self.settings.seed = seed;
            self
        }
    };
}
pub(crate) use setters;

pub(crate) fn check_rate(rate: f64) -> Result<()> {
    check::setting("rate", rate, rate > 0.0 && rate <= 1.0, "above 0 and at most 1")
}

/// Shuffled passes over the samples, at a falling rate.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Schedule {
    pub(crate) epochs: usize,
    samples: usize,
    rate: f64,
    seed: u64,
}

/// One sample's turn.
pub(crate) struct Step {
    pub(crate) sample: usize,
    pub(crate) rate: f64,
    /// The fraction of all steps that came before.
    pub(crate) progress: f64,
}

impl Schedule {
    /// The random numbers for the first weights.
    pub(crate) fn generator(self) -> Generator {
        random::stream(self.seed, u64::MAX)
    }

    pub(crate) fn epoch(self, epoch: usize) -> impl Iterator<Item = Step> {
        let mut order: Vec<usize> = (0..self.samples).collect();
        order.shuffle(&mut random::stream(self.seed, epoch as u64));
        order.into_iter().enumerate().map(move |(place, sample)| {
            let progress = (epoch as f64 + place as f64 / self.samples as f64) / self.epochs as f64;
            Step { sample, rate: self.rate * (1.0 - progress), progress }
        })
    }

    pub(crate) fn steps(self) -> impl Iterator<Item = Step> {
        (0..self.epochs).flat_map(move |epoch| self.epoch(epoch))
    }
}
