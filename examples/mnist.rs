//! Trains a 784-128-10 network on MNIST.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

use clap::Parser;
use perceptra::data::idx::read_mnist;
use perceptra::prelude::*;

/// Trains a 784-128-10 network on MNIST and prints its test accuracy.
#[derive(Parser)]
struct Arguments {
    /// The folder with the four IDX files, gzipped or not
    dir: PathBuf,
    /// Passes over the training images
    #[arg(long, default_value_t = 10)]
    epochs: usize,
    /// Chooses the first weights and the shuffles
    #[arg(long, default_value_t = 0)]
    seed: u64,
}

fn main() -> ExitCode {
    let Arguments { dir, epochs, seed } = Arguments::parse();
    perceptra_examples::run(|| {
        let mnist = read_mnist::<f32>(&dir)?;
        let (train, test) = (mnist.train, mnist.test);
        let mut net = Mlp::builder(train.images.width())
            .dense(128, Activation::Relu)
            .dense(10, Activation::Softmax)
            .seed(seed)
            .build()?;
        println!("{net}");

        let bar = perceptra_examples::progress_bar(epochs);
        let start = Instant::now();
        let training = Training::new(&train.images, &train.labels)?.on_epoch(|epoch| {
            bar.set_message(format!("loss {:.4}", epoch.loss));
            bar.inc(1);
            ControlFlow::Continue(())
        });
        Trainer::new(AdamW::new(0.003).weight_decay(0.05))
            .epochs(epochs)
            .schedule(Schedule::cosine(epochs))
            .batch_size(128)
            .seed(seed)
            .fit_with(&mut net, training)?;
        bar.finish_and_clear();
        println!("{epochs} epochs of {} images in {:.2?}", train.labels.len(), start.elapsed());

        println!("accuracy {:.4}", accuracy(&net.classify_batch(&test.images)?, &test.labels)?);
        Ok(())
    })
}
