//! Perceptra's side of `mnist.py`: `mnist SEED` trains from the parameters on standard input.

use std::env;
use std::io::stdin;
use std::time::Instant;

use anyhow::Context;
use perceptra::prelude::*;
use serde_json::json;

const EPOCHS: usize = 10;

fn main() -> anyhow::Result<()> {
    let seed = env::args().nth(1).context("give a seed")?.parse()?;
    let mut net =
        Mlp::builder(784).dense(128, Activation::Relu).dense(10, Activation::Linear).build()?;
    net.set_parameters(&serde_json::from_reader::<_, Vec<f32>>(stdin().lock())?)?;
    let mnist = perceptra_peers::mnist()?;

    let start = Instant::now();
    Trainer::new(AdamW::new(0.003).weight_decay(0.05))
        .schedule(Schedule::cosine(EPOCHS))
        .batch_size(128)
        .epochs(EPOCHS)
        .seed(seed)
        .fit(&mut net, &mnist.train.images, &mnist.train.labels)?;
    let seconds = start.elapsed().as_secs_f64();

    let classes = net.classify_batch(&mnist.test.images)?;
    println!("{}", json!({"seconds": seconds, "classes": classes}));
    Ok(())
}
