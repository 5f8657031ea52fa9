//! Any bytes are refused, or are a network that runs and can be exported again.

#![no_main]

use perceptra::formats::onnx::{self, Reader};
use perceptra::prelude::*;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(file) = Reader::from_bytes(bytes) else { return };
    let _ = (file.labels(), file.read::<Classifier<f32>>(), file.read::<Regressor<f64>>());
    let last = file.outputs().last().map(|name| name.to_string()).unwrap_or_default();
    let read = file.read::<Mlp<f32>>().or_else(|_| file.output(last).read());
    if let Ok(net) = read {
        net.forward(&vec![1.0; net.inputs()]).unwrap();
        let again: Mlp<f32> = onnx::from_bytes(&onnx::to_bytes(&net).unwrap()).unwrap();
        assert_eq!(again.parameters(), net.parameters());
    }
});
