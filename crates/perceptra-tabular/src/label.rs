//! The types that can name a class.

use alloc::string::String;
use core::fmt::{Debug, Display};
use core::str::FromStr;

/// What a [`Classifier`](crate::Classifier) predicts: a `String`, an integer, a `bool`, or any
/// other ordered type that can be written as text and read back.
pub trait Label: Ord + Clone + Debug + Display + FromStr {}

impl<L: Ord + Clone + Debug + Display + FromStr> Label for L {}

/// What can be given as a sample's label. A `&str` becomes a `String`; the rest stay as they are.
pub trait ToLabel: Ord + Clone + Debug {
    /// What the model keeps and predicts.
    type Label: Label;

    /// The label. It must sort as `self` does.
    fn to_label(&self) -> Self::Label;
}

impl ToLabel for &str {
    type Label = String;

    fn to_label(&self) -> String {
        (*self).into()
    }
}

macro_rules! own_label {
    ($($type:ty),*) => {$(
        impl ToLabel for $type {
            type Label = Self;

            fn to_label(&self) -> Self {
                self.clone()
            }
        }
    )*};
}

own_label!(String, bool, char, u8, u16, u32, u64, usize, i8, i16, i32, i64, isize);
