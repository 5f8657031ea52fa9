//! One named column of a table.

use alloc::borrow::Cow;
use alloc::string::String;
use alloc::vec::Vec;

use perceptra_core::{Error, Result};

use super::Categories;
use super::spelling::excerpt;

/// A named column of numbers or of text. Any cell may be missing.
///
/// ```
/// use perceptra_data::Column;
///
/// let mass = Column::from_numbers("mass", [3750.0, f64::NAN, 3250.0]);
/// assert_eq!(mass.numbers()?[2], 3250.0);
/// assert!(mass.is_missing(1));
/// # Ok::<(), perceptra_core::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Column {
    pub(crate) name: String,
    pub(crate) cells: Cells,
}

#[derive(Clone, Debug)]
pub(crate) enum Cells {
    Numbers(Vec<f64>),
    Text {
        categories: Categories,
        /// Where in the file the first cell is that is not a number.
        not_a_number: Option<Error>,
        /// Whether most cells are numbers, so that the others are probably mistakes.
        faulty: bool,
    },
}

impl Column {
    /// A column of numbers, in which NaN stands for a missing cell.
    pub fn from_numbers(
        name: impl Into<String>,
        numbers: impl IntoIterator<Item: Into<f64>>,
    ) -> Self {
        let cells = Cells::Numbers(numbers.into_iter().map(Into::into).collect());
        Self { name: name.into(), cells }
    }

    /// A column of text, in which an empty string stands for a missing cell. Labels that differ
    /// only in case, spacing or Unicode form are one label.
    pub fn from_text(name: impl Into<String>, cells: impl IntoIterator<Item: AsRef<str>>) -> Self {
        let cells: Vec<_> = cells.into_iter().collect();
        let categories = Categories::from_text(cells.iter().map(|cell| cell.as_ref().trim()));
        let cells = Cells::Text { categories, not_a_number: None, faulty: false };
        Self { name: name.into(), cells }
    }

    /// The name. A file's unnamed columns are `column 1`, `column 2` and so on.
    pub fn name(&self) -> &str {
        &self.name
    }

    pub(crate) fn len(&self) -> usize {
        match &self.cells {
            Cells::Numbers(numbers) => numbers.len(),
            Cells::Text { categories, .. } => categories.classes().len(),
        }
    }

    /// Whether the column holds text and not numbers.
    pub fn is_text(&self) -> bool {
        matches!(self.cells, Cells::Text { .. })
    }

    /// Whether this row's cell is missing, or past the end.
    pub fn is_missing(&self, row: usize) -> bool {
        match &self.cells {
            Cells::Numbers(numbers) => numbers.get(row).is_none_or(|number| number.is_nan()),
            Cells::Text { categories, .. } => categories.get(row).is_none(),
        }
    }

    /// Fails, naming the line, if this looks like a column of numbers but a cell is not one. Only
    /// a reader that was told to keep faulty columns makes such a column, and keeps it as text.
    pub fn check(&self) -> Result<()> {
        match &self.cells {
            Cells::Text { faulty: true, .. } => self.numbers().map(|_| ()),
            _ => Ok(()),
        }
    }

    /// The numbers, with NaN where a cell is missing. For text, an error that shows a cell.
    pub fn numbers(&self) -> Result<&[f64]> {
        match &self.cells {
            Cells::Numbers(numbers) => Ok(numbers),
            Cells::Text { not_a_number: Some(error), .. } => Err(error.clone()),
            Cells::Text { .. } => {
                let name = excerpt(&self.name);
                Err(Error::invalid(alloc::format!("column `{name}` holds text, not numbers")))
            }
        }
    }

    /// The cells as labels. In a column of numbers, each different number is a label.
    pub fn categories(&self) -> Cow<'_, Categories> {
        match &self.cells {
            Cells::Numbers(numbers) => Cow::Owned(Categories::from_numbers(numbers)),
            Cells::Text { categories, .. } => Cow::Borrowed(categories),
        }
    }

    pub(crate) fn select(&self, rows: &[usize]) -> Self {
        let cells = match &self.cells {
            Cells::Numbers(all) => Cells::Numbers(rows.iter().map(|&row| all[row]).collect()),
            Cells::Text { categories, not_a_number, faulty } => Cells::Text {
                categories: categories.select(rows),
                not_a_number: not_a_number.clone(),
                faulty: *faulty,
            },
        };
        Self { name: self.name.clone(), cells }
    }
}

/// Columns are equal if their names and cells are. A missing cell equals a missing cell.
impl PartialEq for Column {
    fn eq(&self, other: &Self) -> bool {
        let same = |a: &f64, b: &f64| a == b || a.is_nan() && b.is_nan();
        self.name == other.name
            && match (&self.cells, &other.cells) {
                (Cells::Numbers(a), Cells::Numbers(b)) => {
                    a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same(a, b))
                }
                (Cells::Text { categories: a, .. }, Cells::Text { categories: b, .. }) => a == b,
                _ => false,
            }
    }
}
