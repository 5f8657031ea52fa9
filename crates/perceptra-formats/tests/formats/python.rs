//! Our files in the frameworks that they are meant for.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;

use perceptra_core::{Batch, Real, random};
use perceptra_formats::{SaveLoad, onnx};
use perceptra_mlp::Activation::{Gelu, Linear, Relu, Tanh};

use crate::support::{ACTIVATIONS, Case, classifier, fixture, network, regressor, scaled};

fn case<T: Real>(inputs: &Batch<'_, T>, outputs: Batch<'_, T>) -> Case {
    let rows = |batch: &Batch<'_, T>| {
        batch.iter().map(|row| row.iter().map(|x| x.as_f64()).collect()).collect()
    };
    Case { inputs: rows(inputs), outputs: rows(&outputs), ..Case::default() }
}

fn export_all<T: Real>(folder: &Path, cases: &mut BTreeMap<String, Case>) {
    let mut generator = random::seeded(0);
    let inputs =
        Batch::from_fn(40, 3, |_, _| random::uniform::<T>(&mut generator, -4.0, 4.0)).unwrap();
    let mut add = |name: &str, case| {
        let file = format!("{}_{name}", cases.len());
        cases.insert(file.clone(), case);
        folder.join(file)
    };
    for net in ACTIVATIONS.into_iter().flat_map(|hidden| [network(hidden, Linear), scaled(hidden)])
    {
        let name = format!("{}.onnx", net.layers()[0].activation().name());
        onnx::save(&net, add(&name, case(&inputs, net.forward_batch(&inputs).unwrap()))).unwrap();
    }
    for (name, net) in
        [("plain.safetensors", network(Tanh, Linear)), ("scaled.safetensors", scaled(Tanh))]
    {
        net.save(add(name, case(&inputs, net.forward_batch(&inputs).unwrap()))).unwrap();
    }
    for hidden in [&[Tanh][..], &[Tanh, Relu, Gelu]] {
        // The first sample goes as NaN, which stands for these values.
        let model = regressor::<T>(hidden);
        let filled =
            Batch::from_vec([model.schema().fill(), inputs.as_flat()].concat(), 3).unwrap();
        let mut expected = case(&filled, model.predict_batch(&filled).unwrap());
        expected.inputs[0].fill(f64::NAN);
        onnx::save(&model, add("regressor.onnx", expected)).unwrap();

        let model = classifier::<T>(hidden);
        let mut expected = case(&inputs, model.forward_batch(&inputs).unwrap());
        let class = |label| model.labels().iter().position(|known| *known == label).unwrap();
        expected.classes = model.predict_batch(&inputs).unwrap().into_iter().map(class).collect();
        onnx::save(&model, add("classifier.onnx", expected)).unwrap();
    }
}

#[test]
#[ignore = "needs the Python in PERCEPTRA_PYTHON, with onnx, onnxruntime, safetensors and torch"]
fn exports_pass_the_checker_and_match_in_onnx_runtime_and_pytorch() {
    let (folder, mut cases) = (tempfile::tempdir().unwrap(), BTreeMap::new());
    export_all::<f32>(folder.path(), &mut cases);
    export_all::<f64>(folder.path(), &mut cases);
    std::fs::write(folder.path().join("expected.json"), serde_json::to_vec(&cases).unwrap())
        .unwrap();
    let python = std::env::var_os("PERCEPTRA_PYTHON").unwrap_or("python3".into());
    let check = Command::new(python).arg(fixture("check_exports.py")).arg(folder.path()).status();
    assert!(check.unwrap().success());
}
