//! Predictions as CSV that is safe to open in a spreadsheet.

use std::io::{ErrorKind, Write};

use anyhow::{Result, bail, ensure};
use perceptra::prelude::*;

pub(crate) struct Predictions<T: Real> {
    /// The heading and the labels of the classes, if the outputs are their scores.
    classes: Option<(String, Vec<String>)>,
    /// The heading of each output.
    headings: Vec<String>,
    outputs: Batch<'static, T>,
}

impl<T: Real> Predictions<T> {
    pub(crate) fn of_numbers(names: &[String], outputs: Batch<'static, T>) -> Self {
        Self { classes: None, headings: names.iter().map(|name| as_text(name)).collect(), outputs }
    }

    /// The score of a class is headed `symbol(label)`.
    pub(crate) fn of_classes(
        heading: &str,
        labels: &[String],
        symbol: &str,
        scores: Batch<'static, T>,
    ) -> Self {
        let names: Vec<_> = labels.iter().map(|label| format!("{symbol}({label})")).collect();
        let classes = Some((as_text(heading), labels.iter().map(|label| as_text(label)).collect()));
        Self { classes, ..Self::of_numbers(&names, scores) }
    }

    pub(crate) fn print(&self, to: impl Write, probabilities: bool) -> Result<()> {
        ensure!(!probabilities || self.classes.is_some(), "the model names no classes");
        if let Some(row) = self.outputs.iter().position(|row| row.iter().any(|y| !y.is_finite())) {
            bail!("the model overflows on row {}", row + 1);
        }
        match self.write(to, probabilities || self.classes.is_none()) {
            // As in `predict ... | head`.
            Err(error) if matches!(error.kind(), csv::ErrorKind::Io(io) if io.kind() == ErrorKind::BrokenPipe) => {
                Ok(())
            }
            written => Ok(written?),
        }
    }

    fn write(&self, to: impl Write, with_outputs: bool) -> csv::Result<()> {
        let mut writer = csv::Writer::from_writer(to);
        let class_heading = self.classes.iter().map(|(heading, _)| heading);
        writer.write_record(class_heading.chain(self.headings.iter().filter(|_| with_outputs)))?;
        for outputs in &self.outputs {
            if let Some((_, labels)) = &self.classes {
                let best = |best, class| if outputs[class] > outputs[best] { class } else { best };
                writer.write_field(&labels[(0..outputs.len()).fold(0, best)])?;
            }
            writer.write_record(outputs.iter().filter(|_| with_outputs).map(T::to_string))?;
        }
        Ok(writer.flush()?)
    }
}

/// `text`, with an apostrophe before whatever a spreadsheet would run as a formula. One that
/// expects another separator starts cells in the midst of ours, whether or not they are quoted.
fn as_text(text: &str) -> String {
    let defuse = |cell: &str| {
        let start = cell.trim_start_matches(|c: char| c.is_whitespace() || c == '"');
        let formula = start.starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
        let number = cell.parse().is_ok_and(f64::is_finite);
        if formula && !number { format!("'{cell}") } else { cell.into() }
    };
    text.split_inclusive([';', '\t', '\r', '\n']).map(defuse).collect()
}
