//! Networks as graphs.

use alloc::string::{String, ToString};
use alloc::vec::Vec;
use alloc::{format, vec};
use core::marker::PhantomData;

use perceptra_core::{Error, Real, Result};
use perceptra_mlp::{Activation, Dense, Mlp, Scaling};
use prost::Message;

use super::proto::{self, Attribute, AttributeType, DataType};
use super::{file_fits, models};
use crate::numbers;

/// The name of the graph's input.
pub(super) const INPUT: &str = "input";
/// The first operator set with `Gelu`, and the file version that came with it.
const OPSET: i64 = 20;
const IR_VERSION: i64 = 9;

/// A graph under construction. Methods take and return the names of values.
pub(super) struct Writer<T> {
    graph: proto::Graph,
    metadata: Vec<proto::Entry>,
    /// What the names of new values start with: the place in the model that they belong to.
    scope: String,
    float: PhantomData<T>,
}

impl<T: Real> Writer<T> {
    const FLOAT: DataType = if size_of::<T>() == 4 { DataType::Float } else { DataType::Double };

    pub(super) fn new(kind: &str, inputs: usize) -> Self {
        let input = vec![batch_of(INPUT, Self::FLOAT, &[inputs])];
        Self {
            graph: proto::Graph { name: kind.into(), input, ..Default::default() },
            metadata: vec![proto::Entry { key: models::KIND.into(), value: kind.into() }],
            scope: String::new(),
            float: PhantomData,
        }
    }

    /// Adds a network whose tensors have the names that its saved record gives them.
    pub(super) fn network(&mut self, prefix: &str, input: &str, net: &Mlp<T>) -> Result<String> {
        let mut x = input.to_string();
        if let Some(scaling) = net.input_scaling() {
            self.scope = format!("{prefix}input_scaling.");
            x = self.limit(x, scaling);
            x = self.with_vector("Sub", &x, "offset", scaling.offset());
            x = self.with_vector("Div", &x, "scale", scaling.scale());
        }
        for (index, layer) in net.layers().iter().enumerate() {
            self.scope = format!("{prefix}{}.", 2 * index);
            x = self.layer(&x, layer)?;
        }
        if let Some(scaling) = net.output_scaling() {
            self.scope = format!("{prefix}output_scaling.");
            x = self.with_vector("Mul", &x, "scale", scaling.scale());
            x = self.with_vector("Add", &x, "offset", scaling.offset());
            x = self.limit(x, scaling);
        }
        self.scope.clear();
        Ok(x)
    }

    /// `Clip` has one pair of limits for all values, so this takes `Max` and `Min`.
    fn limit(&mut self, x: String, scaling: &Scaling<T>) -> String {
        let Some((min, max)) = scaling.limits() else { return x };
        let x = self.with_vector("Max", &x, "min", min);
        self.with_vector("Min", &x, "max", max)
    }

    fn layer(&mut self, x: &str, layer: &Dense<T>) -> Result<String> {
        // Our columns are the rows that `Gemm` wants.
        let mut weights = Vec::with_capacity(layer.weights().len());
        layer.weights().column_iter().for_each(|column| weights.extend(column.as_slice()));
        let weights = self.floats("weight", &[layer.inputs(), layer.neurons()], weights);
        let bias = self.floats("bias", &[layer.neurons()], layer.bias().as_slice().into());
        let x = self.node("Gemm", &[x, &weights, &bias], []);
        Ok(match layer.activation() {
            Activation::Linear => x,
            Activation::Relu => self.node("Relu", &[&x], []),
            Activation::Sigmoid => self.node("Sigmoid", &[&x], []),
            Activation::Tanh => self.node("Tanh", &[&x], []),
            Activation::Softmax => self.node("Softmax", &[&x], []),
            Activation::LogSoftmax => self.node("LogSoftmax", &[&x], []),
            Activation::Hardlim => self.step(&x, 0.0),
            Activation::Hardlims => self.step(&x, -1.0),
            Activation::Satlin => self.clip(&x, 0.0, 1.0),
            Activation::Satlins => self.clip(&x, -1.0, 1.0),
            Activation::Clamp { min, max } => self.clip(&x, min, max),
            Activation::LeakyRelu { slope } => self.in_f32("LeakyRelu", &x, [alpha(slope)]),
            Activation::Elu { alpha: depth } => self.in_f32("Elu", &x, [alpha(depth)]),
            Activation::Softplus => self.in_f32("Softplus", &x, []),
            Activation::Gelu => self.in_f32("Gelu", &x, []),
            Activation::GeluTanh => self.in_f32("Gelu", &x, [text("approximate", "tanh")]),
            Activation::Compet => self.in_f32("Hardmax", &x, []),
            Activation::Silu => {
                let gate = self.node("Sigmoid", &[&x], []);
                self.node("Mul", &[&x, &gate], [])
            }
            Activation::Maxout { group } => {
                let shape = self.integers("groups", &[-1, layer.outputs() as i64, group as i64]);
                let (x, axes) =
                    (self.node("Reshape", &[&x, &shape], []), self.integers("axes", &[2]));
                self.node("ReduceMax", &[&x, &axes], [integer("keepdims", 0)])
            }
            own => {
                let message =
                    format!("the activation `{own}` is your own code, which ONNX cannot hold");
                return Err(Error::invalid(message));
            }
        })
    }

    fn step(&mut self, x: &str, low: f64) -> String {
        let [threshold, high, low] =
            [("threshold", 0.0), ("high", 1.0), ("low", low)].map(|(name, n)| self.scalar(name, n));
        let fires = self.node("GreaterOrEqual", &[x, &threshold], []);
        self.node("Where", &[&fires, &high, &low], [])
    }

    fn clip(&mut self, x: &str, min: f64, max: f64) -> String {
        let (min, max) = (self.scalar("min", min), self.scalar("max", max));
        self.node("Clip", &[x, &min, &max], [])
    }

    /// An operator that ONNX Runtime has for `f32` alone.
    fn in_f32<const N: usize>(&mut self, op: &str, x: &str, attributes: [Attribute; N]) -> String {
        if Self::FLOAT == DataType::Float {
            return self.node(op, &[x], attributes);
        }
        let x = self.node("Cast", &[x], [integer("to", DataType::Float as i64)]);
        let x = self.node(op, &[&x], attributes);
        self.node("Cast", &[&x], [integer("to", DataType::Double as i64)])
    }

    /// Replaces each NaN in `x`.
    pub(super) fn fill(&mut self, x: &str, fill: &[T]) -> String {
        let (missing, fill) =
            (self.node("IsNaN", &[x], []), self.floats("fill", &[fill.len()], fill.into()));
        self.node("Where", &[&missing, &fill, x], [])
    }

    /// ONNX Runtime has no `Mean` of doubles.
    pub(super) fn mean(&mut self, terms: &[String]) -> String {
        let sum = self.node("Sum", &terms.iter().map(String::as_str).collect::<Vec<_>>(), []);
        let count = self.scalar("count", terms.len() as f64);
        self.node("Div", &[&sum, &count], [])
    }

    /// Declares `x` as an output with this name.
    pub(super) fn output(&mut self, name: &str, x: &str, width: usize) {
        self.rename_last(x, name);
        self.graph.output.push(batch_of(name, Self::FLOAT, &[width]));
    }

    /// Declares an output that is the index of the largest of the `scores`.
    pub(super) fn class_output(&mut self, name: &str, scores: &str) {
        let class = self.node("ArgMax", &[scores], [integer("axis", 1), integer("keepdims", 0)]);
        self.rename_last(&class, name);
        self.graph.output.push(batch_of(name, DataType::Int64, &[]));
    }

    /// Adds an entry of JSON to the file's metadata.
    pub(super) fn describe(&mut self, key: &str, value: &impl serde::Serialize) -> Result<()> {
        let value =
            serde_json::to_string(value).map_err(|error| Error::invalid(error.to_string()))?;
        self.metadata.push(proto::Entry { key: key.into(), value });
        Ok(())
    }

    fn rename_last(&mut self, x: &str, name: &str) {
        let last = self.graph.node.last_mut().filter(|node| node.output == [x]);
        last.expect("an output is declared right after its node").output = vec![name.into()];
    }

    pub(super) fn finish(self) -> Result<Vec<u8>> {
        let model = proto::Model {
            ir_version: IR_VERSION,
            producer_name: "perceptra".into(),
            producer_version: env!("CARGO_PKG_VERSION").into(),
            graph: Some(self.graph),
            opset_import: vec![proto::OperatorSet { domain: String::new(), version: OPSET }],
            metadata_props: self.metadata,
        };
        file_fits(model.encoded_len())?;
        Ok(model.encode_to_vec())
    }

    fn node<const N: usize>(
        &mut self,
        op: &str,
        inputs: &[&str],
        attributes: [Attribute; N],
    ) -> String {
        let name = format!("{}{op}_{}", self.scope, self.graph.node.len());
        self.graph.node.push(proto::Node {
            input: inputs.iter().map(ToString::to_string).collect(),
            output: vec![name.clone()],
            name: name.clone(),
            op_type: op.into(),
            attribute: attributes.into(),
            domain: String::new(),
        });
        name
    }

    fn with_vector(&mut self, op: &str, x: &str, name: &str, values: &[T]) -> String {
        let vector = self.floats(name, &[values.len()], values.into());
        self.node(op, &[x, &vector], [])
    }

    fn scalar(&mut self, name: &str, value: f64) -> String {
        self.floats(name, &[], vec![T::of(value)])
    }

    fn floats(&mut self, name: &str, shape: &[usize], values: Vec<T>) -> String {
        let values = T::wrap(values);
        let mut bytes = Vec::with_capacity(numbers::byte_length(&values));
        numbers::append(&mut bytes, &values);
        self.tensor(name, shape, Self::FLOAT, bytes)
    }

    fn integers(&mut self, name: &str, values: &[i64]) -> String {
        let bytes = values.iter().flat_map(|value| value.to_le_bytes()).collect();
        self.tensor(name, &[values.len()], DataType::Int64, bytes)
    }

    fn tensor(&mut self, name: &str, shape: &[usize], element: DataType, bytes: Vec<u8>) -> String {
        let name = format!("{}{name}", self.scope);
        self.graph.initializer.push(proto::Tensor {
            name: name.clone(),
            dims: shape.iter().map(|&side| side as i64).collect(),
            data_type: element.into(),
            raw_data: bytes.into(),
            ..Default::default()
        });
        name
    }
}

/// Declares a value that holds any number of samples of this shape.
fn batch_of(name: &str, element: DataType, sample: &[usize]) -> proto::ValueInfo {
    let mut dim = vec![proto::Dimension { dim_value: None, dim_param: "batch".into() }];
    let fixed = |&side| proto::Dimension { dim_value: Some(side as i64), ..Default::default() };
    dim.extend(sample.iter().map(fixed));
    let tensor = proto::TensorType { elem_type: element.into(), shape: Some(proto::Shape { dim }) };
    proto::ValueInfo { name: name.into(), r#type: Some(proto::Type { tensor_type: Some(tensor) }) }
}

fn attribute(name: &str, kind: AttributeType) -> Attribute {
    Attribute { name: name.into(), r#type: kind.into(), ..Default::default() }
}

fn alpha(value: f64) -> Attribute {
    Attribute { f: Some(value as f32), ..attribute("alpha", AttributeType::Float) }
}

fn integer(name: &str, value: i64) -> Attribute {
    Attribute { i: Some(value), ..attribute(name, AttributeType::Int) }
}

fn text(name: &str, value: &str) -> Attribute {
    Attribute { s: value.into(), ..attribute(name, AttributeType::String) }
}
