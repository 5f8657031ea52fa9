//! Elementary functions on vectors. [`crate::math`] states their error bounds.
//!
//! Each reduces its argument to a short interval and sums a series there, to more terms for `f64`
//! than for `f32`. NaN always gives NaN: limits are applied by comparing and selecting, because
//! `min` and `max` treat NaN differently on each CPU.

use core::f64::consts::{LN_2, LOG2_E, SQRT_2};

use super::prelude::*;
use crate::Real;

/// ln 2 in two parts. The first is short, so that its product with an exponent is exact.
const LN_2_HIGH: f64 = 355.0 / 512.0;
const LN_2_LOW: f64 = -2.121_944_400_546_905_8e-4;

/// 1/2!, 1/4!, ... and 1/3!, 1/5!, ...: the even and odd terms of (e^r - 1 - r) / r².
const EXP_SERIES: [[f64; 6]; 2] = {
    let (mut terms, mut factorial) = ([[0.0; 6]; 2], 1.0);
    let mut k = 0;
    while k < 12 {
        factorial *= (k + 2) as f64;
        terms[k % 2][k / 2] = 1.0 / factorial;
        k += 1;
    }
    terms
};

/// 2/3, 2/5, ...: the series of (2 atanh(s) - 2s) / s³, in powers of s².
const LN_SERIES: [f64; 10] = {
    let mut terms = [0.0; 10];
    let mut k = 0;
    while k < terms.len() {
        terms[k] = 2.0 / (2 * k + 3) as f64;
        k += 1;
    }
    terms
};

/// 1, -1/3, 2/15, ...: the series of tanh(r) / r, in powers of r². It follows from
/// tanh' = 1 - tanh².
const TANH_SERIES: [f64; 9] = {
    let mut terms = [0.0; 9];
    terms[0] = 1.0;
    let mut k = 1;
    while k < terms.len() {
        let mut i = 0;
        while i < k {
            terms[k] -= terms[i] * terms[k - 1 - i] / (2 * k + 1) as f64;
            i += 1;
        }
        k += 1;
    }
    terms
};

/// A vector of any [`Real`].
pub trait Floats<S: Simd>: SimdFloat<S, Element: Real> {
    /// `value` in every lane of a vector like this one.
    #[inline(always)]
    fn constant(self, value: f64) -> Self {
        Self::splat(self.token(), Real::of(value))
    }

    /// The smaller of `self` and `limit`; NaN stays NaN.
    #[inline(always)]
    fn at_most(self, limit: Self) -> Self {
        limit.simd_lt(self).select(limit, self)
    }

    /// The larger of `self` and `limit`; NaN stays NaN.
    #[inline(always)]
    fn at_least(self, limit: Self) -> Self {
        limit.simd_gt(self).select(limit, self)
    }

    /// Zero, if the value is so small that a product with it may be subnormal. Many CPUs are a
    /// hundred times slower on those.
    #[inline(always)]
    fn flush_tiny(self) -> Self {
        let tiny = <Self::Element as Real>::MIN_POSITIVE / <Self::Element as Real>::EPSILON;
        self.abs().simd_lt(Self::splat(self.token(), tiny)).select(self.constant(0.0), self)
    }

    /// The polynomial with the `single` or the `double` coefficients, lowest power first,
    /// whichever suits the float.
    #[inline(always)]
    fn polynomial(self, single: &[f64], double: &[f64]) -> Self {
        let coefficients = if size_of::<Self::Element>() == 4 { single } else { double };
        let last = coefficients.len() - 1;
        let mut sum = self.constant(coefficients[last]);
        for power in (0..last).rev() {
            sum = sum.mul_add(self, self.constant(coefficients[power]));
        }
        sum
    }
}

impl<S: Simd, V: SimdFloat<S, Element: Real>> Floats<S> for V {}

/// The number of fraction bits and the exponent bias of a vector's float.
#[inline(always)]
fn layout<T: Real>() -> (u32, f64) {
    (T::FRACTION_BITS, f64::from(T::EXPONENT_BIAS))
}

/// The integer n nearest to `x * factor`, and 2^(n - shift), which must be a normal number.
#[inline(always)]
fn nearest_power<S: Simd, V: Floats<S>>(x: V, factor: f64, shift: f64) -> (V, V) {
    let (fraction_bits, bias) = layout::<V::Element>();
    // Adding this rounds to an integer, and leaves its biased exponent in the lowest bits.
    let rounder = x.constant((1_u64 << fraction_bits) as f64 + bias - shift);
    let rounded = x.mul_add(x.constant(factor), rounder);
    (rounded - rounder, V::from_bits(rounded.to_bits() << fraction_bits))
}

/// Splits e^x into `scale * (1 + rest)`, where `scale` is a power of two, and returns
/// `scale / 2^shift` and `rest`. The first must be a normal number.
#[inline(always)]
fn split_exp<S: Simd, V: Floats<S>>(x: V, shift: f64) -> (V, V) {
    let (n, scale) = nearest_power(x, LOG2_E, shift);
    let r = n.mul_add(x.constant(-LN_2_LOW), n.mul_add(x.constant(-LN_2_HIGH), x));
    // The even and the odd terms are summed side by side, which halves the wait.
    let square = r * r;
    let (even, odd) = (&EXP_SERIES[0], &EXP_SERIES[1]);
    let (even, odd) = (square.polynomial(&even[..3], even), square.polynomial(&odd[..3], odd));
    let rest = odd.mul_add(r, even).mul_add(square, r);
    (scale, rest)
}

/// The lowest argument whose exponential is computed; below it the result is 0, not subnormal.
#[inline(always)]
fn exp_floor<T: Real>() -> f64 {
    (2.0 - layout::<T>().1) * LN_2
}

/// e^x.
#[inline(always)]
pub fn exp<S: Simd, V: Floats<S>>(x: V) -> V {
    // Half the scale, doubled at the end, reaches the top of the range and overflows past it.
    let ceiling = (layout::<V::Element>().1 + 1.25) * LN_2;
    let (half_scale, rest) = split_exp(x.at_most(x.constant(ceiling)), 1.0);
    let result = (rest + x.constant(1.0)) * half_scale * x.constant(2.0);
    x.simd_lt(x.constant(exp_floor::<V::Element>())).select(x.constant(0.0), result)
}

/// e^x for x ≤ 0, which needs no guard against overflow.
#[inline(always)]
pub fn exp_of_negative<S: Simd, V: Floats<S>>(x: V) -> V {
    let (scale, rest) = split_exp(x, 0.0);
    let underflows = x.simd_lt(x.constant(exp_floor::<V::Element>()));
    underflows.select(x.constant(0.0), scale.mul_add(rest, scale))
}

/// e^x - 1 for |x| ≤ 80, accurate near 0.
#[inline(always)]
pub fn exp_m1<S: Simd, V: Floats<S>>(x: V) -> V {
    let (scale, rest) = split_exp(x, 0.0);
    scale.mul_add(rest, scale - x.constant(1.0))
}

/// ln((1 + s) / (1 - s)) for |s| ≤ 0.172.
#[inline(always)]
fn twice_atanh<S: Simd, V: Floats<S>>(s: V) -> V {
    let square = s * s;
    square.polynomial(&LN_SERIES[..4], &LN_SERIES).mul_add(square * s, s + s)
}

/// The natural logarithm.
#[inline(always)]
pub fn ln<S: Simd, V: Floats<S>>(x: V) -> V {
    let (fraction_bits, bias) = layout::<V::Element>();
    let (zero, one) = (x.constant(0.0), x.constant(1.0));
    let lift = x.constant((1_u64 << fraction_bits) as f64);
    let subnormal = x.simd_lt(V::splat(x.token(), Real::MIN_POSITIVE));
    let normal = subnormal.select(x * lift, x);

    // normal = 2^exponent * m, with m between √½ and √2.
    let offset = one.to_bits() - x.constant(SQRT_2 / 2.0).to_bits();
    let biased = (normal.to_bits() + offset) >> fraction_bits;
    let m = V::from_bits(normal.to_bits() - (biased << fraction_bits) + one.to_bits());
    let excess = subnormal.select(x.constant(bias + f64::from(fraction_bits)), x.constant(bias));
    let exponent = V::from_bits(biased | lift.to_bits()) - lift - excess;

    let small = exponent.mul_add(x.constant(LN_2_LOW), twice_atanh((m - one) / (m + one)));
    let result = exponent.mul_add(x.constant(LN_2_HIGH), small);
    let special = x.simd_eq(zero).select(x.constant(f64::NEG_INFINITY), x.constant(f64::NAN));
    let infinity = x.constant(f64::INFINITY);
    x.simd_gt(zero).select(x.simd_eq(infinity).select(infinity, result), special)
}

/// ln(1 + x) for x between 0 and 1, accurate near 0.
#[inline(always)]
pub fn ln_1p<S: Simd, V: Floats<S>>(x: V) -> V {
    // Past √2, halve 1 + x and add ln 2.
    let halved = x.simd_gt(x.constant(SQRT_2 - 1.0));
    let shift = halved.select(x.constant(1.0), x.constant(0.0));
    let s = (x - shift) / (x + shift + x.constant(2.0));
    shift.mul_add(x.constant(LN_2), twice_atanh(s))
}

/// The hyperbolic tangent.
#[inline(always)]
pub fn tanh<S: Simd, V: Floats<S>>(x: V) -> V {
    // Past 20 the answer is 1 in either float.
    let x = x.at_most(x.constant(20.0)).at_least(x.constant(-20.0));
    // x = a + r, where e^2a is a power of two, so that tanh(a) = (power - 1) / (power + 1).
    let (n, power) = nearest_power(x, 2.0 * LOG2_E, 0.0);
    let (less, more) = (power - x.constant(1.0), power + x.constant(1.0));
    let r = n.mul_add(x.constant(-LN_2 / 2.0), x);
    let square = r * r;
    let tanh_r = square.polynomial(&TANH_SERIES[1..4], &TANH_SERIES[1..]).mul_add(square * r, r);
    // tanh(a + r) = (tanh a + tanh r) / (1 + tanh a tanh r)
    more.mul_add(tanh_r, less) / less.mul_add(tanh_r, more)
}

/// The logistic function 1 / (1 + e^-x).
#[inline(always)]
pub fn sigmoid<S: Simd, V: Floats<S>>(x: V) -> V {
    let (e, one) = (exp_of_negative(-x.abs()), x.constant(1.0));
    x.simd_lt(x.constant(0.0)).select(e, one) / (one + e)
}

/// ln(1 + e^x).
#[inline(always)]
pub fn softplus<S: Simd, V: Floats<S>>(x: V) -> V {
    x.at_least(x.constant(0.0)) + ln_1p(exp_of_negative(-x.abs()))
}
