//! Ten iterations of each full-batch trainer, on tables of three sizes.

use std::time::Duration;

use criterion::{Criterion, criterion_group, criterion_main};
use perceptra::prelude::*;
use perceptra::random;

fn ten_iterations(criterion: &mut Criterion) {
    for (samples, width, neurons) in [(200, 1, 10), (1000, 8, 15), (5000, 11, 30)] {
        let mut group = criterion.benchmark_group(format!("{width}-{neurons}-1 x {samples}"));
        let generator = &mut random::seeded(1);
        let inputs =
            Batch::<f32>::from_fn(samples, width, |_, _| random::normal(generator)).unwrap();
        let targets: Vec<_> = inputs.iter().map(|x| (2.0 * x[0]).sin() * x[width - 1]).collect();
        let builder = Mlp::builder(width).dense(neurons, Activation::Tanh);
        let net = builder.dense(1, Activation::Linear).build().unwrap();
        let trainers: [(&str, Box<dyn Fit<f32>>); 3] = [
            ("Levenberg-Marquardt", Box::new(LevenbergMarquardt::new().epochs(10))),
            ("Bayesian", Box::new(LevenbergMarquardt::new().epochs(10).bayesian(true))),
            ("L-BFGS", Box::new(Lbfgs::new().epochs(10))),
        ];
        for (name, mut trainer) in trainers {
            group.bench_function(name, |b| {
                b.iter(|| {
                    let training = Training::new(&inputs, &targets).unwrap();
                    let report = trainer.fit_with(&mut net.clone(), training).unwrap();
                    assert_eq!(report.epochs, 10);
                });
            });
        }
    }
}

criterion_group! {
    name = benches;
    config = Criterion::default().sample_size(10).warm_up_time(Duration::from_millis(300)).measurement_time(Duration::from_secs(1));
    targets = ten_iterations
}
criterion_main!(benches);
