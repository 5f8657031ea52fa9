//! How the learning rate changes as training goes on.

use core::f64::consts::PI;

use perceptra_core::nalgebra::ComplexField;
use perceptra_core::{Result, check};

/// A factor on the learning rate that depends on the epochs done so far.
///
/// A [`Trainer`](crate::Trainer) counts epochs across calls and reads the schedule before every
/// mini-batch. One [`step`](crate::Trainer::step) counts as an epoch.
///
/// ```
/// use perceptra_mlp::Schedule;
///
/// assert_eq!(Schedule::Step { every: 10, factor: 0.5 }.factor(25.0), 0.25);
/// assert_eq!(Schedule::Cosine { epochs: 10, floor: 0.1 }.factor(99.0), 0.1);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Schedule {
    /// Always 1.
    #[default]
    Constant,
    /// Falls in steps.
    Step {
        /// Epochs between steps.
        every: usize,
        /// What each step multiplies the rate by, above 0 and at most 1.
        factor: f64,
    },
    /// Falls along half a cosine from 1 to `floor`, and stays there.
    Cosine {
        /// Epochs that the fall takes.
        epochs: usize,
        /// The last factor, from 0 to 1.
        floor: f64,
    },
}

impl Schedule {
    /// A cosine that reaches zero after this many epochs.
    pub const fn cosine(epochs: usize) -> Self {
        Self::Cosine { epochs, floor: 0.0 }
    }

    /// The factor after `done` epochs, which need not be whole.
    pub fn factor(&self, done: f64) -> f64 {
        match *self {
            Self::Constant => 1.0,
            Self::Step { every, factor } => {
                ComplexField::powi(factor, (done / every as f64) as i32)
            }
            Self::Cosine { epochs, floor } => {
                let height = 0.5 + 0.5 * ComplexField::cos(PI * (done / epochs as f64).min(1.0));
                floor + (1.0 - floor) * height
            }
        }
    }

    pub(super) fn check(&self) -> Result<()> {
        match *self {
            Self::Constant => Ok(()),
            Self::Step { every, factor } => {
                check::at_least_one("the epochs between a schedule's steps", every)?;
                let valid = factor > 0.0 && factor <= 1.0;
                check::setting("a schedule's factor", factor, valid, "above 0 and at most 1")
            }
            Self::Cosine { epochs, floor } => {
                check::at_least_one("the epochs of a cosine schedule", epochs)?;
                check::setting(
                    "a schedule's floor",
                    floor,
                    (0.0..=1.0).contains(&floor),
                    "from 0 to 1",
                )
            }
        }
    }
}
