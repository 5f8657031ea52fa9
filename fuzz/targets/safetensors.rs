//! Any bytes are refused, or are a model of some kind or a `state_dict`, and that runs.

#![no_main]

#[path = "../../crates/perceptra/tests/saved_models/kinds.rs"]
mod kinds;

use perceptra::formats::pytorch::StateDict;
use perceptra::formats::safetensors;
use perceptra::prelude::*;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(weights) = StateDict::from_bytes(bytes) else { return };
    let activations = vec![Activation::Tanh; weights.layer_names().len()];
    if let Ok(net) = weights.sequential::<f32>(&activations) {
        net.forward(&vec![1.0; net.inputs()]).unwrap();
    }
    let Ok(record) = safetensors::decode(bytes) else { return };
    for kind in kinds::KINDS.iter().filter(|kind| Some(kind.name) == record.kind()) {
        let _ = (kind.run)(bytes);
    }
});
