//! `perceptra-data` as a project's only dependency.

use perceptra_data::prelude::*;

fn main() -> perceptra_data::Result<()> {
    let scaler = Scaler::standard(&[[1.0], [3.0]])?;
    assert_eq!(scaler.transform(&[4.0])?, [2.0]);
    Ok(())
}
