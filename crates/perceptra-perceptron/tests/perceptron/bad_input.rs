//! Whatever comes in, the result is an error or a sound model.

use std::fmt::Debug;

use perceptra_activations::Activation;
use perceptra_core::{Batch, Persist, Result};
use perceptra_perceptron::PerceptronVariant::{Averaged, Plain, Pocket};
use perceptra_perceptron::prelude::*;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use crate::{CORNERS, seeded};

fn value() -> impl Strategy<Value = f32> + Clone {
    let odd = [f32::NAN, f32::INFINITY, f32::MAX, f32::MIN, 1e19, -1e19, 1e-22, 1e-45, -1.0];
    prop_oneof![12 => select(vec![0.0, 1.0]), 2 => select(odd.to_vec())]
}

fn setting() -> impl Strategy<Value = f64> {
    select(vec![0.5, 0.5, 0.5, 1.0, 0.0, -1.0, 1e-300, 1e300, f64::NAN, f64::INFINITY])
}

fn batch() -> impl Strategy<Value = Batch<'static, f32>> {
    (select(vec![0, 1, 3, 3, 3, 3]), 1_usize..3).prop_flat_map(|(count, width)| {
        vec(value(), count * width).prop_map(move |values| Batch::from_vec(values, width).unwrap())
    })
}

fn assert_finite(values: Result<Vec<f32>>) {
    assert!(values.iter().flatten().all(|value| value.is_finite()));
}

/// Loading validates, so a model that loads is sound.
fn assert_sound<M: Persist>(model: &M) {
    M::from_record(model.to_record().unwrap()).unwrap();
}

fn assert_whole_or_nothing<M: Persist + Clone + PartialEq + Debug, R>(
    model: &mut M,
    change: impl FnOnce(&mut M) -> Result<R>,
) {
    let before = model.clone();
    if change(model).is_err() {
        assert_eq!(*model, before);
    }
    assert_sound(model);
}

proptest! {
    #![proptest_config(seeded(4000))]

    #[test]
    fn nothing_panics_or_leaves_a_broken_model(
        (inputs, targets) in (batch(), batch()),
        (probe, target) in (vec(value(), 0..3), vec(value(), 0..3)),
        labels in vec(select(vec![0, 1, 2, usize::MAX]), 2..4),
        [rows, columns] in [select(vec![0, 1, 2, 3, usize::MAX / 2]), select(vec![0, 1, 2, usize::MAX])],
        (rate, other) in (setting(), setting()),
        variant in select(vec![Plain, Pocket, Averaged]),
        activation in select(vec![Activation::Hardlim, Activation::Hardlims, Activation::Tanh]),
        epochs in 0_usize..9,
        flag: bool,
    ) {
        let fitted = Perceptron::builder().variant(variant).epochs(epochs).fit(&inputs, &targets);
        let made = [fitted.map(|fit| fit.0), Perceptron::from_rows(&inputs, &target, activation), Perceptron::zeros(columns, rows, activation)];
        for mut net in made.into_iter().flatten() {
            assert_finite(net.predict(&probe));
            assert_finite(net.predict_batch(&targets).map(Batch::into_vec));
            assert_finite(net.boundary(rows).and_then(|boundary| boundary.nearest(&probe)));
            assert_whole_or_nothing(&mut net, |net| net.step(&probe, &target));
            let resumed = Perceptron::builder().start(net).variant(variant).epochs(3).fit(&inputs, &targets);
            resumed.iter().for_each(|fit| assert_sound(&fit.0));
        }

        let fitted = PerceptronClassifier::builder().variant(variant).epochs(epochs).fit(&inputs, &labels);
        let given = LinearModel::from_rows(&inputs, &target).and_then(|layer| PerceptronClassifier::new(layer, &labels));
        for mut net in [fitted.map(|fit| fit.0), given, PerceptronClassifier::zeros(columns, rows)].into_iter().flatten() {
            prop_assert!(net.predict(&probe).is_err() || probe.iter().all(|x| x.is_finite()));
            assert_finite(net.forward_batch(&targets).map(Batch::into_vec));
            assert_finite(net.boundary(labels[0], labels[1]).and_then(|boundary| boundary.nearest(&probe)));
            assert_whole_or_nothing(&mut net, |net| net.step(&probe, labels[0]));
        }

        let builder = KernelPerceptron::builder().variant(variant).epochs(epochs);
        let polynomial = PerceptronKernel::Polynomial { degree: rows as u32, offset: other };
        for builder in [builder.clone(), builder.clone().kernel(polynomial), builder.kernel(PerceptronKernel::Gaussian { gamma: rate })] {
            if let Ok((net, _)) = builder.fit(&inputs, &labels) {
                assert_sound(&net);
                assert_finite(net.forward(&probe));
                assert_finite(net.forward_batch(&targets).map(Batch::into_vec));
            }
        }

        let rule = if epochs % 2 == 0 { LmsRule::Plain } else { LmsRule::Normalized };
        let builder = Adaline::builder().rule(rule).rate(rate).epsilon(other).bias(flag).epochs(epochs);
        for mut net in [builder.fit(&inputs, &targets).map(|fit| fit.0), builder.build(columns, rows)].into_iter().flatten() {
            assert_whole_or_nothing(&mut net, |net| net.set_rate(other));
            assert_whole_or_nothing(&mut net, |net| net.step(&probe, &target));
            assert_finite(net.forward(&probe));
        }

        if let Ok((model, report)) = LinearModel::builder().ridge(other).bias(flag).fit(&inputs, &targets) {
            assert_sound(&model);
            prop_assert!(report.loss.is_finite());
        }
    }
}

#[test]
fn messages_name_the_cause() {
    let net = Perceptron::from_rows(&[[1e200, 1e200]], &[0.0], Activation::Hardlim).unwrap();
    for (error, message) in [
        (net.predict(&[1.0, f64::NAN]).err(), "the input must be finite, but value 1 is NaN"),
        (net.predict(&[1e200, 0.0]).err(), "Wp + b must be finite, but value 0 is inf"),
        (net.predict(&[1.0]).err(), "values in the input: expected 2, found 1"),
        (
            net.clone().step(&[1.0, 1.0], &[-1.0]).err(),
            "the targets: value 0 is -1, but must be 0 or 1 for hardlim",
        ),
        (
            PerceptronClassifier::builder().fit(&CORNERS, &[1; 4]).err(),
            "the number of classes must be at least 2, but is 1",
        ),
        (
            Adaline::<f64>::builder().rate(2.0).build(1, 1).err(),
            "rate must be below 2 for normalised LMS, but is 2",
        ),
    ] {
        assert_eq!(error.unwrap().to_string(), message);
    }
}
