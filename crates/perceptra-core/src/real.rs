//! The floats that networks compute in.

use core::fmt::{Debug, Display};

use fearless_simd::SimdFloatElement;
use nalgebra::RealField;
use num_traits::ToPrimitive;

use crate::Element;

/// `f32` or `f64`. Settings and errors always hold `f64`; data and weights hold a `Real`.
///
/// ```
/// use perceptra_core::Real;
///
/// fn half<T: Real>(x: T) -> T {
///     x * T::of(0.5)
/// }
/// assert_eq!(half(3.0_f32).as_f64(), 1.5);
/// ```
pub trait Real:
    RealField + Copy + Default + Debug + Display + ToPrimitive + Element + Sealed
{
    /// Zero.
    const ZERO: Self;
    /// One.
    const ONE: Self;
    /// The gap between one and the next larger value.
    const EPSILON: Self;
    /// The smallest positive value that is not subnormal.
    const MIN_POSITIVE: Self;
    /// The largest finite value.
    const MAX: Self;
    /// Positive infinity.
    const INFINITY: Self;
    /// Not a number.
    const NAN: Self;

    /// The nearest value to `value`; infinite if it is out of range.
    fn of(value: f64) -> Self;

    /// The same value as an `f64`.
    fn as_f64(self) -> f64;
}

/// A type for each float, such as the signature of a kernel.
pub trait PerFloat {
    /// The type that goes with `T`.
    type Of<T: Real>;
}

/// What the kernels need to know of a float. Nobody else can name it, which seals [`Real`].
pub trait Sealed: SimdFloatElement {
    /// Stored bits of the significand.
    const FRACTION_BITS: u32;
    /// What is added to an exponent to store it.
    const EXPONENT_BIAS: u32;

    /// Picks whichever of the two belongs to this float.
    fn choose<F: PerFloat>(single: F::Of<f32>, double: F::Of<f64>) -> F::Of<Self>
    where
        Self: Real;
}

macro_rules! real {
    ($float:ident, |$single:pat_param, $double:pat_param| $own:ident) => {
        impl Real for $float {
            const ZERO: Self = 0.0;
            const ONE: Self = 1.0;
            const EPSILON: Self = $float::EPSILON;
            const MIN_POSITIVE: Self = $float::MIN_POSITIVE;
            const MAX: Self = $float::MAX;
            const INFINITY: Self = $float::INFINITY;
            const NAN: Self = $float::NAN;

            #[inline(always)]
            fn of(value: f64) -> Self {
                value as Self
            }

            #[inline(always)]
            fn as_f64(self) -> f64 {
                self.into()
            }
        }

        impl Sealed for $float {
            const FRACTION_BITS: u32 = $float::MANTISSA_DIGITS - 1;
            const EXPONENT_BIAS: u32 = $float::MAX_EXP as u32 - 1;

            #[inline(always)]
            fn choose<F: PerFloat>($single: F::Of<f32>, $double: F::Of<f64>) -> F::Of<Self> {
                $own
            }
        }
    };
}

real!(f32, |single, _| single);
real!(f64, |_, double| double);
