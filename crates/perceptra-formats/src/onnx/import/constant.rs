//! Tensors that do not depend on the graph's input.

use alloc::borrow::Cow;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use alloc::{format, vec};

use perceptra_core::nalgebra::DMatrix;
use perceptra_core::{Error, Real, Result, Values, check};

use super::Storage;
use super::graph::{Node, Origin, Value};
use super::weights::Weights;
use crate::numbers::{decode, from_bf16, from_f16};
use crate::onnx::proto::{self, AttributeType, DataType};

pub(super) struct Constant {
    /// No side is 0, unless it is an empty list.
    pub shape: Vec<usize>,
    data: Data,
}

enum Data {
    Floats(Values),
    Integers(Vec<i64>),
    Text(Vec<String>),
}

impl Constant {
    pub(super) fn list(values: &[f32]) -> Self {
        Self { shape: vec![values.len()], data: Data::Floats(Values::F32(values.into())) }
    }

    pub(super) fn floats<T: Real>(self) -> Result<Vec<T>> {
        // Arithmetic on integers rounds, which no layer of ours does.
        let floats = if let Data::Floats(values) = self.data { T::unwrap(values) } else { None };
        floats.ok_or_else(|| Error::format("it needs a constant of floats"))
    }

    pub(super) fn scalar(self) -> Result<f64> {
        match (self.shape.len(), &*self.floats()?) {
            (0 | 1, &[value]) => Ok(value),
            _ => Err(Error::format("it needs a single number")),
        }
    }

    pub(super) fn integers(self) -> Result<Vec<i64>> {
        match self.data {
            Data::Integers(values) => Ok(values),
            _ => Err(Error::format("it needs a constant of integers")),
        }
    }

    pub(super) fn labels(self) -> Result<Vec<String>> {
        Ok(match self.data {
            Data::Text(labels) => labels,
            Data::Integers(labels) => labels.iter().map(i64::to_string).collect(),
            Data::Floats(_) => self.floats::<f32>()?.iter().map(f32::to_string).collect(),
        })
    }

    /// A matrix with a row for each neuron, or else for each input.
    pub(super) fn weights<T: Real>(self, by_neuron: bool) -> Result<Weights<T>> {
        let [rows, columns] = *self.shape else {
            return Err(Error::format(format!(
                "it needs a matrix, not the shape {:?}",
                self.shape
            )));
        };
        let values = self.floats()?;
        check::finite("its weights", &values)?;
        Ok(Weights::new([rows, columns], values, by_neuron))
    }
}

impl Value<'_> {
    /// The numbers of a value that is stored in the file, or is a copy or a transpose of one.
    pub(super) fn constant(mut self) -> Result<Constant> {
        if self.varies {
            return Err(Error::format(format!(
                "`{}` depends on the input where a constant is needed; branches are not supported",
                self.name
            )));
        }
        let mut changes = Vec::new();
        while let Some(node) = self.made_by(&["Identity", "Cast", "Transpose"]) {
            changes.push(node);
            self = node.input(0)?;
        }
        let mut constant = match (self.origin, self.node()?) {
            (Origin::Initializer(tensor), _) => read(tensor, self.graph.storage)?,
            (_, Some(node)) => literal(node).map_err(|error| node.blame(error))?,
            _ => unreachable!("an input of the graph varies"),
        };
        for node in changes.into_iter().rev() {
            self.graph.storage.spend(constant.shape.iter().product())?;
            constant = change(node, constant).map_err(|error| node.blame(error))?;
        }
        Ok(constant)
    }
}

impl Node<'_> {
    pub(super) fn constant(self, input: usize) -> Result<Constant> {
        self.input(input)?.constant()
    }

    /// The type that a `Cast` gives.
    pub(super) fn cast_type(self) -> Result<DataType> {
        let code = i32::try_from(self.integer("to", 0)?).unwrap_or_default();
        Ok(DataType::try_from(code).unwrap_or_default())
    }
}

fn literal(node: Node<'_>) -> Result<Constant> {
    let ("Constant", [value]) = (node.op(), &*node.proto.attribute) else {
        return Err(node.unsupported());
    };
    node.graph.storage.spend(value.floats.len() + value.ints.len())?;
    let (shape, data) = match (value.r#type(), &value.t) {
        (AttributeType::Tensor, Some(tensor)) => return read(tensor, node.graph.storage),
        (AttributeType::Floats, _) => return Ok(Constant::list(&value.floats)),
        (AttributeType::Float, _) => (vec![], Data::Floats(Values::F32(vec![value.f()]))),
        (AttributeType::Int, _) => (vec![], Data::Integers(vec![value.i()])),
        (AttributeType::Ints, _) => (vec![value.ints.len()], Data::Integers(value.ints.clone())),
        _ => return Err(Error::format("it has no value")),
    };
    Ok(Constant { shape, data })
}

fn change(node: Node<'_>, Constant { mut shape, data }: Constant) -> Result<Constant> {
    let swaps = |perm: &proto::Attribute| perm.ints == [1, 0];
    let transposes =
        shape.len() == 2 && node.attribute("perm", AttributeType::Ints)?.is_none_or(swaps);
    let data = match (node.op(), node.cast_type()?, data) {
        ("Identity", _, data) | ("Cast", DataType::Int64, data @ Data::Integers(_)) => data,
        ("Cast", DataType::Float | DataType::Double, data @ Data::Floats(_)) => data,
        ("Cast", DataType::Float | DataType::Double, Data::Integers(values)) => {
            Data::Floats(Values::F64(values.iter().map(|&value| value as f64).collect()))
        }
        ("Transpose", _, data @ Data::Floats(_)) if transposes => {
            let values: Vec<f64> = Constant { shape: vec![], data }.floats()?;
            let values = DMatrix::from_row_slice(shape[0], shape[1], &values).data.into();
            shape.reverse();
            Data::Floats(Values::F64(values))
        }
        _ => return Err(Error::format("this change to a constant is not supported")),
    };
    Ok(Constant { shape, data })
}

fn read(tensor: &proto::Tensor, storage: &Storage) -> Result<Constant> {
    read_unnamed(tensor, storage).map_err(|error| match error {
        Error::Format { message } => Error::format(format!("tensor `{}`: {message}", tensor.name)),
        other => other,
    })
}

fn read_unnamed(tensor: &proto::Tensor, storage: &Storage) -> Result<Constant> {
    storage.spend(tensor.dims.len() + tensor.external_data.len())?;
    let sides = tensor.dims.iter().map(|&side| usize::try_from(side).ok());
    let shape = (sides.collect::<Option<Vec<_>>>())
        .filter(|shape| *shape == [0] || !shape.contains(&0))
        .ok_or_else(|| Error::format(format!("its shape cannot be {:?}", tensor.dims)))?;
    let size = match tensor.data_type() {
        DataType::Bool => 1,
        DataType::Float16 | DataType::Bfloat16 => 2,
        DataType::Float | DataType::Int32 => 4,
        DataType::Double | DataType::Int64 | DataType::String => 8,
        DataType::Undefined => {
            return Err(Error::format(format!("data type {} is not supported", tensor.data_type)));
        }
    };
    let length = check::fits::<u8>("an ONNX tensor", &[&*shape, &[size]].concat())?;
    let count = length / size;
    let miscounted = || Error::format(format!("its data do not fill the shape {shape:?}"));
    if tensor.data_type() == DataType::String {
        let text = texts(&tensor.string_data, storage)?;
        return if text.len() == count {
            Ok(Constant { shape, data: Data::Text(text) })
        } else {
            Err(miscounted())
        };
    }
    let bytes = match (tensor.is_external, &*tensor.raw_data) {
        (true, _) => Cow::Owned(storage.external(tensor, length as u64)?),
        (false, []) => Cow::Owned(typed_data_as_bytes(tensor, size)),
        (false, raw) => Cow::Borrowed(raw),
    };
    storage.spend(bytes.len() / size)?;
    if bytes.len() != length {
        return Err(miscounted());
    }
    let data = match tensor.data_type() {
        DataType::Float16 => Data::Floats(Values::F32(decode(&bytes, from_f16))),
        DataType::Bfloat16 => Data::Floats(Values::F32(decode(&bytes, from_bf16))),
        DataType::Float => Data::Floats(Values::F32(decode(&bytes, f32::from_le_bytes))),
        DataType::Double => Data::Floats(Values::F64(decode(&bytes, f64::from_le_bytes))),
        DataType::Bool => Data::Integers(decode(&bytes, |[flag]| flag.into())),
        DataType::Int32 => Data::Integers(decode(&bytes, |n| i32::from_le_bytes(n).into())),
        _ => Data::Integers(decode(&bytes, i64::from_le_bytes)),
    };
    Ok(Constant { shape, data })
}

/// A tensor that has no raw data keeps its numbers in the field for their type. Every type of
/// fewer than 32 bits uses the low bits of `int32_data`.
fn typed_data_as_bytes(tensor: &proto::Tensor, size: usize) -> Vec<u8> {
    match tensor.data_type() {
        DataType::Float => tensor.float_data.iter().flat_map(|n| n.to_le_bytes()).collect(),
        DataType::Double => tensor.double_data.iter().flat_map(|n| n.to_le_bytes()).collect(),
        DataType::Int64 => tensor.int64_data.iter().flat_map(|n| n.to_le_bytes()).collect(),
        _ => {
            tensor.int32_data.iter().flat_map(|n| n.to_le_bytes().into_iter().take(size)).collect()
        }
    }
}

/// ONNX keeps strings as UTF-8 in fields of bytes.
pub(super) fn texts(strings: &[Vec<u8>], storage: &Storage) -> Result<Vec<String>> {
    storage.spend(strings.iter().map(|bytes| 1 + bytes.len()).sum())?;
    let text = |bytes: &Vec<u8>| String::from_utf8(bytes.clone());
    strings
        .iter()
        .map(text)
        .collect::<Result<_, _>>()
        .map_err(|_| Error::format("a label is not UTF-8"))
}
