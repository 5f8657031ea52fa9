//! What the rules promise about ties, order, defaults and overflow.

use approx::assert_abs_diff_eq;
use perceptra_core::random::{self, RngExt};
use perceptra_core::{Batch, StopReason};
use perceptra_perceptron::PerceptronVariant::{Averaged, Plain, Pocket};
use perceptra_perceptron::prelude::*;

use crate::{CORNERS, XOR, dot, normal_batch};

/// The pocket with nothing left out, for inputs that end in a 1 and targets of 0 or 1.
fn naive_pocket(samples: &[([f64; 3], f64)], epochs: usize) -> [f64; 3] {
    let error = |weights: &[f64; 3], (input, target): &([f64; 3], f64)| {
        target - f64::from(dot(weights, input) >= 0.0)
    };
    let mut weights = [0.0; 3];
    let longest_lived = (0..epochs).map(|_| {
        let mut lives = vec![(weights, 0)];
        for sample in samples {
            let error = error(&weights, sample);
            if error != 0.0 {
                weights = std::array::from_fn(|i| weights[i] + error * sample.0[i]);
                lives.push((weights, 0));
            }
            lives.last_mut().unwrap().1 += 1;
        }
        lives.into_iter().rev().max_by_key(|&(_, steps)| steps).unwrap().0
    });
    let errors = |weights: &[f64; 3]| samples.iter().filter(|s| error(weights, s) != 0.0).count();
    longest_lived.min_by_key(errors).unwrap()
}

#[test]
fn the_pocket_holds_the_first_best_of_the_longest_lived_weights() {
    for seed in 0..100 {
        let mut generator = random::seeded(seed);
        let mut draw = |low, high| f64::from(generator.random_range::<i32, _>(low..=high));
        let samples = [(); 15].map(|()| ([draw(-4, 4), draw(-4, 4), 1.0], draw(0, 1)));
        let inputs = samples.map(|([x, y, _], _)| [x, y]);
        let builder = Perceptron::builder().variant(Pocket).shuffle(false).epochs(4);
        let (net, report) = builder.fit(&inputs, &samples.map(|(_, target)| [target])).unwrap();
        let found = [net.weights()[0], net.weights()[1], net.bias()[0]];
        assert_eq!(found, naive_pocket(&samples, report.epochs), "seed {seed}");
    }
}

#[test]
fn a_converged_average_gets_every_sample_right_and_is_still_an_average() {
    for seed in 0..20 {
        let inputs = normal_batch::<f64>(&mut random::seeded(seed), 30, 2);
        let targets =
            Batch::from_fn(30, 1, |sample, _| f64::from(inputs[sample][0] > 0.3)).unwrap();
        let [(last, _), (mean, report)] = [Plain, Averaged].map(|variant| {
            Perceptron::builder().variant(variant).shuffle(false).fit(&inputs, &targets).unwrap()
        });
        assert_eq!((report.stop, report.errors), (StopReason::Converged, 0));
        assert_ne!(mean.weights(), last.weights(), "seed {seed}");
    }
}

#[test]
fn the_plain_rule_shuffles_once_and_only_a_fixed_order_can_cycle() {
    let inputs = normal_batch::<f64>(&mut random::seeded(1), 30, 2);
    let targets = Batch::from_fn(30, 1, |sample, _| (sample % 2) as f64).unwrap();
    let plain = |seed| Perceptron::builder().seed(seed).epochs(1).fit(&inputs, &targets).unwrap().0;
    assert_ne!(plain(1), plain(2));

    for (variant, cause) in [(Plain, "no line separates"), (Averaged, "needs more epochs")] {
        let (_, report) = Perceptron::builder().variant(variant).fit(&CORNERS, &XOR).unwrap();
        assert!(report.to_string().contains(cause), "{report}");
    }
}

#[test]
fn a_net_input_that_overflows_is_an_error() {
    let fit = Perceptron::<f32>::builder().fit(&[[1e30], [1e30]], &[[0.0], [1.0]]);
    assert!(fit.unwrap_err().to_string().contains("overflows"));
}

#[test]
fn the_default_epsilon_is_a_hundredth_of_the_mean_energy() {
    let mut net = Adaline::<f64>::builder().rate(1.0).bias(false).build(1, 1).unwrap();
    net.step(&[3.0], &[0.0]).unwrap();
    net.step(&[1.0], &[1.0]).unwrap();
    assert_abs_diff_eq!(net.weights()[0], 1.0 / (1.0 + 0.01 * (9.0 + 1.0) / 2.0), epsilon = 1e-15);
}

#[test]
fn lms_refuses_a_change_that_could_make_a_weight_overflow() {
    let step = |rate, input, target| {
        let builder = Adaline::<f32>::builder().rule(LmsRule::Plain).rate(rate).bias(false);
        builder.build(1, 1).unwrap().step(&[input], &[target]).is_ok()
    };
    // The largest `f32`s are 2e31 apart.
    assert!(step(1.0, 1.0, 1e30) && !step(1.0, 1.0, 2e31));
    assert!(!step(1.0, 1e10, 1e22));
    // The change would be small, but the rate times the error overflows first.
    assert!(!step(1e10, 1e-10, 1e30));
}
