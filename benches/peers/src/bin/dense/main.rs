//! Dense networks against other libraries. `benches/peers/run` builds and calls this.

mod chart;
mod forward;
mod measure;
mod row;
mod training;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::{Parser, ValueEnum};

/// Times Perceptra's dense networks side by side with other libraries, on one thread.
#[derive(Parser)]
struct Options {
    comparison: Comparison,
    /// Part of a row's label, such as `mnist` or `/256`; or any row of your own, written
    /// WIDTHS[:HIDDEN[:OUTPUT]]/BATCH[@images], such as `20-37-1:gelu/5` or `8-16x6-3:tanh:softmax/1`
    rows: Vec<String>,
    /// Times only Perceptra
    #[arg(long)]
    alone: bool,
    /// Draws the ratios to the fastest peer
    #[arg(long, value_name = "FILE.svg", conflicts_with = "alone")]
    plot: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Comparison {
    /// The forward pass of five typical networks
    Forward,
    /// The forward pass of awkward shapes
    Shapes,
    /// One Adam step
    Training,
}

fn main() -> Result<()> {
    let Options { comparison, rows, alone, plot } = Options::parse();
    ensure!(rayon::current_num_threads() == 1, "RAYON_NUM_THREADS must be 1");
    let (title, ratios) = match comparison {
        Comparison::Forward => {
            ("Forward pass", forward::compare(&row::select(forward::TYPICAL, &rows)?, alone)?)
        }
        Comparison::Shapes => {
            ("Forward pass", forward::compare(&row::select(forward::AWKWARD, &rows)?, alone)?)
        }
        Comparison::Training => {
            ("One Adam step", training::compare(&row::select(training::ROWS, &rows)?, alone)?)
        }
    };
    if let Some((label, ratio)) = ratios.iter().min_by(|a, b| a.1.total_cmp(&b.1)) {
        let lost = ratios.iter().filter(|(_, ratio)| *ratio < 1.0).count();
        println!(
            "\nRows lost: {lost} of {}. The lowest ratio is {ratio:.2}, on {label}.",
            ratios.len()
        );
    }
    plot.map_or(Ok(()), |path| chart::save(&path, title, &ratios))
}
