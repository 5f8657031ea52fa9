//! The Hopfield networks on real data, and the readers of the `max_cut` and `tsp` examples.

#[path = "../max_cut/gset.rs"]
mod gset;
#[path = "../tsp/tsplib.rs"]
mod tsplib;

use perceptra::prelude::*;
use perceptra::random::{self, SliceRandom};
use perceptra_examples::data;

fn read(name: &str) -> String {
    let folder = std::env::var("PERCEPTRA_DATA").expect("PERCEPTRA_DATA names the data folder");
    std::fs::read_to_string(format!("{folder}/{name}")).unwrap()
}

#[test]
fn the_default_rule_restores_digits_that_storkey_cannot_hold() {
    let (images, labels) = data::digits().unwrap();
    let mut generator = random::seeded(0);
    let (mut denoised, mut completed, mut held_by_storkey) = (0, 0, 0);
    for set in 0..100 {
        let image = |digit| (0..labels.len()).filter(|&at| labels[at] == digit).nth(set).unwrap();
        let bits = |at: usize| images[at].iter().map(|&ink| (ink - 0.49).signum()).collect();
        let digits: Vec<Vec<f32>> = (0..10).map(image).map(bits).collect();
        let storkey = HopfieldMemory::builder(64).rule(StorageRule::Storkey).fit(&digits).unwrap();
        held_by_storkey += 10 - storkey.1.unstable.len();

        let (memory, report) = HopfieldMemory::builder(64).fit(&digits).unwrap();
        assert!(report.unstable.is_empty());
        for digit in &digits {
            let (mut noisy, mut half) = (digit.clone(), digit.clone());
            let mut pixels: Vec<usize> = (0..64).collect();
            pixels.shuffle(&mut generator);
            pixels[..6].iter().for_each(|&pixel| noisy[pixel] *= -1.0);
            half[32..].fill(0.0);
            denoised += usize::from(memory.recall(&noisy).unwrap().state == *digit);
            completed += usize::from(memory.recall(&half).unwrap().state == *digit);
        }
    }
    println!(
        "of 1000: {denoised} denoised, {completed} completed, {held_by_storkey} held by Storkey"
    );
    assert!(denoised >= 990 && completed > 900 && held_by_storkey <= 500);
}

#[test]
fn a_graph_is_read_or_its_fault_is_named() {
    let graph = gset::parse("\u{feff}# a path\r\n3 2 \r\n\r\n1 2 -1\r\n3\t2 2.5").unwrap();
    assert_eq!((graph.nodes, graph.edges), (3, vec![(0, 1, -1.0), (2, 1, 2.5)]));
    for (text, fault) in [
        ("", "empty"),
        ("1 2 1", "line 1: expected the two numbers"),
        ("2 1\n0 1 1", "line 2: \"0\" is not a node"),
        ("2 1\n1 2 nan", "not a finite number"),
        ("2 2\n1 2 1", "promises 2 edges, but 1"),
    ] {
        let message = format!("{:#}", gset::parse(text).err().unwrap());
        assert!(message.contains(fault), "{message}");
    }
}

#[test]
fn cities_are_read_or_their_fault_is_named() {
    let file = |metric: &str, rest: &str| {
        tsplib::parse(&format!(
            "DIMENSION: 2\nEDGE_WEIGHT_TYPE : {metric}\nNODE_COORD_SECTION\n2 0 0\n{rest}"
        ))
    };
    for (metric, road) in
        [("EUC_2D", 10.0), ("CEIL_2D", 11.0), ("MAN_2D", 12.0), ("MAX_2D", 10.0), ("ATT", 4.0)]
    {
        let cities = file(metric, "1 1e1 -2\n EOF\n").unwrap().cities().unwrap();
        assert_eq!(cities.tour_length(&[0, 1]).unwrap(), 2.0 * road, "{metric}");
    }
    for (metric, rest, fault) in [
        ("EXPLICIT", "", "line 2: EDGE_WEIGHT_TYPE is \"EXPLICIT\""),
        ("GEO", "", "DIMENSION is 2, but 1"),
        ("GEO", "2 1 1", "given twice"),
        ("GEO", "3 1 1", "not numbered from 1"),
        ("GEO", "1 1,5 1", "line 5: \"1,5\""),
        ("GEO", "1 1 1\nFIXED_EDGES_SECTION", "not supported"),
    ] {
        let message = format!("{:#}", file(metric, rest).err().unwrap());
        assert!(message.contains(fault), "{message}");
    }
}

#[test]
#[ignore = "needs PERCEPTRA_DATA"]
fn mean_cuts_match_those_of_dwave_samplers() {
    for (name, theirs) in [("G1", 11604.8), ("G11", 558.4), ("G14", 3044.4), ("G22", 13329.2)] {
        let graph = gset::parse(&read(&format!("gset/{name}.txt"))).unwrap();
        let problem = MaxCut::from_edges(graph.nodes, graph.edges).unwrap();
        let cuts = Annealer::new().restarts(128).solve(&problem).unwrap().restart_values;
        let mean = cuts.iter().sum::<f64>() / 128.0;
        assert!(mean >= theirs, "{name}: {mean}");
    }
}

#[test]
#[ignore = "needs PERCEPTRA_DATA"]
fn the_bqp250_optima_are_found() {
    for (index, optimum) in (1..).zip([-45607.0, -44810.0, -49037.0, -41274.0, -47961.0]) {
        let half = gset::parse(&read(&format!("bqp/bqp250-{index}.sparse"))).unwrap();
        let entries = half.edges.iter().map(|&(i, j, q)| (i, j, if i == j { q } else { 2.0 * q }));
        let problem = Qubo::from_entries(half.nodes, entries).unwrap();
        for seed in 0..5 {
            assert_eq!(Annealer::new().seed(seed).solve(&problem).unwrap().value, optimum);
        }
    }
}

#[test]
#[ignore = "needs PERCEPTRA_DATA"]
fn the_ten_city_optimum_is_found_for_nine_seeds_in_ten() {
    let text = read("hopfield-tank/cities10.csv");
    let points: Vec<[f64; 2]> =
        csv::Reader::from_reader(text.as_bytes()).deserialize().map(Result::unwrap).collect();
    let cities = Cities::from_coordinates(&points).unwrap();
    let length = |seed| HopfieldTank::new().seed(seed).solve(&cities).unwrap().tour.length;
    let optimal = (0..10).filter(|&seed| (length(seed) - 2.690_670_6).abs() < 1e-6).count();
    println!("ten cities: optimal for {optimal} seeds of 10");
    assert!(optimal >= 9);
}

#[test]
#[ignore = "needs PERCEPTRA_DATA"]
fn tsplib_tours_are_within_a_tenth_of_the_optimum() {
    let optima = [
        ("burma14", 3323.0),
        ("ulysses16", 6859.0),
        ("ulysses22", 7013.0),
        ("att48", 10628.0),
        ("eil51", 426.0),
    ];
    for (name, optimum) in optima {
        let cities = tsplib::parse(&read(&format!("tsplib/{name}.tsp"))).unwrap().cities().unwrap();
        let reports = [0, 1, 2, 3, 4]
            .map(|seed| HopfieldTank::new().seed(seed).two_opt(true).solve(&cities).unwrap());
        let mut alone = reports.each_ref().map(|report| report.tour.length);
        let mut improved = reports.map(|report| report.improved.unwrap().length);
        alone.sort_by(f64::total_cmp);
        improved.sort_by(f64::total_cmp);
        println!("{name}: {} alone, {} after 2-opt, optimum {optimum}", alone[2], improved[2]);
        // A tour below the optimum would mean that the distances are wrong.
        assert!(improved[0] >= optimum && alone[2] <= 1.1 * optimum);
    }
}
