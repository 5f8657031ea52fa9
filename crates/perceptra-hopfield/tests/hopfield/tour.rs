use approx::assert_relative_eq;
use perceptra_core::random::{self, RngExt, SliceRandom};
use perceptra_core::simd;
use perceptra_hopfield::{Cities, HopfieldTank};

use crate::assert_round_trip;

fn scattered(count: usize, seed: u64) -> Vec<[f64; 2]> {
    let mut generator = random::seeded(seed);
    (0..count).map(|_| [generator.random(), generator.random()]).collect()
}

fn shortest(cities: &Cities, order: &mut Vec<usize>, fixed: usize) -> f64 {
    let mut least = cities.tour_length(order).unwrap();
    for next in fixed..order.len() {
        order.swap(fixed, next);
        least = least.min(shortest(cities, order, fixed + 1));
        order.swap(fixed, next);
    }
    least
}

#[test]
fn small_tours_are_the_enumerated_shortest() {
    for count in 1..=8 {
        let cities = Cities::from_coordinates(&scattered(count, count as u64)).unwrap();
        let tour = HopfieldTank::new().solve(&cities).unwrap().tour;
        let least = shortest(&cities, &mut (0..count).collect(), 1);
        assert_relative_eq!(tour.length, least, max_relative = 1e-12);
        assert_eq!((tour.order[0], cities.tour_length(&tour.order).unwrap()), (0, tour.length));
        assert_round_trip(&cities);
    }
}

#[test]
fn a_circle_of_any_size_is_walked_round_at_every_level() {
    let mut angles: Vec<f64> =
        (0..21).map(|step| f64::from(step) * std::f64::consts::TAU / 21.0).collect();
    let side = 2.0 * (angles[1] / 2.0).sin();
    angles.shuffle(&mut random::seeded(1));
    for radius in [1e-200, 1.0, 1e200] {
        let points: Vec<_> = angles.iter().map(|a| [radius * a.cos(), radius * a.sin()]).collect();
        let cities = Cities::from_coordinates(&points).unwrap();
        simd::at_every_level(|| {
            let length = HopfieldTank::new().restarts(2).solve(&cities).unwrap().tour.length;
            assert_relative_eq!(length / radius, 21.0 * side, max_relative = 1e-12);
        });
    }
}

#[test]
fn one_way_and_closed_roads_are_respected() {
    let steps = |from: usize, to: usize| from.abs_diff(to).min(15 - from.abs_diff(to));
    let headwind =
        |from, to| steps(from, to) as f64 * if (to + 15 - from) % 15 > 7 { 1.5 } else { 1.0 };
    let tour = HopfieldTank::new()
        .restarts(1)
        .solve(&Cities::from_fn(15, headwind).unwrap())
        .unwrap()
        .tour;
    assert_eq!(tour.order, (0..15).collect::<Vec<_>>());

    let closed = |from, to| match steps(from, to) {
        2 => 1e12,
        steps => steps as f64,
    };
    assert_eq!(
        HopfieldTank::new().solve(&Cities::from_fn(15, closed).unwrap()).unwrap().tour.length,
        15.0
    );
}

#[test]
fn the_tour_is_valid_whatever_the_distances_and_the_cooling() {
    for seed in 0..40 {
        let mut generator = random::seeded(seed);
        let count = generator.random_range(1..20);
        let choices = &[0.0, 1.0, 1e-300, 1e300, 2.0][..1 + seed as usize % 5];
        let cities =
            Cities::from_fn(count, |_, _| choices[generator.random_range(0..choices.len())])
                .unwrap();
        let network =
            HopfieldTank::new().restarts(2).cooling([1e-300, 0.5, 0.9][seed as usize % 3]);
        let report = network.two_opt(true).solve(&cities).unwrap();
        for tour in [report.tour, report.improved.unwrap()] {
            assert_eq!(cities.tour_length(&tour.order).unwrap(), tour.length);
        }
    }
}

#[test]
fn local_search_is_reported_apart_and_leaves_no_reversal_that_helps() {
    let mut generator = random::seeded(2);
    let roads: Vec<f64> = (0..25 * 25).map(|_| generator.random()).collect();
    for skew in [0.0, 0.3] {
        let road = |a: usize, b: usize| roads[a.min(b) * 25 + a.max(b)] + skew * roads[a * 25 + b];
        let cities = Cities::from_fn(25, road).unwrap();
        let network = HopfieldTank::new().restarts(2).cooling(0.01);
        let (alone, both) =
            (network.solve(&cities).unwrap(), network.two_opt(true).solve(&cities).unwrap());
        assert_eq!((&alone.tour, alone.improved), (&both.tour, None));
        let improved = both.improved.unwrap();
        assert!(improved.length < alone.tour.length);
        for (first, last) in (1..25).flat_map(|first| (first..25).map(move |last| (first, last))) {
            let mut order = improved.order.clone();
            order[first..=last].reverse();
            assert!(cities.tour_length(&order).unwrap() > improved.length - 1e-9);
        }
    }
}

/// The length, in `plain`, of the tour that the network finds through `disguised`.
fn length_in(plain: &Cities, disguised: &Cities) -> f64 {
    let tour = HopfieldTank::new().restarts(8).solve(disguised).unwrap().tour;
    plain.tour_length(&tour.order).unwrap()
}

#[test]
fn a_cost_that_every_tour_pays_does_not_spoil_the_tour() {
    let points = scattered(30, 3);
    let road =
        |a: usize, b: usize| (points[a][0] - points[b][0]).hypot(points[a][1] - points[b][1]);
    let plain = Cities::from_fn(30, road).unwrap();
    let usual = length_in(&plain, &plain);
    let tolls: [fn(usize, usize) -> f64; 4] = [
        |_, _| 2.0,
        |_, _| 1e6,
        |from, _| (from % 7) as f64,
        |from, to| if from == 4 || to == 4 { 1e4 } else { 0.0 },
    ];
    let ratios = tolls.map(|toll| {
        length_in(&plain, &Cities::from_fn(30, |a, b| road(a, b) + toll(a, b)).unwrap()) / usual
    });
    assert!(ratios.iter().all(|&ratio| ratio < 1.05), "{ratios:?}");
}

#[test]
fn copies_of_a_hub_are_each_used_as_a_shortcut() {
    // Cities 0 to 3 are the hub, and the only short roads lead to it.
    let road = |a: usize, b: usize| [0.0, 1.0, 50.0][usize::from(a > 3) + usize::from(b > 3)];
    let cities = Cities::from_fn(8, road).unwrap();
    assert_eq!(length_in(&cities, &cities), 8.0);
}

#[test]
fn cities_in_the_same_place_are_visited_together() {
    let ratios = [(15, 2), (10, 3), (6, 6)].map(|(places, copies)| {
        let points = scattered(places, 4);
        let length = |points: &[[f64; 2]]| {
            let cities = Cities::from_coordinates(points).unwrap();
            length_in(&cities, &cities)
        };
        length(&points.repeat(copies)) / length(&points)
    });
    assert_eq!(ratios, [1.0; 3]);
}
