//! Networks with a past.
//!
//! | | remembers | learns by |
//! |---|---|---|
//! | [`Delay`], [`TappedDelayLine`] | the last samples | |
//! | [`RecurrentLayer`] | its own output | |
//! | [`AdaptiveFilter`] | the last inputs | LMS, as it runs |
//! | [`Narx`] | past outputs and inputs | any trainer, then through its feedback |
//! | [`Elman`] | a state of its own choosing | backpropagation through time |

#![no_std]

extern crate alloc;

mod delay;
mod elman;
mod filter;
mod layer;
mod narx;
mod series;
mod units;
mod watchdog;

pub use elman::{ElmanBuilder, ElmanReport};
pub use filter::{AdaptiveFilterBuilder, Filtered};
pub use narx::{ClosedLoopReport, NarxBuilder};
pub use prelude::*;

// What this crate's API mentions, so that it can be a project's only dependency.
pub use perceptra_core::{Batch, Error, IntoBatch, IntoSignal, Real, Result, StopReason, nalgebra};
pub use perceptra_mlp::Activation;

/// The names that most programs need.
pub mod prelude {
    pub use crate::delay::{Delay, TappedDelayLine};
    pub use crate::elman::Elman;
    pub use crate::filter::AdaptiveFilter;
    pub use crate::layer::RecurrentLayer;
    pub use crate::narx::{Narx, NarxStream};
    pub use crate::series::TimeSeries;
}
