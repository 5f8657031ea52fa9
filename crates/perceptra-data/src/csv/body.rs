//! Collecting the rows of data, column by column, as text.

use alloc::string::String;
use alloc::vec::Vec;
use alloc::{format, vec};
use core::mem::take;

use perceptra_core::Result;

use super::layout::{Layout, is_remark};
use super::number::is_number;
use super::rows::{Row, Rows};
use super::{CsvReader, check_limit};

/// The cells of a column, one after another.
#[derive(Clone, Default)]
pub(super) struct RawColumn {
    pub(super) text: String,
    ends: Vec<u32>,
}

impl RawColumn {
    fn push(&mut self, cell: &str) {
        self.text.push_str(cell);
        self.ends.push(self.text.len() as u32);
    }

    pub(super) fn cells(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        (0..self.ends.len()).map(|row| {
            let start = row.checked_sub(1).map_or(0, |above| self.ends[above]);
            &self.text[start as usize..self.ends[row] as usize]
        })
    }
}

pub(super) struct Body {
    pub(super) columns: Vec<RawColumn>,
    pub(super) lines: Vec<u32>,
    pub(super) skipped_lines: Vec<u64>,
    keeps_blank_rows: bool,
    /// The first line after the header or the last row.
    next_line: u64,
}

impl Body {
    pub(super) fn collect(text: &str, layout: &Layout, keeps_blank_rows: bool) -> Result<Self> {
        let columns = vec![RawColumn::default(); layout.width];
        let next_line = layout.first_line + u64::from(layout.header.is_some());
        let (lines, skipped_lines) = Default::default();
        let mut body = Self { columns, lines, skipped_lines, keeps_blank_rows, next_line };
        // Rows that are no data if only their like follow them.
        let mut footer: Vec<Row> = Vec::new();
        let (mut rows, mut row) = (Rows::new(text, layout.separator), Row::default());
        let mut blank_above_skipped = 0;
        while rows.read(&mut row)? {
            row.blank_rows_above += take(&mut blank_above_skipped);
            // The header comes again where files were joined.
            let header = layout.header.as_ref().filter(|header| header.cells().eq(row.cells()));
            if header.is_some() && row.line == layout.first_line {
                continue;
            }
            let repeats_header = header.is_some() && !row.cells().all(is_number);
            if row.line < layout.first_line || repeats_header || is_remark(&row, layout.width) {
                body.skipped_lines.push(row.line);
                blank_above_skipped = row.blank_rows_above;
            } else if footer.len() < MOST_FOOTER_ROWS && may_be_footer(&row, layout) {
                footer.push(row.clone());
            } else {
                footer.drain(..).try_for_each(|held| body.push(&held, layout))?;
                body.push(&row, layout)?;
            }
        }
        for row in footer {
            // A label that other rows have too, such as `average`, is data.
            let (column, label) = first_cell(&row);
            let recurs = |raw: &RawColumn| raw.cells().any(|cell| cell == label);
            if body.lines.is_empty() || body.columns.get(column).is_some_and(recurs) {
                body.push(&row, layout)?;
            } else {
                body.skipped_lines.push(row.line);
            }
        }
        body.skipped_lines.sort_unstable();
        Ok(body)
    }

    fn push(&mut self, row: &Row, layout: &Layout) -> Result<()> {
        if row.len() < layout.least_width || row.len() > layout.width && row.extent() > layout.width
        {
            let (found, expected) = (row.len(), layout.width);
            let hint =
                if found > expected { "; quote a cell that holds the separator" } else { "" };
            return Err(row.error(format!("has {found} cells, not {expected}{hint}")));
        }
        if self.keeps_blank_rows {
            let skipped =
                self.skipped_lines.iter().rev().take_while(|&&line| line >= self.next_line).count();
            let gap = row.line.saturating_sub(self.next_line + skipped as u64);
            // In a single column, an empty line is an empty cell.
            let blank = if layout.width == 1 { gap } else { gap.min(row.blank_rows_above) };
            (row.line - blank..row.line)
                .try_for_each(|line| self.push_cells(core::iter::empty(), line))?;
            self.next_line = row.line + 1 + row.cell(0).matches('\n').count() as u64;
        }
        self.push_cells(row.cells(), row.line)
    }

    fn push_cells<'a>(&mut self, cells: impl Iterator<Item = &'a str>, line: u64) -> Result<()> {
        let total = (self.lines.len() + 1) * self.columns.len();
        check_limit("the table", total, CsvReader::MAX_CELLS, "cells")?;
        let cells = cells.chain(core::iter::repeat(""));
        self.columns.iter_mut().zip(cells).for_each(|(column, cell)| column.push(cell));
        self.lines.push(line as u32);
        Ok(())
    }
}

const MOST_FOOTER_ROWS: usize = 20;

fn first_cell(row: &Row) -> (usize, &str) {
    row.cells().enumerate().find(|(_, cell)| !cell.is_empty()).unwrap_or_default()
}

/// Whether a row is a lone note, or starts with a word such as `Total`.
fn may_be_footer(row: &Row, layout: &Layout) -> bool {
    const SUMMARIES: [&str; 6] = ["total", "totals", "grand total", "sum", "mean", "average"];
    let (_, first) = first_cell(row);
    if layout.width == 1 || !first.starts_with(char::is_alphabetic) {
        return false;
    }
    let is_note = layout.least_width > 2 && row.extent() == 1 && first.contains(' ');
    is_note || SUMMARIES.iter().any(|word| first.trim_end_matches(':').eq_ignore_ascii_case(word))
}
