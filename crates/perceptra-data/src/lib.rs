//! From a file to numbers that a network can learn from, and from its predictions to a score.
//!
//! | Job | Names |
//! |---|---|
//! | Read | [`Table`] (feature `csv`), `idx` (feature `idx`) |
//! | Encode | [`LabelEncoder`], [`one_hot`] |
//! | Scale, make features | [`Scaler`], [`RbfFeatures`], [`ClosureFeatures`] |
//! | Hold rows out | [`Split`], [`Folds`] |
//! | Score | [`metrics`] |

#![no_std]

extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

#[cfg(feature = "csv")]
mod csv;
mod encode;
mod features;
#[cfg(feature = "idx")]
pub mod idx;
pub mod metrics;
mod split;
mod table;

#[cfg(feature = "csv")]
pub use crate::csv::CsvReader;
pub use encode::{LabelEncoder, one_hot};
pub use features::{ClosureFeatures, FeatureMap, RbfFeatures, Scaler};
pub use split::{Folds, Split};
#[doc(hidden)]
pub use table::spelling;
pub use table::{Categories, Column, Table};

// What this crate's API mentions, so that it can be a project's only dependency.
pub use perceptra_core::{Batch, Error, IntoBatch, Real, Result, nalgebra};

/// The names that most programs need.
pub mod prelude {
    pub use crate::metrics::{ConfusionMatrix, accuracy, log_loss, mae, r_squared, rmse};
    pub use crate::{
        ClosureFeatures, Column, FeatureMap, Folds, LabelEncoder, RbfFeatures, Scaler, Split,
        Table, one_hot,
    };
}
