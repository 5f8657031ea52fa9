//! Our side of `formats.py`. Each line of standard input is a file to load, and the reply is the
//! seconds until it has given its first outputs, then those outputs.

use std::io::stdin;
use std::time::Instant;

use perceptra::prelude::*;
use perceptra::{onnx, pytorch};
use serde_json::json;

fn main() -> anyhow::Result<()> {
    for file in stdin().lines() {
        let (file, start) = (file?, Instant::now());
        let net: Mlp<f32> = if file.ends_with(".onnx") {
            onnx::load(file)?
        } else {
            pytorch::load(file, &[Activation::Relu, Activation::Relu, Activation::Linear])?
        };
        let outputs = net.forward(&vec![1.0; net.inputs()])?;
        println!("{}", json!([start.elapsed().as_secs_f64(), outputs]));
    }
    Ok(())
}
