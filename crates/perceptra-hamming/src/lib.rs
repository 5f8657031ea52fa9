//! Networks whose neurons compete, so that the one nearest to the input wins.
//!
//! | Task | Type |
//! |---|---|
//! | follow the textbook's two layers step by step | [`HammingNetwork`], [`Maxnet`] |
//! | find the nearest of millions of binary codes | [`HammingIndex`] |
//! | find clusters | [`CompetitiveLayer`] |
//! | classify by a few learnt prototypes | [`Lvq`] |
//! | lay data out on a plane | [`SelfOrganizingMap`] |

#![no_std]

extern crate alloc;

mod codebook;
mod competitive;
mod lvq;
mod maxnet;
mod network;
mod schedule;
mod search;
mod som;
mod winner;

pub use competitive::{ClusterReport, CompetitiveLayer, CompetitiveLayerBuilder};
pub use lvq::{Lvq, LvqBuilder, LvqReport, LvqRule};
pub use maxnet::{Competition, Maxnet, MaxnetBuilder};
pub use network::HammingNetwork;
pub use search::{BitCode, HammingIndex, Neighbor};
pub use som::{SelfOrganizingMap, SomBuilder, SomReport, SomRule};

// What this crate's API mentions, so that it can be a project's only dependency.
pub use perceptra_core::{Batch, Error, IntoBatch, Real, Result, StopReason, nalgebra};

/// The names that most programs need.
pub mod prelude {
    pub use crate::{
        BitCode, ClusterReport, Competition, CompetitiveLayer, HammingIndex, HammingNetwork, Lvq,
        LvqReport, LvqRule, Maxnet, Neighbor, SelfOrganizingMap, SomReport, SomRule,
    };
}
