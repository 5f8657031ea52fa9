//! Scalers, features and metrics against scikit-learn's results for the same data.

use std::collections::BTreeMap;

use approx::assert_abs_diff_eq;
use perceptra_core::Batch;
use perceptra_data::metrics::ClassScores;
use perceptra_data::prelude::*;

fn fixture(name: &str) -> Vec<f64> {
    let json = include_str!("../fixtures/scikit_learn.json");
    serde_json::from_str::<BTreeMap<String, _>>(json).unwrap().remove(name).unwrap()
}

fn classes(name: &str) -> Vec<usize> {
    fixture(name).into_iter().map(|class| class as usize).collect()
}

#[track_caller]
fn assert_matches(name: &str, found: &[f64]) {
    assert_abs_diff_eq!(found, &fixture(name)[..], epsilon = 1e-10);
}

#[test]
fn scalers_and_rbf_features_match() {
    let samples = Batch::from_vec(fixture("samples"), 3).unwrap();
    let scalers =
        [("standard", Scaler::standard(&samples)), ("min_max", Scaler::min_max(&samples))];
    for (name, scaler) in scalers {
        let scaler = scaler.unwrap();
        let scaled = scaler.transform_batch(&samples).unwrap();
        assert_matches(name, scaled.as_flat());
        assert_matches("samples", scaler.restore_batch(scaled).unwrap().as_flat());
    }
    let bumps = RbfFeatures::new(samples.slice(0..3).unwrap(), 700.0).unwrap();
    perceptra_core::simd::at_every_level(|| {
        assert_matches("rbf", bumps.transform_batch(&samples).unwrap().as_flat());
    });
}

#[test]
fn scores_of_classes_match() {
    let (predicted, actual) = (classes("predicted"), classes("actual"));
    assert_matches("accuracy", &[accuracy(&predicted, &actual).unwrap()]);
    let probabilities = Batch::from_vec(fixture("probabilities"), 4).unwrap();
    assert_matches("log_loss", &[log_loss(probabilities, &actual).unwrap()]);

    let matrix = ConfusionMatrix::new(&predicted, &actual).unwrap();
    assert_eq!(matrix.rows().collect::<Vec<_>>().concat(), classes("confusion"));
    assert_matches("accuracy", &[matrix.accuracy()]);
    let three = |scores: ClassScores| [scores.precision, scores.recall, scores.f1];
    assert_matches("scores", &matrix.scores().into_iter().flat_map(three).collect::<Vec<_>>());
    assert_matches("macro", &three(matrix.macro_average()));
    assert_matches("weighted", &three(matrix.weighted_average()));
}

#[test]
fn scores_of_numbers_match() {
    let (predicted, actual) = (fixture("estimates"), fixture("values"));
    assert_matches("rmse", &[rmse(&predicted, &actual).unwrap()]);
    assert_matches("mae", &[mae(&predicted, &actual).unwrap()]);
    assert_matches("r_squared", &[r_squared(&predicted, &actual).unwrap()]);
    assert_eq!(r_squared(&[0.1; 3], &[0.1; 3]), Ok(1.0));
    assert_eq!(r_squared(&[0.2; 3], &[0.1; 3]), Ok(0.0));
}
