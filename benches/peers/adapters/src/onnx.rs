//! The network as an ONNX file with fixed shapes.
//!
//! A layer is `MatMul` and `Add`, not `Gemm`: all three runtimes fuse that pair, and rten packs
//! weights ahead of time only for it.

use prost::Message;
use tract_onnx::pb::tensor_proto::DataType;
use tract_onnx::pb::tensor_shape_proto::{Dimension, dimension};
use tract_onnx::pb::{self, type_proto};

use crate::{Function, Job};

pub const INPUT: &str = "input";
pub const OUTPUT: &str = "output";

/// `TensorProto`. tract's own type packs `dims`, which rten cannot read; so this, and the two
/// messages that hold it, are declared here.
#[derive(Message)]
struct Constant {
    #[prost(int64, repeated, packed = "false", tag = "1")]
    dims: Vec<i64>,
    #[prost(int32, tag = "2")]
    data_type: i32,
    #[prost(string, tag = "8")]
    name: String,
    #[prost(bytes = "vec", tag = "9")]
    raw_data: Vec<u8>,
}

#[derive(Message)]
struct Graph {
    #[prost(message, repeated, tag = "1")]
    node: Vec<pb::NodeProto>,
    #[prost(string, tag = "2")]
    name: String,
    #[prost(message, repeated, tag = "5")]
    initializer: Vec<Constant>,
    #[prost(message, repeated, tag = "11")]
    input: Vec<pb::ValueInfoProto>,
    #[prost(message, repeated, tag = "12")]
    output: Vec<pb::ValueInfoProto>,
}

#[derive(Message)]
struct Model {
    #[prost(int64, tag = "1")]
    ir_version: i64,
    #[prost(message, optional, tag = "7")]
    graph: Option<Graph>,
    #[prost(message, repeated, tag = "8")]
    opset_import: Vec<pb::OperatorSetIdProto>,
}

pub fn encode(job: &Job) -> Vec<u8> {
    let mut graph = Graph {
        name: "network".into(),
        input: vec![value(INPUT, job.input_shape())],
        output: vec![value(OUTPUT, [job.samples, job.outputs()])],
        ..Default::default()
    };
    for layer in &job.layers {
        let shape = [layer.inputs(), layer.neurons()];
        let weights = add_constant(&mut graph, &shape, &layer.weights);
        add_node(&mut graph, "MatMul", Some(weights));
        let bias = add_constant(&mut graph, &shape[1..], &layer.bias);
        add_node(&mut graph, "Add", Some(bias));
        let operator = match layer.function {
            Function::Linear => continue,
            Function::Relu => "Relu",
            Function::Tanh => "Tanh",
            Function::Sigmoid => "Sigmoid",
            Function::Gelu => "Gelu",
            Function::Softmax => "Softmax",
        };
        add_node(&mut graph, operator, None);
    }
    graph.node.last_mut().expect("a network has a layer").output = vec![OUTPUT.into()];
    let model = Model {
        ir_version: 9,
        // The first with `Gelu`.
        opset_import: vec![pb::OperatorSetIdProto { domain: String::new(), version: 20 }],
        graph: Some(graph),
    };
    model.encode_to_vec()
}

/// Adds a node that takes the last node's output, and perhaps a constant.
fn add_node(graph: &mut Graph, operator: &str, constant: Option<String>) {
    let before = graph.node.last().map_or(INPUT, |node| &node.output[0]).to_owned();
    let index = graph.node.len();
    graph.node.push(pb::NodeProto {
        name: format!("node{index}"),
        op_type: operator.into(),
        input: [before].into_iter().chain(constant).collect(),
        output: vec![format!("value{index}")],
        ..Default::default()
    });
}

fn add_constant(graph: &mut Graph, shape: &[usize], values: &[f32]) -> String {
    let name = format!("constant{}", graph.initializer.len());
    graph.initializer.push(Constant {
        name: name.clone(),
        dims: shape.iter().map(|&size| size as i64).collect(),
        data_type: DataType::Float.into(),
        raw_data: values.iter().flat_map(|value| value.to_le_bytes()).collect(),
    });
    name
}

fn value(name: &str, shape: [usize; 2]) -> pb::ValueInfoProto {
    let dimensions = shape.map(|size| Dimension {
        value: Some(dimension::Value::DimValue(size as i64)),
        ..Default::default()
    });
    let tensor = type_proto::Tensor {
        elem_type: DataType::Float.into(),
        shape: Some(pb::TensorShapeProto { dim: dimensions.into() }),
    };
    let kind =
        pb::TypeProto { value: Some(type_proto::Value::TensorType(tensor)), ..Default::default() };
    pb::ValueInfoProto { name: name.into(), r#type: Some(kind), ..Default::default() }
}
