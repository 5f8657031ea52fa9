//! Dense associative memory (Krotov and Hopfield, 2016).

use alloc::vec::Vec;
use core::marker::PhantomData;

use perceptra_core::nalgebra::ComplexField;
use perceptra_core::{Batch, IntoBatch, Persist, Real, Record, Result, check, parallel, settle};

use crate::recall::recall_each;
use crate::spins::{Coding, Spins, overlaps};
use crate::{Recall, StorageReport};

/// A memory for more patterns of bits than it has neurons.
///
/// Its energy is `-Σ max(0, ξ·s / N)ⁿ` over the patterns `ξ`, and a step updates the neurons one
/// after another. A higher degree `n` makes each pattern's well narrower, so that more fit.
///
/// ```
/// use perceptra_hopfield::{DenseMemory, Reached};
///
/// let patterns = [[1.0, 1.0, 1.0, 1.0, 1.0], [1.0, 1.0, -1.0, -1.0, -1.0]];
/// let (memory, _) = DenseMemory::builder(5).degree(3).fit(&patterns)?;
/// assert_eq!(memory.recall(&[-1.0, 1.0, 1.0, 1.0, 0.0])?.reached, Reached::Pattern(0));
/// # Ok::<(), perceptra_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[doc(alias = "Krotov", alias = "dense associative memory")]
pub struct DenseMemory<T> {
    settings: DenseMemoryBuilder<T>,
    patterns: Vec<Spins>,
}

/// The settings of a [`DenseMemory`].
///
/// ```
/// use perceptra_hopfield::DenseMemory;
///
/// let mut memory = DenseMemory::builder(3).binary(true).build()?;
/// assert!(memory.store(&[[1.0, 0.0, 1.0]])?.unstable.is_empty());
/// # Ok::<(), perceptra_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct DenseMemoryBuilder<T> {
    neurons: usize,
    degree: u32,
    coding: Coding,
    max_steps: usize,
    float: PhantomData<T>,
}

impl<T: Real> DenseMemoryBuilder<T> {
    /// The power `n`, from 2 to 32. By default it is 32, which holds the most.
    pub fn degree(self, degree: u32) -> Self {
        Self { degree, ..self }
    }

    /// Writes bits as 0 and 1, and unknown as 0.5, instead of -1 and 1, and unknown as 0.
    pub fn binary(self, binary: bool) -> Self {
        Self { coding: Coding::binary_if(binary), ..self }
    }

    /// The most passes over the neurons that a recall takes; by default, 100.
    pub fn max_steps(self, max_steps: usize) -> Self {
        Self { max_steps, ..self }
    }

    /// An empty memory.
    pub fn build(self) -> Result<DenseMemory<T>> {
        check::at_least_one("the number of neurons", self.neurons)?;
        check::at_least_one("max_steps", self.max_steps)?;
        check::fits::<f64>("the memory", &[self.neurons])?;
        let degree = self.degree;
        check::setting("degree", degree.into(), (2..=32).contains(&degree), "from 2 to 32")?;
        Ok(DenseMemory { settings: self, patterns: Vec::new() })
    }

    /// A memory that holds these patterns.
    pub fn fit<'a>(
        self,
        patterns: impl IntoBatch<'a, T>,
    ) -> Result<(DenseMemory<T>, StorageReport)> {
        let mut memory = self.build()?;
        memory.store(patterns).map(|report| (memory, report))
    }
}

impl<T: Real> DenseMemory<T> {
    /// Starts on a memory for patterns of this many bits.
    pub fn builder(neurons: usize) -> DenseMemoryBuilder<T> {
        let coding = Coding::Bipolar;
        DenseMemoryBuilder { neurons, degree: 32, coding, max_steps: 100, float: PhantomData }
    }

    /// Adds patterns to those already held, and tests them all. Each call compares every two
    /// patterns, so pass many at once where you can.
    pub fn store<'a>(&mut self, patterns: impl IntoBatch<'a, T>) -> Result<StorageReport> {
        self.add(&patterns.into_batch()?)?;
        let (count, slopes) = (self.len(), self.slopes());
        let moves = parallel::map(count, count.saturating_mul(count * self.inputs()), |index| {
            self.sweep(&mut self.patterns[index].clone(), &slopes)
        });
        Ok(StorageReport { unstable: (0..count).filter(|&index| moves[index]).collect() })
    }

    /// Runs the network from `probe`, whose unknown bits are 0 (0.5 in a
    /// [binary](DenseMemoryBuilder::binary) memory).
    #[doc(alias = "predict")]
    pub fn recall(&self, probe: &[T]) -> Result<Recall<T>> {
        check::not_empty("the memory", self.len())?;
        let DenseMemoryBuilder { neurons, coding, max_steps, .. } = self.settings;
        let (mut state, slopes) = (coding.probe(probe, neurons)?, self.slopes());
        let settled = settle(&mut state, max_steps, |state| self.sweep(state, &slopes));
        Ok(Recall::of_spins(coding.unpack(&state, neurons), &state, &self.patterns, settled))
    }

    /// [`recall`](Self::recall) for each probe.
    pub fn recall_batch<'a>(&self, probes: impl IntoBatch<'a, T>) -> Result<Vec<Recall<T>>> {
        let work = self.len() * self.inputs();
        recall_each(&probes.into_batch()?, self.inputs(), work, |probe| self.recall(probe))
    }

    /// `-Σ max(0, ξ·s / N)ⁿ`, with the bits of `state` taken as -1, 1 and, if unknown, 0.
    pub fn energy(&self, state: &[T]) -> Result<f64> {
        let state = self.settings.coding.probe(state, self.inputs())?;
        let depths =
            overlaps(&self.patterns, &state).into_iter().map(|overlap| self.depth(overlap));
        Ok(-depths.sum::<f64>() / self.depth(self.inputs() as isize))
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
        Some(self.settings.coding.unpack(self.patterns.get(index)?, self.inputs()))
    }

    fn add(&mut self, patterns: &Batch<'_, T>) -> Result<()> {
        let added = self.settings.coding.patterns(patterns, self.inputs())?;
        check::fits::<T>("the patterns", &[self.len() + added.len(), self.inputs()])?;
        self.patterns.extend(added);
        Ok(())
    }

    /// Left unscaled, so that low degrees give whole numbers and exact ties. The limits on the
    /// degree and the neurons keep it within range.
    fn depth(&self, overlap: isize) -> f64 {
        ComplexField::powi(overlap.max(0) as f64, self.settings.degree as i32)
    }

    /// How much a neuron deepens a pattern's well by agreeing with it rather than not, for each
    /// overlap of the other neurons from 0 up. Below 0, not at all.
    fn slopes(&self) -> Vec<f64> {
        let others = 0..=self.inputs() as isize + 1;
        others.map(|overlap| self.depth(overlap + 1) - self.depth(overlap - 1)).collect()
    }

    /// Sets each neuron in turn to the value of lower energy, and says whether any changed.
    fn sweep(&self, state: &mut Spins, slopes: &[f64]) -> bool {
        let slope = |overlap: isize| slopes.get(overlap as usize).copied().unwrap_or_default();
        let mut overlaps = overlaps(&self.patterns, state);
        let mut changed = false;
        let mut leader = self.leader(&overlaps, slope);
        for neuron in 0..self.inputs() {
            let spin = isize::from(state.get(neuron));
            let bit = |pattern: &Spins| isize::from(pattern.get(neuron));
            let vote =
                |(pattern, overlap)| bit(pattern) as f64 * slope(overlap - spin * bit(pattern));
            let field = match leader {
                Some(leader) => bit(leader) as f64,
                None => self.patterns.iter().zip(overlaps.iter().copied()).map(vote).sum(),
            };
            let wanted = if field > 0.0 { 1 } else { -1 };
            if field != 0.0 && wanted != spin {
                state.set(neuron, wanted > 0);
                for (overlap, pattern) in overlaps.iter_mut().zip(&self.patterns) {
                    *overlap += (wanted - spin) * bit(pattern);
                }
                (changed, leader) = (true, self.leader(&overlaps, slope));
            }
        }
        changed
    }

    /// The pattern, if any, that outvotes all the others together at every neuron. Near a stored
    /// pattern there usually is one, and then the votes need no counting.
    fn leader(&self, overlaps: &[isize], slope: impl Fn(isize) -> f64) -> Option<&Spins> {
        let (leader, &most) = overlaps.iter().enumerate().max_by_key(|&(_, overlap)| overlap)?;
        let others = overlaps[..leader].iter().chain(&overlaps[leader + 1..]);
        let against: f64 = others.map(|overlap| slope(overlap + 1)).sum();
        (slope(most - 1) > against).then(|| &self.patterns[leader])
    }
}

/// The tensor `patterns` (a row for each), and the settings `degree`, `binary` and `max_steps`.
impl<T: Real> Persist for DenseMemory<T> {
    const KIND: &'static str = "dense-memory";

    fn write(&self, record: &mut Record) -> Result<()> {
        let values = (0..self.len()).filter_map(|index| self.pattern(index)).flatten().collect();
        record.put_tensor::<T>("patterns", &[self.len(), self.inputs()], values);
        record.put("degree", self.settings.degree);
        record.put("binary", self.settings.coding == Coding::Binary);
        record.put("max_steps", self.settings.max_steps);
        Ok(())
    }

    fn read(record: &mut Record) -> Result<Self> {
        let ([count, neurons], values) = record.take_tensor::<T, 2>("patterns")?;
        let coding = Coding::binary_if(record.take("binary")?);
        let settings = DenseMemoryBuilder { coding, ..Self::builder(neurons) };
        let settings = settings.degree(record.take("degree")?).max_steps(record.take("max_steps")?);
        let mut memory = settings.build()?;
        if count > 0 {
            memory.add(&Batch::from_vec(values, neurons)?)?;
        }
        Ok(memory)
    }
}
