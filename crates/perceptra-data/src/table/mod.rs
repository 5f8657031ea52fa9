//! Named columns of equal length.

mod categories;
mod column;
#[expect(missing_docs, reason = "shared with perceptra-tabular, not for users")]
pub mod spelling;

use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

pub use categories::Categories;
#[cfg(feature = "csv")]
pub(crate) use column::Cells;
pub use column::Column;
use perceptra_core::{Batch, Error, Real, Result, check};
use spelling::{Lookup, excerpt, name_key};

/// Named columns of numbers and text, from a CSV file or from memory.
///
/// ```
/// use perceptra_data::{Column, Table};
///
/// let table = Table::new([
///     Column::from_text("species", ["Adelie", "Gentoo"]),
///     Column::from_numbers("Body Mass", [3750, 5200]),
/// ])?;
/// assert_eq!(table.column("body_mass")?.numbers()?, [3750.0, 5200.0]);
/// assert_eq!(table.column("1")?.name(), "species");
/// # Ok::<(), perceptra_core::Error>(())
/// ```
#[derive(Clone, Debug)]
#[doc(alias = "DataFrame")]
pub struct Table {
    columns: Vec<Column>,
    /// The line of the file on which each row starts. Empty if there was no file.
    pub(crate) lines: Vec<u32>,
    pub(crate) skipped_lines: Vec<u64>,
}

impl Table {
    /// A table of these columns, which must be equally long and differently named.
    pub fn new(columns: impl IntoIterator<Item = Column>) -> Result<Self> {
        let columns: Vec<Column> = columns.into_iter().collect();
        let rows = columns.first().ok_or(Error::Empty { what: "a table" })?.len();
        check::fits::<f64>("a column", &[rows])?;
        let mut places = BTreeMap::new();
        for (place, column) in (1..).zip(&columns) {
            check::size("rows in each column", rows, column.len())?;
            if let Some(earlier) = places.insert(column.name(), place) {
                let name = excerpt(column.name());
                let message = format!("columns {earlier} and {place} are both named `{name}`");
                return Err(Error::invalid(message));
            }
        }
        Ok(Self { columns, lines: Vec::new(), skipped_lines: Vec::new() })
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.columns[0].len()
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The columns, from left to right.
    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    /// The lines of the file that held text but no data, such as a title or a row of totals.
    pub fn skipped_lines(&self) -> &[u64] {
        &self.skipped_lines
    }

    /// The column with this name, or else with this number, counting from 1. Case, spaces and
    /// underscores in a name matter only where they tell two columns apart.
    pub fn column(&self, name: &str) -> Result<&Column> {
        Ok(&self.columns[self.positions(&[name])?[0]])
    }

    /// Where each of these columns is in [`columns`](Self::columns). They are found as by
    /// [`column`](Self::column).
    pub fn positions(&self, names: &[impl AsRef<str>]) -> Result<Vec<usize>> {
        let lookup = self.lookup();
        let position = |name: &str| {
            let numbered = || name.trim().parse::<usize>().ok()?.checked_sub(1);
            let found = lookup.find(name).or_else(numbered);
            found.filter(|&at| at < self.columns.len()).ok_or_else(|| self.no_column(name))
        };
        names.iter().map(|name| position(name.as_ref())).collect()
    }

    /// A copy of these rows, in this order.
    pub fn select(&self, rows: &[usize]) -> Result<Self> {
        rows.iter().try_for_each(|&row| check::index("row", row, self.len()))?;
        check::fits::<f64>("a table", &[rows.len(), self.columns.len()])?;
        Ok(Self {
            columns: self.columns.iter().map(|column| column.select(rows)).collect(),
            lines: rows.iter().filter_map(|&row| self.lines.get(row).copied()).collect(),
            skipped_lines: self.skipped_lines.clone(),
        })
    }

    /// These columns of numbers, with a sample for each row. A missing cell is an error.
    pub fn to_batch<T: Real>(&self, names: &[impl AsRef<str>]) -> Result<Batch<'static, T>> {
        let positions = self.positions(names)?;
        let columns = positions.iter().map(|&at| self.columns[at].numbers());
        let columns = columns.collect::<Result<Vec<_>>>()?;
        let batch = Batch::from_fn(self.len(), columns.len(), |row, i| T::of(columns[i][row]))?;
        match batch.check_finite("cells") {
            Err(Error::NotFiniteSample { sample, index, .. }) => {
                Err(self.not_finite(sample, positions[index], columns[index][sample]))
            }
            _ => Ok(batch),
        }
    }
}

/// For perceptra-tabular, whose messages should read like this crate's.
#[doc(hidden)]
impl Table {
    pub fn lookup(&self) -> Lookup<'_> {
        Lookup::new(self.columns.iter().map(Column::name), name_key)
    }

    pub fn no_column(&self, name: &str) -> Error {
        const LISTED: usize = 20;
        let names = self.columns.iter().take(LISTED).map(|column| excerpt(column.name()));
        let names = names.collect::<Vec<String>>().join("`, `");
        let (name, count) = (excerpt(name), self.columns.len());
        let more = if count > LISTED { ", ..." } else { "" };
        Error::invalid(format!(
            "there is no column `{name}`; the table has {count}: `{names}`{more}"
        ))
    }

    /// The error for a cell that is missing, or whose `number` overflows the float in use.
    pub fn not_finite(&self, row: usize, position: usize, number: f64) -> Error {
        let cause = match number.is_nan() {
            true => "the cell is missing".into(),
            false => format!("{number:e} is too large"),
        };
        let message = in_column(position, self.columns[position].name(), &cause);
        match self.lines.get(row) {
            Some(&line) => Error::Parse { line: line.into(), message },
            None => Error::invalid(format!("row {row}: {message}")),
        }
    }
}

pub(crate) fn in_column(position: usize, name: &str, cause: &str) -> String {
    format!("column {} (`{}`): {cause}", position + 1, excerpt(name))
}

/// Tables are equal if their columns are, wherever they came from.
impl PartialEq for Table {
    fn eq(&self, other: &Self) -> bool {
        self.columns == other.columns
    }
}
