//! Times a 64-128-64-10 network, to compare a dependent's build profiles.

use std::hint::black_box;
use std::time::{Duration, Instant};

use perceptra::prelude::*;

/// The quickest of as many calls as fit in a second.
fn time(mut work: impl FnMut() -> perceptra::Result<()>) -> perceptra::Result<Duration> {
    let (start, mut best) = (Instant::now(), Duration::MAX);
    while start.elapsed().as_secs() < 1 {
        let call = Instant::now();
        work()?;
        best = best.min(call.elapsed());
    }
    Ok(best)
}

fn main() -> perceptra::Result<()> {
    let mut net = Mlp::<f32>::builder(64)
        .dense(128, Activation::Relu)
        .dense(64, Activation::Relu)
        .dense(10, Activation::Softmax)
        .build()?;
    let values: Vec<f32> = (0..64 * 64).map(|i| (i as f32).sin()).collect();
    let inputs = Batch::from_flat(&values, 64)?;
    let classes: Vec<usize> = (0..64).map(|row| row % 10).collect();

    let mut runner = net.runner();
    let hundred =
        time(|| (0..100).try_for_each(|_| runner.forward(black_box(&values[..64])).map(drop)))?;
    let mut trainer = Trainer::new(Adam::new(1e-5));
    let step = time(|| trainer.step(&mut net, &inputs, &classes).map(drop))?;
    println!("one sample forward {:.1?}, a training step on 64 {step:.1?}", hundred / 100);
    Ok(())
}
