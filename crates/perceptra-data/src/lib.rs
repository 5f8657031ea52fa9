//! Scaling, encoding, splits, metrics, and CSV and IDX readers for Perceptra.

#![no_std]

extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

#[cfg(feature = "idx")]
pub mod idx;
pub mod metrics;

/// The names that most programs need.
pub mod prelude {
    pub use crate::metrics::accuracy;
}
