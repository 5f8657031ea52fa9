//! The universal approximation theorem, as a construction.

use alloc::format;
use core::ops::RangeInclusive;

use perceptra_core::{Error, Real, Result, check};

use crate::{Activation, Dense, Mlp, Scaling};

/// The sigmoids' steepness, in tower widths: a wall climbs from 2% to 98% within an eighth of one.
const STEEPNESS: f64 = 64.0;

/// With more, an `f32` could not place the walls.
const MAX_TOWERS: usize = 1_000_000;

impl<T: Real> Mlp<T> {
    /// Approximates `function` on `interval` by `count` towers (at most a million), with no
    /// training.
    ///
    /// A tower is a steep sigmoid minus another further right: 1 between the two, and 0 elsewhere.
    /// The output layer raises each tower to the function's value at its middle. If the function's
    /// slope is at most `s`, the error is at most about `s` times half of a tower's width.
    ///
    /// ```
    /// use perceptra_mlp::Mlp;
    ///
    /// let net = Mlp::<f64>::towers(f64::sin, 0.0..=3.0, 150)?;
    /// assert!((net.forward(&[1.234])?[0] - 1.234_f64.sin()).abs() < 0.01);
    /// # Ok::<(), perceptra_core::Error>(())
    /// ```
    #[doc(alias = "universal_approximation")]
    pub fn towers(
        mut function: impl FnMut(f64) -> f64,
        interval: RangeInclusive<f64>,
        count: usize,
    ) -> Result<Self> {
        let in_range = (1..=MAX_TOWERS).contains(&count);
        check::setting("the number of towers", count as f64, in_range, "from 1 to a million")?;
        let (start, end) = interval.into_inner();
        let width = (end - start) / count as f64;
        let distinct = T::of(start) < T::of(start + width) && T::of(end - width) < T::of(end);
        if !(distinct && T::of(width) > T::ZERO && (T::of(end) - T::of(start)).is_finite()) {
            return Err(Error::invalid(format!(
                "the interval must be finite, rising and wide enough for {count} towers, but is {start:?} to {end:?}"
            )));
        }

        let mut walls = Dense::zeros(1, 2 * count, Activation::Sigmoid)?;
        let mut sum = Dense::zeros(2 * count, 1, Activation::Linear)?;
        walls.parameters.row_mut(0).fill(T::of(STEEPNESS));
        for tower in 0..count {
            let middle = start + (tower as f64 + 0.5) * width;
            let height = function(middle);
            if !T::of(height).is_finite() {
                return Err(Error::invalid(format!(
                    "the function must be finite and fit the network's float, but is {height:?} at {middle:?}"
                )));
            }
            // The outermost walls stand back, so that the interval's ends get the full height.
            let left = if tower == 0 { -1.0 } else { tower as f64 };
            let right = (tower + 1 + usize::from(tower + 1 == count)) as f64;
            for (neuron, place, weight) in
                [(2 * tower, left, height), (2 * tower + 1, right, -height)]
            {
                walls.parameters.row_mut(1)[neuron] = T::of(-STEEPNESS * place);
                sum.parameters.row_mut(neuron)[0] = T::of(weight);
            }
        }
        let mut net = Self::from_layers([walls, sum])?;
        // In the network's own units, each tower is 1 wide.
        net.set_input_scaling(Scaling::new(&[T::of(start)], &[T::of(width)])?)?;
        Ok(net)
    }
}
