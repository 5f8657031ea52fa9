//! Every public function, given awkward input, returns finite numbers or an error.

use perceptra_core::{Batch, Result};
use perceptra_data::prelude::*;
use proptest::prelude::*;

fn awkward() -> impl Strategy<Value = f64> {
    let edges = [0.0, f64::NAN, f64::INFINITY, f64::MAX, f64::MIN, 5e-324, 1e-160, 1e160];
    prop_oneof![5 => -2.0..2.0, 1 => prop::sample::select(edges.to_vec())]
}

fn count() -> impl Strategy<Value = usize> {
    prop_oneof![6 => 0..5_usize, 1 => Just(usize::MAX), 1 => Just(usize::MAX / 16)]
}

fn is_sound(batch: Result<Batch<'_, f64>>) -> bool {
    batch.iter().flat_map(Batch::as_flat).all(|value| value.is_finite())
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn feature_maps(
        values in prop::collection::vec(awkward(), 0..9),
        probe in prop::collection::vec(awkward(), 0..3),
        width in 1..3_usize, setting in awkward(), count in count(),
    ) {
        let Ok(samples) = Batch::from_flat(&values, width) else { return Ok(()) };
        let given = Scaler::new(&probe, &values);
        for scaler in [Scaler::standard(&samples), Scaler::min_max(&samples), given].iter().flatten() {
            prop_assert!(is_sound(scaler.transform_batch(&[&probe[..]])));
            prop_assert!(is_sound(scaler.restore_batch(&[&probe[..]])));
        }
        for bumps in [RbfFeatures::new(&samples, setting), RbfFeatures::fit(&samples, count, 0)] {
            prop_assert!(is_sound(bumps.and_then(|bumps| bumps.transform_batch(&samples))));
        }
        let squares = ClosureFeatures::new(count, |x: &[f64]| [x[0] * x[0]]);
        prop_assert!(is_sound(squares.transform_batch(&samples)));
    }

    #[test]
    fn metrics_splits_and_tables(
        a in prop::collection::vec(awkward(), 0..4), b in prop::collection::vec(awkward(), 0..4),
        classes in prop::collection::vec(count(), 0..4), size in count(), fraction in awkward(),
    ) {
        let scores = [rmse(&a, &b), mae(&a, &b), r_squared(&a, &b), log_loss(&[&a[..]], &classes)];
        prop_assert!(scores.into_iter().flatten().all(f64::is_finite));
        prop_assert!(is_sound(one_hot(&classes, size)));
        prop_assert_eq!(ConfusionMatrix::new(&classes, &[size]).is_ok(), classes.len() == 1);

        let splits = [Split::random(size, fraction, 0), Split::stratified(&classes, fraction, 0)];
        let folds = Folds::random(size, classes.len(), 0).into_iter().flatten();
        for split in splits.into_iter().flatten().chain(folds) {
            prop_assert!(!split.train.is_empty() && !split.test.is_empty());
        }
        let table = Table::new([Column::from_numbers("a", a), Column::from_numbers("b", b)]);
        let chosen = table.and_then(|table| table.select(&classes));
        prop_assert!(is_sound(chosen.and_then(|table| table.to_batch(&["a", &size.to_string()]))));
    }
}
