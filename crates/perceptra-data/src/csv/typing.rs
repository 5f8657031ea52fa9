//! Whether a column holds numbers, and in which notation.

use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use perceptra_core::Error;

use super::body::RawColumn;
use super::number::{Decimal, is_missing, is_missing_number, is_number, parse};
use crate::table::spelling::excerpt;
use crate::table::{Categories, Cells, in_column};

/// What a column's own cells say that it is.
pub(super) enum Reading {
    /// Numbers, and the decimal mark if they show one.
    Numbers(Vec<f64>, Option<Decimal>),
    /// Numbers in both notations, as 1,234 is.
    Ambiguous {
        point: Vec<f64>,
        comma: Vec<f64>,
        raw: RawColumn,
    },
    Text(RawColumn),
}

impl Reading {
    pub(super) fn of(raw: RawColumn, decimal: Option<Decimal>) -> Self {
        let has_marks = raw.text.contains('.') || raw.text.contains(',');
        if decimal.is_some() || !has_marks {
            let numbers = all_numbers(&raw, decimal.unwrap_or(Decimal::Point));
            return numbers.map_or(Self::Text(raw), |numbers| Self::Numbers(numbers, None));
        }
        match (all_numbers(&raw, Decimal::Point), all_numbers(&raw, Decimal::Comma)) {
            (Some(point), Some(comma)) if first_difference(&point, &comma).is_some() => {
                Self::Ambiguous { point, comma, raw }
            }
            (Some(numbers), Some(_)) => Self::Numbers(numbers, None),
            (Some(numbers), None) => Self::Numbers(numbers, Some(Decimal::Point)),
            (None, Some(numbers)) => Self::Numbers(numbers, Some(Decimal::Comma)),
            (None, None) => Self::Text(raw),
        }
    }
}

fn first_difference(a: &[f64], b: &[f64]) -> Option<usize> {
    a.iter().zip(b).position(|(a, b)| a.to_bits() != b.to_bits())
}

/// The column as numbers, if each cell is missing or is a number in the unit of the others.
fn all_numbers(raw: &RawColumn, decimal: Decimal) -> Option<Vec<f64>> {
    let mut unit = None;
    let mut numbers = Vec::with_capacity(raw.cells().len());
    for cell in raw.cells() {
        numbers.push(match parse(cell, decimal) {
            Some((number, own)) if *unit.get_or_insert(own) == own => number,
            None if is_missing_number(cell) => f64::NAN,
            _ => return None,
        });
    }
    // With no number beside it, `None` is a label.
    (unit.is_some() || raw.cells().all(is_missing)).then_some(numbers)
}

/// What the rest of the file says about a column.
pub(super) struct Context<'a> {
    pub(super) lines: &'a [u32],
    pub(super) separator: u8,
    pub(super) given: Option<Decimal>,
    /// The decimal marks that columns show beyond doubt.
    pub(super) shown: Vec<Decimal>,
}

impl Context<'_> {
    pub(super) fn cells(&self, reading: Reading, position: usize, name: &str) -> Cells {
        let (raw, (row, cause, faulty)) = match reading {
            Reading::Numbers(numbers, _) => return Cells::Numbers(numbers),
            Reading::Ambiguous { point, comma, raw } => match self.decimal_for(&raw) {
                Some(Decimal::Point) => return Cells::Numbers(point),
                Some(Decimal::Comma) => return Cells::Numbers(comma),
                None => {
                    let row = first_difference(&point, &comma).unwrap_or(0);
                    let (cell, point, comma) = (quoted(&raw, row), point[row], comma[row]);
                    let cause = format!("{cell} may be {point} or {comma}; name the decimal mark");
                    (raw, (row, cause, true))
                }
            },
            Reading::Text(raw) => {
                let fault = self.first_word(&raw);
                (raw, fault)
            }
        };
        let cells = raw.cells().map(|cell| if is_missing(cell) { "" } else { cell });
        let (line, message) = (self.lines[row].into(), in_column(position, name, &cause));
        let not_a_number = Some(Error::Parse { line, message });
        Cells::Text { categories: Categories::from_text(cells), not_a_number, faulty }
    }

    fn decimal_for(&self, ambiguous: &RawColumn) -> Option<Decimal> {
        match self.shown[..] {
            [only] => Some(only),
            // Only where semicolons separate is 1.234 likely to be a thousand and more.
            [] if self.separator != b';' && !ambiguous.text.contains(',') => Some(Decimal::Point),
            _ => None,
        }
    }

    /// The first row that keeps a column from being numbers, why, and whether that is a fault.
    fn first_word(&self, raw: &RawColumn) -> (usize, String, bool) {
        let mut counts = BTreeMap::new();
        for cell in raw.cells().filter(|cell| !is_missing_number(cell)) {
            *counts.entry(cell).or_insert(0_usize) += 1;
        }
        // The notation and unit that most cells follow.
        let mut styles = BTreeMap::new();
        for decimal in [Decimal::Point, Decimal::Comma] {
            for (cell, count) in counts.iter().filter(|_| self.given.is_none_or(|d| d == decimal)) {
                if let Some((_, unit)) = parse(cell, decimal) {
                    *styles.entry((decimal == Decimal::Point, unit)).or_insert(0) += count;
                }
            }
        }
        let ((has_point, unit), numbers) =
            styles.into_iter().max_by_key(|&(_, count)| count).unwrap_or_default();
        let decimal = if has_point { Decimal::Point } else { Decimal::Comma };
        let fits = |cell: &str| parse(cell, decimal).is_some_and(|(_, own)| own == unit);

        let words = counts.values().sum::<usize>() - numbers;
        let different_numbers = counts.keys().filter(|cell| fits(cell)).count();
        let all_numeric = counts.keys().all(|cell| is_number(cell));
        // Many words among few different numbers are categories (2, 4, more), and many different
        // words among numbers are codes (113803, A/5 21171).
        const FEW: usize = 12;
        let different_words = counts.len() - different_numbers;
        let is_mixed_by_design = words >= 5
            && 4 * words >= numbers
            && (different_numbers <= FEW || different_words > FEW && !all_numeric);
        // However often `unknown` is written among measurements, they are still measurements.
        let is_measured = different_numbers > FEW && different_words <= 3;
        let is_numeric = numbers >= words || all_numeric || is_measured;
        let faulty = numbers > 0 && is_numeric && !is_mixed_by_design;

        let row = raw.cells().position(|cell| !is_missing_number(cell) && !fits(cell)).unwrap_or(0);
        let cell = quoted(raw, row);
        let cause = match (faulty, raw.cells().nth(row).is_some_and(is_number)) {
            (true, true) => format!("{cell} has another unit or decimal mark than the other cells"),
            (true, false) if row == 0 => format!(
                "{cell} is not a number; correct it, or remove the row if it is a second header"
            ),
            (true, false) => format!(
                "{cell} is not a number; correct it, empty it, or use the column as categories"
            ),
            (false, _) => format!("{cell} is not a number"),
        };
        (row, cause, faulty)
    }
}

fn quoted(raw: &RawColumn, row: usize) -> String {
    format!("{:?}", excerpt(raw.cells().nth(row).unwrap_or_default()))
}
