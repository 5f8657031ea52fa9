//! Streaming and training the networks with a past.

use std::hint::black_box;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use perceptra::prelude::*;
use perceptra::random;

const STEPS: usize = 1000;

/// Noise, and the answer of a nonlinear plant to it.
fn signals() -> (Vec<f32>, Vec<f32>) {
    let mut generator = random::seeded(0);
    let inputs: Vec<f32> = (0..STEPS).map(|_| random::normal(&mut generator)).collect();
    let plant = |state: &mut f32, input: &f32| {
        *state = 0.8 * state.sin() + 0.5 * input;
        Some(*state)
    };
    let outputs = inputs.iter().scan(0.0, plant).collect();
    (inputs, outputs)
}

fn recurrent(criterion: &mut Criterion) {
    let (inputs, outputs) = signals();
    let mut group = criterion.benchmark_group("recurrent");
    group.throughput(Throughput::Elements(STEPS as u64)).sample_size(10);
    for taps in [8, 64, 512] {
        let mut filter = AdaptiveFilter::builder(taps).build().unwrap();
        group.bench_function(format!("filter/{taps}"), |b| {
            b.iter(|| filter.run(black_box(&inputs), &outputs).unwrap());
        });
    }
    for neurons in [16, 128] {
        let builder = Elman::builder(neurons).epochs(5);
        let mut net = builder.build(1, 1).unwrap();
        group.bench_function(format!("elman/{neurons}/run"), |b| {
            b.iter(|| net.run(black_box(&inputs)).unwrap());
        });
        group.bench_function(format!("elman/{neurons}/5 epochs"), |b| {
            b.iter(|| builder.fit(&inputs, &outputs).unwrap());
        });
    }
    let series = TimeSeries::with_input(&inputs, &outputs).unwrap();
    let builder = Narx::builder(1..=2).input_delays(0..=1);
    let (model, _) = builder.fit(&series).unwrap();
    group.bench_function("narx/simulate", |b| b.iter(|| model.simulate(&series, &inputs).unwrap()));
    group.bench_function("narx/fit", |b| b.iter(|| builder.fit(&series).unwrap()));
    group.bench_function("narx/refine", |b| {
        b.iter(|| model.clone().refine(&series, STEPS).unwrap());
    });
}

criterion_group!(benches, recurrent);
criterion_main!(benches);
