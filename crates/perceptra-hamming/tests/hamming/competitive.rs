use perceptra_core::simd::at_every_level;
use perceptra_core::{Batch, Real};
use perceptra_hamming::CompetitiveLayer;

use crate::{assert_fails, assert_round_trip, blobs, distance, rows_of, uniform};

fn assert_winners_are_nearest<T: Real>() {
    for units in (1..=70).chain([129, 250]) {
        let (weights, samples) =
            (uniform::<T>(1, units, 1 + units % 19), uniform(2, 7, 1 + units % 19));
        let layer = CompetitiveLayer::from_rows(&weights).unwrap();
        assert_eq!(rows_of(layer.weights()), weights);
        let (all, winners) =
            (layer.forward_batch(&samples).unwrap(), layer.predict_batch(&samples).unwrap());
        for ((sample, found), winner) in samples.iter().zip(&all).zip(winners) {
            let expected: Vec<f64> = weights.iter().map(|unit| distance(unit, sample)).collect();
            let tolerance = 10.0 * T::EPSILON.as_f64();
            assert!(
                found.iter().zip(&expected).all(|(a, b)| (a.as_f64() - b).abs() <= tolerance * b)
            );
            assert!(expected.iter().all(|&other| other >= expected[winner]));
            assert_eq!(layer.forward(sample).unwrap(), found);
            assert_eq!(layer.predict(sample), Ok(winner));
        }
    }
}

#[test]
fn the_winner_search_matches_the_naive_loop_at_every_size() {
    at_every_level(assert_winners_are_nearest::<f32>);
    at_every_level(assert_winners_are_nearest::<f64>);
}

#[test]
fn a_batch_that_threads_share_has_the_same_winners() {
    let (layer, samples) =
        (CompetitiveLayer::<f32>::from_rows(uniform(1, 300, 40)).unwrap(), uniform(2, 2001, 40));
    let singly: Vec<usize> = samples.iter().map(|sample| layer.predict(sample).unwrap()).collect();
    assert_eq!(layer.predict_batch(&samples).unwrap(), singly);
}

#[test]
fn the_first_of_equal_units_wins() {
    let layer = CompetitiveLayer::from_rows(&[[[9.0]; 20], [[1.0]; 20]].concat()).unwrap();
    at_every_level(|| assert_eq!(layer.predict(&[0.0]), Ok(20)));
}

#[test]
fn the_kohonen_rule_moves_only_the_winner() {
    let mut layer = CompetitiveLayer::from_rows(&[[0.0, 0.0], [4.0, 8.0]]).unwrap();
    assert_eq!(layer.step(&[8.0, 4.0], 0.25), Ok(1));
    assert_eq!(rows_of(layer.weights()).as_flat(), [0.0, 0.0, 5.0, 7.0]);
    assert_round_trip(&layer);
}

#[test]
fn the_conscience_revives_a_unit_that_plain_competition_leaves_dead() {
    let (samples, _) = blobs(&[[0.0, 0.0], [10.0, 0.0]], &[1000, 1000]);
    let error_with = |conscience| {
        let mut layer = CompetitiveLayer::from_rows(&[[5.0, 0.0], [-300.0, 400.0]]).unwrap();
        layer.set_conscience(conscience).unwrap();
        for turn in 0..2000 {
            layer.step(&samples[turn % 2 * 1000 + turn / 2], 0.05).unwrap();
        }
        layer.quantization_error(&samples).unwrap()
    };
    assert!(error_with(0.0) > 4.5);
    assert!(error_with(0.1) < 1.4);
}

#[test]
fn finds_clusters_of_unequal_size_at_any_scale_and_offset() {
    let centres = [[0.0, 0.0], [12.0, 0.0], [0.0, 12.0], [12.0, 12.0]];
    let (samples, labels) = blobs(&centres, &[900, 300, 60, 30]);
    for (seed, (scale, offset)) in
        [(1.0, 0.0), (1e-9, 0.0), (1e12, 0.0), (1.0, 1e5)].repeat(50).into_iter().enumerate()
    {
        let moved = |sample: usize, i: usize| (samples[sample][i] * scale + offset) as f32;
        let samples = Batch::from_fn(samples.len(), 2, moved).unwrap();
        let (layer, _) = CompetitiveLayer::builder(4).seed(seed as u64).fit(&samples).unwrap();
        let mut pairs: Vec<_> =
            layer.predict_batch(&samples).unwrap().into_iter().zip(&labels).collect();
        pairs.dedup();
        pairs.sort();
        assert!(pairs.iter().map(|pair| pair.0).eq(0..4), "seed {seed} splits a cluster");
    }
}

#[test]
fn a_full_conscience_evens_out_the_clusters() {
    let (samples, _) = blobs(&[[0.0, 0.0], [5.0, 0.0]], &[9500, 500]);
    let smallest = |conscience| {
        let builder = CompetitiveLayer::builder(2).conscience(conscience);
        builder.fit(&samples).unwrap().1.wins.into_iter().min().unwrap()
    };
    let sizes = [0.0, 0.1, 1.0].map(smallest);
    assert!(sizes[1].abs_diff(sizes[0]) < 50 && sizes[2] > 3 * sizes[0], "{sizes:?}");
}

#[test]
fn no_unit_is_dead_even_after_one_wild_epoch() {
    for seed in 0..20 {
        let samples = uniform::<f32>(seed, 60, 2);
        let builder = CompetitiveLayer::builder(55).epochs(1).rate(1.0).conscience(1.0);
        let (layer, report) = builder.seed(seed).fit(&samples).unwrap();
        let winners = layer.predict_batch(&samples).unwrap();
        for (unit, &wins) in report.wins.iter().enumerate() {
            assert!(wins > 0 && wins == winners.iter().filter(|&&winner| winner == unit).count());
        }
    }
}

#[test]
fn too_few_samples_are_refused_and_too_few_distinct_ones_reported() {
    assert_fails(CompetitiveLayer::builder(3).fit(&[[1.0], [2.0]]), "2 samples are too few");
    let (_, report) = CompetitiveLayer::builder(3).fit(&[[1.0], [2.0]].repeat(4)).unwrap();
    assert_eq!(report.wins.iter().filter(|&&wins| wins == 4).count(), 2);
}

#[test]
fn values_whose_squares_do_not_fit_are_refused() {
    assert_fails(CompetitiveLayer::builder(1).fit(&[[1e30_f32], [0.0]]), "too large to square");
    assert_fails(CompetitiveLayer::builder(1).fit(&[[1e-30_f32], [0.0]]), "too small to square");
}

#[test]
fn a_weight_pulled_to_zero_never_turns_subnormal() {
    let mut layer = CompetitiveLayer::<f32>::from_rows(&[[1.0]]).unwrap();
    for _ in 0..1000 {
        layer.step(&[0.0], 0.2).unwrap();
        assert!(!layer.weights()[0].is_subnormal());
    }
}

#[test]
fn one_seed_gives_one_result() {
    let fit = |seed| CompetitiveLayer::<f32>::builder(5).seed(seed).fit(uniform(3, 99, 4)).unwrap();
    assert_eq!(fit(1), fit(1));
    assert_ne!(fit(1).0, fit(2).0);
}

#[test]
fn a_rare_cluster_far_from_the_rest_keeps_its_unit() {
    for (rare, far) in [(100, 20.0), (40, 100.0)] {
        let (samples, _) = blobs(&[[0.0, 0.0], [far, 0.0]], &[10_000, rare]);
        for seed in 0..5 {
            let (layer, mut report) =
                CompetitiveLayer::builder(2).seed(seed).fit(&samples).unwrap();
            report.wins.sort();
            assert_eq!(report.wins, [rare, 10_000], "seed {seed}");
            assert!(layer.quantization_error(&[[far, 0.0]]).unwrap() < 0.6, "seed {seed}");
        }
    }
}
