//! The end of a graph: which output to read, and the nodes that turn scores into a label.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use perceptra_core::{Error, Result};

use super::constant::texts;
use super::graph::{Graph, Node, Value};
use super::shape::Shape;
use crate::onnx::proto::{AttributeType, DataType};

pub(in crate::onnx) struct Output<'a> {
    /// The last value that a network can give.
    pub(super) scores: Value<'a>,
    /// The label of each score, or none.
    pub labels: Vec<String>,
    /// The `ArgMax` and `ZipMap` nodes that read the scores.
    readers: Vec<Node<'a>>,
}

impl<'a> Output<'a> {
    /// The `chosen` one of `names`, or else the scores that all of them come from.
    pub(in crate::onnx) fn choose(
        graph: &'a Graph<'a>,
        names: &[&str],
        chosen: Option<&str>,
    ) -> Result<Self> {
        let among = |problem: &str| Error::format(format!("{problem}: `{}`", names.join("`, `")));
        let (first, others) = match (chosen, names) {
            (_, []) => return Err(Error::format("the graph has no output")),
            (None, [first, others @ ..]) => (*first, others),
            (Some(name), _) if names.contains(&name) => (name, &[][..]),
            (Some(name), _) => return Err(among(&format!("`{name}` is not among the outputs"))),
        };
        let mut output = Self::behind(graph.value(first)?)?;
        for name in others {
            let other = Self::behind(graph.value(name)?)?;
            if other.scores.name != output.scores.name {
                return Err(among("choose one of the graph's outputs with `Reader::output`"));
            }
            output.readers.extend(other.readers);
            if output.labels.is_empty() {
                output.labels = other.labels;
            }
        }
        Ok(output)
    }

    fn behind(end: Value<'a>) -> Result<Self> {
        let (mut labels, mut readers) = (Vec::new(), Vec::new());
        let mut scores = end;
        let mut class = skip(end, changes_no_label)?;
        if let Some(node) = class.made_by(&["ArrayFeatureExtractor"]) {
            class = skip(node.input(1)?, changes_no_label)?;
            class.made_by(&["ArgMax"]).ok_or_else(|| node.unsupported())?;
            labels = node.constant(0).and_then(|list| list.labels()).map_err(|e| node.blame(e))?;
        }
        if let Some(node) = class.made_by(&["ArgMax", "ZipMap"]) {
            if let Some(list) = node.attribute("classlabels_strings", AttributeType::Strings)? {
                labels = texts(&list.strings, node.graph.storage)?;
            } else if let Some(list) = node.attribute("classlabels_int64s", AttributeType::Ints)? {
                labels = list.ints.iter().map(i64::to_string).collect();
            }
            readers.push(node);
            scores = node.input(0)?;
        }
        Ok(Self { scores: skip(scores, |node| node.op() == "Identity")?, labels, readers })
    }

    pub(in crate::onnx) fn is_of_classes(&self) -> bool {
        !self.readers.is_empty()
    }

    /// Checks the choice of class against the `shape` of the scores.
    pub(super) fn check(&self, shape: &Shape) -> Result<()> {
        for node in self.readers.iter().filter(|node| node.op() == "ArgMax") {
            shape.check_axis(node.integer("axis", 0)?).map_err(|error| node.blame(error))?;
            if node.integer("select_last_index", 0)? != 0 {
                return Err(node.refuse("a tie must go to the first class"));
            }
        }
        let (labels, scores) = (self.labels.len(), shape.width());
        if labels != 0 && labels != scores {
            return Err(Error::format(format!(
                "the graph has {labels} labels for {scores} scores"
            )));
        }
        Ok(())
    }
}

fn changes_no_label(node: Node<'_>) -> bool {
    use DataType::{Int32, Int64, String};
    node.op() != "Cast" || matches!(node.cast_type(), Ok(Int32 | Int64 | String))
}

/// The value before any run of `harmless` nodes that only copy, reshape or cast.
fn skip<'a>(mut value: Value<'a>, harmless: impl Fn(Node<'_>) -> bool) -> Result<Value<'a>> {
    const COPIES: &[&str] = &["Identity", "Cast", "Reshape", "Flatten", "Squeeze", "Unsqueeze"];
    while let Some(node) = value.made_by(COPIES).filter(|&node| harmless(node)) {
        value = node.input(0)?;
    }
    Ok(value)
}
