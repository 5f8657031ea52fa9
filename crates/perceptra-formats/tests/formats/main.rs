//! The files in `tests/fixtures`, and the outputs expected of them, come from `generate.py` there.

extern crate alloc;

mod damage;
mod disk;
mod onnx_export;
mod onnx_import;
mod onnx_limits;
mod python;
mod pytorch;
mod saving;
mod support;
