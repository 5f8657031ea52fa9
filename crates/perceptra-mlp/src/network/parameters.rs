//! A network's parameters taken together.

use alloc::vec::Vec;

use perceptra_core::grid::{Grid, View};
use perceptra_core::simd::math::Floats;
use perceptra_core::simd::prelude::*;
use perceptra_core::{Persist, Real, Result, check, kernel};

use super::{Dense, Mlp, Scaling};

impl<T: Real> Mlp<T> {
    /// The number of weights and biases.
    pub fn parameter_count(&self) -> usize {
        self.layers.iter().map(Dense::parameter_count).sum()
    }

    /// Every weight and bias, frozen or not, for evolution strategies and outside optimizers:
    /// layer by layer, `W` column by column and then `b`.
    ///
    /// ```
    /// use perceptra_mlp::{Activation, Mlp};
    ///
    /// let mut net = Mlp::<f64>::builder(2).dense(1, Activation::Linear).build()?;
    /// net.set_parameters(&[1.0, 2.0, 0.5])?;
    /// assert_eq!(net.forward(&[10.0, 100.0])?, [210.5]);
    /// assert_eq!(net.parameters(), [1.0, 2.0, 0.5]);
    /// # Ok::<(), perceptra_core::Error>(())
    /// ```
    pub fn parameters(&self) -> Vec<T> {
        flatten(self.grids())
    }

    /// Replaces every weight and bias, in the order of [`parameters`](Self::parameters), without
    /// allocating.
    pub fn set_parameters(&mut self, parameters: &[T]) -> Result<()> {
        check::size("parameters", self.parameter_count(), parameters.len())?;
        check::finite("parameters", parameters)?;
        unflatten(self.layers.iter_mut().map(|layer| &mut layer.parameters), parameters);
        Ok(())
    }

    /// Moves every weight and bias a `fraction` of the way to `other`'s, without allocating: the
    /// soft update of a target network. Scaling is left as it is.
    #[doc(alias = "polyak")]
    pub fn blend_towards(&mut self, other: &Self, fraction: f64) -> Result<()> {
        check::setting("the fraction", fraction, (0.0..=1.0).contains(&fraction), "from 0 to 1")?;
        self.check_shape(other.grids())?;
        for (layer, other) in self.layers.iter_mut().zip(other.grids()) {
            blend(layer.parameters.padded_mut(), other.padded(), T::of(fraction));
        }
        Ok(())
    }

    /// The same network in the other float. Fails if a weight is too large for it.
    pub fn cast<U: Real>(&self) -> Result<Mlp<U>> {
        let layers = self.layers.iter().map(|layer| {
            let cast = Dense::zeros(layer.inputs(), layer.neurons(), layer.activation)?;
            Ok(Dense { frozen: layer.frozen, ..cast })
        });
        let mut net = Mlp::from_layers(layers.collect::<Result<Vec<_>>>()?)?;
        net.set_parameters(
            &self.parameters().iter().map(|x| U::of(x.as_f64())).collect::<Vec<_>>(),
        )?;
        let cast = |scaling: &Scaling<T>| Persist::from_record(scaling.to_record()?);
        net.input_scaling = self.input_scaling().map(cast).transpose()?;
        net.output_scaling = self.output_scaling().map(cast).transpose()?;
        Ok(net)
    }

    /// Each layer's parameters.
    pub(crate) fn grids(&self) -> impl ExactSizeIterator<Item = &Grid<T>> + Clone {
        self.layers.iter().map(|layer| &layer.parameters)
    }

    /// Fails unless there is a grid for each layer, shaped like its parameters.
    pub(crate) fn check_shape<'a>(
        &self,
        grids: impl ExactSizeIterator<Item = &'a Grid<T>>,
    ) -> Result<()> {
        check::size(
            "layers (the network's shape must not change)",
            grids.len(),
            self.layers.len(),
        )?;
        for (own, other) in self.grids().zip(grids) {
            check::size(
                "inputs of a layer (its shape must not change)",
                other.rows() - 1,
                own.rows() - 1,
            )?;
            check::size(
                "neurons of a layer (its shape must not change)",
                other.columns(),
                own.columns(),
            )?;
        }
        Ok(())
    }
}

/// The values of `grids`, one after another and without padding.
pub(crate) fn flatten<'a, T: Real>(grids: impl Iterator<Item = &'a Grid<T>> + Clone) -> Vec<T> {
    let mut values =
        Vec::with_capacity(grids.clone().map(|grid| grid.rows() * grid.columns()).sum());
    grids.flat_map(|grid| grid.view().iter()).for_each(|row| values.extend_from_slice(row));
    values
}

/// The inverse of [`flatten`].
pub(crate) fn unflatten<'a, T: Real>(
    grids: impl Iterator<Item = &'a mut Grid<T>>,
    mut values: &[T],
) {
    for grid in grids {
        let (rows, columns) = (grid.rows(), grid.columns());
        grid.view_mut().copy_from(View::from_flat(values, rows, columns));
        values = &values[rows * columns..];
    }
}

kernel! {
    fn blend<T>(own: &mut [T], other: &[T], fraction: T) = |simd| blend_vectors(simd, own, other, fraction)
}

#[inline(always)]
fn blend_vectors<S: Simd, T: Real>(simd: S, own: &mut [T], other: &[T], fraction: T) {
    let lanes = lanes::<T, S>();
    for (own, other) in own.chunks_exact_mut(lanes).zip(other.chunks_exact(lanes)) {
        let (a, b) = (load(simd, own, 0), load(simd, other, 0));
        // A weight that follows a zero would otherwise end as a subnormal, and stay one.
        let mixed = (a * (T::ONE - fraction) + b * fraction).flush_tiny();
        // Rounding must not carry the result past either end: it could overflow there.
        store(mixed.max(a.min(b)).min(a.max(b)), own, 0);
    }
}
