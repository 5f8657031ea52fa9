//! Seeded damage to whole files: each must give an error, or a model that runs.

use std::fs;

use perceptra_core::random::{self, Generator, RngExt};
use perceptra_core::{Error, Persist, Result};
use perceptra_formats::pytorch::StateDict;
use perceptra_formats::{SaveLoad, onnx, safetensors};
use perceptra_mlp::Activation::{Relu, Tanh};
use perceptra_mlp::Mlp;
use perceptra_tabular::{Classifier, Regressor};

use crate::support::{
    ACTIVATIONS, assert_refused, classifier, expected, fixture, regressor, scaled,
};

fn run(net: Mlp<f32>) -> Result<()> {
    net.forward(&vec![1.0; net.inputs()]).map(drop)
}

fn run_classifier(model: Classifier<f32>) -> Result<()> {
    model.predict(&vec![1.0; model.inputs()]).map(drop)
}

fn run_regressor(model: Regressor<f32>) -> Result<()> {
    model.predict(&vec![1.0; model.inputs()]).map(drop)
}

type Load = fn(&[u8]) -> Result<()>;

fn safetensors_files() -> Vec<(Vec<u8>, Load)> {
    vec![
        (scaled::<f32>(Tanh).to_bytes().unwrap(), |bytes| run(Mlp::from_bytes(bytes)?)),
        (classifier::<f32>(&[Tanh, Relu]).to_bytes().unwrap(), |bytes| {
            run_classifier(Classifier::from_bytes(bytes)?)
        }),
        (regressor::<f64>(&[Tanh]).to_bytes().unwrap(), |bytes| {
            run_regressor(Regressor::from_bytes(bytes)?)
        }),
        (fs::read(fixture("state_dict_float16.safetensors")).unwrap(), |bytes| {
            run(StateDict::from_bytes(bytes)?.sequential(&[Tanh; 7])?)
        }),
    ]
}

fn onnx_files() -> Vec<(Vec<u8>, Load)> {
    let theirs = expected().onnx.into_keys().map(|file| fs::read(fixture(&file)).unwrap());
    let ours = ACTIVATIONS.map(|activation| onnx::to_bytes(&scaled::<f32>(activation)).unwrap());
    let load: Load = |bytes| run(onnx::from_bytes(bytes)?);
    let mut files: Vec<_> = theirs.chain(ours).map(|bytes| (bytes, load)).collect();
    files.push((onnx::to_bytes(&classifier::<f32>(&[Tanh, Relu])).unwrap(), |bytes| {
        run_classifier(onnx::from_bytes(bytes)?)
    }));
    files.push((onnx::to_bytes(&regressor::<f64>(&[Tanh])).unwrap(), |bytes| {
        run_regressor(onnx::from_bytes(bytes)?)
    }));
    files
}

#[test]
fn a_safetensors_file_cut_off_anywhere_is_an_error() {
    for (bytes, load) in safetensors_files() {
        load(&bytes).unwrap();
        assert!((0..bytes.len()).all(|length| load(&bytes[..length]).is_err()));
        assert_refused(load(&[&bytes[..], &[0]].concat()), "but it has");
    }
}

/// A protocol buffer has no end mark, so the cut may fall after the last field that matters.
#[test]
fn an_onnx_file_cut_off_anywhere_is_an_error_or_the_whole_network() {
    for file in ["sklearn_two_classes.onnx", "script_curves.onnx", "dynamo_scaled.onnx"] {
        let bytes = fs::read(fixture(file)).unwrap();
        let whole: Mlp<f32> = onnx::from_bytes(&bytes).unwrap();
        let mut loaded =
            (0..bytes.len()).flat_map(|length| onnx::from_bytes::<Mlp<f32>>(&bytes[..length]));
        assert!(loaded.all(|net| net == whole));
    }
}

fn corrupt(bytes: &[u8], generator: &mut Generator) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    for _ in 0..generator.random_range(1..=3) {
        let [here, there] = [(); 2].map(|()| generator.random_range(0..bytes.len()));
        bytes[here] = match generator.random_range(0..4) {
            0 => bytes[here] ^ 1 << generator.random_range(0..8),
            1 => bytes[there],
            2 => generator.random_range(0..4),
            _ => generator.random(),
        };
    }
    bytes
}

#[test]
fn a_corrupt_file_is_an_error_or_a_model_that_runs() {
    let mut generator = random::seeded(5);
    for (files, tries) in [(safetensors_files(), 3000), (onnx_files(), 500)] {
        let attempts = files.iter().flat_map(|file| std::iter::repeat_n(file, tries));
        let loaded =
            attempts.filter(|(bytes, load)| load(&corrupt(bytes, &mut generator)).is_ok()).count();
        // Both outcomes must occur, or the damage tests nothing.
        assert!((1..files.len() * tries / 2).contains(&loaded), "{loaded}");
    }
}

fn with_header(header: &str) -> Result<Mlp<f32>> {
    Mlp::from_bytes(&[&(header.len() as u64).to_le_bytes(), header.as_bytes()].concat())
}

#[test]
fn sizes_in_a_safetensors_header_are_not_believed() {
    assert!(matches!(
        Mlp::<f32>::from_bytes(b"\xff\xff\xff\xff\xff\xff\xff\xff{}"),
        Err(Error::TooLarge { .. })
    ));
    let huge =
        r#"{"0.weight":{"dtype":"F32","shape":[4294967295,1],"data_offsets":[0,17179869180]}}"#;
    assert_refused(with_header(huge), "damaged");

    // Sizes that are each in range, and add up to nearly 2^64.
    let size = u64::MAX / 8;
    let entry = |i| {
        format!(
            r#""{i}":{{"dtype":"U8","shape":[{size}],"data_offsets":[{},{}]}}"#,
            i * size,
            (i + 1) * size
        )
    };
    assert_refused(
        with_header(&format!("{{{}}}", Vec::from_iter((0..8).map(entry)).join(","))),
        "damaged",
    );
}

#[test]
fn a_saved_network_of_impossible_sizes_is_an_error() {
    let load_with = |edit: &dyn Fn(&mut perceptra_core::Record)| {
        let mut record = scaled::<f32>(Tanh).to_record().unwrap();
        edit(&mut record);
        Mlp::<f32>::from_bytes(&safetensors::encode(&record).unwrap())
    };
    for shape in [[0, 3], [u32::MAX as usize, 0], [0, u32::MAX as usize]] {
        assert_refused(
            load_with(&|record| record.put_tensor::<f32>("0.weight", &shape, vec![])),
            "empty",
        );
    }
    assert_refused(
        load_with(&|record| record.put_vector("0.bias", &[1.0_f32; 2])),
        "expected 6, found 2",
    );
    assert_refused(load_with(&|record| record.put("layers", u32::MAX)), "in `4`");
}
