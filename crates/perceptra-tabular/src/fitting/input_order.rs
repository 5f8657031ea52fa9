//! Training on the inputs in an order of their own, so that moving a table's columns about does
//! not change which random weight each gets, and with it the model.

use alloc::vec::Vec;
use core::cmp::Ordering;

use perceptra_core::{Batch, Real, Result};
use perceptra_mlp::{Mlp, Scaling};

pub(super) struct InputOrder {
    /// For each place in training, the caller's input that goes there.
    sorted: Vec<usize>,
    /// For each of the caller's inputs, its place in training.
    places: Vec<usize>,
}

impl InputOrder {
    /// Sorts the inputs by their values, from the first sample down.
    pub(super) fn of<T: Real>(inputs: &Batch<'_, T>) -> Self {
        let column = |input: usize| inputs.iter().map(move |sample| sample[input]);
        let mut sorted: Vec<usize> = (0..inputs.width()).collect();
        let mut places = sorted.clone();
        sorted.sort_by(|&a, &b| column(a).partial_cmp(column(b)).unwrap_or(Ordering::Equal));
        sorted.iter().enumerate().for_each(|(place, &input)| places[input] = place);
        Self { sorted, places }
    }

    pub(super) fn sort_batch<T: Real>(&self, inputs: Batch<'_, T>) -> Result<Batch<'static, T>> {
        Batch::from_fn(inputs.len(), inputs.width(), |row, place| inputs[row][self.sorted[place]])
    }

    pub(super) fn sort_scaling<T: Real>(&self, scaling: &Scaling<T>) -> Result<Scaling<T>> {
        let sort =
            |values: &[T]| self.sorted.iter().map(|&input| values[input]).collect::<Vec<_>>();
        let sorted = Scaling::new(&sort(scaling.offset()), &sort(scaling.scale()))?;
        match scaling.limits() {
            Some((min, max)) => sorted.clamped(&sort(min), &sort(max)),
            None => Ok(sorted),
        }
    }

    /// Makes a trained network take the inputs in the caller's order, whose scaling this is.
    pub(super) fn restore<T: Real>(
        &self,
        network: &mut Mlp<T>,
        scaling: &Scaling<T>,
    ) -> Result<()> {
        network.set_weights(0, &network.layers()[0].weights().select_columns(&self.places))?;
        network.set_input_scaling(scaling.clone())
    }
}
