use perceptra_core::StopReason;
use perceptra_core::simd::at_every_level;
use perceptra_hamming::{BitCode, HammingIndex, HammingNetwork, Maxnet};
use proptest::collection::vec;
use proptest::prelude::*;

use crate::{assert_fails, assert_round_trip, seeded};

const ORANGE: [f32; 3] = [1.0, -1.0, -1.0];
const APPLE: [f32; 3] = [1.0, 1.0, -1.0];

fn fruit() -> HammingNetwork<f32> {
    HammingNetwork::new(&[ORANGE, APPLE]).unwrap()
}

#[test]
fn sorts_fruit_as_in_the_textbook() {
    let trace = |probe: [f32; 3]| fruit().trace(&probe).unwrap().into_vec();
    assert_eq!(trace(ORANGE), [6.0, 4.0, 4.0, 1.0, 3.5, 0.0]);
    assert_eq!(trace(APPLE), [4.0, 6.0, 1.0, 4.0, 0.0, 3.5]);
    assert_eq!(trace([-1.0, -1.0, -1.0]), [4.0, 2.0, 3.0, 0.0]);
    assert_eq!(fruit().forward_batch(&[ORANGE, APPLE]).unwrap().as_flat(), [3.5, 0.0, 0.0, 3.5]);
    assert_eq!(fruit().weights().transpose().as_slice(), [ORANGE, APPLE].as_flattened());
}

#[test]
fn a_tie_is_reported_lowest_index_first() {
    let network = HammingNetwork::new(&[[1.0, 1.0], [-1.0, -1.0]]).unwrap();
    let outcome = network.run(&[1.0, -1.0]).unwrap();
    assert_eq!((outcome.winner, outcome.tied_with), (0, vec![1]));
    assert_eq!(outcome.stop, StopReason::Converged);
}

#[test]
fn the_best_match_wins_when_every_score_is_negative() {
    assert_eq!(fruit().scores(&[-2.0, -0.5, 3.0]).unwrap(), [-1.5, -2.5]);
    assert_eq!(fruit().forward(&[-2.0, -0.5, 3.0]).unwrap(), [1.0, 0.0]);
    assert_eq!(fruit().run(&[-2.0, 0.5, 3.0]).unwrap().winner, 1);
}

#[test]
fn the_bias_does_not_drown_a_faint_probe() {
    let outcome = fruit().run(&[0.0, 1e-12, 0.0]).unwrap();
    assert_eq!((outcome.winner, outcome.tied_with), (1, vec![]));
}

#[test]
fn bad_prototypes_and_probes_are_named() {
    assert_fails(HammingNetwork::new(&[[1.0, 0.0, 1.0, 0.0]]), "from_binary");
    assert_fails(HammingNetwork::with_maxnet(&[ORANGE], Maxnet::new(2).unwrap()), "MAXNET");
    assert_fails(fruit().predict(&[1.0, 1.0]), "expected 3, found 2");
    assert_fails(fruit().predict_batch(&[ORANGE, [0.0, f32::NAN, 0.0]]), "sample 1");
    assert_fails(fruit().predict(&[f32::MAX, f32::MAX, 0.0]), "too large");
}

#[test]
fn survives_saving() {
    let maxnet = Maxnet::builder(2).inhibition(0.1).build().unwrap();
    assert_round_trip(&HammingNetwork::with_maxnet(&[ORANGE, APPLE], maxnet).unwrap());
}

fn codes(bits: usize) -> impl Strategy<Value = Vec<BitCode>> {
    vec(vec(any::<bool>(), bits).prop_map(|bits| BitCode::from_bools(&bits).unwrap()), 1..60)
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn packed_search_agrees_with_the_recurrent_network(
        (prototypes, probes) in (1..100_usize).prop_flat_map(|bits| (codes(bits), codes(bits))),
    ) {
        let bipolar = |codes: &[BitCode]| codes.iter().map(BitCode::to_bipolar).collect();
        let (rows, inputs): (Vec<Vec<f32>>, Vec<_>) = (bipolar(&prototypes), bipolar(&probes));
        let (network, index) = (HammingNetwork::new(&rows)?, HammingIndex::from_codes(&prototypes)?);
        at_every_level(|| {
            let winners = network.predict_batch(&inputs).unwrap();
            for ((probe, input), winner) in probes.iter().zip(&inputs).zip(winners) {
                let (outcome, nearest) = (network.run(input).unwrap(), index.nearest(probe).unwrap());
                assert_eq!([outcome.winner, network.predict(input).unwrap()], [winner; 2]);
                assert_eq!(nearest.index, winner);
                let score = network.scores(input).unwrap()[winner];
                assert_eq!(score as usize, 2 * (index.bits() - nearest.distance));
                let tied = index.all_nearest(probe).unwrap();
                assert!(tied[1..].iter().map(|code| code.index).eq(outcome.tied_with));
            }
        });
    }
}
