//! A first program: it trains, saves, loads and predicts, with the default features.

use perceptra::prelude::*;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let inputs = [[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]];
    let targets = [[0.0], [1.0], [1.0], [0.0]];
    let mut net = Mlp::<f32>::builder(2)
        .dense(4, Activation::Tanh)
        .dense(1, Activation::Linear)
        .seed(7)
        .build()?;
    Trainer::new(Adam::new(0.05)).epochs(500).fit(&mut net, &inputs, &targets)?;
    net.save("xor.safetensors")?;

    let loaded = Mlp::<f32>::load("xor.safetensors")?;
    assert_eq!(loaded, net);
    let mut runner = loaded.runner();
    for (input, [target]) in inputs.iter().zip(targets) {
        assert!((runner.forward(input)?[0] - target).abs() < 0.1);
    }

    std::fs::write("fruit.csv", "grams,fruit\n150,apple\n170,apple\n8,cherry\n6,cherry\n")?;
    let table = Table::read_csv("fruit.csv")?;
    let (model, _) = Classifier::<f32>::builder().fit_table(&table, "fruit")?;
    model.save("fruit.safetensors")?;
    assert_eq!(Classifier::<f32>::load("fruit.safetensors")?.predict(&[140.0])?, "apple");
    Ok(())
}
