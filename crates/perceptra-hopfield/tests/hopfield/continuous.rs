use approx::assert_abs_diff_eq;
use perceptra_core::{StopReason, random};
use perceptra_hopfield::ContinuousHopfield;

use crate::{assert_round_trip, random_patterns};

const ORANGE: [f64; 3] = [1.0, -1.0, -1.0];
const APPLE: [f64; 3] = [1.0, 1.0, -1.0];
const WEIGHTS: [[f64; 3]; 3] = [[0.2, 0.0, 0.0], [0.0, 1.2, 0.0], [0.0, 0.0, 0.2]];

fn fruit_network() -> ContinuousHopfield<f64> {
    ContinuousHopfield::from_rows(&WEIGHTS, &[0.9, 0.0, -0.9]).unwrap()
}

#[test]
fn an_elliptical_orange_becomes_an_orange_in_two_steps() {
    let states = fruit_network().trace(&[-1.0; 3]).unwrap();
    let expected = [[-1.0; 3], [0.7, -1.0, -1.0], ORANGE];
    assert_abs_diff_eq!(states.as_flat()[..], expected.as_flattened(), epsilon = 1e-15);
}

#[test]
fn the_sign_of_the_texture_decides_however_faint() {
    let designed = ContinuousHopfield::from_patterns(&[ORANGE, APPLE]).unwrap();
    assert_abs_diff_eq!(designed.weights().as_slice(), WEIGHTS.as_flattened(), epsilon = 1e-15);
    for network in [fruit_network(), designed] {
        let end = |texture| network.recall(&[-0.3, texture, 0.8]).unwrap().state;
        for texture in [1.0, 0.01, 1e-200] {
            assert_eq!((end(texture), end(-texture)), (APPLE.to_vec(), ORANGE.to_vec()));
        }
        assert_eq!(end(0.0), [1.0, 0.0, -1.0]);
    }
}

#[test]
fn a_row_of_weights_belongs_to_one_neuron() {
    let network = ContinuousHopfield::from_rows(&[[0.0, 0.5], [0.0, 0.0]], &[0.0; 2]).unwrap();
    assert_eq!(network.forward(&[0.0, 1.0]).unwrap(), [0.5, 0.0]);
    assert_round_trip(&network.with_max_steps(7).unwrap());
}

#[test]
fn designed_patterns_attract_and_the_energy_never_rises() {
    let mut generator = random::seeded(1);
    for (count, neurons) in [(1, 5), (3, 20), (10, 70), (30, 12)] {
        let patterns = random_patterns::<f64>(&mut generator, count, neurons);
        let network = ContinuousHopfield::from_patterns(&patterns).unwrap();
        for pattern in &patterns {
            let faded: Vec<f64> = pattern.iter().map(|value| value * 0.8).collect();
            assert_eq!(&network.recall(&faded).unwrap().state, pattern);
        }
        let probe: Vec<f64> =
            (0..neurons).map(|_| random::uniform(&mut generator, -1.0, 1.0)).collect();
        let states = network.trace(&probe).unwrap();
        let energies = states.iter().map(|state| network.energy(state).unwrap());
        assert!(energies.is_sorted_by(|before, after| *after <= before + 1e-12));
    }
}

#[test]
fn a_network_rests_inside_the_cube_or_says_that_it_ran_out_of_steps() {
    let network =
        ContinuousHopfield::from_rows(&[[0.5_f32, -0.3], [0.3, 0.5]], &[0.1, -0.06]).unwrap();
    let recall = network.recall(&[1.0, 1.0]).unwrap();
    assert_eq!(recall.stop, StopReason::Converged);
    assert_abs_diff_eq!(recall.state[..], [0.2, 0.0], epsilon = 1e-6);
    let hurried = network.with_max_steps(3).unwrap().recall(&[1.0, 1.0]).unwrap();
    assert_eq!((hurried.stop, hurried.steps), (StopReason::BudgetSpent, 3));
}
