//! A model of whichever kind a file holds.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use perceptra::formats::{onnx, safetensors};
use perceptra::prelude::*;
use perceptra::tabular::Schema;
use perceptra::{Persist, Record, Values};

use crate::predictions::Predictions;

/// A file that has been read, before the choice of float.
pub(crate) enum Source {
    Safetensors(PathBuf, Record),
    Onnx(Box<onnx::Reader>),
}

impl Source {
    pub(crate) fn open(path: &Path, output: Option<&str>) -> Result<Self> {
        if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("onnx")) {
            let reader = output.into_iter().fold(onnx::Reader::open(path)?, onnx::Reader::output);
            return Ok(Self::Onnx(Box::new(reader)));
        }
        ensure!(output.is_none(), "--output is for ONNX files");
        Ok(Self::Safetensors(path.into(), safetensors::read(path)?))
    }

    pub(crate) fn holds_f64(&self) -> bool {
        match self {
            Self::Safetensors(_, record) => {
                record.tensors.values().any(|tensor| matches!(tensor.values, Values::F64(_)))
            }
            Self::Onnx(reader) => reader.takes_f64(),
        }
    }

    pub(crate) fn into_model<T: Real>(self) -> Result<Model<T>> {
        match self {
            Self::Safetensors(path, record) => {
                Model::from_record(record).with_context(|| path.display().to_string())
            }
            Self::Onnx(reader) => Ok(match reader.kind() {
                Some("classifier") => Model::Classifier(reader.read()?),
                Some("regressor") => Model::Regressor(reader.read()?),
                _ => Model::from_graph(&reader)?,
            }),
        }
    }
}

pub(crate) enum Model<T: Real> {
    Classifier(Classifier<T>),
    Regressor(Regressor<T>),
    /// A network that knows no column names, with the labels of its classes if it has any.
    Network(Mlp<T>, Vec<String>),
}

impl<T: Real> Model<T> {
    fn from_record(record: Record) -> Result<Self> {
        Ok(match record.kind() {
            Some("classifier") => Self::Classifier(Persist::from_record(record)?),
            Some("regressor") => Self::Regressor(Persist::from_record(record)?),
            Some("mlp") | None => Self::Network(Persist::from_record(record)?, Vec::new()),
            Some(kind) => bail!("the model is `{kind}`, not a classifier, a regressor or an mlp"),
        })
    }

    fn from_graph(reader: &onnx::Reader) -> Result<Self> {
        let (net, mut labels): (Mlp<T>, _) = (reader.read()?, reader.labels()?);
        if labels.is_empty() && reader.has_classes()? {
            labels.extend((0..net.outputs()).map(|class| class.to_string()));
        }
        let (count, outputs) = (labels.len(), net.outputs());
        ensure!(
            count == 0 || count == outputs,
            "the model has {count} labels for {outputs} outputs"
        );
        Ok(Self::Network(net, labels))
    }

    pub(crate) fn predict(&self, table: &Table) -> Result<Predictions<T>> {
        Ok(match self {
            Self::Classifier(model) => {
                let outputs = model.forward_batch(encode(model.schema(), table)?)?;
                Predictions::of_classes(model.target(), model.labels(), "P", outputs)
            }
            Self::Regressor(model) => {
                let outputs = model.predict_batch(encode(model.schema(), table)?)?;
                Predictions::of_numbers(model.targets(), outputs)
            }
            Self::Network(net, labels) => {
                let names: Vec<_> = table.columns().iter().map(Column::name).collect();
                let (inputs, columns) = (net.inputs(), names.len());
                ensure!(columns == inputs, "the network takes {inputs} columns, not {columns}");
                let outputs = net.forward_batch(table.to_batch(&names)?)?;
                if labels.is_empty() {
                    let names = (1..=net.outputs()).map(|place| format!("output {place}"));
                    Predictions::of_numbers(&names.collect::<Vec<_>>(), outputs)
                } else {
                    let last = net.layers().last().map(Dense::activation);
                    let score = if last == Some(Activation::Softmax) { "P" } else { "score" };
                    Predictions::of_classes("label", labels, score, outputs)
                }
            }
        })
    }
}

fn encode<T: Real>(schema: &Schema<T>, table: &Table) -> Result<Batch<'static, T>> {
    let (inputs, gaps) = schema.encode(table)?;
    if gaps.missing + gaps.unseen > 0 {
        eprintln!("filled {} missing cells and {} new labels", gaps.missing, gaps.unseen);
    }
    Ok(inputs)
}
