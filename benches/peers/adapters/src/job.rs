//! The weights and inputs that every library is given.

/// Adam's learning rate. Its other settings are the usual 0.9, 0.999 and 1e-8.
pub const RATE: f64 = 0.001;

/// An activation function.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Function {
    Linear,
    Relu,
    Tanh,
    Sigmoid,
    /// The exact one, by the error function.
    Gelu,
    Softmax,
}

/// A fully connected layer.
#[derive(Clone, Debug)]
pub struct Layer {
    /// For each input, its weight to each neuron.
    pub weights: Vec<f32>,
    pub bias: Vec<f32>,
    pub function: Function,
}

impl Layer {
    pub fn inputs(&self) -> usize {
        self.weights.len() / self.neurons()
    }

    pub fn neurons(&self) -> usize {
        self.bias.len()
    }

    /// For each neuron, its weight from each input.
    pub(crate) fn weights_by_neuron(&self) -> Vec<f32> {
        let column = |neuron| self.weights.iter().skip(neuron).step_by(self.neurons());
        (0..self.neurons()).flat_map(column).copied().collect()
    }
}

/// A network, and the batches that it is given in turn.
#[derive(Clone, Debug)]
pub struct Job {
    pub layers: Vec<Layer>,
    /// Samples in each batch.
    pub samples: usize,
    /// Each batch holds one sample after another.
    pub batches: Vec<Vec<f32>>,
    /// For each batch, the class of each sample.
    pub classes: Vec<Vec<usize>>,
}

impl Job {
    pub fn inputs(&self) -> usize {
        self.layers[0].inputs()
    }

    pub fn outputs(&self) -> usize {
        self.layers[self.layers.len() - 1].neurons()
    }

    pub(crate) fn input_shape(&self) -> [usize; 2] {
        [self.samples, self.inputs()]
    }
}
