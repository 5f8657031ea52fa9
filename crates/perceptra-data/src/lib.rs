//! Scaling, encoding, splits, metrics, and CSV and IDX readers for Perceptra.

#![no_std]

/// The names that most programs need.
pub mod prelude {}
