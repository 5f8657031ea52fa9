use approx::{assert_abs_diff_eq, assert_relative_eq};
use perceptra_core::{Batch, Persist};
use perceptra_tabular::{Method, Regressor, TabularBuilder};

use crate::uniform;

fn builder<'a>() -> TabularBuilder<'a, Regressor<f32>> {
    Regressor::builder()
}

#[test]
fn a_surrogate_learns_targets_a_million_apart_and_their_slopes() {
    let samples = |seed| {
        let unit = uniform(300, 2, seed);
        let inputs: Vec<[f32; 2]> =
            unit.iter().map(|x| [500.0 + 100.0 * x[0], x[1] / 100.0]).collect();
        let targets: Vec<_> =
            unit.iter().map(|x| [1e3 * x[0] * x[1], 1e-3 * (2.0 * x[0]).sin()]).collect();
        (inputs, targets)
    };
    let ((inputs, targets), (new_inputs, new_targets)) = (samples(1), samples(2));
    let (model, _) = builder().fit(&inputs, &targets).unwrap();
    let scores = model.score(&new_inputs, &new_targets).unwrap();
    assert!(scores[0].rmse < 2.0 && scores[1].rmse < 2e-6, "{scores:?}");

    let jacobian = model.jacobian(&[550.0, -0.003]).unwrap();
    assert_relative_eq!(jacobian[(0, 0)], -3.0, max_relative = 0.02);
    assert_relative_eq!(jacobian[(0, 1)], 5e4, max_relative = 0.02);
    assert_relative_eq!(jacobian[(1, 0)], 2e-5 * 1_f32.cos(), max_relative = 0.02, epsilon = 0.0);
    assert_abs_diff_eq!(jacobian[(1, 1)], 0.0, epsilon = 1e-3);
}

#[test]
fn targets_near_a_million_are_learnt_as_well_as_those_near_one() {
    let inputs = uniform(100, 1, 3);
    let unexplained = |offset: f32, unit: f32| {
        let targets: Vec<f32> = inputs.iter().map(|x| offset + unit * x[0].abs()).collect();
        let (model, _) = builder().fit(&inputs, &targets).unwrap();
        1.0 - model.score(&inputs, &targets).unwrap()[0].r_squared
    };
    assert!(unexplained(1.0, 0.1) < 1e-3 && unexplained(1e6, 100.0) < 1e-3);
}

#[test]
fn without_a_hidden_layer_it_is_weighted_least_squares() {
    // By hand, the line through the first three points is 0.5 + 1.5 x.
    let (inputs, targets) = ([[0.0], [1.0], [2.0], [3.0]], [1.0, 1.0, 4.0, 99.0]);
    let linear = builder().hidden([]).sample_weights(&[2.0, 2.0, 2.0, 0.0]);
    let (model, _) = linear.fit(&inputs, &targets).unwrap();
    assert_abs_diff_eq!(model.predict(&[0.0]).unwrap()[0], 0.5, epsilon = 1e-3);
    assert_abs_diff_eq!(model.jacobian(&[0.0]).unwrap()[(0, 0)], 1.5, epsilon = 1e-3);
}

#[test]
fn a_few_inputs_that_matter_are_found_among_more_inputs_than_rows() {
    let target = |x: &[f32]| 3.0 * x[0] - 2.0 * x[1] + x[2];
    let targets = |inputs: &Batch<'_, f32>| inputs.iter().map(target).collect::<Vec<_>>();
    let (train, test) = (uniform(120, 200, 4), uniform(100, 200, 5));
    let (model, _) = builder().fit(&train, &targets(&train)).unwrap();
    assert!(model.score(&test, &targets(&test)).unwrap()[0].r_squared > 0.95);
}

#[test]
fn each_choice_can_be_overridden_or_is_refused_by_name() {
    let inputs = uniform(80, 2, 6);
    let targets: Vec<f32> = inputs.iter().map(|x| x[0] * x[1]).collect();
    for method in [Method::AdamW, Method::Bayesian, Method::LevenbergMarquardt, Method::Lbfgs] {
        let given = builder().method(method).hidden([12, 7]).networks(2);
        let (model, report) = given.fit(&inputs, &targets).unwrap();
        assert_eq!((report.networks[1].recipe.method, model.networks().len()), (method, 2));
        assert_eq!(model.networks()[1].layers()[1].outputs(), 7);
        assert!(model.score(&inputs, &targets).unwrap()[0].r_squared > 0.8, "{method}");
    }
    let error = builder().method(Method::Bayesian).dropout(0.1).fit(&inputs, &targets).unwrap_err();
    assert!(error.to_string().contains("`dropout`"));
}

#[test]
fn the_runner_and_the_record_agree_with_the_model() {
    let inputs = uniform(300, 2, 7);
    let (model, _) = builder().epochs(3).fit(&inputs, &inputs).unwrap();
    let (mut runner, mut outputs) = (model.runner(), [f32::NAN; 600]);
    runner.predict_batch(&inputs, &mut outputs).unwrap();
    assert_abs_diff_eq!(
        &outputs[..],
        model.predict_batch(&inputs).unwrap().as_flat(),
        epsilon = 1e-6
    );
    let by_hand =
        model.networks().iter().map(|net| net.forward(&inputs[9]).unwrap()[1] / 3.0).sum();
    assert_abs_diff_eq!(runner.predict(&inputs[9]).unwrap()[1], by_hand, epsilon = 1e-6);
    assert!(runner.predict_batch(&inputs, &mut outputs[1..]).is_err());
    assert_eq!(Regressor::from_record(model.to_record().unwrap()), Ok(model));
}
