//! The saved format: a [`Record`] as a safetensors file, with its settings as the metadata.
//!
//! Most programs need only [`SaveLoad`]. The functions here serve one that does not know what kind
//! of model a file holds:
//!
//! ```
//! use perceptra_core::Persist;
//! use perceptra_formats::{SaveLoad, safetensors};
//! use perceptra_mlp::{Activation, Mlp};
//!
//! let net = Mlp::<f32>::builder(2).dense(1, Activation::Tanh).build()?;
//! let record = safetensors::decode(&net.to_bytes()?)?;
//! assert_eq!(record.kind(), Some("mlp"));
//! assert_eq!(Mlp::from_record(record)?, net);
//! # Ok::<(), perceptra_core::Error>(())
//! ```

use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::Display;
#[cfg(feature = "std")]
use std::path::Path;

use perceptra_core::{Error, Persist, Record, Result, Tensor, Values};
use safetensors::tensor::{Dtype, Metadata, TensorInfo};

#[cfg(feature = "std")]
use crate::disk;
use crate::numbers;

/// The largest file that is read: room for the checkpoint of the largest network.
#[cfg(feature = "std")]
pub(crate) const MAX_FILE_BYTES: u64 = 16 << 30;
/// The format's own limit.
const MAX_HEADER_BYTES: u64 = 100_000_000;
const SETTINGS_KEY: &str = "__metadata__";

/// Saving and loading, for every model. A model comes back bit for bit, and always gives the same
/// bytes. One that was saved in `f32` can be loaded in `f64`, and the reverse.
///
/// ```
/// use perceptra_formats::SaveLoad;
/// use perceptra_mlp::{Activation, Mlp};
///
/// let net = Mlp::<f32>::builder(2).dense(1, Activation::Tanh).build()?;
/// let bytes = net.to_bytes()?;
/// assert_eq!(Mlp::from_bytes(&bytes)?, net);
/// # Ok::<(), perceptra_core::Error>(())
/// ```
#[doc(alias = "serialize", alias = "pickle")]
pub trait SaveLoad: Persist {
    /// The model as the bytes of a safetensors file.
    fn to_bytes(&self) -> Result<Vec<u8>> {
        encode(&self.to_record()?)
    }

    /// The model in these bytes, which need no alignment: `include_bytes!` will do.
    fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Self::from_record(decode(bytes)?)
    }

    /// Writes the model to a safetensors file. A failure leaves any earlier file whole.
    #[cfg(feature = "std")]
    fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        disk::write(not_onnx(path.as_ref())?, &self.to_bytes()?)
    }

    /// The model in a file that [`save`](Self::save) wrote.
    #[cfg(feature = "std")]
    fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::from_record(read(&path)?).map_err(|error| disk::blame(path.as_ref(), error))
    }
}

impl<Model: Persist> SaveLoad for Model {}

/// A safetensors file under such a name would fail much later, in some other program.
#[cfg(feature = "std")]
fn not_onnx(path: &Path) -> Result<&Path> {
    if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("onnx")) {
        return Err(Error::invalid(format!(
            "{}: `save` and `load` are for safetensors; use `onnx::save` and `onnx::load`",
            path.display()
        )));
    }
    Ok(path)
}

/// The record in a safetensors file of at most 16 GiB.
#[cfg(feature = "std")]
pub fn read(path: impl AsRef<Path>) -> Result<Record> {
    let path = not_onnx(path.as_ref())?;
    decode(&disk::read(path, MAX_FILE_BYTES)?).map_err(|error| disk::blame(path, error))
}

/// The record in the bytes of a safetensors file.
pub fn decode(bytes: &[u8]) -> Result<Record> {
    let (header, data) = split(bytes)?;
    let tensors = header.tensors().into_iter().collect::<BTreeMap<_, _>>().into_iter();
    let tensors = tensors.map(|(name, info)| tensor(&name, info, data).map(|found| (name, found)));
    Ok(Record {
        settings: header.metadata().clone().into_iter().flatten().collect(),
        tensors: tensors.collect::<Result<_>>()?,
    })
}

/// The header, and the data that its tensors are known to cover exactly.
pub(crate) fn split(bytes: &[u8]) -> Result<(Metadata, &[u8])> {
    let Some((length, rest @ [b'{', ..])) = bytes.split_first_chunk() else {
        let zip = bytes.starts_with(b"PK\x03\x04");
        let advice = if zip { "; in place of `torch.save`, use `safetensors.torch`" } else { "" };
        return Err(Error::format(format!("not a safetensors file{advice}")));
    };
    let length = u64::from_le_bytes(*length);
    let Some((header, data)) = rest.split_at_checked(header_fits(length)?) else {
        return Err(damaged(format!("it ends within its header of {length} bytes")));
    };
    // The library's own entry points add unchecked offsets, which can overflow.
    let header: Metadata = serde_json::from_slice(header).map_err(damaged)?;
    if header.data_len() != data.len() {
        let (expected, found) = (header.data_len(), data.len());
        return Err(damaged(format!("its tensors take {expected} bytes, but it has {found}")));
    }
    Ok((header, data))
}

fn header_fits(requested: u64) -> Result<usize> {
    let (what, limit) = ("the safetensors header", MAX_HEADER_BYTES);
    let length = usize::try_from(requested).ok().filter(|_| requested <= limit);
    length.ok_or(Error::TooLarge { what, requested, limit, unit: "bytes" })
}

fn damaged(cause: impl Display) -> Error {
    Error::format(format!("the safetensors file is damaged: {cause}"))
}

/// One of the tensors that [`split`] found. Halves widen to `f32`.
pub(crate) fn tensor(name: &str, info: &TensorInfo, data: &[u8]) -> Result<Tensor> {
    let bytes = &data[info.data_offsets.0..info.data_offsets.1];
    let values = match info.dtype {
        Dtype::F16 => Values::F32(numbers::decode(bytes, numbers::from_f16)),
        Dtype::BF16 => Values::F32(numbers::decode(bytes, numbers::from_bf16)),
        Dtype::F32 => Values::F32(numbers::decode(bytes, f32::from_le_bytes)),
        Dtype::F64 => Values::F64(numbers::decode(bytes, f64::from_le_bytes)),
        Dtype::U64 => Values::U64(numbers::decode(bytes, u64::from_le_bytes)),
        other => return Err(Error::format(format!("`{name}` holds {other}, not floats"))),
    };
    Ok(Tensor { shape: info.shape.clone(), values })
}

/// The library would write the settings in the order of a hash map, which differs on every run.
#[derive(serde::Serialize)]
struct Header<'a> {
    #[serde(rename = "__metadata__")]
    settings: &'a BTreeMap<String, String>,
    #[serde(flatten)]
    tensors: Metadata,
}

/// A record as the bytes of a safetensors file.
pub fn encode(record: &Record) -> Result<Vec<u8>> {
    if record.tensors.contains_key(SETTINGS_KEY) {
        return Err(unwritable(format!("no tensor may be named `{SETTINGS_KEY}`")));
    }
    // With the widest numbers first, every tensor is aligned for readers that map the file.
    let mut tensors: Vec<_> = record.tensors.iter().collect();
    tensors.sort_by_key(|(_, tensor)| matches!(tensor.values, Values::F32(_)));
    let mut end = 0;
    let places = tensors.iter().map(|&(name, Tensor { shape, values })| {
        let dtype = match values {
            Values::F32(_) => Dtype::F32,
            Values::F64(_) => Dtype::F64,
            Values::U64(_) => Dtype::U64,
        };
        let start = end;
        end += numbers::byte_length(values);
        (name.clone(), TensorInfo { dtype, shape: shape.clone(), data_offsets: (start, end) })
    });
    let places = Metadata::new(None, places.collect()).map_err(unwritable)?;
    let header = Header { settings: &record.settings, tensors: places };
    let mut header = serde_json::to_vec(&header).map_err(unwritable)?;
    header.resize(header_fits(header.len().next_multiple_of(8) as u64)?, b' ');

    let mut bytes = Vec::with_capacity(8 + header.len() + end);
    bytes.extend((header.len() as u64).to_le_bytes());
    bytes.extend(header);
    tensors.iter().for_each(|(_, tensor)| numbers::append(&mut bytes, &tensor.values));
    Ok(bytes)
}

fn unwritable(cause: impl Display) -> Error {
    Error::invalid(format!("the record cannot be saved: {cause}"))
}
