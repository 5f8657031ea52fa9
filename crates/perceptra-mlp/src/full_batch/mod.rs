//! Trainers that see all samples in each step, and use the curvature of the loss.

mod cholesky;
mod damping;
mod evidence;
mod jacobian;
mod lbfgs;
mod levenberg_marquardt;
mod line_search;
mod network_errors;
mod normal_equations;
mod quasi_newton;

use alloc::vec::Vec;

pub use damping::LeastSquares;
pub use evidence::Evidence;
pub use jacobian::ParameterJacobian;
pub use lbfgs::Lbfgs;
pub use levenberg_marquardt::LevenbergMarquardt;
pub use normal_equations::NormalEquations;
use perceptra_core::{Error, Real, kernel, simd};

use crate::network::{flatten, unflatten};
use crate::{Dense, Mlp};

impl<T: Real> Mlp<T> {
    /// The layers that are not frozen, each with its index.
    fn free_layers(&self) -> impl Iterator<Item = (usize, &Dense<T>)> + Clone {
        self.layers.iter().enumerate().filter(|(_, layer)| !layer.frozen)
    }

    /// The parameters of the layers that are not frozen.
    #[doc(hidden)]
    pub fn free_parameters(&self) -> Vec<T> {
        flatten(self.free_layers().map(|(_, layer)| &layer.parameters))
    }

    /// Replaces those parameters, which must be finite and as many.
    #[doc(hidden)]
    pub fn set_free_parameters(&mut self, parameters: &[T]) {
        let layers = self.layers.iter_mut().filter(|layer| !layer.frozen);
        unflatten(layers.map(|layer| &mut layer.parameters), parameters);
    }
}

/// There is no rate to lower here, so this is not reported as divergence.
fn overflow() -> Error {
    Error::invalid("the loss or its slope overflows; scale the inputs and the targets")
}

kernel! {
    fn dot<T>(a: &[T], b: &[T]) -> f64 = |token| match simd::dot(token, a, b) {
        sum if sum.is_normal() => sum.as_f64(),
        // Out of an `f32`'s range, perhaps.
        _ => a.iter().zip(b).map(|(a, b)| a.as_f64() * b.as_f64()).sum(),
    }
}

kernel! {
    fn add_scaled<T>(sum: &mut [T], scale: f64, x: &[T]) =
        |token| simd::add_scaled(token, sum, T::of(scale), x)
}
