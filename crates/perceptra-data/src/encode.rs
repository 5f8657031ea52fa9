//! Labels as class numbers, and class numbers as vectors.

use alloc::collections::BTreeSet;
use alloc::format;
use alloc::vec::Vec;
use core::fmt::Debug;

use perceptra_core::{Batch, Error, Real, Result, check};

/// A sample for each class number, with 1 in that place and 0 in the others.
///
/// ```
/// let vectors = perceptra_data::one_hot::<f32>(&[2, 0], 3)?;
/// assert_eq!(vectors.as_flat(), [0.0, 0.0, 1.0, 1.0, 0.0, 0.0]);
/// # Ok::<(), perceptra_core::Error>(())
/// ```
pub fn one_hot<T: Real>(classes: &[usize], class_count: usize) -> Result<Batch<'static, T>> {
    classes.iter().try_for_each(|&class| check::index("class", class, class_count))?;
    Batch::from_fn(classes.len(), class_count, |sample, class| {
        if classes[sample] == class { T::ONE } else { T::ZERO }
    })
}

/// Numbers labels from 0 in sorted order, whatever order they come in.
///
/// ```
/// use perceptra_data::LabelEncoder;
///
/// let encoder = LabelEncoder::fit(&["pear", "apple", "pear"]);
/// assert_eq!(encoder.labels(), ["apple", "pear"]);
/// assert_eq!(encoder.encode(&["pear", "apple"])?, [1, 0]);
/// assert_eq!(encoder.decode(&[0])?, ["apple"]);
/// # Ok::<(), perceptra_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[doc(alias = "OneHotEncoder")]
pub struct LabelEncoder<L> {
    labels: Vec<L>,
}

impl<L: Ord + Clone + Debug> LabelEncoder<L> {
    /// Knows each label that occurs in `labels`.
    pub fn fit<'a>(labels: impl IntoIterator<Item = &'a L>) -> Self
    where
        L: 'a,
    {
        let mut distinct = BTreeSet::<&L>::new();
        distinct.extend(labels);
        Self { labels: distinct.into_iter().cloned().collect() }
    }

    /// The label of each class.
    pub fn labels(&self) -> &[L] {
        &self.labels
    }

    /// The class of one label, if it is known.
    pub fn class_of(&self, label: &L) -> Option<usize> {
        self.labels.binary_search(label).ok()
    }

    /// The class of each label. An unknown label is an error.
    pub fn encode(&self, labels: &[L]) -> Result<Vec<usize>> {
        let unknown = |label| Error::invalid(format!("the label {label:?} is not a known class"));
        labels.iter().map(|label| self.class_of(label).ok_or_else(|| unknown(label))).collect()
    }

    /// The [`one_hot`] vector of each label.
    pub fn one_hot<T: Real>(&self, labels: &[L]) -> Result<Batch<'static, T>> {
        one_hot(&self.encode(labels)?, self.labels.len())
    }

    /// The label of each class.
    pub fn decode(&self, classes: &[usize]) -> Result<Vec<L>> {
        let label = |&class: &usize| {
            check::index("class", class, self.labels.len()).map(|()| self.labels[class].clone())
        };
        classes.iter().map(label).collect()
    }
}
