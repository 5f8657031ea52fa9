//! What holds for every full-batch trainer.

use std::ops::ControlFlow;

use perceptra_core::{Batch, Error, StopReason};
use perceptra_mlp::prelude::*;

use crate::{assert_close, linear_network, normal_batch, plane, tanh_network, wave};

fn trainers<T: perceptra_core::Real>() -> [Box<dyn Fit<T>>; 2] {
    [Box::new(LevenbergMarquardt::new()), Box::new(Lbfgs::new())]
}

#[test]
fn a_linear_network_converges_to_weighted_least_squares() {
    let (inputs, design, targets) = plane(300);
    let weights: Vec<_> = (0..300).map(|sample| f64::from(sample % 4)).collect();
    let weighted = design.map_with_location(|row, _, value| value * weights[row]);
    let expected = weighted.tr_mul(&design).lu().solve(&weighted.tr_mul(&targets)).unwrap();
    for mut trainer in trainers() {
        let mut net = linear_network(3);
        let training = Training::new(&inputs, targets.as_slice()).unwrap();
        let report =
            trainer.fit_with(&mut net, training.sample_weights(&weights).unwrap()).unwrap();
        assert_eq!(report.stop, StopReason::Converged);
        assert_close(&net.parameters(), expected.as_slice(), 1e-4);
    }
}

#[test]
fn frozen_layers_stay_as_they_are_wherever_they_lie() {
    let inputs = normal_batch::<f32>(50, 2, 0);
    let targets = tanh_network(2, 3, 1, 9).forward_batch(&inputs).unwrap();
    let builder = Mlp::builder(2).dense(4, Activation::Tanh).dense(4, Activation::Tanh);
    for frozen in 0..3 {
        for mut trainer in trainers() {
            let mut net = builder.clone().dense(1, Activation::Linear).build().unwrap();
            net.freeze(frozen..=frozen).unwrap();
            let before = net.clone();
            let report =
                trainer.fit_with(&mut net, Training::new(&inputs, &targets).unwrap()).unwrap();
            assert!(report.loss < 0.02 * before.loss(&inputs, &targets, &Loss::Auto).unwrap());
            for (index, (after, before)) in net.layers().iter().zip(before.layers()).enumerate() {
                assert_eq!(after == before, index == frozen);
            }
        }
    }
}

#[test]
fn scaled_targets_a_million_apart_are_learnt_alike() {
    let (inputs, wave) = wave::<f32>(100, 0.0);
    let sizes = [1.0, 1e6];
    let targets =
        Batch::from_fn(100, 2, |i, j| sizes[j] * (2.0 + wave[i][0] * inputs[i][0].powi(j as i32)))
            .unwrap();
    for mut trainer in trainers() {
        let mut net = tanh_network(1, 10, 2, 0);
        net.set_output_scaling(Scaling::standard(&targets).unwrap()).unwrap();
        trainer.fit_with(&mut net, Training::new(&inputs, &targets).unwrap()).unwrap();
        for (output, target) in net.forward_batch(&inputs).unwrap().iter().zip(&targets) {
            assert!((0..2).all(|j| (output[j] - target[j]).abs() < 0.1 * sizes[j]), "{output:?}");
        }
    }
}

#[test]
fn unscaled_targets_of_a_billion_are_not_mistaken_for_convergence() {
    let (inputs, targets) = ([[0.0_f32], [1.0], [2.0]], [1e9, 2e9, 3e9]);
    for mut trainer in trainers() {
        let mut net = linear_network(1);
        trainer.fit_with(&mut net, Training::new(&inputs, &targets).unwrap()).unwrap();
        assert!((net.forward(&[3.0]).unwrap()[0] / 4e9 - 1.0).abs() < 1e-5);
    }
}

#[test]
fn early_stopping_keeps_the_best_weights() {
    let ((inputs, targets), (held_inputs, held_targets)) = (wave::<f64>(20, 0.4), wave(99, 0.0));
    for mut trainer in trainers() {
        let mut net = tanh_network(1, 20, 1, 0);
        let training = Training::new(&inputs, &targets).unwrap().patience(15);
        let training = training.validation(&held_inputs, &held_targets).unwrap();
        let report = trainer.fit_with(&mut net, training).unwrap();
        assert_eq!(
            (report.stop, report.epochs),
            (StopReason::NoImprovement, report.kept_epoch + 15)
        );
        assert_eq!(report.validation_loss, net.loss(&held_inputs, &held_targets, &Loss::Auto).ok());
    }
}

#[test]
fn the_callback_can_stop_the_run() {
    let (inputs, targets) = wave::<f32>(20, 0.0);
    for mut trainer in trainers() {
        let training = Training::new(&inputs, &targets).unwrap().on_epoch(|epoch| {
            if epoch.number == 3 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        let report = trainer.fit_with(&mut tanh_network(1, 5, 1, 0), training).unwrap();
        assert_eq!((report.stop, report.epochs), (StopReason::StoppedByCaller, 3));
    }
}

#[test]
fn a_hardlim_layer_is_named_unless_it_is_frozen() {
    let (inputs, targets) = wave::<f32>(20, 0.0);
    let builder = Mlp::builder(1).dense(4, "hardlim".parse().unwrap()).dense(1, Activation::Linear);
    for mut trainer in trainers() {
        let mut net = builder.clone().build().unwrap();
        let refused = trainer.fit_with(&mut net, Training::new(&inputs, &targets).unwrap());
        assert!(matches!(refused, Err(Error::NotDifferentiable { layer: 0, .. })));
        net.freeze(..1).unwrap();
        assert!(net.layers()[0].is_frozen() && !net.layers()[1].is_frozen());
        trainer.fit_with(&mut net, Training::new(&inputs, &targets).unwrap()).unwrap();
    }
}

#[test]
fn overflow_is_an_error_and_leaves_the_network_unchanged() {
    for mut trainer in trainers::<f32>() {
        let mut net = linear_network(1);
        let refused = trainer.fit_with(&mut net, Training::new(&[[1e30]], &[[-1e30]]).unwrap());
        assert!(refused.unwrap_err().to_string().contains("overflows"));
        assert_eq!(net, linear_network(1));
    }
}

#[test]
fn memory_does_not_grow_with_the_samples() {
    for mut trainer in trainers() {
        let [few, many] = [300, 20_000].map(|samples| {
            let ((inputs, targets), mut net) =
                (wave::<f32>(samples, 0.1), tanh_network(1, 5, 1, 0));
            let training = Training::new(&inputs, &targets).unwrap();
            let training = training.on_epoch(|_| ControlFlow::Break(()));
            allocation_counter::measure(|| drop(trainer.fit_with(&mut net, training).unwrap()))
                .bytes_max
        });
        assert_eq!(few, many);
    }
}
