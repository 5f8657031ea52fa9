use std::ops::ControlFlow;

use approx::{assert_abs_diff_eq, assert_relative_eq};
use perceptra_core::StopReason;
use perceptra_core::simd::at_every_level;
use perceptra_hamming::{SelfOrganizingMap, SomRule};

use crate::{assert_fails, assert_round_trip, digits, rows_of, uniform};

const RULES: [SomRule; 2] = [SomRule::Online, SomRule::Batch];

/// The whole Gaussian, which the map cuts off where it is below 0.0004.
fn neighbourhood(columns: usize, a: usize, b: usize, radius: f64) -> f64 {
    let square =
        (a / columns).abs_diff(b / columns).pow(2) + (a % columns).abs_diff(b % columns).pow(2);
    (-(square as f64) / (2.0 * radius * radius)).exp()
}

#[test]
fn an_online_step_follows_the_textbook_rule() {
    at_every_level(|| {
        for (rows, columns, radius) in
            [(1, 1, 1.0), (1, 40, 2.0), (9, 1, 0.1), (7, 13, 0.8), (5, 50, 9.0)]
        {
            let mut map =
                SelfOrganizingMap::from_rows(rows, columns, uniform(1, rows * columns, 5)).unwrap();
            for sample in &uniform::<f32>(2, 20, 5) {
                let (before, nearest) = (rows_of(map.weights()), map.predict(sample).unwrap());
                assert_eq!(map.step(sample, 0.5, radius), Ok(nearest));
                for (unit, (before, after)) in
                    before.iter().zip(&rows_of(map.weights())).enumerate()
                {
                    let rate = 0.5 * neighbourhood(columns, unit, nearest, radius) as f32;
                    for i in 0..5 {
                        let expected = before[i] + rate * (sample[i] - before[i]);
                        assert_abs_diff_eq!(after[i], expected, epsilon = 2e-4);
                    }
                }
            }
        }
    });
}

#[test]
fn a_batch_epoch_follows_the_textbook_rule() {
    let (samples, mut maps) = (uniform::<f64>(3, 200, 11), Vec::new());
    let builder = SelfOrganizingMap::builder(4, 7).rule(SomRule::Batch).radius(1.5, 1.5).epochs(2);
    let keep = |_, map: &SelfOrganizingMap<f64>| {
        maps.push(map.clone());
        ControlFlow::Continue(())
    };
    builder.fit_watching(&samples, keep).unwrap();
    let winners = maps[0].predict_batch(&samples).unwrap();
    for (unit, weights) in rows_of(maps[1].weights()).iter().enumerate() {
        let shares = || winners.iter().map(|&winner| neighbourhood(7, unit, winner, 1.5));
        for (i, &weight) in weights.iter().enumerate() {
            let sum: f64 = shares().zip(&samples).map(|(share, sample)| share * sample[i]).sum();
            assert_relative_eq!(weight, sum / shares().sum::<f64>(), max_relative = 1e-12);
        }
    }
}

#[test]
fn the_errors_and_the_u_matrix_of_a_folded_map() {
    let map = SelfOrganizingMap::from_rows(2, 3, &[[0.0], [10.0], [1.0], [20.0], [30.0], [40.0]])
        .unwrap();
    // The two nearest units are apart for the first sample, and share a corner for the second.
    let samples = [[0.25], [16.0]];
    assert_eq!(map.topographic_error(&samples), Ok(0.5));
    assert_eq!(map.quantization_error(&samples), Ok(2.125));
    assert_eq!(map.locate(&[29.0]), Ok((1, 1)));
    assert_eq!((map.u_matrix()[(0, 0)], map.u_matrix()[(1, 1)]), (20.0, 99.0 / 5.0));
    assert_round_trip(&map);
}

#[test]
fn unfolds_over_a_square() {
    let samples = uniform::<f32>(4, 1500, 2);
    for (seed, rule) in RULES.repeat(15).into_iter().enumerate() {
        let builder = SelfOrganizingMap::builder(10, 10).rule(rule).seed(seed as u64);
        let (map, report) = builder.fit(&samples).unwrap();
        // A perfect 10 x 10 grid is 0.038 from the average point.
        assert!(report.quantization_error < 0.045 && report.topographic_error < 0.02, "{report:?}");
        assert_eq!(map.quantization_error(&samples), Ok(report.quantization_error));
        assert_eq!(builder.fit(&samples).unwrap().0, map);
    }
}

#[test]
fn fits_the_digits_as_closely_as_minisom() {
    // MiniSom 2.3's median at this size, radius and length, from benches/peers/clustering.py.
    const MINISOM: f64 = 1.124;
    let builder = SelfOrganizingMap::builder(20, 20).radius(3.0, 1.0).epochs(10);
    let (_, report) = builder.fit(digits().0).unwrap();
    assert!(report.quantization_error <= MINISOM, "{report:?}");
}

#[test]
fn repeated_samples_do_not_collapse_the_map() {
    let samples = [vec![[0.0]; 90], vec![[1.0]; 10]].concat();
    for (seed, rule) in RULES.repeat(5).into_iter().enumerate() {
        let builder = SelfOrganizingMap::builder(1, 2).rule(rule).seed(seed as u64);
        assert!(matches!(builder.fit(&samples).unwrap().1.wins[..], [90, 10] | [10, 90]));
    }
}

#[test]
fn the_caller_can_stop_training() {
    let halfway =
        |done, _: &_| if done < 0.5 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) };
    let builder = SelfOrganizingMap::<f32>::builder(3, 3).epochs(10);
    let (_, report) = builder.fit_watching(uniform(5, 20, 2), halfway).unwrap();
    assert_eq!((report.epochs, report.stop), (5, StopReason::StoppedByCaller));
}

#[test]
fn impossible_maps_are_refused() {
    let fit = |rows, columns| SelfOrganizingMap::builder(rows, columns).fit(&[[1.0; 64]]);
    assert_fails(fit(0, 3), "rows");
    assert_fails(fit(10_000, 10_000), "too large");
    assert_fails(SelfOrganizingMap::builder(3, 3).radius(1.0, 2.0).fit(&[[1.0]]), "last radius");
    assert_fails(SelfOrganizingMap::from_rows(2, 2, &[[1.0]; 3]), "expected 4, found 3");
}
