use std::fmt::Debug;

use approx::assert_relative_eq;
use perceptra_core::random::{self, RngExt};
use perceptra_core::{StopReason, simd};
use perceptra_hopfield::{Annealer, Ising, MaxCut, Problem, Qubo};

use crate::assert_round_trip;

/// Checks the annealer, and the problem's own idea of its value, against every state.
fn assert_optimal<P: Problem<Variable: Debug>>(
    problem: &P,
    sense: f64,
    value: impl Fn(&[f64]) -> f64,
) {
    let count = problem.variables();
    let state =
        |code: usize| (0..count).map(|bit| P::VALUES[code >> bit & 1].into()).collect::<Vec<_>>();
    let best =
        (0..1 << count).map(|code| sense * value(&state(code))).fold(f64::INFINITY, f64::min);
    simd::at_every_level(|| {
        let solution = Annealer::new().sweeps(100).solve(problem).unwrap();
        let numbers: Vec<f64> = solution.state.iter().map(|&variable| variable.into()).collect();
        assert_relative_eq!(solution.value, sense * best, epsilon = 0.0, max_relative = 1e-12);
        assert_relative_eq!(solution.value, value(&numbers), epsilon = 0.0, max_relative = 1e-12);
        assert_eq!(problem.value(&solution.state).unwrap(), solution.value);
        assert_eq!(solution.stop, StopReason::Converged);
    });
}

#[test]
fn small_problems_of_any_scale_reach_the_enumerated_optimum() {
    for seed in 0..24 {
        let mut generator = random::seeded(seed);
        let (count, scale) = (1 + seed as usize / 2, [1.0, 1e-200, 1e200][seed as usize % 3]);
        let fields: Vec<f64> =
            (0..count).map(|_| random::normal::<f64>(&mut generator) * scale).collect();
        // Pairs come either way round, and some twice.
        let mut term = |_| {
            let [i, j] = [(); 2].map(|()| generator.random_range(0..count));
            (i, j, random::normal::<f64>(&mut generator) * scale)
        };
        let terms: Vec<_> = (0..4 * count).map(&mut term).collect();
        let pairs: Vec<_> = terms.iter().copied().filter(|(i, j, _)| i != j).collect();

        let qubo = Qubo::from_entries(count, terms.clone()).unwrap();
        assert_optimal(&qubo, 1.0, |x| terms.iter().map(|&(i, j, q)| q * x[i] * x[j]).sum());
        let cut = MaxCut::from_edges(count, terms.clone()).unwrap();
        assert_optimal(&cut, -1.0, |x| {
            terms.iter().map(|&(i, j, w)| w * (x[i] - x[j]).abs()).sum()
        });
        let ising = Ising::from_couplings(&fields, pairs.clone()).unwrap();
        assert_optimal(&ising, 1.0, |s| {
            let linear: f64 = fields.iter().zip(s).map(|(h, s)| h * s).sum();
            linear + pairs.iter().map(|&(i, j, w)| w * s[i] * s[j]).sum::<f64>()
        });
        assert_round_trip(&qubo);
        assert_round_trip(&cut);
        assert_round_trip(&ising);
    }
}

#[test]
fn both_halves_of_a_matrix_count() {
    let matrix = [[0.0, 2.0], [3.0, 0.0]];
    assert_eq!(Qubo::from_matrix(&matrix).unwrap().value(&[true, true]).unwrap(), 5.0);
    assert_eq!(Ising::from_matrix(&[1.0, 0.0], &matrix).unwrap().value(&[1, -1]).unwrap(), -4.0);
    assert!(Ising::from_matrix(&[0.0], &[[1.0]]).unwrap_err().to_string().contains("itself"));
}

/// A torus whose couplings all agree with one hidden state.
fn planted(side: usize) -> (Ising, f64) {
    let hidden = &crate::random_patterns::<f64>(&mut random::seeded(1), 1, side * side)[0];
    let neighbours =
        |i: usize| [(i, (i + side) % (side * side)), (i, i / side * side + (i + 1) % side)];
    let couplings =
        (0..side * side).flat_map(neighbours).map(|(i, j)| (i, j, -hidden[i] * hidden[j]));
    let problem = Ising::from_couplings(&vec![0.0; side * side], couplings).unwrap();
    (problem, -2.0 * (side * side) as f64)
}

#[test]
fn cooling_finds_a_planted_state_that_descent_misses() {
    let (problem, lowest) = planted(30);
    assert_eq!(Annealer::new().solve(&problem).unwrap().value, lowest);
    assert!(Annealer::new().sweeps(1).solve(&problem).unwrap().value > lowest);
}

#[test]
fn a_huge_sparse_problem_takes_no_square_of_memory() {
    let (problem, lowest) = planted(400);
    assert!(Annealer::new().restarts(1).sweeps(10).solve(&problem).unwrap().value < 0.8 * lowest);
}

#[test]
fn penalties_do_not_drown_the_objective() {
    // Choose one item of four in each of six groups.
    let mut generator = random::seeded(2);
    let costs: Vec<f64> = (0..24).map(|_| generator.random_range(0..10).into()).collect();
    let cheapest: f64 =
        costs.chunks(4).map(|group| group.iter().copied().fold(9.0, f64::min)).sum();
    let entry = |i: usize, j: usize| (i, j, if i == j { costs[i] - 12.0 } else { 12.0 });
    let entries = (0..24).flat_map(|i| (0..4).map(move |k| entry(i, i / 4 * 4 + k)));
    let solution = Annealer::new().solve(&Qubo::from_entries(24, entries).unwrap()).unwrap();
    assert_eq!(solution.value + 6.0 * 12.0, cheapest);
}

#[test]
fn a_restart_depends_on_neither_the_others_nor_the_threads_nor_the_level() {
    let (problem, _) = planted(30);
    let values = |restarts, seed| {
        let annealer = Annealer::new().restarts(restarts).sweeps(30).seed(seed);
        annealer.solve(&problem).unwrap().restart_values
    };
    // Only this many restarts are enough work for threads.
    let many = values(100, 3);
    simd::at_every_level(|| assert_eq!(values(5, 3), many[..5]));
    assert_ne!(values(5, 4), many[..5]);
    assert_ne!(many[..16], many[16..32]);
}

#[test]
fn given_temperatures_are_in_the_units_of_the_problem() {
    let (problem, _) = planted(20);
    let measured = Annealer::new().sweeps(50).solve(&problem).unwrap();
    let [hot, cold] = measured.temperatures;
    assert_eq!(
        Annealer::new().sweeps(50).temperatures(hot, cold).solve(&problem).unwrap(),
        measured
    );
    assert!(
        Annealer::new().sweeps(50).temperatures(50.0, 50.0).solve(&problem).unwrap().value
            > measured.value
    );
}

#[test]
fn spins_fixed_by_huge_fields_do_not_spoil_the_schedule() {
    let temperatures = |fixed: usize| {
        let fields = [vec![0.0; 100], vec![1e9; fixed]].concat();
        let ring = (0..100).flat_map(|i| [1, 2].map(|by| (i, (i + by) % 100, -1.0)));
        let problem = Ising::from_couplings(&fields, ring).unwrap();
        Annealer::new().sweeps(1).solve(&problem).unwrap().temperatures
    };
    for fixed in [1, 2000] {
        assert_relative_eq!(temperatures(fixed)[..], temperatures(0)[..], max_relative = 0.2);
    }
}
