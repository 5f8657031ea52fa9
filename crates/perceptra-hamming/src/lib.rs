//! Hamming networks, binary search, competitive layers and self-organising maps.

#![no_std]

/// The names that most programs need.
pub mod prelude {}
