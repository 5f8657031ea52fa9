//! `perceptra-hamming` as a project's only dependency.

use perceptra_hamming::prelude::*;

fn main() -> perceptra_hamming::Result<()> {
    let network = HammingNetwork::new(&[[1.0, -1.0, -1.0], [1.0, 1.0, -1.0]])?;
    assert_eq!(network.predict(&[-1.0, 1.0, -1.0])?, 1);
    Ok(())
}
