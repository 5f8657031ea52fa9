//! Forecasts a series with a NARX network, beside the linear model that it has to beat.
//!
//! Both learn from the early part and are scored on the rest, one step ahead. The better one then
//! learns from the whole series and feeds on its own predictions to look further.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{bail, ensure};
use clap::{Parser, ValueEnum};
use perceptra::prelude::*;
use perceptra_examples::CsvOptions;
use perceptra_examples::data::SUNSPOTS;
use perceptra_examples::plot::Chart;

/// The sunspots up to 1920, which is the customary split.
const SUNSPOTS_TO_LEARN: usize = 221;

/// Forecasts a column of a CSV file, or the yearly sunspot numbers.
#[derive(Parser)]
struct Arguments {
    /// A table with a row for each time step, evenly spaced
    file: Option<PathBuf>,
    /// The column's name or number, if several hold measurements
    #[arg(long)]
    column: Option<String>,
    /// Which end of the series the file starts with [default: oldest-first]
    #[arg(long)]
    order: Option<Order>,
    /// How many past values a prediction reads; cover a whole season if there is one
    #[arg(long, default_value_t = 4)]
    delays: usize,
    /// Neurons in the hidden layer
    #[arg(long, default_value_t = 10)]
    hidden: usize,
    /// How many rows to learn from before scoring [default: 70%; the sunspots to 1920]
    #[arg(long, value_name = "ROWS")]
    train: Option<usize>,
    /// How many steps to forecast
    #[arg(long, default_value_t = 11, value_parser = clap::value_parser!(u16).range(1..))]
    ahead: u16,
    /// Chooses the network's first weights
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Draw the scored part and the forecast
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,
    #[command(flatten)]
    csv: CsvOptions,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Order {
    OldestFirst,
    NewestFirst,
}

fn main() -> ExitCode {
    perceptra_examples::run(|| forecast(&Arguments::parse()))
}

fn forecast(arguments: &Arguments) -> anyhow::Result<()> {
    let (name, values) = read_series(arguments)?;
    let usual = if arguments.file.is_some() { values.len() * 7 / 10 } else { SUNSPOTS_TO_LEARN };
    let (split, delays) = (arguments.train.unwrap_or(usual), arguments.delays);
    ensure!(
        split < values.len(),
        "--train {split} leaves none of the {} rows to score on",
        values.len()
    );
    ensure!(split / 2 > delays, "{split} rows are too few to learn from with --delays {delays}");
    println!("{name}: learning from {split} values, scoring on {}", values.len() - split);

    let builder = Narx::builder(1..=delays).hidden([arguments.hidden]).seed(arguments.seed);
    let early = TimeSeries::new(&values[..split])?;
    let late = TimeSeries::new(&values[split - delays..])?;
    let by_line = builder.fit_linear(&early)?.0.one_step_ahead(&late)?.into_vec();
    let by_network = builder.fit(&early)?.0.one_step_ahead(&late)?.into_vec();
    let (linear, network) =
        (rmse(&by_line, &values[split..])?, rmse(&by_network, &values[split..])?);

    let whole = TimeSeries::new(&values)?;
    let (winner, model) = if network < linear {
        ("the network", builder.fit(&whole)?.0)
    } else {
        ("the linear model", builder.fit_linear(&whole)?.0)
    };
    let future = model.forecast(&whole, arguments.ahead.into())?.into_vec();
    println!("forecast by {winner}:");
    for (step, value) in (1..).zip(&future) {
        println!("  +{step:<3} {}", rounded(*value, 6));
    }

    if let Some(path) = &arguments.plot {
        let from = |first: usize, values: &[f64]| {
            (first + 1..).map(|step| step as f64).zip(values.to_vec())
        };
        Chart::new("One step ahead, then the forecast", "time step", &name)
            .dots("measured", from(split, &values[split..]))
            .line("network", from(split, &by_network))
            .line("linear", from(split, &by_line))
            .line(&format!("forecast by {winner}"), from(values.len(), &future))
            .save(path)?;
    }
    println!("one-step RMSE: network {}, linear {}", rounded(network, 4), rounded(linear, 4));
    Ok(())
}

/// The column's name, and its values from oldest to newest.
fn read_series(arguments: &Arguments) -> anyhow::Result<(String, Vec<f64>)> {
    let table = match &arguments.file {
        Some(path) => arguments.csv.read(Table::reader(), path)?,
        None => Table::parse_csv(SUNSPOTS)?,
    };
    let column = match &arguments.column {
        Some(name) => table.column(name)?,
        None => only_measurement(&table)?,
    };
    let mut values = table.to_batch(&[column.name()])?.into_vec();
    let mut others = table.columns().iter().filter(|other| other.name() != column.name());
    match (arguments.order, others.find(|other| runs_backwards(other))) {
        (Some(Order::NewestFirst), _) => values.reverse(),
        (None, Some(clock)) => bail!(
            "column `{}` runs backwards; give --order newest-first or --order oldest-first",
            clock.name()
        ),
        _ => {}
    }
    Ok((column.name().into(), values))
}

/// The one column of numbers that does not just count time.
fn only_measurement(table: &Table) -> anyhow::Result<&Column> {
    let holds_numbers = |column: &&Column| !column.is_text() || column.check().is_err();
    let numeric = table.columns().iter().filter(holds_numbers);
    match numeric.filter(|column| tick(column).is_none()).collect::<Vec<_>>()[..] {
        [only] => Ok(only),
        [] => bail!("no column holds measurements, only text or a count of time; try --column"),
        ref several => {
            let names: Vec<_> = several.iter().map(|column| column.name()).collect();
            bail!("choose a column with --column: {}", names.join(", "))
        }
    }
}

/// The step of a column that counts evenly, as years do.
fn tick(column: &Column) -> Option<f64> {
    let numbers = column.numbers().ok()?;
    let step = numbers.get(1)? - numbers[0];
    numbers
        .windows(2)
        .all(|pair| (pair[1] - pair[0] - step).abs() < 1e-3 * step.abs())
        .then_some(step)
}

/// Whether the column counts down, or is text in falling order, as ISO dates are if the newest
/// comes first.
fn runs_backwards(column: &Column) -> bool {
    if !column.is_text() {
        return tick(column).is_some_and(|step| step < 0.0);
    }
    let cells = column.categories();
    (0..cells.classes().len()).map(|row| cells.get(row)).is_sorted_by(|a, b| a > b)
}

/// `value` to this many significant digits, or to the nearest whole number.
fn rounded(value: f64, digits: i32) -> String {
    let magnitude = if value == 0.0 { 0.0 } else { value.abs().log10().floor() };
    let decimals = digits - 1 - magnitude as i32;
    format!("{value:.*}", decimals.max(0) as usize)
}
