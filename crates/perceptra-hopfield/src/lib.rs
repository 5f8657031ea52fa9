//! Networks that run downhill on an energy: associative memories, and optimisers.
//!
//! | To | Use |
//! |---|---|
//! | restore patterns of bits | [`HopfieldMemory`] |
//! | the same, with more patterns than neurons | [`DenseMemory`] |
//! | restore real-valued patterns | [`ModernHopfield`] |
//! | follow the textbook's continuous network | [`ContinuousHopfield`] |

#![no_std]

extern crate alloc;

mod continuous;
mod dense;
mod memory;
mod modern;
mod recall;
mod span;
mod spins;
mod vectors;

pub use continuous::{ContinuousHopfield, ContinuousRecall};
pub use dense::{DenseMemory, DenseMemoryBuilder};
pub use memory::{HopfieldMemory, HopfieldMemoryBuilder, StorageRule};
pub use modern::{ModernHopfield, ModernHopfieldBuilder};
pub use recall::{Reached, Recall, StorageReport};

/// The names that most programs need.
pub mod prelude {
    pub use crate::{
        ContinuousHopfield, DenseMemory, HopfieldMemory, ModernHopfield, Reached, StorageRule,
    };
}
