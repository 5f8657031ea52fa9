//! The functions that treat each neuron alone, each beside its derivative.

use perceptra_core::simd::math::{self, Floats};
use perceptra_core::simd::prelude::*;

use crate::normal;

/// A function and its slope, a vector at a time.
pub(crate) trait Elementwise: Copy {
    /// Whether [`slope`](Self::slope) takes the output `a` rather than the net input `n`. That
    /// is cheaper, and backprop then need not keep `n`.
    const SLOPE_FROM_OUTPUT: bool;

    fn value<S: Simd, V: Floats<S>>(self, n: V) -> V;

    fn slope<S: Simd, V: Floats<S>>(self, at: V) -> V;
}

/// Defines a function as `value(n) = ...; slope(output a | net_input n) = ...;`.
macro_rules! elementwise {
    (
        $name:ident { $($setting:ident),* }
        value($n:ident) = $value:expr;
        slope($source:ident $at:ident) = $slope:expr;
    ) => {
        #[derive(Clone, Copy)]
        pub(crate) struct $name {
            $(pub(crate) $setting: f64),*
        }

        #[allow(unused_variables, reason = "a setting may matter to only one of the two")]
        impl Elementwise for $name {
            const SLOPE_FROM_OUTPUT: bool = elementwise!($source);

            #[inline(always)]
            fn value<S: Simd, V: Floats<S>>(self, $n: V) -> V {
                $(let $setting = $n.constant(self.$setting);)*
                $value
            }

            #[inline(always)]
            fn slope<S: Simd, V: Floats<S>>(self, $at: V) -> V {
                $(let $setting = $at.constant(self.$setting);)*
                $slope
            }
        }
    };
    (output) => { true };
    (net_input) => { false };
}

/// `if_true` where `mask` is set and `if_false` elsewhere, except where `x` is NaN.
#[inline(always)]
fn choose<S: Simd, V: Floats<S>>(x: V, mask: V::Mask, if_true: V, if_false: V) -> V {
    x.is_nan().select(x, mask.select(if_true, if_false))
}

/// `x`, to be stored as a whole vector. If some lanes are just the input, the compiler would store
/// only the others, and a masked store is ten times slower on some CPUs.
#[inline(always)]
fn whole<S: Simd, V: Floats<S>>(x: V) -> V {
    x + x.constant(0.0)
}

#[inline(always)]
fn is_positive<S: Simd, V: Floats<S>>(x: V) -> V::Mask {
    x.simd_gt(x.constant(0.0))
}

elementwise! {
    Step { low }
    value(n) = whole(choose(n, n.simd_ge(n.constant(0.0)), n.constant(1.0), low));
    slope(output a) = a * a.constant(0.0);
}

elementwise! {
    Clamp { min, max }
    value(n) = n.at_least(min).at_most(max);
    slope(output a) = choose(a, a.simd_gt(min) & a.simd_lt(max), a.constant(1.0), a.constant(0.0));
}

elementwise! {
    Sigmoid {}
    value(n) = math::sigmoid(n);
    slope(output a) = a * (a.constant(1.0) - a);
}

elementwise! {
    Tanh {}
    value(n) = math::tanh(n);
    slope(output a) = (-a).mul_add(a, a.constant(1.0));
}

elementwise! {
    Relu {}
    value(n) = whole(n.at_least(n.constant(0.0)));
    // Where it is not positive, the output is 0 or NaN, and so is the slope.
    slope(output a) = is_positive(a).select(a.constant(1.0), a);
}

elementwise! {
    LeakyRelu { slope }
    value(n) = whole(is_positive(n).select(n, n * slope));
    slope(net_input n) = choose(n, is_positive(n), n.constant(1.0), slope);
}

elementwise! {
    Elu { alpha }
    value(n) = whole(is_positive(n).select(n, alpha * math::exp_m1(n.at_least(n.constant(-80.0)))));
    slope(net_input n) = is_positive(n).select(n.constant(1.0), alpha * math::exp_of_negative(n));
}

elementwise! {
    Softplus {}
    value(n) = math::softplus(n);
    slope(net_input n) = math::sigmoid(n);
}

/// The slope of `n * sigmoid(u)`, given `u` and `n` times the slope of `u`.
#[inline(always)]
fn gated_slope<S: Simd, V: Floats<S>>(u: V, n_times_slope: V) -> V {
    let gate = math::sigmoid(u);
    (gate * (u.constant(1.0) - gate)).mul_add(n_times_slope, gate)
}

elementwise! {
    Silu {}
    value(n) = n * math::sigmoid(n);
    slope(net_input n) = gated_slope(n, n);
}

elementwise! {
    Gelu {}
    value(n) = n * normal::distribution(n).0;
    slope(net_input n) = {
        let (below, density) = normal::distribution(n);
        n.mul_add(density, below)
    };
}

/// `2 √(2/π) (n + 0.044715 * cubes * n³)`. With one cube, the sigmoid of this is GELU's tanh gate.
#[inline(always)]
fn gelu_cubic<S: Simd, V: Floats<S>>(n: V, cubes: f64) -> V {
    const SCALE: f64 = 1.595_769_121_605_730_7;
    // The gate is fully open or shut well before 100, and the cube must not overflow.
    let n = n.at_least(n.constant(-100.0)).at_most(n.constant(100.0));
    n * (n * n).mul_add(n.constant(SCALE * 0.044_715 * cubes), n.constant(SCALE))
}

elementwise! {
    GeluTanh {}
    value(n) = n * math::sigmoid(gelu_cubic(n, 1.0));
    slope(net_input n) = gated_slope(gelu_cubic(n, 1.0), gelu_cubic(n, 3.0));
}
