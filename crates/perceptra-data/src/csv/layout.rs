//! What the first rows say about a file: its separator, where its table starts, and its header.

use alloc::collections::BTreeMap;
use alloc::format;
use alloc::vec::Vec;

use perceptra_core::{Error, Result};

use super::number::{is_missing_number, is_number};
use super::rows::{Row, Rows};
use crate::table::spelling::excerpt;

/// A comma comes last because `1,5;2,5` splits evenly at commas too.
const SEPARATORS: [u8; 4] = [b'\t', b';', b'|', b','];
const SAMPLE_ROWS: usize = 500;
const SAMPLE_BYTES: usize = 1 << 20;

pub(super) struct Layout {
    pub(super) separator: u8,
    pub(super) header: Option<Row>,
    /// The line of the header or, without one, of the first row of data.
    pub(super) first_line: u64,
    /// The number of cells in a row.
    pub(super) width: usize,
    /// A row may leave out the empty columns after this many.
    pub(super) least_width: usize,
}

/// The first rows, as one separator splits them.
struct Sample {
    separator: u8,
    rows: Vec<Row>,
    /// What ended the sample early.
    error: Option<Error>,
    /// The commonest number of cells, and how many rows have it.
    width: usize,
    agreeing: usize,
}

impl Sample {
    fn take(text: &str, separator: u8) -> Self {
        let (mut source, mut row) = (Rows::new(text, separator), Row::default());
        let (mut rows, mut error) = (Vec::new(), None);
        while rows.len() < SAMPLE_ROWS && (rows.len() < 10 || source.position() < SAMPLE_BYTES) {
            match source.read(&mut row) {
                Ok(true) => rows.push(row.clone()),
                end => {
                    error = end.err();
                    break;
                }
            }
        }
        let mut widths = BTreeMap::new();
        rows.iter().for_each(|row| *widths.entry(row.len()).or_insert(0) += 1);
        // A title and notes may outnumber the rows of a short table, but not many times over.
        let votes = |&(width, rows): &(usize, usize)| if width > 1 { 3 * rows } else { rows };
        let (width, agreeing) = widths.into_iter().max_by_key(votes).unwrap_or((0, 0));
        Self { separator, rows, error, width, agreeing }
    }

    fn best(text: &str) -> Result<Self> {
        let samples = SEPARATORS.map(|separator| Self::take(text, separator));
        if let Some(too_wide @ Error::TooLarge { .. }) =
            samples.iter().find_map(|sample| sample.error.clone())
        {
            return Err(too_wide);
        }
        let splitting = samples.into_iter().rev().filter(|sample| sample.width > 1);
        let best = splitting.max_by_key(|sample| sample.agreeing);
        // In a single column, a comma is part of the cell.
        Ok(best.unwrap_or_else(|| Self::take(text, b'\t')))
    }
}

impl Layout {
    pub(super) fn find(
        text: &str,
        separator: Option<u8>,
        has_header: Option<bool>,
    ) -> Result<Self> {
        let sample = separator.map_or_else(|| Sample::best(text), |s| Ok(Sample::take(text, s)))?;
        let Sample { separator, rows, error, width, .. } = sample;
        if let Some(error) = error {
            return Err(error);
        }
        let regular = || rows.iter().filter(|row| row.len() == width);
        let extent = regular().map(Row::extent).max().ok_or(Error::Empty { what: "the file" })?;
        let filled = |row: &Row| row.cells().filter(|cell| !cell.is_empty()).count();
        let most_filled = regular().map(filled).max().unwrap_or(0);

        // Titles, notes and group names fill no more than half of a row.
        let is_full = |row: &Row| row.len() >= extent && 2 * filled(row) > most_filled;
        let is_note = |at: usize| is_remark(&rows[at], width) && at + 1 < rows.len();
        let mut top = (0..rows.len()).find(|&at| is_full(&rows[at]) && !is_note(at)).unwrap_or(0);
        let heads = |at: usize| is_header(&rows[at], &rows[at + 1..]);
        let mut headed = has_header.map_or_else(|| heads(top), Ok)?;
        // Without a header so far, sparse rows above are data, or a header with few names.
        while !headed && top > 0 && rows[top - 1].len() == width && !is_note(top - 1) {
            top -= 1;
            let has_number = rows[top].cells().any(is_number);
            headed = has_header.is_none() && !has_number && heads(top)?;
        }
        if let (false, None, Some(above)) = (headed, has_header, rows[..top].last()) {
            // A header that does not fit its rows must not pass for a title.
            let is_title = above.len() == 1 && width > 2 || above.line + 1 < rows[top].line;
            if !is_title && !is_remark(above, width) {
                let cells = above.len();
                return Err(above.error(format!("has {cells} cells, but the rows have {width}")));
            }
        }
        let header = headed.then(|| rows[top].clone());
        let (width, least_width) = match &header {
            Some(header) if header.extent() < extent && header.len() >= extent => (width, extent),
            Some(header) => (header.len(), header.extent()),
            None => (width, extent),
        };
        Ok(Self { separator, header, first_line: rows[top].line, width, least_width })
    }
}

/// Whether a row is a comment, a code fence or Excel's `sep=` line.
pub(super) fn is_remark(row: &Row, width: usize) -> bool {
    let starts = |mark| row.cell(0).starts_with(mark);
    starts("sep=") && row.extent() == 1
        || (row.len() != width || width == 1) && ["# ", "//", "```"].into_iter().any(starts)
        || row.len() == 1 && width > 1 && starts("#")
}

/// Whether `first` names the columns of `body`, judged by how it differs from them.
fn is_header(first: &Row, body: &[Row]) -> Result<bool> {
    // A copy of the row says nothing: it may be the header of a second file joined to the first.
    let body: Vec<&Row> = body.iter().filter(|row| !row.cells().eq(first.cells())).collect();
    let (mut words, mut numbers) = (Vec::new(), Vec::new());
    let (mut labels, mut recurring_labels, mut recurring_numbers) = (0, 0, 0);
    for (column, cell) in first.cells().enumerate().filter(|(_, cell)| !is_missing_number(cell)) {
        let below = body.iter().map(|row| row.cell(column)).filter(|c| !is_missing_number(c));
        let recurs = usize::from(below.clone().any(|other| other == cell));
        let mostly_numbers = 2 * below.clone().take(50).filter(|c| is_number(c)).count()
            >= below.take(50).count().max(1);
        if is_number(cell) {
            numbers.push(cell);
            recurring_numbers += recurs;
        } else if mostly_numbers && recurs == 0 {
            words.push(cell);
        } else {
            labels += 1;
            recurring_labels += recurs;
        }
    }
    // Years, wavelengths and a dataframe's default 0, 1, 2 are names too.
    let is_scale = is_evenly_rising(&numbers) && 2 * recurring_numbers < numbers.len();
    let is_fraction = |cell: &str| is_number(cell) && cell.contains('.');
    let is_index = labels == 0
        && numbers.starts_with(&["0", "1"])
        && body.iter().any(|row| row.cells().all(is_fraction));
    if is_scale && (is_index || !words.is_empty()) {
        return Ok(true);
    }
    if is_scale && body.len() >= 20 && recurring_labels == 0 {
        let counts = matches!(numbers[..2], ["0", "1"] | ["1", "2"]);
        return counts.then_some(true).ok_or_else(|| {
            first.error("cannot tell a header from data: these numbers rise evenly, as names might; say whether there is a header")
        });
    }
    match (words.first(), numbers.first()) {
        (Some(_), _) if words.len() > numbers.len() => Ok(true),
        (Some(word), Some(number)) => Err(first.error(format!(
            "cannot tell a header from data: above numbers stand both {:?} and {number}; correct \
             the cell, or say whether there is a header",
            excerpt(word)
        ))),
        (_, Some(_)) => Ok(false),
        (_, None) => Ok(2 * recurring_labels < labels),
    }
}

fn is_evenly_rising(cells: &[&str]) -> bool {
    let Ok(numbers) = cells.iter().map(|cell| cell.parse()).collect::<Result<Vec<i32>, _>>() else {
        return false;
    };
    let steps: Vec<i64> = numbers.windows(2).map(|n| i64::from(n[1]) - i64::from(n[0])).collect();
    // Three numbers are evenly spaced by chance too often, unless they count.
    let enough = steps.len() > 2 || steps == [1, 1];
    enough && steps.iter().all(|&step| step > 0 && step == steps[0])
}
