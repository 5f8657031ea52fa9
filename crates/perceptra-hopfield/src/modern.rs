//! The modern Hopfield network (Ramsauer et al., 2020).

use alloc::vec;
use alloc::vec::Vec;
use core::marker::PhantomData;

use perceptra_core::nalgebra::ComplexField;
use perceptra_core::{
    Batch, Error, IntoBatch, Persist, Real, Record, Result, Settled, StopReason, check, math,
    parallel, settle,
};

use crate::recall::recall_each;
use crate::vectors::{first_least, squared_distances, weighted_mean};
use crate::{Reached, Recall, StorageReport};

/// A state is a pattern if it lies within a hundredth of the way to the next pattern. This is the
/// square of that.
const ARRIVED: f64 = 1e-4;

/// A memory for any number of real-valued patterns: a step replaces the state `ξ` by the mean of
/// the patterns `x`, weighted by `softmax(-β |x - ξ|² / 2)`.
///
/// For patterns of equal length that is attention, `Xᵀ softmax(β X ξ)`. For others it keeps a long
/// pattern from swallowing a short one.
///
/// ```
/// use perceptra_hopfield::{ModernHopfield, Reached};
///
/// let (memory, _) = ModernHopfield::builder(2).fit(&[[0.5, 1.0], [2.0, 4.0], [3.0, -1.0]])?;
/// assert_eq!(memory.recall(&[0.7, 1.3])?.reached, Reached::Pattern(0));
/// assert_eq!(memory.complete(&[None, Some(-0.8)])?.state, [3.0, -1.0]);
/// # Ok::<(), perceptra_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[doc(alias = "attention", alias = "softmax memory")]
pub struct ModernHopfield<T> {
    settings: ModernHopfieldBuilder<T>,
    /// One after another.
    patterns: Vec<T>,
    /// Each pattern's squared distance from the nearest that differs from it.
    gaps: Vec<T>,
}

/// The settings of a [`ModernHopfield`] network.
///
/// ```
/// use perceptra_hopfield::ModernHopfield;
///
/// // A low β merges patterns that lie close together.
/// let (_, report) = ModernHopfield::builder(1).beta(1.0).fit(&[[0.0], [0.5], [9.0]])?;
/// assert_eq!(report.unstable, [0, 1]);
/// # Ok::<(), perceptra_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct ModernHopfieldBuilder<T> {
    width: usize,
    beta: Option<f64>,
    max_steps: usize,
    float: PhantomData<T>,
}

impl<T: Real> ModernHopfieldBuilder<T> {
    /// The sharpness `β`. By default it follows the patterns, high enough to keep the closest two
    /// apart.
    pub fn beta(self, beta: f64) -> Self {
        Self { beta: Some(beta), ..self }
    }

    /// The most steps that a recall takes; by default, 1,000.
    pub fn max_steps(self, max_steps: usize) -> Self {
        Self { max_steps, ..self }
    }

    /// An empty memory.
    pub fn build(self) -> Result<ModernHopfield<T>> {
        check::at_least_one("the number of values in a pattern", self.width)?;
        check::at_least_one("max_steps", self.max_steps)?;
        self.beta.map_or(Ok(()), |beta| check::positive("beta", beta))?;
        Ok(ModernHopfield { settings: self, patterns: Vec::new(), gaps: Vec::new() })
    }

    /// A memory that holds these patterns.
    pub fn fit<'a>(
        self,
        patterns: impl IntoBatch<'a, T>,
    ) -> Result<(ModernHopfield<T>, StorageReport)> {
        let mut memory = self.build()?;
        memory.store(patterns).map(|report| (memory, report))
    }
}

impl<T: Real> ModernHopfield<T> {
    /// Starts on a memory for patterns of this many values.
    pub fn builder(width: usize) -> ModernHopfieldBuilder<T> {
        ModernHopfieldBuilder { width, beta: None, max_steps: 1000, float: PhantomData }
    }

    /// Adds patterns to those already held, and tests them all.
    pub fn store<'a>(&mut self, patterns: impl IntoBatch<'a, T>) -> Result<StorageReport> {
        self.add(&patterns.into_batch()?)?;
        let safe_gap = self.separation() / self.beta();
        let unsure: Vec<_> =
            (0..self.len()).filter(|&i| self.gaps[i].as_f64() < safe_gap).collect();
        let work = self.patterns.len().saturating_mul(unsure.len());
        let leaves = parallel::map(unsure.len(), work, |index| {
            let pattern = self.row(unsure[index]);
            let returns =
                |reached| matches!(reached, Reached::Pattern(at) if self.row(at) == pattern);
            !self.recall(pattern).is_ok_and(|recall| returns(recall.reached))
        });
        let unstable = unsure.into_iter().zip(leaves).filter(|&(_, leaves)| leaves);
        Ok(StorageReport { unstable: unstable.map(|(index, _)| index).collect() })
    }

    /// Runs the network from `probe`. A blend of several patterns is [`Reached::Spurious`].
    #[doc(alias = "predict")]
    pub fn recall(&self, probe: &[T]) -> Result<Recall<T>> {
        Ok(self.run(self.distances(probe)?, probe.to_vec()))
    }

    /// [`recall`](Self::recall) for each probe.
    pub fn recall_batch<'a>(&self, probes: impl IntoBatch<'a, T>) -> Result<Vec<Recall<T>>> {
        let (probes, work) = (probes.into_batch()?, self.patterns.len());
        recall_each(&probes, self.inputs(), work, |probe| self.recall(probe))
    }

    /// [`recall`](Self::recall) from a probe with unknown values, which the first step leaves out
    /// of its distances.
    pub fn complete(&self, probe: &[Option<T>]) -> Result<Recall<T>> {
        let filled: Vec<T> = probe.iter().map(|value| value.unwrap_or_default()).collect();
        self.check_probe(&filled)?;
        let square = |(&x, value): (&T, &Option<T>)| value.map_or(T::ZERO, |y| (x - y) * (x - y));
        let distance = |row: &[T]| row.iter().zip(probe).map(square).fold(T::ZERO, |a, b| a + b);
        let distances = self.patterns.chunks_exact(self.inputs()).map(distance).collect();
        // No step can land on this state, so the first is never mistaken for rest.
        Ok(self.run(distances, vec![T::MAX; probe.len()]))
    }

    /// `-ln Σ exp(-β |x - ξ|² / 2) / β`, which no step raises.
    pub fn energy(&self, state: &[T]) -> Result<f64> {
        let mut weights = self.distances(state)?;
        let least = weights[first_least(&weights)].as_f64();
        let energy = least / 2.0 - ComplexField::ln(self.weigh(&mut weights)) / self.beta();
        check::finite("the energy", &[energy]).map(|()| energy)
    }

    /// The sharpness `β` in use.
    pub fn beta(&self) -> f64 {
        self.settings.beta.unwrap_or_else(|| {
            let closest = self.gaps.iter().fold(T::INFINITY, |least, &gap| least.min(gap));
            // Twice what is needed, so that no pattern is on the edge.
            if closest.is_finite() { 2.0 * self.separation() / closest.as_f64() } else { 1.0 }
        })
    }

    /// The number of values in a pattern.
    pub fn inputs(&self) -> usize {
        self.settings.width
    }

    /// The number of patterns stored.
    pub fn len(&self) -> usize {
        self.gaps.len()
    }

    /// Whether nothing is stored.
    pub fn is_empty(&self) -> bool {
        self.gaps.is_empty()
    }

    /// A stored pattern, if there are that many.
    pub fn pattern(&self, index: usize) -> Option<Vec<T>> {
        (index < self.len()).then(|| self.row(index).to_vec())
    }

    fn row(&self, index: usize) -> &[T] {
        &self.patterns[index * self.inputs()..][..self.inputs()]
    }

    /// The product of `β` and a pattern's gap at which all the others together weigh nothing.
    fn separation(&self) -> f64 {
        2.0 * ComplexField::ln(self.len() as f64 / T::EPSILON.as_f64())
    }

    fn add(&mut self, added: &Batch<'_, T>) -> Result<()> {
        let width = self.inputs();
        added.check("the patterns", width)?;
        self.check_range("the patterns", added.as_flat())?;
        check::fits::<T>("the patterns", &[self.len() + added.len(), width])?;
        let (mut patterns, mut gaps) = (self.patterns.clone(), self.gaps.clone());
        for pattern in added {
            let mut own_gap = T::INFINITY;
            for (index, distance) in squared_distances(&patterns, pattern).into_iter().enumerate() {
                if distance > T::MIN_POSITIVE / T::EPSILON {
                    (own_gap, gaps[index]) = (own_gap.min(distance), gaps[index].min(distance));
                } else if patterns[index * width..][..width] != *pattern {
                    return Err(Error::invalid(
                        "two patterns differ too little to measure; scale them up",
                    ));
                }
            }
            patterns.extend_from_slice(pattern);
            gaps.push(own_gap);
        }
        (self.patterns, self.gaps) = (patterns, gaps);
        Ok(())
    }

    fn check_range(&self, what: &'static str, values: &[T]) -> Result<()> {
        let limit = (T::MAX / T::of(8.0 * self.inputs() as f64)).sqrt();
        values.iter().position(|value| value.abs() > limit).map_or(Ok(()), |index| {
            let (value, expected) = (values[index].as_f64(), "small enough to square");
            Err(Error::InvalidValue { what, index, value, expected })
        })
    }

    fn check_probe(&self, probe: &[T]) -> Result<()> {
        check::not_empty("the memory", self.len())?;
        check::size("values in the probe", self.inputs(), probe.len())?;
        check::finite("the probe", probe)?;
        self.check_range("the probe", probe)
    }

    fn distances(&self, probe: &[T]) -> Result<Vec<T>> {
        self.check_probe(probe).map(|()| squared_distances(&self.patterns, probe))
    }

    /// Turns squared distances into weights, the largest of them 1, and returns their sum.
    fn weigh(&self, distances: &mut [T]) -> f64 {
        let (least, rate) =
            (distances[first_least(&*distances)], T::of(self.beta() / 2.0).min(T::MAX));
        distances.iter_mut().for_each(|distance| *distance = (least - *distance) * rate);
        math::exp(distances);
        distances.iter().map(|weight| weight.as_f64()).sum()
    }

    fn run(&self, mut distances: Vec<T>, mut state: Vec<T>) -> Recall<T> {
        let Settled { mut stop, steps } = settle(&mut state, self.settings.max_steps, |state| {
            let nearest = self.row(first_least(&distances));
            let total = T::of(self.weigh(&mut distances));
            distances.iter_mut().for_each(|weight| *weight /= total);
            let next = weighted_mean(&self.patterns, &distances, nearest);
            distances = squared_distances(&self.patterns, &next);
            let moves = |(&next, &now): (&T, &T)| (next - now).abs() > T::EPSILON * now.abs();
            let moved = next.iter().zip(&*state).any(moves);
            *state = next;
            moved
        });
        // The energy never rises, so a cycle is only rounding about a fixed point.
        if matches!(stop, StopReason::Cycle { .. }) {
            stop = StopReason::Converged;
        }
        let nearest = first_least(&distances);
        let arrived = distances[nearest] <= T::of(ARRIVED) * self.gaps[nearest];
        let at_rest = if arrived { Reached::Pattern(nearest) } else { Reached::Spurious };
        Recall { state, reached: Reached::after(stop, at_rest), nearest, steps, stop }
    }
}

/// The tensor `patterns` (a row for each), the setting `max_steps` and, if it was set, `beta`.
impl<T: Real> Persist for ModernHopfield<T> {
    const KIND: &'static str = "modern-hopfield";

    fn write(&self, record: &mut Record) -> Result<()> {
        record.put_tensor("patterns", &[self.len(), self.inputs()], self.patterns.clone());
        record.put("max_steps", self.settings.max_steps);
        if let Some(beta) = self.settings.beta {
            record.put("beta", beta);
        }
        Ok(())
    }

    fn read(record: &mut Record) -> Result<Self> {
        let ([count, width], values) = record.take_tensor::<T, 2>("patterns")?;
        let beta = record.take_optional("beta")?;
        let settings = ModernHopfieldBuilder { beta, ..Self::builder(width) };
        let mut memory = settings.max_steps(record.take("max_steps")?).build()?;
        if count > 0 {
            memory.add(&Batch::from_vec(values, width)?)?;
        }
        Ok(memory)
    }
}
