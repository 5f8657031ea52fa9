//! Transfer learning: features learnt from many digits help with a task that has few labels.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;
use perceptra::prelude::*;
use perceptra_examples::plot::Chart;

/// Trains a network to name digits, then reuses it to tell odd from even on other images, given
/// few labels.
#[derive(Parser)]
struct Arguments {
    /// Draws the accuracy against the number of labels.
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,
}

/// The images that the first task learns from, and the first of those kept for testing. The second
/// task's labels come from between the two.
const FIRST_TASK: usize = 1000;
const TEST_START: usize = 1200;

const WAYS: [&str; 3] = ["from scratch", "new head", "fine-tuned"];

fn untrained(classes: usize) -> perceptra::Result<Mlp<f32>> {
    let hidden = Mlp::builder(64).dense(64, Activation::Relu).dense(32, Activation::Relu);
    hidden.dense(classes, Activation::Softmax).build()
}

/// A network for the second task, made in each of the [`WAYS`].
fn learn(
    pretrained: &Mlp<f32>,
    images: &Batch<'_, f32>,
    labels: &[usize],
) -> Result<[Mlp<f32>; 3]> {
    let mut trainer = Lbfgs::new().l2(1e-3);
    let mut scratch = untrained(2)?;
    trainer.fit(&mut scratch, images, labels)?;

    // The head learns alone at first: its random weights would spoil the features.
    let mut new_head = pretrained.clone();
    new_head.replace_head(2, Activation::Softmax, 1)?;
    new_head.freeze(..2)?;
    trainer.fit(&mut new_head, images, labels)?;

    let mut tuned = new_head.clone();
    tuned.freeze(0..0)?;
    Trainer::new(Adam::new(1e-4)).epochs(30).fit(&mut tuned, images, labels)?;
    Ok([scratch, new_head, tuned])
}

fn main() -> ExitCode {
    perceptra_examples::run(|| {
        let arguments = Arguments::parse();
        let (images, digits) = perceptra_examples::data::digits()?;
        let parities: Vec<_> = digits.iter().map(|digit| digit % 2).collect();
        let test_images = images.slice(TEST_START..images.len())?;

        let mut pretrained = untrained(10)?;
        let mut trainer = Trainer::new(Adam::new(3e-3)).epochs(60).dropout(0.2);
        trainer.fit(&mut pretrained, images.slice(0..FIRST_TASK)?, &digits[..FIRST_TASK])?;
        for sparsity in pretrained.sparsity(&test_images)? {
            let (zeros, dead) = (100.0 * sparsity.zero_fraction, sparsity.dead_neurons);
            println!("layer {}: {zeros:.0}% zeros, {dead} dead neurons", sparsity.layer);
        }

        println!("labels{}", WAYS.map(|way| format!("{way:>14}")).concat());
        let mut rows = Vec::new();
        for count in [10, 20, 50, 100, 200] {
            let labelled = FIRST_TASK..FIRST_TASK + count;
            let nets = learn(&pretrained, &images.slice(labelled.clone())?, &parities[labelled])?;
            let mut scores = [0.0; 3];
            for (score, net) in scores.iter_mut().zip(nets) {
                *score = accuracy(&net.classify_batch(&test_images)?, &parities[TEST_START..])?;
            }
            println!("{count:>6}{}", scores.map(|score| format!("{score:>14.3}")).concat());
            rows.push((count as f64, scores));
        }
        if let Some(path) = arguments.plot {
            let mut chart = Chart::new("Odd or even, from few labels", "labels", "test accuracy");
            for (way, name) in WAYS.iter().enumerate() {
                chart = chart.line(name, rows.iter().map(|(count, scores)| (*count, scores[way])));
            }
            chart.save(&path)?;
        }
        let (_, [.., tuned]) = rows[rows.len() - 1];
        println!("accuracy {tuned:.4}");
        Ok(())
    })
}
