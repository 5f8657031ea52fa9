//! The gradient of a loss with respect to a network's parameters.

use alloc::vec::Vec;

use perceptra_core::grid::Grid;
use perceptra_core::nalgebra::{ComplexField, DMatrixView, DVectorView};
use perceptra_core::{Error, Real, Result, check, kernel, simd};

use crate::Mlp;
use crate::network::{LayerViews, flatten, unflatten};

/// A slope for each weight and bias of a network.
///
/// ```
/// use perceptra_mlp::{Activation, Dense, Loss, Mlp};
///
/// let net = Mlp::from(Dense::from_rows(&[[1.0]], &[0.0], Activation::Linear)?);
/// let (loss, mut gradients) = net.gradients(&[[2.0]], &[[0.0]], &Loss::Squared)?;
/// assert_eq!((loss, gradients.to_vec()), (4.0, vec![8.0, 4.0]));
/// gradients.clip_values(5.0)?;
/// assert_eq!(gradients.weights(0)?[(0, 0)], 5.0);
/// # Ok::<(), perceptra_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Gradients<T: Real> {
    /// Laid out like each layer's parameters.
    pub(crate) layers: Vec<Grid<T>>,
}

impl<T: Real> Gradients<T> {
    /// Zeros, shaped like the parameters of `net`.
    pub fn zeros(net: &Mlp<T>) -> Self {
        Self { layers: net.grids().map(Grid::zeros_like).collect() }
    }

    /// Slopes of your own, in the order of [`Mlp::parameters`].
    pub fn from_slice(net: &Mlp<T>, slopes: &[T]) -> Result<Self> {
        check::size("slopes (one for each parameter)", net.parameter_count(), slopes.len())?;
        let mut gradients = Self::zeros(net);
        unflatten(gradients.layers.iter_mut(), slopes);
        Ok(gradients)
    }

    /// Every slope, in the order of [`Mlp::parameters`].
    pub fn to_vec(&self) -> Vec<T> {
        flatten(self.layers.iter())
    }

    fn layer(&self, layer: usize) -> Result<&Grid<T>> {
        check::index("layer", layer, self.layers.len()).map(|()| &self.layers[layer])
    }

    /// The slopes of one layer's `W`.
    pub fn weights(&self, layer: usize) -> Result<DMatrixView<'_, T>> {
        self.layer(layer).map(Grid::weight_matrix)
    }

    /// The slopes of one layer's `b`.
    pub fn bias(&self, layer: usize) -> Result<DVectorView<'_, T>> {
        self.layer(layer).map(Grid::bias_vector)
    }

    /// Sets every slope to zero.
    pub fn clear(&mut self) {
        self.layers.iter_mut().for_each(|layer| layer.padded_mut().fill(T::ZERO));
    }

    /// Multiplies every slope by `factor`: one over the batch size turns a sum into a mean.
    pub fn scale(&mut self, factor: f64) -> Result<()> {
        check::setting("the factor", factor, T::of(factor).is_finite(), "finite")?;
        self.map(|slope| slope * T::of(factor));
        Ok(())
    }

    fn map(&mut self, function: impl Fn(T) -> T) {
        for layer in &mut self.layers {
            layer.padded_mut().iter_mut().for_each(|slope| *slope = function(*slope));
        }
    }

    /// The Euclidean length of all slopes together.
    pub fn norm(&self) -> f64 {
        let squares = self.layers.iter().map(|layer| match sum_of_squares(layer.padded()) {
            sum if sum.is_finite() => sum.as_f64(),
            // Exploding gradients are what clipping is for, and their squares overflow an `f32`.
            _ => layer.padded().iter().map(|slope| slope.as_f64() * slope.as_f64()).sum(),
        });
        ComplexField::sqrt(squares.sum::<f64>())
    }

    /// Scales the slopes down, if need be, to a [`norm`](Self::norm) of `limit`. Returns the norm
    /// that they had.
    ///
    /// It fails if the norm is not finite. To skip that batch and go on, [`clear`](Self::clear) the
    /// slopes first, because the next backward pass adds to them.
    pub fn clip_norm(&mut self, limit: f64) -> Result<f64> {
        check::positive("the gradient's largest norm", limit)?;
        let norm = self.norm();
        if !norm.is_finite() {
            return Err(Error::NotFinite { what: "the gradient's norm", index: 0, value: norm });
        }
        if norm > limit {
            self.scale(limit / norm)?;
        }
        Ok(norm)
    }

    /// Limits each slope to between `-limit` and `limit`. NaN stays NaN.
    pub fn clip_values(&mut self, limit: f64) -> Result<()> {
        check::positive("the largest slope", limit)?;
        let limit = T::of(limit);
        self.map(|slope| if slope.abs() > limit { limit.copysign(slope) } else { slope });
        Ok(())
    }
}

kernel! {
    pub(super) fn sum_of_squares<T>(values: &[T]) -> T = |token| simd::dot(token, values, values)
}
