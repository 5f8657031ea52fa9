//! The map between a user's units and a network's.

use alloc::vec;
use alloc::vec::Vec;

use perceptra_core::grid::{Grid, View, ViewMut};
use perceptra_core::simd::math::Floats;
use perceptra_core::simd::prelude::*;
use perceptra_core::{Error, IntoBatch, Persist, Real, Record, Result, check, kernel};

/// The rows of [`Scaling::table`].
const OFFSET: usize = 0;
const SCALE: usize = 1;
const MIN: usize = 2;
const MAX: usize = 3;

/// How raw values relate to a network's own: `raw = offset + scale * own`, with `raw` clamped.
///
/// On the way in, a network clamps, subtracts the offset and divides by the scale. On the way out,
/// it multiplies, adds and clamps.
///
/// ```
/// use perceptra_mlp::{Activation, Dense, Mlp, Scaling};
///
/// let mut net = Mlp::from(Dense::from_rows(&[[1.0]], &[0.0], Activation::Linear)?);
/// net.set_input_scaling(Scaling::new(&[20.0], &[5.0])?)?;
/// net.set_output_scaling(Scaling::new(&[0.0], &[10.0])?.clamped(&[-12.0], &[12.0])?)?;
/// assert_eq!(net.forward(&[25.0])?, [10.0]);
/// assert_eq!(net.forward(&[30.0])?, [12.0]);
/// # Ok::<(), perceptra_core::Error>(())
/// ```
#[derive(Debug, PartialEq)]
pub struct Scaling<T: Real> {
    /// Offsets, scales, and lower and upper limits. The padding maps zero to zero.
    table: Grid<T>,
}

impl<T: Real> Scaling<T> {
    /// An offset (such as a mean) and a scale (such as a standard deviation) for each value.
    pub fn new(offset: &[T], scale: &[T]) -> Result<Self> {
        check::not_empty("a scaling", offset.len())?;
        check::size("scales (one for each offset)", offset.len(), scale.len())?;
        check::finite("offsets", offset)?;
        check::finite("scales", scale)?;
        if let Some(index) = scale.iter().position(|&scale| scale == T::ZERO) {
            return Err(Error::InvalidValue {
                what: "scales",
                index,
                value: 0.0,
                expected: "non-zero",
            });
        }
        let mut table = Grid::zeros("a scaling", 4, offset.len())?;
        let stride = table.stride();
        table.padded_mut()[SCALE * stride..][..stride].fill(T::ONE);
        table.row_mut(OFFSET).copy_from_slice(offset);
        table.row_mut(SCALE).copy_from_slice(scale);
        table.row_mut(MIN).fill(-T::INFINITY);
        table.row_mut(MAX).fill(T::INFINITY);
        Ok(Self { table })
    }

    /// The scaling under which `samples` have mean 0 and standard deviation 1. A value that never
    /// varies gets the scale 1.
    pub fn standard<'a>(samples: impl IntoBatch<'a, T>) -> Result<Self> {
        let (mean, deviation) = samples.into_batch()?.mean_and_deviation()?;
        let scale = deviation
            .into_iter()
            .map(T::of)
            .map(|scale| if scale > T::ZERO { scale } else { T::ONE });
        Self::new(&mean.into_iter().map(T::of).collect::<Vec<_>>(), &scale.collect::<Vec<_>>())
    }

    /// Limits alone, with no change of units.
    pub fn clamp(min: &[T], max: &[T]) -> Result<Self> {
        Self::new(&vec![T::ZERO; min.len()], &vec![T::ONE; min.len()])?.clamped(min, max)
    }

    /// The same scaling, with limits in raw units. A limit may be infinite.
    pub fn clamped(mut self, min: &[T], max: &[T]) -> Result<Self> {
        check::size("lower limits", self.width(), min.len())?;
        check::size("upper limits", self.width(), max.len())?;
        let valid = |(&min, &max): (&T, &T)| min <= max && min < T::INFINITY && max > -T::INFINITY;
        if let Some(index) = min.iter().zip(max).position(|limits| !valid(limits)) {
            let (what, expected) =
                ("lower limits", "at most the upper limit, with a number between them");
            return Err(Error::InvalidValue { what, index, value: min[index].as_f64(), expected });
        }
        self.table.row_mut(MIN).copy_from_slice(min);
        self.table.row_mut(MAX).copy_from_slice(max);
        Ok(self)
    }

    /// The number of values that it scales.
    pub fn width(&self) -> usize {
        self.table.columns()
    }

    /// The raw value at which the network's own is 0.
    pub fn offset(&self) -> &[T] {
        self.table.row(OFFSET)
    }

    /// The raw size of one of the network's units.
    pub fn scale(&self) -> &[T] {
        self.table.row(SCALE)
    }

    /// The lower and upper limits, if any is finite.
    pub fn limits(&self) -> Option<(&[T], &[T])> {
        let (min, max) = (self.table.row(MIN), self.table.row(MAX));
        min.iter().chain(max).any(|limit| limit.is_finite()).then_some((min, max))
    }

    /// Whether `raw`, as value `index`, lies beyond a limit, where the slope is zero.
    pub(crate) fn is_clamped(&self, index: usize, raw: T) -> bool {
        raw < self.table.row(MIN)[index] || raw > self.table.row(MAX)[index]
    }

    /// Value `index` in raw units, before clamping.
    pub(crate) fn unclamped(&self, index: usize, own: T) -> T {
        own * self.scale()[index] + self.offset()[index]
    }

    /// Converts padded rows in place.
    pub(crate) fn convert(&self, direction: Direction, rows: ViewMut<'_, T>) {
        convert(self.table.view(), direction, rows);
    }
}

// A derived `clone_from` would allocate.
impl<T: Real> Clone for Scaling<T> {
    fn clone(&self) -> Self {
        Self { table: self.table.clone() }
    }

    fn clone_from(&mut self, source: &Self) {
        self.table.clone_from(&source.table);
    }
}

/// Which way values are converted.
#[derive(Clone, Copy)]
pub(crate) enum Direction {
    /// Raw inputs to the network's units.
    In,
    /// The network's outputs to raw units.
    Out,
    /// Raw targets to the network's units; limits do not apply.
    Target,
}

kernel! {
    fn convert<T>(table: View<'_, T>, direction: Direction, rows: ViewMut<'_, T>) =
        |simd| convert_rows(simd, table, direction, rows)
}

#[inline(always)]
fn convert_rows<S: Simd, T: Real>(
    simd: S,
    table: View<'_, T>,
    direction: Direction,
    rows: ViewMut<'_, T>,
) {
    for i in 0..vectors::<T, S>(rows.columns) {
        let offset = load(simd, &table.values[OFFSET * table.stride..], i);
        let scale = load(simd, &table.values[SCALE * table.stride..], i);
        let min = load(simd, &table.values[MIN * table.stride..], i);
        let max = load(simd, &table.values[MAX * table.stride..], i);
        for row in 0..rows.rows {
            let row = &mut rows.values[row * rows.stride..];
            let x = load(simd, row, i);
            let converted = match direction {
                Direction::In => (x.at_least(min).at_most(max) - offset) / scale,
                Direction::Out => (x * scale + offset).at_least(min).at_most(max),
                Direction::Target => (x - offset) / scale,
            };
            store(converted, row, i);
        }
    }
}

/// Tensors `offset`, `scale`, `min` and `max`.
impl<T: Real> Persist for Scaling<T> {
    const KIND: &str = "scaling";

    fn write(&self, record: &mut Record) -> Result<()> {
        for (name, values) in ["offset", "scale", "min", "max"].iter().zip(self.table.view().iter())
        {
            record.put_vector(name, values);
        }
        Ok(())
    }

    fn read(record: &mut Record) -> Result<Self> {
        Self::new(&record.take_vector("offset")?, &record.take_vector("scale")?)?
            .clamped(&record.take_vector("min")?, &record.take_vector("max")?)
    }
}
