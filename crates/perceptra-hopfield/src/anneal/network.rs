//! A problem as a sparse Hopfield network, and the sweep that updates many copies of it at once.

use alloc::vec;
use alloc::vec::Vec;

use perceptra_core::nalgebra::ComplexField;
use perceptra_core::random::{Generator, Rng, SliceRandom};
use perceptra_core::simd::{MAX_LANES, prelude::*};
use perceptra_core::{Real, kernel};

use super::terms::Quadratic;

/// Restarts that run together, one in each lane. It is the same on every CPU, and so are the
/// random numbers that each restart gets.
pub(super) const REPLICAS: usize = MAX_LANES;

/// One neuron's value in each replica.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
pub(super) struct Lanes<T>(pub(super) [T; REPLICAS]);

impl<T: Real> Lanes<T> {
    pub(super) fn cast<U: Real>(&self) -> Lanes<U> {
        Lanes(self.0.map(|value| U::of(value.as_f64())))
    }
}

/// Flipping the spin `sᵢ` costs `sᵢ (biasᵢ + Σⱼ wᵢⱼ sⱼ)`.
#[derive(Debug)]
pub(super) struct Network<T> {
    /// Where each neuron's links start, and the last one's end.
    starts: Vec<usize>,
    /// A neighbour and the weight from it.
    links: Vec<(u32, T)>,
    bias: Vec<T>,
}

impl Network<f64> {
    /// The network, and the energy that one of its units stands for. No weight exceeds 1 unit.
    pub(super) fn new<P: Quadratic>(problem: &P) -> (Self, f64) {
        let (neurons, terms) = (problem.terms().variables, &problem.terms().list);
        // A power of two, so that dividing by it rounds nothing.
        let largest = terms.iter().fold(f64::MIN_POSITIVE, |most, term| most.max(term.2.abs()));
        let unit = 2.0 * f64::from_bits(largest.to_bits() & f64::INFINITY.to_bits());

        // Each table, written as a polynomial in the spins and differenced.
        let ([[neither, one], [_, both]], [down, up]) = (P::PAIR, P::SINGLE);
        let (coupling, pull) = (one - (neither + both) / 2.0, (neither - both) / 2.0);

        let mut starts = vec![0; neurons + 1];
        for &(i, j, _) in terms.iter().filter(|(i, j, _)| i != j) {
            starts[i + 1] += 1;
            starts[j + 1] += 1;
        }
        (0..neurons).for_each(|neuron| starts[neuron + 1] += starts[neuron]);
        let (mut links, mut bias) = (vec![(0, 0.0); starts[neurons]], vec![0.0; neurons]);
        let mut next = starts.clone();
        for &(i, j, weight) in terms {
            let weight = P::SENSE * weight / unit;
            if i == j {
                bias[i] += weight * (down - up);
                continue;
            }
            for (from, to) in [(i, j), (j, i)] {
                links[next[to]] = (from as u32, weight * coupling);
                next[to] += 1;
                bias[to] += weight * pull;
            }
        }
        (Self { starts, links, bias }, unit)
    }

    /// A copy that sweeps twice as fast.
    pub(super) fn to_single(&self) -> Network<f32> {
        // Subnormal weights would slow every sweep.
        let narrow =
            |weight: f64| Some(weight as f32).filter(|w| w.is_normal()).unwrap_or_default();
        let links = self.links.iter().map(|&(from, weight)| (from, narrow(weight))).collect();
        let bias = self.bias.iter().copied().map(narrow).collect();
        Network { starts: self.starts.clone(), links, bias }
    }

    /// Each replica's energy, up to a constant.
    pub(super) fn energies(&self, spins: &[Lanes<f64>]) -> [f64; REPLICAS] {
        let mut energies = [0.0; REPLICAS];
        for (neuron, bias) in self.bias.iter().enumerate() {
            let costs = flip_costs(self, spins, neuron);
            for replica in 0..REPLICAS {
                energies[replica] -= (costs[replica] + bias * spins[neuron].0[replica]) / 4.0;
            }
        }
        energies
    }

    /// For each neuron, a bound on the rounding in its cost.
    pub(super) fn rounding(&self) -> Vec<f64> {
        let bound = |neuron: usize| {
            let size = self.bias[neuron].abs() + self.strongest_pull(neuron);
            size * self.links_to(neuron).len() as f64 * f64::EPSILON
        };
        (0..self.neurons()).map(bound).collect()
    }

    /// Whether the bias decides the neuron, whatever the others do.
    pub(super) fn is_fixed(&self, neuron: usize) -> bool {
        self.bias[neuron].abs() > self.strongest_pull(neuron)
    }

    fn strongest_pull(&self, neuron: usize) -> f64 {
        self.links_to(neuron).iter().map(|link| link.1.abs()).sum()
    }
}

impl<T: Real> Network<T> {
    pub(super) fn neurons(&self) -> usize {
        self.bias.len()
    }

    /// Roughly the multiply-adds in one sweep.
    pub(super) fn work(&self) -> usize {
        (self.links.len() + 8 * self.neurons()).saturating_mul(4 * REPLICAS)
    }

    #[inline(always)]
    fn links_to(&self, neuron: usize) -> &[(u32, T)] {
        &self.links[self.starts[neuron]..self.starts[neuron + 1]]
    }

    /// What flipping `neuron` would cost in each replica. Lanes past the vectors needed are unused.
    #[inline(always)]
    fn costs<S: Simd>(&self, simd: S, spins: &[Lanes<T>], neuron: usize) -> [Vector<T, S>; 8] {
        let vectors = REPLICAS / lanes::<T, S>();
        // Links take turns among separate sums, which hides the latency of the multiply-add.
        let turns = (4 / vectors).max(1);
        let mut sums = [splat(simd, T::ZERO); 8];
        let mut rounds = self.links_to(neuron).chunks_exact(turns);
        for round in &mut rounds {
            for turn in 0..turns {
                add_link(simd, &mut sums[turn * vectors..], spins, round[turn]);
            }
        }
        for &link in rounds.remainder() {
            add_link(simd, &mut sums, spins, link);
        }
        for index in 0..vectors {
            let mut field = sums[index] + splat(simd, self.bias[neuron]);
            for turn in 1..turns {
                field += sums[turn * vectors + index];
            }
            sums[index] = field * load(simd, &spins[neuron].0, index);
        }
        sums
    }

    /// Flips each neuron in turn, in the replicas where that costs less than `allowance` gives for
    /// the neuron. Returns whether any flipped.
    #[inline(always)]
    fn sweep<S: Simd>(
        &self,
        simd: S,
        spins: &mut [Lanes<T>],
        mut allowance: impl FnMut(usize) -> [T; REPLICAS],
    ) -> bool {
        let mut flipped = false;
        for neuron in 0..self.neurons() {
            let (costs, allowance) = (self.costs(simd, spins, neuron), allowance(neuron));
            for index in 0..REPLICAS / lanes::<T, S>() {
                let flips = costs[index].simd_lt(load(simd, &allowance, index));
                let spin = load(simd, &spins[neuron].0, index);
                store(flips.select(-spin, spin), &mut spins[neuron].0, index);
                flipped |= flips.any_true();
            }
        }
        flipped
    }
}

/// Adds a neighbour's weighted spins to the first of the `sums`.
#[inline(always)]
fn add_link<S: Simd, T: Real>(
    simd: S,
    sums: &mut [Vector<T, S>],
    spins: &[Lanes<T>],
    (from, weight): (u32, T),
) {
    let (from, weight) = (&spins[from as usize].0, splat(simd, weight));
    for index in 0..REPLICAS / lanes::<T, S>() {
        sums[index] = load(simd, from, index).mul_add(weight, sums[index]);
    }
}

/// Places in the table of noise at which a neuron's draws can start.
const NOISE_STARTS: usize = 4096;

/// A neuron sits out one sweep in this many. Otherwise every free flip is taken, and the flaws in
/// a chain of neurons march in step and never meet.
const REST_EVERY: usize = 16;

/// Exponentially distributed numbers. A neuron takes a run of them from a random place, which is
/// far cheaper than a random number and a logarithm for each replica.
pub(super) type Noise = [f32; NOISE_STARTS + REPLICAS];

pub(super) fn noise(generator: &mut Generator) -> Noise {
    let mut noise: Noise = [f32::NEG_INFINITY; _];
    let count = noise.len() - noise.len() / REST_EVERY;
    for rank in 0..count {
        noise[rank] = -ComplexField::ln((rank as f32 + 0.5) / count as f32);
    }
    noise.shuffle(generator);
    noise
}

kernel! {
    /// A Metropolis sweep: a flip is taken with probability `min(1, exp(-cost / temperature))`.
    pub(super) fn sweep_at(
        network: &Network<f32>,
        spins: &mut [Lanes<f32>],
        temperature: f32,
        noise: &Noise,
        generator: &mut Generator,
    ) = |simd| {
        let mut local = generator.clone();
        network.sweep(simd, spins, #[inline(always)] |_| {
            let draws = &noise[local.next_u64() as usize % NOISE_STARTS..][..REPLICAS];
            let mut allowance = [0.0; REPLICAS];
            for replica in 0..REPLICAS {
                allowance[replica] = temperature * draws[replica];
            }
            allowance
        });
        *generator = local;
    }
}

kernel! {
    /// A sweep of the plain Hopfield rule, which takes only flips that gain more than `rounding`.
    /// Returns whether there were any.
    pub(super) fn descend(
        network: &Network<f64>,
        spins: &mut [Lanes<f64>],
        rounding: &[f64],
    ) -> bool = |simd| {
        network.sweep(simd, spins, #[inline(always)] |neuron| [-rounding[neuron]; REPLICAS])
    }
}

kernel! {
    /// What flipping `neuron` would cost in each replica.
    pub(super) fn flip_costs(
        network: &Network<f64>,
        spins: &[Lanes<f64>],
        neuron: usize,
    ) -> [f64; REPLICAS] = |simd| {
        let (vectors, mut costs) = (network.costs(simd, spins, neuron), [0.0; REPLICAS]);
        for index in 0..REPLICAS / vectors[0].as_slice().len() {
            store(vectors[index], &mut costs, index);
        }
        costs
    }
}
