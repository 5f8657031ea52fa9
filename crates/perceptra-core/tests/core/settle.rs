use perceptra_core::{Settled, StopReason, settle};

fn run(max_steps: usize, next: impl Fn(usize) -> usize) -> Settled {
    settle(&mut 0, max_steps, |state| std::mem::replace(state, next(*state)) != *state)
}

#[test]
fn a_fixed_point_a_cycle_and_a_spent_budget_are_told_apart() {
    assert_eq!(run(99, |x| (x + 1).min(5)), Settled { stop: StopReason::Converged, steps: 5 });
    assert_eq!(run(99, |x| x + 1), Settled { stop: StopReason::BudgetSpent, steps: 99 });
    for (tail, period) in [(0, 2), (7, 2), (3, 11)] {
        let next = |x| if x + 1 == tail + period { tail } else { x + 1 };
        assert_eq!(run(99, next).stop, StopReason::Cycle { period });
    }
}
