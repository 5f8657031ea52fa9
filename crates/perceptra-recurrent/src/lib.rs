//! Delay lines, adaptive filters, NARX and Elman networks.

#![no_std]

/// The names that most programs need.
pub mod prelude {}
