//! How kernels are written: once, over a [`Vector`] of either float on any instruction set.
//!
//! A function that takes a `Simd` token must be `#[inline(always)]`, and so must any closure that
//! it calls. Only then does it end up inside the entry point that [`kernel!`](crate::kernel)
//! compiles with the instructions enabled.

mod dispatch;
pub mod math;

pub use dispatch::*;
pub use fearless_simd;
use prelude::*;

use crate::Real;
pub use crate::real::PerFloat;

/// The traits that give vectors their methods.
pub mod prelude {
    pub use fearless_simd::{Select, Simd, SimdBase, SimdFloat, SimdInt, SimdMask};

    pub use super::{
        Vector, fill_padding, lanes, load, load_partial, splat, store, store_partial, vectors,
    };
}

/// The widest vector of `T` that the instruction set `S` has.
pub type Vector<T, S> = <T as fearless_simd::SimdFloatElement>::Native<S>;

/// The most lanes that any [`Vector`] has.
pub const MAX_LANES: usize = 16;

/// How many values a [`Vector`] holds.
#[inline(always)]
pub const fn lanes<T: Real, S: Simd>() -> usize {
    Vector::<T, S>::LEN
}

/// How many values a [`Vector`] holds on the instruction set in use.
#[inline]
pub fn lane_count<T: Real>() -> usize {
    #[inline(always)]
    fn of<T: Real, S: Simd>(_: S) -> usize {
        lanes::<T, S>()
    }
    fearless_simd::dispatch!(level(), simd => of::<T, _>(simd))
}

/// How many vectors hold a row of `columns` values.
#[inline(always)]
#[expect(
    clippy::manual_div_ceil,
    reason = "one add and one shift; no row is long enough to overflow"
)]
pub const fn vectors<T: Real, S: Simd>(columns: usize) -> usize {
    (columns + (lanes::<T, S>() - 1)) / lanes::<T, S>()
}

/// The `index`th vector of a padded row, with `fill` in the lanes past the row's `columns`.
#[inline(always)]
pub fn fill_padding<S: Simd, V: SimdBase<S>>(
    vector: V,
    index: usize,
    columns: usize,
    fill: V::Element,
) -> V {
    let filled = (columns - index * V::LEN).min(V::LEN);
    V::Mask::from_bitmask(vector.token(), (1 << filled) - 1)
        .select(vector, V::splat(vector.token(), fill))
}

/// `value` in every lane.
#[inline(always)]
pub fn splat<S: Simd, T: Real>(simd: S, value: T) -> Vector<T, S> {
    Vector::<T, S>::splat(simd, value)
}

/// The `index`th whole vector of `values`.
#[inline(always)]
pub fn load<S: Simd, T: Real>(simd: S, values: &[T], index: usize) -> Vector<T, S> {
    Vector::<T, S>::from_slice(simd, &values[index * lanes::<T, S>()..][..lanes::<T, S>()])
}

/// Writes the `index`th whole vector of `values`.
#[inline(always)]
pub fn store<S: Simd, V: SimdBase<S>>(vector: V, values: &mut [V::Element], index: usize) {
    vector.store_slice(&mut values[index * V::LEN..][..V::LEN]);
}

/// Fewer values than a vector holds, followed by `fill`.
#[inline(always)]
pub fn load_partial<S: Simd, T: Real>(simd: S, values: &[T], fill: T) -> Vector<T, S> {
    let mut vector = splat(simd, fill);
    copy_short(vector.as_mut_slice(), values);
    vector
}

/// Writes the first lanes of `vector` to `values`, which is shorter than it.
#[inline(always)]
pub fn store_partial<S: Simd, V: SimdBase<S>>(vector: V, values: &mut [V::Element]) {
    let count = values.len();
    copy_short(values, &vector.as_slice()[..count]);
}

/// Copies up to [`MAX_LANES`] values to the start of `to`, as two fixed-size moves that may
/// overlap. A call to `memcpy` would spill every vector register.
#[inline(always)]
pub fn copy_short<E: Copy>(to: &mut [E], from: &[E]) {
    #[inline(always)]
    fn both_ends<E: Copy, const N: usize>(to: &mut [E], from: &[E]) {
        let last = from.len() - N;
        to[..N].copy_from_slice(&from[..N]);
        to[last..][..N].copy_from_slice(&from[last..]);
    }
    debug_assert!(from.len() <= MAX_LANES);
    match from.len() {
        0 => {}
        1 => to[0] = from[0],
        2..4 => both_ends::<E, 2>(to, from),
        4..8 => both_ends::<E, 4>(to, from),
        _ => both_ends::<E, 8>(to, from),
    }
}

/// Replaces each value by `function` of it, a vector at a time.
#[inline(always)]
pub fn map<S: Simd, T: Real>(
    simd: S,
    values: &mut [T],
    function: impl Fn(Vector<T, S>) -> Vector<T, S>,
) {
    let mut chunks = values.chunks_exact_mut(lanes::<T, S>());
    for chunk in &mut chunks {
        store(function(load(simd, chunk, 0)), chunk, 0);
    }
    let rest = chunks.into_remainder();
    if !rest.is_empty() {
        store_partial(function(load_partial(simd, rest, T::ONE)), rest);
    }
}

/// Whether no value is NaN or infinite.
#[inline(always)]
pub fn all_finite<S: Simd, T: Real>(simd: S, values: &[T]) -> bool {
    let lanes = lanes::<T, S>();
    let Some(last) = values.len().checked_sub(lanes) else {
        return values.iter().all(|value| value.is_finite());
    };
    // The bits of x - x are all zero, unless x is NaN or infinite.
    let tail = load(simd, &values[last..], 0);
    #[expect(clippy::eq_op, reason = "see above")]
    let mut faults = (tail - tail).to_bits();
    for chunk in values.chunks_exact(lanes) {
        let x = load(simd, chunk, 0);
        #[expect(clippy::eq_op, reason = "see above")]
        let difference = x - x;
        faults |= difference.to_bits();
    }
    Vector::<T, S>::from_bits(faults).simd_eq(splat(simd, T::ZERO)).all_true()
}

/// The sum of the products of two equally long slices.
#[inline(always)]
pub fn dot<S: Simd, T: Real>(simd: S, a: &[T], b: &[T]) -> T {
    // Four sums hide the latency of the multiply-add.
    const SUMS: usize = 4;
    let lanes = lanes::<T, S>();
    let mut sums = [splat(simd, T::ZERO); SUMS];
    let (mut a, mut b) = (a, &b[..a.len()]);
    while a.len() >= SUMS * lanes {
        for i in 0..SUMS {
            sums[i] = load(simd, a, i).mul_add(load(simd, b, i), sums[i]);
        }
        (a, b) = (&a[SUMS * lanes..], &b[SUMS * lanes..]);
    }
    let mut sum = (sums[0] + sums[1]) + (sums[2] + sums[3]);
    while a.len() >= lanes {
        sum = load(simd, a, 0).mul_add(load(simd, b, 0), sum);
        (a, b) = (&a[lanes..], &b[lanes..]);
    }
    let mut rest = T::ZERO;
    for (&a, &b) in a.iter().zip(b) {
        rest += a * b;
    }
    sum.reduce_sum() + rest
}

/// Adds `scale` times `x` to the equally long `sum`.
#[inline(always)]
pub fn add_scaled<S: Simd, T: Real>(simd: S, sum: &mut [T], scale: T, x: &[T]) {
    let mut sums = sum.chunks_exact_mut(lanes::<T, S>());
    let mut xs = x.chunks_exact(lanes::<T, S>());
    for (sum, x) in (&mut sums).zip(&mut xs) {
        store(load(simd, x, 0).mul_add(splat(simd, scale), load(simd, sum, 0)), sum, 0);
    }
    for (sum, &x) in sums.into_remainder().iter_mut().zip(xs.remainder()) {
        *sum += scale * x;
    }
}
