//! Choosing the rows to hold out.

use alloc::vec::Vec;

use perceptra_core::random::{self, SliceRandom};
use perceptra_core::{Result, check};

/// Rows to train on and rows to score on, each in rising order and neither empty.
///
/// ```
/// use perceptra_data::Split;
///
/// let labels = ["a", "a", "a", "a", "b", "b", "b", "b"];
/// let split = Split::stratified(&labels, 0.25, 7)?;
/// assert_eq!(split.test.iter().map(|&row| labels[row]).collect::<String>(), "ab");
/// assert_eq!(split.train.len(), 6);
/// # Ok::<(), perceptra_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[doc(alias = "train_test_split")]
pub struct Split {
    /// The rows to learn from.
    pub train: Vec<usize>,
    /// The rows held out.
    pub test: Vec<usize>,
}

impl Split {
    /// Holds out `test_fraction` of the rows, at random.
    pub fn random(rows: usize, test_fraction: f64, seed: u64) -> Result<Self> {
        check_fraction(test_fraction)?;
        Self::from_classes(&[&shuffled(rows, seed)?], test_fraction)
    }

    /// Holds out `test_fraction` of each class, but never all of one.
    pub fn stratified<L: Ord>(labels: &[L], test_fraction: f64, seed: u64) -> Result<Self> {
        check_fraction(test_fraction)?;
        let order = shuffled_by_class(labels, seed)?;
        let classes: Vec<_> = order.chunk_by(|&a, &b| labels[a] == labels[b]).collect();
        Self::from_classes(&classes, test_fraction)
    }

    fn from_classes(classes: &[&[usize]], fraction: f64) -> Result<Self> {
        let rows = classes.iter().map(|class| class.len()).sum();
        check::setting("the number of rows", rows as f64, rows >= 2, "at least 2")?;
        let mut is_test = alloc::vec![false; rows];
        // Rounding the running total, not each class's share, keeps the whole at its fraction.
        let (mut seen, mut held) = (0, 0);
        for class in classes {
            seen += class.len();
            let due = ((seen as f64 * fraction + 0.5) as usize).max(1);
            // What classes of one row could not give must not all be taken from the next.
            let most = ((class.len() as f64 * fraction) as usize + 1).min(class.len() - 1);
            let count = (due - held).min(most);
            class[..count].iter().for_each(|&row| is_test[row] = true);
            held += count;
        }
        check::setting("the size of the largest class", 1.0, held > 0, "at least 2")?;
        Ok(Self::by(rows, |row| is_test[row]))
    }

    fn by(rows: usize, is_test: impl Fn(usize) -> bool) -> Self {
        let (test, train) = (0..rows).partition(|&row| is_test(row));
        Self { train, test }
    }
}

fn check_fraction(fraction: f64) -> Result<()> {
    let valid = fraction > 0.0 && fraction < 1.0;
    check::setting("the test fraction", fraction, valid, "above 0 and below 1")
}

/// The splits of k-fold cross-validation, which hold out each row exactly once.
///
/// ```
/// use perceptra_data::Folds;
///
/// let sizes: Vec<_> = Folds::random(10, 3, 7)?.map(|split| split.test.len()).collect();
/// assert_eq!(sizes, [4, 3, 3]);
/// # Ok::<(), perceptra_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[doc(alias = "KFold", alias = "StratifiedKFold", alias = "cross_validation")]
pub struct Folds {
    fold_of_row: Vec<usize>,
    remaining: core::ops::Range<usize>,
}

impl Folds {
    /// Deals the rows out to `folds` folds, at random.
    pub fn random(rows: usize, folds: usize, seed: u64) -> Result<Self> {
        Self::deal(rows, folds, || shuffled(rows, seed))
    }

    /// Deals each class out evenly.
    pub fn stratified<L: Ord>(labels: &[L], folds: usize, seed: u64) -> Result<Self> {
        Self::deal(labels.len(), folds, || shuffled_by_class(labels, seed))
    }

    fn deal(rows: usize, folds: usize, order: impl FnOnce() -> Result<Vec<usize>>) -> Result<Self> {
        let valid = (2..=rows).contains(&folds);
        check::setting("folds", folds as f64, valid, "from 2 to the number of rows")?;
        let order = order()?;
        let mut fold_of_row = alloc::vec![0; rows];
        order.iter().enumerate().for_each(|(turn, &row)| fold_of_row[row] = turn % folds);
        Ok(Self { fold_of_row, remaining: 0..folds })
    }
}

impl Iterator for Folds {
    type Item = Split;

    fn next(&mut self) -> Option<Split> {
        let fold = self.remaining.next()?;
        Some(Split::by(self.fold_of_row.len(), |row| self.fold_of_row[row] == fold))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.remaining.size_hint()
    }
}

impl ExactSizeIterator for Folds {}

pub(crate) fn shuffled(rows: usize, seed: u64) -> Result<Vec<usize>> {
    let mut order: Vec<_> = (0..check::fits::<usize>("the list of rows", &[rows])?).collect();
    order.shuffle(&mut random::seeded(seed));
    Ok(order)
}

/// The rows class after class, in random order within each.
fn shuffled_by_class<L: Ord>(labels: &[L], seed: u64) -> Result<Vec<usize>> {
    let mut order = shuffled(labels.len(), seed)?;
    order.sort_by_key(|&row| &labels[row]);
    Ok(order)
}
