use perceptra_core::Persist;
use perceptra_core::random::{self, RngExt};
use perceptra_core::simd::at_every_level;
use perceptra_hamming::{BitCode, HammingIndex, Neighbor};

use crate::{assert_fails, assert_round_trip};

fn random_codes(seed: u64, count: usize, bits: usize) -> Vec<BitCode> {
    let mut generator = random::seeded(seed);
    let mut bools = || (0..bits).map(|_| generator.random()).collect::<Vec<bool>>();
    (0..count).map(|_| BitCode::from_bools(&bools()).unwrap()).collect()
}

/// Checks every kind of search against a bit-by-bit count.
fn assert_exact(codes: &[BitCode], probes: &[BitCode], k: usize, radius: usize) {
    let index = HammingIndex::from_codes(codes).unwrap();
    let ranking = |probe: &BitCode| {
        let distance =
            |code: &BitCode| code.iter().zip(probe.iter()).filter(|(a, b)| a != b).count();
        let all = codes.iter().map(distance).enumerate();
        let mut all: Vec<_> = all.map(|(index, distance)| Neighbor { distance, index }).collect();
        all.sort();
        all
    };
    let rankings: Vec<_> = probes.iter().map(ranking).collect();
    at_every_level(|| {
        let nearest = index.nearest_batch(probes).unwrap();
        let k_nearest = index.k_nearest_batch(probes, k).unwrap();
        let within = index.within_batch(probes, radius).unwrap();
        for (i, (probe, all)) in probes.iter().zip(&rankings).enumerate() {
            let up_to = |limit| &all[..all.partition_point(|code| code.distance <= limit)];
            assert_eq!([nearest[i], index.nearest(probe).unwrap()], [all[0]; 2]);
            assert_eq!(k_nearest[i], all[..k.min(all.len())]);
            assert_eq!(k_nearest[i], index.k_nearest(probe, k).unwrap());
            assert_eq!(within[i], up_to(radius));
            assert_eq!(within[i], index.within(probe, radius).unwrap());
            assert_eq!(index.all_nearest(probe).unwrap(), up_to(all[0].distance));
        }
    });
}

#[test]
fn every_search_is_exact_at_every_length() {
    for bits in (1..=70).chain([255, 256, 991, 993, 1024, 9000]) {
        let (codes, probes) = (random_codes(1, 1 + bits % 97, bits), random_codes(2, 6, bits));
        assert_exact(&codes, &probes, bits % 9, bits / 2);
    }
}

#[test]
fn searches_that_threads_share_are_exact() {
    // Short codes tie often, within a thread's part of the table and across parts.
    let codes = random_codes(3, 1_500_000, 18);
    assert_exact(&codes, &random_codes(4, 3, 18), 20, 1);
    assert_exact(&codes[..45_000], &random_codes(5, 131, 18), 3, 2);
}

#[test]
fn opposite_codes_are_their_length_apart() {
    for bits in [1, 7, 63, 65, 992, 1024, 70_000] {
        let [ones, zeros] = [true, false].map(|bit| BitCode::from_bools(&vec![bit; bits]).unwrap());
        assert_eq!(ones.distance(&zeros), Ok(bits));
        let index = HammingIndex::from_codes(&[ones]).unwrap();
        at_every_level(|| assert_eq!(index.nearest(&zeros).unwrap().distance, bits));
    }
}

#[test]
fn the_ten_nearest_of_two_are_two() {
    let codes = random_codes(6, 2, 40);
    let index = HammingIndex::from_codes(&codes).unwrap();
    assert_eq!(index.k_nearest(&codes[0], 10).unwrap().len(), 2);
    assert_eq!(index.k_nearest(&codes[0], usize::MAX).unwrap().len(), 2);
    assert_eq!(index.within(&codes[0], usize::MAX).unwrap().len(), 2);
}

#[test]
fn an_empty_index_finds_nothing() {
    let (index, probe) = (HammingIndex::new(9).unwrap(), &random_codes(7, 1, 9)[0]);
    assert_fails(index.nearest(probe), "the index must not be empty");
    assert_eq!(index.k_nearest(probe, 3), Ok(vec![]));
    assert_eq!(index.all_nearest(probe), Ok(vec![]));
    assert_eq!(index.within_batch(&[], 3), Ok(vec![]));
    assert_round_trip(&index);
}

#[test]
fn every_way_of_adding_and_saving_keeps_the_codes() {
    for bits in [1, 8, 13, 32, 33, 64, 90, 100] {
        let codes = random_codes(8, 37, bits);
        let mut index = HammingIndex::new(bits).unwrap();
        let bytes: Vec<u8> = codes[1..20].iter().flat_map(BitCode::to_bytes).collect();
        assert_eq!(index.add(&codes[0]), Ok(0));
        assert_eq!(index.add_bytes(&bytes), Ok(1..20));
        assert_eq!(index.add_batch(&codes[20..]), Ok(20..37));
        assert_eq!((0..99).filter_map(|i| index.get(i)).collect::<Vec<_>>(), codes);
        assert_eq!(BitCode::from_bipolar(&codes[0].to_bipolar::<f64>()).unwrap(), codes[0]);
        assert_round_trip(&index);
    }
}

#[test]
fn a_stored_bit_takes_one_bit() {
    let mut index = HammingIndex::new(256).unwrap();
    index.add_bytes(&vec![0; 32 * 10_000]).unwrap();
    assert_eq!(index.memory_bytes(), 32 * 10_000);
    for code in random_codes(9, 5000, 256) {
        index.add(&code).unwrap();
        assert!(index.memory_bytes() <= 36 * index.len().next_multiple_of(16));
    }
}

#[test]
fn one_crowded_probe_among_many_gets_all_its_results() {
    let [zeros, ones] = [0, 255].map(|byte| BitCode::from_bytes(&[byte], 8).unwrap());
    let index = HammingIndex::from_codes(&vec![zeros.clone(); 5000]).unwrap();
    let mut probes = vec![ones; 10_000];
    probes[77] = zeros;
    let found = index.within_batch(&probes, 0).unwrap();
    assert_eq!((found[77].len(), found.concat().len()), (5000, 5000));
}

#[test]
fn results_too_many_to_hold_are_refused() {
    let codes = random_codes(10, 17_000, 8);
    let index = HammingIndex::from_codes(&codes).unwrap();
    assert_fails(index.k_nearest_batch(&codes, usize::MAX), "too large");
}

#[test]
fn malformed_codes_are_named_and_change_nothing() {
    assert_fails(BitCode::from_bipolar(&[1.0, 0.0, 1.0, 0.0]), "from_binary");
    assert_fails(BitCode::from_binary(&[1.0, -1.0]), "from_bipolar");
    assert_fails(BitCode::from_bytes(&[0b1010_0000], 3), "from the lowest");
    let mut index = HammingIndex::new(12).unwrap();
    assert_fails(index.add_bytes(&[1, 2, 3]), "last code");
    assert_fails(index.add_bytes(&[1, 2, 3, 16]), "value 3 is 16");
    assert_fails(index.add_batch(&[random_codes(1, 1, 12), random_codes(1, 1, 13)].concat()), "13");
    assert!(index.is_empty());

    let mut record = index.to_record().unwrap();
    record.put_tensor("codes", &[1, 1], vec![1_u64 << 12]);
    assert_fails(HammingIndex::from_record(record), "past its end");
}
