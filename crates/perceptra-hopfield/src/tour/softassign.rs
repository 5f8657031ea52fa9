//! The update that keeps every position's and every city's probabilities adding up to one.
//!
//! Hopfield and Tank enforced that by penalties, which the network could trade against length.
//! Softassign (Gold and Rangarajan) rescales rows and columns in turn instead.

use alloc::vec;
use alloc::vec::Vec;

use perceptra_core::grid::Grid;
use perceptra_core::kernel;
use perceptra_core::simd::{self, math, prelude::*};

/// Rescaling stops when every city's total is this close to one.
const BALANCED: f32 = 0.02;

/// Or after this many rounds; the prices carry the work over to the next step.
const ROUNDS: usize = 30;

/// No weight falls below e to this power, so no total is zero and no product subnormal.
const LOWEST_EXPONENT: f32 = -30.0;

/// Smaller probabilities become zero, which the matrix product skips.
const NEGLIGIBLE: f32 = 1e-6;

/// What softassign keeps for each city, padded like the rows of a grid.
pub(super) struct Softassign {
    couplings: Vec<f32>,
    /// Rises while a city is wanted at too many positions. Infinite in the padding.
    prices: Vec<f32>,
    scales: Vec<f32>,
    totals: Vec<f32>,
}

impl Softassign {
    pub(super) fn new(mut couplings: Vec<f32>) -> Self {
        let stride = Grid::<f32>::stride_for(couplings.len());
        let mut prices = vec![0.0; couplings.len()];
        prices.resize(stride, f32::INFINITY);
        couplings.resize(stride, 0.0);
        Self { couplings, prices, scales: vec![0.0; stride], totals: vec![0.0; stride] }
    }

    /// Turns the length of road that each neuron would bring into its probability.
    pub(super) fn apply(&mut self, lengths: &mut Grid<f32>, state: &Grid<f32>, temperature: f32) {
        softassign(self, lengths, state, temperature);
    }

    #[inline(always)]
    fn weigh<S: Simd>(&self, simd: S, row: &mut [f32], state: &[f32], temperature: f32) {
        let mut least = splat(simd, f32::INFINITY);
        for index in 0..row.len() / lanes::<f32, S>() {
            let excitation = load(simd, &self.couplings, index) * load(simd, state, index);
            let cost = load(simd, row, index) + load(simd, &self.prices, index) - excitation;
            least = least.min(cost);
            store(cost, row, index);
        }
        let (least, rate) = (least.reduce_min(), -1.0 / temperature);
        simd::map(
            simd,
            row,
            #[inline(always)]
            |cost| math::exp_of_negative(((cost - least) * rate).max(LOWEST_EXPONENT)),
        );
    }

    /// Finds a scale for each city such that, once each row is made to add up to one, so does each
    /// column (Sinkhorn's iteration).
    #[inline(always)]
    fn balance<S: Simd>(&mut self, simd: S, weights: &Grid<f32>) {
        let cities = weights.columns();
        self.scales[..cities].fill(1.0);
        for _ in 0..ROUNDS {
            self.totals.fill(0.0);
            for row in weights.padded().chunks_exact(weights.stride()) {
                let share = 1.0 / simd::dot(simd, row, &self.scales);
                simd::add_scaled(simd, &mut self.totals, share, row);
            }
            let mut balanced = true;
            for (scale, total) in self.scales[..cities].iter_mut().zip(&self.totals) {
                balanced &= (*scale * total - 1.0).abs() < BALANCED;
                *scale = (1.0 / total).clamp(1e-15, 1e15);
            }
            if balanced {
                break;
            }
        }
    }
}

kernel! {
    fn softassign(
        cities: &mut Softassign,
        values: &mut Grid<f32>,
        state: &Grid<f32>,
        temperature: f32,
    ) = |token| {
        let (count, stride) = (values.columns(), values.stride());
        let states = state.padded().chunks_exact(stride);
        for (row, state) in values.padded_mut().chunks_exact_mut(stride).zip(states) {
            cities.weigh(token, row, state, temperature);
        }
        cities.balance(token, values);
        for row in values.padded_mut().chunks_exact_mut(stride) {
            let share = 1.0 / simd::dot(token, row, &cities.scales);
            row.iter_mut().zip(&cities.scales).for_each(|(weight, scale)| *weight *= scale * share);
        }
        perceptra_core::math::ln(&mut cities.scales[..count]);
        simd::add_scaled(token, &mut cities.prices[..count], -temperature, &cities.scales[..count]);
    }
}

kernel! {
    /// Moves the padded `state` halfway to `next`, since a whole step would make it oscillate.
    /// Returns how far it moved.
    pub(super) fn move_halfway(state: &mut [f32], next: &[f32]) -> f32 =
        |simd| move_halfway_with(simd, state, next)
}

#[inline(always)]
fn move_halfway_with<S: Simd>(simd: S, state: &mut [f32], next: &[f32]) -> f32 {
    let zero = splat(simd, 0.0_f32);
    let mut distance = zero;
    for index in 0..state.len() / lanes::<f32, S>() {
        let now = load(simd, state, index);
        let middle = (now + load(simd, next, index)) * 0.5;
        distance += (middle - now).abs();
        store(middle.simd_lt(NEGLIGIBLE).select(zero, middle), state, index);
    }
    distance.reduce_sum()
}
