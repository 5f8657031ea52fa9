//! The crate's tests, a module for each topic.

#[cfg(feature = "idx")]
mod idx;

/// The folder of public data sets that the ignored tests read.
#[cfg(any(feature = "csv", feature = "idx"))]
fn data_folder() -> std::path::PathBuf {
    std::env::var_os("PERCEPTRA_DATA").expect("set PERCEPTRA_DATA").into()
}
