//! The rule that chooses networks and their training from the size and shape of the data.

use alloc::vec;
use alloc::vec::Vec;
use core::fmt;

use perceptra_core::nalgebra::ComplexField;
use perceptra_core::{Result, check};
use perceptra_mlp::Activation;

/// How a network is trained.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Method {
    /// Mini-batches, with a rate that falls along a cosine.
    AdamW,
}

/// The size, trainer and regularisation of one network.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Recipe {
    /// The neurons in each hidden layer.
    pub hidden: Vec<usize>,
    /// Their transfer function.
    pub activation: Activation,
    /// The trainer.
    pub method: Method,
    /// Passes over the data.
    pub epochs: usize,
    /// The first learning rate.
    pub rate: f64,
    /// Samples in each step.
    pub batch_size: usize,
    /// How hard weights are pulled towards 0.
    pub weight_decay: f64,
    /// The deviation of the noise added to each scaled input.
    pub input_noise: f64,
    /// The chance that a hidden output is dropped.
    pub dropout: f64,
    /// The part of each label's target that is spread over all classes.
    pub label_smoothing: f64,
}

/// The choices that the caller has made.
#[derive(Clone, Debug, Default)]
pub(super) struct Overrides {
    pub(super) hidden: Option<Vec<usize>>,
    pub(super) activation: Option<Activation>,
    pub(super) method: Option<Method>,
    pub(super) networks: Option<usize>,
    pub(super) epochs: Option<usize>,
    pub(super) rate: Option<f64>,
    pub(super) batch_size: Option<usize>,
    pub(super) weight_decay: Option<f64>,
    pub(super) input_noise: Option<f64>,
    pub(super) dropout: Option<f64>,
    pub(super) label_smoothing: Option<f64>,
}

/// All that the rule knows of the data.
#[derive(Clone, Copy, Debug)]
pub(super) struct Shape {
    pub(super) rows: usize,
    pub(super) inputs: usize,
    pub(super) outputs: usize,
    pub(super) classifies: bool,
}

pub(super) fn recipes(shape: Shape, given: &Overrides) -> Result<Vec<Recipe>> {
    let (rows, inputs) = (shape.rows as f64, shape.inputs as f64);
    let networks = given.networks.unwrap_or(if shape.rows <= 5000 { 3 } else { 1 });
    check::setting("networks", networks as f64, (1..=1000).contains(&networks), "from 1 to 1,000")?;
    let batch_size = given.batch_size.unwrap_or((shape.rows / 50).clamp(32, 256));
    let steps = shape.rows.div_ceil(batch_size.max(1));
    let width = 64.max(shape.outputs);
    let recipe = Recipe {
        hidden: given.hidden.clone().unwrap_or_else(|| vec![width; 2]),
        activation: given.activation.unwrap_or(Activation::Relu),
        method: given.method.unwrap_or(Method::AdamW),
        epochs: given.epochs.unwrap_or(60.min(40_000 / steps).max(300 / steps).max(5)),
        rate: given.rate.unwrap_or(0.01),
        batch_size,
        weight_decay: given.weight_decay.unwrap_or(0.05),
        input_noise: given.input_noise.unwrap_or(0.4 * ComplexField::powf(rows, -2.0 / inputs)),
        dropout: given.dropout.unwrap_or(0.0),
        label_smoothing: given.label_smoothing.unwrap_or(if shape.classifies { 0.01 } else { 0.0 }),
    };
    Ok(vec![recipe; networks])
}

impl fmt::Display for Recipe {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { hidden, activation, method, epochs, .. } = self;
        write!(f, "{hidden:?} {activation}, {method:?}, {epochs} epochs")
    }
}
