//! The local fields `W s`, kept up to date without ever computing the whole product.
//!
//! The fields of two states differ by one row of `W` for each neuron at which the states differ.
//! So the fields of a new state are reached from those of the last, or from those of a stored
//! pattern, whichever is nearer.

use alloc::vec;
use alloc::vec::Vec;

use perceptra_core::grid::Grid;
use perceptra_core::simd::{self, prelude::*};
use perceptra_core::{Real, kernel};

use super::HopfieldMemory;
use crate::spins::{Spins, WORD, overlaps, spin_vector};

/// The fields of one state.
pub(super) struct Fields<'a, T: Real> {
    memory: &'a HopfieldMemory<T>,
    state: Spins,
    /// Padded with zeros to whole words.
    values: Vec<T>,
}

impl<'a, T: Real> Fields<'a, T> {
    pub(super) fn new(memory: &'a HopfieldMemory<T>) -> Self {
        let values = vec![T::ZERO; memory.inputs().next_multiple_of(WORD)];
        Self { memory, state: Spins::unknown(memory.inputs()), values }
    }

    /// The fields of `state`, padded with zeros to whole words.
    pub(super) fn at(&mut self, state: &Spins) -> &[T] {
        let HopfieldMemory { weights, patterns, pattern_fields, .. } = self.memory;
        let neurons = weights.rows();
        let changes: usize = self.state.differences(state).map(|w| w.count_ones() as usize).sum();
        // One row of weights costs about as much as a comparison with sixteen patterns.
        if changes > patterns.len() / 16 {
            let overlaps = overlaps(patterns, state).into_iter().enumerate();
            if let Some((nearest, overlap)) = overlaps.max_by_key(|&(_, overlap)| overlap)
                && neurons - state.known().saturating_add_signed(overlap) / 2 < changes
            {
                self.values[..neurons]
                    .copy_from_slice(&pattern_fields[nearest * neurons..][..neurons]);
                self.state.clone_from(&patterns[nearest]);
            }
        }
        add_changes(&mut self.values[..neurons], weights, &self.state, state);
        self.state.clone_from(state);
        &self.values
    }
}

kernel! {
    /// Turns the fields of the state `from` into those of the state `to`.
    fn add_changes<T>(fields: &mut [T], weights: &Grid<T>, from: &Spins, to: &Spins) = |token| {
        let mut waiting = [(&[][..], 0.0); ROWS_AT_ONCE];
        let mut count = 0;
        for (word, mut changed) in from.differences(to).enumerate() {
            while changed != 0 {
                let neuron = word * WORD + changed.trailing_zeros() as usize;
                changed &= changed - 1;
                waiting[count] = (weights.row(neuron), T::from(to.get(neuron) - from.get(neuron)));
                count = (count + 1) % ROWS_AT_ONCE;
                if count == 0 {
                    add_rows(token, fields, waiting);
                }
            }
        }
        for &(row, scale) in &waiting[..count] {
            simd::add_scaled(token, fields, scale, row);
        }
    }
}

/// The weights rarely fit the nearer caches; reading several rows at once hides the wait.
const ROWS_AT_ONCE: usize = 8;

#[inline(always)]
fn add_rows<S: Simd, T: Real>(simd: S, sum: &mut [T], rows: [(&[T], T); ROWS_AT_ONCE]) {
    let vectors = sum.len() / lanes::<T, S>();
    for index in 0..vectors {
        let mut total = load(simd, sum, index);
        for (row, scale) in rows {
            total = load(simd, row, index).mul_add(splat(simd, scale), total);
        }
        store(total, sum, index);
    }
    for index in vectors * lanes::<T, S>()..sum.len() {
        for (row, scale) in rows {
            sum[index] += scale * row[index];
        }
    }
}

kernel! {
    /// Gives every neuron the sign of its field, unless that is within `zero` of 0. Returns
    /// whether any changed.
    pub(super) fn update_all<T>(state: &mut Spins, fields: &[T], zero: T) -> bool =
        |simd| update_all_with(simd, state, fields, zero)
}

#[inline(always)]
fn update_all_with<S: Simd, T: Real>(simd: S, state: &mut Spins, fields: &[T], zero: T) -> bool {
    let mut changed = 0;
    for (word, fields) in fields.chunks_exact(WORD).enumerate() {
        let (mut positive, mut negative) = (0, 0);
        for index in 0..WORD / lanes::<T, S>() {
            let (field, shift) = (load(simd, fields, index), index * lanes::<T, S>());
            positive |= field.simd_gt(splat(simd, zero)).to_bitmask() << shift;
            negative |= field.simd_lt(splat(simd, -zero)).to_bitmask() << shift;
        }
        changed |= (positive & !state.up[word]) | (negative & !state.down[word]);
        state.up[word] = positive | (state.up[word] & !negative);
        state.down[word] = negative | (state.down[word] & !positive);
    }
    changed != 0
}

kernel! {
    /// Does the same for only the neuron whose change lowers the energy most; the first, if
    /// several do.
    pub(super) fn update_one<T>(state: &mut Spins, fields: &[T], zero: T) -> bool =
        |simd| update_one_with(simd, state, fields, zero)
}

#[inline(always)]
fn update_one_with<S: Simd, T: Real>(simd: S, state: &mut Spins, fields: &[T], zero: T) -> bool {
    let (mut most, mut chosen) = (T::ZERO, None);
    for index in 0..fields.len() / lanes::<T, S>() {
        let field = load(simd, fields, index);
        let gain =
            field.abs() - field * spin_vector(simd, state, index, [-T::ONE, T::ZERO, T::ONE]);
        let gain = field.abs().simd_gt(splat(simd, zero)).select(gain, splat(simd, T::ZERO));
        if gain.simd_gt(splat(simd, most)).any_true() {
            most = gain.reduce_max();
            let lane = gain.simd_eq(splat(simd, most)).to_bitmask().trailing_zeros() as usize;
            chosen = Some(index * lanes::<T, S>() + lane);
        }
    }
    chosen.inspect(|&neuron| state.set(neuron, fields[neuron] > T::ZERO)).is_some()
}
