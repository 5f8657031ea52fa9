//! Numbers and missing cells, as people write them.

use alloc::string::String;

use unicode_normalization::UnicodeNormalization;

/// What comes before the fraction. The other of the two marks may group thousands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Decimal {
    Point,
    Comma,
}

/// Whether a cell of any column is missing. Case matters: `Na` is sodium.
pub(super) fn is_missing(cell: &str) -> bool {
    matches!(
        cell,
        "" | "?" | "NA" | "na" | "N/A" | "n/a" | "#N/A" | "<NA>" | "NaN" | "nan" | "NULL" | "null"
    )
}

/// Whether a cell among numbers is missing. In a column of text these could be labels.
pub(super) fn is_missing_number(cell: &str) -> bool {
    let marks = ["-", "--", "–", "—", ".", "\\N", "na", "n/a", "n.a.", "nan", "none", "null"];
    is_missing(cell) || marks.iter().any(|mark| cell.eq_ignore_ascii_case(mark))
}

/// Whether a cell is a number in either notation.
pub(super) fn is_number(cell: &str) -> bool {
    [Decimal::Point, Decimal::Comma].iter().any(|&decimal| parse(cell, decimal).is_some())
}

/// A finite number and the unit that is written with it, if any: `$1,200`, `45%`, `3.5 kg`.
pub(super) fn parse(cell: &str, decimal: Decimal) -> Option<(f64, &str)> {
    const CURRENCIES: [char; 5] = ['$', '€', '£', '¥', '₹'];
    if let Some(number) = parse_bare(cell, decimal) {
        return Some((number, ""));
    }
    let (sign, unsigned) = cell.strip_prefix('-').map_or((1.0, cell), |rest| (-1.0, rest));
    let (digits, unit) = match unsigned.strip_prefix(CURRENCIES) {
        Some(digits) => (digits, &unsigned[..unsigned.len() - digits.len()]),
        None => {
            let in_unit = |c: char| c.is_alphabetic() || "%°/²³".contains(c);
            let digits = unsigned.trim_end_matches(|c| in_unit(c) || CURRENCIES.contains(&c));
            unsigned.split_at(digits.len())
        }
    };
    // Letters that touch the digits make a code, such as `2B` or `1st`.
    let is_code = unit.starts_with(char::is_alphabetic) && !digits.ends_with(char::is_whitespace);
    if unit.is_empty() || is_code && !digits.contains(['.', ',']) && !is_common_unit(unit) {
        return None;
    }
    Some((sign * parse_bare(digits.trim(), decimal)?, unit))
}

fn is_common_unit(unit: &str) -> bool {
    matches!(unit, "kg" | "mg" | "km" | "cm" | "mm" | "ml" | "ms" | "lb" | "GB" | "MB" | "kW")
}

fn parse_bare(cell: &str, decimal: Decimal) -> Option<f64> {
    let finite = |text: &str| text.parse().ok().filter(|number: &f64| number.is_finite());
    if decimal == Decimal::Point
        && let Some(number) = finite(cell)
    {
        return Some(number);
    }
    if !cell.ends_with(|c: char| c.is_numeric() || ")-.,".contains(c)) {
        return None;
    }
    // Full-width digits, no-break spaces and the typographic minus become their plain forms.
    let normalised: String;
    let mut text = cell;
    if !cell.is_ascii() {
        // Normalising would turn 10² into 102.
        if cell.contains(|c: char| c.is_numeric() && !matches!(c, '0'..='9' | '０'..='９')) {
            return None;
        }
        normalised = cell.nfkc().map(|c| if "−–".contains(c) { '-' } else { c }).collect();
        text = &normalised;
    }
    let mut plain = String::with_capacity(text.len());
    // Accountants write a negative number as (12) or 12-.
    let in_brackets = text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
    if let Some(rest) = in_brackets.or(text.strip_suffix('-')).or(text.strip_prefix('-')) {
        plain.push('-');
        text = rest;
    }
    let (mark, group_marks) = match decimal {
        Decimal::Point => ('.', [',', ' ', '\'', '’']),
        Decimal::Comma => (',', ['.', ' ', '\'', '’']),
    };
    let (whole, fraction) = text.split_once(mark).unwrap_or((text, ""));
    if whole.contains(group_marks) && !is_grouped(whole.split(group_marks)) {
        return None;
    }
    plain.extend(whole.split(group_marks));
    if whole.len() < text.len() {
        plain.extend([".", fraction]);
    }
    finite(&plain)
}

/// Whether these are the groups of a number such as 12,345,678.
fn is_grouped<'a>(groups: impl Iterator<Item = &'a str>) -> bool {
    groups.enumerate().all(|(index, group)| {
        let sized = match index {
            0 => (1..=3).contains(&group.len()) && !group.starts_with('0'),
            _ => group.len() == 3,
        };
        sized && group.bytes().all(|byte| byte.is_ascii_digit())
    })
}
