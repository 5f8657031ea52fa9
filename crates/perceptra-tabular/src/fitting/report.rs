//! What a fit chose and how it went.

use alloc::vec::Vec;
use core::fmt;

use perceptra_core::StopReason;
use perceptra_data::spelling::excerpt;

use super::Recipe;
use crate::ColumnReport;

/// How one network was made.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct NetworkReport {
    /// What was chosen.
    pub recipe: Recipe,
    /// Why its training stopped.
    pub stop: StopReason,
    /// The epochs that were run.
    pub epochs: usize,
    /// The last training loss: cross-entropy, or the squared error of the scaled targets.
    pub loss: f64,
}

/// What a fit did with the data, and what it chose. It prints as a summary.
///
/// ```
/// use perceptra_data::{Column, Table};
/// use perceptra_tabular::{ColumnRole, Regressor};
///
/// let table = Table::new([
///     Column::from_numbers("order id", [17, 4, 32]),
///     Column::from_numbers("mass", [1.0, 2.0, 3.0]),
///     Column::from_numbers("price", [2.5, 5.0, f64::NAN]),
/// ])?;
/// let (_, report) = Regressor::<f32>::builder().fit_table(&table, "price")?;
/// assert_eq!((report.rows, report.rows_left_out), (2, 1));
/// assert_eq!(report.columns[0].role, ColumnRole::Id);
/// # Ok::<(), perceptra_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct TabularReport {
    /// Why the last network's training stopped.
    pub stop: StopReason,
    /// The rows that were trained on.
    pub rows: usize,
    /// The rows that were left out, because they lack a target.
    pub rows_left_out: usize,
    /// Every column of the table. Empty if the model was not fitted to a table.
    pub columns: Vec<ColumnReport>,
    /// Whether inputs with extreme values are clamped, because that did better in a trial.
    pub clamps_extremes: bool,
    /// How many networks were trained only to choose among recipes and scalings.
    pub trials: usize,
    /// Each of the model's networks.
    pub networks: Vec<NetworkReport>,
}

impl fmt::Display for TabularReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "trained on {} rows", self.rows)?;
        if self.rows_left_out > 0 {
            write!(f, "; left out {} without a target", self.rows_left_out)?;
        }
        let treatment = |it: &ColumnReport| (it.role, it.gaps, it.has_extremes);
        for alike in self.columns.chunk_by(|a, b| treatment(a) == treatment(b)) {
            match alike {
                // A long run of columns, such as an image's pixels, takes one line.
                [first, .., last] if alike.len() > 12 => {
                    write_column(f, first)?;
                    write!(f, " to {} ({} columns)", excerpt(&last.name), alike.len())?;
                    write_notes(f, first)?;
                }
                _ => alike.iter().try_for_each(|column| {
                    write_column(f, column).and_then(|()| write_notes(f, column))
                })?,
            }
        }
        if self.clamps_extremes {
            write!(f, "\nextreme values are clamped, which did better in a trial")?;
        }
        match self.trials {
            0 => write!(f, "\nnetworks:")?,
            trials => write!(f, "\nnetworks, chosen by {trials} trials:")?,
        }
        for alike in self.networks.chunk_by(|a, b| a.recipe == b.recipe) {
            write!(f, "\n  {} x {}", alike.len(), alike[0].recipe)?;
        }
        Ok(())
    }
}

fn write_column(f: &mut fmt::Formatter<'_>, column: &ColumnReport) -> fmt::Result {
    write!(f, "\n  {:20} {}", column.role, excerpt(&column.name))
}

fn write_notes(f: &mut fmt::Formatter<'_>, column: &ColumnReport) -> fmt::Result {
    for (count, kind) in [(column.gaps.missing, "missing"), (column.gaps.unseen, "rare")] {
        if count > 0 {
            write!(f, "; {count} {kind} filled")?;
        }
    }
    if column.has_extremes {
        f.write_str("; a few extreme values dwarf the rest ")?;
    }
    Ok(())
}
