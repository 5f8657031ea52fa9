//! burn on its flex backend.

use std::hint::black_box;
use std::mem;

use anyhow::anyhow;
use burn::module::Param;
use burn::nn::Linear;
use burn::nn::loss::CrossEntropyLossConfig;
use burn::optim::{AdamConfig, GradientsParams};
use burn::tensor::{Device, Int, Tensor, TensorData, activation};

use crate::{Entry, Function, Job, Layer, RATE};

pub const NAME: &str = "burn";

fn tensor<const D: usize>(values: &[f32], shape: [usize; D], device: &Device) -> Tensor<D> {
    Tensor::from_data(TensorData::new(values.to_vec(), shape), device)
}

fn inputs(job: &Job, device: &Device) -> Vec<Tensor<2>> {
    job.batches.iter().map(|batch| tensor(batch, job.input_shape(), device)).collect()
}

/// If `by_neuron`, each neuron's weights lie together.
fn linears(job: &Job, by_neuron: bool, device: &Device) -> Vec<Linear> {
    let linear = |layer: &Layer| {
        let (inputs, neurons) = (layer.inputs(), layer.neurons());
        let weights = if by_neuron {
            tensor(&layer.weights_by_neuron(), [neurons, inputs], device).transpose()
        } else {
            tensor(&layer.weights, [inputs, neurons], device)
        };
        let bias = tensor(&layer.bias, [neurons], device);
        Linear { weight: Param::from_tensor(weights), bias: Some(Param::from_tensor(bias)) }
    };
    job.layers.iter().map(linear).collect()
}

fn run(job: &Job, linears: &[Linear], input: &Tensor<2>) -> Tensor<2> {
    linears.iter().zip(&job.layers).fold(input.clone(), |values, (linear, layer)| {
        let sums = linear.forward(values);
        match layer.function {
            Function::Linear => sums,
            Function::Relu => activation::relu(sums),
            Function::Tanh => activation::tanh(sums),
            Function::Sigmoid => activation::sigmoid(sums),
            Function::Gelu => activation::gelu(sums),
            Function::Softmax => activation::softmax(sums, 1),
        }
    })
}

pub fn forward(job: &Job) -> [Entry<'_>; 2] {
    let device = Device::flex();
    [true, false].map(|by_neuron| {
        let (linears, inputs) = (linears(job, by_neuron, &device), inputs(job, &device));
        Entry::new(NAME, move |batch, answer| {
            let output = black_box(run(job, &linears, &inputs[batch]));
            if let Some(answer) = answer {
                *answer = output.try_into_vec_as().map_err(|error| anyhow!("{error}"))?;
            }
            Ok(())
        })
    })
}

pub fn training(job: &Job) -> Entry<'_> {
    let device = Device::flex().autodiff();
    let (mut linears, inputs) = (linears(job, false, &device), inputs(job, &device));
    let classes = job.classes.iter().map(|batch| {
        let classes = batch.iter().map(|&class| class as i32).collect();
        Tensor::<1, Int>::from_data(TensorData::new(classes, [job.samples]), &device)
    });
    let classes: Vec<_> = classes.collect();
    let cross_entropy = CrossEntropyLossConfig::new().init(&device);
    let mut optimizer = AdamConfig::new().with_epsilon(1e-8).init();
    Entry::new(NAME, move |batch, answer| {
        let logits = run(job, &linears, &inputs[batch]);
        let loss = cross_entropy.forward(logits, classes[batch].clone());
        let gradients = GradientsParams::from_grads(loss.backward(), &linears);
        linears = optimizer.step(RATE, mem::take(&mut linears), gradients);
        if let Some(answer) = answer {
            answer.push(loss.into_scalar());
        }
        Ok(())
    })
}
