//! The normal distribution, which GELU is made of.
//!
//! For `a ≥ 0`, the tail `Φ(-a)` is `exp(-a²/2) / (4 + a)` times a smooth function of
//! `(4 - a) / (4 + a)`. `tools/normal_tail.py` fits a polynomial to that function.

use perceptra_core::simd::math::{Floats, exp_of_negative};
use perceptra_core::simd::prelude::*;

const PIVOT: f64 = 4.0;

/// 1 / √(2π).
const PEAK_DENSITY: f64 = 0.398_942_280_401_432_7;

/// Within 1e-08 of the smooth part.
const SINGLE: [f64; 10] = [
    0.7552851383227722,
    0.6078966182822692,
    0.38713668408577256,
    0.1865226849099879,
    0.06040668872980527,
    0.0075292507030986265,
    -0.0035261837003900368,
    -0.001572317879442563,
    0.00020126173028404675,
    0.00012018440110144362,
];
/// Within 9e-17 of the smooth part.
const DOUBLE: [f64; 22] = [
    0.7552851304157515,
    0.607896641971891,
    0.3871374007422045,
    0.1865218579597736,
    0.06039657489137532,
    0.00754018896310587,
    -0.003479692374410255,
    -0.0016308184055919227,
    0.00013334436347723014,
    0.00023109452349699203,
    -1.9084176255120743e-06,
    -3.514272874233549e-05,
    7.166154819147747e-07,
    5.914380081034766e-06,
    -6.277422341697653e-07,
    -1.0109156422074605e-06,
    2.654359145965975e-07,
    1.4350074067758307e-07,
    -7.548408794530701e-08,
    -7.275819365679484e-09,
    1.1778492581634052e-08,
    -2.1976330925973466e-09,
];

/// The distribution function Φ(x) and the density φ(x).
#[inline(always)]
pub(crate) fn distribution<S: Simd, V: Floats<S>>(x: V) -> (V, V) {
    let (a, pivot, one) = (x.abs(), x.constant(PIVOT), x.constant(1.0));
    let bell = exp_of_negative(a * a * x.constant(-0.5));
    let inverse = one / (pivot + a);
    let u = inverse.mul_sub(x.constant(2.0 * PIVOT), one);
    let tail = bell * inverse * u.polynomial(&SINGLE, &DOUBLE);
    (x.simd_lt(x.constant(0.0)).select(tail, one - tail), bell * x.constant(PEAK_DENSITY))
}
