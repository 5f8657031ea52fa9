//! Scores for predictions. Each takes what was predicted first, then what is true.

use perceptra_core::{Result, check};

/// The fraction of predictions that are right.
///
/// ```
/// use perceptra_data::metrics::accuracy;
///
/// assert_eq!(accuracy(&[0, 1, 2, 2], &[0, 1, 2, 0])?, 0.75);
/// # Ok::<(), perceptra_core::Error>(())
/// ```
pub fn accuracy<P: PartialEq<A>, A>(predicted: &[P], actual: &[A]) -> Result<f64> {
    check::not_empty("the true values", actual.len())?;
    check::size("predictions", actual.len(), predicted.len())?;
    let right = predicted.iter().zip(actual).filter(|(predicted, actual)| predicted == actual);
    Ok(right.count() as f64 / actual.len() as f64)
}
