//! Transfer functions: the `f` in `a = f(Wp + b)`, each beside its derivative.
//!
//! ```
//! use perceptra_activations::Activation;
//!
//! assert_eq!(Activation::Relu.forward(&[-1.0, 2.0])?, [0.0, 2.0]);
//! assert_eq!(Activation::Relu.derivative(&[-1.0, 2.0])?, [0.0, 1.0]);
//! # Ok::<(), perceptra_core::Error>(())
//! ```

#![no_std]

extern crate alloc;

mod activation;
mod competitive;
mod elementwise;
mod normal;
mod softmax;
mod text;

// Shared with the other Perceptra crates, which pin this one's exact version. Not for users.
#[doc(hidden)]
pub mod kernels;

pub use activation::{Activation, CustomActivation};

// What this crate's API mentions, so that it can be a project's only dependency.
pub use perceptra_core::{Error, Real, Result};

/// The names that most programs need.
pub mod prelude {
    pub use crate::Activation;
}
