//! How one network is made.

use alloc::string::ToString;
use alloc::vec::Vec;
use core::fmt;

use perceptra_mlp::Activation;

/// How a network is trained.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Method {
    /// Mini-batches, with a rate that falls along a cosine.
    AdamW,
    /// Levenberg-Marquardt with Bayesian regularisation, for a small regressor.
    #[doc(alias = "trainbr")]
    Bayesian,
    /// Levenberg-Marquardt with no regularisation, for a small regressor.
    #[doc(alias = "trainlm")]
    LevenbergMarquardt,
    /// L-BFGS with an L2 penalty.
    Lbfgs,
}

/// The size, trainer and regularisation of one network. Settings that its method does not have
/// are 0.
///
/// ```
/// use perceptra_tabular::{Classifier, Method};
///
/// let logistic = Classifier::<f32>::builder().hidden([]);
/// let (_, report) = logistic.fit(&[[0.0], [1.0]], &[false, true])?;
/// assert_eq!(report.networks[0].recipe.method, Method::Lbfgs);
/// # Ok::<(), perceptra_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Recipe {
    /// The neurons in each hidden layer.
    pub hidden: Vec<usize>,
    /// Their transfer function.
    pub activation: Activation,
    /// The trainer.
    pub method: Method,
    /// Passes over the data or, for a full-batch method, the most iterations.
    pub epochs: usize,
    /// AdamW's first learning rate.
    pub rate: f64,
    /// Samples in each step of AdamW.
    pub batch_size: usize,
    /// AdamW's weight decay, or the L2 penalty of L-BFGS.
    pub weight_decay: f64,
    /// How hard inputs that do not help are pushed out (a group lasso). An input stays if its
    /// gradient is about this many standard errors from 0.
    pub selection: f64,
    /// The deviation of the noise that is added to each scaled input.
    pub input_noise: f64,
    /// The chance that a hidden output is dropped.
    pub dropout: f64,
    /// The part of each label's target that is spread over all classes.
    pub label_smoothing: f64,
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::AdamW => "AdamW",
            Self::Bayesian => "Bayesian Levenberg-Marquardt",
            Self::LevenbergMarquardt => "Levenberg-Marquardt",
            Self::Lbfgs => "L-BFGS",
        })
    }
}

impl fmt::Display for Recipe {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let layers: Vec<_> = self.hidden.iter().map(usize::to_string).collect();
        match layers.is_empty() {
            true => f.write_str("no hidden layer")?,
            false => write!(f, "{} {}", layers.join("-"), self.activation)?,
        }
        write!(f, "; {}, {} epochs", self.method, self.epochs)?;
        let settings = [
            ("rate", self.rate),
            ("batch", self.batch_size as f64),
            ("decay", self.weight_decay),
            ("selection", self.selection),
            ("noise", self.input_noise),
            ("dropout", self.dropout),
            ("smoothing", self.label_smoothing),
        ];
        settings.into_iter().try_for_each(|(name, value)| match value {
            0.0 => Ok(()),
            ..0.001 => write!(f, ", {name} {value:.0e}"),
            _ => write!(f, ", {name} {}", (value * 1e3 + 0.5) as u64 as f64 / 1e3),
        })
    }
}
