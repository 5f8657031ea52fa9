//! Any model in any serde format, bit for bit, with the same checks as `load`.
//!
//! Name this module on a field, or wrap a model in [`Serde`]:
//!
//! ```
//! use perceptra_mlp::{Activation, Mlp};
//!
//! #[derive(serde::Serialize, serde::Deserialize)]
//! struct Agent {
//!     generation: u32,
//!     #[serde(with = "perceptra_formats::serde")]
//!     brain: Mlp<f32>,
//! }
//!
//! let brain = Mlp::builder(2).dense(1, Activation::Tanh).build()?;
//! let json = serde_json::to_string(&Agent { generation: 3, brain: brain.clone() })?;
//! assert_eq!(serde_json::from_str::<Agent>(&json)?.brain, brain);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::{self, Debug, Display};
use core::str::FromStr;

use perceptra_core::{Persist, Record, Tensor, Values};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

/// A model that implements `Serialize` and `Deserialize`, alone or in a collection.
///
/// ```
/// use perceptra_formats::serde::Serde;
/// use perceptra_mlp::{Activation, Mlp};
///
/// let population = vec![Serde(Mlp::<f64>::builder(2).dense(1, Activation::Tanh).build()?)];
/// let json = serde_json::to_string(&population)?;
/// assert_eq!(serde_json::from_str::<Vec<Serde<Mlp<f64>>>>(&json)?, population);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent, bound = "Model: Persist")]
pub struct Serde<Model>(#[serde(with = "self")] pub Model);

/// Serializes a model's [`Record`].
pub fn serialize<S: Serializer>(model: &impl Persist, serializer: S) -> Result<S::Ok, S::Error> {
    let Record { settings, tensors } = model.to_record().map_err(ser::Error::custom)?;
    let tensors = tensors.into_iter().map(|(name, tensor)| (name, Entry(tensor))).collect();
    RecordForm { settings, tensors }.serialize(serializer)
}

/// Deserializes what [`serialize`] wrote.
pub fn deserialize<'de, Model: Persist, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Model, D::Error> {
    let RecordForm { settings, tensors } = RecordForm::deserialize(deserializer)?;
    let tensors = tensors.into_iter().map(|(name, Entry(tensor))| (name, tensor)).collect();
    Model::from_record(Record { settings, tensors }).map_err(de::Error::custom)
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Record", deny_unknown_fields)]
struct RecordForm {
    settings: BTreeMap<String, String>,
    tensors: BTreeMap<String, Entry>,
}

#[derive(Serialize, Deserialize)]
#[serde(transparent)]
struct Entry(#[serde(with = "TensorForm")] Tensor);

#[derive(Serialize, Deserialize)]
#[serde(remote = "Tensor", rename = "Tensor", deny_unknown_fields)]
struct TensorForm {
    shape: Vec<usize>,
    #[serde(with = "ValuesForm")]
    values: Values,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Values", rename = "Values")]
enum ValuesForm {
    F32(#[serde(with = "exactly")] Vec<f32>),
    F64(#[serde(with = "exactly")] Vec<f64>),
    U64(#[serde(with = "exactly")] Vec<u64>),
}

/// Numbers as one string in text formats, and as a list in binary ones. JSON has no infinity, TOML
/// no `u64`, and by default `serde_json` can misread the last bit of an `f64`.
mod exactly {
    use super::*;

    pub(super) fn serialize<N: Serialize + Debug, S: Serializer>(
        numbers: &[N],
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        if !serializer.is_human_readable() {
            return numbers.serialize(serializer);
        }
        serializer.collect_str(&fmt::from_fn(|f| {
            let gap = |index| if index == 0 { "" } else { " " };
            numbers.iter().enumerate().try_for_each(|(index, n)| write!(f, "{}{n:?}", gap(index)))
        }))
    }

    /// serde calls every format readable within a flattened struct or a tagged enum.
    #[derive(Deserialize)]
    #[serde(untagged)]
    enum Either<N> {
        Text(String),
        List(Vec<N>),
    }

    pub(super) fn deserialize<'de, N, D>(deserializer: D) -> Result<Vec<N>, D::Error>
    where
        N: Deserialize<'de> + FromStr<Err: Display>,
        D: Deserializer<'de>,
    {
        if !deserializer.is_human_readable() {
            return Vec::deserialize(deserializer);
        }
        match Either::deserialize(deserializer)? {
            Either::Text(text) => {
                text.split_whitespace().map(|n| n.parse().map_err(de::Error::custom)).collect()
            }
            Either::List(numbers) => Ok(numbers),
        }
    }
}
