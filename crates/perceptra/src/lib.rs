//! Fast, easy neural networks on the CPU.

#![no_std]

pub use perceptra_activations as activations;
pub use perceptra_core::*;
pub use perceptra_data as data;
pub use perceptra_formats as formats;
pub use perceptra_hamming as hamming;
pub use perceptra_hopfield as hopfield;
pub use perceptra_mlp as mlp;
pub use perceptra_perceptron as perceptron;
pub use perceptra_recurrent as recurrent;
pub use perceptra_tabular as tabular;

/// The names that most programs need.
#[allow(unused_imports)]
pub mod prelude {
    pub use perceptra_activations::prelude::*;
    pub use perceptra_core::{Batch, Error, IntoBatch, Real, StopReason};
    pub use perceptra_data::prelude::*;
    pub use perceptra_formats::prelude::*;
    pub use perceptra_hamming::prelude::*;
    pub use perceptra_hopfield::prelude::*;
    pub use perceptra_mlp::prelude::*;
    pub use perceptra_perceptron::prelude::*;
    pub use perceptra_recurrent::prelude::*;
    pub use perceptra_tabular::prelude::*;
}
