use perceptra_data::prelude::*;
use proptest::prelude::*;

#[test]
fn a_rare_class_stays_in_training() {
    let labels: Vec<bool> = (0..20).map(|row| row < 2).collect();
    for seed in 0..20 {
        let split = Split::stratified(&labels, 0.1, seed).unwrap();
        assert_eq!(split.test.len(), 2);
        assert!(split.train.iter().any(|&row| labels[row]));
    }
}

#[test]
fn classes_of_one_row_do_not_cost_the_next_class_its_training_rows() {
    let labels: Vec<usize> = (0..60).map(|row| row.min(50)).collect();
    assert!((2..=3).contains(&Split::stratified(&labels, 0.2, 0).unwrap().test.len()));
}

#[test]
fn two_samples_split_or_say_why_not() {
    assert_eq!(Split::random(2, 0.1, 0).unwrap().test.len(), 1);
    let error = Split::stratified(&["a", "b"], 0.1, 0).unwrap_err();
    assert!(error.to_string().contains("largest class"));
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn folds_hold_out_each_row_once_and_share_classes_evenly(
        labels in prop::collection::vec(0..4_u8, 6..60), folds in 2..6_usize, seed: u64,
    ) {
        let count = |rows: &[usize], class| rows.iter().filter(|&&row| labels[row] == class).count();
        let all: Vec<usize> = (0..labels.len()).collect();
        let mut held = Vec::new();
        for split in Folds::stratified(&labels, folds, seed).unwrap() {
            prop_assert!(all.iter().all(|row| split.test.contains(row) != split.train.contains(row)));
            for class in 0..4 {
                prop_assert!((count(&split.test, class) * folds).abs_diff(count(&all, class)) < folds);
            }
            held.extend(split.test);
        }
        held.sort_unstable();
        prop_assert_eq!(held, all);
    }
}
