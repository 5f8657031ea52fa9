//! Choosing the instruction set at run time.

use fearless_simd::Level;

#[cfg(feature = "std")]
std::thread_local! {
    static LEVEL: core::cell::Cell<Option<Level>> = const { core::cell::Cell::new(None) };
    /// Whether a test has chosen the level. Work then stays on this thread, where the choice holds.
    pub(crate) static HELD: core::cell::Cell<bool> = const { core::cell::Cell::new(false) };
}

/// The instruction set that kernels use: the best that the CPU has or, without `std`, the best
/// that the build enables.
#[inline(always)]
pub fn level() -> Level {
    #[cfg(feature = "std")]
    return LEVEL.get().unwrap_or_else(detect);
    #[cfg(not(feature = "std"))]
    Level::baseline()
}

#[cfg(feature = "std")]
#[cold]
fn detect() -> Level {
    let level = Level::new();
    LEVEL.set(Some(level));
    level
}

/// Runs `test` once for each instruction set that this CPU has, with this thread's kernels held
/// to that set.
#[cfg(feature = "std")]
pub fn at_every_level(mut test: impl FnMut()) {
    let best = Level::new();
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    let levels = [
        Some(Level::baseline()),
        best.as_sse4_2().map(Level::Sse4_2),
        best.as_avx2().map(Level::Avx2),
        best.as_avx512().map(Level::Avx512),
    ];
    #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
    let levels = [Some(best)];
    HELD.set(true);
    for level in levels.into_iter().flatten() {
        LEVEL.set(Some(level));
        test();
    }
    HELD.set(false);
    LEVEL.set(Some(best));
}

/// Defines a function whose body runs with the best instruction set, named by a `Simd` token.
///
/// With `<T>`, the function is generic over [`Real`](crate::Real), but only picks between an
/// `f32` and an `f64` copy that the defining crate compiles. Dependents therefore never compile a
/// kernel again, and a profile override for the Perceptra crates speeds up their debug builds.
///
/// ```
/// use perceptra_core::{kernel, simd};
///
/// kernel! {
///     /// The squared length of `x`.
///     fn energy<T>(x: &[T]) -> T = |token| simd::dot(token, x, x)
/// }
/// assert_eq!(energy(&[3.0_f32, 4.0]), 25.0);
/// ```
#[doc(hidden)]
#[macro_export]
macro_rules! kernel {
    (
        $(#[$attribute:meta])*
        $visibility:vis fn $name:ident<$T:ident>($($argument:ident: $Type:ty),* $(,)?)
        $(-> $Output:ty)? = |$simd:pat_param| $body:expr
    ) => {
        $(#[$attribute])*
        #[inline]
        $visibility fn $name<$T: $crate::Real>($($argument: $Type),*) $(-> $Output)? {
            struct Signature;
            impl $crate::simd::PerFloat for Signature {
                type Of<$T: $crate::Real> = fn($($Type),*) $(-> $Output)?;
            }
            let single = {
                type $T = f32;
                $crate::kernel!(fn single($($argument: $Type),*) $(-> $Output)? = |$simd| $body);
                single
            };
            let double = {
                type $T = f64;
                $crate::kernel!(fn double($($argument: $Type),*) $(-> $Output)? = |$simd| $body);
                double
            };
            $T::choose::<Signature>(single, double)($($argument),*)
        }
    };
    (
        $(#[$attribute:meta])*
        $visibility:vis fn $name:ident($($argument:ident: $Type:ty),* $(,)?)
        $(-> $Output:ty)? = |$simd:pat_param| $body:expr
    ) => {
        $(#[$attribute])*
        #[inline(never)]
        $visibility fn $name($($argument: $Type),*) $(-> $Output)? {
            $crate::simd::fearless_simd::dispatch!($crate::simd::level(), $simd => $body)
        }
    };
}
