//! Reading a [`Table`] from a CSV file as people save it.
//!
//! The csv crate splits the text into rows. [`layout`] finds the table among them, [`body`]
//! collects its cells, and [`typing`] decides what each column holds.

mod body;
mod layout;
mod number;
mod rows;
mod typing;

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use body::Body;
use layout::Layout;
use number::Decimal;
use perceptra_core::{Error, Result, check};
use typing::{Context, Reading};

use crate::{Column, Table};

impl Table {
    /// Reads a CSV file, working out its separator, decimal mark and header.
    ///
    /// Titles, blank rows and columns and a last row of totals are left out. Where the file is
    /// ambiguous, the error names the line, the column and the cause; correct the file, or settle
    /// the matter with [`Table::reader`].
    pub fn read_csv(path: impl AsRef<Path>) -> Result<Self> {
        Self::reader().read(path)
    }

    /// Reads the contents of a CSV file, as [`read_csv`](Self::read_csv) would.
    ///
    /// ```
    /// use perceptra_data::Table;
    ///
    /// let table = Table::parse_csv("Harvest 2024\n\nfruit;mass\napple;0,15\npear;NA\n")?;
    /// assert_eq!(table.column("mass")?.numbers()?[0], 0.15);
    /// # Ok::<(), perceptra_core::Error>(())
    /// ```
    pub fn parse_csv(contents: impl AsRef<[u8]>) -> Result<Self> {
        Self::reader().parse(contents)
    }

    /// A reader that can be told what it would otherwise work out.
    pub fn reader() -> CsvReader {
        CsvReader::default()
    }
}

/// Settings for reading a CSV file. Whatever is not set is worked out from the file.
///
/// ```
/// use perceptra_data::Table;
///
/// let text = "mass;count\n1,250;3\n";
/// assert!(Table::parse_csv(text).is_err(), "1.25 or 1250?");
/// let table = Table::reader().decimal_mark(',').parse(text)?;
/// assert_eq!(table.column("mass")?.numbers()?, [1.25]);
/// # Ok::<(), perceptra_core::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[must_use]
pub struct CsvReader {
    separator: Option<char>,
    decimal_mark: Option<char>,
    header: Option<bool>,
    keep_faulty_columns: bool,
    keep_blank_rows: bool,
}

impl CsvReader {
    /// The largest file: 2 GiB.
    pub const MAX_BYTES: usize = i32::MAX as usize;
    /// The most columns.
    pub const MAX_COLUMNS: usize = 100_000;
    /// The most cells, which take 2 GiB as numbers.
    pub const MAX_CELLS: usize = 1 << 28;
    /// A line of up to 8 MiB is always read.
    pub const MAX_LINE_BYTES: usize = 1 << 23;

    /// The ASCII character between cells. Otherwise a comma, semicolon, tab or `|` is looked for.
    pub fn separator(self, separator: char) -> Self {
        Self { separator: Some(separator), ..self }
    }

    /// `'.'` or `','`.
    pub fn decimal_mark(self, mark: char) -> Self {
        Self { decimal_mark: Some(mark), ..self }
    }

    /// Whether the first row of the table names the columns.
    pub fn header(self, header: bool) -> Self {
        Self { header: Some(header), ..self }
    }

    /// Keeps a column of numbers that holds a stray word, as text. The error then comes only if
    /// the column is used as numbers, or from [`Column::check`].
    pub fn keep_faulty_columns(self, keep: bool) -> Self {
        Self { keep_faulty_columns: keep, ..self }
    }

    /// Reads a row of empty cells above the last row of data as a row of missing values, so that
    /// results line up with the file's rows. In a file of one column, an empty line is such a row.
    pub fn keep_blank_rows(self, keep: bool) -> Self {
        Self { keep_blank_rows: keep, ..self }
    }

    /// Reads a file.
    pub fn read(&self, path: impl AsRef<Path>) -> Result<Table> {
        let path = path.as_ref();
        let io = |error| Error::io(path, &error);
        let file = File::open(path).map_err(io)?;
        let size = file.metadata().map_err(io)?.len().try_into().unwrap_or(usize::MAX);
        check_limit("the file", size, Self::MAX_BYTES, "bytes")?;
        let mut bytes = Vec::with_capacity(size);
        file.take(Self::MAX_BYTES as u64 + 1).read_to_end(&mut bytes).map_err(io)?;
        self.parse(bytes)
    }

    /// Reads the contents of a file, which must be UTF-8.
    pub fn parse(&self, contents: impl AsRef<[u8]>) -> Result<Table> {
        let decimal = match self.decimal_mark {
            None => None,
            Some('.') => Some(Decimal::Point),
            Some(',') => Some(Decimal::Comma),
            Some(_) => return Err(Error::invalid("the decimal mark must be `.` or `,`")),
        };
        let (layout, body) = self.split(contents.as_ref())?;
        // The file's bytes would double the memory that the columns need.
        drop(contents);
        check::not_empty("the table's data", body.lines.len())?;

        check_no_gap(&layout, &body)?;

        let name_of = |column| layout.header.as_ref().map_or("", |header| header.cell(column));
        let (names, readings): (Vec<_>, Vec<_>) = (0..)
            .map(name_of)
            .zip(body.columns)
            .filter(|(name, raw)| !name.is_empty() || !raw.text.is_empty())
            .map(|(name, raw)| (name, Reading::of(raw, decimal)))
            .unzip();
        let is_shown = |mark: &Decimal| {
            readings.iter().any(|it| matches!(it, Reading::Numbers(_, Some(own)) if own == mark))
        };
        let shown = [Decimal::Point, Decimal::Comma].into_iter().filter(is_shown).collect();
        let context =
            Context { lines: &body.lines, separator: layout.separator, given: decimal, shown };

        let mut columns = Vec::new();
        for (position, (name, reading)) in names.into_iter().zip(readings).enumerate() {
            let name: String = match name {
                "" => format!("column {}", position + 1),
                name => name.into(),
            };
            let column = Column { cells: context.cells(reading, position, &name), name };
            if !self.keep_faulty_columns {
                column.check()?;
            }
            columns.push(column);
        }
        let mut table = Table::new(columns).map_err(|error| Error::Parse {
            line: layout.first_line,
            message: format!("{error}"),
        })?;
        (table.lines, table.skipped_lines) = (body.lines, body.skipped_lines);
        Ok(table)
    }

    fn split(&self, bytes: &[u8]) -> Result<(Layout, Body)> {
        if self.separator.is_some_and(|c| !c.is_ascii() || "\"\r\n".contains(c)) {
            return Err(Error::invalid("the separator must be ASCII, and no quote or line end"));
        }
        check_limit("the file", bytes.len(), Self::MAX_BYTES, "bytes")?;
        for part in bytes.chunks_exact(Self::MAX_LINE_BYTES + 1) {
            let line = part.iter().position(rows::is_line_end).unwrap_or(part.len());
            check_limit("a line", line, Self::MAX_LINE_BYTES, "bytes or more")?;
        }
        let text = str::from_utf8(bytes).map_err(|error| Error::Parse {
            line: 1 + rows::line_ends(bytes, 0..error.valid_up_to()),
            message: "this is not UTF-8 text; save the file as \"CSV UTF-8\"".into(),
        })?;
        let layout = Layout::find(text, self.separator.map(|c| c as u8), self.header)?;
        Body::collect(text, &layout, self.keep_blank_rows).map(|body| (layout, body))
    }
}

/// Without a header, columns go by their place, so dropping an empty one renames the rest. That is
/// right for a spacer, but in a few rows it may be a feature that happens to be missing.
fn check_no_gap(layout: &Layout, body: &Body) -> Result<()> {
    const FEW_ROWS: usize = 10;
    let mut empty = body.columns.iter().map(|raw| raw.text.is_empty());
    let gap = empty.position(|empty| empty).filter(|_| empty.any(|empty| !empty));
    match gap {
        Some(column) if layout.header.is_none() && body.lines.len() < FEW_ROWS => {
            Err(Error::Parse {
                line: layout.first_line,
                message: format!(
                    "column {} is empty and has no name; write NA if its values are missing, or remove it",
                    column + 1
                ),
            })
        }
        _ => Ok(()),
    }
}

fn check_limit(what: &'static str, size: usize, limit: usize, unit: &'static str) -> Result<()> {
    if size <= limit {
        return Ok(());
    }
    Err(Error::TooLarge { what, requested: size as u64, limit: limit as u64, unit })
}
