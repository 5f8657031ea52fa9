//! An ONNX file that has been parsed but not yet judged.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;
#[cfg(feature = "std")]
use std::path::{Path, PathBuf};

use perceptra_core::{Error, Result};
use prost::Message;
use prost::bytes::Bytes;

use super::import::{Graph, Output, Storage};
use super::{Model, at_most, file_fits, models, proto};

/// A thousand layers have some ten thousand parts.
const MAX_PARTS: u64 = 200_000;

/// An ONNX file, for when [`load`](super::load) is not enough.
///
/// ```
/// use perceptra_formats::onnx::Reader;
/// use perceptra_mlp::Mlp;
///
/// let file = Reader::from_bytes(include_bytes!("../../tests/fixtures/sklearn_three_classes.onnx"))?;
/// assert_eq!(file.outputs(), ["output_label", "output_probability"]);
/// assert_eq!(file.labels()?, ["ash", "birch", "cedar"]);
/// let net: Mlp<f32> = file.output("output_probability").read()?;
/// assert_eq!(net.outputs(), 3);
/// # Ok::<(), perceptra_core::Error>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct Reader {
    model: proto::Model,
    size: usize,
    output: Option<String>,
    #[cfg(feature = "std")]
    path: Option<PathBuf>,
}

impl Reader {
    /// Parses a file of at most 2 GiB. Its weights may be in other files of the same folder.
    #[cfg(feature = "std")]
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let bytes = crate::disk::read(path, super::MAX_FILE_BYTES)?;
        let reader = Self::parse(bytes.into()).map_err(|error| crate::disk::blame(path, error))?;
        Ok(Self { path: Some(path.into()), ..reader })
    }

    /// Parses the bytes of a file that holds its own weights.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        file_fits(bytes.len())?;
        Self::parse(Bytes::copy_from_slice(bytes))
    }

    fn parse(bytes: Bytes) -> Result<Self> {
        let damaged = |error| Error::format(format!("not a whole ONNX file: {error}"));
        let parts = proto::Census::decode(bytes.clone()).map_err(damaged)?.parts();
        at_most("the ONNX graph", parts as u64, MAX_PARTS, "nodes, attributes and tensors")?;
        Ok(Self {
            size: bytes.len(),
            model: proto::Model::decode(bytes).map_err(damaged)?,
            output: None,
            #[cfg(feature = "std")]
            path: None,
        })
    }

    /// The names of the graph's outputs.
    pub fn outputs(&self) -> Vec<&str> {
        let outputs = self.model.graph.iter().flat_map(|graph| &graph.output);
        outputs.map(|output| output.name.as_str()).collect()
    }

    /// Chooses an output; only what feeds it is judged. No choice is needed if there is one
    /// output, or if all are the scores and class of one classifier.
    pub fn output(mut self, name: impl Into<String>) -> Self {
        self.output = Some(name.into());
        self
    }

    /// The kind of model, if Perceptra wrote the file: `mlp`, `classifier` or `regressor`.
    pub fn kind(&self) -> Option<&str> {
        self.metadata(models::KIND)
    }

    /// Whether the graph takes doubles, so that reading it in `f32` would lose precision.
    pub fn takes_f64(&self) -> bool {
        let inputs = self.model.graph.iter().flat_map(|graph| &graph.input);
        let mut tensors = inputs.filter_map(|input| input.r#type.as_ref()?.tensor_type.as_ref());
        tensors.any(|tensor| tensor.elem_type() == proto::DataType::Double)
    }

    /// Whether the graph ends by choosing or naming classes, whose scores the network gives.
    pub fn has_classes(&self) -> Result<bool> {
        self.import(|_, output| Ok(output.is_of_classes()))
    }

    /// The label of each class, as text; empty if the file names none.
    pub fn labels(&self) -> Result<Vec<String>> {
        self.import(|_, output| match self.metadata(models::LABELS) {
            Some(_) => self.json(models::LABELS),
            None => Ok(output.labels),
        })
    }

    /// The model that the graph computes.
    pub fn read<M: Model>(&self) -> Result<M> {
        M::import(self)
    }

    fn metadata(&self, key: &str) -> Option<&str> {
        proto::look_up(&self.model.metadata_props, key)
    }

    /// An entry of the metadata that our own exports carry.
    pub(super) fn json<V: serde::de::DeserializeOwned>(&self, key: &str) -> Result<V> {
        serde_json::from_str(self.metadata(key).unwrap_or_default())
            .map_err(|error| Error::format(format!("the metadata `{key}` is damaged: {error}")))
    }

    /// Runs `job` on the graph and its chosen output.
    pub(super) fn import<R>(
        &self,
        job: impl for<'a> FnOnce(&'a Graph<'a>, Output<'a>) -> Result<R>,
    ) -> Result<R> {
        let storage = Storage::new(self.size);
        #[cfg(feature = "std")]
        let storage = storage.beside(self.path.as_deref());
        let result = Graph::new(&self.model, &storage).and_then(|graph| {
            job(&graph, Output::choose(&graph, &self.outputs(), self.output.as_deref())?)
        });
        #[cfg(feature = "std")]
        if let Some(path) = &self.path {
            return result.map_err(|error| crate::disk::blame(path, error));
        }
        result
    }
}

impl fmt::Debug for Reader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Reader").field("outputs", &self.outputs()).finish_non_exhaustive()
    }
}
