//! Learns one column of a CSV file from the others, and scores the model on rows that it did not
//! train on.
//!
//! ```sh
//! cargo run --release --example train -- wine.csv --target quality
//! ```

mod model;
mod outcomes;

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use indicatif::ProgressBar;
use model::{Format, Model};
use outcomes::Outcomes;
use perceptra::prelude::*;
use perceptra::tabular::{ColumnReport, TabularBuilder};
use perceptra_examples::{CsvOptions, data, progress_bar, run};

/// Above this, one held-out fifth gives a score as steady as cross-validation would.
const MOST_ROWS_TO_CROSS_VALIDATE: usize = 10_000;

/// Steps of the progress bar in one fit.
const TICKS: usize = 100;

/// Learns one column of a CSV file from the others. A COLUMN is a name, or a number from 1.
///
/// The last line is the accuracy or the RMSE on rows that the model did not train on.
#[derive(Parser)]
struct Options {
    /// The table [default: the Palmer penguins]
    #[arg(requires = "target")]
    file: Option<PathBuf>,
    /// The column to predict. Text means classes
    #[arg(long, value_name = "COLUMN")]
    target: Option<String>,
    /// Columns to leave out, separated by commas
    #[arg(long, value_name = "COLUMNS")]
    ignore: Vec<String>,
    /// Treat a target of numbers as classes
    #[arg(long)]
    classify: bool,
    /// Cross-validate in K folds [default: 5; above 10,000 rows, one fifth is held out]
    #[arg(long, value_name = "K", conflicts_with = "test")]
    folds: Option<usize>,
    /// Train on all of FILE, and score on this table
    #[arg(long, value_name = "FILE")]
    test: Option<PathBuf>,
    /// Chooses the folds and the first weights
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Draw the predictions against the truth
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,
    /// Save a model of all the rows, as FILE.safetensors or FILE.onnx
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,

    /// Columns to use as categories, whatever they look like
    #[arg(long, value_name = "COLUMNS", help_heading = "When a guess is wrong")]
    categories: Vec<String>,
    /// Columns to use as numbers, whatever they look like
    #[arg(long, value_name = "COLUMNS", help_heading = "When a guess is wrong")]
    numbers: Vec<String>,
    #[command(flatten)]
    csv: CsvOptions,
}

fn main() -> ExitCode {
    run(|| train(&Options::parse()))
}

fn train(options: &Options) -> Result<()> {
    // A wrong ending should not come to light only after the training.
    let format = options.save.as_deref().map(Format::of).transpose()?;
    let table = match &options.file {
        Some(path) => options.csv.read(Table::reader(), path)?,
        None => Table::parse_csv(data::PENGUINS)?,
    };
    let test =
        options.test.as_deref().map(|path| options.csv.read(Table::reader(), path)).transpose()?;
    let target = table.column(options.target.as_deref().unwrap_or("species"))?;
    let classifies = options.classify || target.is_text();
    let splits = match test {
        Some(_) => Vec::new(),
        None => options.splits(&table, target, classifies)?,
    };

    let fits_all_rows = splits.len() != 1 || options.save.is_some();
    let bar = progress_bar(TICKS * (splits.len() + usize::from(fits_all_rows)));
    let fit = |rows: &Table, settled: &[ColumnReport]| {
        Model::fit(rows, target.name(), classifies, &Setup { options, settled, bar: &bar })
    };
    let mut last = fits_all_rows.then(|| fit(&table, &[])).transpose()?;
    let mut outcomes = Outcomes::default();
    for (fold, split) in (1..).zip(&splits) {
        let settled = last.as_ref().map_or(&[][..], |(_, report)| &report.columns);
        let (model, report) = fit(&table.select(&split.train)?, settled)
            .with_context(|| format!("fold {fold}, with {} rows held out", split.test.len()))?;
        model.compare(&table.select(&split.test)?, &mut outcomes)?;
        last.get_or_insert((model, report));
    }
    bar.finish_and_clear();

    let (model, report) = last.context("nothing was trained")?;
    println!("{report}");
    if let (Some(test), Some(path)) = (&test, &options.test) {
        let gaps =
            model.compare(test, &mut outcomes).with_context(|| path.display().to_string())?;
        println!("test file: filled {} missing cells and {} new labels", gaps.missing, gaps.unseen);
    }
    ensure!(outcomes.len() > 0, "no row to score on has a value for `{}`", target.name());
    if !classifies && target.categories().labels().len() == 2 {
        println!("the target has two values; --classify would treat them as classes");
    }
    if let Some((path, format)) = options.save.as_deref().zip(format) {
        model.save(path, format)?;
        println!("saved {}", path.display());
    }
    if let Some(path) = &options.plot {
        outcomes.plot(target.name(), path)?;
    }
    let folds =
        if splits.len() > 1 { format!(" in {} folds", splits.len()) } else { String::new() };
    println!("\nscored on {} held-out rows{folds}", outcomes.len());
    outcomes.print()
}

impl Options {
    /// Splits of the rows that have a target. Classes keep their proportions.
    fn splits(&self, table: &Table, target: &Column, classifies: bool) -> Result<Vec<Split>> {
        let rows: Vec<usize> = (0..table.len()).filter(|&row| !target.is_missing(row)).collect();
        ensure!(rows.len() >= 2, "fewer than two rows have a value for `{}`", target.name());
        let count = self.folds.unwrap_or(rows.len().min(5));
        let folds = if classifies {
            let classes: Vec<usize> = target.categories().classes().flatten().collect();
            Folds::stratified(&classes, count, self.seed)?
        } else {
            Folds::random(rows.len(), count, self.seed)?
        };
        ensure!(count <= 1000, "--folds can be at most 1,000");
        let only_one = self.folds.is_none() && rows.len() > MOST_ROWS_TO_CROSS_VALIDATE;
        let in_table = |places: Vec<usize>| places.into_iter().map(|place| rows[place]).collect();
        let splits = folds.map(|it| Split { train: in_table(it.train), test: in_table(it.test) });
        Ok(splits.take(if only_one { 1 } else { count }).collect())
    }
}

/// What one fit is told, whichever kind of model it makes.
struct Setup<'a> {
    options: &'a Options,
    /// The roles in the model of all rows. A fold that guessed others would score another model
    /// than the one that is reported and saved.
    settled: &'a [ColumnReport],
    bar: &'a ProgressBar,
}

impl<'a> Setup<'a> {
    fn configure<M>(
        &self,
        mut builder: TabularBuilder<'a, M>,
        table: &Table,
    ) -> TabularBuilder<'a, M> {
        let &Self { options, settled, bar } = self;
        let roles = [
            (&options.categories, ColumnRole::Category),
            (&options.numbers, ColumnRole::Number),
            (&options.ignore, ColumnRole::Ignored),
        ];
        for (lists, role) in roles {
            for list in lists {
                // A name may itself hold a comma.
                let most = if table.column(list).is_ok() { 1 } else { usize::MAX };
                let names = list.splitn(most, ',').filter(|name| !name.is_empty());
                builder = names.fold(builder, |builder, name| builder.role(name, role));
            }
        }
        builder = settled.iter().fold(builder, |builder, it| builder.role(&it.name, it.role));
        let done = std::sync::Mutex::new(bar.position() as f64);
        builder.seed(options.seed).on_progress(move |progress| {
            if let Ok(mut done) = done.lock() {
                *done += progress.share * TICKS as f64;
                bar.set_position(done.round() as u64);
            }
            ControlFlow::Continue(())
        })
    }
}
