//! Networks as plain data, and running them forwards.

mod across;
mod batch;
mod builder;
mod dense;
mod dots;
mod mlp;
mod parameters;
mod persist;
mod runner;
mod scaling;
mod single;

pub use builder::MlpBuilder;
pub use dense::Dense;
pub(crate) use dense::LayerViews;
pub use mlp::{LayerTrace, Mlp};
pub(crate) use parameters::{flatten, unflatten};
pub use runner::Runner;
pub(crate) use scaling::Direction;
pub use scaling::Scaling;
