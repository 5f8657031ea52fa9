//! The Hopfield–Tank network, cooled in the mean-field approximation.
//!
//! The neuron `(position, city)` holds the probability that the tour is at that city then.
//! Distances, temperatures and couplings are all in units of the mean distance.

use alloc::vec;
use alloc::vec::Vec;

use perceptra_core::StopReason;
use perceptra_core::grid::Grid;
use perceptra_core::nalgebra::ComplexField;
use perceptra_core::product::{self, Start};
use perceptra_core::random::{self, Generator};

use super::Cities;
use super::scaling::scaled_distances;
use super::softassign::{Softassign, move_halfway};
use crate::vectors::{add_scaled, dot, first_least};

/// A city's spacing is its mean distance from this many of its nearest neighbours.
const NEIGHBOURS: usize = 4;

/// Each neuron excites itself, or it would stay torn between neighbouring cities. Too little and
/// the network oscillates; too much and it decides early and badly. The restarts spread over this
/// range of multiples of the city's spacing.
const COUPLING: [f32; 2] = [1.2, 6.0];

/// They also spread over this range of least couplings, for cities in tight clusters.
const LEAST_COUPLING: [f32; 2] = [0.02, 1.5];

/// Near the temperature below which the tour begins to take shape.
const HOT: f32 = 0.6;

/// Far below the least coupling, so that whatever can be decided has been.
const COLD: f32 = 1e-4;

/// Each stage shakes the neurons by up to this share, since equally good tours pull equally.
const SHAKE: f64 = 0.3;

/// A stage ends when a step moves less probability than this for each position.
const SETTLED: f32 = 5e-4;

/// Or after this many steps.
const STAGE_STEPS: usize = 50;

/// The tour is decided when a position's squared probabilities add up to this, on average.
const DECIDED: f32 = 0.95;

/// The weights of the network.
pub(super) struct Roads {
    /// From the row's city to the column's.
    outward: Grid<f32>,
    /// The transpose, if that differs.
    inward: Option<Grid<f32>>,
    spacings: Vec<f32>,
}

impl Roads {
    pub(super) fn new(cities: &Cities) -> Self {
        let count = cities.len();
        let distances = scaled_distances(cities);
        let mut outward = Grid::allocate(count, count);
        let mut inward = outward.zeros_like();
        for (at, &distance) in distances.iter().enumerate() {
            let (from, to, distance) = (at / count, at % count, distance as f32);
            (outward.row_mut(from)[to], inward.row_mut(to)[from]) = (distance, distance);
        }
        let spacing = |(out, back): (&[f32], &[f32])| {
            let mut sorted: Vec<f32> = out.iter().zip(back).map(|(a, b)| (a + b) / 2.0).collect();
            sorted.sort_by(f32::total_cmp);
            // The first is the city itself.
            sorted.iter().skip(1).take(NEIGHBOURS).sum::<f32>() / NEIGHBOURS as f32
        };
        let spacings = outward.view().iter().zip(inward.view().iter()).map(spacing).collect();
        Self { inward: (inward != outward).then_some(inward), outward, spacings }
    }

    /// One restart, with couplings this `share` of the way through their ranges.
    pub(super) fn anneal(
        &self,
        share: f32,
        cooling: f32,
        generator: &mut Generator,
    ) -> (Vec<usize>, StopReason) {
        let count = self.spacings.len();
        let within = |[low, high]: [f32; 2]| low * ComplexField::powf(high / low, share);
        let coupling = |spacing: &f32| (within(COUPLING) * spacing).max(within(LEAST_COUPLING));
        let mut softassign = Softassign::new(self.spacings.iter().map(coupling).collect());

        let mut state = Grid::allocate(count, count);
        (0..count).for_each(|position| state.row_mut(position).fill(1.0 / count as f32));
        let (mut next, mut scratch) = (state.zeros_like(), state.zeros_like());
        let mut temperature = HOT;
        while temperature > COLD {
            for value in state.padded_mut().iter_mut().filter(|value| **value > 0.0) {
                *value *= random::uniform::<f32>(generator, 1.0 - SHAKE, 1.0 + SHAKE);
            }
            for _ in 0..STAGE_STEPS {
                self.travel(&mut next, &state, &mut scratch);
                softassign.apply(&mut next, &state, temperature);
                if move_halfway(state.padded_mut(), next.padded()) < SETTLED * count as f32 {
                    break;
                }
            }
            if dot(state.padded(), state.padded()) > DECIDED * count as f32 {
                return (read_tour(&state), StopReason::Converged);
            }
            temperature *= cooling;
        }
        (read_tour(&state), StopReason::BudgetSpent)
    }

    /// The expected length of the two roads at each position, if each city were there.
    fn travel(&self, lengths: &mut Grid<f32>, state: &Grid<f32>, beside: &mut Grid<f32>) {
        let count = state.rows();
        let gather = |beside: &mut Grid<f32>, offsets: &[usize]| {
            beside.padded_mut().fill(0.0);
            for position in 0..count {
                for offset in offsets {
                    add_scaled(
                        beside.row_mut(position),
                        1.0,
                        state.row((position + offset) % count),
                    );
                }
            }
        };
        let (before, after) = (count - 1, 1);
        gather(beside, &[before, after][..if self.inward.is_some() { 1 } else { 2 }]);
        product::multiply(lengths.view_mut(), Start::Zero, beside.view(), self.outward.view());
        if let Some(inward) = &self.inward {
            gather(beside, &[after]);
            product::multiply(lengths.view_mut(), Start::Existing, beside.view(), inward.view());
        }
    }
}

/// Gives each position its likeliest city among those left, the surest positions first. So the
/// tour is valid even if the network has not decided.
fn read_tour(state: &Grid<f32>) -> Vec<usize> {
    let sureness: Vec<f32> = state.view().iter().map(|row| dot(row, row)).collect();
    let mut positions: Vec<usize> = (0..state.rows()).collect();
    let (mut left, mut order) = (positions.clone(), vec![0; state.rows()]);
    positions.sort_by(|&a, &b| sureness[b].total_cmp(&sureness[a]));
    for position in positions {
        order[position] =
            left.remove(first_least(left.iter().map(|&city| -state.row(position)[city])));
    }
    order
}
