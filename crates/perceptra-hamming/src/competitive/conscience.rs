//! The bias that lets a unit win although it is far from every sample.

use alloc::vec;
use alloc::vec::Vec;

use perceptra_core::{Real, Record, Result, check};

use crate::winner::lowest;

/// The fewest wins that a unit with a fair share remembers.
const MEMORY: f64 = 50.0;

/// The most steps that are remembered. Any more, and `f32` would round the fading away.
const LONGEST: usize = 1 << 20;

/// What is left of a win that counts as forgotten. Any more, and the unit of a small cluster
/// would leap away in a chance gap between its samples.
const FORGOTTEN: f64 = 0.05;

/// Each unit's recent share of the wins, and the favour shown to those with too few.
///
/// The squared distance of a unit whose share is below the floor is scaled by `share / floor`.
/// A factor, unlike an added bias, suits data of any scale, and it leaves the other units to find
/// clusters of unequal size.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Conscience<T> {
    pub(super) floor: f64,
    /// Moving averages, in which 1 is a fair share.
    shares: Vec<T>,
}

impl<T: Real> Conscience<T> {
    pub(super) const DEFAULT_FLOOR: f64 = 0.1;

    pub(super) fn new(units: usize, floor: f64) -> Result<Self> {
        check::setting("conscience", floor, (0.0..=1.0).contains(&floor), "from 0 to 1")?;
        Ok(Self { floor, shares: vec![T::ONE; units] })
    }

    /// Picks the winner and counts its win. Returns it with the rate at which it should learn.
    ///
    /// Wins are remembered for at least the `epoch` steps after which the samples come round again,
    /// so that a unit with any samples of its own does not leap.
    pub(super) fn award(
        &mut self,
        squared_distances: &mut [T],
        rate: f64,
        epoch: usize,
    ) -> (usize, T) {
        if self.floor == 0.0 {
            return (lowest(squared_distances), T::of(rate));
        }
        let floor = T::of(self.floor).max(T::EPSILON);
        let units = self.shares.len() as f64;
        let memory = MEMORY.max(epoch.min(LONGEST) as f64 / units);
        let (scale, fading) = (T::ONE / floor, 1.0 - 1.0 / (memory * units));
        for (distance, share) in squared_distances.iter_mut().zip(&mut self.shares) {
            // A share is cut off before it turns subnormal, and its unit then wins at once.
            *share =
                if *share < T::EPSILON * T::EPSILON { T::ZERO } else { *share * T::of(fading) };
            *distance *= if *share < floor { *share * scale } else { T::ONE };
        }
        let winner = lowest(squared_distances);
        // A unit that has all but forgotten its last win has nothing to lose, and leaps.
        let rate = rate.max(1.0 - memory * self.shares[winner].as_f64() / FORGOTTEN);
        self.shares[winner] += T::of(1.0 / memory);
        (winner, T::of(rate))
    }

    pub(super) fn write(&self, record: &mut Record) {
        record.put("conscience", self.floor);
        record.put_vector("shares", &self.shares);
    }

    pub(super) fn read(record: &mut Record, units: usize) -> Result<Self> {
        let Self { floor, .. } = Self::new(units, record.take("conscience")?)?;
        let shares: Vec<T> = record.take_vector("shares")?;
        check::size("shares", units, shares.len())?;
        shares.iter().try_for_each(|share| check::not_negative("a share", share.as_f64()))?;
        Ok(Self { floor, shares })
    }
}
