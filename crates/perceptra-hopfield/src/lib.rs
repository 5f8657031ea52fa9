//! Hopfield associative memories and energy minimisation.

#![no_std]

/// The names that most programs need.
pub mod prelude {}
