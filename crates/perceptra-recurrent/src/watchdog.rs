//! Noticing that an adaptive filter's weights are nonsense.
//!
//! Normalised LMS cannot tell a faint input from one in small units. While the input is mere hiss
//! and the target is not, the weights grow until the hiss is as loud as a share of the target. The
//! input's return would then come out as a burst, thousands of times too loud.

use perceptra_core::{Record, Result, check};

/// The share of each sample in the running means.
const SHARE: f64 = 1e-5;

/// Fewer samples than this prove nothing.
const WARM_UP: f64 = 100.0;

/// An output this many times the size of the target is a burst.
const BURST: f64 = 8.0;

/// Weights that leave more than this share of the target have been of no use.
const USELESS: f64 = 0.95;

/// Running means of the sizes of the target and the error. They start from zero, as does `weight`,
/// the running mean of 1.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Watchdog {
    target: f64,
    error: f64,
    weight: f64,
}

impl Watchdog {
    /// Whether this is a burst from weights that had been of no use.
    #[inline]
    pub(crate) fn objects(&self, output: f64, target: f64) -> bool {
        (output.abs() - BURST * target.abs()) * self.weight > BURST * self.target
            && self.error > USELESS * self.target
            && self.weight > WARM_UP * SHARE
    }

    #[inline]
    pub(crate) fn note(&mut self, target: f64, error: f64) {
        // Digital silence would only wear the means down to subnormals.
        if target != 0.0 {
            self.target += SHARE * (target.abs() - self.target);
            self.error += SHARE * (error.abs() - self.error);
            self.weight += SHARE * (1.0 - self.weight);
        }
    }

    pub(crate) fn write(&self, record: &mut Record) {
        record.put("mean_target", self.target);
        record.put("mean_error", self.error);
        record.put("mean_weight", self.weight);
    }

    pub(crate) fn read(record: &mut Record) -> Result<Self> {
        let mut mean = |name: &'static str| {
            let value = record.take(name)?;
            check::not_negative(name, value).map(|()| value)
        };
        Ok(Self {
            target: mean("mean_target")?,
            error: mean("mean_error")?,
            weight: mean("mean_weight")?,
        })
    }
}
