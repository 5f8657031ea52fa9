use perceptra_core::nalgebra::DMatrix;
use perceptra_core::{Batch, Error, IntoBatch};

#[test]
fn every_source_gives_the_same_samples() -> Result<(), Error> {
    let expected = Batch::from_flat(&[1.0, 2.0, 3.0, 4.0, 5.0, 6.0], 2)?;
    let rows = DMatrix::from_row_slice(3, 2, expected.as_flat());
    assert_eq!(Batch::from_rows(&rows)?, expected);
    assert_eq!(Batch::from_columns(&rows.transpose())?, expected);
    assert_eq!(Batch::from_fn(3, 2, |sample, index| rows[(sample, index)])?, expected);
    assert_eq!([[1.0, 2.0], [3.0, 4.0], [5.0, 6.0]].into_batch()?, expected);
    assert_eq!(vec![vec![1.0, 2.0], vec![3.0, 4.0], vec![5.0, 6.0]].into_batch()?, expected);
    assert_eq!(expected.select(&[2, 0])?.as_flat(), [5.0, 6.0, 1.0, 2.0]);
    assert_eq!(expected.slice(1..2)?.as_flat(), [3.0, 4.0]);
    Ok(())
}

#[test]
fn bad_shapes_and_indices_are_errors() {
    assert!(matches!(Batch::from_flat(&[1.0; 3], 2), Err(Error::SizeMismatch { found: 1, .. })));
    assert!(matches!(Batch::from_flat(&[1.0; 3], 0), Err(Error::Empty { .. })));
    assert!(matches!(Batch::from_fn(usize::MAX, 2, |_, _| 0.0), Err(Error::TooLarge { .. })));
    assert!(Batch::from_rows(&DMatrix::<f32>::from_vec(usize::MAX, 0, Vec::new())).is_err());
    let batch = Batch::from_flat(&[1.0, 2.0, 3.0, f32::NAN], 2).unwrap();
    assert!(batch.select(&[2]).is_err() && batch.slice(0..3).is_err());
    assert_eq!((batch.get(2), batch.get(usize::MAX)), (None, None));
    let message = batch.check_finite("inputs").unwrap_err().to_string();
    assert_eq!(message, "inputs must be finite, but value 1 of sample 1 is NaN");
}

#[test]
fn moments_are_right_at_any_magnitude() -> Result<(), Error> {
    for size in [1e-310, 1e-200, 1.0, 1e200, 5e307] {
        let (mean, deviation) = [[size], [-3.0 * size]].into_batch()?.mean_and_deviation()?;
        assert!((mean[0] / size + 1.0_f64).abs() < 1e-9, "{size:e}: {mean:?}");
        assert!((deviation[0] / size - 2.0_f64).abs() < 1e-9, "{size:e}: {deviation:?}");
    }
    Ok(())
}
