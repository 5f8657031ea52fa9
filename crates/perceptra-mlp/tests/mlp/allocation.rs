//! Hot paths under an allocator that counts.

use perceptra_mlp::Activation::*;
use perceptra_mlp::prelude::*;

use crate::{network, samples, scaled};

fn allocations(work: impl FnOnce()) -> u64 {
    allocation_counter::measure(work).count_total
}

fn networks() -> [Mlp<f32>; 4] {
    [
        network(&[2, 4, 1], Tanh, Linear),
        network(&[784, 128, 10], Relu, Softmax),
        network(&[5, 12, 3], Maxout { group: 2 }, Activation::custom("sine", f64::sin, f64::cos)),
        scaled(network(&[3, 40, 2], Gelu, Linear)),
    ]
}

#[test]
fn the_counter_counts() {
    assert!(allocations(|| drop(networks())) > 0);
}

#[test]
fn a_runner_never_allocates() {
    for mut net in networks() {
        let (mut runner, other, parameters) = (net.runner(), net.clone(), net.parameters());
        let inputs = samples(1, 1000, net.inputs());
        let (spoilt, mut outputs) = (vec![f32::NAN; net.inputs()], vec![0.0; 1000 * net.outputs()]);
        let count = allocations(|| {
            runner.forward(&inputs[0]).unwrap();
            runner.forward_batch(&inputs, &mut outputs).unwrap();
            runner.forward(&spoilt).unwrap_err();
            runner.forward(&[]).unwrap_err();
            runner.forward_batch(&inputs, &mut []).unwrap_err();
            net.blend_towards(&other, 0.1).unwrap();
            runner.update_from(&net).unwrap();
            runner.set_parameters(&parameters).unwrap();
        });
        assert_eq!(count, 0, "{net}");
    }
}

#[test]
fn a_warm_training_step_does_not_allocate() {
    for mut net in networks() {
        let (inputs, targets) = (samples(1, 64, net.inputs()), samples(2, 64, net.outputs()));
        let mut trainer =
            Trainer::new(Adam::new(0.001)).loss(Loss::Squared).dropout(0.1).clip_norm(1.0);
        let (mut backprop, mut gradients) = (Backprop::new(), Gradients::zeros(&net));
        let mut optimizer = Optimizer::new(Sgd::new(0.001).momentum(0.9));
        let mut steps = |count| {
            let (inputs, targets) =
                (inputs.slice(0..count).unwrap(), targets.slice(0..count).unwrap());
            trainer.step(&mut net, &inputs, &targets).unwrap();
            backprop.forward(&net, &inputs).unwrap();
            backprop.backward(&net, &targets, &mut gradients).unwrap();
            backprop.backward_to_inputs(&net, &targets).unwrap();
            optimizer.step(&mut net, &mut gradients).unwrap();
        };
        steps(64);
        assert_eq!(allocations(|| [64, 1, 17, 64].into_iter().for_each(steps)), 0);
    }
}
