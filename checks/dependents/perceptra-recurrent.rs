//! `perceptra-recurrent` as a project's only dependency.

use perceptra_recurrent::prelude::*;

fn main() -> perceptra_recurrent::Result<()> {
    let mut filter = AdaptiveFilter::<f32>::builder(1).rate(0.5).build()?;
    for _ in 0..50 {
        filter.step(1.0, 3.0)?;
    }
    assert!(filter.step(1.0, 3.0)?.error.abs() < 1e-3);
    Ok(())
}
