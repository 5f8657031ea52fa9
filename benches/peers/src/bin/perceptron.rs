//! Perceptra's side of `perceptron.py`: fits the samples in a folder and labels its test set.

use std::time::Instant;

use anyhow::Context;
use perceptra::prelude::*;
use serde_json::json;

fn main() -> anyhow::Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [folder, width, order, epochs, repeats] = &arguments[..] else {
        anyhow::bail!("usage: perceptron FOLDER WIDTH shuffled|in-turn EPOCHS|default REPEATS");
    };
    let read = |name: &str| std::fs::read(format!("{folder}/{name}")).context(name.to_owned());
    let samples = |name: &str| {
        let values =
            read(name)?.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect();
        anyhow::Ok(Batch::from_vec(values, width.parse()?)?)
    };
    let (train, test) = (samples("train")?, samples("test")?);
    let labels: Vec<usize> = read("labels")?.into_iter().map(usize::from).collect();

    let mut builder = PerceptronClassifier::builder().shuffle(order == "shuffled");
    if epochs != "default" {
        builder = builder.epochs(epochs.parse()?);
    }
    for _ in 0..repeats.parse()? {
        let start = Instant::now();
        let (model, report) = builder.fit(&train, &labels)?;
        let seconds = start.elapsed().as_secs_f64();
        println!(
            "{}",
            json!({ "seconds": seconds, "epochs": report.epochs, "labels": model.predict_batch(&test)? })
        );
    }
    Ok(())
}
