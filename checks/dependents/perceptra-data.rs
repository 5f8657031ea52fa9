//! `perceptra-data` as a project's only dependency.

use perceptra_data::prelude::*;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let scaler = Scaler::standard(&[[1.0], [3.0]])?;
    assert_eq!(scaler.transform(&[4.0])?, [2.0]);
    Ok(())
}
