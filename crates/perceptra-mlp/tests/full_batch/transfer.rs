use perceptra_mlp::prelude::*;

use crate::{assert_close, normal_batch};

fn scaled_network() -> Mlp<f64> {
    let builder = Mlp::builder(2).dense(20, Activation::Relu).dense(4, Activation::Tanh);
    let mut net = builder.dense(3, Activation::Relu).dense(1, Activation::Linear).build().unwrap();
    net.set_input_scaling(Scaling::new(&[5.0, -4.0], &[2.0, 3.0]).unwrap()).unwrap();
    net.set_output_scaling(Scaling::new(&[10.0], &[5.0]).unwrap()).unwrap();
    net
}

#[test]
fn learnt_features_are_what_the_layer_outputs() {
    let net = scaled_network();
    for (layer, trace) in net.trace(&[9.0, 0.7]).unwrap().iter().enumerate() {
        let features = net.up_to_layer(layer).unwrap().forward(&[9.0, 0.7]).unwrap();
        assert_close(&features, &trace.output, 1e-12);
    }
}

#[test]
fn a_new_head_keeps_the_features_and_is_free_to_learn() {
    let mut net = scaled_network();
    net.freeze(..).unwrap();
    let features = net.up_to_layer(2).unwrap();
    net.replace_head(2, Activation::Softmax, 1).unwrap();
    Lbfgs::new().fit(&mut net, &[[0.0, 1.0], [1.0, 0.0]], &[0, 1]).unwrap();
    assert_eq!((net.outputs(), net.up_to_layer(2).unwrap()), (2, features));
}

#[test]
fn sparsity_matches_a_count_over_traces() {
    let (net, inputs) = (scaled_network(), normal_batch(300, 2, 0));
    let traces: Vec<_> = inputs.iter().map(|input| net.trace(input).unwrap()).collect();
    let found = net.sparsity(&inputs).unwrap();
    assert!(found.iter().map(|sparsity| sparsity.layer).eq([0, 2]) && found[0].dead_neurons > 0);
    for sparsity in found {
        let neurons = net.layers()[sparsity.layer].neurons();
        let zeros = (0..neurons).map(|neuron| {
            traces.iter().filter(|trace| trace[sparsity.layer].output[neuron] == 0.0).count()
        });
        assert_eq!(sparsity.dead_neurons, zeros.clone().filter(|&count| count == 300).count());
        assert_eq!(sparsity.zero_fraction, zeros.sum::<usize>() as f64 / (300 * neurons) as f64);
    }
}
