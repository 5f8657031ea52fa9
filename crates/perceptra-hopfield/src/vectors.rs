//! Vector arithmetic for the code that is not itself a kernel.

use perceptra_core::{kernel, simd};

kernel! {
    /// The sum of the products of two equally long slices.
    pub(crate) fn dot<T>(a: &[T], b: &[T]) -> T = |token| simd::dot(token, a, b)
}

kernel! {
    /// Adds `scale` times `x` to `sum`.
    pub(crate) fn add_scaled<T>(sum: &mut [T], scale: T, x: &[T]) =
        |token| simd::add_scaled(token, sum, scale, x)
}

kernel! {
    /// Adds each of the `rows`, which lie one after another, times its scale to `sum`.
    pub(crate) fn add_combination<T>(sum: &mut [T], scales: &[T], rows: &[T]) = |token| {
        for (&scale, row) in scales.iter().zip(rows.chunks_exact(sum.len())) {
            if scale != 0.0 {
                simd::add_scaled(token, sum, scale, row);
            }
        }
    }
}
