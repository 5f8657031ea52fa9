//! Outputs, gradients and optimizer steps against the fixture that `pytorch.py` writes.

use std::sync::LazyLock;

use perceptra_core::simd::at_every_level;
use perceptra_core::{Batch, Real};
use perceptra_mlp::prelude::*;
use perceptra_mlp::{Targets, UpdateRule};
use serde_json::Value;

use crate::{assert_close, network};

static FIXTURE: LazyLock<Value> = LazyLock::new(|| include_str!("pytorch.json").parse().unwrap());
const CLASSES: [usize; 5] = [0, 2, 1, 1, 0];

fn numbers<T: Real>(list: &Value) -> Vec<T> {
    list.as_array().unwrap().iter().map(|number| T::of(number.as_f64().unwrap())).collect()
}

fn batch<T: Real>(name: &str) -> Batch<'static, T> {
    Batch::from_vec(numbers(&FIXTURE[name]), 3).unwrap()
}

fn first_network<T: Real>(hidden: Activation) -> Mlp<T> {
    let mut net = network(&[3, 4, 3], hidden, Activation::Linear);
    net.set_parameters(&numbers(&FIXTURE["first"])).unwrap();
    net
}

fn measurements_match<T: Real>(tolerance: f64) {
    let compare = |case: &str, hidden, loss, targets: Targets<'_, T>| {
        let (net, expected) = (first_network::<T>(hidden), &FIXTURE[case]);
        let outputs = net.forward_batch(batch("inputs")).unwrap();
        let (loss, gradients) = net.gradients(batch("inputs"), targets, &loss).unwrap();
        assert_close(outputs.as_flat(), &numbers(&expected["outputs"]), tolerance);
        assert_close(&[loss], &numbers(&expected["loss"]), tolerance);
        assert_close(&gradients.to_vec(), &numbers(&expected["gradients"]), tolerance);
    };
    let values = || Targets::Values(batch("targets"));
    let cases = FIXTURE.as_object().unwrap().keys();
    let activations: Vec<_> =
        cases.filter_map(|case| Some((case, case.strip_prefix("activation ")?))).collect();
    assert_eq!(activations.len(), 14);
    for (case, name) in activations {
        compare(case, name.parse().unwrap(), Loss::Squared, values());
    }
    for (case, loss, targets) in [
        ("loss squared", Loss::Auto, values()),
        ("loss absolute", Loss::Absolute, values()),
        ("loss huber", Loss::Huber { delta: 0.7 }, values()),
        ("loss binary", Loss::BinaryCrossEntropy, values()),
        ("loss soft", Loss::SoftmaxCrossEntropy, values()),
        ("loss classes", Loss::Auto, Targets::Classes(&CLASSES)),
    ] {
        compare(case, Activation::Tanh, loss, targets);
    }
}

#[test]
fn outputs_losses_and_gradients_match() {
    at_every_level(|| measurements_match::<f64>(1e-11));
    at_every_level(|| measurements_match::<f32>(1e-5));
}

fn steps_match<T: Real>(tolerance: f64) {
    let trainer = |rule: UpdateRule| Trainer::<T>::new(rule);
    let (sgd, adamw) = (Sgd::new(0.1), AdamW::new(0.05).weight_decay(0.1));
    let rmsprop = RmsProp::new(0.01).smoothing(0.9).epsilon(1e-3).weight_decay(0.01).momentum(0.5);
    for (case, mut trainer) in [
        ("sgd", trainer(sgd.into())),
        ("momentum", trainer(sgd.momentum(0.9).weight_decay(0.01).into())),
        ("nesterov", trainer(sgd.nesterov(0.9).into())),
        ("rmsprop", trainer(RmsProp::new(0.01).into())),
        ("rmsprop_momentum", trainer(rmsprop.into())),
        ("adam", trainer(Adam::new(0.05).into())),
        (
            "adam_decay",
            trainer(Adam::new(0.05).betas(0.8, 0.9).epsilon(1e-3).weight_decay(0.1).into()),
        ),
        ("adamw", trainer(adamw.into())),
        ("cosine", trainer(adamw.into()).schedule(Schedule::Cosine { epochs: 10, floor: 0.1 })),
        ("step", trainer(sgd.into()).schedule(Schedule::Step { every: 3, factor: 0.5 })),
        ("clipped", trainer(sgd.into()).clip_norm(0.3)),
        ("smoothed", trainer(sgd.into()).label_smoothing(0.2)),
    ] {
        let (mut stepped, mut fitted) =
            (first_network(Activation::Tanh), first_network(Activation::Tanh));
        trainer.clone().epochs(10).fit(&mut fitted, batch("inputs"), &CLASSES).unwrap();
        for _ in 0..10 {
            trainer.step(&mut stepped, batch("inputs"), &CLASSES).unwrap();
        }
        // PyTorch adds 1e-6 to the norm that it clips by.
        let tolerance = if case == "clipped" { tolerance.max(1e-6) } else { tolerance };
        assert_close(&stepped.parameters(), &numbers(&FIXTURE[case]), tolerance);
        assert_close(&fitted.parameters(), &numbers(&FIXTURE[case]), tolerance);
    }
}

#[test]
fn ten_optimizer_steps_match() {
    at_every_level(|| steps_match::<f64>(1e-11));
    at_every_level(|| steps_match::<f32>(1e-5));
}
