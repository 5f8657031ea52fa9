//! The settings of each optimizer. Formulas and defaults are PyTorch's.

use perceptra_core::{Real, Result, check};

/// The settings of any optimizer: what [`Sgd`], [`RmsProp`], [`Adam`] and [`AdamW`] convert into.
///
/// ```
/// use perceptra_mlp::{Adam, Sgd, UpdateRule};
///
/// let candidates: [UpdateRule; 2] = [Sgd::new(0.1).into(), Adam::new(0.001).into()];
/// assert_eq!(candidates[1].rate(), 0.001);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct UpdateRule {
    pub(super) method: Method,
    pub(super) rate: f64,
    /// How much of the running mean of the gradient is kept at each step.
    pub(super) momentum: f64,
    /// The same, for the running mean of its square.
    pub(super) smoothing: f64,
    pub(super) epsilon: f64,
    pub(super) weight_decay: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Method {
    Sgd,
    Nesterov,
    RmsProp,
    Adam,
    AdamW,
}

impl UpdateRule {
    const fn new(
        method: Method,
        rate: f64,
        momentum: f64,
        smoothing: f64,
        weight_decay: f64,
    ) -> Self {
        Self { method, rate, momentum, smoothing, epsilon: 1e-8, weight_decay }
    }

    /// The learning rate.
    pub fn rate(&self) -> f64 {
        self.rate
    }

    pub(super) fn check<T: Real>(&self) -> Result<()> {
        check::not_negative("the learning rate", self.rate)?;
        check::fraction("the momentum (Adam's first beta)", self.momentum)?;
        check::fraction("the smoothing (Adam's second beta)", self.smoothing)?;
        check::not_negative("the weight decay", self.weight_decay)?;
        check::setting(
            "epsilon",
            self.epsilon,
            T::of(self.epsilon) >= T::MIN_POSITIVE,
            "finite and above 0",
        )
    }
}

/// Defines a public face of [`UpdateRule`] that offers only the settings that its method has.
macro_rules! rule {
    (
        $(#[$doc:meta])* $name:ident = new($($default:expr),*);
        $($(#[$setter_doc:meta])* fn $setter:ident($($field:ident),*);)*
    ) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq)]
        #[must_use]
        pub struct $name(UpdateRule);

        impl $name {
            /// The defaults, with this learning rate.
            pub const fn new(rate: f64) -> Self {
                Self(UpdateRule::new(Method::$name, rate, $($default),*))
            }

            /// Pulls every weight and bias towards zero.
            pub const fn weight_decay(self, weight_decay: f64) -> Self {
                Self(UpdateRule { weight_decay, ..self.0 })
            }

            $(
                $(#[$setter_doc])*
                pub const fn $setter(self, $($field: f64),*) -> Self {
                    Self(UpdateRule { $($field,)* ..self.0 })
                }
            )*
        }

        impl From<$name> for UpdateRule {
            fn from(rule: $name) -> Self {
                rule.0
            }
        }
    };
}

rule! {
    /// Gradient descent: `v = momentum * v + g`, then `w -= rate * v`. Weight decay adds
    /// `decay * w` to the gradient `g`.
    ///
    /// ```
    /// use perceptra_mlp::{Sgd, Trainer};
    ///
    /// let trainer = Trainer::<f32>::new(Sgd::new(0.1).nesterov(0.9).weight_decay(1e-4));
    /// ```
    #[doc(alias = "traingd", alias = "traingdm")]
    Sgd = new(0.0, 0.0, 0.0);
    /// How much of its velocity each step keeps. The default is 0.
    fn momentum(momentum);
}

impl Sgd {
    /// Momentum that looks a step ahead: `w -= rate * (g + momentum * v)`.
    pub const fn nesterov(self, momentum: f64) -> Self {
        Self(UpdateRule { method: Method::Nesterov, momentum, ..self.0 })
    }
}

rule! {
    /// Gradient descent with each slope divided by the root of its running mean square. Weight
    /// decay adds `decay * w` to the gradient.
    ///
    /// ```
    /// use perceptra_mlp::{RmsProp, Trainer};
    ///
    /// let trainer = Trainer::<f32>::new(RmsProp::new(0.01).smoothing(0.9));
    /// ```
    RmsProp = new(0.0, 0.99, 0.0);
    /// How much of the mean square each step keeps (PyTorch's `alpha`). The default is 0.99.
    fn smoothing(smoothing);
    /// How much of its velocity each step keeps. The default is 0.
    fn momentum(momentum);
    /// What is added to the root before dividing. The default is 1e-8.
    fn epsilon(epsilon);
}

rule! {
    /// The running mean of the gradient over the root of its running mean square, each corrected
    /// for having started at zero. Weight decay adds `decay * w` to the gradient.
    ///
    /// ```
    /// use perceptra_mlp::{Adam, Trainer};
    ///
    /// let trainer = Trainer::<f32>::new(Adam::new(0.001).betas(0.9, 0.99));
    /// ```
    Adam = new(0.9, 0.999, 0.0);
    /// How much of the mean and of the mean square each step keeps: 0.9 and 0.999 by default.
    fn betas(momentum, smoothing);
    /// What is added to the root before dividing. The default is 1e-8.
    fn epsilon(epsilon);
}

rule! {
    /// [`Adam`] with weight decay kept out of the running means: each step first multiplies the
    /// weights by `1 - rate * decay`. The decay is 0.01 by default.
    ///
    /// ```
    /// use perceptra_mlp::{AdamW, Trainer};
    ///
    /// let trainer = Trainer::<f32>::new(AdamW::new(0.003).weight_decay(0.05));
    /// ```
    AdamW = new(0.9, 0.999, 0.01);
    /// How much of the mean and of the mean square each step keeps: 0.9 and 0.999 by default.
    fn betas(momentum, smoothing);
    /// What is added to the root before dividing. The default is 1e-8.
    fn epsilon(epsilon);
}
