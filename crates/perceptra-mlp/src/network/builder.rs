//! Networks of random weights.

use alloc::vec::Vec;
use core::marker::PhantomData;

use perceptra_activations::Activation;
use perceptra_core::grid::Grid;
use perceptra_core::random::{self, Generator};
use perceptra_core::{Real, Result, check};

use super::{Dense, Mlp};

/// Lays out an [`Mlp`] and draws its first weights.
///
/// Biases start at zero. Weights are uniform, with the variance that keeps signals level from
/// layer to layer: He's `2 / inputs` before ReLU and its relatives, which discard half of their
/// input, and Glorot's `2 / (inputs + neurons)` before anything else.
///
/// ```
/// use perceptra_mlp::{Activation, Mlp};
///
/// let net = Mlp::<f32>::builder(784)
///     .dense(128, Activation::Relu)
///     .dense(10, Activation::Softmax)
///     .seed(1)
///     .build()?;
/// assert_eq!(net.parameter_count(), 101_770);
/// # Ok::<(), perceptra_core::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct MlpBuilder<T> {
    inputs: usize,
    layers: Vec<(usize, Activation)>,
    seed: u64,
    float: PhantomData<T>,
}

impl<T: Real> MlpBuilder<T> {
    pub(super) fn new(inputs: usize) -> Self {
        Self { inputs, layers: Vec::new(), seed: 0, float: PhantomData }
    }

    /// Adds a layer.
    pub fn dense(mut self, neurons: usize, activation: Activation) -> Self {
        self.layers.push((neurons, activation));
        self
    }

    /// Chooses the random weights. The default is 0.
    pub fn seed(mut self, seed: u64) -> Self {
        self.seed = seed;
        self
    }

    /// The network, unless a size is zero or the weights would take more than 4 GiB.
    pub fn build(self) -> Result<Mlp<T>> {
        let (mut inputs, mut total) = (self.inputs, 0_usize);
        let mut shapes = Vec::new();
        for (neurons, activation) in self.layers {
            let size = inputs.saturating_add(1).saturating_mul(Grid::<T>::stride_for(neurons));
            total = check::fits::<T>("the network", &[total.saturating_add(size)])?;
            shapes.push((inputs, neurons, activation));
            inputs = activation.outputs(neurons)?;
        }
        let mut generator = random::seeded(self.seed);
        let layers = shapes.into_iter().map(|(inputs, neurons, activation)| {
            Dense::zeros(inputs, neurons, activation).map(|layer| randomise(layer, &mut generator))
        });
        Mlp::from_layers(layers.collect::<Result<Vec<_>>>()?)
    }
}

fn randomise<T: Real>(mut layer: Dense<T>, generator: &mut Generator) -> Dense<T> {
    use Activation::{Elu, Gelu, GeluTanh, LeakyRelu, Relu, Silu, Softplus};
    let (inputs, neurons) = (layer.inputs() as f64, layer.neurons() as f64);
    let variance = match layer.activation {
        Relu | Elu { .. } | Softplus | Silu | Gelu | GeluTanh => 2.0 / inputs,
        LeakyRelu { slope } => 2.0 / ((1.0 + slope * slope) * inputs),
        _ => 2.0 / (inputs + neurons),
    };
    let limit = T::of(3.0 * variance).sqrt().as_f64();
    for input in 0..layer.inputs() {
        layer.parameters.row_mut(input).fill_with(|| random::uniform(generator, -limit, limit));
    }
    layer
}
