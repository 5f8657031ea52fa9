//! From data and settings to trained networks.
//!
//! [`builder`] holds the settings, [`fit`] turns each kind of data into a [`train::Job`],
//! [`rule`] chooses a [`Recipe`] for each network, and [`train`] follows them.

mod builder;
mod fit;
mod report;
mod rule;
mod train;

pub use builder::{Progress, TabularBuilder};
pub use fit::ColumnNames;
pub use report::{NetworkReport, TabularReport};
pub use rule::{Method, Recipe};
