use approx::assert_relative_eq;
use perceptra_hamming::{Lvq, LvqRule};

use crate::{assert_fails, assert_round_trip, blobs, digits, distance, rows_of};

#[test]
fn lvq1_attracts_a_right_winner_and_repels_a_wrong_one() {
    let mut lvq = Lvq::from_rows(&[[0.0, 0.0], [4.0, 4.0]], &[7, 9], LvqRule::Lvq1).unwrap();
    assert_eq!(lvq.step(&[2.0, 0.0], 7, 0.5), Ok(7));
    assert_eq!(lvq.step(&[4.0, 2.0], 7, 0.5), Ok(9));
    assert_eq!(rows_of(lvq.weights()).as_flat(), [1.0, 0.0, 4.0, 5.0]);
    assert_fails(lvq.step(&[0.0, 0.0], 8, 0.5), "no unit has the label 8");
    assert_round_trip(&lvq);
}

#[test]
fn the_generalized_rule_descends_its_loss() {
    let (sample, start) = ([0.3, 0.1], [1.0, 0.5, -0.4, 0.6]);
    let squares = |w: [f64; 4]| [&w[..2], &w[2..]].map(|unit| distance(unit, &sample).powi(2));
    let loss = |w| {
        let [right, wrong] = squares(w);
        (3.0 * (right - wrong) / (right + wrong)).tanh()
    };
    let mut lvq = Lvq::from_rows(start.as_chunks::<2>().0, &[0, 1], LvqRule::Generalized).unwrap();
    lvq.step(&sample, 0, 0.1).unwrap();
    let step_size = 0.1 * squares(start).iter().sum::<f64>() / 12.0;
    for (i, &moved) in rows_of(lvq.weights()).as_flat().iter().enumerate() {
        let nudged = |by| loss(std::array::from_fn(|j| start[j] + if i == j { by } else { 0.0 }));
        let slope = (nudged(1e-6) - nudged(-1e-6)) / 2e-6;
        assert_relative_eq!(moved - start[i], -step_size * slope, max_relative = 1e-6);
    }
    assert_round_trip(&lvq);
}

#[test]
fn both_rules_separate_classes_that_no_line_does() {
    let (samples, corners) = blobs(&[[0.0, 0.0], [9.0, 0.0], [0.0, 9.0], [9.0, 9.0]], &[80; 4]);
    let labels: Vec<usize> =
        corners.iter().map(|&corner| [5, usize::MAX, usize::MAX, 5][corner]).collect();
    for rule in [LvqRule::Lvq1, LvqRule::Generalized] {
        let (lvq, report) = Lvq::builder(2).rule(rule).fit(&samples, &labels).unwrap();
        assert_eq!((lvq.predict_batch(&samples).unwrap(), report.accuracy), (labels.clone(), 1.0));
    }
}

#[test]
fn overlapping_classes_of_unequal_size_come_near_the_best_possible() {
    // Two standard deviations apart and 4 to 1, the best boundary is right 88.8% of the time.
    let (samples, labels) = blobs(&[[0.0, 0.0], [2.0, 0.0]], &[4000, 1000]);
    for units in [1, 4] {
        let accuracy = Lvq::builder(units).fit(&samples, &labels).unwrap().1.accuracy;
        assert!(accuracy > 0.875, "{units} units: {accuracy}");
    }
}

#[test]
fn a_lone_class_and_a_class_of_one_sample_are_learnt() {
    let samples = [[0.0], [1.0], [2.0], [9.0]];
    assert_eq!(Lvq::builder(2).fit(&samples, &[4; 4]).unwrap().1.accuracy, 1.0);
    let (lvq, report) = Lvq::builder(2).fit(&samples, &[1, 1, 1, 0]).unwrap();
    assert_eq!((lvq.labels(), report.accuracy), (&[0, 1, 1][..], 1.0));
}

#[test]
fn a_unit_is_never_pushed_to_infinity() {
    let mut lvq = Lvq::from_rows(&[[4e18_f32], [4.5e18]], &[0, 1], LvqRule::Lvq1).unwrap();
    let before = lvq.clone();
    assert_fails(lvq.step(&[0.0], 1, 1.0), "out of range");
    assert_eq!(lvq, before);
}

#[test]
fn classifies_unseen_digits() {
    let (pixels, labels) = digits();
    let (train, test) = (pixels.slice(0..1200).unwrap(), pixels.slice(1200..1797).unwrap());
    let found = Lvq::builder(8).fit(train, &labels[..1200]).unwrap().0.predict_batch(test).unwrap();
    let right = found.iter().zip(&labels[1200..]).filter(|(a, b)| a == b).count();
    assert!(right * 100 >= 95 * 597, "{right} of 597");
}
