//! The units that errors are measured in, so that every output counts alike.

use alloc::vec;
use alloc::vec::Vec;

use perceptra_core::Real;
use perceptra_mlp::Mlp;

/// The raw size of one of the network's own units, for each output.
pub(crate) fn error_units<T: Real>(net: &Mlp<T>) -> Vec<T> {
    net.output_scaling()
        .map_or_else(|| vec![T::ONE; net.outputs()], |scaling| scaling.scale().to_vec())
}
