//! How far to go along a direction that leads downhill.

use alloc::vec::Vec;

use perceptra_core::{Real, Result, check};

use super::{add_scaled, dot};

/// Parameters, and the objective there.
#[derive(Clone, Debug, Default)]
pub(super) struct Point<T> {
    pub(super) parameters: Vec<T>,
    /// The loss with any penalty.
    pub(super) objective: f64,
    /// The loss alone.
    pub(super) loss: f64,
    pub(super) gradient: Vec<T>,
}

/// Fills in the rest of a point from its parameters.
pub(super) type Measure<'m, T> = dyn FnMut(&mut Point<T>) -> Result<()> + 'm;

/// Wolfe's conditions: a step must win this part of what the slope promised...
const DECREASE: f64 = 1e-4;
/// ...and must go far enough for the slope to ease to this part of what it was.
const EASING: f64 = 0.9;

/// Enough to lengthen or shorten the first guess by a factor of 10²⁰ and more.
const MAX_TRIALS: usize = 40;

/// Looks for a step from `start` that meets Wolfe's conditions, beginning with `length` times
/// `direction`. Returns whether `end` is one or, failing that, is at least lower.
pub(super) fn search<T: Real>(
    start: &Point<T>,
    direction: &[T],
    mut length: f64,
    end: &mut Point<T>,
    measure: &mut Measure<'_, T>,
) -> Result<bool> {
    let slope = dot(&start.gradient, direction);
    if !(slope < 0.0 && slope.is_finite()) {
        return Ok(false);
    }
    let mut go = |length: f64, end: &mut Point<T>| {
        end.parameters.clone_from(&start.parameters);
        add_scaled(&mut end.parameters, length, direction);
        end.objective = f64::INFINITY;
        if check::all_finite(&end.parameters) { measure(end) } else { Ok(()) }
    };
    // A change this small may be only rounding, and then the slope alone decides.
    let rounding = T::EPSILON.as_f64() * start.objective.abs();
    let (mut too_short, mut too_long) = (0.0, f64::INFINITY);
    for _ in 0..MAX_TRIALS {
        go(length, end)?;
        let change = end.objective - start.objective;
        if !(change <= DECREASE * length * slope + rounding && check::all_finite(&end.gradient)) {
            too_long = length;
        } else if dot(&end.gradient, direction) < EASING * slope {
            too_short = length;
        } else {
            return Ok(true);
        }
        length = if too_long.is_infinite() {
            4.0 * length
        } else if too_short > 0.0 {
            too_short.midpoint(too_long)
        } else {
            // The bottom of the parabola through what is known.
            let fraction = 0.5 * slope * length / (slope * length - change);
            length * if fraction.is_nan() { 0.1 } else { fraction.clamp(0.1, 0.5) }
        };
    }
    go(too_short, end)?;
    Ok(end.objective < start.objective)
}
