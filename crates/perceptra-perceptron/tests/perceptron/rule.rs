//! The perceptron rule and its variants.

use approx::assert_abs_diff_eq;
use perceptra_activations::Activation;
use perceptra_core::random::{self, RngExt};
use perceptra_core::simd::at_every_level;
use perceptra_core::{Batch, StopReason};
use perceptra_perceptron::PerceptronVariant::{Averaged, Plain, Pocket};
use perceptra_perceptron::prelude::*;
use proptest::prelude::*;

use crate::{CORNERS, dot, normal_batch, seeded};

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn separable_data_is_learnt_within_the_novikoff_bound(seed: u64, width in 1_usize..40) {
        let mut generator = random::seeded(seed);
        let truth = normal_batch::<f64>(&mut generator, 1, width + 1).into_vec();
        let side = |p: &[f64]| (dot(&truth, p) + truth[width] ) / dot(&truth, &truth).sqrt();
        let cloud = normal_batch(&mut generator, 200, width);
        let inputs: Vec<&[f64]> = cloud.iter().filter(|p| side(p).abs() > 0.1).collect();
        let targets: Vec<[f64; 1]> = inputs.iter().map(|p| [side(p).signum()]).collect();
        let margin = inputs.iter().map(|p| side(p).abs()).fold(f64::MAX, f64::min);
        let squared_radius = inputs.iter().map(|p| dot(p, p) + 1.0).fold(0.0, f64::max);
        for variant in [Plain, Pocket, Averaged] {
            let builder = Perceptron::builder().variant(variant).seed(seed).activation(Activation::Hardlims);
            let (net, report) = builder.fit(&inputs, &targets).unwrap();
            prop_assert_eq!((report.stop, report.errors), (StopReason::Converged, 0));
            prop_assert!(report.mistakes as f64 <= squared_radius / (margin * margin));
            prop_assert_eq!(net.predict_batch(&inputs).unwrap().into_vec(), targets.concat());
        }
    }
}

/// The multiclass rule with nothing left out: the last weights and their mean, each row ending
/// in its bias.
fn naive(
    inputs: &Batch<f64>,
    labels: &[usize],
    classes: usize,
    epochs: usize,
) -> [Vec<Vec<f64>>; 2] {
    let mut last = vec![vec![0.0; inputs.width() + 1]; classes];
    let mut mean = last.clone();
    let steps = epochs * labels.len();
    for (input, &label) in inputs.iter().zip(labels).cycle().take(steps) {
        let input = [input, &[1.0]].concat();
        let score = |class: &usize| dot(&last[*class], &input);
        let given =
            (0..classes).rev().max_by(|a, b| score(a).partial_cmp(&score(b)).unwrap()).unwrap();
        for (i, x) in input.iter().enumerate() {
            last[label][i] += x;
            last[given][i] -= x;
            (0..classes).for_each(|class| mean[class][i] += last[class][i] / steps as f64);
        }
    }
    [last, mean]
}

#[test]
fn plain_and_averaged_weights_match_a_naive_loop_at_every_width() {
    at_every_level(|| {
        for width in 1..=70 {
            let mut generator = random::seeded(width as u64);
            // Small integers keep both loops exact, so that they break ties alike.
            let inputs =
                Batch::from_fn(200, width, |_, _| generator.random_range(-4..=4).into()).unwrap();
            let labels: Vec<usize> = (0..200).map(|sample| sample % 3).collect();
            for (variant, rows) in [Plain, Averaged].into_iter().zip(naive(&inputs, &labels, 3, 2))
            {
                let builder =
                    PerceptronClassifier::builder().variant(variant).shuffle(false).epochs(2);
                let (model, _) = builder.fit(&inputs, &labels).unwrap();
                let found = model.weights().insert_column(width, 0.0);
                for (class, row) in rows.iter().enumerate() {
                    (0..width).for_each(|i| {
                        assert_abs_diff_eq!(found[(class, i)], row[i], epsilon = 1e-9);
                    });
                    assert_abs_diff_eq!(model.bias()[class], row[width], epsilon = 1e-9);
                }
            }
        }
    });
}

/// Two overlapping clouds, one after the other.
fn overlapping(seed: u64) -> (Batch<'static, f32>, Vec<usize>) {
    let mut generator = random::seeded(seed);
    let value = |sample: usize, _| random::normal::<f32>(&mut generator) + (sample / 300) as f32;
    (Batch::from_fn(600, 5, value).unwrap(), (0..600).map(|sample| sample / 300).collect())
}

#[test]
fn pocket_and_average_come_near_the_best_error_on_overlapping_classes() {
    let mut totals = [0; 3];
    for seed in 0..10 {
        let (inputs, labels) = overlapping(seed);
        for (variant, total) in [Plain, Pocket, Averaged].into_iter().zip(&mut totals) {
            let builder = PerceptronClassifier::builder().variant(variant).epochs(50);
            let (model, report) = builder.fit(&inputs, &labels).unwrap();
            let given = model.predict_batch(&inputs).unwrap();
            assert_eq!(report.errors, given.iter().zip(&labels).filter(|(a, b)| a != b).count());
            assert_eq!((report.stop, report.epochs), (StopReason::BudgetSpent, 50));
            *total += report.errors;
        }
    }
    // The clouds are √5 apart, so the best rule gets 13.2% of the 6,000 wrong.
    assert!(totals[1].max(totals[2]) < totals[0].min(850), "{totals:?}");
}

#[test]
fn steps_one_at_a_time_equal_an_epoch() {
    let (inputs, labels) = overlapping(3);
    let mut online = PerceptronClassifier::zeros(5, 2).unwrap();
    let wrong = inputs
        .iter()
        .zip(&labels)
        .filter(|&(input, &label)| online.step(input, label).unwrap())
        .count();
    let builder = PerceptronClassifier::builder().variant(Plain).shuffle(false);
    let (fitted, report) = builder.clone().epochs(1).fit(&inputs, &labels).unwrap();
    assert_eq!((&online, wrong), (&fitted, report.mistakes));
    let resumed = builder.clone().start(fitted).epochs(2).fit(&inputs, &labels).unwrap().0;
    assert_eq!(resumed, builder.epochs(3).fit(&inputs, &labels).unwrap().0);
}

#[test]
fn the_seed_decides_the_result() {
    let (inputs, labels) = overlapping(4);
    let fit =
        |seed| PerceptronClassifier::builder().seed(seed).epochs(3).fit(&inputs, &labels).unwrap();
    assert_eq!(fit(1), fit(1));
    assert_ne!(fit(1), fit(2));
}

#[test]
fn several_neurons_learn_their_own_targets() {
    let and_or_nand = [[-1.0, -1.0, 1.0], [-1.0, 1.0, 1.0], [-1.0, 1.0, 1.0], [1.0, 1.0, -1.0]];
    let (gates, _) = Perceptron::builder().fit(&CORNERS, &and_or_nand).unwrap();
    assert_eq!(gates.activation(), Activation::Hardlims);
    assert_eq!(gates.predict_batch(&CORNERS).unwrap().as_flat(), and_or_nand.as_flattened());
}

#[test]
fn labels_may_be_any_numbers_and_boundaries_face_the_second() {
    let points = [[-3.0, 0.0], [3.0, 1.0], [0.0, 4.0]];
    for labels in [&[usize::MAX, 7][..], &[5, 900, 2]] {
        let points = &points[..labels.len()];
        let (model, _) = PerceptronClassifier::<f64>::builder().fit(points, labels).unwrap();
        assert_eq!(model.predict_batch(points).unwrap(), labels);
        let boundary = model.boundary(labels[0], labels[1]).unwrap();
        assert!(boundary.distance(&points[0]).unwrap() < 0.0);
        assert!(boundary.distance(&points[1]).unwrap() > 0.0);
        assert!(model.boundary(labels[0], labels[0]).is_err());
    }
}
