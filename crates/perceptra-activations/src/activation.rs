//! The choice of transfer function.

use alloc::format;
use alloc::vec::Vec;

use perceptra_core::grid::{Grid, View};
use perceptra_core::{Error, Real, Result, check};

use crate::kernels;

/// A transfer function, from a layer's net input `n` to its output.
///
/// Every built-in function turns NaN into NaN, and a finite input into a finite value and slope
/// unless the true value is out of range. At a corner, the slope is that of the flat side or, for
/// the leaky ReLU and the ELU, of the negative side.
///
/// ```
/// use perceptra_activations::Activation;
///
/// assert_eq!(Activation::Hardlims.forward(&[-0.1, 0.0])?, [-1.0, 1.0]);
/// assert_eq!(Activation::Softmax.forward(&[-10000.0, -10000.0])?, [0.5, 0.5]);
/// assert_eq!(Activation::Maxout { group: 2 }.forward(&[1.0, 3.0, 2.0, 0.0])?, [3.0, 2.0]);
/// assert_eq!("leaky_relu(0.1)".parse(), Ok(Activation::LeakyRelu { slope: 0.1 }));
/// # Ok::<(), perceptra_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Activation {
    /// 1 if `n ≥ 0`, else 0. It has no gradient to learn from.
    #[doc(alias = "step", alias = "heaviside")]
    Hardlim,
    /// 1 if `n ≥ 0`, else -1. It has no gradient to learn from.
    #[doc(alias = "sign")]
    Hardlims,
    /// `n` itself.
    #[doc(alias = "purelin", alias = "identity")]
    Linear,
    /// `n`, limited to `[0, 1]`.
    Satlin,
    /// `n`, limited to `[-1, 1]`.
    #[doc(alias = "hardtanh")]
    Satlins,
    /// `n`, limited to `[min, max]`.
    #[doc(alias = "relu6", alias = "clip")]
    Clamp {
        /// The lowest output; it may be -∞.
        min: f64,
        /// The highest output; it may be ∞.
        max: f64,
    },
    /// `1 / (1 + e^-n)`.
    #[doc(alias = "logsig", alias = "logistic")]
    Sigmoid,
    /// The hyperbolic tangent.
    #[doc(alias = "tansig")]
    Tanh,
    /// `max(0, n)`.
    #[doc(alias = "poslin")]
    Relu,
    /// `n` if it is positive, else `slope * n`.
    LeakyRelu {
        /// The slope below zero, commonly 0.01.
        slope: f64,
    },
    /// `n` if it is positive, else `alpha * (e^n - 1)`.
    Elu {
        /// How far below zero the output can go, commonly 1.
        alpha: f64,
    },
    /// `ln(1 + e^n)`.
    Softplus,
    /// `n * sigmoid(n)`.
    #[doc(alias = "swish")]
    Silu,
    /// `n * Φ(n)`, where Φ is the normal distribution function.
    Gelu,
    /// GELU's approximation `n/2 * (1 + tanh(√(2/π) * (n + 0.044715 n³)))`.
    GeluTanh,
    /// `e^n`, scaled so that the layer's outputs sum to 1.
    Softmax,
    /// The logarithm of [`Softmax`](Self::Softmax).
    LogSoftmax,
    /// 1 for the neuron with the largest net input (the first, in a tie) and 0 for the others.
    /// It has no gradient to learn from.
    #[doc(alias = "winner takes all")]
    Compet,
    /// The largest net input in each run of `group` neurons, so the layer has `neurons / group`
    /// outputs.
    Maxout {
        /// Neurons for each output; it must divide their number.
        group: usize,
    },
    /// A function of your own; see [`Activation::custom`].
    Custom(CustomActivation),
}

/// An elementwise function with its derivative, made by [`Activation::custom`].
///
/// ```
/// use perceptra_activations::Activation;
///
/// let Activation::Custom(sine) = Activation::custom("sine", f64::sin, f64::cos) else { return };
/// assert_eq!((sine.derivative)(0.0), 1.0);
/// ```
#[derive(Clone, Copy, Debug)]
pub struct CustomActivation {
    /// What summaries and errors call it. Two functions of the same name count as equal.
    pub name: &'static str,
    /// The output for a net input.
    pub function: fn(f64) -> f64,
    /// The slope at a net input.
    pub derivative: fn(f64) -> f64,
}

impl PartialEq for CustomActivation {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Activation {
    /// Your own elementwise function. It is not vectorised, and a model that uses it cannot be
    /// saved.
    ///
    /// ```
    /// use perceptra_activations::Activation;
    ///
    /// let square = Activation::custom("square", |n| n * n, |n| 2.0 * n);
    /// assert_eq!(square.forward(&[3.0])?, [9.0]);
    /// # Ok::<(), perceptra_core::Error>(())
    /// ```
    pub const fn custom(
        name: &'static str,
        function: fn(f64) -> f64,
        derivative: fn(f64) -> f64,
    ) -> Self {
        Self::Custom(CustomActivation { name, function, derivative })
    }

    /// Whether backprop can learn through it.
    pub fn is_differentiable(&self) -> bool {
        !matches!(self, Self::Hardlim | Self::Hardlims | Self::Compet)
    }

    /// Whether each output depends on one neuron alone.
    pub fn is_elementwise(&self) -> bool {
        !matches!(self, Self::Softmax | Self::LogSoftmax | Self::Compet | Self::Maxout { .. })
    }

    /// How many outputs a layer of `neurons` has. Fails if the function's settings are invalid,
    /// or do not suit that many neurons.
    pub fn outputs(&self, neurons: usize) -> Result<usize> {
        check::not_empty("a layer", neurons)?;
        // Settings must also be finite in the narrower float.
        let finite =
            |name, value: f64| check::setting(name, value, f32::of(value).is_finite(), "finite");
        match *self {
            Self::LeakyRelu { slope } => finite("the slope of a leaky ReLU", slope)?,
            Self::Elu { alpha } => finite("the alpha of an ELU", alpha)?,
            Self::Clamp { min, max }
                if !(min <= max && min < f64::INFINITY && max > f64::NEG_INFINITY) =>
            {
                return Err(Error::invalid(format!("cannot clamp to between {min} and {max}")));
            }
            Self::Maxout { group } if !neurons.is_multiple_of(group) => {
                let message =
                    format!("maxout cannot split {neurons} neurons into groups of {group}");
                return Err(Error::invalid(message));
            }
            Self::Maxout { group } => return Ok(neurons / group),
            _ => {}
        }
        Ok(neurons)
    }

    /// The outputs of a layer with these net inputs.
    pub fn forward<T: Real>(&self, net_input: &[T]) -> Result<Vec<T>> {
        let outputs = self.outputs(net_input.len())?;
        let mut values = padded_row(net_input)?;
        kernels::forward(self, values.view_mut());
        Ok(values.row(0)[..outputs].to_vec())
    }

    /// The slope of an [elementwise](Self::is_elementwise) function at each net input. A step
    /// function's is 0.
    pub fn derivative<T: Real>(&self, net_input: &[T]) -> Result<Vec<T>> {
        if !self.is_elementwise() {
            let message = format!("{self} has a Jacobian, not one slope a neuron; use `backward`");
            return Err(Error::invalid(message));
        }
        self.backward(net_input, &alloc::vec![T::ONE; net_input.len()])
    }

    /// The gradient with respect to the net input, given the gradient with respect to the output:
    /// one step of the chain rule.
    pub fn backward<T: Real>(&self, net_input: &[T], output_gradient: &[T]) -> Result<Vec<T>> {
        let outputs = self.outputs(net_input.len())?;
        check::size("values in the output gradient", outputs, output_gradient.len())?;
        let mut kept = padded_row(net_input)?;
        if kernels::slope_follows_from_output(self) {
            kernels::forward(self, kept.view_mut());
        }
        let mut gradient = kept.zeros_like();
        gradient.row_mut(0)[..outputs].copy_from_slice(output_gradient);
        kernels::backward(self, gradient.view_mut(), kept.view());
        Ok(gradient.row(0).to_vec())
    }
}

fn padded_row<T: Real>(values: &[T]) -> Result<Grid<T>> {
    Grid::from_view("the net input", View::from_flat(values, 1, values.len()))
}
