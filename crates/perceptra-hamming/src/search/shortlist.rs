//! Keeping the best codes that a scan comes across.

use alloc::vec::Vec;

/// A stored code, and how far it is from a probe. Nearer sorts first, and then the lower index.
///
/// ```
/// use perceptra_hamming::Neighbor;
///
/// assert!(Neighbor { distance: 1, index: 9 } < Neighbor { distance: 2, index: 0 });
/// ```
#[doc(alias = "Neighbour")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Neighbor {
    /// How many bits differ.
    pub distance: usize,
    /// The code's place in the order of adding, from 0.
    pub index: usize,
}

/// Which codes a search is after.
#[derive(Clone, Copy, Debug)]
pub(super) enum Wanted {
    /// This many of the nearest.
    Nearest(usize),
    /// All that share the least distance.
    Tied,
    /// All up to `radius` away. Past `room` of them, they are only counted.
    Within { radius: usize, room: usize },
}

/// The candidates for one probe. Codes must be offered in the order of their indices.
#[derive(Clone, Debug)]
pub(super) struct Shortlist {
    wanted: Wanted,
    kept: Vec<Neighbor>,
    /// Only a code nearer than this is worth offering.
    pub(super) bound: u32,
    /// How many codes were wanted but found no room.
    pub(super) dropped: usize,
}

impl Shortlist {
    pub(super) fn new(wanted: Wanted) -> Self {
        let bound = match wanted {
            Wanted::Nearest(0) => 0,
            Wanted::Within { radius, .. } => radius.saturating_add(1),
            _ => usize::MAX,
        };
        Self { wanted, kept: Vec::new(), bound: bound.try_into().unwrap_or(u32::MAX), dropped: 0 }
    }

    pub(super) fn len(&self) -> usize {
        self.kept.len()
    }

    /// Takes a code that is nearer than the bound.
    pub(super) fn offer(&mut self, code: Neighbor) {
        match self.wanted {
            Wanted::Nearest(count) => {
                // Culling only when the list has doubled costs constant time for each code.
                self.kept.push(code);
                if self.kept.len() >= 2 * count - 1 {
                    self.bound = self.kept.select_nth_unstable(count - 1).1.distance as u32;
                    self.kept.truncate(count);
                }
            }
            Wanted::Tied => {
                if self.kept.first().is_some_and(|best| code.distance < best.distance) {
                    self.kept.clear();
                }
                self.kept.push(code);
                self.bound = code.distance as u32 + 1;
            }
            Wanted::Within { room, .. } if self.kept.len() < room => self.kept.push(code),
            Wanted::Within { .. } => self.dropped += 1,
        }
    }

    /// Adds the candidates from a later part of the table.
    pub(super) fn merge(&mut self, later: Self) {
        self.dropped += later.dropped;
        match self.wanted {
            Wanted::Tied if later.bound < self.bound => *self = later,
            Wanted::Tied if later.bound > self.bound => {}
            _ => self.kept.extend(later.kept),
        }
    }

    /// The wanted codes, nearest first.
    pub(super) fn finish(mut self) -> Vec<Neighbor> {
        self.kept.sort_unstable();
        if let Wanted::Nearest(count) = self.wanted {
            self.kept.truncate(count);
        }
        self.kept
    }
}
