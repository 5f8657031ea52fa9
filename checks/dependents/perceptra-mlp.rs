//! `perceptra-mlp` as a project's only dependency.

use perceptra_mlp::prelude::*;

fn main() -> perceptra_mlp::Result<()> {
    let (points, classes) = ([[-1.0], [1.0]], [0, 1]);
    let mut net = Mlp::<f32>::builder(1).dense(2, Activation::Softmax).build()?;
    Trainer::new(Adam::new(0.1)).epochs(50).fit(&mut net, &points, &classes)?;
    assert_eq!(net.classify_batch(&points)?, classes);
    Ok(())
}
