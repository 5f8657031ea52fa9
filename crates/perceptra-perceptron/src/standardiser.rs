//! A change of units for inputs that the learning rules cannot cope with.
//!
//! A rule moves each weight in proportion to its input, and the bias as if by an input of 1. It
//! all but stalls on inputs far from that size, such as years or micrometres. A fit can work on
//! `(p - offset) / scale` instead, and then give weights for `p` itself.

use alloc::vec;
use alloc::vec::Vec;

use perceptra_core::nalgebra::ComplexField;
use perceptra_core::{Batch, Real, Result};

use crate::LinearModel;

/// About this many samples decide whether the inputs are used as they are.
const GLANCE: usize = 256;

/// How many times larger or smaller than 1 an input may be, and how many standard deviations its
/// mean may be from 0.
const LEEWAY: f64 = 4.0;

/// An input that is seldom set has a tiny deviation. Its largest standardised value is held near
/// this, so that one sample cannot swamp the weights.
const FURTHEST: f64 = 8.0;

/// Each scale is a power of two and each offset a multiple of it, which adds the least rounding.
#[derive(Debug)]
pub(crate) struct Standardiser {
    offsets: Vec<f64>,
    pub(crate) scales: Vec<f64>,
}

impl Standardiser {
    /// The units for these finite inputs, unless their own will do.
    pub(crate) fn if_needed<T: Real>(inputs: &Batch<'_, T>) -> Result<Option<Self>> {
        if is_near_standard(inputs)? {
            return Ok(None);
        }
        let (mut offsets, deviations) = inputs.mean_and_deviation()?;
        let mut scales = vec![0.0_f64; inputs.width()];
        for input in inputs {
            for ((reach, value), mean) in scales.iter_mut().zip(input).zip(&offsets) {
                *reach = reach.max((value.as_f64() - mean).abs());
            }
        }
        for ((scale, offset), deviation) in scales.iter_mut().zip(&mut offsets).zip(deviations) {
            let reach = *scale;
            if reach == 0.0 {
                *scale = 1.0;
                continue;
            }
            let spread = deviation.max(reach / FURTHEST).min(reach);
            *scale = power_of_two(spread);
            *offset = ComplexField::round(*offset / *scale) * *scale;
        }
        let in_range = |&scale: &f64| (T::MIN_POSITIVE..=T::MAX).contains(&T::of(scale));
        Ok(scales.iter().all(in_range).then_some(Self { offsets, scales }))
    }

    /// A standardised copy of `inputs`.
    pub(crate) fn apply<T: Real>(&self, inputs: &Batch<'_, T>) -> Result<Batch<'static, T>> {
        Batch::from_fn(inputs.len(), inputs.width(), |sample, i| {
            T::of((inputs[sample][i].as_f64() - self.offsets[i]) / self.scales[i])
        })
    }

    /// About how far a correction by a raw input moves every net input, as a power of two.
    pub(crate) fn raw_step(&self) -> f64 {
        let squares = self.offsets.iter().chain(&self.scales).map(|unit| unit * unit);
        power_of_two(1.0 + 2.0 * squares.sum::<f64>())
    }

    /// The layer that gives for raw inputs `gain` times what `layer` gives for standardised ones.
    pub(crate) fn undo<T: Real>(
        &self,
        mut layer: LinearModel<T>,
        gain: f64,
    ) -> Result<LinearModel<T>> {
        for (neuron, bias) in layer.bias.iter_mut().enumerate() {
            let mut shift = 0.0;
            for (i, weight) in layer.weights.row_mut(neuron).iter_mut().enumerate() {
                *weight = T::of(gain * weight.as_f64() / self.scales[i]);
                shift += weight.as_f64() * self.offsets[i];
            }
            *bias = T::of(gain * bias.as_f64() - shift);
        }
        layer.check_learnt()
    }
}

/// The largest that is not above `value`.
fn power_of_two(value: f64) -> f64 {
    ComplexField::exp2(ComplexField::floor(ComplexField::log2(value)))
}

fn is_near_standard<T: Real>(inputs: &Batch<'_, T>) -> Result<bool> {
    let spaced: Vec<usize> = (0..inputs.len()).step_by(inputs.len().div_ceil(GLANCE)).collect();
    let glance = inputs.select(&spaced)?;
    let (means, deviations) = glance.mean_and_deviation()?;
    // Sparse inputs, such as word counts or the pixels at an image's edge, are rightly small.
    let is_sparse = |i: usize| {
        glance.iter().filter(|input| input[i] != T::ZERO).count() < glance.len().div_ceil(2)
    };
    Ok(means.iter().zip(deviations).enumerate().all(|(i, (mean, deviation))| {
        let size = mean.abs() + deviation;
        let centred = deviation == 0.0 || mean.abs() <= LEEWAY * deviation;
        centred && size <= LEEWAY && (size >= 1.0 / LEEWAY || is_sparse(i))
    }))
}
