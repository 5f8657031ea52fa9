//! Default settings, on inputs as they come: years, grams, micrometres and wild readings.

use approx::{assert_abs_diff_eq, assert_relative_eq};
use perceptra_core::{Batch, Persist, StopReason, random};
use perceptra_perceptron::PerceptronBuilder;
use perceptra_perceptron::prelude::*;

use crate::normal_batch;

/// The offset and the scale of each of two inputs.
const UNITS: [[(f32, f32); 2]; 4] = [
    [(2000.0, 10.0), (0.0, 1.0)],
    [(4000.0, 800.0), (0.3, 0.01)],
    [(0.0, 1e-6), (5e-6, 1e-6)],
    [(0.0, 1e9), (0.0, 1e9)],
];

fn in_units(standard: &Batch<f32>, units: [(f32, f32); 2]) -> Batch<'static, f32> {
    Batch::from_fn(standard.len(), 2, |row, i| units[i].0 + units[i].1 * standard[row][i]).unwrap()
}

fn count_wrong(given: &[usize], labels: &[usize]) -> usize {
    given.iter().zip(labels).filter(|(given, label)| given != label).count()
}

#[test]
fn a_classifier_learns_in_any_units() {
    let standard = normal_batch::<f32>(&mut random::seeded(1), 600, 2);
    let labels: Vec<usize> = standard.iter().map(|z| usize::from(z[0] + z[1] > 0.7)).collect();
    for units in UNITS {
        let inputs = in_units(&standard, units);
        let wrong = |builder: PerceptronBuilder<PerceptronClassifier<f32>>| {
            let (model, report) =
                builder.fit(inputs.slice(0..300).unwrap(), &labels[..300]).unwrap();
            let given = model.predict_batch(&inputs).unwrap();
            assert_eq!(report.errors, count_wrong(&given[..300], &labels));
            count_wrong(&given, &labels)
        };
        assert!(wrong(PerceptronClassifier::builder()) < 10, "{units:?}");
        assert!(wrong(PerceptronClassifier::builder().standardize(false)) > 60, "{units:?}");
    }
}

#[test]
fn a_step_after_a_standardised_fit_only_nudges_the_boundary() {
    let standard = normal_batch::<f32>(&mut random::seeded(1), 300, 2);
    let labels: Vec<usize> = standard.iter().map(|z| usize::from(z[0] + z[1] > 0.7)).collect();
    for units in UNITS {
        let inputs = in_units(&standard, units);
        let (mut model, _) = PerceptronClassifier::builder().fit(&inputs, &labels).unwrap();
        assert!(model.step(&inputs[0], 1 - labels[0]).unwrap());
        assert!(count_wrong(&model.predict_batch(&inputs).unwrap(), &labels) < 30, "{units:?}");
    }
}

#[test]
fn the_textbook_perceptron_standardises_only_if_asked() {
    let (years, targets) = ([[2001.0, 7.0], [2002.0, 7.0], [2003.0, 7.0]], [[0.0], [0.0], [1.0]]);
    let builder = Perceptron::<f32>::builder();
    assert!(builder.fit(&years, &targets).unwrap().1.to_string().ends_with("standardised inputs"));
    let (net, report) = builder.standardize(true).fit(&years, &targets).unwrap();
    assert_eq!((report.stop, report.errors), (StopReason::Converged, 0));
    assert_eq!(net.predict_batch(&years).unwrap().as_flat(), targets.as_flattened());
}

#[test]
fn the_default_kernel_heeds_inputs_of_unlike_units() {
    let standard = normal_batch::<f32>(&mut random::seeded(2), 600, 2);
    let labels: Vec<usize> = standard.iter().map(|z| usize::from(z[0] * z[1] > 0.0)).collect();
    for units in UNITS {
        let inputs = in_units(&standard, units);
        let (model, _) =
            KernelPerceptron::builder().fit(inputs.slice(0..300).unwrap(), &labels[..300]).unwrap();
        assert!(count_wrong(&model.predict_batch(&inputs).unwrap(), &labels) < 30, "{units:?}");
        assert!(model.support_vectors().unwrap().iter().all(|p| inputs.iter().any(|q| p == q)));
        assert_eq!(KernelPerceptron::from_record(model.to_record().unwrap()).unwrap(), model);
    }
}

#[test]
fn an_adaline_fits_in_any_units() {
    let standard = normal_batch::<f32>(&mut random::seeded(3), 100, 2);
    let targets: Vec<[f32; 1]> = standard.iter().map(|z| [5.0 + z[0] - 2.0 * z[1]]).collect();
    for units in UNITS {
        let (net, report) = Adaline::builder().fit(in_units(&standard, units), &targets).unwrap();
        assert!(report.loss < 1e-6, "{units:?}: {report:?}");
        assert_relative_eq!(net.weights()[1] * units[1].1, -2.0, max_relative = 1e-3);
    }
}

#[test]
fn one_wild_reading_does_not_stop_an_adaline_learning() {
    let mut net = Adaline::<f32>::builder().build(1, 1).unwrap();
    for (step, input) in normal_batch(&mut random::seeded(4), 2000, 1).iter().enumerate() {
        let slope = if step < 1000 { 1.0 } else { -3.0 };
        let input = if step == 900 { 999_999.0 } else { input[0] };
        net.step(&[input], &[slope * input]).unwrap();
    }
    assert_abs_diff_eq!(net.weights()[0], -3.0, epsilon = 1e-3);
}

#[test]
fn a_slight_ridge_keeps_a_small_input_beside_a_huge_one() {
    for count in [3, 400] {
        let z = normal_batch::<f64>(&mut random::seeded(5), count, 2);
        let inputs: Vec<[f64; 2]> = z.iter().map(|z| [1e14 * z[0], 0.01 * z[1]]).collect();
        let targets: Vec<[f64; 1]> = z.iter().map(|z| [z[0] + z[1]]).collect();
        let (model, report) = LinearModel::builder().ridge(1e-12).fit(&inputs, &targets).unwrap();
        assert_eq!(report.rank, 2);
        assert_relative_eq!(
            model.weights().as_slice(),
            &[1e-14, 100.0][..],
            epsilon = 0.0,
            max_relative = 1e-4
        );
    }
}

#[test]
fn ridge_on_many_more_inputs_than_samples_zeroes_the_gradient() {
    let inputs = normal_batch::<f64>(&mut random::seeded(6), 3, 1000);
    let targets = [[1.0], [2.0], [6.0]];
    let (model, _) = LinearModel::builder().ridge(500.0).fit(&inputs, &targets).unwrap();
    let outputs = model.forward_batch(&inputs).unwrap();
    for (i, weight) in model.weights().iter().enumerate() {
        let pull: f64 =
            (0..3).map(|row| (targets[row][0] - outputs[row][0]) * inputs[row][i]).sum();
        assert_abs_diff_eq!(pull, 500.0 * weight, epsilon = 1e-9);
    }
}
