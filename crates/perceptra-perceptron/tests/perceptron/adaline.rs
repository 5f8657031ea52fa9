//! LMS and normalised LMS.

use approx::assert_abs_diff_eq;
use perceptra_core::simd::at_every_level;
use perceptra_core::{Batch, Error, random};
use perceptra_perceptron::prelude::*;

use crate::{dot, normal_batch};

#[test]
fn normalised_steps_match_the_formula_at_every_width() {
    at_every_level(|| {
        for width in 1..=70 {
            let mut net = Adaline::builder().rate(0.7).epsilon(0.1).build(width, 2).unwrap();
            let mut rows = vec![vec![0.0; width + 1]; 2];
            for sample in &normal_batch::<f64>(&mut random::seeded(5), 20, width + 2) {
                let (input, target) = sample.split_at(width);
                let errors = net.step(input, target).unwrap();
                let p = [input, &[1.0]].concat();
                for neuron in 0..2 {
                    let error = target[neuron] - dot(&rows[neuron], &p);
                    assert_abs_diff_eq!(errors[neuron], error, epsilon = 1e-12);
                    (0..=width)
                        .for_each(|i| rows[neuron][i] += 0.7 * error * p[i] / (0.1 + dot(&p, &p)));
                }
            }
        }
    });
}

#[test]
fn the_default_rule_learns_alike_in_any_units_and_survives_a_lull() {
    for unit in [1e-8, 1.0, 1e8] {
        let mut generator = random::seeded(6);
        let mut net = Adaline::<f32>::builder().bias(false).build(4, 1).unwrap();
        for step in 0..2500 {
            let loudness = if step < 2000 { unit } else { 1e-4 * unit };
            let input = [(); 4].map(|()| loudness * random::normal::<f32>(&mut generator));
            let noise = 0.1 * unit * random::normal::<f32>(&mut generator);
            net.step(&input, &[2.0 * input[0] - input[3] + noise]).unwrap();
        }
        assert_abs_diff_eq!(net.weights().as_slice(), &[2.0, 0.0, 0.0, -1.0][..], epsilon = 0.05);
    }
}

#[test]
fn a_fit_comes_near_the_least_squares_loss() {
    let mut generator = random::seeded(7);
    let inputs = normal_batch::<f64>(&mut generator, 500, 6);
    let noisy =
        |sample: usize, _| 3.0 + inputs[sample][1] + 0.5 * random::normal::<f64>(&mut generator);
    let targets = Batch::from_fn(500, 1, noisy).unwrap();
    let best = LinearModel::builder().fit(&inputs, &targets).unwrap().1.loss;
    let loss = Adaline::builder().epochs(20).fit(&inputs, &targets).unwrap().1.loss;
    assert!(best <= loss && loss < 1.1 * best, "{loss} against {best}");
}

#[test]
fn too_high_a_rate_is_a_divergence_error() {
    let builder = Adaline::<f32>::builder().rule(LmsRule::Plain).rate(1.0);
    for epochs in [2, 1000] {
        let fit = builder.clone().epochs(epochs).fit(&[[3.0]], &[[1.0]]);
        assert!(matches!(fit, Err(Error::Diverged { .. })));
    }
    let mut net = builder.build(1, 1).unwrap();
    while net.step(&[1e6], &[1e6]).is_ok() {}
    let before = net.clone();
    assert!(matches!(net.step(&[1e6], &[1e6]), Err(Error::Diverged { .. })));
    assert!(net == before && net.weights()[0].is_finite());
}
