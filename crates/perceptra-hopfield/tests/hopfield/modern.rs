use approx::assert_abs_diff_eq;
use perceptra_core::nalgebra::{DMatrix, DVector};
use perceptra_core::{random, simd};
use perceptra_hopfield::{ModernHopfield, Reached};

use crate::{assert_round_trip, random_patterns};

#[test]
fn a_step_is_attention_and_lowers_the_energy() {
    let mut generator = random::seeded(1);
    for width in [1, 7, 16, 37] {
        let patterns = random_patterns::<f64>(&mut generator, 21, width);
        let probe = DVector::from_fn(width, |_, _| random::normal::<f64>(&mut generator));
        let x = DMatrix::from_vec(width, 21, patterns.concat());
        let scores = (x.transpose() * &probe * 0.3).map(f64::exp);
        let attention = x * &scores / scores.sum();
        simd::at_every_level(|| {
            let settings = ModernHopfield::builder(width).beta(0.3).max_steps(1);
            let (memory, _) = settings.fit(&patterns).unwrap();
            let next = memory.recall(probe.as_slice()).unwrap().state;
            assert_abs_diff_eq!(next[..], attention.as_slice(), epsilon = 1e-12);
            assert!(memory.energy(&next).unwrap() < memory.energy(probe.as_slice()).unwrap());
        });
    }
}

#[test]
fn the_default_holds_patterns_of_any_length_scale_and_offset() {
    let mut generator = random::seeded(2);
    for (scale, offset) in [(1.0, 0.0), (1e-9, 0.0), (1e9, 0.0), (1.0, 1e4)] {
        let mut draw = |size: f32| random::normal::<f32>(&mut generator) * size * scale;
        let patterns: Vec<Vec<f32>> = (0..300)
            .map(|index| (0..20).map(|_| offset + draw(1.0 + (index % 3) as f32)).collect())
            .collect();
        let (mut memory, _) = ModernHopfield::builder(20).fit(&patterns[..1]).unwrap();
        assert!(memory.store(&patterns[1..]).unwrap().unstable.is_empty());
        for (index, pattern) in patterns.iter().enumerate() {
            let noisy: Vec<f32> = pattern.iter().map(|value| value + draw(0.3)).collect();
            let half: Vec<_> = (0..20).map(|at| (at < 10).then_some(pattern[at])).collect();
            for recall in [memory.recall(&noisy), memory.complete(&half)].map(Result::unwrap) {
                assert_eq!((recall.reached, &recall.state), (Reached::Pattern(index), pattern));
            }
        }
    }
}

#[test]
fn a_blend_is_spurious_but_a_repeated_pattern_is_not() {
    let (memory, report) = ModernHopfield::builder(1).fit(&[[-1.0], [1.0], [5.0], [5.0]]).unwrap();
    assert!(report.unstable.is_empty());
    assert_eq!(memory.recall(&[0.0]).unwrap().reached, Reached::Spurious);
    assert_eq!(memory.recall(&[4.0]).unwrap().reached, Reached::Pattern(2));
}

#[test]
fn it_is_saved_whole() {
    for settings in [ModernHopfield::builder(2), ModernHopfield::builder(2).beta(0.1)] {
        assert_round_trip(&settings.clone().build().unwrap());
        assert_round_trip(&settings.fit(&[[0.1, 0.2], [3.0, -1.0]]).unwrap().0);
    }
}

#[test]
fn a_pattern_stored_many_times_comes_back_exactly() {
    let (often, once) = ([10_000.1_f32, 0.3], [10_000.2, 0.3]);
    let (memory, _) =
        ModernHopfield::builder(2).fit(&[vec![often; 300], vec![once]].concat()).unwrap();
    let recall = memory.recall(&[10_000.1, 0.31]).unwrap();
    assert_eq!((recall.reached, recall.state), (Reached::Pattern(0), often.to_vec()));
}
