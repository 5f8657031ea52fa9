//! Reading a CSV file, with flags for what the reader may guess wrong.

use std::path::Path;

use anyhow::{Context, Result};
use perceptra::data::CsvReader;
use perceptra::prelude::*;

// A doc comment here would replace the help text of the example that takes these flags.
#[expect(missing_docs)]
#[derive(Debug, clap::Args)]
pub struct CsvOptions {
    /// Whether the first row names the columns
    #[arg(long, value_name = "true|false", help_heading = "When a guess is wrong")]
    header: Option<bool>,
    /// The character between cells
    #[arg(long, value_name = "CHAR", help_heading = "When a guess is wrong")]
    separator: Option<char>,
    /// `.` or `,`
    #[arg(long, value_name = "CHAR", help_heading = "When a guess is wrong")]
    decimal_mark: Option<char>,
}

impl CsvOptions {
    /// Reads a table, and says on standard error which lines it skipped.
    pub fn read(&self, reader: CsvReader, path: &Path) -> Result<Table> {
        // A stray word is then an error only in a column that is used.
        let mut reader = reader.keep_faulty_columns(true);
        reader = self.header.into_iter().fold(reader, |reader, it| reader.header(it));
        reader = self.separator.into_iter().fold(reader, |reader, it| reader.separator(it));
        reader = self.decimal_mark.into_iter().fold(reader, |reader, it| reader.decimal_mark(it));
        let table = match reader.read(path) {
            Err(names_the_file @ Error::Io { .. }) => return Err(names_the_file.into()),
            other => other.with_context(|| path.display().to_string())?,
        };
        if let skipped @ [_, ..] = table.skipped_lines() {
            let first = &skipped[..skipped.len().min(10)];
            let more = if skipped.len() > first.len() { " and more" } else { "" };
            eprintln!("{}: skipped lines that hold no data: {first:?}{more}", path.display());
        }
        Ok(table)
    }
}
