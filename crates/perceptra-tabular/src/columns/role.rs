//! What a model does with each column, and how that is decided.

use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;

use perceptra_core::Result;
use perceptra_data::{Categories, Column};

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
        if !name.says_id() && !name.says_date() && !name.says_remarks() || role == Self::Category {
            column.check()?;
        }
        Ok(role)
    }

    fn of_numbers(name: &Name, cells: &[f64], is_alone: bool) -> Self {
        let numbers = cells.iter().copied().filter(|number| !number.is_nan());
        let present = numbers.clone().count();
        let low = numbers.clone().fold(f64::INFINITY, f64::min);
        let high = numbers.clone().fold(f64::NEG_INFINITY, f64::max);
        if low >= high {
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
        match name.says_id() {
            true => Self::of_ids(different.len(), present),
            false if different.len() == present => Self::Id,
            false => Self::Number,
        }
    }

    fn of_text(name: &Name, categories: &Categories) -> Self {
        let (labels, counts) = (categories.labels(), categories.counts());
        let present = counts.iter().sum();
        let share = |test: fn(&str) -> bool| {
            labels.iter().filter(|label| test(label)).count() as f64 / labels.len() as f64
        };
        if present > 0 && name.says_remarks() {
            return Self::FreeText;
        }
        if labels.len() <= 1 {
            return Self::of_one_value(present, categories.classes().len());
        }
        let used_once = counts.iter().filter(|&&count| count == 1).count();
        if share(is_date) >= 0.8 {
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
        if different <= 30 && 20 * different <= present { Self::Category } else { Self::Id }
    }
}

/// Whether a category is missing often enough for that to be learnt as a label of its own.
pub(super) fn is_often_missing(missing: usize, rows: usize) -> bool {
    20 * missing >= rows
}

fn is_sentence(label: &str) -> bool {
    label.split_whitespace().nth(3).is_some()
}

/// Whether a label starts like 2024-01-31, 31.1.24, 2024-01, 31 Jan 2024 or 12:30.
fn is_date(label: &str) -> bool {
    const MONTHS: [&str; 12] = [
        "january",
        "february",
        "march",
        "april",
        "may",
        "june",
        "july",
        "august",
        "september",
        "october",
        "november",
        "december",
    ];
    let is_month = |word: &str| {
        let starts =
            |month: &&str| month.get(..word.len()).is_some_and(|m| m.eq_ignore_ascii_case(word));
        word.len() >= 3 && MONTHS.iter().any(starts)
    };
    let digits = label.split(|c: char| !c.is_ascii_digit()).filter(|run| !run.is_empty());
    let lengths: Vec<usize> = digits.map(str::len).take(3).collect();
    let has_month = label.split(|c: char| !c.is_alphabetic()).any(is_month);
    let starts_with_digit = label.starts_with(|c: char| c.is_ascii_digit());
    match lengths[..] {
        [] => false,
        _ if has_month => true,
        [4, 1..=2, 1..=2] | [1..=2, 1..=2, 2 | 4] | [4, 2] => starts_with_digit,
        [1..=2, 2] => starts_with_digit && label.contains(':'),
        _ => false,
    }
}

/// The words of a column's name, in lower case: `passengerID` is `passenger` and `id`.
struct Name(Vec<String>);

impl Name {
    fn new(name: &str) -> Self {
        let (mut spaced, mut after_lower_case) = (String::new(), false);
        for c in name.chars() {
            if c.is_uppercase() && after_lower_case {
                spaced.push(' ');
            }
            after_lower_case = c.is_lowercase();
            spaced.extend(c.to_lowercase());
        }
        let words = spaced.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        Self(words.map(String::from).collect())
    }

    fn starts_with(&self, words: &str) -> bool {
        self.0.first().is_some_and(|first| words.split(' ').any(|word| word == first))
    }

    fn ends_with(&self, words: &str) -> bool {
        self.0.last().is_some_and(|last| words.split(' ').any(|word| word == last))
    }

    fn says_id(&self) -> bool {
        // `Sample Number` is an id, and `Reynolds number` is not.
        const NUMBERED: &str = "sample serial row record case order invoice ticket patient \
                                subject customer account employee phone";
        self.starts_with("id")
            || self.ends_with("id uuid guid")
            || self.starts_with(NUMBERED) && self.ends_with("number no nr num code")
    }

    fn hints_id(&self) -> bool {
        self.ends_with("number no nr num code key index idx") || self.starts_with("column unnamed")
    }

    /// Whether a column that counts 1, 2, 3 measures something all the same.
    fn says_amount(&self) -> bool {
        self.ends_with("t x time step hour hours day days week weeks month months year years age")
    }

    fn says_date(&self) -> bool {
        const DATES: &str = "date datetime timestamp";
        self.starts_with(DATES) || self.ends_with(DATES)
    }

    fn says_remarks(&self) -> bool {
        self.ends_with("comment comments notes remark remarks")
    }
}
