//! The lowest local minimum that each replica has reached.

use alloc::vec::Vec;

use perceptra_core::StopReason;

use super::network::{Lanes, Network, REPLICAS};

pub(super) struct Minima {
    pub(super) spins: Vec<Lanes<f64>>,
    /// `Converged`, unless a state was kept from a descent that was cut off.
    pub(super) stop: StopReason,
    energies: [f64; REPLICAS],
}

impl Minima {
    pub(super) fn none() -> Self {
        Self { spins: Vec::new(), stop: StopReason::Converged, energies: [f64::INFINITY; REPLICAS] }
    }

    /// Takes each replica of `found` that is lower than the one held.
    pub(super) fn keep_lower(
        &mut self,
        network: &Network<f64>,
        found: Vec<Lanes<f64>>,
        stop: StopReason,
    ) {
        let energies = network.energies(&found);
        let lower: [bool; REPLICAS] = core::array::from_fn(|at| energies[at] < self.energies[at]);
        let take = |held: &mut [f64; REPLICAS], new: &[f64; REPLICAS]| {
            *held = core::array::from_fn(|at| if lower[at] { new[at] } else { held[at] });
        };
        take(&mut self.energies, &energies);
        self.spins.iter_mut().zip(&found).for_each(|(held, new)| take(&mut held.0, &new.0));
        if self.spins.is_empty() {
            self.spins = found;
        }
        if stop != StopReason::Converged && lower.contains(&true) {
            self.stop = stop;
        }
    }
}
