//! XOR, which no straight line can solve, and four ways around that.

use std::process::ExitCode;

use anyhow::{Result, bail};
use perceptra::prelude::*;

const INPUTS: [[f64; 2]; 4] = [[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]];
const TARGETS: [[f64; 1]; 4] = [[0.0], [1.0], [1.0], [0.0]];
const CLASSES: [usize; 4] = [0, 1, 1, 0];

fn main() -> ExitCode {
    perceptra_examples::run(|| {
        lines_fail()?;
        fixed_features()?;
        hand_set_network()?;
        let outputs = learnt_network()?.forward_batch(&INPUTS)?;
        println!("outputs {:.3?}", outputs.as_flat());
        let classes: Vec<usize> =
            outputs.iter().map(|output| usize::from(output[0] > 0.5)).collect();
        println!("accuracy {:.4}", accuracy(&classes, &CLASSES)?);
        Ok(())
    })
}

fn lines_fail() -> Result<()> {
    println!("1. A straight line cannot do it");
    let (line, _) = LinearModel::builder().fit(&INPUTS, &TARGETS)?;
    println!("least squares: w = {:.3?}, b = {:.3}", line.weights().as_slice(), line.bias()[0]);
    let (_, report) = Perceptron::builder().fit(&INPUTS, &TARGETS)?;
    println!("perceptron rule: {report}\n");
    Ok(())
}

fn fixed_features() -> Result<()> {
    println!("2. A line can, after a fixed change of features");
    let bumps = RbfFeatures::new(&[[0.0, 0.0], [1.0, 1.0]], 0.7)?;
    let features = bumps.transform_batch(&INPUTS)?;
    let (line, _) = LinearModel::builder().fit(&features, &TARGETS)?;
    println!("two Gaussian bumps: {:.3?}", line.forward_batch(&features)?.as_flat());
    let (kernel, _) = KernelPerceptron::builder().fit(&INPUTS, &CLASSES)?;
    println!("kernel perceptron: {:?}\n", kernel.predict_batch(&INPUTS)?);
    Ok(())
}

fn hand_set_network() -> Result<()> {
    println!("3. A hidden layer makes the features: h = max(0, Wx + c), y = h1 - 2 h2");
    let net = Mlp::from_layers([
        Dense::from_rows(&[[1.0, 1.0], [1.0, 1.0]], &[0.0, -1.0], Activation::Relu)?,
        Dense::from_rows(&[[1.0, -2.0]], &[0.0], Activation::Linear)?,
    ])?;
    for input in INPUTS {
        let trace = net.trace(&input)?;
        let (hidden, output) = (&trace[0], trace[1].output[0]);
        println!(
            "x = {input:?}  Wx + c = {:4?}  h = {:?}  y = {output}",
            hidden.net_input, hidden.output
        );
    }
    println!("The two inputs that should give 1 have the same h, so a line now separates them.\n");
    Ok(())
}

fn learnt_network() -> Result<Mlp<f64>> {
    println!("4. The same 2-2-1 network, learnt by gradient descent");
    println!(
        "Two hidden neurons leave none to spare. If one is off for all four inputs, it gets no"
    );
    println!(
        "gradient; if it is on for all four, it is linear. Most starts end so, and we restart."
    );
    for seed in 0..100 {
        let mut net = Mlp::builder(2)
            .dense(2, Activation::Relu)
            .dense(1, Activation::Linear)
            .seed(seed)
            .build()?;
        let report = Trainer::new(Sgd::new(0.1)).epochs(2000).fit(&mut net, &INPUTS, &TARGETS)?;
        let solved = report.loss < 1e-6;
        println!(
            "start {seed}: loss {:.4}, {}",
            report.loss,
            if solved { "solved" } else { "stuck" }
        );
        if solved {
            return Ok(net);
        }
    }
    bail!("none of 100 starts solved XOR")
}
