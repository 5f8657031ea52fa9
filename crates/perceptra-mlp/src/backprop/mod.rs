//! Losses, and their gradients by the chain rule.

mod api;
mod check;
mod dataset;
mod gradients;
mod loss;
mod loss_kernels;
mod noise;
mod objective;
mod tape;
mod targets;

pub use api::Backprop;
pub use check::{GradientCheck, check_gradients};
pub(crate) use dataset::Dataset;
pub use gradients::Gradients;
pub use loss::{CustomLoss, Loss};
pub(crate) use noise::Noise;
pub(crate) use objective::{Evaluator, Objective};
pub(crate) use tape::Tape;
pub use targets::{IntoTargets, Targets};
