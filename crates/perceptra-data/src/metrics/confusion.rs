//! The confusion matrix, and the scores that are read from it.

use alloc::string::{String, ToString};
use alloc::vec::Vec;
use alloc::{format, vec};
use core::fmt::{self, Debug, Display};

use perceptra_core::{Result, check};

use crate::LabelEncoder;
use crate::spelling::excerpt;

/// How often each true class was predicted as each class. It prints as a table.
///
/// ```
/// use perceptra_data::metrics::ConfusionMatrix;
///
/// let matrix = ConfusionMatrix::new(&["cat", "cat", "dog"], &["cat", "dog", "dog"])?;
/// assert_eq!(matrix.rows().collect::<Vec<_>>(), [[1, 0], [1, 1]]);
/// let dog = matrix.scores_of(&"dog").unwrap();
/// assert_eq!((dog.precision, dog.recall), (1.0, 0.5));
/// # Ok::<(), perceptra_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[doc(alias = "precision", alias = "recall", alias = "f1")]
pub struct ConfusionMatrix<L> {
    classes: LabelEncoder<L>,
    counts: Vec<usize>,
}

/// Scores of one class, or their mean over classes. A score that would be 0 / 0 is 0.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ClassScores {
    /// Of the samples predicted to be in the class, the fraction that are.
    pub precision: f64,
    /// Of the samples in the class, the fraction that were found.
    pub recall: f64,
    /// The harmonic mean of precision and recall.
    pub f1: f64,
    /// The number of samples in the class.
    pub support: usize,
}

impl<L: Ord + Clone + Debug> ConfusionMatrix<L> {
    /// Counts the pairs. The classes are the labels that occur in either list, sorted.
    pub fn new(predicted: &[L], actual: &[L]) -> Result<Self> {
        super::check_lengths(predicted.len(), actual.len())?;
        let classes = LabelEncoder::fit(predicted.iter().chain(actual));
        let side = classes.labels().len();
        let mut counts = vec![0; check::fits::<usize>("a confusion matrix", &[side, side])?];
        for (row, column) in classes.encode(actual)?.into_iter().zip(classes.encode(predicted)?) {
            counts[row * side + column] += 1;
        }
        Ok(Self { classes, counts })
    }

    /// The label of each row and column.
    pub fn labels(&self) -> &[L] {
        self.classes.labels()
    }

    /// For each true class, how often each class was predicted.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = &[usize]> {
        self.counts.chunks_exact(self.labels().len())
    }

    /// The fraction of predictions that are right.
    pub fn accuracy(&self) -> f64 {
        let right: usize = self.rows().enumerate().map(|(class, row)| row[class]).sum();
        right as f64 / self.counts.iter().sum::<usize>() as f64
    }

    /// The scores of each class, in the order of [`labels`](Self::labels).
    pub fn scores(&self) -> Vec<ClassScores> {
        let ratio = |part: usize, whole: usize| part as f64 / whole.max(1) as f64;
        let scores = self.rows().enumerate().map(|(class, row)| {
            let (right, support) = (row[class], row.iter().sum());
            let claimed = self.rows().map(|row| row[class]).sum();
            let (precision, recall) = (ratio(right, claimed), ratio(right, support));
            ClassScores { precision, recall, f1: ratio(2 * right, claimed + support), support }
        });
        scores.collect()
    }

    /// The scores of one class, if it occurs.
    pub fn scores_of(&self, label: &L) -> Option<ClassScores> {
        self.classes.class_of(label).map(|class| self.scores()[class])
    }

    /// The mean of each score, with every class counting the same.
    pub fn macro_average(&self) -> ClassScores {
        self.average(|_| 1.0)
    }

    /// The mean of each score, with every class counting by its number of samples.
    pub fn weighted_average(&self) -> ClassScores {
        self.average(|class| class.support as f64)
    }

    fn average(&self, weight: fn(&ClassScores) -> f64) -> ClassScores {
        let classes = self.scores();
        let total: f64 = classes.iter().map(weight).sum();
        let mean = |score: fn(&ClassScores) -> f64| {
            classes.iter().map(|class| weight(class) * score(class)).sum::<f64>() / total
        };
        ClassScores {
            precision: mean(|class| class.precision),
            recall: mean(|class| class.recall),
            f1: mean(|class| class.f1),
            support: self.counts.iter().sum(),
        }
    }
}

/// A row for each true class: the counts, in the same order of classes, then its scores.
impl<L: Ord + Clone + Debug + Display> Display for ConfusionMatrix<L> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        /// Longer labels are cut short, so that the table stays readable.
        const LABEL: usize = 40;
        const CORNER: &str = "true \\ predicted";
        let names: Vec<String> = self.labels().iter().map(|it| excerpt(&it.to_string())).collect();
        let longest = names.iter().map(|name| name.chars().count()).max().unwrap_or(0);
        let left = longest.clamp(CORNER.len(), LABEL);
        let digits = format!("{}", self.counts.iter().max().unwrap_or(&0)).len();
        let cell = longest.min(9).max(digits);

        write!(f, "{CORNER:left$}")?;
        names.iter().try_for_each(|name| write!(f, "  {name:>cell$.cell$}"))?;
        write!(f, "  precision  recall     F1")?;
        for ((name, row), scores) in names.iter().zip(self.rows()).zip(self.scores()) {
            write!(f, "\n{name:left$.left$}")?;
            row.iter().try_for_each(|count| write!(f, "  {count:cell$}"))?;
            write!(f, "  {:9.3}  {:6.3}  {:5.3}", scores.precision, scores.recall, scores.f1)?;
        }
        Ok(())
    }
}
