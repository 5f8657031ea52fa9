//! A graph that can be walked from any value back to the node that makes it.

use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::String;
use core::fmt::Display;
use core::ops::RangeInclusive;

use perceptra_core::{Error, Result};

use super::Storage;
use crate::onnx::proto::{self, AttributeType};

/// The operator sets whose specification we have read. Broadcasting changed in 7.
const OPSETS: RangeInclusive<i64> = 7..=29;

/// An operator's name, the most inputs that it takes, and its attributes in any of [`OPSETS`].
type Signature = (&'static str, usize, &'static [&'static str]);

const STANDARD: &[Signature] = &[
    ("Add", 2, &[]),
    ("ArgMax", 1, &["axis", "keepdims", "select_last_index"]),
    ("BatchNormalization", 5, &["epsilon", "momentum", "spatial", "training_mode"]),
    ("Cast", 1, &["to", "saturate", "round_mode"]),
    ("Clip", 3, &["min", "max"]),
    ("Concat", usize::MAX, &["axis"]),
    ("Constant", 0, &["value", "value_float", "value_floats", "value_int", "value_ints"]),
    ("Div", 2, &[]),
    ("Dropout", 3, &["ratio", "seed"]),
    ("Elu", 1, &["alpha"]),
    ("Erf", 1, &[]),
    ("Flatten", 1, &["axis"]),
    ("Gather", 2, &["axis"]),
    ("Gelu", 1, &["approximate"]),
    ("Gemm", 3, &["alpha", "beta", "transA", "transB"]),
    ("Greater", 2, &[]),
    ("GreaterOrEqual", 2, &[]),
    ("Hardmax", 1, &["axis"]),
    ("Identity", 1, &[]),
    ("IsNaN", 1, &[]),
    ("LeakyRelu", 1, &["alpha"]),
    ("LogSoftmax", 1, &["axis"]),
    ("MatMul", 2, &[]),
    ("Max", 2, &[]),
    ("Min", 2, &[]),
    ("Mul", 2, &[]),
    ("Neg", 1, &[]),
    ("Pow", 2, &[]),
    ("ReduceMax", 2, &["axes", "keepdims", "noop_with_empty_axes"]),
    ("Relu", 1, &[]),
    ("Reshape", 2, &["allowzero"]),
    ("Shape", 1, &["start", "end"]),
    ("Sigmoid", 1, &[]),
    ("Softmax", 1, &["axis"]),
    ("Softplus", 1, &[]),
    ("Squeeze", 2, &["axes"]),
    ("Sub", 2, &[]),
    ("Sum", usize::MAX, &[]),
    ("Swish", 1, &["alpha"]),
    ("Tanh", 1, &[]),
    ("Transpose", 1, &["perm"]),
    ("Unsqueeze", 2, &["axes"]),
    ("Where", 3, &[]),
];

const MACHINE_LEARNING: &[Signature] = &[
    ("ArrayFeatureExtractor", 2, &[]),
    ("Scaler", 1, &["offset", "scale"]),
    ("ZipMap", 1, &["classlabels_int64s", "classlabels_strings"]),
];

fn is_standard(domain: &str) -> bool {
    matches!(domain, "" | "ai.onnx")
}

pub(in crate::onnx) struct Graph<'a> {
    pub(super) opset: i64,
    pub(super) storage: &'a Storage,
    nodes: &'a [proto::Node],
    definitions: BTreeMap<&'a str, Definition<'a>>,
}

#[derive(Clone, Copy)]
struct Definition<'a> {
    origin: Origin<'a>,
    /// Whether the value depends on an input of the graph.
    varies: bool,
}

/// Where a value comes from.
#[derive(Clone, Copy)]
pub(super) enum Origin<'a> {
    Input(&'a proto::ValueInfo),
    Initializer(&'a proto::Tensor),
    /// The node at this place in the graph.
    Node(usize),
}

impl<'a> Graph<'a> {
    pub(in crate::onnx) fn new(model: &'a proto::Model, storage: &'a Storage) -> Result<Self> {
        let standard = model.opset_import.iter().find(|set| is_standard(&set.domain));
        let (Some(graph), Some(&proto::OperatorSet { version: opset, .. })) =
            (&model.graph, standard)
        else {
            return Err(Error::format(
                "not a whole ONNX file: it lacks a graph or an operator set",
            ));
        };
        if !OPSETS.contains(&opset) {
            let (first, last) = OPSETS.into_inner();
            return Err(Error::format(format!(
                "the graph uses operator set {opset}; export it with one from {first} to {last}"
            )));
        }
        let mut definitions = BTreeMap::new();
        for input in &graph.input {
            definitions
                .insert(&*input.name, Definition { origin: Origin::Input(input), varies: true });
        }
        // Old exporters also list the weights as inputs, whose default the initializer is.
        for tensor in &graph.initializer {
            let origin = Origin::Initializer(tensor);
            definitions.insert(&*tensor.name, Definition { origin, varies: false });
        }
        for (index, node) in graph.node.iter().enumerate() {
            let mut inputs = node.input.iter().filter_map(|name| definitions.get(name.as_str()));
            let varies = inputs.any(|input| input.varies);
            let definition = Definition { origin: Origin::Node(index), varies };
            for name in node.output.iter().filter(|name| !name.is_empty()) {
                if definitions.insert(name, definition).is_some() {
                    return Err(Error::format(format!("the graph defines `{name}` twice")));
                }
            }
        }
        Ok(Self { opset, storage, nodes: &graph.node, definitions })
    }

    pub(super) fn value(&'a self, name: &str) -> Result<Value<'a>> {
        // Every walk comes through here, so none can outlast the budget.
        self.storage.spend(1 + name.len())?;
        let (&name, &Definition { origin, varies }) = (self.definitions.get_key_value(name))
            .ok_or_else(|| Error::format(format!("nothing in the graph defines `{name}`")))?;
        Ok(Value { graph: self, name, origin, varies })
    }
}

/// An edge of the graph.
#[derive(Clone, Copy)]
pub(super) struct Value<'a> {
    pub graph: &'a Graph<'a>,
    pub name: &'a str,
    pub origin: Origin<'a>,
    /// Whether it depends on an input of the graph.
    pub varies: bool,
}

impl<'a> Value<'a> {
    /// The node that makes this value, if any. It is an error if we do not know its operator.
    pub(super) fn node(self) -> Result<Option<Node<'a>>> {
        let Origin::Node(index) = self.origin else { return Ok(None) };
        let node = Node { graph: self.graph, index, proto: &self.graph.nodes[index] };
        node.check_signature()?;
        if node.proto.output[0] != self.name {
            return Err(node.refuse("only its first output is supported"));
        }
        Ok(Some(node))
    }

    /// The node that makes this value, if it is one of these operators.
    pub(super) fn made_by(self, operators: &[&str]) -> Option<Node<'a>> {
        let Origin::Node(index) = self.origin else { return None };
        let wanted = operators.contains(&self.graph.nodes[index].op_type.as_str());
        wanted.then(|| self.node().ok())??
    }
}

#[derive(Clone, Copy)]
pub(super) struct Node<'a> {
    pub graph: &'a Graph<'a>,
    pub proto: &'a proto::Node,
    index: usize,
}

impl<'a> Node<'a> {
    pub(super) fn op(self) -> &'a str {
        &self.proto.op_type
    }

    fn check_signature(self) -> Result<()> {
        let known = match self.proto.domain.as_str() {
            domain if is_standard(domain) => STANDARD,
            "ai.onnx.ml" => MACHINE_LEARNING,
            domain => return Err(self.refuse(format!("the domain `{domain}` is not supported"))),
        };
        let &(_, inputs, attributes) =
            known.iter().find(|(op, ..)| *op == self.op()).ok_or_else(|| self.unsupported())?;
        if self.proto.input.len() > inputs {
            return Err(self.refuse(format!("at most {inputs} inputs are supported")));
        }
        self.graph.storage.spend(self.proto.attribute.len() + self.proto.output.len())?;
        match self.proto.attribute.iter().find(|found| !attributes.contains(&&*found.name)) {
            Some(other) => Err(self.refuse(format!("`{}` is not supported", other.name))),
            None => Ok(()),
        }
    }

    /// An error that names this node.
    pub(super) fn refuse(self, reason: impl Display) -> Error {
        Error::format(format!("{}{reason}", self.heading()))
    }

    pub(super) fn unsupported(self) -> Error {
        self.refuse("this operator is not supported in a chain of dense layers")
    }

    /// Makes an error name this node, unless it names one already or is not about the graph.
    pub(super) fn blame(self, error: Error) -> Error {
        match &error {
            Error::Format { message } if message.starts_with("node ") => error,
            Error::TooLarge { .. } => error,
            #[cfg(feature = "std")]
            Error::Io { .. } => error,
            _ => self.refuse(error),
        }
    }

    fn heading(self) -> String {
        match self.proto.name.as_str() {
            "" => format!("node {} ({}): ", self.index, self.op()),
            name => format!("node `{name}` ({}): ", self.op()),
        }
    }

    pub(super) fn input(self, index: usize) -> Result<Value<'a>> {
        self.optional_input(index)?.ok_or_else(|| self.refuse(format!("input {index} is missing")))
    }

    /// An input that may be left off the end, or have no name.
    pub(super) fn optional_input(self, index: usize) -> Result<Option<Value<'a>>> {
        let Some(name) = self.proto.input.get(index).filter(|name| !name.is_empty()) else {
            return Ok(None);
        };
        let value = self.graph.value(name).map_err(|error| self.blame(error))?;
        // The format requires this order, which also rules out cycles.
        if matches!(value.origin, Origin::Node(maker) if maker >= self.index) {
            return Err(self.refuse(format!("it uses `{name}` before that is made")));
        }
        Ok(Some(value))
    }

    pub(super) fn attribute(
        self,
        name: &str,
        kind: AttributeType,
    ) -> Result<Option<&'a proto::Attribute>> {
        self.graph.storage.spend(1 + self.proto.attribute.len())?;
        let Some(found) = self.proto.attribute.iter().find(|found| found.name == name) else {
            return Ok(None);
        };
        if found.r#type() != kind {
            return Err(self.refuse(format!("`{name}` must be of type {kind:?}")));
        }
        self.graph.storage.spend(found.floats.len() + found.ints.len() + found.strings.len())?;
        Ok(Some(found))
    }

    pub(super) fn integer(self, name: &str, default: i64) -> Result<i64> {
        Ok(self.attribute(name, AttributeType::Int)?.map_or(default, proto::Attribute::i))
    }

    pub(super) fn float(self, name: &str, default: f32) -> Result<f32> {
        Ok(self.attribute(name, AttributeType::Float)?.map_or(default, proto::Attribute::f))
    }
}
