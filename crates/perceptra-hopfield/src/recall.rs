//! What the associative memories report.

use alloc::vec::Vec;
use core::fmt;

use perceptra_core::{Batch, Real, Result, Settled, StopReason, check, parallel};

use crate::spins::{Spins, overlaps};

/// What a recall reached. Patterns are numbered from 0, in the order in which they were stored.
///
/// ```
/// use perceptra_hopfield::Reached;
///
/// assert_eq!(Reached::Inverse(3).to_string(), "the inverse of pattern 3");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reached {
    /// This stored pattern.
    Pattern(usize),
    /// This stored pattern with every bit flipped.
    Inverse(usize),
    /// A stable state that was never stored.
    Spurious,
    /// States that follow one another for ever.
    Cycle {
        /// Steps in one round of the cycle.
        period: usize,
    },
    /// No rest within the steps allowed.
    StepLimit,
}

impl Reached {
    /// What an iteration reached, given what its last state is if that is at rest.
    pub(crate) fn after(stop: StopReason, at_rest: Self) -> Self {
        match stop {
            StopReason::Converged => at_rest,
            StopReason::Cycle { period } => Self::Cycle { period },
            _ => Self::StepLimit,
        }
    }
}

impl fmt::Display for Reached {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Pattern(index) => write!(f, "pattern {index}"),
            Self::Inverse(index) => write!(f, "the inverse of pattern {index}"),
            Self::Spurious => f.write_str("a spurious state"),
            Self::Cycle { period } => write!(f, "a cycle of {period} steps"),
            Self::StepLimit => f.write_str("the step limit"),
        }
    }
}

/// The result of probing an associative memory.
///
/// ```
/// use perceptra_hopfield::{HopfieldMemory, Reached};
///
/// let (memory, _) = HopfieldMemory::builder(3).fit(&[[1.0, 1.0, 1.0]])?;
/// let recall = memory.recall(&[-1.0, -1.0, 1.0])?;
/// assert_eq!((recall.reached, recall.steps), (Reached::Inverse(0), 1));
/// # Ok::<(), perceptra_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Recall<T> {
    /// The last state. An unknown bit that nothing decides stays unknown.
    pub state: Vec<T>,
    /// What that state is.
    pub reached: Reached,
    /// The stored pattern most like it; the first, if several are.
    pub nearest: usize,
    /// Steps that changed the state.
    pub steps: usize,
    /// Why the network stopped.
    pub stop: StopReason,
}

impl<T> Recall<T> {
    /// The recall that ended at `spins`, which the user sees as `state`.
    pub(crate) fn of_spins(
        state: Vec<T>,
        spins: &Spins,
        patterns: &[Spins],
        Settled { stop, steps }: Settled,
    ) -> Self {
        let (overlaps, whole) = (overlaps(patterns, spins), state.len() as isize);
        let first_with = |wanted| overlaps.iter().position(|&overlap| overlap == wanted);
        let inverse = || first_with(-whole).map_or(Reached::Spurious, Reached::Inverse);
        let reached =
            Reached::after(stop, first_with(whole).map_or_else(inverse, Reached::Pattern));
        let nearest = overlaps.iter().max().and_then(|&most| first_with(most)).unwrap_or_default();
        Self { state, reached, nearest, steps, stop }
    }
}

/// What storing found by testing every pattern that the memory holds, old and new.
///
/// ```
/// use perceptra_hopfield::{HopfieldMemory, StorageRule};
///
/// let alike = [[1.0, 1.0, 1.0, 1.0, 1.0], [1.0, 1.0, 1.0, 1.0, -1.0], [1.0, 1.0, 1.0, -1.0, 1.0]];
/// let (_, report) = HopfieldMemory::builder(5).rule(StorageRule::Hebb).fit(&alike)?;
/// assert_eq!(report.unstable, [1, 2]);
/// # Ok::<(), perceptra_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct StorageReport {
    /// The patterns that the network leaves when it is given them as probes.
    pub unstable: Vec<usize>,
}

/// Recalls from each probe, on several threads if `work_each` multiply-adds make that worthwhile.
pub(crate) fn recall_each<T: Real>(
    probes: &Batch<'_, T>,
    neurons: usize,
    work_each: usize,
    recall: impl Fn(&[T]) -> Result<Recall<T>> + Sync,
) -> Result<Vec<Recall<T>>> {
    check::size("values in a probe", neurons, probes.width())?;
    probes.check_finite("the probes")?;
    check::fits::<Recall<T>>("the recalls", &[probes.len()])?;
    let work = work_each.saturating_mul(probes.len());
    parallel::map(probes.len(), work, |index| recall(&probes[index])).into_iter().collect()
}

/// The probe, with room after it for the states of this many steps.
pub(crate) fn start_trace<T: Real>(probe: &[T], steps: usize) -> Result<Vec<T>> {
    let mut states = Vec::with_capacity(check::fits::<T>("the trace", &[steps + 1, probe.len()])?);
    states.extend_from_slice(probe);
    Ok(states)
}
