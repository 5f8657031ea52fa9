//! The shape of the data as it passes down a chain.
//!
//! A network sees each sample as a flat list, and reshaping moves no number, so any reshape is
//! harmless. What matters is that every other node treats all samples alike and keeps them apart.

use alloc::vec::Vec;
use alloc::{format, vec};
use core::fmt;

use perceptra_core::{Error, Result};

use super::constant::Constant;

/// Stands for a free batch size. It is prime, so no other sides multiply to it by accident.
const ANY_BATCH: u64 = 2_147_483_647;
const MAX_RANK: usize = 32;

#[derive(Clone)]
pub(super) struct Shape {
    /// None is 0, and their product is `batch * width`.
    sides: Vec<u64>,
    batch: u64,
    width: usize,
}

impl Shape {
    /// The first side counts the samples, unless it is the only one and is fixed.
    pub(super) fn of_input(declared: &[Option<u64>]) -> Result<Self> {
        let mut sides = Vec::new();
        for (axis, &side) in declared.iter().enumerate() {
            // Exporters write an unknown size as 0, too.
            let side = side.filter(|&side| side > 0).or((axis == 0).then_some(ANY_BATCH));
            sides.push(
                side.ok_or_else(|| Error::format("only its first side may be of free size"))?,
            );
        }
        let batch = if sides.len() > 1 || sides == [ANY_BATCH] { sides[0] } else { 1 };
        Self::new(sides, batch)
    }

    fn new(sides: Vec<u64>, batch: u64) -> Result<Self> {
        let width = product(&sides).and_then(|total| usize::try_from(total / batch).ok());
        match width {
            Some(width) if sides.len() <= MAX_RANK => Ok(Self { sides, batch, width }),
            _ => Err(Error::format("the shape of the data is too large")),
        }
    }

    /// The numbers in one sample.
    pub(super) fn width(&self) -> usize {
        self.width
    }

    pub(super) fn rank(&self) -> usize {
        self.sides.len()
    }

    pub(super) fn first_side(&self) -> i64 {
        self.sides.first().map_or(1, |&side| side as i64)
    }

    fn refuse(&self, action: impl fmt::Display) -> Error {
        let side = |&side| if side == ANY_BATCH { "batch".into() } else { format!("{side}") };
        let sides = self.sides.iter().map(side).collect::<Vec<_>>().join(", ");
        Error::format(format!("on data of shape [{sides}], it cannot {action}"))
    }

    /// An axis among `rank`, counted from the end if it is negative.
    fn index(&self, axis: i64, rank: usize) -> Result<usize> {
        let index = usize::try_from(if axis < 0 { axis + rank as i64 } else { axis });
        index
            .ok()
            .filter(|&index| index < rank)
            .ok_or_else(|| self.refuse(format!("use axis {axis}")))
    }

    /// Checks that the sides from `axis` on make up one sample.
    pub(super) fn check_axes_from(&self, axis: i64) -> Result<usize> {
        let index = self.index(axis, self.rank())?;
        let whole = product(&self.sides[index..]) == Some(self.width as u64);
        if whole { Ok(index) } else { Err(self.not_a_sample(axis)) }
    }

    /// Checks that `axis` alone runs over one sample.
    pub(super) fn check_axis(&self, axis: i64) -> Result<()> {
        let whole = self.sides[self.check_axes_from(axis)?] == self.width as u64;
        if whole { Ok(()) } else { Err(self.not_a_sample(axis)) }
    }

    fn not_a_sample(&self, axis: i64) -> Error {
        self.refuse(format!("work along axis {axis}, which is not one whole sample"))
    }

    /// Passes through a dense layer.
    pub(super) fn multiply(&mut self, inputs: usize, neurons: usize) -> Result<()> {
        self.check_axis(-1)?;
        if inputs != self.width {
            return Err(self.refuse(format!("apply weights for {inputs} inputs")));
        }
        let sides = [&self.sides[..self.rank() - 1], &[neurons as u64]].concat();
        Self::new(sides, self.batch).map(|shape| *self = shape)
    }

    /// Reduces the last axis, and returns how long that was.
    pub(super) fn reduce(&mut self, axes: &[i64], keep: bool) -> Result<usize> {
        let last = matches!(*axes, [axis] if self.index(axis, self.rank())? + 1 == self.rank());
        let group =
            self.sides.last().filter(|&&side| last && (self.width as u64).is_multiple_of(side));
        let &group = group.ok_or_else(|| self.refuse(format!("reduce axes {axes:?}")))?;
        self.sides.pop();
        self.sides.extend(keep.then_some(1));
        self.width /= group as usize;
        Ok(group as usize)
    }

    /// The value that `constant` has at each place in a sample, by NumPy's broadcasting.
    pub(super) fn spread(&mut self, constant: Constant) -> Result<Vec<f64>> {
        let own = constant.shape.clone();
        let added = vec![1; own.len().saturating_sub(self.rank())];
        *self = Self::new([&*added, &self.sides].concat(), self.batch)?;
        // From the last axis on, each block of values is repeated or laid side by side.
        let (mut values, mut block) = (constant.floats::<f64>()?, 1);
        let own_sides = own.iter().rev().map(|&side| side as u64).chain(core::iter::repeat(1));
        for (&side, own_side) in self.sides.iter().rev().zip(own_sides) {
            let within_sample = ((self.width / block) as u64).is_multiple_of(side);
            if own_side != 1 && !(own_side == side && within_sample) {
                return Err(
                    self.refuse(format!("apply a constant of shape {own:?} to each sample"))
                );
            }
            let step = if within_sample { side as usize } else { self.width / block };
            if own_side == 1 && step > 1 {
                values = values.chunks(block).flat_map(|run| run.repeat(step)).collect();
            }
            block *= step;
        }
        Ok(values)
    }

    /// `Reshape`: -1 takes whatever is left, and 0 copies a side if `zero_copies`.
    pub(super) fn reshape(&mut self, target: &[i64], zero_copies: bool) -> Result<()> {
        let refusal = || self.refuse(format!("reshape to {target:?}"));
        let total = self.batch * self.width as u64;
        let open = target.iter().position(|&side| side == -1);
        let side = |(axis, &side): (usize, &i64)| match side {
            0 => self.sides.get(axis).copied().filter(|_| zero_copies),
            _ if open == Some(axis) => Some(1),
            _ => u64::try_from(side).ok(),
        };
        let mut sides: Vec<_> =
            target.iter().enumerate().map(side).collect::<Option<_>>().ok_or_else(refusal)?;
        if let (Some(open), Some(known)) = (open, product(&sides)) {
            sides[open] = total / known;
        }
        if product(&sides) != Some(total) {
            return Err(refusal());
        }
        Self::new(sides, self.batch).map(|shape| *self = shape)
    }

    /// `Flatten`, whose axis may also be one past the last.
    pub(super) fn flatten(&mut self, axis: i64) -> Result<()> {
        let rank = self.rank();
        let (before, after) = self.sides.split_at(self.index(axis, rank + usize::from(axis >= 0))?);
        self.sides = vec![before.iter().product(), after.iter().product()];
        Ok(())
    }

    /// `Squeeze`; with no axes, every side of 1 goes.
    pub(super) fn squeeze(&mut self, axes: Option<&[i64]>) -> Result<()> {
        let mut dropped: Vec<_> =
            self.sides.iter().map(|&side| axes.is_none() && side == 1).collect();
        for &axis in axes.unwrap_or_default() {
            let index = self.index(axis, self.rank())?;
            if self.sides[index] != 1 {
                return Err(self.refuse(format!("squeeze axis {axis}")));
            }
            dropped[index] = true;
        }
        let mut dropped = dropped.into_iter();
        self.sides.retain(|_| dropped.next() == Some(false));
        Ok(())
    }

    /// `Unsqueeze`, whose axes count the sides of its result.
    pub(super) fn unsqueeze(&mut self, axes: &[i64]) -> Result<()> {
        let rank = self.rank() + axes.len();
        let mut added = vec![false; rank];
        for &axis in axes {
            if core::mem::replace(&mut added[self.index(axis, rank)?], true) {
                return Err(self.refuse(format!("add axis {axis} twice")));
            }
        }
        let mut old = self.sides.iter().copied();
        let sides = added.into_iter().filter_map(|added| if added { Some(1) } else { old.next() });
        Self::new(sides.collect(), self.batch).map(|shape| *self = shape)
    }
}

fn product(sides: &[u64]) -> Option<u64> {
    sides.iter().try_fold(1_u64, |product, &side| product.checked_mul(side))
}
