//! What a model does with each column, and how that is decided.

use alloc::vec::Vec;
use core::fmt;

use perceptra_core::Result;
use perceptra_data::{Categories, Column};

use super::schema::MAX_CATEGORIES;
use super::spread::bounds;
use super::wording::{Name, is_date, is_sentence, is_time_of_day};

/// What a model does with a column. Only targets, numbers and categories are used; the other
/// roles say why a column is not.
///
/// ```
/// use perceptra_tabular::{ColumnRole, Regressor};
///
/// // Postal codes are written as numbers, but are not amounts.
/// let builder = Regressor::<f32>::builder().role("postcode", ColumnRole::Category);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ColumnRole {
    /// What is predicted.
    Target,
    /// One input.
    Number,
    /// One input for each label.
    Category,
    /// It names rows, and so cannot say anything about new ones.
    Id,
    /// Dates or times.
    Date,
    /// Remarks.
    FreeText,
    /// It is the same in every row.
    Constant,
    /// It has no values.
    Empty,
    /// The caller left it out.
    Ignored,
}

impl fmt::Display for ColumnRole {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Target => "target",
            Self::Number => "number",
            Self::Category => "category",
            Self::Id => "ignored (id)",
            Self::Date => "ignored (date)",
            Self::FreeText => "ignored (free text)",
            Self::Constant => "ignored (constant)",
            Self::Empty => "ignored (empty)",
            Self::Ignored => "ignored (as asked)",
        })
    }
}

impl ColumnRole {
    /// The role that a column's name and cells suggest. If it `is_alone`, the only column that
    /// could be an input, then counting 1, 2, 3 does not make it an id.
    pub(crate) fn suggested(column: &Column, is_alone: bool) -> Result<Self> {
        let name = Name::new(column.name());
        let role = match column.is_text() {
            true => Self::of_text(&name, &column.categories()),
            false => Self::of_numbers(&name, column.numbers()?, is_alone),
        };
        // A stray word does no harm in a column that its name rules out.
        if !name.says_id() && !name.says_date() || role == Self::Category {
            column.check()?;
        }
        Ok(role)
    }

    fn of_numbers(name: &Name, cells: &[f64], is_alone: bool) -> Self {
        let numbers = cells.iter().copied().filter(|number| !number.is_nan());
        let present = numbers.clone().count();
        let (low, high) = bounds(cells);
        // A spreadsheet's 0.1 + 0.2 is not quite its 0.3.
        if low >= high || high - low < 4.0 * f64::EPSILON * low.abs() {
            return Self::of_one_value(present, cells.len());
        }
        // Spreadsheet days, Unix seconds and 20240131 are all above this; a day of the month is not.
        if name.says_date() && low > 1e4 {
            return Self::Date;
        }
        // Numbering has few gaps, even in the rows that are left when some are held out.
        let widest_range = if present < 30 { 1.4 } else { 2.5 } * present as f64;
        let may_count = present >= 10 && !is_alone && high - low < widest_range;
        let may_be_numbering = may_count && (low <= 10.0 || name.hints_id()) && !name.says_amount();
        if !name.says_id() && !may_be_numbering || numbers.clone().any(|x| x % 1.0 != 0.0) {
            return Self::Number;
        }
        let mut different: Vec<f64> = numbers.collect();
        different.sort_unstable_by(f64::total_cmp);
        different.dedup();
        // A sweep such as 0, 2, 4 is as dense as numbering that has gaps.
        let counts_by_one = different.windows(2).any(|pair| pair[1] - pair[0] == 1.0);
        match name.says_id() {
            true => Self::of_ids(different.len(), present),
            false if different.len() == present && counts_by_one => Self::Id,
            false => Self::Number,
        }
    }

    fn of_text(name: &Name, categories: &Categories) -> Self {
        let (labels, counts) = (categories.labels(), categories.counts());
        let present = counts.iter().sum();
        let share = |test: fn(&str) -> bool| {
            labels.iter().filter(|label| test(label)).count() as f64 / labels.len() as f64
        };
        // The `yes` and `no` of `has comments` are no remarks.
        if name.says_remarks() && (labels.len() > 5 || labels.iter().any(|it| it.contains(' '))) {
            return Self::FreeText;
        }
        if labels.len() <= 1 {
            return Self::of_one_value(present, categories.classes().len());
        }
        let used_once = counts.iter().filter(|&&count| count == 1).count();
        // A date never comes again, but the start of a shift does.
        if share(is_date) >= 0.8 || share(is_time_of_day) >= 0.8 && !recur(labels.len(), present) {
            Self::Date
        } else if 3 * used_once >= labels.len() && share(is_sentence) >= 0.5 {
            Self::FreeText
        } else if name.says_id() {
            Self::of_ids(labels.len(), present)
        } else if labels.len() > 10 && 2 * labels.len() > present || used_once == present.max(5) {
            Self::Id
        } else {
            Self::Category
        }
    }

    /// A tick in some rows and nothing in the others is a category.
    fn of_one_value(present: usize, rows: usize) -> Self {
        match present {
            0 => Self::Empty,
            _ if is_often_missing(rows - present, rows) => Self::Category,
            _ => Self::Constant,
        }
    }

    /// The id of something that many rows share, such as a shop, is a category.
    fn of_ids(different: usize, present: usize) -> Self {
        if recur(different, present) { Self::Category } else { Self::Id }
    }
}

/// Whether these few different values each have enough rows to be learnt from.
fn recur(different: usize, present: usize) -> bool {
    different <= MAX_CATEGORIES && different * different.min(20) <= present
}

/// Whether a category is missing often enough for that to be learnt as a label of its own.
pub(super) fn is_often_missing(missing: usize, rows: usize) -> bool {
    20 * missing >= rows
}
