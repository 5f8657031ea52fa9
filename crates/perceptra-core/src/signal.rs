//! Batches whose samples may be single numbers.

use alloc::vec::Vec;

use crate::{Batch, IntoBatch, Real, Result};

/// What can stand for a signal, or for a linear model's targets: a list of numbers or, for several
/// channels, a list of arrays, a list of `Vec`s or a [`Batch`].
///
/// ```
/// use perceptra_core::IntoSignal;
///
/// assert_eq!([1.0, 2.0, 3.0].into_signal()?.len(), 3);
/// assert_eq!([[1.0, 2.0, 3.0]].into_signal()?.len(), 1);
/// # Ok::<(), perceptra_core::Error>(())
/// ```
pub trait IntoSignal<'a, T: Real> {
    /// The values, with a sample for each time step or target.
    fn into_signal(self) -> Result<Batch<'a, T>>;
}

macro_rules! signals {
    ($([$($generics:tt)*] $Type:ty => |$signal:ident| $batch:expr;)*) => {$(
        impl<'a, T: Real, $($generics)*> IntoSignal<'a, T> for $Type {
            fn into_signal(self) -> Result<Batch<'a, T>> {
                let $signal = self;
                $batch
            }
        }
    )*};
}

signals! {
    [] &'a [T] => |values| Batch::from_flat(values, 1);
    [] &'a Vec<T> => |values| Batch::from_flat(values, 1);
    [const LEN: usize] &'a [T; LEN] => |values| Batch::from_flat(values, 1);
    [const WIDTH: usize] &'a [[T; WIDTH]] => |samples| samples.into_batch();
    [const WIDTH: usize] &'a Vec<[T; WIDTH]> => |samples| samples.into_batch();
    [const WIDTH: usize, const LEN: usize] &'a [[T; WIDTH]; LEN] => |samples| samples.into_batch();
    [] &'a [Vec<T>] => |samples| samples.into_batch();
    [] &'a Vec<Vec<T>> => |samples| samples.into_batch();
    [] Batch<'a, T> => |batch| Ok(batch);
    [] &'a Batch<'_, T> => |batch| batch.into_batch();
}
