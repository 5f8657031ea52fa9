//! Delays, the recurrent layer and the adaptive filter.

use approx::assert_abs_diff_eq;
use perceptra_activations::Activation;
use perceptra_core::nalgebra::DVector;
use perceptra_core::simd::at_every_level;
use perceptra_recurrent::prelude::*;

use crate::noise;

#[test]
fn a_line_holds_the_last_samples_newest_first() {
    for (taps, width) in [(1, 1), (1, 3), (2, 2), (7, 1), (5, 3)] {
        let mut line = TappedDelayLine::new(taps, width).unwrap();
        let mut all = vec![0.0; taps * width];
        for sample in &noise::<f32>(1, 40, width) {
            all = [sample, &all].concat();
            assert_eq!(line.push(sample).unwrap(), &all[..taps * width]);
            assert_eq!(line.tap(taps - 1), all.chunks(width).nth(taps - 1));
            assert_eq!(line.tap(taps), None);
        }
        line.reset();
        assert_eq!(line, TappedDelayLine::new(taps, width).unwrap());
    }
}

#[test]
fn a_delay_starts_from_its_initial_condition_after_every_reset() {
    let mut delay = Delay::new(&[5.0, 6.0]).unwrap();
    for steps in 1..8 {
        let mut expected = [5.0, 6.0];
        for input in (0..steps).map(|t| [f64::from(t), 1.0]) {
            assert_eq!(delay.step(&input).unwrap(), expected);
            expected = input;
        }
        delay.reset();
    }
}

#[test]
fn the_recurrent_layer_follows_its_equation_at_every_width() {
    at_every_level(|| {
        for neurons in 1..=35 {
            let (w, u, b) =
                (noise::<f64>(1, neurons, neurons), noise(2, neurons, 3), noise(3, neurons, 1));
            let mut layer =
                RecurrentLayer::from_rows(&w, &u, b.as_flat(), Activation::Sigmoid).unwrap();
            assert_eq!(layer.feedback_weights().transpose().as_slice(), w.as_flat());
            assert_eq!(layer.input_weights().transpose().as_slice(), u.as_flat());
            let mut a = DVector::zeros(neurons);
            for p in &noise::<f64>(4, 5, 3) {
                let n = layer.feedback_weights() * a
                    + layer.input_weights() * DVector::from_row_slice(p)
                    + DVector::from_row_slice(b.as_flat());
                a = n.map(|n| 1.0 / (1.0 + (-n).exp()));
                assert_abs_diff_eq!(layer.step(p).unwrap(), a.as_slice(), epsilon = 1e-12);
            }
        }
    });
}

#[test]
fn a_run_that_overflows_leaves_the_state_alone() {
    let mut layer =
        RecurrentLayer::<f32>::from_rows(&[[10.0]], &[[1.0]], &[0.0], Activation::Relu).unwrap();
    layer.step(&[2.0]).unwrap();
    assert!(layer.run(&[0.0; 100]).is_err());
    assert_eq!(layer.state(), [2.0]);
}

#[test]
fn the_default_filter_removes_20_db_of_noise_in_any_units() {
    let (source, room) = (noise::<f32>(1, 30_000, 1).into_vec(), noise::<f32>(2, 16, 1).into_vec());
    let echo: Vec<f32> = (0..source.len())
        .map(|t| room.iter().zip(source[..=t].iter().rev()).map(|(w, p)| 0.25 * w * p).sum())
        .collect();
    let voice: Vec<f32> = (0..source.len()).map(|t| (0.1 * t as f32).sin()).collect();
    for (input_unit, target_unit) in [(1.0, 1.0), (1e-6, 1.0), (32_000.0, 1e-3)] {
        let inputs: Vec<f32> = source.iter().map(|p| p * input_unit).collect();
        let targets: Vec<f32> =
            voice.iter().zip(&echo).map(|(v, e)| (v + e) * target_unit).collect();
        let steps = AdaptiveFilter::builder(32).build().unwrap().run(&inputs, &targets).unwrap();
        let before: f32 = echo[20_000..].iter().map(|e| e * e).sum();
        let after: f32 =
            (20_000..30_000).map(|t| (steps[t].error / target_unit - voice[t]).powi(2)).sum();
        assert!(10.0 * (before / after).log10() > 20.0, "{before} to {after}");
    }
}

#[test]
fn a_filter_that_has_learnt_a_response_applies_it() {
    let mut filter = AdaptiveFilter::builder(3).rate(1.0).build().unwrap();
    let mut last = 0.0;
    for &input in noise::<f64>(1, 500, 1).as_flat() {
        filter.step(input, 2.0 * input - last).unwrap();
        last = input;
    }
    filter.reset();
    let response = [1.0, 0.0, 0.0, 0.0].map(|input| filter.apply(input).unwrap());
    assert_abs_diff_eq!(&response[..], &[2.0, -1.0, 0.0, 0.0][..], epsilon = 1e-9);
}

#[test]
fn streaming_never_allocates() {
    let (p, t) = (noise::<f32>(1, 50, 2), noise::<f32>(2, 50, 1));
    let series = TimeSeries::with_input(&p, &t).unwrap();
    let mut narx =
        Narx::builder(1..=3).input_delays(0..=1).build(&series).unwrap().stream(&series).unwrap();
    let mut elman = Elman::builder(20).build(2, 1).unwrap();
    let (mut layer, mut delay) = (elman.layer().clone(), Delay::new(&p[0]).unwrap());
    let (mut line, mut filter) =
        (TappedDelayLine::new(3, 2).unwrap(), AdaptiveFilter::builder(8).build().unwrap());
    let allocations = allocation_counter::measure(|| {
        for (input, target) in p.iter().zip(&t) {
            delay.step(input).unwrap();
            line.push(input).unwrap();
            layer.step(input).unwrap();
            elman.step(input).unwrap();
            filter.step(input[0], target[0]).unwrap();
            filter.apply(input[1]).unwrap();
            filter.step(f32::NAN, 0.0).unwrap_err();
            narx.step(input).unwrap();
            narx.observe(input, target).unwrap();
        }
        narx.reset(&series).unwrap();
        elman.reset();
        filter.reset();
    });
    assert_eq!(allocations.count_total, 0);
}
