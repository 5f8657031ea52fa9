//! Steps folded into a network.
//!
//! Arithmetic before the first layer and after the last becomes the network's scaling, which keeps
//! its precision on data far from zero. Between layers, it is folded into the weights.

use alloc::vec;
use alloc::vec::Vec;

use perceptra_core::grid::Grid;
use perceptra_core::{Error, Real, Result};
use perceptra_mlp::{Activation, Dense, Mlp};

use super::Storage;
use super::graph::Node;
use super::operators::Step;
use super::scaling::{Adjustment, Run};
use super::weights::Weights;

/// The network that takes this many inputs through these steps.
pub(super) fn network<T: Real>(
    inputs: usize,
    steps: Vec<(Node<'_>, Step<T>)>,
    storage: &Storage,
) -> Result<Mlp<T>> {
    let is_layer = |(_, step): &(_, _)| matches!(step, Step::Weights(_) | Step::Activate(_));
    let last_layer = steps.iter().rposition(is_layer);
    let mut assembly = Assembly {
        storage,
        width: inputs,
        input: None,
        layers: Vec::new(),
        open: None,
        pending: None,
    };
    for (index, (node, step)) in steps.into_iter().enumerate() {
        let at_end = last_layer.is_none_or(|last| index > last);
        assembly.push(step, at_end).map_err(|error| node.blame(error))?;
    }
    assembly.finish()
}

struct Assembly<'a, T: Real> {
    storage: &'a Storage,
    /// The values in a sample, after the steps so far.
    width: usize,
    input: Option<Run>,
    layers: Vec<Dense<T>>,
    /// The newest layer, while it has no activation.
    open: Option<Linear<T>>,
    /// The arithmetic since the newest layer.
    pending: Option<Run>,
}

struct Linear<T: Real> {
    weights: Weights<T>,
    bias: Vec<f64>,
}

impl<T: Real> Assembly<'_, T> {
    /// Takes the next step; `at_end` if no weights or activation come after it.
    fn push(&mut self, step: Step<T>, at_end: bool) -> Result<()> {
        match step {
            Step::Weights(weights) => {
                self.close(Activation::Linear)?;
                self.open(weights);
                Ok(())
            }
            Step::Activate(activation) => self.activate(activation),
            Step::Adjust(how, constants) => self.adjust(how, &constants, at_end),
            Step::Clip(min, max) => {
                let follows_weights = self.open.is_some() && self.pending.is_none();
                let limits_inputs = self.at_start()
                    && self.input.as_ref().is_none_or(|input| input.keeps_limits::<T>(min, max));
                if limits_inputs || at_end && !follows_weights {
                    self.adjust(Adjustment::AtLeast, &vec![min; self.width], at_end)?;
                    return self.adjust(Adjustment::AtMost, &vec![max; self.width], at_end);
                }
                self.activate(match (min, max) {
                    (0.0, 1.0) => Activation::Satlin,
                    (-1.0, 1.0) => Activation::Satlins,
                    _ => Activation::Clamp { min, max },
                })
            }
        }
    }

    fn at_start(&self) -> bool {
        self.layers.is_empty() && self.open.is_none() && self.pending.is_none()
    }

    fn adjust(&mut self, how: Adjustment, constants: &[f64], at_end: bool) -> Result<()> {
        how.check(constants)?;
        let fresh = || Run::new(constants.len());
        if self.at_start() && self.input.get_or_insert_with(fresh).push_input::<T>(how, constants) {
            return Ok(());
        }
        match (how, &mut self.open, &self.pending) {
            (Adjustment::Add, Some(open), None) => {
                open.bias.iter_mut().zip(constants).for_each(|(bias, constant)| *bias += constant);
            }
            _ if how.is_limit() && !at_end => return self.limit_between_layers(how, constants),
            _ => self.pending.get_or_insert_with(fresh).push(how, constants),
        }
        Ok(())
    }

    fn limit_between_layers(&mut self, how: Adjustment, limits: &[f64]) -> Result<()> {
        let limit = limits[0];
        if limits.iter().any(|&other| other != limit) {
            return Err(Error::format(
                "between layers, or after a large shift, every value must have the same limit",
            ));
        }
        self.activate(match how {
            Adjustment::AtLeast => Activation::Clamp { min: limit, max: f64::INFINITY },
            _ => Activation::Clamp { min: f64::NEG_INFINITY, max: limit },
        })
    }

    /// Starts a layer, which takes over the pending arithmetic on its inputs.
    fn open(&mut self, mut weights: Weights<T>) {
        let mut bias = vec![0.0; weights.neurons];
        if let (Some(input), Some(run), []) = (&mut self.input, &mut self.pending, &*self.layers) {
            input.take_offsets::<T>(run);
        }
        if let Some(Run(units)) = self.pending.take() {
            weights.apply(|neuron, input, weight| {
                bias[neuron] += weight * units[input].offset;
                weight * units[input].scale
            });
        }
        self.width = weights.neurons;
        self.open = Some(Linear { weights, bias });
    }

    /// Opens a layer that passes its inputs on, for an activation that has no weights before it.
    fn open_identity(&mut self) -> Result<()> {
        self.storage.spend(self.width.saturating_mul(self.width))?;
        self.open(Weights::identity(self.width));
        Ok(())
    }

    fn activate(&mut self, activation: Activation) -> Result<()> {
        if self.open.is_none() {
            self.open_identity()?;
        }
        if let (Some(Linear { weights, bias }), Some(run)) = (&mut self.open, self.pending.take()) {
            weights.apply(|neuron, _, weight| weight * run.0[neuron].scale);
            for (bias, units) in bias.iter_mut().zip(run.0) {
                *bias = *bias * units.scale + units.offset;
            }
        }
        self.close(activation)
    }

    /// Ends the open layer, if there is one.
    fn close(&mut self, activation: Activation) -> Result<()> {
        let Some(Linear { weights, bias }) = self.open.take() else { return Ok(()) };
        // A layer pads its rows, so a narrow one takes much more room than its weights did.
        let padding = Grid::<T>::stride_for(weights.neurons) - weights.neurons;
        self.storage.spend(padding.saturating_mul(weights.inputs + 1))?;
        let layer = weights.into_layer(bias.into_iter().map(T::of).collect(), activation)?;
        self.width = layer.outputs();
        self.layers.push(layer);
        Ok(())
    }

    fn finish(mut self) -> Result<Mlp<T>> {
        let output = self.pending.take();
        if self.at_start() {
            self.open_identity()?;
        }
        self.close(Activation::Linear)?;
        let mut net = Mlp::from_layers(self.layers)?;
        net.set_input_scaling(self.input.map(Run::into_scaling).transpose()?)?;
        net.set_output_scaling(output.map(Run::into_scaling).transpose()?)?;
        Ok(net)
    }
}
