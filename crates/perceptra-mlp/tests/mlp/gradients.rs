use perceptra_core::{Batch, Error, Result};
use perceptra_mlp::Activation::*;
use perceptra_mlp::prelude::*;
use perceptra_mlp::{CustomLoss, Targets, check_gradients};

use crate::{assert_close, layer, network, samples, scaled};

#[derive(Clone, Debug)]
struct Quartic;

impl CustomLoss for Quartic {
    fn evaluate(&self, output: &[f64], target: &[f64], gradient: &mut [f64]) -> f64 {
        let errors = output.iter().zip(target).map(|(y, t)| y - t);
        gradient.iter_mut().zip(errors.clone()).for_each(|(slope, e)| *slope = 4.0 * e.powi(3));
        errors.map(|e| e.powi(4)).sum()
    }
}

#[test]
fn every_activation_and_loss_passes_the_gradient_check() -> Result<()> {
    let activations = [
        Linear,
        Satlin,
        Satlins,
        Clamp { min: -0.3, max: 0.6 },
        Sigmoid,
        Tanh,
        Relu,
        LeakyRelu { slope: 0.1 },
        Elu { alpha: 1.2 },
        Softplus,
        Silu,
        Gelu,
        GeluTanh,
        Softmax,
        LogSoftmax,
        Maxout { group: 3 },
        Activation::custom("sine", f64::sin, f64::cos),
    ];
    let soft = Batch::from_fn(4, 3, |sample, class| [0.2, 0.3, 0.5][(sample + class) % 3])?;
    let (inputs, values) = (samples::<f64>(1, 4, 2), Targets::Values(soft));
    let classes = Targets::Classes(&[2, 0, 1, 2]);
    for activation in activations {
        for (loss, last, targets) in [
            (Loss::Squared, Linear, &values),
            (Loss::Squared, Softmax, &classes),
            (Loss::Absolute, Tanh, &values),
            (Loss::Huber { delta: 0.5 }, Linear, &values),
            (Loss::BinaryCrossEntropy, Linear, &values),
            (Loss::BinaryCrossEntropy, Sigmoid, &classes),
            (Loss::SoftmaxCrossEntropy, Silu, &classes),
            (Loss::SoftmaxCrossEntropy, Softmax, &values),
            (Loss::SoftmaxCrossEntropy, LogSoftmax, &classes),
            (Loss::custom(Quartic), Sigmoid, &values),
        ] {
            let net = network(&[2, 18, 6, 3], activation, last);
            let check = check_gradients(&net, &inputs, targets, &loss)?;
            assert!(check.passed(), "{activation}, {last}, {loss:?}: {check:?}");
        }
    }
    Ok(())
}

#[test]
fn long_batches_wide_layers_and_scaling_pass_the_gradient_check() -> Result<()> {
    for (hidden, activation, count) in [(5, Tanh, 600), (130, Relu, 40)] {
        let net = scaled(network::<f64>(&[3, hidden, 2], activation, Linear));
        let check =
            check_gradients(&net, samples(1, count, 3), samples(2, count, 2), &Loss::Squared)?;
        assert!(check.passed(), "{check:?}");
    }
    Ok(())
}

#[test]
fn the_gradient_check_finds_a_slope_that_is_a_little_wrong() -> Result<()> {
    let wrong = Activation::custom("sine", f64::sin, |n| 1.001 * n.cos());
    let net = network::<f32>(&[2, 3, 1], wrong, Linear);
    let check = check_gradients(&net, samples(1, 4, 2), samples(2, 4, 1), &Loss::Squared)?;
    assert!(!check.passed() && check.parameter < 9);
    assert!((check.analytic / check.numeric - 1.001).abs() < 1e-6);
    Ok(())
}

#[test]
fn one_backprop_step_matches_the_worked_example() -> Result<()> {
    let mut net = Mlp::from_layers([
        Dense::from_rows(&[[-0.27], [-0.41]], &[-0.48, -0.13], Sigmoid)?,
        Dense::from_rows(&[[0.09, -0.17]], &[0.48], Linear)?,
    ])?;
    assert_close(&net.forward(&[1.0])?, &[0.44628203], 1e-8);
    let target = 1.0 + std::f64::consts::FRAC_PI_4.sin();
    Trainer::new(Sgd::new(0.1)).step(&mut net, &[[1.0]], &[[target]])?;
    let expected =
        [-0.26505491, -0.41997220, -0.47505491, -0.13997220, 0.17089989, -0.07715600, 0.73216495];
    assert_close(&net.parameters(), &expected, 1e-8);
    Ok(())
}

#[test]
fn binary_cross_entropy_is_accurate_for_a_sure_network() -> Result<()> {
    for last in [Linear, Sigmoid] {
        let net = layer(&[[20.0_f32]], &[0.0], last);
        let (right, slopes) = net.gradients(&[[1.0]], &[1], &Loss::BinaryCrossEntropy)?;
        assert_close(
            &[right * 1e9, f64::from(slopes.bias(0)?[0]) * 1e9],
            &[2.06115, -2.06115],
            1e-5,
        );
        let (wrong, slopes) = net.gradients(&[[1.0]], &[0], &Loss::BinaryCrossEntropy)?;
        assert_eq!((wrong, slopes.to_vec()), (20.0, vec![1.0, 1.0]));
    }
    Ok(())
}

#[test]
fn softmax_is_applied_once() -> Result<()> {
    for last in [Softmax, LogSoftmax, Linear] {
        let net = layer(&[[0.0]; 3], &[0.1_f64, 0.2, 0.7].map(f64::ln), last);
        assert_close(&[net.loss(&[[1.0]], &[2], &Loss::Auto)?], &[0.356_675], 1e-6);
    }
    Ok(())
}

#[test]
fn the_automatic_loss_suits_the_last_layer_and_the_targets() -> Result<()> {
    let (values, classes) =
        (Targets::Values(Batch::from_flat(&[0.25, 0.75], 2)?), Targets::Classes(&[1]));
    for (outputs, last, targets, expected) in [
        (2, Softmax, &values, Loss::SoftmaxCrossEntropy),
        (2, Sigmoid, &values, Loss::Squared),
        (2, Sigmoid, &classes, Loss::BinaryCrossEntropy),
        (1, Linear, &classes, Loss::BinaryCrossEntropy),
        (2, Linear, &classes, Loss::SoftmaxCrossEntropy),
    ] {
        let net = network::<f64>(&[1, outputs], last, last);
        assert_eq!(
            net.loss(&[[0.3]], targets, &Loss::Auto)?,
            net.loss(&[[0.3]], targets, &expected)?
        );
    }
    Ok(())
}

#[test]
fn the_jacobian_matches_central_differences_through_scaling_and_clamps() -> Result<()> {
    let net = scaled(network::<f64>(&[3, 20, 7, 2], Tanh, Linear));
    let mut zeros = 0;
    for input in &samples::<f64>(3, 40, 3) {
        let jacobian = net.jacobian(input)?;
        for column in 0..3 {
            let moved = |step: f64| {
                net.forward(&[0, 1, 2].map(|i| input[i] + if i == column { step } else { 0.0 }))
            };
            let (above, below) = (moved(1e-6)?, moved(-1e-6)?);
            let slopes = [0, 1].map(|row| (above[row] - below[row]) / 2e-6);
            assert_close(jacobian.column(column).as_slice(), &slopes, 1e-7);
        }
        let mixed = jacobian.row(0) * 2.0 - jacobian.row(1);
        assert_close(&net.input_gradient(input, &[2.0, -1.0])?, mixed.as_slice(), 1e-12);
        zeros += jacobian.iter().filter(|&&slope| slope == 0.0).count();
    }
    assert!((1..200).contains(&zeros), "some values should be clamped, and not all");
    Ok(())
}

#[test]
fn a_backward_pass_sums_over_samples_and_accumulates() -> Result<()> {
    let net = network::<f64>(&[3, 9, 2], Gelu, Softmax);
    let (inputs, targets) = (samples(1, 5, 3), samples(2, 5, 2));
    let (mut backprop, mut gradients) = (Backprop::new(), Gradients::zeros(&net));
    let outputs = backprop.forward(&net, &inputs)?;
    let errors = Batch::from_fn(5, 2, |sample, i| outputs[sample][i] - targets[sample][i])?;
    backprop.backward(&net, &errors, &mut gradients)?;
    backprop.backward_to_inputs(&net, &errors)?;
    backprop.backward(&net, &errors, &mut gradients)?;
    gradients.scale(1.0 / 10.0)?;
    assert_close(
        &gradients.to_vec(),
        &net.gradients(&inputs, &targets, &Loss::Squared)?.1.to_vec(),
        1e-12,
    );
    Ok(())
}

#[test]
fn clipping_keeps_the_direction_even_when_squares_overflow() -> Result<()> {
    let net = layer(&[[0.0_f32]], &[0.0], Linear);
    let mut gradients = Gradients::from_slice(&net, &[3e30, -4e30])?;
    assert_close(&[gradients.clip_norm(10.0)?], &[5e30], 1e-6);
    assert_close(&gradients.to_vec(), &[6.0, -8.0], 1e-6);
    assert_close(&[gradients.clip_norm(20.0)?, gradients.norm()], &[10.0, 10.0], 1e-6);
    gradients.clip_values(7.0)?;
    assert_close(&gradients.to_vec(), &[6.0, -7.0], 1e-6);
    assert!(Gradients::from_slice(&net, &[f32::NAN, 0.0])?.clip_norm(1.0).is_err());
    Ok(())
}

#[test]
fn a_step_function_is_an_error_that_names_its_layer() {
    let mut net = network::<f32>(&[1, 2, 2, 1], Hardlim, Linear);
    let error = Error::NotDifferentiable { layer: 0, activation: "hardlim" };
    assert_eq!(net.gradients(&[[1.0]], &[[1.0]], &Loss::Auto).unwrap_err(), error);
    assert_eq!(net.jacobian(&[1.0]).unwrap_err(), error);
    net.freeze(..1).unwrap();
    let message =
        Trainer::new(Sgd::new(0.1)).fit(&mut net, &[[1.0]], &[[1.0]]).unwrap_err().to_string();
    assert!(message.starts_with("layer 1 uses hardlim"));
    net.freeze(..2).unwrap();
    assert!(net.gradients(&[[1.0]], &[[1.0]], &Loss::Auto).is_ok());
}

#[test]
fn a_right_gradient_passes_the_check_at_a_minimum_and_at_a_corner() -> Result<()> {
    let (net, inputs) = (network::<f64>(&[2, 3, 1], Tanh, Sigmoid), samples(1, 4, 2));
    let check = check_gradients(&net, &inputs, net.forward_batch(&inputs)?, &Loss::Squared)?;
    assert!(check.passed(), "{check:?}");
    let corner = layer(&[[1.0]], &[0.0], Relu);
    let check = check_gradients(&corner, &[[0.0]], &[[1.0]], &Loss::Squared)?;
    assert!(check.passed(), "{check:?}");
    Ok(())
}

#[test]
fn no_loss_gives_nan_a_slope() -> Result<()> {
    // The scaled input overflows, and infinity times zero is NaN.
    let mut net = layer(&[[0.0_f32], [0.0]], &[0.0; 2], Linear);
    net.set_input_scaling(Scaling::new(&[0.0], &[0.5])?)?;
    for loss in [
        Loss::Squared,
        Loss::Absolute,
        Loss::Huber { delta: 1.0 },
        Loss::BinaryCrossEntropy,
        Loss::SoftmaxCrossEntropy,
    ] {
        let (value, slopes) = net.gradients(&[[f32::MAX]], &[0], &loss)?;
        assert!(value.is_nan() && slopes.to_vec().iter().all(|slope| slope.is_nan()), "{loss:?}");
    }
    Ok(())
}

#[test]
fn a_custom_loss_is_averaged_over_the_samples() -> Result<()> {
    let net = layer(&[[1.0]], &[0.0], Linear);
    let (loss, slopes) = net.gradients(&[[1.0], [2.0]], &[[0.0]; 2], &Loss::custom(Quartic))?;
    assert_eq!((loss, slopes.to_vec()), (8.5, vec![34.0, 18.0]));
    Ok(())
}
