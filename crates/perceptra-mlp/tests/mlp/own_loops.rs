//! What a DQN or a control loop does with a network.

use perceptra_core::Result;
use perceptra_mlp::Activation::*;
use perceptra_mlp::prelude::*;

use crate::{assert_close, layer, network, samples};

#[test]
fn a_backward_pass_refuses_the_forward_pass_of_other_weights() -> Result<()> {
    let build = |seed| Mlp::<f32>::builder(3).dense(8, Relu).dense(2, Linear).seed(seed).build();
    let (mut online, target) = (build(1)?, build(2)?);
    let (states, slopes) = (samples(1, 4, 3), samples(2, 4, 2));
    let (mut backprop, mut gradients) = (Backprop::new(), Gradients::zeros(&online));

    backprop.forward(&target, &states)?;
    assert!(backprop.backward(&online, &slopes, &mut gradients).is_err());
    assert_eq!(gradients.norm(), 0.0);

    backprop.forward(&online, &states)?;
    backprop.backward(&online.clone(), &slopes, &mut gradients)?;
    Optimizer::new(Adam::new(0.001)).step(&mut online, &mut gradients)?;
    assert!(backprop.backward_to_inputs(&online, &slopes).is_err());
    Ok(())
}

#[test]
fn one_backprop_serves_networks_and_batches_of_any_size_in_turn() -> Result<()> {
    let mut backprop = Backprop::new();
    for (inputs, hidden, count) in
        [(3, Tanh, 2), (3, Tanh, 9), (3, Silu, 4), (40, Silu, 4), (2, Silu, 1)]
    {
        let net = network::<f64>(&[inputs, 5, 2], hidden, Linear);
        let (states, slopes) = (samples(1, count, inputs), samples(2, count, 2));
        backprop.forward(&net, &states)?;
        let found = backprop.backward_to_inputs(&net, &slopes)?;
        assert_eq!(found.len(), count);
        for sample in 0..count {
            let expected = net.input_gradient(&states[sample], &slopes[sample])?;
            assert_close(&found[sample], &expected, 1e-12);
        }
    }
    Ok(())
}

#[test]
fn a_target_network_that_follows_a_zero_never_turns_subnormal() -> Result<()> {
    let (mut target, online) =
        (layer(&[[1.0_f32]], &[-1.0], Linear), layer(&[[0.0]], &[0.0], Linear));
    for _ in 0..3000 {
        target.blend_towards(&online, 0.05)?;
        assert!(target.parameters().iter().all(|weight| !weight.is_subnormal()));
    }
    assert_eq!(target, online);
    Ok(())
}

#[test]
fn infinite_outputs_give_no_class() {
    let net = layer(&[[2.0_f32], [3.0]], &[0.0; 2], Linear);
    assert!(net.classify(&[f32::MAX]).is_err());
}

#[test]
fn the_jacobian_of_many_outputs_needs_no_square_of_them() -> Result<()> {
    let net = network::<f32>(&[2, 2001], Linear, Linear);
    let usage = allocation_counter::measure(|| {
        assert_eq!(net.jacobian(&[0.1, 0.2]).unwrap(), net.layers()[0].weights());
    });
    assert!(usage.bytes_max < 2001 * 2001, "{} bytes", usage.bytes_max);
    Ok(())
}

#[test]
fn steps_take_batches_that_grow_as_a_replay_buffer_fills() -> Result<()> {
    let (mut net, mut trainer) =
        (network::<f64>(&[3, 5, 2], Tanh, Linear), Trainer::new(Adam::new(0.1)));
    for count in [1, 2, 40, 3, 300] {
        let (inputs, targets) = (samples(1, count, 3), samples(2, count, 2));
        let expected = net.loss(&inputs, &targets, &Loss::Auto)?;
        assert_eq!(trainer.step(&mut net, &inputs, &targets)?, expected);
    }
    Ok(())
}

#[test]
fn an_overflow_does_not_spoil_the_next_backward_pass() -> Result<()> {
    let mut net = layer(&[[0.0_f32]], &[0.0], Tanh);
    net.set_input_scaling(Scaling::new(&[0.0], &[0.5])?)?;
    let (mut backprop, mut gradients) = (Backprop::new(), Gradients::zeros(&net));
    let mut norm_at = |input| {
        gradients.clear();
        backprop.forward(&net, &[[0.0], [input]])?;
        backprop.backward(&net, &[[1.0]; 2], &mut gradients).map(|()| gradients.norm())
    };
    assert!(norm_at(f32::MAX)?.is_nan());
    assert_eq!(norm_at(0.0)?, 2.0);
    Ok(())
}

#[test]
fn the_rate_can_change_between_steps() -> Result<()> {
    let (mut net, mut optimizer) = (layer(&[[0.0]], &[0.0], Linear), Optimizer::new(Sgd::new(1.0)));
    for rate in [0.5, 0.0, 0.25] {
        optimizer.set_rate(rate)?;
        let mut gradients = Gradients::from_slice(&net, &[0.0, -1.0])?;
        optimizer.step(&mut net, &mut gradients)?;
    }
    assert!(optimizer.set_rate(f64::NAN).is_err());
    assert_eq!((optimizer.rate(), net.parameters()), (0.25, vec![0.0, 0.75]));
    Ok(())
}
