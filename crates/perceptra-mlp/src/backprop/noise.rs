//! The randomness that regularises training.

use perceptra_core::Real;
use perceptra_core::grid::ViewMut;
use perceptra_core::random::{self, Generator, Rng};

/// Dropout and input noise, with the generator that they draw from.
#[derive(Debug)]
pub(crate) struct Noise {
    /// The chance that a hidden output is dropped.
    pub(crate) dropout: f64,
    /// The standard deviation of what is added to each input.
    pub(crate) input: f64,
    pub(crate) generator: Generator,
}

impl Noise {
    pub(super) fn disturb<T: Real>(&mut self, mut inputs: ViewMut<'_, T>) {
        if self.input > 0.0 {
            for row in 0..inputs.rows {
                for value in inputs.row_mut(row) {
                    *value += T::of(self.input * random::normal::<f64>(&mut self.generator));
                }
            }
        }
    }

    /// Draws a factor for each output: 0 to drop it, or else what keeps its mean the same.
    pub(super) fn draw_mask<T: Real>(&mut self, mut mask: ViewMut<'_, T>) {
        let threshold = (self.dropout * f64::from(u32::MAX)) as u32;
        let factors = [T::ZERO, T::of(1.0 / (1.0 - self.dropout))];
        for row in 0..mask.rows {
            let draw = || factors[usize::from(self.generator.next_u32() >= threshold)];
            mask.row_mut(row).fill_with(draw);
        }
    }
}
