//! Files for Perceptra's models.
//!
//! | To | Use | Feature |
//! |---|---|---|
//! | keep any model, bit for bit | `SaveLoad` | `safetensors` |
//! | load the weights of a PyTorch module | `pytorch` | `safetensors` |
//! | exchange networks with other frameworks | `onnx` | `onnx` |
//! | put a model in a struct that serde handles | `serde` | `serde` |
//!
//! Paths need the feature `std`; bytes do not. No file is trusted: a damaged one gives an error.

#![no_std]

extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

#[cfg(all(feature = "std", any(feature = "safetensors", feature = "onnx")))]
mod disk;
#[cfg(any(feature = "safetensors", feature = "onnx"))]
mod numbers;
#[cfg(feature = "onnx")]
pub mod onnx;
#[cfg(feature = "safetensors")]
pub mod pytorch;
#[cfg(feature = "safetensors")]
pub mod safetensors;
#[cfg(feature = "serde")]
pub mod serde;

#[cfg(feature = "safetensors")]
pub use self::safetensors::SaveLoad;

// What this crate's API mentions, so that it can be a project's only dependency.
pub use perceptra_core::{Error, Persist, Record, Result};

/// The names that most programs need.
pub mod prelude {
    #[cfg(feature = "safetensors")]
    pub use crate::SaveLoad;
}
