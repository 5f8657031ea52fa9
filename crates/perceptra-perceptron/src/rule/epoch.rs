//! One pass of the perceptron rule over the samples.

use perceptra_core::grid::View;
use perceptra_core::simd::prelude::*;
use perceptra_core::{Real, Result, kernel};

use super::{Dual, PerceptronVariant, Teacher};
use crate::LinearModel;

/// The training samples, as the rule sees them.
#[derive(Debug)]
pub(crate) enum Samples<'a, T: Real> {
    /// As they are, one in each row.
    Plain(View<'a, T>),
    /// Through a kernel.
    Dual(Dual<'a, T>),
}

impl<T: Real> Samples<'_, T> {
    pub(super) fn len(&self) -> usize {
        match self {
            Self::Plain(rows) => rows.rows,
            Self::Dual(dual) => dual.len(),
        }
    }

    /// Fills `net` for one sample. Returns whether it is finite.
    #[inline(always)]
    fn net_inputs<S: Simd>(
        &self,
        simd: S,
        layer: &LinearModel<T>,
        sample: usize,
        net: &mut [T],
    ) -> bool {
        let mut finite = true;
        for neuron in 0..net.len() {
            net[neuron] = match self {
                Self::Plain(rows) => layer.net_input(simd, neuron, rows.row(sample)),
                Self::Dual(dual) => dual.net_input(layer, neuron, sample),
            };
            finite &= net[neuron].is_finite();
        }
        finite
    }

    /// What a mistake on this sample adds to a neuron's weights.
    #[inline(always)]
    fn direction(&mut self, sample: usize) -> &[T] {
        match self {
            Self::Plain(rows) => rows.row(sample),
            Self::Dual(dual) => dual.direction(sample),
        }
    }
}

/// What a variant notes of the weights as they pass.
#[derive(Debug)]
pub(super) enum Memory<T: Real> {
    None,
    /// The weights that lasted longest in this epoch.
    LongestLived(LinearModel<T>),
    /// The sum of the corrections, each times the number of steps before it. The mean of the
    /// weights is `last - lag / steps`, so a step without a mistake has nothing to add up.
    Lag {
        lag: LinearModel<T>,
        steps: u64,
    },
}

impl<T: Real> Memory<T> {
    pub(super) fn new(variant: PerceptronVariant, layer: &LinearModel<T>) -> Result<Self> {
        Ok(match variant {
            PerceptronVariant::Plain => Self::None,
            PerceptronVariant::Pocket => Self::LongestLived(layer.clone()),
            PerceptronVariant::Averaged => {
                Self::Lag { lag: LinearModel::zeros(layer.inputs(), layer.outputs())?, steps: 0 }
            }
        })
    }
}

kernel! {
    /// Takes a step for each sample in `order`. Returns the number of mistakes, or `None` as soon
    /// as a net input overflows.
    pub(super) fn run_epoch<T>(
        layer: &mut LinearModel<T>,
        memory: &mut Memory<T>,
        samples: &mut Samples<'_, T>,
        teacher: Teacher<'_, T>,
        order: &[usize],
        net: &mut [T],
    ) -> Option<usize> = |simd| match net {
        // With a length that the compiler knows, one neuron's net input stays in a register.
        [_] => epoch(simd, layer, memory, samples, teacher, order, &mut [T::ZERO]),
        _ => epoch(simd, layer, memory, samples, teacher, order, net),
    }
}

#[inline(always)]
fn epoch<S: Simd, T: Real>(
    simd: S,
    layer: &mut LinearModel<T>,
    memory: &mut Memory<T>,
    samples: &mut Samples<'_, T>,
    teacher: Teacher<'_, T>,
    order: &[usize],
    net: &mut [T],
) -> Option<usize> {
    let (mut mistakes, mut last_change, mut longest_life) = (0, 0, 0);
    for (step, &sample) in order.iter().enumerate() {
        if !samples.net_inputs(simd, layer, sample, net) {
            return None;
        }
        if !teacher.objects(sample, net) {
            continue;
        }
        if let Memory::LongestLived(kept) = memory
            && step - last_change > longest_life
        {
            longest_life = step - last_change;
            kept.clone_from(layer);
        }
        let direction = samples.direction(sample);
        teacher.for_each_error(
            sample,
            net,
            #[inline(always)]
            |neuron, error| {
                layer.correct(simd, neuron, error, direction);
                if let Memory::Lag { lag, steps } = memory {
                    lag.correct(
                        simd,
                        neuron,
                        error * T::of((*steps + step as u64) as f64),
                        direction,
                    );
                }
            },
        );
        (mistakes, last_change) = (mistakes + 1, step);
    }
    match memory {
        Memory::LongestLived(kept) if order.len() - last_change > longest_life => {
            kept.clone_from(layer);
        }
        Memory::Lag { steps, .. } => *steps += order.len() as u64,
        _ => {}
    }
    Some(mistakes)
}

kernel! {
    /// How many samples `layer` gets wrong.
    pub(super) fn count_errors<T>(
        layer: &LinearModel<T>,
        samples: &Samples<'_, T>,
        teacher: Teacher<'_, T>,
        net: &mut [T],
    ) -> usize = |simd| {
        let mut errors = 0;
        for sample in 0..samples.len() {
            let finite = samples.net_inputs(simd, layer, sample, net);
            errors += usize::from(!finite | teacher.objects(sample, net));
        }
        errors
    }
}
