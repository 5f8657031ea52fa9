//! The worked examples.

use approx::assert_abs_diff_eq;
use perceptra_activations::Activation;
use perceptra_core::StopReason;
use perceptra_core::nalgebra::{DMatrix, DVector};
use perceptra_perceptron::prelude::*;

use crate::{APPLE, CORNERS, ORANGE, XOR};

#[test]
fn a_hand_set_perceptron_sorts_fruit_by_texture_alone() {
    let sorter = Perceptron::from_rows(&[[0.0, 1.0, 0.0]], &[0.0], Activation::Hardlims).unwrap();
    let boundary = sorter.boundary(0).unwrap();
    for fruit in 0..8 {
        let fruit = [1, 2, 4].map(|bit| if fruit & bit == 0 { -1.0 } else { 1.0 });
        assert_eq!(sorter.predict(&fruit).unwrap(), [fruit[1]]);
        assert_eq!(boundary.distance(&fruit).unwrap(), fruit[1]);
        assert_eq!(boundary.nearest(&fruit).unwrap(), [fruit[0], 0.0, fruit[2]]);
    }
}

#[test]
fn a_matrix_has_a_row_for_each_neuron() {
    let (weights, bias) = (DMatrix::from_row_slice(2, 2, &[1.0, 2.0, 3.0, 4.0]), vec![0.5, 0.0]);
    let net = Perceptron::new(weights.clone(), DVector::from(bias), Activation::Hardlim).unwrap();
    assert_eq!(net.forward(&[1.0, 10.0]).unwrap(), [21.5, 43.0]);
    assert_eq!(net.weights(), weights);
}

#[test]
fn a_net_input_of_zero_fires() {
    for (activation, low) in [(Activation::Hardlim, 0.0), (Activation::Hardlims, -1.0)] {
        let neuron = Perceptron::from_rows(&[[1.0]], &[0.0], activation).unwrap();
        assert_eq!(
            neuron.predict_batch(&[[0.0], [-0.0], [-1e-30]]).unwrap().as_flat(),
            [1.0, 1.0, low]
        );
    }
}

#[test]
fn the_rule_learns_the_fruit_in_three_corrections() {
    let start = Perceptron::from_rows(&[[0.5, -1.0, -0.5]], &[0.5], Activation::Hardlim).unwrap();
    let mut net = start.clone();
    for (fruit, target, corrected, weights, bias) in [
        (ORANGE, 0.0, true, [-0.5, 0.0, 0.5], -0.5),
        (APPLE, 1.0, true, [0.5, 1.0, -0.5], 0.5),
        (ORANGE, 0.0, true, [-0.5, 2.0, 0.5], -0.5),
        (APPLE, 1.0, false, [-0.5, 2.0, 0.5], -0.5),
        (ORANGE, 0.0, false, [-0.5, 2.0, 0.5], -0.5),
    ] {
        assert_eq!(net.step(&fruit, &[target]).unwrap(), corrected);
        assert_eq!((net.weights().as_slice(), net.bias()), (&weights[..], &[bias][..]));
    }
    let builder = Perceptron::builder().start(start).shuffle(false);
    let (fitted, report) = builder.fit(&[ORANGE, APPLE], &[[0.0], [1.0]]).unwrap();
    assert_eq!(fitted, net);
    assert_eq!((report.stop, report.epochs, report.mistakes), (StopReason::Converged, 3, 3));
}

#[test]
fn the_rule_says_that_no_line_separates_xor() {
    for seed in 0..20 {
        let (_, report) = Perceptron::builder().seed(seed).fit(&CORNERS, &XOR).unwrap();
        assert!(matches!(report.stop, StopReason::Cycle { .. }) && report.errors > 0);
        assert!(report.epochs < 20 && report.to_string().starts_with("did not converge"));
    }
}

#[test]
fn least_squares_on_xor_is_flat_at_one_half() {
    let (model, report) = LinearModel::builder().fit(&CORNERS, &XOR).unwrap();
    assert_abs_diff_eq!(model.weights().as_slice(), &[0.0, 0.0][..], epsilon = 1e-15);
    assert_abs_diff_eq!(model.bias()[0], 0.5, epsilon = 1e-15);
    assert_abs_diff_eq!(report.loss, 0.25, epsilon = 1e-15);
}

#[test]
fn lms_moves_towards_the_texture_weight() {
    let mut net =
        Adaline::builder().rule(LmsRule::Plain).rate(0.4).bias(false).build(3, 1).unwrap();
    let mut lessons = [(ORANGE, -1.0), (APPLE, 1.0)].into_iter().cycle();
    for weights in [[-0.4, 0.4, 0.4], [0.16, 0.96, -0.16], [0.016, 1.104, -0.016]] {
        let (fruit, target) = lessons.next().unwrap();
        net.step(&fruit, &[target]).unwrap();
        assert_abs_diff_eq!(net.weights().as_slice(), &weights[..], epsilon = 1e-12);
    }
    for (fruit, target) in lessons.take(100) {
        net.step(&fruit, &[target]).unwrap();
    }
    assert_abs_diff_eq!(net.weights().as_slice(), &[0.0, 1.0, 0.0][..], epsilon = 1e-12);
    assert_eq!(net.bias(), [0.0]);
}
