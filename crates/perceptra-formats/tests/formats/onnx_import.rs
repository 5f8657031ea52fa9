use perceptra_core::Real;
use perceptra_formats::onnx::{self, Reader};
use perceptra_mlp::Activation::{Linear, Relu, Tanh};
use perceptra_mlp::{Mlp, Scaling};

use crate::support::{assert_refused, expected, fixture};

fn last_output<T: Real>(file: &str) -> Mlp<T> {
    let reader = Reader::open(fixture(file)).unwrap();
    let last = reader.outputs().last().unwrap().to_string();
    reader.output(last).read().unwrap()
}

#[test]
fn graphs_from_every_exporter_match_onnx_runtime() {
    let mut worst = 0.0_f64;
    for (file, case) in expected().onnx {
        for error in
            [case.error(&last_output::<f32>(&file)), case.error(&last_output::<f64>(&file))]
        {
            assert!(error <= 1e-5, "{file}: {error}");
            worst = worst.max(error);
        }
    }
    println!("the largest relative error is {worst:.1e}");
}

#[test]
fn a_graph_that_is_no_dense_chain_is_refused_by_node_and_operator() {
    for (file, message) in expected().refused {
        assert_refused(onnx::load::<Mlp<f32>>(fixture(&file)), &format!("{file}: {message}"));
    }
}

#[test]
fn scikit_learn_classifiers_give_their_labels_with_no_output_chosen() {
    let cases = expected().onnx;
    for file in ["sklearn_three_classes.onnx", "sklearn_two_classes.onnx", "sklearn_no_zipmap.onnx"]
    {
        let reader = Reader::open(fixture(file)).unwrap();
        let (net, labels) = (reader.read::<Mlp<f32>>().unwrap(), reader.labels().unwrap());
        let classes = net.classify_batch(cases[file].inputs()).unwrap();
        assert_eq!(
            Vec::from_iter(classes.into_iter().map(|class| &*labels[class])),
            cases[file].labels
        );
    }
}

#[test]
fn only_what_feeds_the_chosen_output_is_judged() {
    let reader = Reader::open(fixture("dynamo_two_heads.onnx")).unwrap();
    let read = |output| reader.clone().output(output).read::<Mlp<f32>>();
    assert_refused(reader.read::<Mlp<f32>>(), "choose one of the graph's outputs");
    assert_refused(read("sin"), "(Sin)");
    assert_refused(read("cos"), "`cos` is not among the outputs: `sin`, `linear_2`");
    assert_eq!(read("linear_2").unwrap().outputs(), 2);
}

#[test]
fn arithmetic_becomes_scaling_or_weights_and_never_a_layer() {
    let activations =
        |net: &Mlp<f32>| Vec::from_iter(net.layers().iter().map(|layer| layer.activation()));
    let net = last_output("script_scaled.onnx");
    assert_eq!(activations(&net), [Tanh, Tanh]);
    assert!(net.input_scaling().is_some() && net.output_scaling().is_some());
    assert_eq!(activations(&last_output("script_batch_norm.onnx")), [Relu, Linear]);
}

#[test]
fn stable_baselines_policies_give_their_own_deterministic_actions() {
    let cases = expected().policies;
    let policy = |name| onnx::load::<Mlp<f32>>(fixture(&format!("sb3_{name}.onnx"))).unwrap();
    for (file, case) in
        [("ppo_discrete", "ppo_discrete"), ("dqn", "dqn"), ("dqn_with_argmax", "dqn")]
    {
        let actions = Vec::from_iter(cases[case].outputs.iter().map(|action| action[0] as usize));
        assert!(actions.contains(&0) && actions.contains(&1), "{case} never changes its action");
        assert_eq!(policy(file).classify_batch(cases[case].inputs()).unwrap(), actions);
    }
    // The pendulum's torque is between -2 and 2. PPO clips to that, and SAC stretches its tanh.
    for (name, scaling) in
        [("ppo", Scaling::clamp(&[-2.0], &[2.0])), ("sac", Scaling::new(&[0.0], &[2.0]))]
    {
        let mut net = policy(name);
        assert!(cases[name].error(&net) > 0.01, "{name} does not need its scaling");
        net.set_output_scaling(scaling.unwrap()).unwrap();
        assert!(cases[name].error(&net) <= 1e-5, "{name}");
    }
}
