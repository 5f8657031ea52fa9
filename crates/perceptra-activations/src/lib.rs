//! Vectorised activation functions and their derivatives for Perceptra.

#![no_std]

/// The names that most programs need.
pub mod prelude {}
