//! The types that can name a class.

use alloc::string::String;
use core::fmt::{Debug, Display};
use core::str::FromStr;

/// What a [`Classifier`](crate::Classifier) predicts: a `String`, an integer, a `bool`, or any
/// other ordered type that can be written as text and read back.
pub trait Label: Ord + Clone + Debug + Display + FromStr {}

impl<L: Ord + Clone + Debug + Display + FromStr> Label for L {}

/// What can be given as a sample's label: an `L`, or a `&str` for a `String`.
pub trait ToLabel<L: Label>: Ord + Clone + Debug {
    /// The label that the model keeps and predicts.
    fn to_label(&self) -> L;
}

impl<L: Label> ToLabel<L> for L {
    fn to_label(&self) -> L {
        self.clone()
    }
}

impl ToLabel<String> for &str {
    fn to_label(&self) -> String {
        (*self).into()
    }
}
