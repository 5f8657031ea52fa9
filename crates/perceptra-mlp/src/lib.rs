//! Dense layers and multilayer perceptrons: build, train and run them on SIMD kernels.
//!
//! ```
//! use perceptra_mlp::prelude::*;
//!
//! let inputs = [[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]];
//! let targets = [[0.0], [1.0], [1.0], [0.0]];
//! let mut net = Mlp::<f32>::builder(2)
//!     .dense(4, Activation::Tanh)
//!     .dense(1, Activation::Linear)
//!     .seed(7)
//!     .build()?;
//! Trainer::new(Adam::new(0.05)).epochs(500).fit(&mut net, &inputs, &targets)?;
//!
//! let mut runner = net.runner();
//! assert!(runner.forward(&[1.0, 0.0])?[0] > 0.9);
//! # Ok::<(), perceptra_core::Error>(())
//! ```

#![no_std]

extern crate alloc;

mod backprop;
mod full_batch;
mod network;
mod towers;
mod training;
mod transfer;

pub use backprop::{
    Backprop, CustomLoss, GradientCheck, Gradients, IntoTargets, Loss, Targets, check_gradients,
};
pub use full_batch::{Evidence, Lbfgs, LevenbergMarquardt};
// For the other Perceptra crates, which pin this one's exact version. Not for users.
#[doc(hidden)]
pub use full_batch::{LeastSquares, NormalEquations, ParameterJacobian};
pub use network::{Dense, LayerTrace, Mlp, MlpBuilder, Runner, Scaling};
pub use perceptra_activations::Activation;
pub use training::{
    Adam, AdamW, Checkpoint, Epoch, Fit, Optimizer, RmsProp, Schedule, Sgd, Trainer, Training,
    TrainingReport, UpdateRule,
};
pub use transfer::Sparsity;

// What this crate's API mentions, so that it can be a project's only dependency.
pub use perceptra_core::{Batch, Error, IntoBatch, Real, Result, StopReason, nalgebra};

/// The names that most programs need.
pub mod prelude {
    pub use crate::{
        Activation, Adam, AdamW, Backprop, Checkpoint, Dense, Fit, Gradients, Lbfgs,
        LevenbergMarquardt, Loss, Mlp, Optimizer, RmsProp, Runner, Scaling, Schedule, Sgd, Trainer,
        Training,
    };
}
