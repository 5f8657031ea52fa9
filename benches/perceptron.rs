//! Training the single-layer learners.

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use perceptra::prelude::*;
use perceptra::random;

fn learners(criterion: &mut Criterion) {
    for (samples, width) in [(1000, 4), (20_000, 64), (5000, 500)] {
        let mut generator = random::seeded(0);
        let mut normal = || random::normal::<f32>(&mut generator);
        let inputs = Batch::from_fn(samples, width, |_, _| normal()).unwrap();
        let targets = Batch::from_fn(samples, 1, |i, _| inputs[i][0] + 0.2 * normal()).unwrap();
        let labels: Vec<usize> =
            targets.iter().map(|target| usize::from(target[0] > 0.0)).collect();

        let mut group = criterion.benchmark_group(format!("perceptron/{samples}x{width}"));
        group.throughput(Throughput::Elements(samples as u64)).sample_size(10);
        for variant in
            [PerceptronVariant::Plain, PerceptronVariant::Pocket, PerceptronVariant::Averaged]
        {
            let builder = PerceptronClassifier::builder().variant(variant).epochs(5);
            group.bench_function(format!("{variant:?}, 5 epochs"), |b| {
                b.iter(|| builder.fit(&inputs, &labels).unwrap());
            });
        }
        let kernel = KernelPerceptron::builder().epochs(1);
        group.bench_function("kernel, 1 epoch", |b| {
            b.iter(|| kernel.fit(&inputs, &labels).unwrap());
        });
        let adaline = Adaline::builder().epochs(5);
        group.bench_function("adaline, 5 epochs", |b| {
            b.iter(|| adaline.fit(&inputs, &targets).unwrap());
        });
        group.bench_function("least squares", |b| {
            b.iter(|| LinearModel::builder().fit(&inputs, &targets).unwrap());
        });
    }
}

criterion_group!(benches, learners);
criterion_main!(benches);
