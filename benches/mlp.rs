//! Forward passes and training steps of five dense networks, on dense random inputs. One sample
//! is also timed through a plain nalgebra loop, as a yardstick.

use std::hint::black_box;
use std::time::Duration;

use criterion::{Criterion, criterion_group, criterion_main};
use perceptra::nalgebra::{DMatrix, DVector, DVectorView};
use perceptra::prelude::*;
use perceptra::random;

/// Name, widths, hidden activation, and the batch size of a training step.
const NETWORKS: [(&str, &[usize], Activation, Option<usize>); 5] = [
    ("xor", &[2, 4, 1], Activation::Tanh, None),
    ("control", &[8, 32, 32, 4], Activation::Tanh, Some(32)),
    ("tabular", &[64, 128, 64, 10], Activation::Relu, Some(32)),
    ("mnist", &[784, 128, 10], Activation::Relu, Some(64)),
    ("wide", &[784, 1024, 1024, 10], Activation::Relu, Some(256)),
];

fn network(widths: &[usize], hidden: Activation) -> Mlp<f32> {
    let (outputs, inner) = widths[1..].split_last().unwrap();
    let builder =
        inner.iter().fold(Mlp::builder(widths[0]), |builder, &width| builder.dense(width, hidden));
    builder.dense(*outputs, Activation::Linear).build().unwrap()
}

/// Enough different batches that the branch predictor cannot learn them.
fn batches(samples: usize, width: usize) -> Vec<Batch<'static, f32>> {
    let mut generator = random::seeded(1);
    let mut batch =
        || Batch::from_fn(samples, width, |_, _| random::normal(&mut generator)).unwrap();
    (0..1024 / samples).map(|_| batch()).collect()
}

/// The loop that one would write with nalgebra alone, with every buffer made beforehand.
struct NalgebraLoop {
    layers: Vec<(DMatrix<f32>, DVector<f32>, Activation)>,
    outputs: Vec<DVector<f32>>,
}

impl NalgebraLoop {
    fn new(net: &Mlp<f32>) -> Self {
        let parts =
            |layer: &Dense<f32>| (layer.weights().into(), layer.bias().into(), layer.activation());
        let outputs = net.layers().iter().map(|layer| DVector::zeros(layer.neurons())).collect();
        Self { layers: net.layers().iter().map(parts).collect(), outputs }
    }

    fn forward<'a>(&'a mut self, mut input: &'a [f32]) -> &'a [f32] {
        for ((weights, bias, activation), output) in self.layers.iter().zip(&mut self.outputs) {
            output.copy_from(bias);
            output.gemv(1.0, weights, &DVectorView::from_slice(input, input.len()), 1.0);
            match activation {
                Activation::Tanh => output.apply(|n| *n = n.tanh()),
                Activation::Relu => output.apply(|n| *n = n.max(0.0)),
                _ => {}
            }
            input = output.as_slice();
        }
        input
    }
}

fn dense_networks(criterion: &mut Criterion) {
    for (name, widths, hidden, training_batch) in NETWORKS {
        let mut group = criterion.benchmark_group(name);
        let mut net = network(widths, hidden);
        let (mut runner, mut yardstick) = (net.runner(), NalgebraLoop::new(&net));

        let singles = batches(1, net.inputs());
        let mut inputs = singles.iter().map(Batch::as_flat).cycle();
        let mut next = || black_box(inputs.next().unwrap());
        let input = next();
        let pairs = runner.forward(input).unwrap().iter().zip(yardstick.forward(input));
        pairs.for_each(|(ours, theirs)| assert!((ours - theirs).abs() < 1e-4));
        group
            .bench_function("forward 1, runner", |b| b.iter(|| runner.forward(next()).unwrap()[0]));
        group.bench_function("forward 1, Mlp", |b| b.iter(|| net.forward(next()).unwrap()));
        group.bench_function("forward 1, nalgebra loop", |b| {
            b.iter(|| yardstick.forward(next())[0]);
        });

        let (many, mut outputs) = (batches(256, net.inputs()), vec![0.0; 256 * net.outputs()]);
        let mut inputs = many.iter().cycle();
        group.bench_function("forward 256, runner", |b| {
            b.iter(|| {
                runner.forward_batch(inputs.next().unwrap(), black_box(&mut outputs)).unwrap();
            });
        });

        if let Some(samples) = training_batch {
            let classes: Vec<usize> = (0..samples).map(|sample| sample % net.outputs()).collect();
            let (many, mut trainer) =
                (batches(samples, net.inputs()), Trainer::new(Adam::new(1e-3)));
            let mut inputs = many.iter().cycle();
            group.bench_function(format!("Adam step {samples}"), |b| {
                b.iter(|| trainer.step(&mut net, inputs.next().unwrap(), &classes).unwrap());
            });
        }
    }
}

criterion_group! {
    name = benches;
    config = Criterion::default().warm_up_time(Duration::from_millis(300)).measurement_time(Duration::from_secs(1));
    targets = dense_networks
}
criterion_main!(benches);
