//! How many passes a fit makes, and in what order it meets the samples.

use perceptra_core::random::{self, SliceRandom};
use perceptra_core::{Result, check};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Schedule {
    pub(crate) epochs: Option<usize>,
    pub(crate) shuffle: bool,
    pub(crate) seed: u64,
}

impl Schedule {
    pub(crate) const DEFAULT: Self = Self { epochs: None, shuffle: true, seed: 0 };

    pub(crate) fn epochs(&self, samples: usize) -> Result<usize> {
        let epochs = self.epochs.unwrap_or((1_000_000 / samples).clamp(10, 1000));
        check::budget("epochs", epochs)?;
        Ok(epochs)
    }

    /// Puts `order` in the order for this epoch.
    pub(crate) fn reorder(&self, order: &mut [usize], epoch: usize) {
        if self.shuffle {
            order.shuffle(&mut random::stream(self.seed, epoch as u64));
        }
    }
}

/// The setters of a builder's field `schedule`.
macro_rules! schedule_setters {
    () => {
        /// The most passes over the samples. The default is as many as make a million steps, but
        /// at least 10 and at most 1,000.
        pub fn epochs(mut self, epochs: usize) -> Self {
            self.schedule.epochs = Some(epochs);
            self
        }

        /// Whether to shuffle the samples (the default) or take them in turn.
        pub fn shuffle(mut self, shuffle: bool) -> Self {
            self.schedule.shuffle = shuffle;
            self
        }

        /// The seed of the shuffle. The default is 0.
        pub fn seed(mut self, seed: u64) -> Self {
            self.schedule.seed = seed;
            self
        }
    };
}
pub(crate) use schedule_setters;
