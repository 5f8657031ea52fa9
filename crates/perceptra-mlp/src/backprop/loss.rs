//! The choice of loss.

use alloc::boxed::Box;
use core::fmt::Debug;

/// How wrong an output is. A batch's loss is the **mean** over its samples, as in PyTorch.
///
/// The two cross-entropies are computed from logits, so they stay accurate when the network is
/// very sure. The last layer may give logits (`Linear`) or probabilities (`Sigmoid` for binary,
/// `Softmax` or `LogSoftmax` for softmax): the function is applied exactly once either way. Any
/// other activation's outputs are taken as logits.
///
/// ```
/// use perceptra_mlp::{Activation, Dense, Loss, Mlp};
///
/// let net = Mlp::from(Dense::from_rows(&[[1.0]], &[0.0], Activation::Linear)?);
/// assert_eq!(net.loss(&[[3.0]], &[[0.0]], &Loss::Squared)?, 9.0);
/// assert_eq!(net.loss(&[[3.0]], &[[0.0]], &Loss::Huber { delta: 1.0 })?, 2.5);
/// # Ok::<(), perceptra_core::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub enum Loss {
    /// Cross-entropy if the targets are classes (binary for one output or sigmoid outputs) or the
    /// network ends in a softmax; otherwise [`Squared`](Self::Squared).
    #[default]
    Auto,
    /// The mean over the outputs of `e²`, where `e` is the output minus the target.
    #[doc(alias = "mse")]
    Squared,
    /// The mean over the outputs of `|e|`.
    #[doc(alias = "mae", alias = "l1")]
    Absolute,
    /// The mean over the outputs of `e²/2` for small errors, and of a straight line beyond.
    Huber {
        /// The error at which the parabola turns into a line.
        delta: f64,
    },
    /// The mean over the outputs of `-t ln p - (1 - t) ln(1 - p)`, for targets from 0 to 1.
    BinaryCrossEntropy,
    /// The sum over the outputs of `-t ln p`, for classes or for targets that sum to 1.
    SoftmaxCrossEntropy,
    /// A loss of your own; see [`Loss::custom`].
    Custom(Box<dyn CustomLoss>),
}

impl Loss {
    /// Your own loss.
    pub fn custom(loss: impl CustomLoss + 'static) -> Self {
        Self::Custom(Box::new(loss))
    }
}

/// A loss of your own. The type must also be `Clone`.
///
/// ```
/// use perceptra_mlp::{Activation, CustomLoss, Loss, Mlp, check_gradients};
///
/// /// Makes a network predict this quantile of the target.
/// #[derive(Clone, Debug)]
/// struct Pinball(f64);
///
/// impl CustomLoss for Pinball {
///     fn evaluate(&self, output: &[f64], target: &[f64], gradient: &mut [f64]) -> f64 {
///         let error = output[0] - target[0];
///         gradient[0] = if error > 0.0 { 1.0 - self.0 } else { -self.0 };
///         gradient[0] * error
///     }
/// }
///
/// let net = Mlp::<f64>::builder(1).dense(1, Activation::Tanh).build()?;
/// let check = check_gradients(&net, &[[0.5]], &[[2.0]], &Loss::custom(Pinball(0.9)))?;
/// assert!(check.passed());
/// # Ok::<(), perceptra_core::Error>(())
/// ```
pub trait CustomLoss: CloneLoss + Debug + Send + Sync {
    /// Returns the loss of one sample, and writes its slope with respect to each output to
    /// `gradient`, which starts as zeros. `output` is what the last activation gave; if the
    /// network scales its outputs, `target` is in those same units.
    fn evaluate(&self, output: &[f64], target: &[f64], gradient: &mut [f64]) -> f64;
}

/// Lets a boxed loss be cloned; every `Clone` loss has it.
pub trait CloneLoss {
    /// A boxed copy.
    fn clone_loss(&self) -> Box<dyn CustomLoss>;
}

impl<L: CustomLoss + Clone + 'static> CloneLoss for L {
    fn clone_loss(&self) -> Box<dyn CustomLoss> {
        Box::new(self.clone())
    }
}

impl Clone for Box<dyn CustomLoss> {
    fn clone(&self) -> Self {
        (**self).clone_loss()
    }
}
