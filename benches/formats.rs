//! Models to and from bytes, in each format, for a tiny network and a large one.

use std::time::Duration;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use perceptra::onnx;
use perceptra::prelude::*;
use perceptra::pytorch::StateDict;

const NETWORKS: [(&str, [usize; 4]); 2] =
    [("control", [8, 32, 32, 4]), ("wide", [784, 1024, 1024, 10])];
const ACTIVATIONS: [Activation; 3] = [Activation::Relu, Activation::Relu, Activation::Linear];

fn formats(criterion: &mut Criterion) {
    for (name, [inputs, widths @ ..]) in NETWORKS {
        let layers = widths.into_iter().zip(ACTIVATIONS);
        let builder = layers.fold(Mlp::builder(inputs), |net, (width, f)| net.dense(width, f));
        let net: Mlp<f32> = builder.build().unwrap();
        let (saved, exported) = (net.to_bytes().unwrap(), onnx::to_bytes(&net).unwrap());
        let load = || Mlp::from_bytes(&saved).unwrap();
        let load_state_dict =
            || StateDict::from_bytes(&saved).unwrap().sequential(&ACTIVATIONS).unwrap();
        let import = || onnx::from_bytes(&exported).unwrap();
        assert!([load(), load_state_dict(), import()].iter().all(|loaded| *loaded == net));

        let mut group = criterion.benchmark_group(format!("formats/{name}"));
        group.throughput(Throughput::Bytes(saved.len() as u64));
        group.bench_function("safetensors/write", |bencher| bencher.iter(|| net.to_bytes()));
        group.bench_function("safetensors/read", |bencher| bencher.iter(load));
        group.bench_function("state_dict/read", |bencher| bencher.iter(load_state_dict));
        group.bench_function("onnx/write", |bencher| bencher.iter(|| onnx::to_bytes(&net)));
        group.bench_function("onnx/read", |bencher| bencher.iter(import));
    }
}

criterion_group! {
    name = benches;
    config = Criterion::default().warm_up_time(Duration::from_millis(200)).measurement_time(Duration::from_secs(1)).sample_size(20);
    targets = formats
}
criterion_main!(benches);
