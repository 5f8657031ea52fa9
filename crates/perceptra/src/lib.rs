//! Fast, easy neural networks on the CPU.
//!
//! ```
//! use perceptra::prelude::*;
//!
//! let inputs = [[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]];
//! let targets = [[0.0], [1.0], [1.0], [0.0]];
//! let mut net = Mlp::<f32>::builder(2)
//!     .dense(4, Activation::Tanh)
//!     .dense(1, Activation::Linear)
//!     .build()?;
//! Trainer::new(Adam::new(0.05)).epochs(500).fit(&mut net, &inputs, &targets)?;
//!
//! // A runner never allocates, locks or panics.
//! let mut runner = net.runner();
//! assert!(runner.forward(&[1.0, 0.0])?[0] > 0.9);
//! # Ok::<(), perceptra::Error>(())
//! ```
//!
//! The [`prelude`] has the names that most programs need. Each module is a crate that also works
//! alone, and all of them fail with the one [`Error`].
//!
//! | To | See |
//! |---|---|
//! | get a good model from a table, with nothing to tune | [`tabular`], [`data`] |
//! | build, train and run a dense network | [`mlp`], [`activations`] |
//! | learn a line or a plane | [`perceptron`] |
//! | find the nearest pattern, or cluster | [`hamming`] |
//! | restore a pattern, or minimise an energy | [`hopfield`] |
//! | filter, forecast or control | [`recurrent`] |
//! | save, load, or exchange with Python | [`formats`] |
//!
//! # Features
//!
//! | Feature | Default | Adds |
//! |---|---|---|
//! | `std` | yes | files, and detection of the CPU's vector instructions at run time |
//! | `parallel` | yes | threads for large jobs, with the same results |
//! | `csv` | yes | `Table::read_csv` |
//! | `safetensors` | yes | `save` and `load` for every model, and PyTorch's `state_dict`s |
//! | `onnx` | no | ONNX import and export |
//! | `idx` | no | MNIST's file format |
//! | `serde` | no | models as fields of your own serde types |

#![no_std]

pub use perceptra_activations as activations;
pub use perceptra_core::*;
pub use perceptra_data as data;
pub use perceptra_formats as formats;
#[cfg(feature = "onnx")]
pub use perceptra_formats::onnx;
#[cfg(feature = "safetensors")]
pub use perceptra_formats::pytorch;
pub use perceptra_hamming as hamming;
pub use perceptra_hopfield as hopfield;
pub use perceptra_mlp as mlp;
pub use perceptra_perceptron as perceptron;
pub use perceptra_recurrent as recurrent;
pub use perceptra_tabular as tabular;

/// The names that most programs need.
pub mod prelude {
    pub use perceptra_core::{Batch, Error, IntoBatch, Real, StopReason};
    pub use perceptra_data::prelude::*;
    #[cfg(feature = "safetensors")]
    pub use perceptra_formats::prelude::*;
    pub use perceptra_hamming::prelude::*;
    pub use perceptra_hopfield::prelude::*;
    pub use perceptra_mlp::prelude::*;
    pub use perceptra_perceptron::prelude::*;
    pub use perceptra_recurrent::prelude::*;
    pub use perceptra_tabular::prelude::*;
}
