//! The closed-form fit.

use approx::{assert_abs_diff_eq, assert_relative_eq};
use perceptra_core::nalgebra::DMatrix;
use perceptra_core::simd::at_every_level;
use perceptra_core::{Batch, random};
use perceptra_perceptron::prelude::*;
use proptest::prelude::*;

use crate::{normal_batch, seeded};

fn columns(batch: &Batch<f64>) -> DMatrix<f64> {
    DMatrix::from_column_slice(batch.width(), batch.len(), batch.as_flat())
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn the_gradient_vanishes_at_any_shape_and_rank(
        seed: u64,
        count in prop_oneof![1_usize..12, 250_usize..600],
        width in 1_usize..12,
        rank in 1_usize..12,
        ridge in prop_oneof![Just(0.0), 0.01..10.0],
        bias: bool,
    ) {
        let mut generator = random::seeded(seed);
        let mut matrix = |rows, count| columns(&normal_batch(&mut generator, count, rows));
        let (p, t) = (matrix(width, rank) * matrix(rank, count), matrix(2, count).add_scalar(3.0));
        let (inputs, targets) = (Batch::from_columns(&p).unwrap(), Batch::from_columns(&t).unwrap());
        at_every_level(|| {
            let (model, report) = LinearModel::builder().ridge(ridge).bias(bias).fit(&inputs, &targets).unwrap();
            let errors = &t - columns(&model.forward_batch(&inputs).unwrap());
            assert_abs_diff_eq!((&errors * p.transpose() - model.weights() * ridge).amax(), 0.0, epsilon = 1e-8);
            let unexplained = if bias { errors.column_sum().amax() } else { model.bias()[0] };
            assert_abs_diff_eq!(unexplained, 0.0, epsilon = 1e-8);
            assert_eq!(report.rank, rank.min(width).min(count - usize::from(bias)));
        });
    }
}

#[test]
fn inputs_in_very_different_units_are_all_used() {
    let noise = normal_batch::<f64>(&mut random::seeded(1), 100, 3);
    let inputs: Vec<[f64; 3]> =
        noise.iter().map(|z| [1e-12 * z[0], 1e200 * z[1], 1.7e9 + z[2]]).collect();
    let targets: Vec<[f64; 1]> = noise.iter().map(|z| [z[0] + z[1] + z[2]]).collect();
    let (model, report) = LinearModel::builder().fit(&inputs, &targets).unwrap();
    assert_eq!(report.rank, 3);
    assert_relative_eq!(
        model.weights().as_slice(),
        &[1e12, 1e-200, 1.0][..],
        epsilon = 0.0,
        max_relative = 1e-6
    );
}

#[test]
fn an_ill_conditioned_polynomial_is_recovered() {
    // The normal equations have a condition number near 1e16 here.
    let inputs =
        Batch::from_fn(300, 11, |i, power| (i as f64 / 300.0).powi(power as i32 + 1)).unwrap();
    let targets = Batch::from_fn(300, 1, |i, _| inputs[i].iter().sum()).unwrap();
    let (model, _) = LinearModel::builder().fit(&inputs, &targets).unwrap();
    assert_abs_diff_eq!(model.weights().as_slice(), &[1.0; 11][..], epsilon = 1e-6);
}

#[test]
fn columns_that_differ_only_by_f32_rounding_get_no_wild_weights() {
    let noise = normal_batch::<f32>(&mut random::seeded(2), 1000, 3);
    let inputs: Vec<[f32; 5]> =
        noise.iter().map(|z| [z[0], z[1], z[0] + z[1], 14.62, 0.0]).collect();
    let targets: Vec<[f32; 1]> = noise.iter().map(|z| [z[0] + z[2]]).collect();
    let (model, report) = LinearModel::builder().fit(&inputs, &targets).unwrap();
    assert_eq!(report.rank, 2);
    assert!(model.weights().amax() < 1.0 && report.loss < 1.2);
}

#[test]
fn many_more_inputs_than_samples_need_no_square_matrix() {
    let inputs = normal_batch::<f32>(&mut random::seeded(3), 4, 100_000);
    let (_, report) = LinearModel::builder().fit(&inputs, &[[1.0], [2.0], [0.0], [5.0]]).unwrap();
    assert!(report.rank == 3 && report.loss < 1e-8);
}

#[test]
fn targets_may_be_a_plain_list() {
    let (line, _) = LinearModel::builder().fit(&[[0.0], [1.0]], &[1.0, 3.0]).unwrap();
    assert_abs_diff_eq!(line.forward(&[2.0]).unwrap()[0], 5.0, epsilon = 1e-9);
}
