//! Single-layer learners. Each computes `n = Wp + b`; they differ in what they make of `n` and in
//! how they learn.
//!
//! | | gives | learns by |
//! |---|---|---|
//! | [`Perceptron`] | `hardlim(n)` for each neuron | the perceptron rule |
//! | [`PerceptronClassifier`] | the class with the largest `n` | the multiclass rule |
//! | [`KernelPerceptron`] | a class, with a curved boundary | the same rule on similarities |
//! | [`Adaline`] | `n` | LMS or normalised LMS |
//! | [`LinearModel`] | `n` | least squares, in closed form |

#![no_std]

extern crate alloc;

mod adaline;
mod boundary;
mod classifier;
mod kernel_perceptron;
mod kernels;
mod least_squares;
mod linear;
mod lms;
mod perceptron;
mod rule;
mod schedule;
mod standardiser;

pub use adaline::{AdalineBuilder, AdalineReport};
pub use least_squares::{LeastSquaresReport, LinearModelBuilder};
pub use prelude::*;
pub use rule::{PerceptronBuilder, PerceptronReport};

// What this crate's API mentions, so that it can be a project's only dependency.
pub use perceptra_activations::Activation;
pub use perceptra_core::{Batch, Error, IntoBatch, IntoSignal, Real, Result, StopReason, nalgebra};

/// The names that most programs need.
pub mod prelude {
    pub use crate::adaline::Adaline;
    pub use crate::boundary::DecisionBoundary;
    pub use crate::classifier::PerceptronClassifier;
    pub use crate::kernel_perceptron::KernelPerceptron;
    pub use crate::kernels::PerceptronKernel;
    pub use crate::linear::LinearModel;
    pub use crate::lms::LmsRule;
    pub use crate::perceptron::Perceptron;
    pub use crate::rule::PerceptronVariant;
}
