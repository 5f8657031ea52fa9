//! How a table's inputs are brought to a network's scale.

use alloc::vec::Vec;

use perceptra_core::{Batch, Real, Result};
use perceptra_mlp::Scaling;

use crate::columns::{Samples, fences_against_extremes};

/// Standard scaling, except that flags, categories and counts are at most doubled. A rare label
/// would otherwise become a huge input.
pub(super) fn standard<T: Real>(samples: &Samples<'_, T>) -> Result<Scaling<T>> {
    let Samples { inputs, schema, .. } = samples;
    let standard = Scaling::standard(inputs)?;
    let (mut scales, mut first) = (standard.scale().to_vec(), 0);
    for feature in schema.features() {
        let is_whole = || inputs.iter().all(|sample| sample[first] == sample[first].round());
        for scale in &mut scales[first..][..feature.inputs()] {
            if *scale < T::of(0.5) && (!feature.categories.is_empty() || is_whole()) {
                *scale = T::of(0.5);
            }
        }
        first += feature.inputs();
    }
    Scaling::new(standard.offset(), &scales)
}

/// The `standard` scaling, but with each input that has extremes clamped and then scaled anew.
/// `None` if no input has any.
pub(super) fn clamping<T: Real>(
    inputs: &Batch<'_, T>,
    standard: &Scaling<T>,
) -> Result<Option<Scaling<T>>> {
    let (mut offsets, mut scales) = (standard.offset().to_vec(), standard.scale().to_vec());
    let (mut lows, mut highs): (Vec<T>, Vec<T>) =
        offsets.iter().map(|_| (-T::INFINITY, T::INFINITY)).unzip();
    for input in 0..inputs.width() {
        let cells = inputs.iter().map(|sample| sample[input].as_f64());
        if let Some((low, high)) = fences_against_extremes(cells.clone()) {
            let clamped =
                Batch::from_vec(cells.map(|cell| T::of(cell.clamp(low, high))).collect(), 1)?;
            let own = Scaling::standard(clamped)?;
            (offsets[input], scales[input]) = (own.offset()[0], own.scale()[0]);
            (lows[input], highs[input]) = (T::of(low), T::of(high));
        }
    }
    let scaling = Scaling::new(&offsets, &scales)?.clamped(&lows, &highs)?;
    Ok(scaling.limits().is_some().then_some(scaling))
}
