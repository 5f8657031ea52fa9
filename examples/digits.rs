//! Learns to read the 8 x 8 handwritten digits that ship with the examples.

use std::process::ExitCode;

use perceptra::prelude::*;

const EPOCHS: usize = 60;

fn main() -> ExitCode {
    perceptra_examples::run(|| {
        let (images, digits) = perceptra_examples::data::digits()?;
        let split = Split::stratified(&digits, 0.2, 0)?;
        let labels = |rows: &[usize]| rows.iter().map(|&row| digits[row]).collect::<Vec<_>>();

        let mut net = Mlp::builder(images.width())
            .dense(128, Activation::Relu)
            .dense(10, Activation::Softmax)
            .build()?;
        println!("{net}");

        let report = Trainer::new(AdamW::new(0.01).weight_decay(0.05))
            .epochs(EPOCHS)
            .schedule(Schedule::cosine(EPOCHS))
            .label_smoothing(0.1)
            .fit(&mut net, images.select(&split.train)?, &labels(&split.train))?;
        println!("training on {} images {report}", split.train.len());

        let predicted = net.classify_batch(images.select(&split.test)?)?;
        println!("tested on {} others", split.test.len());
        println!("accuracy {:.4}", accuracy(&predicted, &labels(&split.test))?);
        Ok(())
    })
}
