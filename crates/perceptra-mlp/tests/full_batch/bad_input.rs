//! Any input gives an error with the network unchanged, or a sound result.

use perceptra_core::Batch;
use perceptra_mlp::prelude::*;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

fn number() -> impl Strategy<Value = f64> {
    let odd = [0.0, -1.0, 1e-320, 1e-40, 1e-20, 1e10, 1e19, -3e38, 1e300, f64::INFINITY, f64::NAN];
    prop_oneof![4 => 0.0..1.0, 1 => select(odd.to_vec())]
}

fn count() -> impl Strategy<Value = usize> {
    prop_oneof![4 => 1..4_usize, 1 => select(vec![0, usize::MAX / 2, usize::MAX])]
}

fn network() -> Mlp<f32> {
    Mlp::builder(1).dense(3, Activation::Relu).dense(1, Activation::Linear).build().unwrap()
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn training_never_panics_or_spoils_the_network(
        samples in prop::collection::vec([number(), number(), number()], 0..4),
        [strength, tolerance] in [number(), number()],
        (epochs, memory, frozen, bayesian) in (0..30_usize, count(), 0..3_usize, any::<bool>()),
    ) {
        let [inputs, targets, weights] = [0, 1, 2].map(|i| samples.iter().map(|sample| sample[i] as f32).collect::<Vec<_>>());
        let trainers: [Box<dyn Fit<f32>>; 2] = [
            Box::new(LevenbergMarquardt::new().epochs(epochs).damping(strength).tolerance(tolerance).bayesian(bayesian)),
            Box::new(Lbfgs::new().epochs(epochs).l2(strength).tolerance(tolerance).memory(memory)),
        ];
        for mut trainer in trainers {
            let mut net = network();
            net.freeze(..frozen).unwrap();
            let before = net.clone();
            let result = Batch::from_flat(&inputs, 1)
                .and_then(|inputs| Training::new(inputs, &targets)?.sample_weights(&weights))
                .and_then(|training| trainer.fit_with(&mut net, training));
            match result {
                Ok(report) => prop_assert!(report.loss.is_finite() && net.parameters().iter().all(|p| p.is_finite())),
                Err(_) => prop_assert_eq!(net, before),
            }
        }
    }

    #[test]
    fn towers_and_transfer_never_panic([start, end, height] in [number(), number(), number()], count in count()) {
        if let Ok(towers) = Mlp::<f32>::towers(|_| height, start..=end, count) {
            prop_assert!(towers.forward(&[end as f32]).unwrap()[0].is_finite());
        }
        let mut net = network();
        prop_assert_eq!(net.up_to_layer(count).is_ok(), count < 2);
        if let Ok(sparsity) = net.sparsity(&vec![vec![start as f32; count % 3]; count % 4]) {
            prop_assert!((0.0..=1.0).contains(&sparsity[0].zero_fraction));
        }
        if net.replace_head(count, Activation::Maxout { group: 2 }, 0).is_err() {
            prop_assert_eq!(net, network());
        }
    }
}
