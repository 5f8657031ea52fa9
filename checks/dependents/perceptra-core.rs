//! `perceptra-core` as a project's only dependency.

use perceptra_core::Batch;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    assert_eq!(Batch::from_flat(&[1.0, 2.0, 3.0, 4.0], 2)?[1], [3.0, 4.0]);
    assert!(Batch::from_flat(&[1.0, 2.0, 3.0], 2).is_err());
    Ok(())
}
