//! `perceptra-hopfield` as a project's only dependency.

use perceptra_hopfield::prelude::*;

fn main() -> perceptra_hopfield::Result<()> {
    let (memory, _) = HopfieldMemory::builder(4).fit(&[[1.0, 1.0, -1.0, -1.0]])?;
    assert_eq!(memory.recall(&[1.0, 0.0, 0.0, -1.0])?.reached, Reached::Pattern(0));
    Ok(())
}
