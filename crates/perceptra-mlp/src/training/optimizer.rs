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
    /// The running mean of each slope, and of its square; empty before the first step.
    pub(super) means: Vec<Grid<T>>,
    pub(super) squares: Vec<Grid<T>>,
}

impl<T: Real> Optimizer<T> {
    /// An optimizer that has seen no gradient yet.
    pub fn new(rule: impl Into<UpdateRule>) -> Self {
        Self { rule: rule.into(), steps: 0, means: Vec::new(), squares: Vec::new() }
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
        if self.means.is_empty() { Ok(()) } else { net.check_shape(self.means.iter()) }
    }

    /// A checked step at `factor` times the rate. It leaves rubbish in `gradients`.
    pub(super) fn apply(
        &mut self,
        net: &mut Mlp<T>,
        gradients: &mut Gradients<T>,
        factor: f64,
    ) -> Result<()> {
        if self.means.is_empty() {
            self.means = Gradients::zeros(net).layers;
            self.squares = Gradients::zeros(net).layers;
        }
        self.steps = self.steps.saturating_add(1);
        let coefficients = Coefficients::new(&self.rule, factor, self.steps);
        let finite = net.layers.iter().enumerate().filter(|(_, layer)| !layer.frozen).all(
            |(index, layer)| {
                let arrays = Arrays {
                    weights: layer.parameters.padded(),
                    slopes: gradients.layers[index].padded_mut(),
                    means: self.means[index].padded_mut(),
                    squares: self.squares[index].padded_mut(),
                };
                update(&coefficients, arrays)
            },
        );
        if !finite {
            let error = self.diverged();
            *self = Self::new(self.rule);
            return Err(error);
        }
        for (layer, updated) in net.layers.iter_mut().zip(&mut gradients.layers) {
            if !layer.frozen {
                core::mem::swap(&mut layer.parameters, updated);
            }
        }
        Ok(())
    }

    pub(super) fn diverged(&self) -> Error {
        Error::Diverged { what: "training", step: self.steps as usize }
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
                let mut moments =
                    optimizer.means[0].padded().iter().chain(optimizer.squares[0].padded());
                assert!(moments.all(|moment| !moment.is_subnormal()));
            }
            assert_eq!((optimizer.means[0].row(0)[0], optimizer.squares[0].row(0)[0]), (0.0, 0.0));
        }
    }
}
