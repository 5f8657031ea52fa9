//! What the examples share: the shipped data, plots, progress bars and plain error messages.

mod csv_options;
pub mod data;
#[cfg(doctest)]
mod manual;
pub mod plot;

use std::process::ExitCode;

pub use csv_options::CsvOptions;
use indicatif::{ProgressBar, ProgressStyle};

/// Runs an example. A failure is one line on standard error, never a backtrace.
pub fn run(example: impl FnOnce() -> anyhow::Result<()>) -> ExitCode {
    match example() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

/// A bar on standard error, drawn only if that is a terminal.
pub fn progress_bar(steps: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{bar:40} {pos}/{len} {elapsed} {msg}");
    ProgressBar::new(steps as u64).with_style(style.expect("the template is valid"))
}
