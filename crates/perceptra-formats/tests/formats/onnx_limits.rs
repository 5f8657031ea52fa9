//! Graphs that no exporter writes, made with the library's own message types.

use std::fs;
use std::path::Path;

use perceptra_core::{Error, Result};
use perceptra_formats::onnx;
use perceptra_mlp::Activation::Linear;
use perceptra_mlp::Mlp;
use prost::Message;
use tempfile::tempdir;

use crate::support::{assert_refused, fixture};

#[path = "../../src/onnx/proto.rs"]
#[expect(dead_code, reason = "the library uses the rest")]
mod proto;

/// A graph of one `Gemm`, whose initializers are its square weights and its bias.
fn edited(width: usize, edit: impl FnOnce(&mut proto::Graph)) -> Vec<u8> {
    let net = Mlp::<f32>::builder(width).dense(width, Linear).build().unwrap();
    let mut model = proto::Model::decode(&*onnx::to_bytes(&net).unwrap()).unwrap();
    edit(model.graph.as_mut().unwrap());
    model.encode_to_vec()
}

fn load_edited(width: usize, edit: impl FnOnce(&mut proto::Graph)) -> Result<Mlp<f32>> {
    onnx::from_bytes(&edited(width, edit))
}

#[test]
fn gemm_follows_its_attributes() {
    use proto::AttributeType::{Float, Int};
    let attribute = |name: &str, kind: proto::AttributeType, f, i| proto::Attribute {
        name: name.into(),
        r#type: kind.into(),
        f,
        i,
        ..Default::default()
    };
    for (transposed, inputs, outputs) in
        [(1, 3, [15.0, 32.0]), (0, 3, [19.0, 30.0]), (0, 2, [14.0, 20.0])]
    {
        let net = load_edited(2, |graph| {
            for (tensor, values) in
                graph.initializer.iter_mut().zip([vec![1.0, 2.0, 3.0, 4.0], vec![10.0, 20.0]])
            {
                (tensor.raw_data, tensor.float_data) = (Default::default(), values);
            }
            graph.node[0].input.truncate(inputs);
            graph.node[0].attribute = vec![
                attribute("alpha", Float, Some(2.0), None),
                attribute("beta", Float, Some(0.5), None),
                attribute("transB", Int, None, Some(transposed)),
            ];
        });
        assert_eq!(net.unwrap().forward(&[1.0, 2.0]).unwrap(), outputs);
    }
}

#[test]
fn weights_may_be_halves() {
    use proto::DataType::{Bfloat16, Float16};
    for (kind, minus_three) in [(Float16, 0xc200), (Bfloat16, 0xc040)] {
        let net = load_edited(1, |graph| {
            let weight = &mut graph.initializer[0];
            (weight.data_type, weight.int32_data) = (kind.into(), vec![minus_three]);
            weight.raw_data.clear();
        });
        assert_eq!(net.unwrap().forward(&[2.0]).unwrap(), [-6.0]);
    }
}

#[test]
fn a_layer_of_no_or_four_billion_neurons_is_refused() {
    let with_neurons = |neurons| load_edited(2, |graph| graph.initializer[0].dims[1] = neurons);
    assert_refused(with_neurons(0), "tensor `0.weight`: its shape cannot be [2, 0]");
    assert_refused(with_neurons(-1), "its shape cannot be");
    assert_refused(with_neurons(1 << 20), "its data do not fill the shape");
    assert_refused(with_neurons(u32::MAX.into()), "too large");
}

#[test]
fn weights_that_are_not_finite_are_refused() {
    for tensor in 0..2 {
        let nan = f32::NAN.to_le_bytes().to_vec();
        assert_refused(
            load_edited(1, |graph| graph.initializer[tensor].raw_data = nan.into()),
            "must be finite",
        );
    }
}

#[test]
fn a_small_file_cannot_ask_for_a_large_network() {
    let shared_weights = load_edited(200, |graph| {
        for layer in 0..2000 {
            let mut node = graph.node[0].clone();
            (node.input[0], node.output[0]) = (graph.output[0].name.clone(), format!("{layer}"));
            graph.output[0].name = format!("{layer}");
            graph.node.push(node);
        }
    });
    let relu_of_width = |width| {
        load_edited(1, |graph| {
            (graph.node[0].op_type, graph.node[0].input) = ("Relu".into(), vec!["input".into()]);
            let input = graph.input[0].r#type.as_mut().unwrap().tensor_type.as_mut().unwrap();
            input.shape.as_mut().unwrap().dim[1].dim_value = Some(width);
        })
    };
    let empty_nodes = load_edited(1, |graph| graph.node.resize(200_001, Default::default()));
    for result in [shared_weights, relu_of_width(10_000), relu_of_width(1 << 31), empty_nodes] {
        assert!(matches!(result, Err(Error::TooLarge { .. })), "{:?}", result.map(drop));
    }
    assert_eq!(relu_of_width(784).unwrap().outputs(), 784);
}

#[test]
fn a_small_file_cannot_ask_for_every_output_to_be_checked_against_every_network() {
    const COUNT: usize = 3000;
    let result = load_edited(1, |graph| {
        let node = |op: &str, input: &[&str]| proto::Node {
            op_type: op.into(),
            input: input.iter().map(|&name| name.into()).collect(),
            output: vec![op.into()],
            ..Default::default()
        };
        let (name, r#type) = ("axis".into(), proto::AttributeType::Int.into());
        let attribute = vec![proto::Attribute { name, r#type, i: Some(1), ..Default::default() }];
        graph.initializer[1].raw_data = (COUNT as f32).to_le_bytes().to_vec().into();
        graph.node.extend([
            node("Sum", &["output"; COUNT]),
            node("Div", &["Sum", "0.bias"]),
            proto::Node { attribute, ..node("ArgMax", &["Div"]) },
        ]);
        graph.output = vec![proto::ValueInfo { name: "ArgMax".into(), r#type: None }; COUNT];
    });
    assert_refused(result, "too large");
}

#[test]
fn a_cycle_is_refused() {
    let cycle = load_edited(1, |graph| {
        (graph.node[0].op_type, graph.node[0].input) =
            ("Add".into(), vec!["output".into(), "input".into()]);
    });
    assert_refused(cycle, "it uses `output` before that is made");
}

/// Loads a model in `folder` whose one weight is in another file.
fn load_external(folder: &Path, entries: &[(&str, &str)]) -> Result<f32> {
    let bytes = edited(1, |graph| {
        let entries = entries
            .iter()
            .map(|&(key, value)| proto::Entry { key: key.into(), value: value.into() });
        (graph.initializer[0].is_external, graph.initializer[0].external_data) =
            (true, entries.collect());
    });
    fs::write(folder.join("model.onnx"), bytes).unwrap();
    onnx::load::<Mlp<f32>>(folder.join("model.onnx")).map(|net| net.parameters()[0])
}

#[test]
fn external_data_is_read_from_the_models_folder_and_nowhere_else() {
    let outer = tempdir().unwrap();
    let (folder, secret) = (outer.path().join("model"), outer.path().join("secret"));
    fs::create_dir_all(folder.join("below")).unwrap();
    for file in [&secret, &folder.join("below/weights")] {
        fs::write(file, [2.0_f32, 3.0].map(f32::to_le_bytes).concat()).unwrap();
    }
    let inside = ("location", "below/weights");
    assert_eq!(load_external(&folder, &[inside]), Ok(2.0));
    assert_eq!(load_external(&folder, &[inside, ("offset", "4"), ("length", "4")]), Ok(3.0));
    assert_refused(load_external(&folder, &[inside, ("offset", "5")]), "which has 8");
    assert_refused(
        load_external(&folder, &[inside, ("offset", &u64::MAX.to_string())]),
        "which has 8",
    );
    assert_refused(load_external(&folder, &[inside, ("length", "8")]), "does not fit its shape");
    assert_refused(load_external(&folder, &[("location", "below")]), "not a regular file");
    assert_refused(load_external(&folder, &[("location", "lost.data")]), "lost.data");

    let mut escapes = vec!["../secret", "below/../../secret", secret.to_str().unwrap()];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(&secret, folder.join("link")).unwrap();
        std::os::unix::fs::symlink(outer.path(), folder.join("up")).unwrap();
        escapes.extend(["link", "up/secret"]);
    }
    for location in escapes {
        assert_refused(
            load_external(&folder, &[("location", location)]),
            "outside the model's folder",
        );
    }
}

#[test]
fn bytes_with_external_data_name_the_missing_file() {
    let bytes = fs::read(fixture("dynamo_image.onnx")).unwrap();
    assert_refused(
        onnx::from_bytes::<Mlp<f32>>(&bytes),
        "\"dynamo_image.onnx.data\"; load the model from its path",
    );
}
