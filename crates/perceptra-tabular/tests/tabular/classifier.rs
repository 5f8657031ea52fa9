use std::ops::ControlFlow;
use std::sync::Mutex;

use approx::assert_abs_diff_eq;
use perceptra_core::{Persist, StopReason};
use perceptra_data::metrics::accuracy;
use perceptra_tabular::{Classifier, TabularBuilder};

use crate::uniform;

fn builder<'a>() -> TabularBuilder<'a, Classifier<f32>> {
    Classifier::builder()
}

#[test]
fn xor_is_found_among_inputs_that_mean_nothing() {
    let label = |x: &[f32]| if x[0] * x[1] > 0.0 { "same" } else { "different" };
    let (train, test) = (uniform(400, 12, 1), uniform(400, 12, 2));
    let (model, report) =
        builder().fit(&train, &train.iter().map(label).collect::<Vec<_>>()).unwrap();
    let actual: Vec<_> = test.iter().map(label).collect();
    assert!(accuracy(&model.predict_batch(&test).unwrap(), &actual).unwrap() > 0.9);
    assert!(report.trials > 0 && report.networks.len() == 3);
}

#[test]
fn four_samples_of_xor_are_learnt() {
    let (corners, labels) = ([[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]], [7, -2, -2, 7]);
    let (model, _) = builder().fit(&corners, &labels).unwrap();
    assert_eq!(model.predict_batch(&corners).unwrap(), labels);
    assert_eq!(model.labels(), [-2, 7]);
}

#[test]
fn without_a_hidden_layer_it_finds_the_log_odds() {
    // One in four is true at 0, and three in four at 1.
    let inputs: Vec<_> = (0..4000).map(|row| [(row % 2) as f32]).collect();
    let labels: Vec<_> = (0..4000).map(|row| (row / 2 % 4 == 0) != (row % 2 == 1)).collect();
    let (model, _) = builder().hidden([]).fit(&inputs, &labels).unwrap();
    for (input, probability) in [(0.0, 0.25), (1.0, 0.75), (2.0, 27.0 / 28.0)] {
        assert_abs_diff_eq!(model.forward(&[input]).unwrap()[1], probability, epsilon = 1e-3);
    }
}

#[test]
fn weights_shift_the_probabilities() {
    let labels: Vec<_> = (0..200).map(|row| if row % 10 == 0 { "rare" } else { "usual" }).collect();
    let weights: Vec<_> = labels.iter().map(|&it| if it == "rare" { 27.0 } else { 1.0 }).collect();
    let cases = [
        (builder(), 0.1),
        (builder().balanced(true), 0.5),
        (builder().class_weight("rare", 3.0), 0.25),
        (builder().sample_weights(&weights), 0.75),
    ];
    for (builder, probability) in cases {
        let (model, _) = builder.fit(&[[1.0]; 200], &labels).unwrap();
        assert_abs_diff_eq!(model.forward(&[1.0]).unwrap()[0], probability, epsilon = 0.04);
    }
    assert!(builder().class_weight("absent", 2.0).fit(&[[1.0]; 200], &labels).is_err());
}

#[test]
fn the_runner_and_the_record_agree_with_the_model() {
    let inputs = uniform(300, 3, 3);
    let labels: Vec<u8> = inputs.iter().map(|x| (x[0] * 1.5 + 1.5) as u8 * 5).collect();
    let fit = |seed| builder().epochs(5).seed(seed).fit(&inputs, &labels).unwrap().0;
    let model = fit(1);
    assert!(model == fit(1) && model != fit(2));

    let (mut runner, mut outputs) = (model.runner(), [f32::NAN; 900]);
    runner.forward_batch(&inputs, &mut outputs).unwrap();
    assert_abs_diff_eq!(
        &outputs[..],
        model.forward_batch(&inputs).unwrap().as_flat(),
        epsilon = 1e-6
    );
    assert_abs_diff_eq!(outputs[897..].iter().sum::<f32>(), 1.0, epsilon = 1e-6);
    let single = model.forward(&inputs[7]).unwrap();
    assert_abs_diff_eq!(runner.forward(&inputs[7]).unwrap(), &single[..], epsilon = 1e-6);
    assert_eq!(runner.predict(&inputs[7]).copied(), model.predict(&inputs[7]));

    let record = model.to_record().unwrap();
    assert_eq!(Classifier::<f32>::from_record(record.clone()).unwrap().labels(), ["0", "5", "10"]);
    assert_eq!(Classifier::from_record(record.clone()), Ok(model));
    for name in record.settings.keys() {
        let mut damaged = record.clone();
        damaged.settings.remove(name);
        assert!(Classifier::<f32>::from_record(damaged).is_err(), "{name}");
    }
}

#[test]
fn progress_adds_up_to_one_and_can_stop_the_fit() {
    let (inputs, labels) = (uniform(60, 2, 4), [true, false].repeat(30));
    let done = Mutex::new(0.0);
    let watched = builder().epochs(4).on_progress(|progress| {
        *done.lock().unwrap() += progress.share;
        ControlFlow::Continue(())
    });
    watched.fit(&inputs, &labels).unwrap();
    assert_abs_diff_eq!(*done.lock().unwrap(), 1.0, epsilon = 1e-9);

    let (_, report) =
        builder().on_progress(|_| ControlFlow::Break(())).fit(&inputs, &labels).unwrap();
    assert_eq!((report.stop, report.networks[0].epochs), (StopReason::StoppedByCaller, 1));
}
