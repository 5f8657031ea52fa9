use approx::assert_abs_diff_eq;
use perceptra_core::nalgebra::{DMatrix, DVector};
use perceptra_core::random::{self, RngExt};
use perceptra_core::{Persist, Real, simd};
use perceptra_hopfield::{HopfieldMemory, Reached, StorageRule};

use crate::{assert_round_trip, flipped, random_patterns};

fn fit<T: Real>(rule: StorageRule, patterns: &[Vec<T>]) -> (HopfieldMemory<T>, Vec<usize>) {
    let (memory, report) =
        HopfieldMemory::builder(patterns[0].len()).rule(rule).fit(patterns).unwrap();
    (memory, report.unstable)
}

/// Each rule as the textbooks write it.
fn textbook_weights(rule: StorageRule, patterns: &[Vec<f64>]) -> DMatrix<f64> {
    let n = patterns[0].len();
    let x = DMatrix::from_vec(n, patterns.len(), patterns.concat());
    let mut weights = match rule {
        StorageRule::Hebb => &x * x.transpose() / n as f64,
        StorageRule::Projection => &x * (x.transpose() * &x).try_inverse().unwrap() * x.transpose(),
        StorageRule::Storkey => patterns.iter().fold(DMatrix::zeros(n, n), |w, p| {
            let h =
                |i, j| (0..n).filter(|&k| k != i && k != j).map(|k| w[(i, k)] * p[k]).sum::<f64>();
            let change = |i: usize, j: usize| p[i] * p[j] - p[i] * h(j, i) - h(i, j) * p[j];
            DMatrix::from_fn(n, n, |i, j| w[(i, j)] + change(i, j) / n as f64)
        }),
    };
    weights.fill_diagonal(0.0);
    weights
}

fn textbook_step(weights: &DMatrix<f64>, state: &[f64]) -> Vec<f64> {
    let fields = weights * DVector::from_column_slice(state);
    let sign = |(field, &now): (&f64, _)| if field.abs() < 1e-9 { now } else { field.signum() };
    fields.iter().zip(state).map(sign).collect()
}

#[test]
fn weights_steps_and_stability_match_the_textbook_at_every_level() {
    let mut generator = random::seeded(2);
    for (count, neurons) in [(1, 2), (3, 7), (9, 63), (20, 64), (14, 65), (40, 130)] {
        let patterns = random_patterns::<f64>(&mut generator, count, neurons);
        let mut probe = flipped(&mut generator, &patterns[0], neurons / 4);
        probe.iter_mut().step_by(5).for_each(|bit| *bit = 0.0);
        for rule in StorageRule::ALL {
            let weights = textbook_weights(rule, &patterns);
            let moves =
                |&index: &usize| textbook_step(&weights, &patterns[index]) != patterns[index];
            let narrow = |values: &[f64]| values.iter().map(|&x| x as f32).collect::<Vec<_>>();
            simd::at_every_level(|| {
                let (memory, unstable) = fit(rule, &patterns);
                assert_abs_diff_eq!(
                    memory.weights().as_slice(),
                    weights.as_slice(),
                    epsilon = 1e-10
                );
                assert_eq!(unstable, (0..count).filter(moves).collect::<Vec<_>>());
                let trace = memory.trace(&probe).unwrap();
                let states: Vec<&[f64]> = trace.iter().collect();
                assert!(states.windows(2).all(|pair| textbook_step(&weights, pair[0]) == pair[1]));
                let state = DVector::from_column_slice(&probe);
                let energy = -state.dot(&(&weights * &state)) / 2.0;
                assert_abs_diff_eq!(memory.energy(&probe).unwrap(), energy, epsilon = 1e-9);

                let (single, _) =
                    fit(rule, &patterns.iter().map(|p| narrow(p)).collect::<Vec<_>>());
                assert_eq!(
                    single.trace(&narrow(&probe)).unwrap().as_flat(),
                    narrow(trace.as_flat())
                );
            });
        }
    }
}

#[test]
fn storing_later_is_the_same_as_storing_at_once() {
    let halves = vec![1.0, 1.0, 1.0, 1.0, -1.0, -1.0, -1.0, -1.0];
    let quarters = vec![1.0, 1.0, -1.0, -1.0, 1.0, 1.0, -1.0, -1.0];
    for patterns in
        [vec![halves, quarters], random_patterns::<f32>(&mut random::seeded(3), 150, 200)]
    {
        for rule in StorageRule::ALL {
            let (mut memory, _) = fit(rule, &patterns[..1]);
            let unstable = memory.store(&patterns[1..]).unwrap().unstable;
            assert!((memory, unstable) == fit(rule, &patterns), "{rule}");
        }
    }
}

#[test]
fn synchronous_updates_can_cycle_where_asynchronous_ones_settle() {
    for rule in StorageRule::ALL {
        let settings = HopfieldMemory::builder(2).rule(rule);
        let reached = |settings: perceptra_hopfield::HopfieldMemoryBuilder<f32>| {
            settings.fit(&[[1.0, -1.0]]).unwrap().0.recall(&[-1.0, -1.0]).unwrap().reached
        };
        assert_eq!(reached(settings.clone()), Reached::Cycle { period: 2 });
        assert_eq!(reached(settings.clone().max_steps(1)), Reached::StepLimit);
        assert_eq!(reached(settings.asynchronous(true)), Reached::Pattern(0));
    }
}

#[test]
fn a_zero_field_leaves_the_neuron_as_it_is() {
    for rule in StorageRule::ALL {
        let (memory, _) = fit(rule, &[vec![1.0_f32; 3]]);
        assert_eq!(memory.recall(&[1.0, 1.0, -1.0]).unwrap().state, [1.0; 3]);
        let inverse = memory.recall(&[-1.0, -1.0, 1.0]).unwrap();
        assert_eq!((inverse.state, inverse.reached), (vec![-1.0; 3], Reached::Inverse(0)));
        let blank = memory.recall(&[0.0; 3]).unwrap();
        assert_eq!((blank.state, blank.reached), (vec![0.0; 3], Reached::Spurious));
    }
}

#[test]
fn a_mixture_of_three_patterns_is_spurious() {
    let patterns = random_patterns::<f32>(&mut random::seeded(4), 3, 500);
    let majority =
        |bit| patterns.iter().map(|pattern: &Vec<f32>| pattern[bit]).sum::<f32>().signum();
    let mixture: Vec<f32> = (0..500).map(majority).collect();
    let recall = fit(StorageRule::Hebb, &patterns).0.recall(&mixture).unwrap();
    assert_eq!((recall.reached, recall.steps), (Reached::Spurious, 0));
}

#[test]
fn zeros_and_ones_are_refused_with_the_way_to_store_them() {
    let bits = [[1.0, 0.0, 1.0, 0.0]];
    let message = HopfieldMemory::builder(4).fit(&bits).unwrap_err().to_string();
    assert!(message.contains("value 1 is 0") && message.contains("binary(true)"), "{message}");
    let (memory, _) = HopfieldMemory::builder(4).binary(true).fit(&bits).unwrap();
    assert_eq!(memory.recall(&[1.0, 1.0, 1.0, 0.0]).unwrap().state, bits[0]);
    assert!(memory.recall(&[1.0, -1.0, 1.0, -1.0]).is_err());
}

#[test]
fn asynchronous_recall_never_raises_the_energy() {
    for seed in 0..60 {
        let mut generator = random::seeded(seed);
        let (count, neurons) = (generator.random_range(1..30), generator.random_range(1..100));
        let patterns = random_patterns::<f64>(&mut generator, count, neurons);
        let probe: Vec<f64> = (0..neurons).map(|_| generator.random_range(-1..=1).into()).collect();
        let settings = HopfieldMemory::builder(neurons).rule(StorageRule::ALL[seed as usize % 3]);
        let (memory, _) = settings.asynchronous(true).fit(&patterns).unwrap();
        simd::at_every_level(|| {
            let trace = memory.trace(&probe).unwrap();
            let states: Vec<&[f64]> = trace.iter().collect();
            for pair in states.windows(2) {
                assert_eq!(pair[0].iter().zip(pair[1]).filter(|(a, b)| a != b).count(), 1);
                assert!(memory.energy(pair[1]).unwrap() < memory.energy(pair[0]).unwrap());
            }
            let last = *states.last().unwrap();
            assert_eq!(textbook_step(&memory.weights(), last), last);
        });
    }
}

#[test]
fn each_rule_holds_what_theory_says() {
    let patterns = random_patterns::<f32>(&mut random::seeded(5), 600, 400);
    let unstable = |rule, count: usize| fit(rule, &patterns[..count]).1.len();
    // N / (2 ln N) is 33, and N / sqrt(2 ln N) is 115.
    assert!(unstable(StorageRule::Hebb, 33) <= 6);
    assert!(unstable(StorageRule::Hebb, 115) > 110);
    assert!(unstable(StorageRule::Storkey, 115) <= 23);
    for count in [115, 399, 400, 600] {
        assert_eq!(unstable(StorageRule::Projection, count), 0);
    }
}

#[test]
fn repeated_and_inverted_patterns_add_nothing_to_a_projection() {
    let mut patterns = random_patterns::<f32>(&mut random::seeded(6), 5, 40);
    let (mut memory, _) = fit(StorageRule::Projection, &patterns);
    let weights = memory.weights();
    patterns[1].iter_mut().for_each(|bit| *bit = -*bit);
    assert!(memory.store(&patterns).unwrap().unstable.is_empty());
    assert_eq!(memory.weights(), weights);
    assert_eq!(memory.recall(&patterns[1]).unwrap().reached, Reached::Pattern(6));
}

#[test]
fn a_batch_recalls_as_its_probes_do() {
    let mut generator = random::seeded(7);
    let patterns = random_patterns::<f32>(&mut generator, 100, 1024);
    let (memory, _) = fit(StorageRule::Projection, &patterns);
    let probes: Vec<_> =
        patterns.iter().map(|pattern| flipped(&mut generator, pattern, 102)).collect();
    for (index, recall) in memory.recall_batch(&probes).unwrap().into_iter().enumerate() {
        assert_eq!((recall.reached, recall.nearest), (Reached::Pattern(index), index));
        assert_eq!(recall, memory.recall(&probes[index]).unwrap());
    }
    assert_eq!(memory.recall_batch(&[[0.0; 1024]; 0]), Ok(Vec::new()));
}

#[test]
fn a_memory_is_saved_whole_and_false_weights_are_refused() {
    let patterns = random_patterns::<f32>(&mut random::seeded(8), 6, 30);
    assert_round_trip(
        &HopfieldMemory::<f32>::builder(3).binary(true).asynchronous(true).build().unwrap(),
    );
    for rule in StorageRule::ALL {
        let (memory, _) = fit(rule, &patterns);
        assert_round_trip(&memory);
        let mut record = memory.to_record().unwrap();
        assert_eq!(HopfieldMemory::<f64>::from_record(record.clone()).unwrap().len(), 6);
        record.put_matrix("weight", &-memory.weights());
        assert!(HopfieldMemory::<f32>::from_record(record).is_err());
    }
}
