//! The loops that a careful programmer would write around nalgebra or faer: nothing is allocated,
//! and the activations are the standard library's.

use std::f32::consts::FRAC_1_SQRT_2;
use std::hint::black_box;

use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, MatMut, MatRef, Par};
use nalgebra::{DMatrix, DMatrixView, DMatrixViewMut, DVectorView, DVectorViewMut};

use crate::{Entry, Function, Job, Layer};

pub const NALGEBRA: &str = "nalgebra";
pub const FAER: &str = "faer";

pub fn forward(job: &Job) -> [Entry<'_>; 4] {
    [nalgebra(job, false), nalgebra(job, true), faer(job, false), faer(job, true)]
}

/// If `by_neuron`, each neuron's weights lie together.
fn nalgebra(job: &Job, by_neuron: bool) -> Entry<'_> {
    let matrices = job.layers.iter().map(|layer| {
        let matrix = DMatrix::from_column_slice(layer.neurons(), layer.inputs(), &layer.weights);
        if by_neuron { matrix.transpose() } else { matrix }
    });
    let samples = job.samples;
    preallocated(NALGEBRA, job, matrices.collect(), move |weights, inputs, sums| {
        if samples == 1 {
            let inputs = DVectorView::from_slice(inputs, inputs.len());
            let length = sums.len();
            let mut sums = DVectorViewMut::from_slice(sums, length);
            return match by_neuron {
                true => sums.gemv_tr(1.0, weights, &inputs, 1.0),
                false => sums.gemv(1.0, weights, &inputs, 1.0),
            };
        }
        let (rows, columns) = weights.shape();
        let (neurons, width) = if by_neuron { (columns, rows) } else { (rows, columns) };
        let inputs = DMatrixView::from_slice(inputs, width, samples);
        let mut sums = DMatrixViewMut::from_slice(sums, neurons, samples);
        match by_neuron {
            true => sums.gemm_tr(1.0, weights, &inputs, 1.0),
            false => sums.gemm(1.0, weights, &inputs, 1.0),
        }
    })
}

fn faer(job: &Job, by_neuron: bool) -> Entry<'_> {
    let matrices = job.layers.iter().map(|layer| {
        let view = MatRef::from_column_major_slice(&layer.weights, layer.neurons(), layer.inputs());
        if by_neuron { view.transpose() } else { view }.to_owned()
    });
    let samples = job.samples;
    preallocated(FAER, job, matrices.collect(), move |weights: &Mat<f32>, inputs, sums| {
        let weights = if by_neuron { weights.transpose() } else { weights.as_ref() };
        let inputs = MatRef::from_column_major_slice(inputs, weights.ncols(), samples);
        let sums = MatMut::from_column_major_slice_mut(sums, weights.nrows(), samples);
        matmul(sums, Accum::Add, weights, inputs, 1.0, Par::Seq);
        if samples > 1 {
            clear_upper_lanes();
        }
    })
}

/// faer's matrix kernels leave the wide registers in use, which slows the scalar code after them
/// up to threefold: its own activations, and whichever peer comes next.
fn clear_upper_lanes() {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx") {
        // SAFETY: the CPU has AVX.
        unsafe { std::arch::x86_64::_mm256_zeroupper() }
    }
}

/// `add_product(weights, inputs, sums)` adds a layer's product to its biases.
fn preallocated<'a, M: 'a>(
    name: &'static str,
    job: &'a Job,
    matrices: Vec<M>,
    add_product: impl Fn(&M, &[f32], &mut [f32]) + 'a,
) -> Entry<'a> {
    const ALIGNMENT: usize = 64;
    let room = |layer: &Layer| vec![0.0_f32; layer.neurons() * job.samples + ALIGNMENT];
    let mut buffers: Vec<_> = job.layers.iter().map(room).collect();
    Entry::new(name, move |batch, answer| {
        let mut values = job.batches[batch].as_slice();
        for ((layer, matrix), buffer) in job.layers.iter().zip(&matrices).zip(&mut buffers) {
            let start = buffer.as_ptr().align_offset(ALIGNMENT);
            let sums = &mut buffer[start..][..layer.neurons() * job.samples];
            sums.chunks_mut(layer.neurons()).for_each(|sums| sums.copy_from_slice(&layer.bias));
            add_product(matrix, values, sums);
            activate(layer, sums);
            values = black_box(sums);
        }
        if let Some(answer) = answer {
            answer.extend(values);
        }
        Ok(())
    })
}

#[inline]
fn activate(layer: &Layer, sums: &mut [f32]) {
    fn map(values: &mut [f32], function: impl Fn(f32) -> f32) {
        values.iter_mut().for_each(|value| *value = function(*value));
    }
    match layer.function {
        Function::Linear => {}
        Function::Relu => map(sums, |sum| sum.max(0.0)),
        Function::Tanh => map(sums, f32::tanh),
        Function::Sigmoid => map(sums, |sum| 1.0 / (1.0 + (-sum).exp())),
        Function::Gelu => map(sums, |sum| 0.5 * sum * (1.0 + libm::erff(sum * FRAC_1_SQRT_2))),
        Function::Softmax => sums.chunks_mut(layer.neurons()).for_each(|sample| {
            let largest = sample.iter().copied().fold(f32::NEG_INFINITY, f32::max);
            map(sample, |sum| (sum - largest).exp());
            let scale = 1.0 / sample.iter().sum::<f32>();
            map(sample, |value| value * scale);
        }),
    }
}
