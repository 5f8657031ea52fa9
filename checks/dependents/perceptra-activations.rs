//! `perceptra-activations` as a project's only dependency.

use perceptra_activations::prelude::*;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    assert_eq!(Activation::Relu.forward(&[-1.0, 2.0])?, [0.0, 2.0]);
    Ok(())
}
