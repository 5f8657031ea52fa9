//! Minimising a quadratic energy by Hopfield dynamics with noise that fades.

mod minima;
mod network;
mod problems;
mod schedule;
mod terms;

use alloc::vec::Vec;

use perceptra_core::nalgebra::ComplexField;
use perceptra_core::random::{self, Generator, Rng};
use perceptra_core::{Result, StopReason, check, parallel};

use minima::Minima;
use network::{Lanes, Network, Noise, REPLICAS, descend, noise, sweep_at};
pub use problems::{Ising, MaxCut, Problem, Qubo};

/// The most sweeps of a descent. A few nearly always do, but contrived weights take
/// exponentially many.
const MAX_DESCENT: usize = 1000;

/// A restart often passes over a deeper valley than the one that it freezes in, so after this many
/// sweeps it looks at the bottom of the one that it is in.
const SAMPLE_EVERY: usize = 64;

/// Solves a [`Problem`] by simulated annealing of its Hopfield network.
///
/// Each restart begins at random, and sweeps over the neurons while the temperature falls. Now and
/// then, and at the end, a copy of it descends until no single flip helps. The answer is the best
/// of those: usually optimal for small problems and close for large ones, but never proved so.
///
/// ```
/// use perceptra_hopfield::{Annealer, MaxCut};
///
/// let ring = MaxCut::from_edges(20, (0..20).map(|node| (node, (node + 1) % 20, 1.0)))?;
/// let solution = Annealer::new().restarts(64).sweeps(500).seed(7).solve(&ring)?;
/// assert_eq!(solution.value, 20.0);
/// # Ok::<(), perceptra_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
#[doc(alias = "simulated annealing", alias = "Boltzmann")]
pub struct Annealer {
    restarts: usize,
    sweeps: usize,
    temperatures: Option<[f64; 2]>,
    seed: u64,
}

/// The best state that an [`Annealer`] found.
///
/// ```
/// use perceptra_hopfield::{Annealer, Qubo};
///
/// let solution = Annealer::new().restarts(3).solve(&Qubo::from_entries(1, [(0, 0, -1)])?)?;
/// assert_eq!((solution.state, solution.restart_values), (vec![true], vec![-1.0; 3]));
/// # Ok::<(), perceptra_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Annealed<V> {
    /// The variables: spins, bits or the side of each node.
    pub state: Vec<V>,
    /// Its energy, or the weight of its cut.
    pub value: f64,
    /// The value that each restart reached. If few match the best, more sweeps may beat it.
    pub restart_values: Vec<f64>,
    /// The first and the last temperature, in the units of the value.
    pub temperatures: [f64; 2],
    /// `Converged` if no single flip improves the state; `BudgetSpent` if a descent may have been cut off.
    pub stop: StopReason,
}

impl Default for Annealer {
    fn default() -> Self {
        Self { restarts: 32, sweeps: 1000, temperatures: None, seed: 0 }
    }
}

impl Annealer {
    /// 32 restarts of 1,000 sweeps, at temperatures measured from the problem.
    pub fn new() -> Self {
        Self::default()
    }

    /// The number of independent runs. They go 16 at a time, in the lanes of a vector, so fewer
    /// than 16 are no faster.
    pub fn restarts(self, restarts: usize) -> Self {
        Self { restarts, ..self }
    }

    /// How many times a restart visits every neuron while it cools, up to 2³⁰.
    pub fn sweeps(self, sweeps: usize) -> Self {
        Self { sweeps, ..self }
    }

    /// Cools geometrically from `hot` to `cold`, in the units of the problem's value.
    pub fn temperatures(self, hot: f64, cold: f64) -> Self {
        Self { temperatures: Some([hot, cold]), ..self }
    }

    /// The seed of the starting states and the noise.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Looks for the lowest energy, or the heaviest cut.
    #[doc(alias = "minimise", alias = "minimize", alias = "sample")]
    pub fn solve<P: Problem>(&self, problem: &P) -> Result<Annealed<P::Variable>> {
        check::at_least_one("restarts", self.restarts)?;
        check::budget("sweeps", self.sweeps)?;
        if let Some([hot, cold]) = self.temperatures {
            check::positive("the hot temperature", hot)?;
            check::setting(
                "the cold temperature",
                cold,
                0.0 < cold && cold <= hot,
                "above 0 and at most the hot one",
            )?;
        }
        let batches = self.restarts.div_ceil(REPLICAS);
        check::fits::<f64>("the restarts", &[batches, 2 * REPLICAS + problem.variables()])?;

        let (network, unit) = Network::new(problem);
        let run = Run::new(self, network, unit);
        let work = run.exact.work().saturating_mul(self.sweeps).saturating_mul(batches);
        let outcomes = parallel::map(batches, work, |batch| {
            let Minima { spins, stop, .. } = run.anneal(batch);
            let up = |replica: usize| spins.iter().map(move |lanes| lanes.0[replica] > 0.0);
            let value = |replica| {
                let up: Vec<bool> = up(replica).collect();
                problem.value_with(|variable| up[variable])
            };
            let values: Vec<f64> =
                (0..REPLICAS.min(self.restarts - batch * REPLICAS)).map(value).collect();
            let state: Vec<bool> = up(best::<P>(&values)).collect();
            (values, state, stop)
        });

        let restart_values: Vec<f64> =
            outcomes.iter().flat_map(|batch| &batch.0).copied().collect();
        let best = best::<P>(&restart_values);
        let (_, state, stop) = &outcomes[best / REPLICAS];
        Ok(Annealed {
            state: state.iter().map(|&up| P::VALUES[usize::from(up)]).collect(),
            value: restart_values[best],
            restart_values,
            temperatures: self.temperatures.unwrap_or(run.temperatures.map(|level| level * unit)),
            stop: *stop,
        })
    }
}

/// Where the first of the best values is.
fn best<P: Problem>(values: &[f64]) -> usize {
    crate::vectors::first_least(values.iter().map(|value| P::SENSE * value))
}

/// What the batches of restarts share. They cool in `f32` for speed, and descend in `f64` so that
/// the answer is a local minimum of the problem as it was given.
struct Run<'a> {
    settings: &'a Annealer,
    exact: Network<f64>,
    fast: Network<f32>,
    rounding: Vec<f64>,
    temperatures: [f64; 2],
    noise: Noise,
}

impl<'a> Run<'a> {
    fn new(settings: &'a Annealer, exact: Network<f64>, unit: f64) -> Self {
        let mut generator = random::seeded(settings.seed);
        let noise = noise(&mut generator);
        let (fast, rounding) = (exact.to_single(), exact.rounding());
        let mut run = Self { settings, exact, fast, rounding, temperatures: [0.0; 2], noise };
        let temperatures = settings.temperatures.map(|given| given.map(|level| level / unit));
        let temperatures = temperatures.unwrap_or_else(|| {
            let (minima, _) = run.descend(&run.random_spins(&mut generator));
            schedule::temperatures(&run.exact, &minima, &run.rounding)
        });
        // Beyond these, `f32` tells no temperature from another.
        run.temperatures = temperatures.map(|level| level.clamp(1e-30, 1e30));
        run
    }

    fn random_spins(&self, generator: &mut Generator) -> Vec<Lanes<f32>> {
        let spins = |bits: u32| core::array::from_fn(|lane| [-1.0, 1.0][bits as usize >> lane & 1]);
        (0..self.exact.neurons()).map(|_| Lanes(spins(generator.next_u32()))).collect()
    }

    fn anneal(&self, batch: usize) -> Minima {
        let (&Annealer { sweeps, seed, .. }, [hot, cold]) = (self.settings, self.temperatures);
        let mut generator = random::stream(seed, batch as u64);
        let mut spins = self.random_spins(&mut generator);
        let cooling = ComplexField::powf(cold / hot, 1.0 / sweeps as f64);
        let mut temperature = hot;
        let mut best = Minima::none();
        for sweep in 1..=sweeps {
            temperature *= cooling;
            sweep_at(&self.fast, &mut spins, temperature as f32, &self.noise, &mut generator);
            if sweep == sweeps || sweep % SAMPLE_EVERY.max(sweeps / 100) == 0 {
                let (minima, stop) = self.descend(&spins);
                best.keep_lower(&self.exact, minima, stop);
            }
        }
        best
    }

    fn descend(&self, spins: &[Lanes<f32>]) -> (Vec<Lanes<f64>>, StopReason) {
        let mut spins: Vec<_> = spins.iter().map(Lanes::cast).collect();
        let restless = (0..MAX_DESCENT).all(|_| descend(&self.exact, &mut spins, &self.rounding));
        (spins, if restless { StopReason::BudgetSpent } else { StopReason::Converged })
    }
}
