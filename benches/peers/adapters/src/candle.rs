//! candle, with the weights in either order.

use std::hint::black_box;

use anyhow::Result;
use candle_core::{Device::Cpu, Tensor, Var};
use candle_nn::{AdamW, Optimizer, ParamsAdamW, loss, ops};

use crate::{Entry, Function, Job, RATE};

pub const NAME: &str = "candle";

struct Network {
    /// The weights and the bias of each layer in turn.
    parameters: Vec<Tensor>,
    functions: Vec<Function>,
    /// Whether each neuron's weights lie together, as in `candle_nn::Linear`.
    by_neuron: bool,
}

impl Network {
    fn new(job: &Job, by_neuron: bool) -> Result<Self> {
        let mut parameters = Vec::new();
        for layer in &job.layers {
            let shape = (layer.inputs(), layer.neurons());
            let weights = Tensor::from_slice(&layer.weights, shape, &Cpu)?;
            parameters.push(if by_neuron { weights.t()?.contiguous()? } else { weights });
            parameters.push(Tensor::new(layer.bias.as_slice(), &Cpu)?);
        }
        let functions = job.layers.iter().map(|layer| layer.function).collect();
        Ok(Self { parameters, functions, by_neuron })
    }

    fn forward(&self, input: &Tensor) -> Result<Tensor> {
        let mut values = input.clone();
        for ([weights, bias], function) in self.parameters.as_chunks().0.iter().zip(&self.functions)
        {
            let weights = if self.by_neuron { &weights.t()? } else { weights };
            let sums = values.matmul(weights)?.broadcast_add(bias)?;
            values = match function {
                Function::Linear => sums,
                Function::Relu => sums.relu()?,
                Function::Tanh => sums.tanh()?,
                Function::Sigmoid => ops::sigmoid(&sums)?,
                Function::Gelu => sums.gelu_erf()?,
                // The fused softmax has no gradient.
                Function::Softmax if sums.track_op() => ops::softmax(&sums, 1)?,
                Function::Softmax => ops::softmax_last_dim(&sums)?,
            };
        }
        Ok(values)
    }
}

fn inputs(job: &Job) -> Result<Vec<Tensor>> {
    job.batches
        .iter()
        .map(|batch| Ok(Tensor::from_slice(batch, &job.input_shape(), &Cpu)?))
        .collect()
}

pub fn forward(job: &Job) -> Result<[Entry<'_>; 2]> {
    let entry = |by_neuron| {
        let (network, inputs) = (Network::new(job, by_neuron)?, inputs(job)?);
        anyhow::Ok(Entry::new(NAME, move |batch, answer| {
            let output = black_box(network.forward(&inputs[batch])?);
            if let Some(answer) = answer {
                *answer = output.flatten_all()?.to_vec1()?;
            }
            Ok(())
        }))
    };
    Ok([entry(true)?, entry(false)?])
}

pub fn training(job: &Job) -> Result<[Entry<'_>; 2]> {
    let entry = |by_neuron| {
        let (mut network, inputs) = (Network::new(job, by_neuron)?, inputs(job)?);
        let classes = job.classes.iter().map(|batch| batch.iter().map(|&class| class as u32));
        let classes: Vec<_> =
            classes.map(|batch| Tensor::from_iter(batch, &Cpu)).collect::<Result<_, _>>()?;
        let variables: Vec<_> =
            network.parameters.iter().map(Var::from_tensor).collect::<Result<_, _>>()?;
        network.parameters =
            variables.iter().map(|variable| variable.as_tensor().clone()).collect();
        // candle's only Adam is AdamW.
        let settings = ParamsAdamW { lr: RATE, weight_decay: 0.0, ..Default::default() };
        let mut optimizer = AdamW::new(variables, settings)?;
        anyhow::Ok(Entry::new(NAME, move |batch, answer| {
            let loss = loss::cross_entropy(&network.forward(&inputs[batch])?, &classes[batch])?;
            optimizer.backward_step(&loss)?;
            if let Some(answer) = answer {
                answer.push(loss.to_scalar()?);
            }
            Ok(())
        }))
    };
    Ok([entry(true)?, entry(false)?])
}
