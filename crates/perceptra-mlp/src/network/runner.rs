//! Running a network in a hot loop.

use perceptra_core::{IntoBatch, Real, Result};

use super::{Mlp, batch};

/// A snapshot of an [`Mlp`] with the scratch to run it. It never allocates, locks or panics, not
/// even to report an error, and it stays on the calling thread.
///
/// It borrows nothing, so it can live in your own struct. Later training does not change it;
/// [`update_from`](Self::update_from) does. It picks the quickest order in which to add, so one
/// sample's outputs may differ in the last bits from a batch's, and from [`Mlp::forward`]'s.
///
/// ```
/// use perceptra_mlp::{Activation, Mlp};
///
/// let net = Mlp::<f32>::builder(3).dense(8, Activation::Tanh).dense(2, Activation::Linear).build()?;
/// let mut runner = net.runner();
/// assert_eq!(runner.forward(&[0.1, 0.2, 0.3])?.len(), 2);
/// assert!(runner.forward(&[0.1, f32::NAN, 0.3]).is_err());
///
/// let mut outputs = [0.0; 4];
/// runner.forward_batch(&[[0.1, 0.2, 0.3], [0.4, 0.5, 0.6]], &mut outputs)?;
/// # Ok::<(), perceptra_core::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Runner<T: Real> {
    net: Mlp<T>,
    plan: batch::Plan<T>,
}

impl<T: Real> Runner<T> {
    pub(super) fn new(net: Mlp<T>) -> Self {
        Self { plan: batch::Plan::new(&net, usize::MAX), net }
    }

    /// The network that it runs.
    pub fn network(&self) -> &Mlp<T> {
        &self.net
    }

    /// The outputs for one sample. If a layer overflows, they are infinite or NaN.
    #[inline]
    pub fn forward(&mut self, input: &[T]) -> Result<&[T]> {
        self.plan.forward_one(&self.net, input)
    }

    /// Writes the outputs for each sample to `outputs`, one sample after another; after an error,
    /// only some may be written. To use several threads, call [`Mlp::forward_batch`].
    ///
    /// Arrays and a [`Batch`](perceptra_core::Batch) are read in place. A list of `Vec`s or slices
    /// is first copied into one, which does allocate.
    pub fn forward_batch<'a>(
        &mut self,
        inputs: impl IntoBatch<'a, T>,
        outputs: &mut [T],
    ) -> Result<()> {
        self.plan.forward(&self.net, &inputs.into_batch()?, outputs)
    }

    /// Takes the weights and scaling of `net`, whose layers must have the same sizes. It allocates
    /// only if `net` has gained a scaling or changed an activation.
    pub fn update_from(&mut self, net: &Mlp<T>) -> Result<()> {
        net.check_shape(self.net.grids())?;
        let mut pairs = net.layers.iter().zip(&self.net.layers);
        let same_activations = pairs.all(|(new, old)| new.activation == old.activation);
        if !same_activations || (net.input_scaling.is_some() && self.net.input_scaling.is_none()) {
            self.plan = batch::Plan::new(net, usize::MAX);
        }
        self.net.clone_from(net);
        self.update_dots();
        Ok(())
    }

    /// Takes new weights, in the order of [`Mlp::parameters`].
    pub fn set_parameters(&mut self, parameters: &[T]) -> Result<()> {
        self.net.set_parameters(parameters).map(|()| self.update_dots())
    }

    fn update_dots(&mut self) {
        for (dots, layer) in self.plan.dots.iter_mut().zip(&self.net.layers) {
            dots.iter_mut().for_each(|dots| dots.update_from(layer));
        }
    }
}

/// Makes a runner without copying the weights.
impl<T: Real> From<Mlp<T>> for Runner<T> {
    fn from(net: Mlp<T>) -> Self {
        Self::new(net)
    }
}
