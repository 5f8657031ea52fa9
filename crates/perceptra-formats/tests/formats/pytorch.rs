use perceptra_core::{Record, Result};
use perceptra_formats::pytorch::{self, StateDict};
use perceptra_formats::{SaveLoad, safetensors};
use perceptra_mlp::Activation::{Linear, Relu, Tanh};
use perceptra_mlp::Mlp;

use crate::support::{assert_refused, expected, fixture, network, scaled};

#[test]
fn state_dicts_of_every_float_match_pytorch_with_layers_in_numeric_order() {
    let activations = [Tanh, Tanh, Tanh, Tanh, Tanh, Tanh, Linear];
    let cases = expected().state_dicts;
    assert_eq!(cases.len(), 4);
    for (file, case) in cases {
        assert!(
            case.error(&pytorch::load::<f32>(fixture(&file), &activations).unwrap()) < 1e-5,
            "{file}"
        );
        assert!(
            case.error(&pytorch::load::<f64>(fixture(&file), &activations).unwrap()) < 1e-7,
            "{file}"
        );
    }
}

#[test]
fn named_layers_pick_one_head() {
    let file = fixture("two_heads.safetensors");
    let actor = pytorch::load_layers::<f32>(&file, &[("body.0", Tanh), ("actor", Linear)]).unwrap();
    assert!(expected().two_heads.error(&actor) < 1e-5);
    assert_refused(
        pytorch::load_layers::<f32>(&file, &[("body", Tanh)]),
        "only `actor`, `body.0`, `critic`",
    );
}

/// A file of tensors that each hold their place in this list.
fn state_dict(tensors: &[(&str, &[usize])]) -> Vec<u8> {
    let mut record = Record::default();
    for (place, (name, shape)) in tensors.iter().enumerate() {
        record.put_tensor(name, shape, vec![place as f32; shape.iter().product()]);
    }
    safetensors::encode(&record).unwrap()
}

fn sequential(tensors: &[(&str, &[usize])], layers: usize) -> Result<Mlp<f32>> {
    StateDict::from_bytes(&state_dict(tensors))?.sequential(&vec![Relu; layers])
}

#[test]
fn numbers_anywhere_in_a_name_give_the_order_and_a_missing_bias_is_zero() {
    for names in [["fc2.weight", "fc10.weight"], ["net.0.1.weight", "net.1.weight"]] {
        let net = sequential(&names.map(|name| (name, &[1, 1][..])), 2).unwrap();
        assert_eq!(net.parameters(), [0.0, 0.0, 1.0, 0.0]);
    }
    assert_eq!(
        sequential(&[("weight", &[1, 1]), ("bias", &[1])], 1).unwrap().parameters(),
        [0.0, 1.0]
    );
}

#[test]
fn an_order_that_numbers_do_not_settle_is_not_guessed() {
    for names in [["input.weight", "hidden.weight"], ["fc.weight", "fc2.weight"]] {
        assert_refused(sequential(&names.map(|name| (name, &[2, 2][..])), 2), "name the layers");
    }
}

#[test]
fn a_tensor_left_unused_is_an_error() {
    for extra in ["1.weight", "1.bias", "1.running_mean", "0.weight_mask", "log_std"] {
        assert_refused(
            sequential(&[("0.weight", &[2, 2]), (extra, &[2])], 1),
            &format!("`{extra}` is not"),
        );
    }
    let bytes = state_dict(&[("fc.weight", &[2, 2]), ("fc.lora_A.weight", &[1, 2])]);
    assert_refused(
        StateDict::from_bytes(&bytes).unwrap().layers::<f32>(&[("fc", Relu)]),
        "`fc.lora_A.weight`",
    );
    let bytes = scaled::<f32>(Tanh).to_bytes().unwrap();
    assert_refused(
        StateDict::from_bytes(&bytes).unwrap().sequential::<f32>(&[Tanh, Linear]),
        "input_scaling",
    );
}

#[test]
fn sizes_that_do_not_fit_are_errors() {
    assert_refused(
        sequential(&[("0.weight", &[2, 2])], 2),
        "activations (one for each layer): expected 1",
    );
    assert_refused(
        sequential(&[("0.weight", &[4, 2]), ("0.bias", &[2])], 1),
        "expected 4, found 2",
    );
    assert_refused(
        sequential(&[("0.weight", &[4, 2]), ("1.weight", &[1, 3])], 2),
        "takes 3 inputs",
    );
    for empty in [[0, u32::MAX as usize], [u32::MAX as usize, 0]] {
        assert_refused(sequential(&[("0.weight", &empty)], 1), "must not be empty");
    }
}

#[test]
fn a_saved_network_is_a_state_dict() {
    let net = network::<f32>(Tanh, Linear);
    let bytes = net.to_bytes().unwrap();
    assert_eq!(StateDict::from_bytes(&bytes).unwrap().sequential(&[Tanh, Linear]).unwrap(), net);
}
