//! Columns of numbers whose spread would defeat the float or the scaling.

use alloc::format;
use alloc::vec::Vec;

use perceptra_core::{Error, Real, Result};
use perceptra_data::Column;
use perceptra_data::spelling::excerpt;

/// The lowest and the highest of the cells that are not missing.
pub(super) fn bounds(cells: &[f64]) -> (f64, f64) {
    let widen = |(low, high): (f64, f64), &cell| (low.min(cell), high.max(cell));
    cells.iter().fold((f64::INFINITY, f64::NEG_INFINITY), widen)
}

/// Fails if rounding to `T` would leave few different values of a column that varies.
pub(crate) fn check_resolution<T: Real>(column: &Column) -> Result<()> {
    let (low, high) = bounds(column.numbers()?);
    let (range, step) = (high - low, T::EPSILON.as_f64() * low.abs());
    if range > 0.0 && range < 16.0 * step.max(T::MIN_POSITIVE.as_f64()) {
        let (name, float) = (excerpt(column.name()), core::any::type_name::<T>());
        return Err(Error::invalid(format!(
            "`{name}` varies by only {range:.1e} around {low:e}, which {float} cannot resolve; \
             subtract a constant from it, rescale it or leave it out"
        )));
    }
    Ok(())
}

/// Whether the standard deviation is over 20 times the range of the middle half of the cells, so
/// that scaling squeezes those together.
pub(super) fn has_extremes(cells: &[f64]) -> bool {
    /// Enough cells to place the quartiles.
    const SAMPLED: usize = 1000;
    let present = cells.iter().copied().filter(|cell| cell.is_finite());
    let count = present.clone().count();
    if count < 12 {
        return false;
    }
    let mut sample: Vec<f64> = present.clone().step_by(count.div_ceil(SAMPLED)).collect();
    sample.sort_unstable_by(f64::total_cmp);
    let middle = sample[3 * sample.len() / 4] - sample[sample.len() / 4];
    let mean = present.clone().sum::<f64>() / count as f64;
    let variance = present.map(|cell| (cell - mean) * (cell - mean)).sum::<f64>() / count as f64;
    middle > 0.0 && variance > (20.0 * middle) * (20.0 * middle)
}
