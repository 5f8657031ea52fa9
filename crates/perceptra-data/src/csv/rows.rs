//! The rows of a file, with the line on which each starts.

use alloc::format;

use ::csv::{Reader, ReaderBuilder, StringRecord};
use perceptra_core::{Error, Result};

use super::CsvReader;

/// A row that is not blank.
#[derive(Clone, Debug, Default)]
pub(super) struct Row {
    record: StringRecord,
    pub(super) line: u64,
    /// How many rows of empty cells stand just above it.
    pub(super) blank_rows_above: u64,
}

impl Row {
    /// The number of cells, empty ones included.
    pub(super) fn len(&self) -> usize {
        self.record.len()
    }

    /// The cells, without padding.
    pub(super) fn cells(&self) -> impl DoubleEndedIterator<Item = &str> + Clone {
        self.record.iter().map(tidy)
    }

    /// One cell; empty if the row is shorter.
    pub(super) fn cell(&self, column: usize) -> &str {
        self.record.get(column).map_or("", tidy)
    }

    /// The number of cells up to the last that is not empty.
    pub(super) fn extent(&self) -> usize {
        self.len() - self.cells().rev().take_while(|cell| cell.is_empty()).count()
    }

    pub(super) fn error(&self, message: impl Into<alloc::string::String>) -> Error {
        Error::Parse { line: self.line, message: message.into() }
    }
}

fn tidy(cell: &str) -> &str {
    let is_plain = |byte: &u8| byte.is_ascii_graphic() && *byte != b'"';
    if cell.as_bytes().first().is_none_or(is_plain) && cell.as_bytes().last().is_none_or(is_plain) {
        return cell;
    }
    let is_padding = |c: char| c.is_whitespace() || matches!(c, '\0' | '\x1a' | '\u{feff}');
    let trimmed = cell.trim_matches(is_padding);
    // After a space, as in `1, "two"`, the parser leaves the quotes on.
    let unquoted = trimmed.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    unquoted.filter(|_| cell.starts_with(' ')).map_or(trimmed, str::trim)
}

pub(super) struct Rows<'a> {
    reader: Reader<&'a [u8]>,
    text: &'a [u8],
    /// The line on which the next unread byte is. The parser's own count misses bare CRs.
    line: u64,
}

impl<'a> Rows<'a> {
    pub(super) fn new(text: &'a str, separator: u8) -> Self {
        let text = text.as_bytes();
        let mut builder = ReaderBuilder::new();
        let reader = builder.delimiter(separator).has_headers(false).flexible(true);
        Self { reader: reader.from_reader(text), text, line: 1 }
    }

    /// Reads the next row that is not blank into `row`, unless the text is at its end.
    pub(super) fn read(&mut self, row: &mut Row) -> Result<bool> {
        row.blank_rows_above = 0;
        loop {
            let start = self.position();
            let found = self.reader.read_record(&mut row.record);
            if !found.map_err(|error| Error::format(format!("{error}")))? {
                return Ok(false);
            }
            let end = self.position();
            let blank = self.text[start..end].iter().take_while(|byte| is_line_end(byte)).count();
            row.line = self.line + line_ends(self.text, start..start + blank);
            let spanned = line_ends(self.text, start + blank..end);
            self.line = row.line + spanned;

            let may_be_open = spanned > 1 || end == self.text.len();
            if may_be_open && row.record.as_slice().bytes().any(|byte| is_line_end(&byte)) {
                let quotes = self.text[start..end].iter().filter(|&&byte| byte == b'"').count();
                if quotes % 2 == 1 {
                    return Err(row.error("a quote opens here and is not closed"));
                }
            }
            super::check_limit("a row", row.len(), CsvReader::MAX_COLUMNS, "columns")?;
            if row.cells().any(|cell| !cell.is_empty()) {
                return Ok(true);
            }
            row.blank_rows_above += 1;
        }
    }

    pub(super) fn position(&self) -> usize {
        self.reader.position().byte() as usize
    }
}

pub(super) fn is_line_end(byte: &u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

/// How many lines end within this part of `text`. CR LF and CR CR LF each end one, at the LF.
pub(super) fn line_ends(text: &[u8], part: core::ops::Range<usize>) -> u64 {
    let count = |wanted| text[part.clone()].iter().filter(|&&byte| byte == wanted).count();
    let is_bare = |&at: &usize| {
        text[at] == b'\r' && !matches!(text[at + 1..], [b'\n', ..] | [b'\r', b'\n', ..])
    };
    let bare = if count(b'\r') > 0 { part.clone().filter(is_bare).count() } else { 0 };
    (count(b'\n') + bare) as u64
}
