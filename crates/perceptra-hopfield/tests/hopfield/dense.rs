use approx::assert_relative_eq;
use perceptra_core::random::{self, RngExt};
use perceptra_hopfield::{DenseMemory, Reached};

use crate::{assert_round_trip, flipped, random_patterns};

#[test]
fn recall_is_descent_on_the_energy_one_neuron_at_a_time() {
    for seed in 0..100 {
        let mut generator = random::seeded(seed);
        let (neurons, degree) = (generator.random_range(1..70), generator.random_range(2..8));
        let patterns = random_patterns::<f64>(&mut generator, 1 + seed as usize % 20, neurons);
        let depth = |state: &[f64]| -> f64 {
            let overlap = |pattern: &Vec<f64>| pattern.iter().zip(state).map(|(a, b)| a * b).sum();
            patterns.iter().map(|pattern| f64::max(overlap(pattern), 0.0).powi(degree)).sum()
        };
        let sweep = |mut state: Vec<f64>| {
            for neuron in 0..neurons {
                let with =
                    |spin| depth(&[&state[..neuron], &[spin], &state[neuron + 1..]].concat());
                let gain = with(1.0) - with(-1.0);
                state[neuron] = if gain == 0.0 { state[neuron] } else { gain.signum() };
            }
            state
        };
        let (memory, report) =
            DenseMemory::builder(neurons).degree(degree as u32).fit(&patterns).unwrap();
        let moves = |&index: &usize| sweep(patterns[index].clone()) != patterns[index];
        assert_eq!(report.unstable, (0..patterns.len()).filter(moves).collect::<Vec<_>>());

        let probe: Vec<f64> = (0..neurons).map(|_| generator.random_range(-1..=1).into()).collect();
        let recall = memory.recall(&probe).unwrap();
        assert_eq!(recall.state, (0..=recall.steps).fold(probe, |state, _| sweep(state)));
        let energy = -depth(&recall.state) / (neurons as f64).powi(degree);
        assert_relative_eq!(memory.energy(&recall.state).unwrap(), energy, max_relative = 1e-12);
    }
}

#[test]
fn it_holds_more_patterns_than_neurons() {
    let mut generator = random::seeded(1);
    let patterns = random_patterns::<f32>(&mut generator, 2000, 100);
    // N² / (6 ln N) is 362.
    let cubic =
        |count: usize| DenseMemory::builder(100).degree(3).fit(&patterns[..count]).unwrap().1;
    assert!(cubic(362).unstable.len() <= 36 && cubic(2000).unstable.len() > 1000);

    let (mut memory, _) = DenseMemory::builder(100).fit(&patterns[..10]).unwrap();
    assert!(memory.store(&patterns[10..]).unwrap().unstable.is_empty());
    let probes: Vec<_> = patterns[..100].iter().map(|p| flipped(&mut generator, p, 20)).collect();
    for (index, recall) in memory.recall_batch(&probes).unwrap().iter().enumerate() {
        assert_eq!(recall.reached, Reached::Pattern(index));
    }
}

#[test]
fn it_is_saved_whole() {
    let settings = DenseMemory::<f32>::builder(3).binary(true).degree(5).max_steps(9);
    assert_round_trip(&settings.clone().build().unwrap());
    assert_round_trip(&settings.fit(&[[0.0, 1.0, 1.0]]).unwrap().0);
}
