//! A column of labels, each stored once.

use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec;
use alloc::vec::Vec;

use super::spelling::{label_key, number_label};

/// The cells of a column as labels.
///
/// ```
/// use perceptra_data::Column;
///
/// let column = Column::from_text("sex", ["male", "", "Female", "Male", "male"]);
/// let categories = column.categories();
/// assert_eq!(categories.labels(), ["Female", "male"]);
/// assert_eq!(categories.counts(), [1, 3]);
/// assert_eq!((categories.get(1), categories.get(3)), (None, Some("male")));
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Categories {
    labels: Vec<String>,
    /// For each row, an index into `labels`, or [`MISSING`].
    codes: Vec<u32>,
}

const MISSING: u32 = u32::MAX;

impl Categories {
    /// Empty cells are missing. Spellings of one label become the commonest of them.
    pub(crate) fn from_text<'a>(cells: impl Iterator<Item = &'a str>) -> Self {
        let mut first_seen = BTreeMap::new();
        let mut code = |cell| {
            let next = first_seen.len() as u32;
            *first_seen.entry(cell).or_insert(next)
        };
        let codes = cells.map(|cell| if cell.is_empty() { MISSING } else { code(cell) }).collect();
        let mut labels = vec![String::new(); first_seen.len()];
        first_seen.into_iter().for_each(|(label, code)| labels[code as usize] = label.into());
        Self { labels, codes }.merge_spellings()
    }

    /// NaN is missing. The labels are in numeric order.
    pub(crate) fn from_numbers(numbers: &[f64]) -> Self {
        let mut distinct: Vec<f64> = numbers.iter().copied().filter(|x| !x.is_nan()).collect();
        distinct.sort_unstable_by(f64::total_cmp);
        distinct.dedup();
        let code =
            |x: &f64| if x.is_nan() { MISSING } else { distinct.partition_point(|d| d < x) as u32 };
        let codes = numbers.iter().map(code).collect();
        Self { labels: distinct.into_iter().map(number_label).collect(), codes }
    }

    fn merge_spellings(self) -> Self {
        let counts = self.counts();
        let keys: Vec<String> = self.labels.iter().map(|label| label_key(label)).collect();
        let mut order: Vec<usize> = (0..keys.len()).collect();
        order.sort_unstable_by_key(|&i| (&keys[i], usize::MAX - counts[i], &self.labels[i]));

        let (mut labels, mut new_codes) = (Vec::new(), vec![0; keys.len()]);
        for spellings in order.chunk_by(|&a, &b| keys[a] == keys[b]) {
            let (commonest, shared_code) = (spellings[0], labels.len() as u32);
            // In a short code, case may be the meaning (`a` and `A`, `Bb` and `BB`), unless one
            // spelling is so rare that it is a slip.
            let key = &keys[commonest];
            let is_code = key.chars().count() <= 2 && key != "no" && key.parse::<f64>().is_err();
            for &old in spellings {
                if old == commonest || is_code && 10 * counts[old] >= counts[commonest] {
                    new_codes[old] = labels.len() as u32;
                    labels.push(self.labels[old].clone());
                } else {
                    new_codes[old] = shared_code;
                }
            }
        }
        Self { labels, codes: self.recoded(&new_codes) }
    }

    fn recoded(&self, new_codes: &[u32]) -> Vec<u32> {
        self.classes().map(|class| class.map_or(MISSING, |class| new_codes[class])).collect()
    }

    /// These rows, and only the labels that occur in them.
    pub(crate) fn select(&self, rows: &[usize]) -> Self {
        let codes = rows.iter().map(|&row| self.codes[row]).collect();
        let chosen = Self { labels: Vec::new(), codes };
        let mut occurs = vec![false; self.labels.len()];
        chosen.classes().flatten().for_each(|class| occurs[class] = true);
        let (mut labels, mut new_codes) = (Vec::new(), vec![0; occurs.len()]);
        for old in (0..occurs.len()).filter(|&old| occurs[old]) {
            new_codes[old] = labels.len() as u32;
            labels.push(self.labels[old].clone());
        }
        Self { labels, codes: chosen.recoded(&new_codes) }
    }

    /// Each label that occurs, in sorted order.
    pub fn labels(&self) -> &[String] {
        &self.labels
    }

    /// For each row, the index of its label, or `None` if the cell is missing.
    pub fn classes(&self) -> impl ExactSizeIterator<Item = Option<usize>> + Clone {
        self.codes.iter().map(|&code| (code != MISSING).then_some(code as usize))
    }

    /// How many rows have each label.
    pub fn counts(&self) -> Vec<usize> {
        let mut counts = vec![0; self.labels.len()];
        self.classes().flatten().for_each(|class| counts[class] += 1);
        counts
    }

    /// The label in this row, unless the cell is missing or past the end.
    pub fn get(&self, row: usize) -> Option<&str> {
        self.labels.get(*self.codes.get(row)? as usize).map(String::as_str)
    }
}
