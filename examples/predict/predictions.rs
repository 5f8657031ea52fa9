//! Predictions as CSV that is safe to open in a spreadsheet.

use std::io::{ErrorKind, stdout};

use anyhow::{Result, bail, ensure};
use perceptra::prelude::*;

pub(crate) struct Predictions<T: Real> {
    /// The heading of the predicted label, if the outputs are the scores of classes.
    class_heading: Option<String>,
    /// The name or label of each output.
    names: Vec<String>,
    outputs: Batch<'static, T>,
}

impl<T: Real> Predictions<T> {
    pub(crate) fn of_numbers(names: Vec<String>, outputs: Batch<'static, T>) -> Self {
        Self { class_heading: None, names, outputs }
    }

    pub(crate) fn of_classes(heading: &str, labels: &[String], scores: Batch<'static, T>) -> Self {
        Self { class_heading: Some(heading.into()), names: labels.into(), outputs: scores }
    }

    pub(crate) fn print(&self, probabilities: bool) -> Result<()> {
        ensure!(!probabilities || self.class_heading.is_some(), "the model names no classes");
        if let Some(row) = self.outputs.iter().position(|row| row.iter().any(|y| !y.is_finite())) {
            bail!("the model overflows on row {}", row + 1);
        }
        match self.write(probabilities || self.class_heading.is_none()) {
            // As in `predict ... | head`.
            Err(error) if matches!(error.kind(), csv::ErrorKind::Io(io) if io.kind() == ErrorKind::BrokenPipe) => {
                Ok(())
            }
            written => Ok(written?),
        }
    }

    fn write(&self, with_outputs: bool) -> csv::Result<()> {
        let names: Vec<_> = self.names.iter().map(|name| as_text(name)).collect();
        let header: Vec<_> = match &self.class_heading {
            None => names.clone(),
            Some(heading) => {
                let scores =
                    self.names.iter().filter(|_| with_outputs).map(|label| format!("P({label})"));
                [as_text(heading)].into_iter().chain(scores).collect()
            }
        };
        // Some spreadsheets start a new cell, and so perhaps a formula, at these too.
        let splits = header.iter().chain(&names).any(|text| text.contains([';', '\t']));
        let quoting = if splits { csv::QuoteStyle::NonNumeric } else { csv::QuoteStyle::Necessary };
        let mut writer =
            csv::WriterBuilder::new().quote_style(quoting).from_writer(stdout().lock());
        writer.write_record(header)?;
        for outputs in &self.outputs {
            if self.class_heading.is_some() {
                let best = |best, class| if outputs[class] > outputs[best] { class } else { best };
                writer.write_field(&names[(0..outputs.len()).fold(0, best)])?;
            }
            writer.write_record(outputs.iter().filter(|_| with_outputs).map(T::to_string))?;
        }
        Ok(writer.flush()?)
    }
}

/// `text`, after an apostrophe if a spreadsheet would run it as a formula. `-1` is only a number.
fn as_text(text: &str) -> String {
    let formula = text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    let number = text.parse().is_ok_and(f64::is_finite);
    if formula && !number { format!("'{text}") } else { text.into() }
}
