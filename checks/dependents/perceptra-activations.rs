//! `perceptra-activations` as a project's only dependency.

use perceptra_activations::prelude::*;

fn main() -> perceptra_activations::Result<()> {
    assert_eq!(Activation::Relu.forward(&[-1.0, 2.0])?, [0.0, 2.0]);
    Ok(())
}
