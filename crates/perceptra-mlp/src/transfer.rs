//! Reusing what a network has learnt, and looking at its hidden layers.

use alloc::vec;
use alloc::vec::Vec;

use perceptra_core::grid::View;
use perceptra_core::{Error, IntoBatch, Real, Result, check};

use crate::backprop::Tape;
use crate::{Activation, Mlp};

/// Samples that [`Mlp::sparsity`] runs at a time.
const CHUNK_ROWS: usize = 128;

/// How much of one ReLU layer is silent; from [`Mlp::sparsity`].
///
/// ```
/// use perceptra_mlp::{Activation, Dense, Mlp};
///
/// let net = Mlp::from(Dense::from_rows(&[[1.0], [1.0]], &[0.0, -9.0], Activation::Relu)?);
/// let sparsity = net.sparsity(&[[-1.0], [1.0]])?[0];
/// assert_eq!((sparsity.zero_fraction, sparsity.dead_neurons), (0.75, 1));
/// # Ok::<(), perceptra_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sparsity {
    /// The layer's index.
    pub layer: usize,
    /// The part of its outputs that are zero, over all samples.
    pub zero_fraction: f64,
    /// Neurons that are zero for every sample. No gradient reaches them from these samples.
    pub dead_neurons: usize,
}

impl<T: Real> Mlp<T> {
    /// A copy that ends at this layer, and so gives the features that it has learnt. It keeps the
    /// input scaling, and has no output scaling.
    ///
    /// ```
    /// use perceptra_mlp::{Activation, Mlp};
    ///
    /// let net = Mlp::<f32>::builder(2).dense(5, Activation::Tanh).dense(1, Activation::Linear).build()?;
    /// let features = net.up_to_layer(0)?.forward_batch(&[[0.0, 1.0], [1.0, 1.0]])?;
    /// assert_eq!(features.width(), 5);
    /// # Ok::<(), perceptra_core::Error>(())
    /// ```
    #[doc(alias = "features", alias = "embedding", alias = "truncate")]
    pub fn up_to_layer(&self, layer: usize) -> Result<Self> {
        check::index("layer", layer, self.layers.len())?;
        Ok(Self {
            layers: self.layers[..=layer].to_vec(),
            input_scaling: self.input_scaling.clone(),
            output_scaling: None,
        })
    }

    /// Puts a layer of random weights, which is not frozen, in place of the last. Any output
    /// scaling belonged to the old task, and is removed. Train on with a new trainer.
    ///
    /// ```
    /// use perceptra_mlp::{Activation, Mlp};
    ///
    /// let mut net = Mlp::<f32>::builder(64).dense(32, Activation::Relu).dense(10, Activation::Softmax).build()?;
    /// net.replace_head(3, Activation::Softmax, 7)?;
    /// net.freeze(..1)?; // Training now changes only the new head.
    /// assert_eq!(net.outputs(), 3);
    /// # Ok::<(), perceptra_core::Error>(())
    /// ```
    #[doc(alias = "transfer_learning", alias = "fine_tune")]
    pub fn replace_head(
        &mut self,
        neurons: usize,
        activation: Activation,
        seed: u64,
    ) -> Result<()> {
        let head = Self::builder(self.last_layer().inputs()).dense(neurons, activation);
        let head = head.seed(seed).build()?;
        self.layers.pop();
        self.layers.extend(head.layers);
        self.output_scaling = None;
        Ok(())
    }

    /// How sparse each ReLU layer is on these samples.
    pub fn sparsity<'a>(&self, inputs: impl IntoBatch<'a, T>) -> Result<Vec<Sparsity>> {
        let inputs = inputs.into_batch()?;
        inputs.check("the inputs", self.inputs())?;
        // For each neuron of each ReLU layer, how many samples it is zero for.
        let layers = self.layers.iter().enumerate();
        let mut zeros: Vec<_> = layers
            .filter(|(_, layer)| layer.activation == Activation::Relu)
            .map(|(index, layer)| (index, vec![0_usize; layer.neurons()]))
            .collect();
        let mut tape = Tape::default();
        for chunk in inputs.as_flat().chunks(CHUNK_ROWS.saturating_mul(self.inputs())) {
            let rows = chunk.len() / self.inputs();
            tape.prepare(self, rows, false)?;
            tape.input_mut().copy_from(View::from_flat(chunk, rows, self.inputs()));
            tape.forward(self, false, None);
            for (layer, counts) in &mut zeros {
                for outputs in tape.layer_input(self, *layer + 1).iter() {
                    if !check::all_finite(outputs) {
                        return Err(Error::invalid(alloc::format!("layer {layer} overflows")));
                    }
                    for (count, &output) in counts.iter_mut().zip(outputs) {
                        *count += usize::from(output == T::ZERO);
                    }
                }
            }
        }
        let summaries = zeros.into_iter().map(|(layer, counts)| Sparsity {
            layer,
            zero_fraction: counts.iter().map(|&count| count as f64).sum::<f64>()
                / (counts.len() as f64 * inputs.len() as f64),
            dead_neurons: counts.iter().filter(|&&count| count == inputs.len()).count(),
        });
        Ok(summaries.collect())
    }
}
