//! The forward pass for one sample: the whole network in one kernel.

use alloc::vec::Vec;
use core::mem::swap;

use perceptra_activations::kernels::forward_row;
use perceptra_core::grid::{Grid, ViewMut};
use perceptra_core::product::{Start, multiply, multiply_row, narrow_row};
use perceptra_core::simd::{self, MAX_LANES, prelude::*};
use perceptra_core::{Error, Real, Result, check, kernel};

use super::dots::Dots;
use super::{Dense, Direction, LayerViews, Mlp};

/// The length of scratch that [`forward`] needs: two padded rows, which layers write in turn.
pub(super) fn scratch_length<T: Real>(net: &Mlp<T>) -> usize {
    2 * Grid::<T>::stride_for(net.widest())
}

/// The network's outputs, which lie in the aligned `scratch`. `dots` may be empty.
#[inline]
pub(super) fn forward<'s, T: Real>(
    net: &Mlp<T>,
    dots: &[Option<Dots<T>>],
    input: &[T],
    scratch: &'s mut [T],
) -> Result<&'s [T]> {
    let tiny = scratch.len() <= 2 * MAX_LANES;
    match if tiny { run_tiny(net, input, scratch) } else { run(net, dots, input, scratch) } {
        Some(start) => Ok(&scratch[start..][..net.outputs()]),
        None => Err(fault(net, input)),
    }
}

/// Why [`run`] refused `input`.
#[cold]
fn fault<T: Real>(net: &Mlp<T>, input: &[T]) -> Error {
    net.layers[0].check_input(input).expect_err("the kernel makes the same checks")
}

/// [`forward`] with scratch of its own, on the stack if the network is narrow.
pub(super) fn forward_to_vec<T: Real>(net: &Mlp<T>, input: &[T]) -> Result<Vec<T>> {
    const ON_STACK: usize = 256;
    #[repr(align(64))]
    struct Aligned<T>([T; ON_STACK]);

    let length = scratch_length(net);
    if length <= ON_STACK {
        forward(net, &[], input, &mut Aligned([T::ZERO; ON_STACK]).0[..length]).map(<[T]>::to_vec)
    } else {
        forward(net, &[], input, &mut Grid::allocate(1, length).padded_mut()[..length])
            .map(<[T]>::to_vec)
    }
}

/// `Wp + b`.
pub(super) fn net_input<T: Real>(layer: &Dense<T>, input: &[T]) -> Vec<T> {
    let mut sums = Grid::allocate(1, layer.neurons());
    let input = perceptra_core::grid::View::from_flat(input, 1, input.len());
    multiply(
        sums.view_mut(),
        Start::Row(layer.parameters.bias_row()),
        input,
        layer.parameters.weight_rows(),
    );
    sums.row(0).to_vec()
}

kernel! {
    /// Where in `scratch` the outputs start, or `None` if the input is invalid.
    fn run<T>(net: &Mlp<T>, dots: &[Option<Dots<T>>], input: &[T], scratch: &mut [T]) -> Option<usize> =
        |simd| run_layers(simd, net, dots, input, scratch)
}

kernel! {
    /// [`run`] without the bookkeeping that would take a tiny network longer than its arithmetic.
    fn run_tiny<T>(net: &Mlp<T>, input: &[T], scratch: &mut [T]) -> Option<usize> =
        |simd| run_in_one_vector(simd, net, input, scratch)
}

#[inline(always)]
fn run_in_one_vector<S: Simd, T: Real>(
    simd: S,
    net: &Mlp<T>,
    input: &[T],
    scratch: &mut [T],
) -> Option<usize> {
    let too_wide = lanes::<T, S>() < MAX_LANES && net.widest() > lanes::<T, S>();
    if too_wide || net.input_scaling.is_some() || net.output_scaling.is_some() {
        return run(net, &[], input, scratch);
    }
    if input.len() != net.inputs() || !simd::all_finite(simd, input) {
        return None;
    }
    let row = &mut scratch[..lanes::<T, S>()];
    let mut values = input;
    for layer in &net.layers {
        let (weights, bias) = (layer.parameters.weight_rows(), layer.parameters.bias_row());
        let [sums] = narrow_row(simd, bias, values, weights.values);
        store(sums, row, 0);
        forward_row(simd, &layer.activation, row, layer.neurons());
        values = &row[..layer.outputs()];
    }
    Some(0)
}

#[inline(always)]
fn run_layers<S: Simd, T: Real>(
    simd: S,
    net: &Mlp<T>,
    dots: &[Option<Dots<T>>],
    input: &[T],
    scratch: &mut [T],
) -> Option<usize> {
    if input.len() != net.inputs() {
        return None;
    }
    let half = scratch.len() / 2;
    let (mut written, mut free) = scratch.split_at_mut(half);
    let mut unscaled = Some(input);
    if let Some(scaling) = &net.input_scaling {
        simd::all_finite(simd, input).then_some(())?;
        written[..input.len()].copy_from_slice(input);
        scaling.convert(Direction::In, ViewMut::from_flat(written, 1, input.len()));
        unscaled = None;
    }
    for (index, layer) in net.layers.iter().enumerate() {
        let input = unscaled.unwrap_or(&written[..layer.inputs()]);
        match dots.get(index) {
            Some(Some(dots)) => dots.net_input(simd, free, input),
            _ => multiply_row(
                simd,
                free,
                layer.parameters.bias_row(),
                input,
                layer.parameters.weight_rows(),
            ),
        }
        // A bad input spoils every sum, so one sum vouches for all inputs.
        if unscaled.take().is_some() && !free[0].is_finite() && !check::all_finite(input) {
            return None;
        }
        let row = &mut free[..vectors::<T, S>(layer.neurons()) * lanes::<T, S>()];
        forward_row(simd, &layer.activation, row, layer.neurons());
        swap(&mut written, &mut free);
    }
    if let Some(scaling) = &net.output_scaling {
        scaling.convert(Direction::Out, ViewMut::from_flat(written, 1, scaling.width()));
    }
    Some(net.layers.len() % 2 * half)
}
