//! NARX, in the open and the closed loop.

use approx::assert_abs_diff_eq;
use perceptra_core::{Batch, Error};
use perceptra_mlp::prelude::*;
use perceptra_recurrent::prelude::*;

use crate::{differences, noise};

const STEPS: usize = 300;

/// Two outputs in different units and three inputs, with gaps in the delays.
fn tangled() -> (Narx<f64>, TimeSeries<'static, f64>) {
    let raw = noise::<f64>(2, STEPS, 2);
    let outputs = Batch::from_fn(STEPS, 2, |t, i| [1.0, 7.0][i] * raw[t][i] + 3.0).unwrap();
    let series = TimeSeries::with_input(noise(1, STEPS, 3), outputs).unwrap();
    (Narx::builder([3, 1]).input_delays([0, 2]).hidden([2]).build(&series).unwrap(), series)
}

#[test]
fn samples_hold_the_delayed_outputs_and_then_the_delayed_inputs() {
    let series = TimeSeries::with_input(&[10.0, 20.0, 30.0, 40.0], &[1.0, 2.0, 3.0, 4.0]).unwrap();
    let model = Narx::builder(1..=2).input_delays([0, 1]).build(&series).unwrap();
    let (inputs, targets) = model.samples(&series).unwrap();
    assert_eq!(inputs.as_flat(), [2.0, 1.0, 30.0, 20.0, 3.0, 2.0, 40.0, 30.0]);
    assert_eq!(targets.as_flat(), [3.0, 4.0]);
}

#[test]
fn a_stream_fed_measurements_equals_the_open_loop() {
    let (model, series) = tangled();
    let mut stream = model.stream(&series).unwrap();
    stream.reset(&series.slice(0..3).unwrap()).unwrap();
    for (time, expected) in (3..).zip(&model.one_step_ahead(&series).unwrap()) {
        let input = &series.inputs().unwrap()[time];
        assert_abs_diff_eq!(stream.predict(input).unwrap(), expected, epsilon = 1e-12);
        stream.observe(input, &series.outputs()[time]).unwrap();
    }
}

#[test]
fn a_simulation_is_its_own_open_loop_prediction() {
    let (model, series) = tangled();
    let (past, inputs) = (series.slice(0..3).unwrap(), series.inputs().unwrap());
    let simulated = model.simulate(&past, inputs.slice(3..STEPS).unwrap()).unwrap();
    let whole =
        Batch::from_vec([past.outputs().as_flat(), simulated.as_flat()].concat(), 2).unwrap();
    let predicted = model.one_step_ahead(&TimeSeries::with_input(inputs, whole).unwrap()).unwrap();
    assert_abs_diff_eq!(predicted.as_flat(), simulated.as_flat(), epsilon = 1e-12);
}

#[test]
fn the_input_gradient_matches_central_differences() {
    let (model, past) = tangled();
    let (inputs, weights) = (noise::<f64>(3, 8, 3), noise::<f64>(4, 8, 2));
    let expected = differences(inputs.as_flat(), |inputs| {
        let outputs = model.simulate(&past, Batch::from_flat(inputs, 3).unwrap()).unwrap();
        outputs.as_flat().iter().zip(weights.as_flat()).map(|(y, weight)| y * weight).sum()
    });
    let gradient = model.input_gradient(&past, &inputs, &weights).unwrap();
    assert_abs_diff_eq!(gradient.as_flat(), &expected[..], epsilon = 1e-7);
}

#[test]
fn a_heavily_damped_step_through_the_feedback_follows_the_true_gradient() {
    let (model, series) = tangled();
    let mut net = model.network().clone();
    let clamped = net.output_scaling().unwrap().clone().clamped(&[2.8, -99.0], &[99.0, 5.0]);
    net.set_output_scaling(clamped.unwrap()).unwrap();
    let model = Narx::new(net, [3, 1], [0, 2]).unwrap();
    let units = model.network().output_scaling().unwrap().scale();
    let loss_at = |parameters: &[f64]| {
        let mut net = model.network().clone();
        net.set_parameters(parameters).unwrap();
        let model = Narx::new(net, [3, 1], [0, 2]).unwrap();
        let segment = |start: usize| {
            let future = series.slice(start..STEPS.min(start + 9)).unwrap();
            let simulated =
                model.simulate(&series.slice(0..start).unwrap(), future.inputs().unwrap()).unwrap();
            let errors = simulated
                .as_flat()
                .iter()
                .zip(future.outputs().as_flat())
                .zip(units.iter().cycle());
            errors.map(|((y, t), unit)| ((y - t) / unit).powi(2)).sum::<f64>()
        };
        (3..STEPS).step_by(9).map(segment).sum::<f64>() / (2 * (STEPS - 3)) as f64
    };
    let before = model.network().parameters();
    let mut moved = model.clone();
    let mut one_short_step = LevenbergMarquardt::new().epochs(1).damping(1e7).tolerance(0.0);
    let report = moved.refine_with(&mut one_short_step, &series, 9).unwrap();
    assert_abs_diff_eq!(report.first_loss, loss_at(&before), epsilon = 1e-12);
    let step: Vec<f64> =
        before.iter().zip(moved.network().parameters()).map(|(a, b)| 2e7 * (a - b)).collect();
    assert_abs_diff_eq!(&step[..], &differences(&before, loss_at)[..], epsilon = 1e-5);
}

#[test]
fn the_closed_loop_undoes_the_bias_that_noisy_measurements_give_the_open_loop() {
    let (inputs, static_noise) = (noise::<f32>(1, 2000, 1), noise::<f32>(2, 2000, 1));
    let mut state = 0.0;
    let measure = |t: usize, _| {
        state = 0.9 * state + inputs[t][0];
        state + static_noise[t][0]
    };
    let series =
        TimeSeries::with_input(&inputs, Batch::from_fn(2000, 1, measure).unwrap()).unwrap();
    let (mut model, _) = Narx::builder([1]).input_delays([0]).fit_linear(&series).unwrap();
    assert!(model.network().parameters()[0] < 0.8);
    let report = model.refine(&series, usize::MAX).unwrap();
    assert_eq!(report.segments, [10, 30, 90, 270, 810, 1999]);
    assert_abs_diff_eq!(&model.network().parameters()[..], &[0.9, 1.0, 0.0][..], epsilon = 0.03);
}

#[test]
fn a_linear_model_is_refined_alike_in_any_units() {
    let (inputs, static_noise) = (noise::<f32>(1, 1000, 1), noise::<f32>(2, 1000, 1));
    let mut found = Vec::new();
    for (offset, unit, input_unit) in
        [(0.0, 1.0, 1.0), (1000.0, 1.0, 1.0), (1e5, 10.0, 1e-3), (0.0, 1e-6, 1e4)]
    {
        let mut state = 0.0;
        let measure = |t: usize, _| {
            state = 0.9 * state + inputs[t][0];
            offset + unit * (state + static_noise[t][0])
        };
        let driven = Batch::from_fn(1000, 1, |t, _| input_unit * inputs[t][0]).unwrap();
        let series =
            TimeSeries::with_input(driven, Batch::from_fn(1000, 1, measure).unwrap()).unwrap();
        let (mut model, _) = Narx::builder([1]).input_delays([0]).fit_linear(&series).unwrap();
        let report = model.refine(&series, usize::MAX).unwrap();
        found.push((model.network().parameters()[0], report.loss / f64::from(unit * unit)));
    }
    assert!(found.iter().all(|&(pole, loss)| (pole - 0.9).abs() < 0.02 && loss < 1.1), "{found:?}");
}

#[test]
fn refining_spares_frozen_layers() {
    let (model, series) = tangled();
    let mut net = model.network().clone();
    net.freeze(..1).unwrap();
    let mut model = Narx::new(net.clone(), [3, 1], [0, 2]).unwrap();
    model
        .refine_with(&mut LevenbergMarquardt::new().bayesian(true).epochs(5), &series, 20)
        .unwrap();
    assert_eq!(model.network().layers()[0], net.layers()[0]);
    assert_ne!(model.network().layers()[1], net.layers()[1]);
}

#[test]
fn any_trainer_learns_the_logistic_map_which_no_linear_model_can() {
    let values: Vec<f64> =
        std::iter::successors(Some(0.3), |y| Some(3.9 * y * (1.0 - y))).take(300).collect();
    let series = TimeSeries::new(&values).unwrap();
    let builder = Narx::builder([1]);
    assert!(builder.fit_linear(&series).unwrap().1.loss > 0.05);
    assert!(builder.fit(&series).unwrap().1.loss < 1e-5);
    let untrained = || builder.build(&series).unwrap();
    assert!(untrained().train(&mut Lbfgs::new(), &series).unwrap().loss < 0.01);
    assert!(untrained().train(&mut Trainer::new(Adam::new(0.02)), &series).unwrap().loss < 0.01);
}

#[test]
fn an_exploding_forecast_is_a_divergence_error() {
    let doubling = TimeSeries::<f32>::new(&[1.0, 2.0, 4.0, 8.0]).unwrap();
    let (model, _) = Narx::builder([1]).fit_linear(&doubling).unwrap();
    assert!(matches!(model.forecast(&doubling, 1000), Err(Error::Diverged { .. })));
}
