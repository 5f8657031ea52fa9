//! Networks that run downhill on an energy: associative memories, and optimisers.
//!
//! | To | Use |
//! |---|---|
//! | restore patterns of bits | [`HopfieldMemory`] |
//! | the same, with more patterns than neurons | [`DenseMemory`] |
//! | restore real-valued patterns | [`ModernHopfield`] |
//! | follow the textbook's continuous network | [`ContinuousHopfield`] |
//! | solve an [`Ising`], [`Qubo`] or [`MaxCut`] problem | [`Annealer`] |
//! | find a short tour of [`Cities`] | [`HopfieldTank`] |

#![no_std]

extern crate alloc;

mod anneal;
mod continuous;
mod dense;
mod memory;
mod modern;
mod recall;
mod span;
mod spins;
mod tour;
mod vectors;

pub use anneal::{Annealed, Annealer, Ising, MaxCut, Problem, Qubo};
pub use continuous::{ContinuousHopfield, ContinuousRecall};
pub use dense::{DenseMemory, DenseMemoryBuilder};
pub use memory::{HopfieldMemory, HopfieldMemoryBuilder, StorageRule};
pub use modern::{ModernHopfield, ModernHopfieldBuilder};
pub use recall::{Reached, Recall, StorageReport};
pub use tour::{Cities, HopfieldTank, Tour, TourReport};

// What this crate's API mentions, so that it can be a project's only dependency.
pub use perceptra_core::{Batch, Error, IntoBatch, Real, Result, StopReason, nalgebra};

/// The names that most programs need.
pub mod prelude {
    pub use crate::{
        Annealed, Annealer, Cities, ContinuousHopfield, ContinuousRecall, DenseMemory,
        HopfieldMemory, HopfieldTank, Ising, MaxCut, ModernHopfield, Problem, Qubo, Reached,
        Recall, StorageReport, StorageRule, Tour, TourReport,
    };
}

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
