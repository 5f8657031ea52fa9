//! The Hamming network, binary search and competitive learning.

use std::hint::black_box;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use perceptra::prelude::*;
use perceptra::random::{self, RngExt};

fn random_codes(seed: u64, count: usize, bits: usize) -> Vec<BitCode> {
    let mut generator = random::seeded(seed);
    let mut bytes = || (0..bits / 8).map(|_| generator.random()).collect::<Vec<u8>>();
    (0..count).map(|_| BitCode::from_bytes(&bytes(), bits).unwrap()).collect()
}

fn network(criterion: &mut Criterion) {
    let bipolar =
        |seed, count| random_codes(seed, count, 256).iter().map(BitCode::to_bipolar).collect();
    let (prototypes, probes): (Vec<Vec<f32>>, Vec<_>) = (bipolar(1, 100), bipolar(2, 256));
    let (network, probes) =
        (HammingNetwork::new(&prototypes).unwrap(), Batch::from_samples(&probes).unwrap());
    let mut group = criterion.benchmark_group("hamming network, 100 x 256");
    group.bench_function("run", |b| b.iter(|| network.run(black_box(&probes[0])).unwrap()));
    group.bench_function("predict", |b| b.iter(|| network.predict(black_box(&probes[0])).unwrap()));
    group.bench_function("predict 256", |b| b.iter(|| network.predict_batch(&probes).unwrap()));
}

fn search(criterion: &mut Criterion) {
    for (count, bits) in [(100, 64), (100_000, 256), (100_000, 1024)] {
        let codes = random_codes(1, count, bits);
        let (index, probes) =
            (HammingIndex::from_codes(&codes).unwrap(), random_codes(2, 64, bits));
        let mut group = criterion.benchmark_group(format!("hamming index, {count} x {bits}"));
        group.throughput(Throughput::Elements(count as u64));
        group.bench_function("add", |b| b.iter(|| HammingIndex::from_codes(&codes).unwrap()));
        group.bench_function("nearest", |b| b.iter(|| index.nearest(&probes[0]).unwrap()));
        group.throughput(Throughput::Elements((count * probes.len()) as u64));
        group.bench_function("nearest of 64", |b| b.iter(|| index.nearest_batch(&probes).unwrap()));
        group.bench_function("10 nearest of 64", |b| {
            b.iter(|| index.k_nearest_batch(&probes, 10).unwrap());
        });
    }
}

fn clustering(criterion: &mut Criterion) {
    const EPOCHS: usize = 5;
    let mut generator = random::seeded(1);
    let samples = Batch::<f32>::from_fn(2000, 64, |_, _| generator.random()).unwrap();
    let labels: Vec<usize> = (0..samples.len()).map(|sample| sample % 10).collect();
    let mut group = criterion.benchmark_group("clustering, 64 inputs");
    group.throughput(Throughput::Elements((EPOCHS * samples.len()) as u64));
    let layer = CompetitiveLayer::builder(32).epochs(EPOCHS);
    group.bench_function("32 clusters", |b| b.iter(|| layer.fit(&samples).unwrap()));
    let lvq = Lvq::builder(8).epochs(EPOCHS);
    group.bench_function("LVQ, 80 units", |b| b.iter(|| lvq.fit(&samples, &labels).unwrap()));
    for rule in [SomRule::Online, SomRule::Batch] {
        let map = SelfOrganizingMap::builder(20, 20).rule(rule).epochs(EPOCHS);
        group.bench_function(format!("20 x 20 map, {rule:?}"), |b| {
            b.iter(|| map.fit(&samples).unwrap());
        });
    }
}

criterion_group!(benches, network, search, clustering);
criterion_main!(benches);
