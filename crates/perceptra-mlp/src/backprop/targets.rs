//! What a network should give for each sample.

use alloc::vec::Vec;

use perceptra_core::{Batch, IntoBatch, Real, Result};

/// The right answers: output values, or the index of a class. Methods take [`IntoTargets`], so
/// this is seldom named.
///
/// ```
/// use perceptra_mlp::{IntoTargets, Targets};
///
/// let classes: Targets<'_, f32> = [2_usize, 0, 1].into_targets()?;
/// assert_eq!(classes.len(), 3);
/// # Ok::<(), perceptra_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub enum Targets<'a, T: Real> {
    /// A value for each output; for cross-entropy, a probability.
    Values(Batch<'a, T>),
    /// A class from 0, which stands for 1 at that output and 0 at the others. With one output,
    /// the class 0 or 1 is its target.
    Classes(&'a [usize]),
}

impl<T: Real> Targets<'_, T> {
    /// The number of samples.
    pub fn len(&self) -> usize {
        match self {
            Self::Values(values) => values.len(),
            Self::Classes(classes) => classes.len(),
        }
    }

    /// Whether there are no samples.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }
}

/// What can stand for [`Targets`]: whatever can stand for a [`Batch`], a list of floats for a
/// network with one output, or a list of `usize` classes.
///
/// ```
/// use perceptra_mlp::IntoTargets;
///
/// assert_eq!([0.5_f32, 1.5].into_targets()?, [[0.5], [1.5]].into_targets()?);
/// # Ok::<(), perceptra_core::Error>(())
/// ```
pub trait IntoTargets<'a, T: Real> {
    /// The targets, unless they are ragged.
    fn into_targets(self) -> Result<Targets<'a, T>>;
}

macro_rules! into_targets {
    ($(impl[$($generics:tt)*] $float:ty, $source:ty, |$this:ident| $targets:expr;)*) => {$(
        impl<'a, $($generics)*> IntoTargets<'a, $float> for $source {
            fn into_targets(self) -> Result<Targets<'a, $float>> {
                let $this = self;
                $targets
            }
        }
    )*};
}

into_targets! {
    impl[T: Real] T, Targets<'a, T>, |targets| Ok(targets);
    impl[T: Real] T, &'a Targets<'_, T>, |targets| match targets {
        Targets::Values(values) => values.into_targets(),
        Targets::Classes(classes) => Ok(Targets::Classes(classes)),
    };
    impl[T: Real] T, &'a [usize], |classes| Ok(Targets::Classes(classes));
    impl[T: Real] T, Batch<'a, T>, |batch| Ok(Targets::Values(batch));
    impl[T: Real] T, &'a Batch<'_, T>, |batch| batch.into_batch().map(Targets::Values);
    impl[T: Real, const N: usize] T, &'a [[T; N]], |rows| rows.into_batch().map(Targets::Values);
    impl[T: Real] T, &'a [Vec<T>], |rows| rows.into_batch().map(Targets::Values);
    impl[T: Real] T, &'a [&[T]], |rows| rows.into_batch().map(Targets::Values);
    impl[] f32, &'a [f32], |values| Batch::from_flat(values, 1).map(Targets::Values);
    impl[] f64, &'a [f64], |values| Batch::from_flat(values, 1).map(Targets::Values);
}

impl<'a, T: Real, Target, const LEN: usize> IntoTargets<'a, T> for &'a [Target; LEN]
where
    &'a [Target]: IntoTargets<'a, T>,
{
    fn into_targets(self) -> Result<Targets<'a, T>> {
        self.as_slice().into_targets()
    }
}

impl<'a, T: Real, Target> IntoTargets<'a, T> for &'a Vec<Target>
where
    &'a [Target]: IntoTargets<'a, T>,
{
    fn into_targets(self) -> Result<Targets<'a, T>> {
        self.as_slice().into_targets()
    }
}
