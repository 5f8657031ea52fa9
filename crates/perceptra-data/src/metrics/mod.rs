//! Scores for predictions. Each takes what was predicted first, then what is true.

mod confusion;

pub use confusion::{ClassScores, ConfusionMatrix};
use perceptra_core::nalgebra::ComplexField;
use perceptra_core::{Error, IntoBatch, Real, Result, check};

fn check_lengths(predicted: usize, actual: usize) -> Result<()> {
    check::not_empty("the true values", actual)?;
    check::size("predictions", actual, predicted)
}

/// The fraction of predictions that are right.
///
/// ```
/// use perceptra_data::metrics::accuracy;
///
/// assert_eq!(accuracy(&[0, 1, 2, 2], &[0, 1, 2, 0])?, 0.75);
/// # Ok::<(), perceptra_core::Error>(())
/// ```
pub fn accuracy<P: PartialEq<A>, A>(predicted: &[P], actual: &[A]) -> Result<f64> {
    check_lengths(predicted.len(), actual.len())?;
    let right = predicted.iter().zip(actual).filter(|(predicted, actual)| predicted == actual);
    Ok(right.count() as f64 / actual.len() as f64)
}

/// The mean of -ln p, where p is the probability given to the true class.
///
/// Each sample's probabilities must add up to 1. A p below the float's ε counts as ε.
///
/// ```
/// let loss = perceptra_data::metrics::log_loss(&[[0.1, 0.2, 0.7]], &[2])?;
/// assert!((loss - 0.357).abs() < 1e-3);
/// # Ok::<(), perceptra_core::Error>(())
/// ```
#[doc(alias = "cross_entropy")]
pub fn log_loss<'a, T: Real>(
    probabilities: impl IntoBatch<'a, T>,
    actual: &[usize],
) -> Result<f64> {
    let probabilities = probabilities.into_batch()?;
    check_lengths(probabilities.len(), actual.len())?;
    probabilities.check_finite("probabilities")?;
    let mut loss = 0.0;
    for (index, (sample, &class)) in probabilities.iter().zip(actual).enumerate() {
        check::index("class", class, sample.len())?;
        let value: f64 = sample.iter().map(|p| p.as_f64()).sum();
        if (value - 1.0).abs() > 1e-3 || sample.iter().any(|&p| p < T::ZERO) {
            let (what, expected) = ("sums of probabilities", "1, with no negative term");
            return Err(Error::InvalidValue { what, index, value, expected });
        }
        loss -= ComplexField::ln(sample[class].clamp(T::EPSILON, T::ONE).as_f64());
    }
    Ok(loss / actual.len() as f64)
}

/// The root of the mean squared error.
///
/// ```
/// assert_eq!(perceptra_data::metrics::rmse(&[3.0, -1.0], &[1.0, 1.0])?, 2.0);
/// # Ok::<(), perceptra_core::Error>(())
/// ```
pub fn rmse<T: Real>(predicted: &[T], actual: &[T]) -> Result<f64> {
    Ok(root_mean_square(errors(predicted, actual)?))
}

/// The mean absolute error.
///
/// ```
/// assert_eq!(perceptra_data::metrics::mae(&[1.0, -7.0], &[0.0, 0.0])?, 4.0);
/// # Ok::<(), perceptra_core::Error>(())
/// ```
pub fn mae<T: Real>(predicted: &[T], actual: &[T]) -> Result<f64> {
    Ok(errors(predicted, actual)?.map(|error| error.abs() / actual.len() as f64).sum())
}

/// R², the share of the variance that the predictions explain: 1 if they are exact, 0 if they are
/// no better than the mean. If the true values never vary, it is 1 for exact predictions, else 0.
///
/// ```
/// let score = perceptra_data::metrics::r_squared(&[1.0, 3.0], &[0.0, 4.0])?;
/// assert_eq!(score, 0.75);
/// # Ok::<(), perceptra_core::Error>(())
/// ```
#[doc(alias = "r2", alias = "r2_score")]
pub fn r_squared<T: Real>(predicted: &[T], actual: &[T]) -> Result<f64> {
    let error = rmse(predicted, actual)?;
    if actual.iter().all(|&value| value == actual[0]) {
        return Ok(if error == 0.0 { 1.0 } else { 0.0 });
    }
    let mean: f64 = actual.iter().map(|value| value.as_f64() / actual.len() as f64).sum();
    let unexplained = error / root_mean_square(actual.iter().map(|value| value.as_f64() - mean));
    let score = 1.0 - unexplained * unexplained;
    check::finite("R²", &[score]).map(|()| score)
}

fn errors<T: Real>(
    predicted: &[T],
    actual: &[T],
) -> Result<impl ExactSizeIterator<Item = f64> + Clone> {
    check_lengths(predicted.len(), actual.len())?;
    check::finite("predictions", predicted)?;
    check::finite("the true values", actual)?;
    let errors = predicted.iter().zip(actual).map(|(a, b)| a.as_f64() - b.as_f64());
    match errors.clone().enumerate().find(|(_, error)| !error.is_finite()) {
        Some((index, value)) => Err(Error::NotFinite { what: "the errors", index, value }),
        None => Ok(errors),
    }
}

fn root_mean_square(values: impl ExactSizeIterator<Item = f64> + Clone) -> f64 {
    // Dividing by the largest value keeps the squares in range.
    let unit = values.clone().map(f64::abs).fold(f64::MIN_POSITIVE, f64::max);
    let count = values.len() as f64;
    unit * ComplexField::sqrt(values.map(|x| (x / unit) * (x / unit)).sum::<f64>() / count)
}
