//! The operators that change only the shape of the data.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use perceptra_core::{Error, Result};

use super::constant::Constant;
use super::graph::{Node, Value};
use super::shape::Shape;
use crate::onnx::proto::AttributeType;

/// The first side of each value so far in a chain, by name: what `x.size(0)` gives.
pub(super) type FirstSides<'a> = BTreeMap<&'a str, i64>;

/// An attribute in older operator sets, and the second input in newer ones.
pub(super) fn axes(node: Node<'_>) -> Result<Option<Vec<i64>>> {
    match node.optional_input(1)? {
        Some(axes) => axes.constant()?.integers().map(Some),
        None => Ok(node.attribute("axes", AttributeType::Ints)?.map(|axes| axes.ints.clone())),
    }
}

pub(super) fn reshape(node: Node<'_>, shape: &mut Shape, earlier: &FirstSides<'_>) -> Result<()> {
    match node.op() {
        "Flatten" => shape.flatten(node.integer("axis", 1)?),
        "Squeeze" => shape.squeeze(axes(node)?.as_deref()),
        "Unsqueeze" => {
            shape.unsqueeze(&axes(node)?.ok_or_else(|| Error::format("it has no axes"))?)
        }
        _ => shape.reshape(&target(node, earlier)?, node.integer("allowzero", 0)? == 0),
    }
}

/// A constant, or what `x.view(x.size(0), ...)` exports as: a list that starts with a measured side.
fn target(node: Node<'_>, earlier: &FirstSides<'_>) -> Result<Vec<i64>> {
    let Some(list) = node.input(1)?.made_by(&["Concat"]) else {
        return node.constant(1)?.integers();
    };
    let mut target = Vec::new();
    for index in 0..list.proto.input.len() {
        let part = list.input(index)?;
        match first_side_of(part).and_then(|x| earlier.get(x.name)) {
            Some(&side) => target.push(side),
            None => target.extend(part.constant()?.integers()?),
        }
    }
    Ok(target)
}

/// `x`, if `value` is the first side of its shape.
fn first_side_of(mut value: Value<'_>) -> Option<Value<'_>> {
    while let Some(node) = value.made_by(&["Unsqueeze", "Squeeze", "Reshape"]) {
        value = node.input(0).ok()?;
    }
    let gather = value.made_by(&["Gather"]);
    let measure = gather.map_or(Some(value), |gather| gather.input(0).ok())?.made_by(&["Shape"])?;
    let first_alone = match gather {
        Some(gather) => gather.constant(1).and_then(Constant::integers).ok()? == [0],
        None => measure.integer("end", 0).ok()? == 1,
    };
    (first_alone && measure.integer("start", 0).ok()? == 0).then(|| measure.input(0).ok())?
}
