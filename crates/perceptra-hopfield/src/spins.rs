//! States of two-valued neurons, packed as bits.

use alloc::vec;
use alloc::vec::Vec;

use perceptra_core::simd::prelude::*;
use perceptra_core::{Batch, Error, Real, Result, check, kernel};

/// Neurons in one word.
pub(crate) const WORD: usize = 64;

/// Each neuron is up (1), down (-1) or, in neither set, unknown (0).
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Spins {
    pub(crate) up: Vec<u64>,
    pub(crate) down: Vec<u64>,
}

impl Spins {
    pub(crate) fn unknown(neurons: usize) -> Self {
        let words = neurons.div_ceil(WORD);
        Self { up: vec![0; words], down: vec![0; words] }
    }

    #[inline(always)]
    pub(crate) fn get(&self, neuron: usize) -> i8 {
        let bit = |words: &[u64]| (words[neuron / WORD] >> (neuron % WORD) & 1) as i8;
        bit(&self.up) - bit(&self.down)
    }

    pub(crate) fn set(&mut self, neuron: usize, up: bool) {
        let (word, bit) = (neuron / WORD, 1 << (neuron % WORD));
        let (joins, leaves) =
            if up { (&mut self.up, &mut self.down) } else { (&mut self.down, &mut self.up) };
        joins[word] |= bit;
        leaves[word] &= !bit;
    }

    /// For each word, the neurons at which the two states differ.
    #[inline(always)]
    pub(crate) fn differences<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = u64> + 'a {
        let words = self.up.iter().zip(&self.down).zip(other.up.iter().zip(&other.down));
        words.map(|((up, down), (other_up, other_down))| (up ^ other_up) | (down ^ other_down))
    }

    /// How many neurons are not unknown.
    pub(crate) fn known(&self) -> usize {
        self.up.iter().zip(&self.down).map(|(up, down)| (up | down).count_ones() as usize).sum()
    }
}

/// The numbers that users write for the two values of a neuron. Unknown lies halfway between.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Coding {
    Bipolar,
    Binary,
}

impl Coding {
    pub(crate) fn binary_if(binary: bool) -> Self {
        if binary { Self::Binary } else { Self::Bipolar }
    }

    /// Down, unknown and up.
    fn levels<T: Real>(self) -> [T; 3] {
        match self {
            Self::Bipolar => [-T::ONE, T::ZERO, T::ONE],
            Self::Binary => [T::ZERO, T::of(0.5), T::ONE],
        }
    }

    /// Packs patterns of `neurons` values each, none of them unknown.
    pub(crate) fn patterns<T: Real>(
        self,
        patterns: &Batch<'_, T>,
        neurons: usize,
    ) -> Result<Vec<Spins>> {
        patterns.check("the patterns", neurons)?;
        let [down, _, up] = self.levels();
        let packed = patterns.iter().map(|pattern| pack(pattern, [down, up, up]));
        let expected = match self {
            Self::Bipolar => "-1 or 1; for 0 and 1, call `binary(true)` on the builder",
            Self::Binary => "0 or 1, because the memory is binary",
        };
        let refusal = || refusal("the patterns", patterns.as_flat(), &[down, up], expected);
        packed.collect::<Option<_>>().ok_or_else(refusal)
    }

    /// Packs a probe of `neurons` values, which may be unknown.
    pub(crate) fn probe<T: Real>(self, probe: &[T], neurons: usize) -> Result<Spins> {
        check::size("values in the probe", neurons, probe.len())?;
        let expected = match self {
            Self::Bipolar => "-1, 1, or 0 for unknown",
            Self::Binary => "0, 1, or 0.5 for unknown",
        };
        pack(probe, self.levels())
            .ok_or_else(|| refusal("the probe", probe, &self.levels(), expected))
    }

    pub(crate) fn unpack<T: Real>(self, spins: &Spins, neurons: usize) -> Vec<T> {
        let mut values = vec![T::ZERO; neurons.next_multiple_of(WORD)];
        unpack(&mut values, spins, self.levels());
        values.truncate(neurons);
        values
    }
}

fn refusal<T: Real>(
    what: &'static str,
    values: &[T],
    allowed: &[T],
    expected: &'static str,
) -> Error {
    let index = values.iter().position(|value| !allowed.contains(value)).unwrap_or_default();
    Error::InvalidValue { what, index, value: values[index].as_f64(), expected }
}

kernel! {
    /// Packs values that are each one of the `levels`: down, unknown and up.
    fn pack<T>(values: &[T], levels: [T; 3]) -> Option<Spins> =
        |simd| pack_with(simd, values, levels)
}

#[inline(always)]
fn pack_with<S: Simd, T: Real>(simd: S, values: &[T], levels: [T; 3]) -> Option<Spins> {
    let lanes = lanes::<T, S>();
    let mut spins = Spins::unknown(values.len());
    for (word, values) in values.chunks(WORD).enumerate() {
        let mut found = [0_u64; 3];
        for (index, values) in values.chunks(lanes).enumerate() {
            let whole = values.len() == lanes;
            let x = if whole { load(simd, values, 0) } else { load_partial(simd, values, T::NAN) };
            for level in 0..3 {
                let matches = x.simd_eq(splat(simd, levels[level]));
                found[level] |= matches.to_bitmask() << (index * lanes);
            }
        }
        if (found[0] | found[1] | found[2]).count_ones() as usize != values.len() {
            return None;
        }
        (spins.down[word], spins.up[word]) = (found[0], found[2]);
    }
    Some(spins)
}

kernel! {
    /// Fills whole words of `values` with the `levels`: down, unknown and up.
    fn unpack<T>(values: &mut [T], spins: &Spins, levels: [T; 3]) =
        |simd| unpack_with(simd, values, spins, levels)
}

#[inline(always)]
fn unpack_with<S: Simd, T: Real>(simd: S, values: &mut [T], spins: &Spins, levels: [T; 3]) {
    for index in 0..values.len() / lanes::<T, S>() {
        store(spin_vector(simd, spins, index, levels), values, index);
    }
}

/// The `index`th vector of neurons, as the `levels`: down, unknown and up.
#[inline(always)]
pub(crate) fn spin_vector<S: Simd, T: Real>(
    simd: S,
    spins: &Spins,
    index: usize,
    [down, unknown, up]: [T; 3],
) -> Vector<T, S> {
    type Mask<T, S> = <Vector<T, S> as SimdBase<S>>::Mask;
    let first = index * lanes::<T, S>();
    let is_up = Mask::<T, S>::from_bitmask(simd, spins.up[first / WORD] >> (first % WORD));
    let is_down = Mask::<T, S>::from_bitmask(simd, spins.down[first / WORD] >> (first % WORD));
    is_up.select(splat(simd, up), is_down.select(splat(simd, down), splat(simd, unknown)))
}

kernel! {
    /// The inner product of `state` with each of the `patterns`, which have no unknown neurons.
    pub(crate) fn overlaps(patterns: &[Spins], state: &Spins) -> Vec<isize> = |_| {
        let (mut overlaps, known) = (vec![0; patterns.len()], state.known() as isize);
        for (overlap, pattern) in overlaps.iter_mut().zip(patterns) {
            let mut wrong = 0_u64;
            for ((bits, up), down) in pattern.up.iter().zip(&state.up).zip(&state.down) {
                wrong += u64::from(((bits & down) | (!bits & up)).count_ones());
            }
            *overlap = known - 2 * wrong as isize;
        }
        overlaps
    }
}
