//! `perceptra-formats` as a project's only dependency.

use perceptra_formats::safetensors;

fn main() -> perceptra_formats::Result<()> {
    // The program in `perceptra.rs` saves this file.
    assert_eq!(safetensors::read("xor.safetensors")?.kind(), Some("mlp"));
    Ok(())
}
