//! Streams that fall silent, fade in or are knocked.

use perceptra_recurrent::prelude::*;

use crate::noise;

/// What the default filter leaves of the noise, whose source has this loudness at each step. The
/// voice and the noise at full loudness both have a power near 1.
fn leftovers(steps: usize, loudness: impl Fn(usize) -> f32) -> Vec<f32> {
    let sounds = noise::<f32>(1, steps, 2);
    let (mut filter, mut last) = (AdaptiveFilter::builder(8).build().unwrap(), 0.0);
    let step = |(time, sound): (usize, &[f32])| {
        let (source, voice) = (loudness(time) * sound[0], sound[1]);
        let heard = voice + 0.8 * source - 0.6 * std::mem::replace(&mut last, source);
        filter.step(source, heard).unwrap().error - voice
    };
    sounds.iter().enumerate().map(step).collect()
}

fn power(values: &[f32]) -> f32 {
    values.iter().map(|value| value * value).sum::<f32>() / values.len() as f32
}

#[test]
fn noise_that_starts_after_mere_hiss_gives_no_burst() {
    for (lull, hiss) in [(0..20_000, 1e-4), (0..20_000, 1e-18), (10_000..2_000_000, 1e-4)] {
        let left = leftovers(lull.end + 5000, |time| if lull.contains(&time) { hiss } else { 1.0 });
        let (first, last) = (power(&left[lull.end..][..200]), power(&left[lull.end + 4000..]));
        assert!(first < 2.0 && last < 0.02, "{lull:?} at {hiss}: {first}, then {last}");
    }
}

#[test]
fn what_was_learnt_outlasts_a_short_lull_and_any_digital_silence() {
    for (lull, hiss) in [(10_000..100_000, 1e-4), (10_000..2_000_000, 0.0)] {
        let left = leftovers(lull.end + 200, |time| if lull.contains(&time) { hiss } else { 1.0 });
        assert!(power(&left[lull.end..]) < 0.02, "{lull:?}");
    }
}

#[test]
fn a_knock_on_the_input_alone_spares_useful_weights() {
    let mut filter = AdaptiveFilter::<f32>::builder(1).build().unwrap();
    for &input in noise::<f32>(1, 5000, 1).as_flat() {
        filter.step(input, 2.0 * input).unwrap();
    }
    filter.step(1000.0, 0.1).unwrap();
    assert!((filter.adaline().weights()[0] - 2.0).abs() < 0.05);
}

#[test]
fn a_leaky_state_fades_to_exactly_zero() {
    let linear = perceptra_activations::Activation::Linear;
    let mut layer = RecurrentLayer::<f32>::from_rows(&[[0.9]], &[[1.0]], &[0.0], linear).unwrap();
    layer.step(&[1.0]).unwrap();
    assert_eq!(layer.run(&[0.0; 2000]).unwrap()[1999], [0.0]);
    let error = layer.step(&[f32::NAN]).unwrap_err();
    assert_eq!(error.to_string(), "the input must be finite, but value 0 is NaN");
}
