//! Hopfield associative memories and energy minimisation.

#![no_std]

extern crate alloc;

mod continuous;
mod span;
mod vectors;

pub use continuous::{ContinuousHopfield, ContinuousRecall};

/// The names that most programs need.
pub mod prelude {
    pub use crate::ContinuousHopfield;
}
