//! The walk from an output back to the input.

use alloc::vec::Vec;
use alloc::{format, vec};

use perceptra_core::{Error, Real, Result};

use super::constant::Constant;
use super::graph::{Node, Origin, Value};
use super::patterns::{self, Compound};
use super::shape::Shape;
use crate::onnx::proto;

/// One function of the value before it.
pub(super) struct Link<'a> {
    /// The node, or the last of those in a compound.
    pub node: Node<'a>,
    pub compound: Option<Compound>,
    /// Which input of a lone node is the value before it. The rest must be constants.
    pub operand: usize,
    /// The name of the value before it.
    pub argument: &'a str,
}

pub(super) struct Chain<'a> {
    input: &'a proto::ValueInfo,
    /// The `Where` that replaces NaN in the input, if there is one.
    filler: Option<Node<'a>>,
    /// From first to last.
    pub links: Vec<Link<'a>>,
}

impl<'a> Chain<'a> {
    pub(super) fn ending_at(mut value: Value<'a>) -> Result<Self> {
        let (mut links, mut filler) = (Vec::new(), None);
        while let Some(node) = value.node()?.filter(|_| value.varies) {
            if let Some(input) = filled_input(value) {
                (filler, value) = (Some(node), input);
            } else if let Some((compound, argument)) = patterns::recognise(value) {
                value = argument;
                links.push(Link {
                    node,
                    compound: Some(compound),
                    operand: 0,
                    argument: value.name,
                });
            } else {
                let either = matches!(node.op(), "Add" | "Sub" | "Mul" | "Max" | "Min");
                let operand = usize::from(either && !node.input(0)?.varies);
                value = node.input(operand)?;
                links.push(Link { node, compound: None, operand, argument: value.name });
                if !value.varies {
                    return Err(node.refuse("the data must be its first input"));
                }
            }
        }
        let Origin::Input(input) = value.origin else {
            return Err(Error::format(format!("`{}` does not depend on any input", value.name)));
        };
        links.reverse();
        Ok(Self { input, filler, links })
    }

    /// The shape that the graph declares. If that leaves the width open, the first weights give it.
    pub(super) fn input_shape(&self) -> Result<Shape> {
        let declared =
            self.input.r#type.as_ref().and_then(|kind| kind.tensor_type.as_ref()?.shape.as_ref());
        let side = |side: &proto::Dimension| side.dim_value.and_then(|n| u64::try_from(n).ok());
        let mut sides =
            declared.map_or(vec![None; 2], |shape| shape.dim.iter().map(side).collect());
        let first = self.links.iter().find(|link| matches!(link.node.op(), "Gemm" | "MatMul"));
        if let ([_, width @ None], Some(&Link { node, .. })) = (&mut *sides, first) {
            let weights = node.constant(1).map_err(|error| node.blame(error))?;
            let axis = usize::from(node.integer("transB", 0)? != 0);
            *width = weights.shape.get(axis).map(|&side| side as u64);
        }
        Shape::of_input(&sides)
            .map_err(|error| Error::format(format!("input `{}`: {error}", self.input.name)))
    }

    /// What stands in for each input that is NaN; empty if nothing does.
    pub(super) fn fill<T: Real>(&self, input: &Shape) -> Result<Vec<T>> {
        let Some(node) = self.filler else { return Ok(Vec::new()) };
        let values = node.constant(1).and_then(|fill| input.clone().spread(fill));
        Ok(values.map_err(|error| node.blame(error))?.into_iter().map(T::of).collect())
    }
}

/// `x`, if `value` is `Where(IsNaN(x), _, x)` and `x` is an input of the graph. That is `x` itself
/// for every input that a network accepts.
fn filled_input(value: Value<'_>) -> Option<Value<'_>> {
    let node = value.made_by(&["Where"])?;
    let (x, tested) =
        (node.input(2).ok()?, node.input(0).ok()?.made_by(&["IsNaN"])?.input(0).ok()?);
    (matches!(x.origin, Origin::Input(_)) && tested.name == x.name).then_some(x)
}

/// The values whose mean `value` is, when that is written as their `Sum` over their count; or else
/// `value` alone.
pub(super) fn averaged(value: Value<'_>) -> Result<Vec<Value<'_>>> {
    let terms = value.made_by(&["Div"]).and_then(|quotient| {
        let sum = quotient.input(0).ok()?.made_by(&["Sum"])?;
        let divisor = quotient.constant(1).and_then(Constant::scalar).ok()?;
        let count = sum.proto.input.len();
        (count > 0 && divisor == count as f64)
            .then(|| (0..count).map(|term| sum.input(term)).collect())
    });
    terms.unwrap_or(Ok(vec![value]))
}
