//! The limit on runs that may use every step that they are given.

use perceptra_core::{Result, check};

/// A number of steps is not zero, nor so large that the run would never end.
pub(crate) fn check_budget(name: &'static str, steps: usize) -> Result<()> {
    check::setting(name, steps as f64, (1..=1 << 30).contains(&steps), "from 1 to 2^30")
}
