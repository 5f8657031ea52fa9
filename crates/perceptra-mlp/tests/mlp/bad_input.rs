//! Wrong sizes and values give an error that names the cause, never a panic or a changed model.

use perceptra_core::nalgebra::{DMatrix, DVector};
use perceptra_core::{Batch, Error, Result};
use perceptra_mlp::Activation::*;
use perceptra_mlp::prelude::*;
use perceptra_mlp::{Targets, UpdateRule, check_gradients};
use proptest::prelude::*;
use proptest::sample::select;

use crate::{layer, network, scaled};

#[track_caller]
fn assert_says<V>(result: Result<V>, words: &str) {
    let message = result.err().expect("it should fail").to_string();
    assert!(message.contains(words), "{message}");
}

#[test]
fn errors_name_their_cause() {
    let mut net = network::<f32>(&[2, 3], Linear, Softmax);
    let mut fit = |inputs: &[[f32; 2]], classes: &[usize]| {
        Trainer::new(Sgd::new(0.1)).fit(&mut net, inputs, classes)
    };
    assert_says(fit(&[], &[]), "the inputs must not be empty");
    assert_says(fit(&[[0.0; 2]], &[3]), "class 3 is out of range: there are 3");
    assert_says(fit(&[[0.0; 2]], &[0, 1]), "targets (one for each sample): expected 1, found 2");
    assert_says(fit(&[[0.0; 2], [0.0, f32::NAN]], &[0, 1]), "value 1 of sample 1 is NaN");
    assert_says(net.runner().forward(&[1.0]), "values in the input: expected 2, found 1");
    assert_says(net.runner().forward(&[1.0, f32::INFINITY]), "value 1 is inf");
    assert_says(net.loss(&[[0.0; 2]], &[[0.5; 3]], &Loss::Auto), "sample 0 sums to 1.5");
    assert_says(net.loss(&[[0.0; 2]], &[[2.0, -1.0, 0.0]], &Loss::Auto), "sample 0 has 2");
    assert_says(net.loss(&[[0.0; 2]], &[[-0.5, 1.0, 0.5]], &Loss::Auto), "sample 0 has -0.5");
    assert_says(
        net.loss(&[[0.0; 2]], &[0], &Loss::BinaryCrossEntropy),
        "needs softmax cross-entropy",
    );
    let sigmoids = network::<f32>(&[1, 2], Linear, Sigmoid);
    assert_says(
        sigmoids.loss(&[[0.0]], &[0], &Loss::SoftmaxCrossEntropy),
        "needs binary cross-entropy",
    );
    assert_says(layer(&[[1.0]], &[0.0], Softmax).loss(&[[0.0]], &[0], &Loss::Auto), "always 1");
    assert_says(
        scaled(network::<f32>(&[3, 2], Linear, Linear)).loss(&[[0.0; 3]], &[0], &Loss::Auto),
        "scaling",
    );
    assert_says(Backprop::new().backward_to_inputs(&net, &[[0.0; 3]]), "needs a forward pass");
    assert_says(
        Mlp::from_layers([net.layers()[0].clone(), net.layers()[0].clone()]),
        "layer 0 has 3 outputs",
    );
    assert_says(
        Training::new(&[[0.0]], &[[0.0]]).unwrap().sample_weights(&[-1.0]),
        "must be at least 0",
    );
}

#[test]
fn invalid_settings_are_refused() {
    let trainer = || Trainer::<f32>::new(Sgd::new(0.1));
    for (mut trainer, words) in [
        (Trainer::new(Sgd::new(f64::NAN)), "learning rate"),
        (Trainer::new(Sgd::new(0.1).momentum(1.0)), "momentum"),
        (Trainer::new(Adam::new(0.1).betas(0.9, -0.1)), "smoothing"),
        (Trainer::new(Adam::new(0.1).epsilon(0.0)), "epsilon"),
        (Trainer::new(AdamW::new(0.1).weight_decay(-1.0)), "weight decay"),
        (trainer().epochs(0), "epochs"),
        (trainer().batch_size(0), "batch size"),
        (trainer().dropout(1.0), "dropout"),
        (trainer().input_noise(f64::INFINITY), "noise"),
        (trainer().label_smoothing(2.0), "label smoothing"),
        (trainer().clip_norm(0.0), "norm"),
        (trainer().loss(Loss::Huber { delta: 0.0 }), "delta"),
        (trainer().schedule(Schedule::cosine(0)), "cosine"),
        (trainer().schedule(Schedule::Step { every: 1, factor: 0.0 }), "factor"),
    ] {
        assert_says(trainer.fit(&mut layer(&[[1.0]], &[0.0], Linear), &[[1.0]], &[[1.0]]), words);
    }
}

#[test]
fn what_cannot_fit_is_refused_before_it_is_allocated() {
    let usage = allocation_counter::measure(|| {
        let deep =
            (0..100).fold(Mlp::<f32>::builder(10_000), |builder, _| builder.dense(10_000, Relu));
        for builder in [
            deep,
            Mlp::builder(1 << 20).dense(1 << 20, Relu),
            Mlp::builder(usize::MAX).dense(usize::MAX, Relu),
        ] {
            assert!(matches!(builder.build(), Err(Error::TooLarge { .. })));
        }
    });
    assert!(usage.bytes_max < 1 << 20);
}

type Call<'a> = &'a dyn Fn(&mut Mlp<f32>) -> Result<()>;

fn number() -> impl Strategy<Value = f64> {
    let odd =
        vec![0.0, -1.0, 1.0, 1e-44, 3e38, -3e38, 1e300, f64::NAN, f64::INFINITY, f64::NEG_INFINITY];
    prop_oneof![6 => 0.0..1.0, 1 => select(odd)]
}

fn numbers() -> impl Strategy<Value = Vec<f32>> {
    select(vec![0, 1, 2, 2, 3, 3, 4, 6, 26])
        .prop_flat_map(|n| prop::collection::vec(number().prop_map(|x| x as f32), n))
}

fn count() -> impl Strategy<Value = usize> {
    select(vec![0, 1, 1, 2, 2, 3, 3, 1 << 31, usize::MAX])
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 4000,
        rng_seed: prop::test_runner::RngSeed::Fixed(3),
        failure_persistence: None,
        ..Default::default()
    })]

    #[test]
    fn no_call_panics_and_a_failed_one_changes_nothing(
        (a, b) in (numbers(), numbers()),
        (m, n) in (count(), count()),
        (x, y) in (number(), number()),
        choice in 0..12_usize,
    ) {
        let activation = [Relu, Softmax, Hardlim, Maxout { group: n }, Elu { alpha: x }, Clamp { min: x, max: y }][choice % 6];
        let rule: UpdateRule = [Sgd::new(x).nesterov(y).into(), AdamW::new(x).epsilon(y).into(), RmsProp::new(x).into()][choice % 3];
        let loss = [Loss::Auto, Loss::Huber { delta: y }, Loss::BinaryCrossEntropy, Loss::Absolute][choice % 4].clone();
        let (inputs, classes) = (|| Batch::from_flat(&a, 3), [m, n]);
        let targets = || if choice < 6 { Batch::from_flat(&b, 2).map(Targets::Values) } else { Ok(Targets::Classes(&classes)) };
        let trainer = || Trainer::new(rule).loss(loss.clone()).epochs(2).batch_size(m).dropout(y).clip_norm(x);
        let matrix = DMatrix::from_column_slice(a.len(), 1, &a);

        let calls: [Call<'_>; 24] = [
            &|net| Mlp::builder(m).dense(n, activation).build().map(|built| *net = built),
            &|net| Dense::zeros(m, n, activation).map(|layer| *net = layer.into()),
            &|net| Dense::new(matrix.clone(), DVector::from_vec(b.clone()), activation).map(|layer| *net = layer.into()),
            &|net| Dense::from_rows(Batch::from_flat(&a, m)?, &b, activation).map(|layer| *net = layer.into()),
            &|net| net.set_weights(m, &matrix),
            &|net| net.set_bias(m, &a),
            &|net| net.set_parameters(&a),
            &|net| net.freeze(m..=n),
            &|net| net.blend_towards(&network(&[3, 4 + m % 2, 2], Relu, Linear), x),
            &|net| net.set_input_scaling(Scaling::new(&a, &b)?),
            &|net| net.set_output_scaling(Scaling::clamp(&a, &b)?),
            &|net| net.set_input_scaling(Scaling::standard(inputs()?)?),
            &|net| net.forward(&a).and(net.trace(&a)).and(net.classify(&a)).and(net.layers()[0].forward(&a)).map(drop),
            &|net| net.classify_batch(Batch::from_flat(&a, m)?).map(drop),
            &|net| net.runner().forward_batch(inputs()?, &mut b.clone()),
            &|net| net.jacobian(&a).and(net.input_gradient(&a, &b)).map(drop),
            &|net| net.gradients(inputs()?, targets()?, &loss)?.1.weights(m).map(drop),
            &|net| check_gradients(net, inputs()?, targets()?, &loss).map(drop),
            &|net| trainer().step(net, inputs()?, targets()?).map(drop),
            &|net| trainer().schedule(Schedule::Step { every: n, factor: y }).fit(net, inputs()?, targets()?).map(drop),
            &|net| {
                let training = Training::new(&[[0.0; 3]; 2], &[[0.0; 2]; 2])?.patience(n).sample_weights(&b)?;
                trainer().fit_with(net, training.validation(inputs()?, targets()?)?).map(drop)
            },
            &|net| {
                let mut gradients = Gradients::from_slice(net, &a)?;
                gradients.scale(y).and(gradients.clip_values(x)).and(gradients.clip_norm(y))?;
                Optimizer::new(rule).step(net, &mut gradients)
            },
            &|net| {
                let (mut backprop, mut gradients) = (Backprop::new(), Gradients::zeros(net));
                backprop.forward(net, inputs()?)?;
                backprop.backward(net, Batch::from_flat(&b, n)?, &mut gradients)?;
                Optimizer::new(rule).step(net, &mut gradients)
            },
            &|net| Optimizer::new(rule).step(net, &mut Gradients::zeros(&network(&[3, 4 + m % 2, 2], Relu, Linear))),
        ];
        let plain = network(&[3, 4, 2], Tanh, Linear);
        let before = if choice % 5 == 0 { scaled(plain) } else { plain };
        for (index, call) in calls.iter().enumerate() {
            let mut net = before.clone();
            prop_assert!(call(&mut net).is_ok() || net == before, "call {index} failed but changed the network");
            prop_assert!(net.parameters().iter().all(|weight| weight.is_finite()), "call {index}");
        }
    }
}

#[test]
fn a_backward_pass_refuses_a_scaling_that_changed_since_the_forward_pass() {
    let (mut net, mut backprop) = (network::<f32>(&[1, 1], Linear, Linear), Backprop::new());
    backprop.forward(&net, &[[1.0]]).unwrap();
    net.set_input_scaling(Scaling::new(&[0.0], &[10.0]).unwrap()).unwrap();
    assert_says(backprop.backward_to_inputs(&net, &[[1.0]]), "needs a forward pass");
}
