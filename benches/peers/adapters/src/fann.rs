//! FANN 2.2, through its C interface.

use std::ffi::{c_char, c_int, c_uint, c_void};
use std::hint::black_box;
use std::slice;

use anyhow::{Result, ensure};

use crate::{Entry, Function, Job};

pub const NAME: &str = "FANN";

/// The start of `struct fann` in `fann_data.h`. The weights are written through it because
/// `fann_set_weight_array` takes quadratic time.
#[repr(C)]
struct Fann {
    errno_f: c_int,
    error_log: *mut c_void,
    errstr: *mut c_char,
    learning_rate: f32,
    learning_momentum: f32,
    connection_rate: f32,
    network_type: c_int,
    first_layer: *mut c_void,
    last_layer: *mut c_void,
    total_neurons: c_uint,
    num_input: c_uint,
    num_output: c_uint,
    weights: *mut f32,
}

#[link(name = "floatfann")]
unsafe extern "C" {
    fn fann_create_standard_array(layers: c_uint, widths: *const c_uint) -> *mut Fann;
    fn fann_destroy(network: *mut Fann);
    fn fann_get_total_connections(network: *mut Fann) -> c_uint;
    fn fann_set_activation_function_layer(network: *mut Fann, function: c_int, layer: c_int);
    fn fann_set_activation_steepness_layer(network: *mut Fann, steepness: f32, layer: c_int);
    fn fann_run(network: *mut Fann, input: *const f32) -> *const f32;
}

/// FANN has no ReLU, but it can clamp to `[0, 1]`. Shrinking the sums by this power of two, and
/// enlarging the next layer's weights to match, gives the same result at the same cost.
const RELU_SCALE: f32 = 1024.0;

/// The function's number in `fann_activationfunc_enum`, and the steepness that it needs.
fn activation(function: Function, is_last: bool) -> Option<(c_int, f32)> {
    match function {
        Function::Linear => Some((0, 1.0)),
        Function::Sigmoid => Some((3, 0.5)),
        Function::Tanh => Some((5, 1.0)),
        Function::Relu if !is_last => Some((12, 1.0 / RELU_SCALE)),
        Function::Relu | Function::Gelu | Function::Softmax => None,
    }
}

/// Owns a network that `fann_create_standard_array` made.
struct Network(*mut Fann);

impl Network {
    fn new(job: &Job, activations: Vec<(c_int, f32)>) -> Result<Self> {
        let (mut widths, mut weights, mut scale) = (vec![job.inputs() as c_uint], Vec::new(), 1.0);
        for layer in &job.layers {
            widths.push(layer.neurons() as c_uint);
            for (row, &bias) in layer.weights_by_neuron().chunks(layer.inputs()).zip(&layer.bias) {
                weights.extend(row.iter().map(|weight| weight * scale).chain([bias]));
            }
            scale = if layer.function == Function::Relu { RELU_SCALE } else { 1.0 };
        }
        // SAFETY: the network is not null, has these layers, and has room for these weights.
        unsafe {
            let fann = fann_create_standard_array(widths.len() as c_uint, widths.as_ptr());
            ensure!(!fann.is_null(), "FANN could not make the network");
            let network = Self(fann);
            let connections = fann_get_total_connections(fann) as usize;
            ensure!(
                connections == weights.len() && (*fann).num_input == widths[0],
                "this version of FANN lays out its networks differently"
            );
            slice::from_raw_parts_mut((*fann).weights, connections).copy_from_slice(&weights);
            for (layer, (function, steepness)) in (1..).zip(activations) {
                fann_set_activation_function_layer(fann, function, layer);
                fann_set_activation_steepness_layer(fann, steepness, layer);
            }
            Ok(network)
        }
    }

    fn run(&mut self, input: &[f32]) -> &[f32] {
        // SAFETY: the input is long enough, and the outputs last until the next call.
        unsafe {
            assert_eq!(input.len(), (*self.0).num_input as usize);
            slice::from_raw_parts(fann_run(self.0, input.as_ptr()), (*self.0).num_output as usize)
        }
    }
}

impl Drop for Network {
    fn drop(&mut self) {
        // SAFETY: nothing else owns the network.
        unsafe { fann_destroy(self.0) }
    }
}

/// Nothing, if FANN lacks one of the activations.
pub fn forward(job: &Job) -> Result<Option<Entry<'_>>> {
    let layers = (1..).zip(&job.layers);
    let activations = layers.map(|(n, layer)| activation(layer.function, n == job.layers.len()));
    let Some(activations) = activations.collect() else { return Ok(None) };
    let (mut network, inputs) = (Network::new(job, activations)?, job.inputs());
    Ok(Some(Entry::new(NAME, move |batch, mut answer| {
        for sample in job.batches[batch].chunks(inputs) {
            let output = black_box(network.run(sample));
            if let Some(answer) = &mut answer {
                answer.extend(output);
            }
        }
        Ok(())
    })))
}
