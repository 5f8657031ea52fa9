//! Storing, recalling, annealing and touring, small and large.

use std::hint::black_box;

use criterion::{Criterion, criterion_group, criterion_main};
use perceptra::prelude::*;
use perceptra::random::{self, RngExt};

/// Random patterns, and a copy of each with about a tenth of its bits flipped.
fn patterns_and_probes(count: usize, neurons: usize) -> [Batch<'static, f32>; 2] {
    let mut generator = random::seeded(0);
    let mut sign = |chance| if generator.random_bool(chance) { -1.0 } else { 1.0 };
    let patterns = Batch::from_fn(count, neurons, |_, _| sign(0.5)).unwrap();
    let probes = Batch::from_fn(count, neurons, |at, bit| patterns[at][bit] * sign(0.1)).unwrap();
    [patterns, probes]
}

/// Times `fit` and `recall` of one kind of memory.
macro_rules! memory {
    ($criterion:ident, $name:expr, $settings:expr, $patterns:ident, $probes:ident) => {{
        let name = format!("{}/{}x{}", $name, $patterns.len(), $patterns.width());
        let fit = || $settings.fit(black_box(&$patterns)).unwrap().0;
        $criterion.bench_function(&format!("store/{name}"), |bencher| bencher.iter(fit));
        $criterion.bench_function(&format!("recall/{name}"), |bencher| {
            let (memory, mut probes) = (fit(), $probes.iter().cycle());
            bencher.iter(|| memory.recall(probes.next().unwrap()).unwrap());
        });
    }};
}

fn memories(criterion: &mut Criterion) {
    for (count, neurons) in [(6, 64), (100, 1024)] {
        let [patterns, probes] = patterns_and_probes(count, neurons);
        for rule in StorageRule::ALL {
            memory!(criterion, rule, HopfieldMemory::builder(neurons).rule(rule), patterns, probes);
        }
        let asynchronous = || HopfieldMemory::builder(neurons).asynchronous(true);
        memory!(criterion, "asynchronous", asynchronous(), patterns, probes);
    }
    let [patterns, probes] = patterns_and_probes(2000, 256);
    memory!(criterion, "dense", DenseMemory::builder(256), patterns, probes);
    memory!(criterion, "modern", ModernHopfield::builder(256), patterns, probes);
}

fn optimisers(criterion: &mut Criterion) {
    let mut generator = random::seeded(0);
    let mut group = criterion.benchmark_group("solve");
    group.sample_size(10);
    for (nodes, edges) in [(20, 50), (1000, 20_000), (50_000, 100_000)] {
        let edge = |_| (generator.random_range(0..nodes), generator.random_range(0..nodes), 1.0);
        let graph = MaxCut::from_edges(nodes, (0..edges).map(edge)).unwrap();
        group.bench_function(format!("max_cut/{nodes}x{edges}"), |bencher| {
            bencher.iter(|| Annealer::new().sweeps(100).solve(&graph).unwrap());
        });
    }
    for count in [10, 50, 200] {
        let points = Batch::<f64>::from_fn(count, 2, |_, _| generator.random()).unwrap();
        let cities = Cities::from_coordinates(points).unwrap();
        group.bench_function(format!("tour/{count}"), |bencher| {
            bencher.iter(|| HopfieldTank::new().restarts(1).solve(&cities).unwrap());
        });
    }
}

criterion_group!(benches, memories, optimisers);
criterion_main!(benches);
