//! Networks whose neurons compete, so that the one nearest to the input wins.
//!
//! | Task | Type |
//! |---|---|
//! | follow the textbook's two layers step by step | [`HammingNetwork`], [`Maxnet`] |
//! | find the nearest of millions of binary codes | [`HammingIndex`] |

#![no_std]

extern crate alloc;

mod maxnet;
mod network;
mod search;
mod winner;

pub use maxnet::{Competition, Maxnet, MaxnetBuilder};
pub use network::HammingNetwork;
pub use search::{BitCode, HammingIndex, Neighbor};

/// The names that most programs need.
pub mod prelude {
    pub use crate::{BitCode, Competition, HammingIndex, HammingNetwork, Maxnet, Neighbor};
}
