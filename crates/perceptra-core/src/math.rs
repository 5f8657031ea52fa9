//! Vectorised elementary functions, applied to a slice in place.
//!
//! Error bounds are relative, in units of the float's [`EPSILON`](crate::Real::EPSILON), and hold
//! for `f32` and `f64` on every instruction set. NaN gives NaN.
//!
//! ```
//! let mut values = [0.0_f32, 1.0, f32::INFINITY];
//! perceptra_core::math::tanh(&mut values);
//! assert_eq!((values[0], values[2]), (0.0, 1.0));
//! assert!((values[1] - 0.761_594_2).abs() < 1e-6);
//! ```

use crate::kernel;
use crate::simd::{map, math};

macro_rules! in_place {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        kernel! {
            $(#[$doc])*
            pub fn $name<T>(values: &mut [T]) =
                |simd| map(simd, values, #[inline(always)] |x| math::$name(x))
        }
    )*};
}

in_place! {
    /// e^x, within 2 ε. A result below twice the smallest normal number becomes 0.
    exp;
    /// The natural logarithm, within 2 ε. It is -∞ at 0 and NaN below.
    ln;
    /// The hyperbolic tangent, within 3 ε and never outside [-1, 1].
    tanh;
    /// 1 / (1 + e^-x), within 3 ε and never outside [0, 1]. Tiny results become 0, as for [`exp`].
    sigmoid;
}
