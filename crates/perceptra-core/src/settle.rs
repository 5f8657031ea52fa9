//! Why an iteration stopped, and the loop that runs a recurrent network until it does.

use core::fmt;

/// Why an iteration stopped. Divergence is not among the reasons: it is an error.
///
/// ```
/// use perceptra_core::StopReason;
///
/// assert_eq!(StopReason::Cycle { period: 2 }.to_string(), "entered a cycle of 2 steps");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum StopReason {
    /// It reached its goal, or a state that another step would not change.
    Converged,
    /// It came back to an earlier state, and would repeat for ever.
    Cycle {
        /// Steps in one round of the cycle.
        period: usize,
    },
    /// It used all the steps or epochs that it was allowed.
    BudgetSpent,
    /// The watched loss did not improve for as long as the patience allowed.
    NoImprovement,
    /// The caller's callback asked it to stop.
    StoppedByCaller,
}

impl fmt::Display for StopReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Converged => f.write_str("converged"),
            Self::Cycle { period } => write!(f, "entered a cycle of {period} steps"),
            Self::BudgetSpent => f.write_str("spent its budget"),
            Self::NoImprovement => f.write_str("stopped improving"),
            Self::StoppedByCaller => f.write_str("stopped by the caller"),
        }
    }
}

/// How [`settle`] ended.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Settled {
    pub stop: StopReason,
    /// Steps that changed the state.
    pub steps: usize,
}

/// Applies `step`, which says whether it changed the state, until it does not, a state comes
/// back, or `max_steps` are spent.
///
/// Cycles are found by Brent's method, which keeps one earlier state and moves it up to the
/// present after 1, 2, 4, ... steps.
#[doc(hidden)]
pub fn settle<State: Clone + PartialEq>(
    state: &mut State,
    max_steps: usize,
    mut step: impl FnMut(&mut State) -> bool,
) -> Settled {
    let (mut landmark, mut landmark_step) = (state.clone(), 0);
    for steps in 1..=max_steps {
        if !step(state) {
            return Settled { stop: StopReason::Converged, steps: steps - 1 };
        }
        if *state == landmark {
            return Settled { stop: StopReason::Cycle { period: steps - landmark_step }, steps };
        }
        if steps.is_power_of_two() {
            landmark.clone_from(state);
            landmark_step = steps;
        }
    }
    Settled { stop: StopReason::BudgetSpent, steps: max_steps }
}
