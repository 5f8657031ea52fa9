//! Dense layers and multilayer perceptrons with backprop, on SIMD kernels.

#![no_std]

/// The names that most programs need.
pub mod prelude {}
