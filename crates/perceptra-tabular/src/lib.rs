//! Neural classifiers and regressors for tables, with nothing to tune.

#![no_std]

/// The names that most programs need.
pub mod prelude {}
