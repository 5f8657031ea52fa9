//! The discrete memory: `s ← sign(W s)`.

mod builder;
mod fields;
mod rule;

use alloc::vec::Vec;

use perceptra_core::grid::{Grid, View};
use perceptra_core::nalgebra::DMatrix;
use perceptra_core::product::{self, Start};
use perceptra_core::{Batch, Error, IntoBatch, Real, Result, check, settle};

pub use builder::HopfieldMemoryBuilder;
use fields::{Fields, update_all, update_one};
pub use rule::StorageRule;

use crate::recall::{recall_each, start_trace};
use crate::span::Span;
use crate::spins::{Coding, Spins};
use crate::vectors::dot;
use crate::{Recall, StorageReport};

/// The discrete Hopfield network: a memory that restores a stored pattern of bits from a noisy or
/// partial copy.
///
/// Each neuron takes the sign of its field `Σⱼ wᵢⱼ sⱼ`; a field of zero leaves it as it is. The
/// weights are symmetric with a zero diagonal. They take `N²` floats for `N` neurons, and at most
/// 4 GiB.
///
/// ```
/// use perceptra_hopfield::{HopfieldMemory, Reached};
///
/// let halves = [1.0, 1.0, 1.0, 1.0, -1.0, -1.0, -1.0, -1.0];
/// let stripes = [1.0, -1.0, 1.0, -1.0, 1.0, -1.0, 1.0, -1.0];
/// let (memory, report) = HopfieldMemory::builder(8).fit(&[halves, stripes])?;
/// assert!(report.unstable.is_empty());
///
/// // 0 stands for an unknown bit.
/// let recall = memory.recall(&[1.0, -1.0, 1.0, -1.0, 0.0, 0.0, 0.0, 0.0])?;
/// assert_eq!(recall.reached, Reached::Pattern(1));
/// assert_eq!(recall.state, stripes);
/// # Ok::<(), perceptra_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[doc(alias = "Hopfield", alias = "associative memory")]
pub struct HopfieldMemory<T: Real> {
    settings: HopfieldMemoryBuilder<T>,
    weights: Grid<T>,
    /// Only the projection rule fills this.
    span: Span,
    patterns: Vec<Spins>,
    /// The fields of each pattern in turn.
    pattern_fields: Vec<T>,
    /// A field no larger than this is rounding, and counts as zero.
    zero: T,
}

impl<T: Real> HopfieldMemory<T> {
    /// Adds patterns to those already held, and tests them all. Each call costs `N²` for every
    /// pattern held, so pass many at once where you can.
    pub fn store<'a>(&mut self, patterns: impl IntoBatch<'a, T>) -> Result<StorageReport> {
        let (neurons, rule) = (self.inputs(), self.settings.rule);
        let added = self.settings.coding.patterns(&patterns.into_batch()?, neurons)?;
        let count = self.len() + added.len();
        let mut fields = Grid::zeros("the patterns", count, neurons)?;
        let mut bipolar: Vec<T> = Vec::with_capacity(count * neurons);
        for pattern in self.patterns.iter().chain(&added) {
            bipolar.extend(Coding::Bipolar.unpack::<T>(pattern, neurons));
        }

        // Only Storkey's weights can overflow, when far too many patterns are stored.
        let before = (rule == StorageRule::Storkey).then(|| self.weights.clone());
        rule.add(&mut self.weights, &mut self.span, &bipolar[self.patterns.len() * neurons..]);
        let states = View::from_flat(&bipolar, count, neurons);
        product::multiply_parallel(fields.view_mut(), Start::Zero, states, self.weights.view());
        let fields = fields.view().to_vec();
        let largest = fields.iter().fold(T::ONE, |largest, field| largest.max(field.abs()));
        if let Some(before) = before
            && !(check::all_finite(&fields) && largest < T::MAX.sqrt())
        {
            self.weights = before;
            return Err(Error::invalid("Storkey's rule overflows with this many patterns"));
        }

        if rule != StorageRule::Hebb {
            self.zero = T::EPSILON * largest * T::of(64.0 * neurons as f64).sqrt();
        }
        self.patterns.extend(added);
        self.pattern_fields = fields;
        let opposed = |(&bit, &field): (&T, &T)| bit * field < -self.zero;
        let tests = states.iter().zip(self.pattern_fields.chunks_exact(neurons)).enumerate();
        let unstable = tests.filter(|(_, (bits, fields))| bits.iter().zip(*fields).any(opposed));
        Ok(StorageReport { unstable: unstable.map(|(index, _)| index).collect() })
    }

    /// Runs the network from `probe`, whose unknown bits are 0 (0.5 in a
    /// [binary](HopfieldMemoryBuilder::binary) memory).
    #[doc(alias = "predict")]
    pub fn recall(&self, probe: &[T]) -> Result<Recall<T>> {
        self.run(probe, self.settings.max_steps, |_| ())
    }

    /// [`recall`](Self::recall) for each probe.
    pub fn recall_batch<'a>(&self, probes: impl IntoBatch<'a, T>) -> Result<Vec<Recall<T>>> {
        let neurons = self.inputs();
        recall_each(&probes.into_batch()?, neurons, neurons * neurons, |probe| self.recall(probe))
    }

    /// Every state that [`recall`](Self::recall) passes through, from the probe to the last.
    #[doc(alias = "trajectory")]
    pub fn trace(&self, probe: &[T]) -> Result<Batch<'static, T>> {
        let steps = self.recall(probe)?.steps;
        let mut states = start_trace(probe, steps)?;
        self.run(probe, steps, |state| states.extend(self.unpack(state)))?;
        Batch::from_vec(states, self.inputs())
    }

    /// `-½ sᵀ W s`, with the bits of `state` taken as -1, 1 and, if unknown, 0.
    pub fn energy(&self, state: &[T]) -> Result<f64> {
        let state = self.settings.coding.probe(state, self.inputs())?;
        let sum = dot(&Coding::Bipolar.unpack(&state, self.inputs()), Fields::new(self).at(&state));
        Ok(-sum.as_f64() / 2.0 / self.settings.rule.divisor(self.inputs()))
    }

    /// The number of neurons.
    pub fn inputs(&self) -> usize {
        self.settings.neurons
    }

    /// The number of patterns stored.
    pub fn len(&self) -> usize {
        self.patterns.len()
    }

    /// Whether nothing is stored.
    pub fn is_empty(&self) -> bool {
        self.patterns.is_empty()
    }

    /// A stored pattern, if there are that many.
    pub fn pattern(&self, index: usize) -> Option<Vec<T>> {
        self.patterns.get(index).map(|pattern| self.unpack(pattern))
    }

    /// A copy of `W`.
    pub fn weights(&self) -> DMatrix<T> {
        let neurons = self.inputs();
        let held = DMatrix::from_vec(neurons, neurons, self.weights.view().to_vec());
        held / T::of(self.settings.rule.divisor(neurons))
    }

    fn unpack(&self, state: &Spins) -> Vec<T> {
        self.settings.coding.unpack(state, self.inputs())
    }

    fn run(
        &self,
        probe: &[T],
        max_steps: usize,
        mut visit: impl FnMut(&Spins),
    ) -> Result<Recall<T>> {
        check::not_empty("the memory", self.len())?;
        let mut state = self.settings.coding.probe(probe, self.inputs())?;
        let update = if self.settings.asynchronous { update_one } else { update_all };
        let mut fields = Fields::new(self);
        let settled = settle(&mut state, max_steps, |state| {
            let fields = fields.at(state);
            update(state, fields, self.zero).then(|| visit(state)).is_some()
        });
        Ok(Recall::of_spins(self.unpack(&state), &state, &self.patterns, settled))
    }
}
