//! How each kind of model maps to a graph.

use alloc::format;
use alloc::vec::Vec;

use perceptra_core::{Error, Persist, Real, Result};
use perceptra_mlp::Mlp;

use super::export::{INPUT, Writer};
use super::{Reader, import};

// Keys of the file's metadata. All values but the kind are JSON.
pub(super) const KIND: &str = "perceptra.kind";
pub(super) const LABELS: &str = "perceptra.labels";

/// A model that ONNX can hold: an `Mlp`, a `Classifier` or a `Regressor`.
///
/// Any dense chain loads as an `Mlp`. The other two also need the column names and labels that
/// Perceptra puts in a file's metadata, so they load only from its own exports.
///
/// ```
/// use perceptra_formats::onnx;
///
/// fn copy<M: onnx::Model>(model: &M) -> perceptra_core::Result<M> {
///     onnx::from_bytes(&onnx::to_bytes(model)?)
/// }
/// ```
pub trait Model: Sized {
    #[doc(hidden)]
    fn export(&self) -> Result<Vec<u8>>;

    #[doc(hidden)]
    fn import(file: &Reader) -> Result<Self>;
}

impl<T: Real> Model for Mlp<T> {
    fn export(&self) -> Result<Vec<u8>> {
        let mut writer = Writer::<T>::new(Self::KIND, self.inputs());
        let output = writer.network("", INPUT, self)?;
        writer.output("output", &output, self.outputs());
        writer.finish()
    }

    fn import(file: &Reader) -> Result<Self> {
        file.import(|graph, output| {
            match <[_; 1]>::try_from(import::ensemble(graph, output)?.networks) {
                Ok([network]) => Ok(network),
                Err(networks) => Err(Error::format(format!(
                    "the graph averages {} networks; load it as a `Classifier` or a `Regressor`",
                    networks.len()
                ))),
            }
        })
    }
}
