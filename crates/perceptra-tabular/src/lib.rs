//! From a table to a good model, with nothing to tune.
//!
//! A [`Classifier`] or [`Regressor`] is the encoding of the columns, their scaling and a few
//! networks whose outputs are averaged, as one model that takes and gives raw values. The size
//! and shape of the data choose the networks and their training; the [`TabularReport`] says what
//! was chosen, and the [`TabularBuilder`] can override each choice.

#![no_std]

extern crate alloc;

mod classifier;
mod columns;
mod ensemble;
mod fitting;
mod label;
mod lists;
mod regressor;
mod runner;

pub use classifier::Classifier;
pub use columns::{ColumnReport, ColumnRole, Feature, Gaps, Schema};
pub use fitting::{
    ColumnNames, Method, NetworkReport, Progress, Recipe, TabularBuilder, TabularReport,
};
pub use label::{Label, ToLabel};
pub use regressor::{Regressor, TargetScore};
pub use runner::{ClassifierRunner, RegressorRunner};

// What this crate's API mentions, so that it can be a project's only dependency.
pub use perceptra_core::{Batch, Error, IntoBatch, Real, Result, StopReason, nalgebra};
pub use perceptra_mlp::Activation;

/// The names that most programs need.
pub mod prelude {
    pub use crate::{Classifier, ColumnRole, Method, Regressor, TabularReport};
}
