use perceptra_core::nalgebra::{DMatrix, DVector};
use perceptra_core::{StopReason, simd};
use perceptra_mlp::prelude::*;

use crate::{assert_close, linear_network, normal_batch, plane, tanh_network, wave};

#[test]
fn the_penalty_gives_ridge_regression_and_spares_the_bias() {
    let (inputs, design, targets) = plane(100);
    let penalty =
        DMatrix::from_diagonal(&DVector::from_vec(vec![0.3, 0.3, 0.3, 0.0])) * 100.0 / 2.0;
    let ridge = (design.tr_mul(&design) + penalty).lu().solve(&design.tr_mul(&targets)).unwrap();
    let mut net = linear_network(3);
    let report = Lbfgs::new().l2(0.3).fit(&mut net, &inputs, targets.as_slice()).unwrap();
    assert_close(&net.parameters(), ridge.as_slice(), 1e-7);
    assert_eq!(report.loss, net.loss(&inputs, targets.as_slice(), &Loss::Squared).unwrap());
}

#[test]
fn softmax_regression_ends_where_the_penalty_balances_the_gradient() {
    let inputs = normal_batch::<f64>(90, 2, 0);
    let classes: Vec<_> =
        inputs.iter().map(|x| usize::from(x[0] > 0.0) + usize::from(x[1] > 0.0)).collect();
    let mut net = Mlp::builder(2).dense(3, Activation::Softmax).build().unwrap();
    let report = Lbfgs::new().l2(0.01).fit(&mut net, &inputs, &classes).unwrap();
    assert_eq!(report.stop, StopReason::Converged);
    let (_, gradients) = net.gradients(&inputs, &classes, &Loss::Auto).unwrap();
    assert!((gradients.weights(0).unwrap() + net.layers()[0].weights() * 0.01).norm() < 1e-6);
    assert!(gradients.bias(0).unwrap().norm() < 1e-6);
}

#[test]
fn single_precision_fits_a_wave_at_every_simd_level() {
    let (inputs, targets) = wave::<f32>(200, 0.0);
    simd::at_every_level(|| {
        let report = Lbfgs::new().fit(&mut tanh_network(1, 10, 1, 0), &inputs, &targets).unwrap();
        assert!(report.loss < 1e-3, "{report}");
    });
}

#[test]
fn the_kinks_of_relu_and_of_absolute_error_do_not_stop_it() {
    let (inputs, targets) = wave::<f32>(200, 0.0);
    let builder = Mlp::builder(1).dense(32, Activation::Relu).dense(32, Activation::Relu);
    let mut net = builder.dense(1, Activation::Linear).build().unwrap();
    let report = Lbfgs::new().loss(Loss::Absolute).fit(&mut net, &inputs, &targets).unwrap();
    assert!(report.loss < 0.02, "{report}");
}
