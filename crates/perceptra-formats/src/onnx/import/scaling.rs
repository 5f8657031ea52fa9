//! Runs of arithmetic with constants, each gathered into one map for each value.

use alloc::vec;
use alloc::vec::Vec;

use perceptra_core::{Error, Real, Result, check};
use perceptra_mlp::Scaling;

/// How far rounding may move a limit, relative to its size.
const LIMIT_TOLERANCE: f64 = 5e-6;
/// An offset up to this costs at most four bits if it is added after the weights, not before.
const SMALL_OFFSET: f64 = 16.0;

/// What is done with a constant.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Adjustment {
    Add,
    Multiply,
    Divide,
    AtLeast,
    AtMost,
}

impl Adjustment {
    pub(super) fn is_limit(self) -> bool {
        matches!(self, Self::AtLeast | Self::AtMost)
    }

    /// Limits may be infinite; nothing may be NaN or divide by zero.
    pub(super) fn check(self, constants: &[f64]) -> Result<()> {
        match self {
            Self::Divide if constants.contains(&0.0) => Err(Error::format("it divides by zero")),
            Self::AtLeast | Self::AtMost if !constants.iter().any(|limit| limit.is_nan()) => Ok(()),
            _ => check::finite("its constants", constants),
        }
    }
}

/// The map from a network's own units to raw ones: `offset + scale * own`, kept within limits.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Units {
    pub offset: f64,
    pub scale: f64,
    min: f64,
    max: f64,
}

impl Units {
    const SAME: Self = Self { offset: 0.0, scale: 1.0, min: f64::NEG_INFINITY, max: f64::INFINITY };

    /// This map, followed by an adjustment of its result.
    fn then(self, how: Adjustment, constant: f64) -> Self {
        let Self { offset, scale, min, max } = self;
        let rescaled = |by: &dyn Fn(f64) -> f64| {
            // Infinity times zero would be NaN.
            let ends = [by(min), by(max)];
            let (min, max) = if constant == 0.0 {
                (0.0, 0.0)
            } else {
                (ends[0].min(ends[1]), ends[0].max(ends[1]))
            };
            Self { offset: by(offset), scale: by(scale), min, max }
        };
        match how {
            Adjustment::Add => {
                Self { offset: offset + constant, scale, min: min + constant, max: max + constant }
            }
            Adjustment::Multiply => rescaled(&|value| value * constant),
            Adjustment::Divide => rescaled(&|value| value / constant),
            Adjustment::AtLeast => Self { min: min.max(constant), max: max.max(constant), ..self },
            Adjustment::AtMost => Self { min: min.min(constant), max: max.min(constant), ..self },
        }
    }

    /// The inverse of this map, followed by an adjustment; as the map that it is the inverse of.
    /// `None` if there is no such map in `T`, or it would lose precision.
    fn inverse_then<T: Real>(self, how: Adjustment, constant: f64) -> Option<Self> {
        let raw = self.offset + self.scale * constant;
        let next = match how {
            // A small shift would be lost in a large offset.
            Adjustment::Add if self.offset != 0.0 && constant != 0.0 => return None,
            Adjustment::Add => Self { offset: self.offset - self.scale * constant, ..self },
            Adjustment::Multiply => Self { scale: self.scale / constant, ..self },
            Adjustment::Divide => Self { scale: self.scale * constant, ..self },
            _ if !self.keeps_limit::<T>(constant) => return None,
            _ if (how == Adjustment::AtLeast) == (self.scale > 0.0) => {
                self.then(Adjustment::AtLeast, raw)
            }
            _ => self.then(Adjustment::AtMost, raw),
        };
        let (offset, scale) = (T::of(next.offset), T::of(next.scale));
        (offset.is_finite() && scale.is_finite() && scale != T::ZERO).then_some(next)
    }

    /// Whether a limit survives rounding in raw units, where an offset may dwarf it.
    fn keeps_limit<T: Real>(self, limit: f64) -> bool {
        let [offset, raw] = [0.0, limit].map(|own| T::of(self.offset + self.scale * own).as_f64());
        let lost = ((raw - offset) / self.scale - limit).abs();
        offset == 0.0 || raw.is_infinite() || lost <= LIMIT_TOLERANCE * limit.abs()
    }
}

/// The [`Units`] of every value in a sample.
pub(super) struct Run(pub Vec<Units>);

impl Run {
    pub(super) fn new(width: usize) -> Self {
        Self(vec![Units::SAME; width])
    }

    /// Appends an adjustment to a run that follows a layer.
    pub(super) fn push(&mut self, how: Adjustment, constants: &[f64]) {
        self.0.iter_mut().zip(constants).for_each(|(units, &c)| *units = units.then(how, c));
    }

    /// Appends an adjustment to the scaling of the inputs, if that can express it.
    pub(super) fn push_input<T: Real>(&mut self, how: Adjustment, constants: &[f64]) -> bool {
        let next = self.0.iter().zip(constants).map(|(units, &c)| units.inverse_then::<T>(how, c));
        next.collect::<Option<_>>().map(|next| self.0 = next).is_some()
    }

    /// Whether the scaling of the inputs can express these limits on every value.
    pub(super) fn keeps_limits<T: Real>(&self, min: f64, max: f64) -> bool {
        self.0.iter().all(|units| units.keeps_limit::<T>(min) && units.keeps_limit::<T>(max))
    }

    /// Moves the large offsets of the `next` run into this scaling of the inputs. In a bias, they
    /// would cancel against large products and leave only rounding errors.
    pub(super) fn take_offsets<T: Real>(&mut self, next: &mut Self) {
        for (own, next) in self.0.iter_mut().zip(&mut next.0) {
            let centre = T::of(own.offset - own.scale * next.offset / next.scale).as_f64();
            if next.offset.abs() > SMALL_OFFSET && centre.is_finite() {
                next.offset += next.scale * (centre - own.offset) / own.scale;
                own.offset = centre;
            }
        }
    }

    pub(super) fn into_scaling<T: Real>(self) -> Result<Scaling<T>> {
        let column =
            |field: fn(&Units) -> f64| -> Vec<T> { self.0.iter().map(field).map(T::of).collect() };
        // A value that was multiplied by zero has equal limits, which make any scale right.
        let scale =
            column(
                |units| {
                    if units.min == units.max && units.scale == 0.0 { 1.0 } else { units.scale }
                },
            );
        Scaling::new(&column(|units| units.offset), &scale)?
            .clamped(&column(|units| units.min), &column(|units| units.max))
    }
}
