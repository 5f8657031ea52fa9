//! Single-layer learners: the perceptron rule, ADALINE and least squares.

#![no_std]

/// The names that most programs need.
pub mod prelude {}
