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

/// Where to clamp the cells, if their standard deviation is over 8 times the range of their middle
/// half, so that scaling would squeeze that half together.
pub(crate) fn fences_against_extremes(
    cells: impl Iterator<Item = f64> + Clone,
) -> Option<(f64, f64)> {
    /// Enough cells to place the quartiles.
    const SAMPLED: usize = 1000;
    let present = cells.filter(|cell| cell.is_finite());
    let (count, sum) =
        present.clone().fold((0_usize, 0.0), |(count, sum), cell| (count + 1, sum + cell));
    if count < 12 {
        return None;
    }
    let mut sample: Vec<f64> = present.clone().step_by(count.div_ceil(SAMPLED)).collect();
    sample.sort_unstable_by(f64::total_cmp);
    let (lower, upper) = (sample[sample.len() / 4], sample[3 * sample.len() / 4]);
    let (middle, mean) = (upper - lower, sum / count as f64);
    let variance = present.map(|cell| (cell - mean) * (cell - mean)).sum::<f64>() / count as f64;
    let squeezed = middle > 0.0 && variance > (8.0 * middle) * (8.0 * middle);
    squeezed.then_some((lower - 4.0 * middle, upper + 4.0 * middle))
}
