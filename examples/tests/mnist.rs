//! The MNIST example's recipe on the real data.

use perceptra::data::idx::read_mnist;
use perceptra::prelude::*;

#[test]
#[ignore = "needs PERCEPTRA_DATA"]
fn a_network_of_128_hidden_neurons_reaches_98_percent() -> perceptra::Result<()> {
    let folder = std::env::var("PERCEPTRA_DATA").expect("PERCEPTRA_DATA names the data folder");
    let mnist = read_mnist::<f32>(format!("{folder}/mnist"))?;
    let mut total = 0.0;
    for seed in 0..3 {
        let mut net = Mlp::builder(784)
            .dense(128, Activation::Relu)
            .dense(10, Activation::Softmax)
            .seed(seed)
            .build()?;
        Trainer::new(AdamW::new(0.003).weight_decay(0.05))
            .epochs(10)
            .schedule(Schedule::cosine(10))
            .batch_size(128)
            .seed(seed)
            .fit(&mut net, &mnist.train.images, &mnist.train.labels)?;
        total += accuracy(&net.classify_batch(&mnist.test.images)?, &mnist.test.labels)?;
    }
    assert!(total / 3.0 >= 0.98, "the mean accuracy is {}", total / 3.0);
    Ok(())
}
