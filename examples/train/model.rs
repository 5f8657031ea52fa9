//! A classifier or a regressor, whichever the target calls for.

use std::path::Path;

use anyhow::{Result, bail};
use perceptra::formats::onnx;
use perceptra::prelude::*;
use perceptra::tabular::Gaps;

use crate::Setup;
use crate::outcomes::Outcomes;

#[derive(Clone, Copy)]
pub(crate) enum Format {
    Safetensors,
    Onnx,
}

impl Format {
    pub(crate) fn of(path: &Path) -> Result<Self> {
        match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("safetensors") => Ok(Self::Safetensors),
            Some("onnx") => Ok(Self::Onnx),
            _ => bail!("{} must end in .safetensors or .onnx", path.display()),
        }
    }
}

pub(crate) enum Model {
    Classes(Classifier<f32>),
    Numbers(Regressor<f32>),
}

impl Model {
    pub(crate) fn fit(
        table: &Table,
        target: &str,
        classifies: bool,
        setup: &Setup<'_>,
    ) -> Result<(Self, TabularReport)> {
        Ok(if classifies {
            let builder = setup.configure(Classifier::builder(), table);
            let (model, report) = builder.fit_table(table, target)?;
            (Self::Classes(model), report)
        } else {
            let builder = setup.configure(Regressor::builder(), table);
            let (model, report) = builder.fit_table(table, target)?;
            (Self::Numbers(model), report)
        })
    }

    pub(crate) fn save(&self, path: &Path, format: Format) -> perceptra::Result<()> {
        match (self, format) {
            (Self::Classes(model), Format::Safetensors) => model.save(path),
            (Self::Numbers(model), Format::Safetensors) => model.save(path),
            (Self::Classes(model), Format::Onnx) => onnx::save(model, path),
            (Self::Numbers(model), Format::Onnx) => onnx::save(model, path),
        }
    }

    /// Adds the prediction and the truth for each row of `table` that has a target.
    pub(crate) fn compare(&self, table: &Table, outcomes: &mut Outcomes) -> Result<Gaps> {
        let schema = match self {
            Self::Classes(model) => {
                outcomes.labels.extend(model.compare_table(table)?);
                model.schema()
            }
            Self::Numbers(model) => {
                let actual = table.column(&model.targets()[0])?.numbers()?;
                let predicted = model.predict_table(table)?.into_vec().into_iter().map(f64::from);
                let pairs = predicted.zip(actual.iter().copied());
                outcomes.numbers.extend(pairs.filter(|(_, actual)| !actual.is_nan()));
                model.schema()
            }
        };
        Ok(schema.encode(table)?.1)
    }
}
