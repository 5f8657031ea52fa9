//! The functions in which neurons compete: winner takes all, and maxout.

use perceptra_core::Real;

/// Where the largest value is: the first, in a tie. `None` if there is no value, or one is NaN.
#[inline]
pub fn winner<T: Real>(values: &[T]) -> Option<usize> {
    let (mut best, mut largest) = (0, *values.first()?);
    let mut ordered = true;
    for (index, &value) in values.iter().enumerate() {
        ordered &= value.partial_cmp(&largest).is_some();
        if value > largest {
            (best, largest) = (index, value);
        }
    }
    ordered.then_some(best)
}

/// Gives `prize` to the `winner` and 0 to the rest; with no winner, all get NaN.
fn award<T: Real>(values: &mut [T], winner: Option<usize>, prize: T) {
    values.fill(if winner.is_some() { T::ZERO } else { T::NAN });
    if let Some(winner) = winner {
        values[winner] = prize;
    }
}

pub(crate) fn compet<T: Real>(row: &mut [T]) {
    award(row, winner(row), T::ONE);
}

/// Leaves the outputs at the start of `row`.
pub(crate) fn maxout<T: Real>(row: &mut [T], group: usize) {
    for output in 0..row.len() / group {
        let rivals = &row[output * group..][..group];
        row[output] = winner(rivals).map_or(T::NAN, |winner| rivals[winner]);
    }
}

/// Hands each output's gradient, at the start of `gradient`, to the neuron that won.
pub(crate) fn maxout_backward<T: Real>(gradient: &mut [T], net_input: &[T], group: usize) {
    // Last group first, so that no gradient is overwritten before it is read.
    for (output, rivals) in net_input.chunks_exact(group).enumerate().rev() {
        let prize = gradient[output];
        award(&mut gradient[output * group..][..group], winner(rivals), prize);
    }
}
