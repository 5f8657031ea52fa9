//! The Elman network.

use approx::assert_abs_diff_eq;
use perceptra_activations::Activation;
use perceptra_core::simd::at_every_level;
use perceptra_core::{Batch, Error};
use perceptra_recurrent::prelude::*;

use crate::{differences, noise};

#[test]
fn the_gradient_through_time_matches_central_differences() {
    let inputs = Batch::from_fn(12, 2, |t, i| 5.0 + 3.0 * noise::<f64>(1, 12, 2)[t][i]).unwrap();
    let targets =
        Batch::from_fn(12, 3, |t, i| (1 + i) as f64 * noise::<f64>(2, 12, 3)[t][i]).unwrap();
    for (neurons, activation) in
        [(1, Activation::Sigmoid), (5, Activation::Silu), (19, Activation::Tanh)]
    {
        let (mut net, _) = Elman::builder(neurons)
            .activation(activation)
            .epochs(1)
            .fit(&inputs, &targets)
            .unwrap();
        net.step(&[1.0, 2.0]).unwrap();
        let units = net.readout().output_scaling().unwrap().scale().to_vec();
        let loss_at = |parameters: &[f64]| {
            let mut net = net.clone();
            net.set_parameters(parameters).unwrap();
            let outputs = net.run(&inputs).unwrap();
            (0..36)
                .map(|i| {
                    ((outputs.as_flat()[i] - targets.as_flat()[i]) / units[i % 3]).powi(2) / 36.0
                })
                .sum()
        };
        let expected = differences(&net.parameters(), loss_at);
        at_every_level(|| {
            let (loss, gradient) = net.gradients(&inputs, &targets).unwrap();
            assert_abs_diff_eq!(loss, loss_at(&net.parameters()), epsilon = 1e-12);
            assert_abs_diff_eq!(&gradient[..], &expected[..], epsilon = 1e-7);
        });
    }
}

/// Inputs near 1,000, and targets that are the input of five steps before, in other units.
fn echo(seed: u64) -> (Vec<f32>, Vec<f32>) {
    let source = noise::<f32>(seed, 1005, 1).into_vec();
    (
        source[5..].iter().map(|x| 1000.0 + x).collect(),
        source[..1000].iter().map(|x| 1e-3 * x).collect(),
    )
}

#[test]
fn it_learns_to_remember_and_does_so_on_new_data() {
    let ((inputs, targets), (new_inputs, expected)) = (echo(1), echo(2));
    let (mut net, _) = Elman::builder(12).fit(&inputs, &targets).unwrap();
    let outputs = net.run(&new_inputs).unwrap();
    let error = perceptra_data::metrics::rmse(&outputs.as_flat()[5..], &expected[5..]).unwrap();
    assert!(error < 1e-4, "{error}");
}

#[test]
fn the_default_budget_is_enough_for_one_short_sequence() {
    let source = noise::<f32>(1, 33, 1).into_vec();
    let loss = |builder: perceptra_recurrent::ElmanBuilder<f32>| {
        builder.fit(&source[3..], &source[..30]).unwrap().1.loss
    };
    let (default, brief) = (loss(Elman::builder(8)), loss(Elman::builder(8).epochs(100)));
    assert!(default < 0.01 && default < 0.1 * brief, "{default} against {brief}");
}

#[test]
fn it_learns_running_parity_which_no_finite_window_of_inputs_can_give() {
    let bits: Vec<f32> = noise::<f32>(3, 4000, 1).iter().map(|x| x[0].signum()).collect();
    let parity = |bits: &[f32]| {
        bits.iter()
            .scan(1.0, |sign, bit| {
                *sign *= bit;
                Some(*sign)
            })
            .collect::<Vec<f32>>()
    };
    let targets: Vec<Vec<f32>> = bits.chunks(8).map(parity).collect();
    let (mut net, _) =
        Elman::builder(8).epochs(20).fit_sequences(bits.chunks(8).zip(&targets)).unwrap();
    let signs: Vec<f32> = net.run(&bits[..200]).unwrap().iter().map(|y| y[0].signum()).collect();
    assert_eq!(signs, parity(&bits[..200]));
}

#[test]
fn the_seed_decides_the_result_and_a_fit_can_go_on() {
    let (inputs, targets) = echo(1);
    let builder = Elman::builder(8).epochs(2);
    let (net, report) = builder.fit(&inputs, &targets).unwrap();
    assert_eq!(net, builder.fit(&inputs, &targets).unwrap().0);
    assert_ne!(net, builder.clone().seed(1).fit(&inputs, &targets).unwrap().0);
    assert!(builder.start(net).fit(&inputs, &targets).unwrap().1.loss < report.loss);
}

#[test]
fn training_that_cannot_work_says_why() {
    let (inputs, targets) = echo(1);
    let fit = |activation, rate| {
        Elman::builder(4).activation(activation).rate(rate).fit(&inputs, &targets).unwrap_err()
    };
    assert!(matches!(fit(Activation::Hardlim, 0.01), Error::NotDifferentiable { .. }));
    assert!(matches!(fit(Activation::Linear, 100.0), Error::Diverged { .. }));
}
