//! Changing a network to lower its loss.

mod checkpoint;
mod fit;
mod optimizer;
mod rules;
mod schedule;
mod trainer;
mod update;

pub use checkpoint::Checkpoint;
pub(crate) use fit::Outcome;
pub use fit::{Epoch, Fit, Training, TrainingReport};
pub use optimizer::Optimizer;
pub use rules::{Adam, AdamW, RmsProp, Sgd, UpdateRule};
pub use schedule::Schedule;
pub use trainer::Trainer;
