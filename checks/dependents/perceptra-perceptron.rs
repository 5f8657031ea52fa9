//! `perceptra-perceptron` as a project's only dependency.

use perceptra_perceptron::prelude::*;

fn main() -> perceptra_perceptron::Result<()> {
    let (not, _) = Perceptron::<f32>::builder().fit(&[[0.0], [1.0]], &[[1.0], [0.0]])?;
    assert_eq!(not.predict(&[0.0])?, [1.0]);
    assert_eq!(not.predict(&[1.0])?, [0.0]);
    Ok(())
}
