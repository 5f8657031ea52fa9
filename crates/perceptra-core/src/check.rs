//! The checks that constructors and methods make of their arguments. None lets NaN through.

use crate::simd;
use crate::{Error, Real, Result, kernel};

/// The most memory that one array of a model or of its scratch may take: 4 GiB, or all that the
/// target can address.
pub const MAX_BYTES: u64 = if usize::BITS > 32 { 1 << 32 } else { isize::MAX as u64 };

/// The most steps that a [`budget`] may hold.
pub const MAX_STEPS: usize = 1 << 30;

/// `found` is `expected`.
#[inline]
pub fn size(what: &'static str, expected: usize, found: usize) -> Result<()> {
    if expected == found { Ok(()) } else { Err(Error::SizeMismatch { what, expected, found }) }
}

/// `count` is at least one.
#[inline]
pub fn not_empty(what: &'static str, count: usize) -> Result<()> {
    if count > 0 { Ok(()) } else { Err(Error::Empty { what }) }
}

/// `index` is below `count`.
#[inline]
pub fn index(what: &'static str, index: usize, count: usize) -> Result<()> {
    if index < count { Ok(()) } else { Err(Error::OutOfRange { what, index, count }) }
}

/// No value is NaN or infinite.
#[inline]
pub fn finite<T: Real>(what: &'static str, values: &[T]) -> Result<()> {
    match first_not_finite(values) {
        None => Ok(()),
        Some(index) => Err(Error::NotFinite { what, index, value: values[index].as_f64() }),
    }
}

/// Where the first NaN or infinity is.
#[inline]
pub fn first_not_finite<T: Real>(values: &[T]) -> Option<usize> {
    if all_finite(values) { None } else { values.iter().position(|value| !value.is_finite()) }
}

kernel! {
    /// Whether no value is NaN or infinite.
    pub fn all_finite<T>(values: &[T]) -> bool = |simd| simd::all_finite(simd, values)
}

/// A setting is finite and `valid`; `expected` completes "must be ...".
#[inline]
pub fn setting(name: &'static str, value: f64, valid: bool, expected: &'static str) -> Result<()> {
    if valid && value.is_finite() {
        Ok(())
    } else {
        Err(Error::InvalidSetting { name, value, expected })
    }
}

/// A setting is finite and above zero.
#[inline]
pub fn positive(name: &'static str, value: f64) -> Result<()> {
    setting(name, value, value > 0.0, "finite and above 0")
}

/// A setting is finite and not below zero.
#[inline]
pub fn not_negative(name: &'static str, value: f64) -> Result<()> {
    setting(name, value, value >= 0.0, "finite and at least 0")
}

/// A setting is in `[0, 1)`.
#[inline]
pub fn fraction(name: &'static str, value: f64) -> Result<()> {
    setting(name, value, (0.0..1.0).contains(&value), "at least 0 and below 1")
}

/// A count that is a setting is not zero.
#[inline]
pub fn at_least_one(name: &'static str, count: usize) -> Result<()> {
    setting(name, count as f64, count > 0, "at least 1")
}

/// A number of steps is not zero, nor so large that a run which uses them all would never end.
#[inline]
pub fn budget(name: &'static str, steps: usize) -> Result<()> {
    setting(name, steps as f64, (1..=MAX_STEPS).contains(&steps), "from 1 to 2^30")
}

/// An array of `E` with these sides is within [`MAX_BYTES`]. Returns its length.
#[inline]
pub fn fits<E>(what: &'static str, sides: &[usize]) -> Result<usize> {
    let length = sides.iter().fold(1_u64, |product, &side| product.saturating_mul(side as u64));
    let requested = length.saturating_mul(size_of::<E>().max(1) as u64);
    if requested <= MAX_BYTES {
        Ok(length as usize)
    } else {
        Err(Error::TooLarge { what, requested, limit: MAX_BYTES, unit: "bytes" })
    }
}
