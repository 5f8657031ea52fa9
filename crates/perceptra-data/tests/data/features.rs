use approx::assert_abs_diff_eq;
use perceptra_core::{Error, Persist};
use perceptra_data::prelude::*;

#[test]
fn a_constant_column_scales_to_zeros() {
    let samples = [[14.62_f32]; 1000];
    let scaled = Scaler::standard(&samples).unwrap().transform_batch(&samples).unwrap();
    assert_eq!(scaled.as_flat(), [0.0; 1000]);
}

#[test]
fn tiny_and_huge_columns_scale_like_any_other() {
    for unit in [1e-12, 1e-200, 1e300] {
        let samples = [[unit], [2.0 * unit], [3.0 * unit]];
        let scaled = Scaler::standard(&samples).unwrap().transform_batch(&samples).unwrap();
        assert_abs_diff_eq!(scaled.as_flat(), &[-1.225, 0.0, 1.225][..], epsilon = 1e-3);
    }
}

#[test]
fn class_order_does_not_depend_on_row_order() {
    assert_eq!(LabelEncoder::fit(&[1, 0, 0]), LabelEncoder::fit(&[0, 1, 1]));
    assert!(LabelEncoder::fit(&[1, 0]).encode(&[2]).is_err());
}

#[test]
fn fitted_centres_reach_every_cluster() {
    let mut samples = vec![[0.0_f32, 0.0]; 50];
    samples.extend([[5.0, 0.0], [0.0, 5.0]]);
    let bumps = RbfFeatures::fit(&samples, 3, 1).unwrap();
    for sample in &samples {
        assert!(bumps.transform(sample).unwrap().contains(&1.0));
    }
    assert!(matches!(RbfFeatures::fit(&samples, 4, 1), Err(Error::InvalidSetting { .. })));
}

#[test]
fn a_closure_that_makes_nan_is_an_error() {
    let roots = ClosureFeatures::new(1, |x: &[f64]| [x[0].sqrt()]);
    let error = roots.transform_batch(&[[1.0], [-1.0]]).unwrap_err();
    assert!(matches!(error, Error::NotFiniteSample { sample: 1, .. }));
}

#[test]
fn feature_maps_survive_a_record() {
    let samples = [[0.1_f32, 2.0], [0.7, -3.0], [0.2, 9.0]];
    let scaler = Scaler::standard(&samples).unwrap();
    assert_eq!(Scaler::from_record(scaler.to_record().unwrap()), Ok(scaler));
    let bumps = RbfFeatures::new(&samples, 0.3).unwrap();
    assert_eq!(RbfFeatures::from_record(bumps.to_record().unwrap()), Ok(bumps));
}
