//! The settings of the discrete memory, and how it is saved.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::marker::PhantomData;

use perceptra_core::grid::Grid;
use perceptra_core::{Batch, Error, IntoBatch, Persist, Real, Record, Result, check};

use super::{HopfieldMemory, StorageRule};
use crate::StorageReport;
use crate::span::Span;
use crate::spins::Coding;

/// The settings of a [`HopfieldMemory`].
///
/// ```
/// use perceptra_hopfield::HopfieldMemory;
///
/// let (memory, _) = HopfieldMemory::builder(4).binary(true).fit(&[[1.0, 0.0, 1.0, 0.0]])?;
/// assert_eq!(memory.recall(&[1.0, 0.0, 0.5, 0.5])?.state, [1.0, 0.0, 1.0, 0.0]);
/// # Ok::<(), perceptra_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct HopfieldMemoryBuilder<T> {
    pub(super) neurons: usize,
    pub(super) rule: StorageRule,
    pub(super) coding: Coding,
    pub(super) asynchronous: bool,
    pub(super) max_steps: usize,
    float: PhantomData<T>,
}

impl<T: Real> HopfieldMemory<T> {
    /// Starts on a memory for patterns of this many bits.
    pub fn builder(neurons: usize) -> HopfieldMemoryBuilder<T> {
        HopfieldMemoryBuilder {
            neurons,
            rule: StorageRule::default(),
            coding: Coding::Bipolar,
            asynchronous: false,
            max_steps: neurons.saturating_mul(100),
            float: PhantomData,
        }
    }
}

impl<T: Real> HopfieldMemoryBuilder<T> {
    /// How patterns become weights; by default, [projection](StorageRule::Projection).
    pub fn rule(self, rule: StorageRule) -> Self {
        Self { rule, ..self }
    }

    /// Writes bits as 0 and 1, and unknown as 0.5, instead of -1 and 1, and unknown as 0.
    pub fn binary(self, binary: bool) -> Self {
        Self { coding: Coding::binary_if(binary), ..self }
    }

    /// Makes a step update only the neuron that lowers the energy most, instead of all at once.
    /// Recall is then slower, but cannot cycle.
    pub fn asynchronous(self, asynchronous: bool) -> Self {
        Self { asynchronous, ..self }
    }

    /// The most steps that a recall takes; by default, 100 for each neuron.
    pub fn max_steps(self, max_steps: usize) -> Self {
        Self { max_steps, ..self }
    }

    /// An empty memory.
    pub fn build(self) -> Result<HopfieldMemory<T>> {
        check::at_least_one("the number of neurons", self.neurons)?;
        check::at_least_one("max_steps", self.max_steps)?;
        Ok(HopfieldMemory {
            weights: Grid::zeros("the weights", self.neurons, self.neurons)?,
            span: Span::new(self.neurons),
            patterns: Vec::new(),
            pattern_fields: Vec::new(),
            zero: T::ZERO,
            settings: self,
        })
    }

    /// A memory that holds these patterns.
    pub fn fit<'a>(
        self,
        patterns: impl IntoBatch<'a, T>,
    ) -> Result<(HopfieldMemory<T>, StorageReport)> {
        let patterns = patterns.into_batch()?;
        // The weights may take gigabytes, so a mistake in the patterns is found first.
        self.coding.patterns(&patterns, self.neurons)?;
        let mut memory = self.build()?;
        let report = memory.store(patterns)?;
        Ok((memory, report))
    }
}

/// The tensors `weight` and `patterns` (a row for each), and the settings `rule`, `binary`,
/// `asynchronous` and `max_steps`. Loading stores the patterns again, and checks that they give
/// the saved weights.
impl<T: Real> Persist for HopfieldMemory<T> {
    const KIND: &'static str = "hopfield-memory";

    fn write(&self, record: &mut Record) -> Result<()> {
        let settings = &self.settings;
        let patterns = (0..self.len()).filter_map(|index| self.pattern(index)).flatten();
        record.put_tensor("patterns", &[self.len(), self.inputs()], patterns.collect());
        record.put_matrix("weight", &self.weights());
        record.put("rule", settings.rule);
        record.put("binary", settings.coding == Coding::Binary);
        record.put("asynchronous", settings.asynchronous);
        record.put("max_steps", settings.max_steps);
        Ok(())
    }

    fn read(record: &mut Record) -> Result<Self> {
        let saved = record.take_matrix::<T>("weight")?;
        let ([_, neurons], patterns) = record.take_tensor::<T, 2>("patterns")?;
        check::size("rows of the weights", neurons, saved.nrows())?;
        check::size("columns of the weights", neurons, saved.ncols())?;
        let name: String = record.take("rule")?;
        let rule = StorageRule::ALL.into_iter().find(|rule| rule.to_string() == name);
        let settings = HopfieldMemoryBuilder {
            rule: rule.ok_or_else(|| Error::format(format!("`rule` cannot be {name:?}")))?,
            coding: Coding::binary_if(record.take("binary")?),
            asynchronous: record.take("asynchronous")?,
            max_steps: record.take("max_steps")?,
            ..Self::builder(neurons)
        };
        let mut memory = settings.build()?;
        if !patterns.is_empty() {
            memory.store(Batch::from_vec(patterns, neurons)?)?;
        }
        // Another CPU, or the other float, rounds differently.
        let weights = memory.weights();
        let slack = T::of(1e-3) * weights.amax().max(T::of(0.1));
        if weights.iter().zip(&saved).all(|(&weight, &saved)| (weight - saved).abs() <= slack) {
            Ok(memory)
        } else {
            Err(Error::format("`weight` is not what the saved patterns give"))
        }
    }
}
