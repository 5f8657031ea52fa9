//! safetensors and ONNX files for Perceptra models.

#![no_std]

/// The names that most programs need.
pub mod prelude {}
