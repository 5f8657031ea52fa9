//! Where the units of a map lie, and how strongly neighbours learn together.

use alloc::vec::Vec;
use core::ops::Range;

use perceptra_core::{Real, Result, check, math};

/// Beyond this many radii, where the Gaussian is below 0.0004, a unit does not move.
const REACH: f64 = 4.0;

/// A rectangle of units, numbered row by row.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Lattice {
    pub(super) rows: usize,
    pub(super) columns: usize,
}

impl Lattice {
    /// The number of units, unless there are none or too many.
    pub(super) fn checked_units(self) -> Result<usize> {
        check::at_least_one("the number of rows", self.rows)?;
        check::at_least_one("the number of columns", self.columns)?;
        // Training keeps several numbers for each unit, beside its weights.
        check::fits::<[f64; 8]>("the map", &[self.rows, self.columns])
    }

    pub(super) fn position(self, unit: usize) -> (usize, usize) {
        (unit / self.columns, unit % self.columns)
    }

    /// Whether two units are the same, or share a side or a corner.
    pub(super) fn touch(self, a: usize, b: usize) -> bool {
        let (a, b) = (self.position(a), self.position(b));
        a.0.abs_diff(b.0) <= 1 && a.1.abs_diff(b.1) <= 1
    }

    /// The up to eight units that touch this one.
    pub(super) fn neighbours(self, unit: usize) -> impl Iterator<Item = usize> {
        let (row, column) = self.position(unit);
        let in_row =
            move |row| around(column, 1, self.columns).map(move |c| row * self.columns + c);
        around(row, 1, self.rows).flat_map(in_row).filter(move |&other| other != unit)
    }
}

/// The places from 0 to `len` that are within `reach` of `centre`.
fn around(centre: usize, reach: usize, len: usize) -> Range<usize> {
    centre.saturating_sub(reach)..len.min(centre + reach + 1)
}

/// The neighbourhood `exp(-d² / 2σ²)` along one axis. That on the lattice is the product of two.
#[derive(Debug, Default)]
pub(super) struct Gaussian<T> {
    /// For each offset from `-reach` to `reach`.
    heights: Vec<T>,
}

impl<T: Real> Gaussian<T> {
    pub(super) fn set_radius(&mut self, radius: f64, lattice: Lattice) {
        let reach = ((REACH * radius) as usize).min(lattice.rows.max(lattice.columns)) as isize;
        // With any reach the radius is at least a quarter, and without it does not matter.
        let factor = T::of(-0.5 / (radius * radius).max(1.0 / (REACH * REACH)));
        self.heights.clear();
        self.heights.extend((-reach..reach + 1).map(|d| T::of(d as f64 * d as f64) * factor));
        math::exp(&mut self.heights);
    }

    /// The places within reach of `centre` on an axis of `len` units, and the height at each.
    pub(super) fn around(&self, centre: usize, len: usize) -> (Range<usize>, &[T]) {
        let reach = self.heights.len() / 2;
        let places = around(centre, reach, len);
        (places.clone(), &self.heights[reach + places.start - centre..][..places.len()])
    }
}
