//! The L-BFGS trainer.

use perceptra_core::{Real, Result, check};

use super::line_search::Point;
use super::quasi_newton::QuasiNewton;
use super::{add_scaled, dot};
use crate::backprop::{Evaluator, Objective};
use crate::network::flatten;
use crate::{Fit, Gradients, Loss, Mlp, Training, TrainingReport};

/// Limited-memory BFGS: minimises any loss over all samples at once, with no learning rate.
///
/// An iteration costs little more than one gradient over the data, so it suits up to some tens of
/// thousands of samples. The reported loss is without the penalty. Each call of `fit` starts from
/// the network's weights and keeps nothing else from the call before.
///
/// ```
/// use perceptra_mlp::prelude::*;
///
/// let (points, classes) = ([[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]], [0, 1, 1, 0]);
/// let mut net = Mlp::<f32>::builder(2).dense(8, Activation::Tanh).dense(2, Activation::Softmax).build()?;
/// Lbfgs::new().l2(1e-4).fit(&mut net, &points, &classes)?;
/// assert_eq!(net.classify_batch(&points)?, classes);
/// # Ok::<(), perceptra_core::Error>(())
/// ```
#[doc(alias = "trainbfg", alias = "BFGS")]
#[derive(Clone, Debug)]
#[must_use]
pub struct Lbfgs {
    epochs: usize,
    loss: Loss,
    l2: f64,
    memory: usize,
    tolerance: f64,
}

impl Default for Lbfgs {
    fn default() -> Self {
        Self::new()
    }
}

impl Lbfgs {
    /// A trainer with the default settings.
    pub fn new() -> Self {
        Self { epochs: 200, loss: Loss::Auto, l2: 0.0, memory: 10, tolerance: 1e-8 }
    }

    /// The most iterations. The default is 200.
    pub fn epochs(self, epochs: usize) -> Self {
        Self { epochs, ..self }
    }

    /// What to minimise. The default is [`Loss::Auto`].
    pub fn loss(self, loss: Loss) -> Self {
        Self { loss, ..self }
    }

    /// Adds `strength / 2` times the sum of the squared weights to the mean loss; biases are
    /// spared. With cross-entropy, scikit-learn's `alpha` over the number of samples is the same
    /// penalty. The default is 0.
    #[doc(alias = "weight_decay", alias = "ridge")]
    pub fn l2(self, strength: f64) -> Self {
        Self { l2: strength, ..self }
    }

    /// How many steps the curvature is inferred from. Each takes two values for every free
    /// parameter. The default is 10.
    pub fn memory(self, steps: usize) -> Self {
        Self { memory: steps, ..self }
    }

    /// It has converged when five iterations in a row each lower what it minimises by less than
    /// this fraction. The default is 1e-8, and the float's precision is the least that has any
    /// effect.
    pub fn tolerance(self, tolerance: f64) -> Self {
        Self { tolerance, ..self }
    }

    /// Adds the penalty to `gradients`, and returns its value.
    fn penalise<T: Real>(&self, net: &Mlp<T>, gradients: &mut Gradients<T>) -> f64 {
        let layers = net.free_layers().filter(|_| self.l2 > 0.0).map(|(index, layer)| {
            let weights = &layer.parameters.padded()[..layer.inputs() * layer.parameters.stride()];
            let slopes = &mut gradients.layers[index].padded_mut()[..weights.len()];
            add_scaled(slopes, self.l2, weights);
            0.5 * self.l2 * dot(weights, weights)
        });
        layers.sum()
    }
}

impl<T: Real> Fit<T> for Lbfgs {
    fn fit_with(&mut self, net: &mut Mlp<T>, training: Training<'_, T>) -> Result<TrainingReport> {
        check::not_negative("the L2 penalty", self.l2)?;
        check::at_least_one("the memory", self.memory)?;
        check::fraction("the tolerance", self.tolerance)?;
        net.lowest_trainable()?;
        let parameters = net.free_parameters();
        let remembered = [2, self.memory.min(self.epochs), parameters.len()];
        check::fits::<T>("the memory of L-BFGS", &remembered)?;

        let mut descent = QuasiNewton::new(parameters, self.memory, self.tolerance);
        let (mut evaluator, mut gradients) = (Evaluator::default(), Gradients::zeros(net));
        training.run(net, &self.loss, self.epochs, |net, data| {
            let objective = Objective::new(net, data, &self.loss)?;
            let outcome = descent.iterate(&mut |point: &mut Point<T>| {
                net.set_free_parameters(&point.parameters);
                let samples = 0..data.len();
                point.loss =
                    evaluator.measure(net, &objective, samples, None, Some(&mut gradients))?;
                point.objective = point.loss + self.penalise(net, &mut gradients);
                point.gradient =
                    flatten(net.free_layers().map(|(index, _)| &gradients.layers[index]));
                Ok(())
            })?;
            net.set_free_parameters(descent.parameters());
            Ok(outcome)
        })
    }
}
