//! The crate's tests, a module for each topic.

mod bad_input;
#[cfg(feature = "csv")]
mod csv;
mod features;
#[cfg(feature = "idx")]
mod idx;
mod scikit_learn;
mod split;

use proptest::test_runner::{Config, RngSeed};

fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// The folder of public data sets that the ignored tests read.
#[cfg(any(feature = "csv", feature = "idx"))]
fn data_folder() -> std::path::PathBuf {
    std::env::var_os("PERCEPTRA_DATA").expect("set PERCEPTRA_DATA").into()
}
