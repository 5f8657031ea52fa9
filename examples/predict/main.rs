//! Runs a saved model on each row of a CSV file, and writes the predictions as CSV.
//!
//! ```sh
//! cargo run --release --example train -- wine.csv --target quality --save wine.onnx
//! cargo run --release --example predict -- wine.onnx new_wines.csv > predictions.csv
//! ```

mod model;
mod predictions;

use std::io::stdout;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::Parser;
use model::{Model, Source};
use perceptra::prelude::*;
use perceptra_examples::{CsvOptions, data, run};

/// Runs a saved model on each row of a CSV file, and writes CSV to standard output: a header, then
/// one row for each input row.
///
/// A model from `train` finds its columns by name. A bare network takes all columns, in order.
#[derive(Parser)]
struct Options {
    /// A .safetensors or .onnx file [default: a model fitted to the Palmer penguins]
    #[arg(requires = "file")]
    model: Option<PathBuf>,
    /// The table [default: the Palmer penguins]
    file: Option<PathBuf>,
    /// Add a column for the probability, or other score, of each class
    #[arg(long)]
    probabilities: bool,
    /// Which of an ONNX graph's outputs to compute
    #[arg(long, value_name = "NAME")]
    output: Option<String>,
    #[command(flatten)]
    csv: CsvOptions,
}

fn main() -> ExitCode {
    run(|| {
        let options = Options::parse();
        let (Some(model), Some(file)) = (&options.model, &options.file) else {
            let table = Table::parse_csv(data::PENGUINS)?;
            let (model, _) = Classifier::<f32>::builder().fit_table(&table, "species")?;
            return Model::Classifier(model)
                .predict(&table)?
                .print(stdout(), options.probabilities);
        };
        let source = Source::open(model, options.output.as_deref())?;
        if source.holds_f64() {
            predict(source.into_model::<f64>()?, file, &options)
        } else {
            predict(source.into_model::<f32>()?, file, &options)
        }
    })
}

fn predict<T: Real>(model: Model<T>, file: &Path, options: &Options) -> Result<()> {
    let table = options.csv.read(Table::reader().keep_blank_rows(true), file)?;
    let predictions = model.predict(&table).with_context(|| file.display().to_string())?;
    predictions.print(stdout(), options.probabilities)
}
