//! An update rule with its memory of past gradients.

use alloc::vec::Vec;

use perceptra_core::grid::Grid;
use perceptra_core::{Error, Real, Result, check};

use super::UpdateRule;
use super::update::{Arrays, Coefficients, update};
use crate::{Gradients, Mlp};

/// Turns gradients into new weights, for training loops of your own. It serves one network, and
/// allocates only in its first step.
///
/// ```
/// use perceptra_mlp::prelude::*;
///
/// let mut net = Mlp::from(Dense::from_rows(&[[1.0]], &[0.0], Activation::Linear)?);
/// let mut optimizer = Optimizer::new(Sgd::new(0.25));
/// let (_, mut gradients) = net.gradients(&[[1.0]], &[[0.0]], &Loss::Squared)?;
/// optimizer.step(&mut net, &mut gradients)?;
/// assert_eq!(net.parameters(), [0.5, -0.5]);
/// # Ok::<(), perceptra_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Optimizer<T: Real> {
    pub(super) rule: UpdateRule,
    pub(super) steps: u64,
    /// One for each layer; empty before the first step.
    pub(super) moments: Vec<Moments<T>>,
}

/// The running mean of each slope of a layer, and of its square.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Moments<T: Real> {
    pub(super) means: Grid<T>,
    pub(super) squares: Grid<T>,
    /// Steps that the layer took: fewer than the optimizer's, if it was frozen for some.
    pub(super) steps: u64,
}

impl<T: Real> Optimizer<T> {
    /// An optimizer that has seen no gradient yet.
    pub fn new(rule: impl Into<UpdateRule>) -> Self {
        Self { rule: rule.into(), steps: 0, moments: Vec::new() }
    }

    /// The learning rate.
    pub fn rate(&self) -> f64 {
        self.rule.rate
    }

    /// Changes the learning rate, as a [`Schedule`](crate::Schedule) would. With 0, steps change
    /// no weight.
    pub fn set_rate(&mut self, rate: f64) -> Result<()> {
        check::not_negative("the learning rate", rate)?;
        self.rule.rate = rate;
        Ok(())
    }

    /// Updates each layer that is not frozen, and **clears** `gradients` for the next backward pass.
    ///
    /// If a slope or a new weight is not finite, it fails and leaves the network as it was. The
    /// gradients are cleared then too, and the optimizer forgets its past.
    pub fn step(&mut self, net: &mut Mlp<T>, gradients: &mut Gradients<T>) -> Result<()> {
        self.check(net)?;
        net.check_shape(gradients.layers.iter())?;
        let stepped = self.apply(net, gradients, 1.0);
        gradients.clear();
        stepped
    }

    /// Fails if a setting is invalid, or earlier steps were for a network of another shape.
    pub(super) fn check(&self, net: &Mlp<T>) -> Result<()> {
        self.rule.check::<T>()?;
        let means = self.moments.iter().map(|moments| &moments.means);
        if self.moments.is_empty() { Ok(()) } else { net.check_shape(means) }
    }

    /// A checked step at `factor` times the rate. It leaves rubbish in `gradients`.
    pub(super) fn apply(
        &mut self,
        net: &mut Mlp<T>,
        gradients: &mut Gradients<T>,
        factor: f64,
    ) -> Result<()> {
        if self.moments.is_empty() {
            let zeros = |grid| Moments {
                means: Grid::zeros_like(grid),
                squares: Grid::zeros_like(grid),
                steps: 0,
            };
            self.moments = net.grids().map(zeros).collect();
        }
        let step = self.steps.saturating_add(1);
        let usual = Coefficients::new(&self.rule, factor, step);
        let layers = net.layers.iter().zip(&mut gradients.layers).zip(&mut self.moments);
        let mut learning = layers.filter(|((layer, _), _)| !layer.frozen);
        let finite = learning.all(|((layer, slopes), Moments { means, squares, steps })| {
            *steps = steps.saturating_add(1);
            let coefficients =
                if *steps == step { usual } else { Coefficients::new(&self.rule, factor, *steps) };
            let arrays = Arrays {
                columns: slopes.columns(),
                stride: slopes.stride(),
                weights: layer.parameters.padded(),
                slopes: slopes.padded_mut(),
                means: means.padded_mut(),
                squares: squares.padded_mut(),
            };
            update(&coefficients, arrays)
        });
        if !finite {
            let error = self.diverged();
            *self = Self::new(self.rule);
            return Err(error);
        }
        self.steps = step;
        for (layer, updated) in net.layers.iter_mut().zip(&mut gradients.layers) {
            if !layer.frozen {
                core::mem::swap(&mut layer.parameters, updated);
            }
        }
        Ok(())
    }

    /// The error for the step under way.
    pub(super) fn diverged(&self) -> Error {
        let step = usize::try_from(self.steps.saturating_add(1)).unwrap_or(usize::MAX);
        Error::Diverged { what: "training", step }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Activation, Adam, RmsProp, Sgd};

    #[test]
    fn moments_never_turn_subnormal() {
        let rules: [UpdateRule; 3] = [
            Adam::new(0.01).betas(0.9, 0.99).into(),
            RmsProp::new(0.01).momentum(0.9).into(),
            Sgd::new(0.01).momentum(0.9).into(),
        ];
        for rule in rules {
            let mut net = Mlp::<f32>::builder(1).dense(1, Activation::Linear).build().unwrap();
            let mut gradients = Gradients::from_slice(&net, &[1.0, 1.0]).unwrap();
            let mut optimizer = Optimizer::new(rule);
            for _ in 0..=10_000 {
                optimizer.step(&mut net, &mut gradients).unwrap();
                let Moments { means, squares, .. } = &optimizer.moments[0];
                let mut moments = means.padded().iter().chain(squares.padded());
                assert!(moments.all(|moment| !moment.is_subnormal()));
            }
            let Moments { means, squares, .. } = &optimizer.moments[0];
            assert_eq!((means.row(0)[0], squares.row(0)[0]), (0.0, 0.0));
        }
    }
}
