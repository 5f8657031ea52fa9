//! Activations applied in place to the padded rows of a grid, one row for each sample.
//!
//! Callers have checked the settings with [`Activation::outputs`]. A gradient's padding is zero,
//! and stays zero.

use perceptra_core::grid::{View, ViewMut};
use perceptra_core::simd::prelude::*;
use perceptra_core::{Real, kernel};

pub use crate::competitive::winner;
use crate::elementwise::{self as f, Elementwise};
pub use crate::softmax::{Normaliser, exponentiate};
use crate::{Activation, competitive, softmax};

/// A `match` on an activation that binds each vectorised elementwise function in turn to
/// `$function`. Every function thus gets a loop of its own, with the choice made outside it.
macro_rules! match_activation {
    ($activation:expr, $function:ident => $body:expr, $($others:tt)*) => {
        match *$activation {
            Activation::Hardlim => { let $function = f::Step { low: 0.0 }; $body }
            Activation::Hardlims => { let $function = f::Step { low: -1.0 }; $body }
            Activation::Satlin => { let $function = f::Clamp { min: 0.0, max: 1.0 }; $body }
            Activation::Satlins => { let $function = f::Clamp { min: -1.0, max: 1.0 }; $body }
            Activation::Clamp { min, max } => { let $function = f::Clamp { min, max }; $body }
            Activation::Sigmoid => { let $function = f::Sigmoid {}; $body }
            Activation::Tanh => { let $function = f::Tanh {}; $body }
            Activation::Relu => { let $function = f::Relu {}; $body }
            Activation::LeakyRelu { slope } => { let $function = f::LeakyRelu { slope }; $body }
            Activation::Elu { alpha } => { let $function = f::Elu { alpha }; $body }
            Activation::Softplus => { let $function = f::Softplus {}; $body }
            Activation::Silu => { let $function = f::Silu {}; $body }
            Activation::Gelu => { let $function = f::Gelu {}; $body }
            Activation::GeluTanh => { let $function = f::GeluTanh {}; $body }
            $($others)*
        }
    };
}

/// Whether [`backward`] wants the layer's output rather than its net input.
#[inline]
pub fn slope_follows_from_output(activation: &Activation) -> bool {
    fn from_output<F: Elementwise>(_: F) -> bool {
        F::SLOPE_FROM_OUTPUT
    }
    match_activation!(activation,
        function => from_output(function),
        Activation::Maxout { .. } | Activation::Custom(_) => false,
        Activation::Linear | Activation::Softmax | Activation::LogSoftmax | Activation::Compet => true,
    )
}

kernel! {
    /// Replaces net inputs by outputs. Maxout leaves its outputs in the first columns.
    pub fn forward<T>(activation: &Activation, values: ViewMut<'_, T>) =
        |simd| forward_rows(simd, activation, values)
}

kernel! {
    /// Replaces the gradient of the outputs by that of the net inputs. `kept` has the same layout,
    /// and holds whichever [`slope_follows_from_output`] asks for.
    pub fn backward<T>(activation: &Activation, gradient: ViewMut<'_, T>, kept: View<'_, T>) =
        |simd| backward_rows(simd, activation, gradient, kept)
}

/// [`forward`] for one padded row of `columns` values, for use inside another kernel. The
/// commonest functions are inlined there, where a call would cost a tiny layer as much again.
#[inline(always)]
pub fn forward_row<S: Simd, T: Real>(
    simd: S,
    activation: &Activation,
    row: &mut [T],
    columns: usize,
) {
    let stride = row.len();
    match activation {
        Activation::Linear => {}
        Activation::Relu => apply(simd, f::Relu {}, row),
        Activation::Tanh => apply(simd, f::Tanh {}, row),
        _ => forward(activation, ViewMut { values: row, rows: 1, columns, stride }),
    }
}

#[inline(always)]
fn apply<S: Simd, T: Real>(simd: S, function: impl Elementwise, values: &mut [T]) {
    for chunk in values.chunks_exact_mut(lanes::<T, S>()) {
        store(function.value(load(simd, chunk, 0)), chunk, 0);
    }
}

/// How many runs of whole vectors cover `view`, and their length. Rows with no gap between them
/// make one long run.
#[inline(always)]
fn runs<S: Simd, T: Real>(view: View<'_, T>) -> (usize, usize) {
    let width = vectors::<T, S>(view.columns) * lanes::<T, S>();
    if width == view.stride { (1, view.rows * width) } else { (view.rows, width) }
}

#[inline(always)]
fn forward_rows<S: Simd, T: Real>(simd: S, activation: &Activation, mut view: ViewMut<'_, T>) {
    let ViewMut { rows, columns, stride, .. } = view;
    let (count, length) = runs::<S, T>(view.as_view());
    match_activation!(activation,
        function => for run in 0..count {
            apply(simd, function, &mut view.values[run * stride..][..length]);
        },
        Activation::Linear => {}
        Activation::Softmax => for row in 0..rows {
            softmax::softmax(simd, &mut view.values[row * stride..], columns);
        },
        Activation::LogSoftmax => for row in 0..rows {
            softmax::log_softmax(simd, &mut view.values[row * stride..], columns);
        },
        Activation::Compet => (0..rows).for_each(|row| competitive::compet(view.row_mut(row))),
        Activation::Maxout { group } => {
            (0..rows).for_each(|row| competitive::maxout(view.row_mut(row), group));
        }
        Activation::Custom(custom) => for row in 0..rows {
            view.row_mut(row).iter_mut().for_each(|n| *n = T::of((custom.function)(n.as_f64())));
        },
    );
}

#[inline(always)]
fn backward_rows<S: Simd, T: Real>(
    simd: S,
    activation: &Activation,
    mut gradient: ViewMut<'_, T>,
    kept: View<'_, T>,
) {
    let View { rows, columns, stride, .. } = kept;
    debug_assert_eq!((gradient.rows, gradient.columns, gradient.stride), (rows, columns, stride));
    let (count, length) = runs::<S, T>(kept);
    match_activation!(activation,
        function => for run in 0..count {
            let gradients = gradient.values[run * stride..][..length].chunks_exact_mut(lanes::<T, S>());
            for (g, at) in gradients.zip(kept.values[run * stride..].chunks_exact(lanes::<T, S>())) {
                store(load(simd, g, 0) * function.slope(load(simd, at, 0)), g, 0);
            }
        },
        Activation::Linear => {}
        Activation::Softmax => for at in (0..rows).map(|row| row * stride) {
            softmax::softmax_backward(simd, &mut gradient.values[at..], &kept.values[at..], columns);
        },
        Activation::LogSoftmax => for at in (0..rows).map(|row| row * stride) {
            softmax::log_softmax_backward(simd, &mut gradient.values[at..], &kept.values[at..], columns);
        },
        Activation::Compet => (0..rows).for_each(|row| gradient.row_mut(row).fill(T::ZERO)),
        Activation::Maxout { group } => for row in 0..rows {
            competitive::maxout_backward(gradient.row_mut(row), kept.row(row), group);
        },
        Activation::Custom(custom) => for row in 0..rows {
            for (g, n) in gradient.row_mut(row).iter_mut().zip(kept.row(row)) {
                *g *= T::of((custom.derivative)(n.as_f64()));
            }
        },
    );
}
