//! What the Perceptra crates share: the [`Real`] float trait, [`Batch`], the one [`Error`] type,
//! the [`Record`] that models are saved through, seeded [`random`] numbers and the SIMD kernels.

#![no_std]

extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

mod batch;
mod error;
pub mod math;
pub mod random;
mod real;
mod record;
mod settle;
mod signal;

// Shared with the other Perceptra crates, which pin this one's exact version. Not for users.
#[doc(hidden)]
pub mod check;
#[doc(hidden)]
pub mod grid;
#[doc(hidden)]
pub mod parallel;
#[doc(hidden)]
pub mod product;
#[doc(hidden)]
pub mod simd;

pub use batch::{Batch, IntoBatch};
pub use error::{Error, Result};
pub use nalgebra;
pub use real::Real;
pub use record::{Element, Persist, Record, Tensor, Values};
pub use settle::{Settled, StopReason, settle};
pub use signal::IntoSignal;
