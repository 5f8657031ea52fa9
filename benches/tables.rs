//! Reading a CSV file, fitting a model to it, and predicting from that model.

use std::fmt::Write;
use std::hint::black_box;
use std::time::Duration;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use perceptra::prelude::*;
use perceptra::random;

const FEATURES: usize = 10;

/// Ten numbers, a target that depends on three of them, and its sign as a label.
fn csv(rows: usize) -> String {
    let mut generator = random::seeded(1);
    let mut text: String = (0..FEATURES).map(|index| format!("f{index},")).collect();
    text.push_str("y,sign\n");
    for _ in 0..rows {
        let x: [f32; FEATURES] = std::array::from_fn(|_| random::normal(&mut generator));
        let y = x[0] * x[1] + x[2].sin();
        x.iter().chain([&y]).for_each(|value| write!(text, "{value:.4},").unwrap());
        text.push_str(if y > 0.0 { "plus\n" } else { "minus\n" });
    }
    text
}

fn read(criterion: &mut Criterion) {
    let points = csv(50_000);
    let commas = points.replace(',', ";").replace('.', ",");
    let mut group = criterion.benchmark_group("read_csv");
    group.throughput(Throughput::Bytes(points.len() as u64));
    for (name, text) in [("decimal points", &points), ("decimal commas", &commas)] {
        group.bench_function(name, |b| b.iter(|| Table::parse_csv(text).unwrap()));
    }
}

fn fit_and_predict(criterion: &mut Criterion) {
    let table = Table::parse_csv(csv(1000)).unwrap();
    let classifier = || Classifier::<f32>::builder().ignore(["y"]);
    let regressor = || Regressor::<f32>::builder().ignore(["sign"]);
    let mut group = criterion.benchmark_group("tables");
    for (name, builder) in
        [("classifier", classifier()), ("quick classifier", classifier().quick())]
    {
        group.bench_function(name, |b| b.iter(|| builder.fit_table(&table, "sign").unwrap()));
    }
    for (name, builder) in [("regressor", regressor()), ("quick regressor", regressor().quick())] {
        group.bench_function(name, |b| b.iter(|| builder.fit_table(&table, "y").unwrap()));
    }
    let (model, _) = regressor().fit_table(&table, "y").unwrap();
    group.bench_function("predict 1000 rows", |b| b.iter(|| model.predict_table(&table).unwrap()));
    let mut runner = model.runner();
    group.bench_function("predict one sample", |b| {
        b.iter(|| runner.predict(black_box(&[0.5; FEATURES])).unwrap()[0]);
    });
}

criterion_group! {
    name = benches;
    config = Criterion::default().sample_size(10).warm_up_time(Duration::from_millis(300));
    targets = read, fit_and_predict
}
criterion_main!(benches);
