use perceptra_core::StopReason;
use perceptra_hamming::Maxnet;
use proptest::collection::vec;
use proptest::prelude::*;

use crate::{assert_fails, assert_round_trip, seeded};

#[test]
fn takes_six_and_two_to_five_and_zero() {
    let trace = Maxnet::new(2).unwrap().trace(&[6.0, 2.0]).unwrap();
    assert_eq!(trace.as_flat(), [6.0, 2.0, 5.0, 0.0]);
}

#[test]
fn refuses_inhibition_that_could_silence_every_neuron() {
    for neurons in 2..200 {
        let limit = 1.0 / (neurons - 1) as f64;
        for inhibition in [limit, 2.0 * limit, 0.0, -0.1, f64::NAN] {
            assert_fails(Maxnet::builder(neurons).inhibition(inhibition).build(), "inhibition");
        }
        let strongest = Maxnet::builder(neurons).inhibition(limit.next_down()).build().unwrap();
        let mut inputs = vec![1.0_f64; neurons];
        inputs[1] = 1.0_f64.next_up();
        let outcome = strongest.run(&inputs).unwrap();
        assert!(outcome.winner == 1 && outcome.outputs[1] > 0.0);
    }
}

#[test]
fn separates_inputs_one_bit_apart_among_many_neurons() {
    let mut inputs: Vec<f64> = (0..20_000).map(|i| f64::from(i) / 20_000.0).collect();
    (inputs[5], inputs[9]) = (1.0_f64.next_down(), 1.0);
    let outcome = Maxnet::new(inputs.len()).unwrap().run(&inputs).unwrap();
    assert_eq!((outcome.winner, outcome.stop), (9, StopReason::Converged));
    assert!(outcome.tied_with.is_empty());
}

#[test]
fn a_spent_budget_is_reported_with_the_right_winner() {
    let maxnet = Maxnet::builder(3).inhibition(1e-9).max_steps(10).build().unwrap();
    let outcome = maxnet.run(&[1.0, 3.0, 2.0]).unwrap();
    assert_eq!((outcome.winner, outcome.steps, outcome.stop), (1, 10, StopReason::BudgetSpent));
    assert_round_trip(&maxnet);
}

#[test]
fn a_trace_too_long_to_hold_is_refused() {
    let mut inputs = vec![0.0; 100_000];
    (inputs[0], inputs[1]) = (1.0, 0.999);
    assert_fails(Maxnet::new(inputs.len()).unwrap().trace(&inputs), "too large");
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn keeps_the_largest_input(inputs in prop_oneof![
        vec((-4..4).prop_map(f64::from), 1..40),
        vec(-1e3..0.0, 1..40),
        vec(-1e308..1e307, 1..40),
    ]) {
        let largest = inputs.iter().copied().fold(f64::MIN, f64::max);
        let expected: Vec<_> = (0..inputs.len()).filter(|&i| inputs[i] == largest).collect();
        let outcome = Maxnet::new(inputs.len())?.run(&inputs)?;
        let active: Vec<_> = (0..inputs.len()).filter(|&i| outcome.outputs[i] != 0.0).collect();
        prop_assert_eq!(outcome.stop, StopReason::Converged);
        prop_assert_eq!(&active, &expected);
        prop_assert_eq!((outcome.winner, &outcome.tied_with[..]), (expected[0], &expected[1..]));
    }

    #[test]
    fn every_step_follows_the_textbook_rule(
        inputs in vec(0.0..10.0_f64, 2..12),
        strength in 0.05..0.99,
    ) {
        let inhibition = strength / (inputs.len() - 1) as f64;
        let trace = Maxnet::builder(inputs.len()).inhibition(inhibition).build()?.trace(&inputs)?;
        let mut expected = inputs;
        for state in &trace {
            for (found, expected) in state.iter().zip(&expected) {
                prop_assert!((found - expected).abs() < 1e-9);
            }
            let total: f64 = expected.iter().sum();
            expected.iter_mut().for_each(|a| *a = (*a - inhibition * (total - *a)).max(0.0));
        }
    }
}
