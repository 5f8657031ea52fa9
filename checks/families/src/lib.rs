//! Trains, saves, loads and runs a model of each family, without `std`. A wrong answer panics.

#![no_std]

use core::fmt::Debug;

use perceptra::Result;
use perceptra::formats::onnx;
use perceptra::prelude::*;

const CORNERS: [[f32; 2]; 4] = [[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]];
const XOR: [[f32; 1]; 4] = [[0.0], [1.0], [1.0], [0.0]];

pub fn train_each() -> Result<()> {
    let net = reloaded(train_xor()?)?;
    assert_xor(&mut net.runner())?;
    assert_eq!(onnx::from_bytes::<Mlp<f32>>(&onnx::to_bytes(&net)?)?, net);

    let (and, _) = Perceptron::<f32>::builder().fit(&CORNERS, &[[0.0], [0.0], [0.0], [1.0]])?;
    assert_eq!(reloaded(and)?.predict_batch(&CORNERS)?.as_flat(), [0.0, 0.0, 0.0, 1.0]);

    let hamming = HammingNetwork::<f32>::new(&[[1.0, -1.0, -1.0], [1.0, 1.0, -1.0]])?;
    assert_eq!(reloaded(hamming)?.predict(&[-1.0, 1.0, -1.0])?, 1);

    let (memory, _) = HopfieldMemory::builder(4).fit(&[[1.0_f32, 1.0, -1.0, -1.0]])?;
    assert_eq!(reloaded(memory)?.recall(&[1.0_f32, 0.0, 0.0, -1.0])?.reached, Reached::Pattern(0));

    let mut filter = AdaptiveFilter::<f64>::builder(1).rate(0.5).build()?;
    for _ in 0..50 {
        filter.step(1.0, 3.0)?;
    }
    assert!(reloaded(filter)?.step(1.0, 3.0)?.error.abs() < 1e-3);

    let (grams, fruit) = ([[150.0], [170.0], [8.0], [6.0]], ["apple", "apple", "cherry", "cherry"]);
    let (classifier, _) = Classifier::<f32>::builder().fit(&grams, &fruit)?;
    assert_eq!(reloaded(classifier)?.predict_batch(&grams)?, fruit);

    // Its number of weights overflows a 32-bit usize.
    let huge = Mlp::<f32>::builder(1 << 20).dense(1 << 20, Activation::Relu).build();
    assert!(matches!(huge, Err(Error::TooLarge { .. })));
    Ok(())
}

pub fn train_xor() -> Result<Mlp<f32>> {
    let mut net =
        Mlp::builder(2).dense(4, Activation::Tanh).dense(1, Activation::Linear).seed(7).build()?;
    Trainer::new(Adam::new(0.05)).epochs(500).fit(&mut net, &CORNERS, &XOR)?;
    Ok(net)
}

pub fn assert_xor(runner: &mut Runner<f32>) -> Result<()> {
    for (corner, [expected]) in CORNERS.iter().zip(XOR) {
        assert!((runner.forward(corner)?[0] - expected).abs() < 0.1);
    }
    Ok(())
}

fn reloaded<Model: SaveLoad + PartialEq + Debug>(model: Model) -> Result<Model> {
    let loaded = Model::from_bytes(&model.to_bytes()?)?;
    assert_eq!(loaded, model);
    Ok(loaded)
}
