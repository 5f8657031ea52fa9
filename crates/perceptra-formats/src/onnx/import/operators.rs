//! What each operator does to one sample, with the defaults of the ONNX specification.

use alloc::string::ToString;
use alloc::vec::Vec;
use alloc::{format, vec};

use perceptra_core::nalgebra::ComplexField;
use perceptra_core::{Error, Real, Result};
use perceptra_mlp::Activation;

use super::chain::Link;
use super::constant::Constant;
use super::graph::Node;
use super::patterns::Compound;
use super::reshape::{FirstSides, axes, reshape};
use super::scaling::Adjustment::{self, Add, AtLeast, AtMost, Divide, Multiply};
use super::shape::Shape;
use super::weights::Weights;
use crate::onnx::proto::{AttributeType, DataType};

pub(super) enum Step<T: Real> {
    Weights(Weights<T>),
    Activate(Activation),
    /// Arithmetic with a constant for each value.
    Adjust(Adjustment, Vec<f64>),
    /// The same limits for every value: an activation or a part of the scaling, by where it is.
    Clip(f64, f64),
}

use Step::{Activate, Adjust};

/// The steps that `link` stands for. It takes data of this `shape`, and leaves that of its result.
pub(super) fn interpret<T: Real>(
    link: &Link<'_>,
    shape: &mut Shape,
    earlier: &FirstSides<'_>,
) -> Result<Vec<Step<T>>> {
    let node = link.node;
    let mut with_constant =
        |how| shape.spread(node.constant(1 - link.operand)?).map(|values| Adjust(how, values));
    Ok(match (link.compound, node.op()) {
        (Some(Compound::Activation(activation)), _) => vec![Activate(activation)],
        (Some(Compound::TwoClasses), _) => two_classes(node, shape)?,
        (_, "Gemm") => gemm(node, shape)?,
        (_, "MatMul") => vec![weights(node.constant(1)?.weights(false)?, shape)?],
        (_, "Add") => vec![with_constant(Add)?],
        (_, "Mul") => vec![with_constant(Multiply)?],
        (_, "Div") => vec![with_constant(Divide)?],
        (_, "Max") => vec![with_constant(AtLeast)?],
        (_, "Min") => vec![with_constant(AtMost)?],
        (_, "Sub") if link.operand == 0 => vec![subtract(shape.spread(node.constant(1)?)?)],
        (_, "Sub") => {
            let add = with_constant(Add)?;
            vec![negate(shape), add]
        }
        (_, "Neg") => vec![negate(shape)],
        (_, "Scaler") => scaler(node, shape)?,
        (_, "BatchNormalization") => batch_normalization(node, shape)?,
        (_, "Clip") => vec![clip(node)?],
        (_, "Identity" | "Cast" | "Dropout") => check_copy(node).map(|()| vec![])?,
        (_, "Reshape" | "Flatten" | "Squeeze" | "Unsqueeze") => {
            reshape(node, shape, earlier).map(|()| vec![])?
        }
        _ => vec![Activate(activation(node, shape)?)],
    })
}

fn activation(node: Node<'_>, shape: &mut Shape) -> Result<Activation> {
    // Before operator set 13, these flatten everything from their axis on.
    let over_a_sample = |activation| match node.graph.opset {
        ..13 => shape.check_axes_from(node.integer("axis", 1)?).map(|_| activation),
        _ => shape.check_axis(node.integer("axis", -1)?).map(|()| activation),
    };
    Ok(match node.op() {
        "Relu" => Activation::Relu,
        "Sigmoid" => Activation::Sigmoid,
        "Tanh" => Activation::Tanh,
        "Softplus" => Activation::Softplus,
        "LeakyRelu" => Activation::LeakyRelu { slope: as_typed(node.float("alpha", 0.01)?) },
        "Elu" => Activation::Elu { alpha: as_typed(node.float("alpha", 1.0)?) },
        "Swish" if node.float("alpha", 1.0)? == 1.0 => Activation::Silu,
        "Gelu" => {
            match node.attribute("approximate", AttributeType::String)?.map(|form| &*form.s) {
                None | Some(b"none") => Activation::Gelu,
                Some(b"tanh") => Activation::GeluTanh,
                Some(_) => return Err(Error::format("`approximate` must be none or tanh")),
            }
        }
        "Softmax" => over_a_sample(Activation::Softmax)?,
        "LogSoftmax" => over_a_sample(Activation::LogSoftmax)?,
        "Hardmax" => over_a_sample(Activation::Compet)?,
        "ReduceMax" => {
            let (axes, keep) = (axes(node)?.unwrap_or_default(), node.integer("keepdims", 1)? != 0);
            Activation::Maxout { group: shape.reduce(&axes, keep)? }
        }
        _ => return Err(node.unsupported()),
    })
}

/// The number that someone typed to get this `f32`: 0.01, not 0.009999999776482582.
fn as_typed(setting: f32) -> f64 {
    setting.to_string().parse().unwrap_or(f64::NAN)
}

fn weights<T: Real>(weights: Weights<T>, shape: &mut Shape) -> Result<Step<T>> {
    shape.multiply(weights.inputs, weights.neurons).map(|()| Step::Weights(weights))
}

fn subtract<T: Real>(values: Vec<f64>) -> Step<T> {
    Adjust(Add, values.into_iter().map(|value| -value).collect())
}

fn negate<T: Real>(shape: &Shape) -> Step<T> {
    Adjust(Multiply, vec![-1.0; shape.width()])
}

/// `alpha * A * B + beta * C`.
fn gemm<T: Real>(node: Node<'_>, shape: &mut Shape) -> Result<Vec<Step<T>>> {
    if shape.rank() != 2 || node.integer("transA", 0)? != 0 {
        return Err(Error::format("its data must be a matrix with a row for each sample"));
    }
    let mut matrix = node.constant(1)?.weights(node.integer("transB", 0)? != 0)?;
    let alpha = f64::from(node.float("alpha", 1.0)?);
    if alpha != 1.0 {
        matrix.apply(|_, _, weight| alpha * weight);
    }
    let mut steps = vec![weights(matrix, shape)?];
    if let Some(bias) = node.optional_input(2)? {
        let (bias, beta) = (shape.spread(bias.constant()?)?, f64::from(node.float("beta", 1.0)?));
        steps.push(Adjust(Add, bias.into_iter().map(|bias| beta * bias).collect()));
    }
    Ok(steps)
}

/// `[1 - sigmoid(x), sigmoid(x)]` is the softmax of `[0, x]`.
fn two_classes<T: Real>(concat: Node<'_>, shape: &mut Shape) -> Result<Vec<Step<T>>> {
    shape.check_axis(concat.integer("axis", 0)?)?;
    let logits = weights(Weights::new([2, 1], vec![T::ZERO, T::ONE], true), shape)?;
    Ok(vec![logits, Activate(Activation::Softmax)])
}

/// `(x - offset) * scale`.
fn scaler<T: Real>(node: Node<'_>, shape: &mut Shape) -> Result<Vec<Step<T>>> {
    let mut list = |name| match node.attribute(name, AttributeType::Floats)? {
        Some(list) => shape.spread(Constant::list(&list.floats)),
        None => Err(Error::format(format!("`{name}` is missing"))),
    };
    Ok(vec![subtract(list("offset")?), Adjust(Multiply, list("scale")?)])
}

/// `(x - mean) / sqrt(variance + epsilon) * scale + bias`, with the statistics from training.
fn batch_normalization<T: Real>(node: Node<'_>, shape: &mut Shape) -> Result<Vec<Step<T>>> {
    let extra_outputs = node.proto.output[1..].iter().any(|name| !name.is_empty());
    if node.integer("training_mode", 0)? != 0 || extra_outputs {
        return Err(training_mode());
    }
    let (rank, spatial) = (shape.rank(), node.integer("spatial", 1)? != 0);
    let mut per_channel = |input| {
        let mut values = node.constant(input)?;
        // Channels are axis 1, whereas broadcasting lines up the last axes.
        if spatial {
            values.shape.extend((2..rank).map(|_| 1));
        }
        shape.spread(values)
    };
    let epsilon = f64::from(node.float("epsilon", 1e-5)?);
    let deviation =
        per_channel(4)?.into_iter().map(|variance| ComplexField::sqrt(variance + epsilon));
    Ok(vec![
        subtract(per_channel(3)?),
        Adjust(Divide, deviation.collect()),
        Adjust(Multiply, per_channel(1)?),
        Adjust(Add, per_channel(2)?),
    ])
}

fn training_mode() -> Error {
    Error::format("it is in training mode; call `model.eval()` before exporting")
}

/// The limits were attributes before operator set 11, and are inputs since.
fn clip<T: Real>(node: Node<'_>) -> Result<Step<T>> {
    let limit = |input, name, default| match node.optional_input(input)? {
        Some(limit) => limit.constant()?.scalar(),
        None => node.float(name, default).map(f64::from),
    };
    let (min, max) = (limit(1, "min", f32::NEG_INFINITY)?, limit(2, "max", f32::INFINITY)?);
    if min.is_nan() || max.is_nan() {
        return Err(Error::format("a limit is NaN"));
    }
    // If the limits cross, the upper one wins.
    Ok(Step::Clip(min.min(max), max))
}

/// Checks that a node passes its data on as they are.
fn check_copy(node: Node<'_>) -> Result<()> {
    if node.op() == "Cast" && !matches!(node.cast_type()?, DataType::Float | DataType::Double) {
        return Err(Error::format("only a cast to float or double is supported"));
    }
    match node.optional_input(2)? {
        Some(training) if training.constant()?.integers()? != [0] => Err(training_mode()),
        _ => Ok(()),
    }
}
