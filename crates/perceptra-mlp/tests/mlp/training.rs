use std::ops::ControlFlow;

use perceptra_core::{Batch, Error, Persist, Result, StopReason};
use perceptra_mlp::Activation::*;
use perceptra_mlp::Targets;
use perceptra_mlp::prelude::*;

use crate::{assert_close, layer, network, samples, scaled};

fn noisy_trainer() -> Trainer<f32> {
    Trainer::new(AdamW::new(0.01))
        .batch_size(7)
        .schedule(Schedule::Cosine { epochs: 10, floor: 0.1 })
        .loss(Loss::Huber { delta: 0.4 })
        .dropout(0.2)
        .input_noise(0.1)
        .clip_norm(0.5)
        .seed(3)
}

#[test]
fn ten_calls_of_one_epoch_equal_one_call_of_ten_even_through_checkpoints() -> Result<()> {
    let (inputs, targets) = (samples(1, 30, 3), samples(2, 30, 2));
    let first = scaled(network(&[3, 20, 2], Tanh, Linear));
    let [mut unbroken, mut in_parts, mut reseeded] = [(); 3].map(|()| first.clone());
    noisy_trainer().epochs(10).fit(&mut unbroken, &inputs, &targets)?;
    noisy_trainer().epochs(10).seed(4).fit(&mut reseeded, &inputs, &targets)?;
    let mut trainer = noisy_trainer().epochs(1);
    let mut saved = Checkpoint { network: first, trainer: trainer.clone() };
    for _ in 0..10 {
        trainer.fit(&mut in_parts, &inputs, &targets)?;
        saved = Checkpoint::from_record(saved.to_record()?)?;
        saved.trainer.fit(&mut saved.network, &inputs, &targets)?;
    }
    assert!(in_parts == unbroken && saved.network == unbroken && reseeded != unbroken);
    Ok(())
}

/// The bias climbs by 1 an epoch, so its distances from `best` are the validation losses.
fn climb(
    best: f64,
    epochs: usize,
    patience: usize,
) -> Result<(f64, perceptra_mlp::TrainingReport)> {
    let mut net = layer(&[[0.0]], &[0.0], Linear);
    let held_out = [[best]];
    let training =
        Training::new(&[[0.0]], &[[100.0]])?.validation(&[[0.0]], &held_out)?.patience(patience);
    let report = Trainer::new(Sgd::new(1.0))
        .loss(Loss::Absolute)
        .epochs(epochs)
        .fit_with(&mut net, training)?;
    Ok((net.parameters()[1], report))
}

#[test]
fn the_best_weights_are_returned_with_patience_left() -> Result<()> {
    let (bias, report) = climb(2.25, 3, 5)?;
    let losses: Vec<_> = report.history.iter().filter_map(|epoch| epoch.validation_loss).collect();
    assert_eq!(losses, [1.25, 0.25, 0.75]);
    assert_eq!((bias, report.kept_epoch, report.stop), (2.0, 2, StopReason::BudgetSpent));
    assert_eq!((report.loss, report.validation_loss), (99.0, Some(0.25)));
    Ok(())
}

#[test]
fn training_stops_when_patience_runs_out() -> Result<()> {
    // Epochs 4 and 5 tie, and a tie is no improvement.
    let (bias, report) = climb(4.5, 50, 3)?;
    assert_eq!((bias, report.epochs, report.stop), (4.0, 7, StopReason::NoImprovement));
    Ok(())
}

#[test]
fn the_callback_can_stop_the_run() -> Result<()> {
    let (mut net, mut seen) = (layer(&[[0.0]], &[0.0], Linear), Vec::new());
    let training = Training::new(&[[0.0]], &[[100.0]])?.on_epoch(|epoch| {
        seen.push(epoch.loss);
        if epoch.number == 3 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    let report = Trainer::new(Sgd::new(1.0)).loss(Loss::Absolute).fit_with(&mut net, training)?;
    assert_eq!((report.stop, seen), (StopReason::StoppedByCaller, vec![100.0, 99.0, 98.0]));
    assert_eq!(net.parameters(), [0.0, 3.0]);
    Ok(())
}

#[test]
fn batches_that_lack_a_class_or_hold_one_sample_train() -> Result<()> {
    let (points, classes) = ([[-1.0], [-0.9], [0.0], [0.9], [1.0]], [0, 0, 1, 2, 2]);
    let mut net = network::<f32>(&[1, 8, 3], Tanh, Softmax);
    Trainer::new(Adam::new(0.05)).batch_size(2).fit(&mut net, &points, &classes)?;
    assert_eq!(net.classify_batch(&points)?, classes);
    Ok(())
}

#[test]
fn an_epoch_meets_each_sample_once() -> Result<()> {
    let (inputs, targets) = (samples::<f64>(1, 23, 3), samples(2, 23, 2));
    let mut net = network(&[3, 2], Linear, Linear);
    let report =
        Trainer::new(Sgd::new(0.0)).batch_size(5).epochs(1).fit(&mut net, &inputs, &targets)?;
    assert_close(&[report.loss], &[net.loss(&inputs, &targets, &Loss::Squared)?], 1e-12);
    Ok(())
}

#[test]
fn the_schedule_moves_within_an_epoch() -> Result<()> {
    let mut net = layer(&[[0.0]], &[0.0], Linear);
    let trainer = Trainer::new(Sgd::new(1.0)).loss(Loss::Absolute).batch_size(1).epochs(1);
    trainer.schedule(Schedule::cosine(1)).fit(&mut net, &[[0.0]; 3], &[[9.0]; 3])?;
    assert_close(&net.parameters(), &[0.0, 1.0 + 0.75 + 0.25], 1e-12);
    Ok(())
}

#[test]
fn divergence_is_an_error_that_leaves_network_and_trainer_as_they_were() {
    let before = layer(&[[0.5_f32]], &[0.0], Linear);
    let (mut net, mut trainer) = (before.clone(), Trainer::new(Sgd::new(1.0)));
    assert!(matches!(trainer.fit(&mut net, &[[1e6]], &[[1e6]]), Err(Error::Diverged { .. })));
    assert_eq!((&net, trainer.epochs_done()), (&before, 0));

    // Here the loss and the gradient are finite, and only the new weight overflows.
    let stepped = Trainer::new(Sgd::new(1e30)).step(&mut net, &[[1e6]], &[[1e6]]);
    assert!(matches!(stepped, Err(Error::Diverged { .. })));
    assert_eq!(net, before);
}

#[test]
fn an_optimizer_recovers_from_a_bad_gradient() -> Result<()> {
    for bad in [f32::NAN, 1e30] {
        let (mut net, mut optimizer) =
            (layer(&[[1.0]], &[1.0], Linear), Optimizer::new(Adam::new(0.5)));
        let mut gradients = Gradients::from_slice(&net, &[1.0, bad])?;
        assert!(optimizer.step(&mut net, &mut gradients).is_err());
        assert_eq!((net.parameters(), gradients.norm()), (vec![1.0, 1.0], 0.0));
        gradients = Gradients::from_slice(&net, &[1.0, -1.0])?;
        optimizer.step(&mut net, &mut gradients)?;
        assert_close(&net.parameters(), &[0.5, 1.5], 1e-6);
    }
    Ok(())
}

#[test]
fn adamw_without_decay_moves_by_the_rate() -> Result<()> {
    let mut net = layer(&[[1.0]], &[0.0], Linear);
    let mut gradients = Gradients::from_slice(&net, &[0.5, 0.0])?;
    Optimizer::new(AdamW::new(0.01).weight_decay(0.0)).step(&mut net, &mut gradients)?;
    assert_close(&net.parameters(), &[0.99, 0.0], 1e-9);
    Ok(())
}

#[test]
fn a_cosine_schedule_stays_at_its_floor() {
    let schedule = Schedule::Cosine { epochs: 10, floor: 0.2 };
    assert_close(
        &[0.0, 5.0, 10.0, 15.0, 20.0].map(|done| schedule.factor(done)),
        &[1.0, 0.6, 0.2, 0.2, 0.2],
        1e-12,
    );
}

#[test]
fn a_sample_of_weight_two_counts_twice() -> Result<()> {
    let [mut weighted, mut repeated] = [(); 2].map(|()| network::<f64>(&[1, 4, 2], Tanh, Linear));
    let training =
        Training::new(&[[0.1], [0.7], [9.0]], &[0, 1, 0])?.sample_weights(&[2.0, 1.0, 0.0])?;
    Trainer::new(Sgd::new(0.1)).fit_with(&mut weighted, training)?;
    Trainer::new(Sgd::new(0.1)).fit(&mut repeated, &[[0.1], [0.1], [0.7]], &[0, 0, 1])?;
    assert_close(&weighted.parameters(), &repeated.parameters(), 1e-12);
    Ok(())
}

#[test]
fn binary_label_smoothing_is_shared_between_two_classes() -> Result<()> {
    let mut net = layer(&[[0.0]], &[0.0], Sigmoid);
    let points = [[-1.0], [1.0]];
    Trainer::new(Sgd::new(2.0)).label_smoothing(0.2).fit(&mut net, &points, &[0, 1])?;
    assert_close(net.forward_batch(&points)?.as_flat(), &[0.1, 0.9], 1e-6);
    Ok(())
}

#[test]
fn dropout_and_noise_add_the_variance_that_they_should() -> Result<()> {
    // The output is the input, so the squared error is the variance of the disturbance.
    let identity = Dense::from_rows(&[[1.0]], &[0.0], Relu)?;
    let net = Mlp::from_layers([identity.clone(), identity])?;
    let data = Batch::from_vec(vec![5.0; 20_000], 1)?;
    let still = || Trainer::<f64>::new(Sgd::new(0.0));
    let dropped = still().dropout(0.2).step(&mut net.clone(), &data, &data)?;
    let noisy = still().input_noise(0.5).step(&mut net.clone(), &data, &data)?;
    assert_close(&[dropped / (25.0 * 0.2 / 0.8), noisy / 0.25], &[1.0, 1.0], 0.04);
    Ok(())
}

#[test]
fn the_gradient_under_dropout_is_that_of_the_thinned_network() -> Result<()> {
    let (inputs, targets) = (samples::<f64>(1, 6, 3), samples(2, 6, 2));
    for hidden in [Tanh, Silu] {
        // A new trainer with the same seed drops the same outputs.
        let step = |net: &mut Mlp<f64>| {
            Trainer::new(Sgd::new(1.0)).dropout(0.4).step(net, &inputs, &targets)
        };
        let net = network(&[3, 5, 4, 2], hidden, Linear);
        let mut stepped = net.clone();
        step(&mut stepped)?;
        for (index, (before, after)) in
            net.parameters().into_iter().zip(stepped.parameters()).enumerate()
        {
            let loss = |shift: f64| {
                let (mut moved, mut parameters) = (net.clone(), net.parameters());
                parameters[index] += shift;
                moved.set_parameters(&parameters).and_then(|()| step(&mut moved))
            };
            assert_close(&[before - after], &[(loss(1e-6)? - loss(-1e-6)?) / 2e-6], 1e-7);
        }
    }
    Ok(())
}

#[test]
fn frozen_layers_keep_their_weights_and_stay_out_of_the_norm() -> Result<()> {
    let (inputs, targets) = (samples::<f64>(1, 9, 3), samples(2, 9, 2));
    let fresh = || Trainer::new(Sgd::new(0.1).weight_decay(0.1)).clip_norm(0.01);
    let (mut net, mut used) = (network(&[3, 5, 2], Tanh, Linear), fresh());
    used.step(&mut net, &inputs, &targets)?;
    net.freeze(..1)?;
    let (before, mut twin) = (net.clone(), net.clone());
    used.step(&mut net, &inputs, &targets)?;
    fresh().step(&mut twin, &inputs, &targets)?;
    assert!(
        net == twin
            && net.layers()[0] == before.layers()[0]
            && net.layers()[1] != before.layers()[1]
    );
    Ok(())
}

#[test]
fn targets_near_a_million_are_learnt_as_well_as_targets_near_one() -> Result<()> {
    let inputs = samples::<f32>(1, 64, 1);
    for size in [1.0, 1e6] {
        let targets = Batch::from_fn(64, 1, |sample, _| size * (3.0 + inputs[sample][0].powi(2)))?;
        let mut net = network(&[1, 8, 1], Tanh, Linear);
        net.set_output_scaling(Scaling::standard(&targets)?)?;
        let trainer = Trainer::new(Adam::new(0.05)).schedule(Schedule::cosine(500));
        trainer.epochs(500).fit(&mut net, &inputs, &targets)?;
        assert_close(&[net.forward(&[0.5])?[0] / size], &[3.25], 0.01);
    }
    Ok(())
}

#[cfg(feature = "parallel")]
#[test]
fn results_do_not_depend_on_the_number_of_threads() {
    let (inputs, targets) = (samples::<f32>(1, 300, 600), samples(2, 300, 3));
    let results = [1, 2, 5].map(|threads| {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
            let mut net = network(&[600, 520, 300, 3], Relu, Linear);
            Trainer::new(Adam::new(0.001))
                .batch_size(200)
                .epochs(2)
                .fit(&mut net, &inputs, &targets)
                .unwrap();
            (net.forward_batch(&inputs).unwrap(), net)
        })
    });
    assert!(results[0] == results[1] && results[0] == results[2]);
}

#[test]
fn adam_starts_afresh_on_a_layer_that_was_frozen() -> Result<()> {
    let mut network = network::<f64>(&[1, 1, 1], Linear, Linear);
    let mut trainer = Trainer::new(Adam::new(0.001)).epochs(500);
    network.freeze(..1)?;
    trainer.fit(&mut network, &[[1.0]], &[[100.0]])?;
    network.freeze(0..0)?;
    let Checkpoint { mut network, mut trainer } =
        Checkpoint::<f64>::from_record(Checkpoint { network, trainer }.to_record()?)?;
    // Under a steady slope, each of Adam's steps is as long as the rate.
    for _ in 0..3 {
        let before = network.parameters()[0];
        trainer.step(&mut network, &[[1.0]], &[[100.0]])?;
        assert_close(&[(network.parameters()[0] - before).abs() / 0.001], &[1.0], 0.01);
    }
    Ok(())
}

#[test]
fn one_hot_rows_are_smoothed_as_classes_are_and_regression_targets_are_not() -> Result<()> {
    let step = |last, smoothing, targets: Targets<'_, f64>| {
        let mut trainer = Trainer::new(Sgd::new(1.0)).label_smoothing(smoothing);
        if last == Sigmoid {
            trainer = trainer.loss(Loss::BinaryCrossEntropy);
        }
        trainer.step(&mut network(&[1, 3], last, last), &[[0.5]], targets)
    };
    let row = || Batch::from_flat(&[0.0, 1.0, 0.0], 3).map(Targets::Values);
    for last in [Softmax, Sigmoid] {
        assert_close(
            &[step(last, 0.3, row()?)?],
            &[step(last, 0.3, Targets::Classes(&[1]))?],
            1e-12,
        );
    }
    assert_eq!(step(Linear, 0.3, row()?)?, step(Linear, 0.0, row()?)?);
    Ok(())
}

#[test]
fn divergence_counts_steps_from_one_whatever_overflows() {
    // First the loss overflows, then only the new weight.
    for (rate, size) in [(0.1, 1e30), (1e30, 1e6)] {
        let mut net = layer(&[[0.5_f32]], &[0.0], Linear);
        let stepped = Trainer::new(Sgd::new(rate)).step(&mut net, &[[size]], &[[size]]);
        assert_eq!(stepped, Err(Error::Diverged { what: "training", step: 1 }));
    }
}

#[test]
fn a_checkpoint_with_a_negative_mean_square_is_refused() -> Result<()> {
    let (mut network, mut trainer) =
        (layer(&[[0.5]], &[0.0], Linear), Trainer::new(Adam::new(0.1)));
    trainer.step(&mut network, &[[1.0]], &[[1.0]])?;
    let mut record = Checkpoint { network, trainer }.to_record()?;
    record.put_vector("squares", &[1.0, -1.0]);
    assert!(Checkpoint::<f64>::from_record(record).is_err());
    Ok(())
}

#[test]
fn dropout_spares_the_outputs() -> Result<()> {
    let mut net = layer(&[[1.0]], &[0.0], Linear);
    let loss = Trainer::new(Sgd::new(0.1)).dropout(0.5).step(&mut net, &[[1.0]; 9], &[[1.0]; 9])?;
    assert_eq!(loss, 0.0);
    Ok(())
}
