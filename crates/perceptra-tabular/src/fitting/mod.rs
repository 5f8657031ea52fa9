//! From data and settings to trained networks.
//!
//! [`builder`] holds the settings, and [`fit`] brings each kind of data to one form. In [`job`],
//! the [`rule`] then proposes [`recipe`]s, [`trials`] choose among them, and [`train`] follows them.

mod builder;
mod fit;
mod input_order;
mod input_scaling;
mod job;
mod recipe;
mod report;
mod rule;
mod train;
mod trials;

pub use builder::{Progress, TabularBuilder};
pub use fit::ColumnNames;
pub use recipe::{Method, Recipe};
pub use report::{NetworkReport, TabularReport};
