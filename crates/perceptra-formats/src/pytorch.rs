//! The weights of PyTorch modules, from a `state_dict` that was saved as safetensors.
//!
//! ```python
//! safetensors.torch.save_file(model.state_dict(), "model.safetensors")
//! ```
//!
//! A `state_dict` does not hold the activations, so the caller gives them, one for each
//! `nn.Linear`. Weights may be `float16`, `bfloat16`, `float32` or `float64`.

use alloc::collections::BTreeMap;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use alloc::{format, vec};
#[cfg(feature = "std")]
use std::path::Path;

use perceptra_core::{Batch, Error, Real, Record, Result};
use perceptra_mlp::{Activation, Dense, Mlp};
use safetensors::tensor::TensorInfo;

#[cfg(feature = "std")]
use crate::disk;
use crate::safetensors::{split, tensor};

/// The network in a file; see [`StateDict::sequential`].
#[cfg(feature = "std")]
pub fn load<T: Real>(path: impl AsRef<Path>, activations: &[Activation]) -> Result<Mlp<T>> {
    with_file(path.as_ref(), |weights| weights.sequential(activations))
}

/// A network of the named layers in a file; see [`StateDict::layers`].
#[cfg(feature = "std")]
pub fn load_layers<T: Real>(
    path: impl AsRef<Path>,
    layers: &[(&str, Activation)],
) -> Result<Mlp<T>> {
    with_file(path.as_ref(), |weights| weights.layers(layers))
}

#[cfg(feature = "std")]
fn with_file<R>(path: &Path, read: impl FnOnce(StateDict<'_>) -> Result<R>) -> Result<R> {
    let bytes = disk::read(path, crate::safetensors::MAX_FILE_BYTES)?;
    StateDict::from_bytes(&bytes).and_then(read).map_err(|error| disk::blame(path, error))
}

/// A `state_dict` in memory.
///
/// ```
/// use perceptra_formats::pytorch::StateDict;
/// use perceptra_mlp::Activation::{Linear, Tanh};
///
/// let weights = StateDict::from_bytes(include_bytes!("../tests/fixtures/two_heads.safetensors"))?;
/// assert_eq!(weights.layer_names(), ["actor", "body.0", "critic"]);
/// let actor = weights.layers::<f32>(&[("body.0", Tanh), ("actor", Linear)])?;
/// assert_eq!((actor.inputs(), actor.outputs()), (5, 2));
/// # Ok::<(), perceptra_core::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct StateDict<'a> {
    tensors: BTreeMap<String, TensorInfo>,
    data: &'a [u8],
}

impl<'a> StateDict<'a> {
    /// Reads the list of tensors from the bytes of a safetensors file.
    pub fn from_bytes(bytes: &'a [u8]) -> Result<Self> {
        let (header, data) = split(bytes)?;
        let tensors = header.tensors().into_iter().map(|(name, info)| (name, info.clone()));
        Ok(Self { tensors: tensors.collect(), data })
    }

    /// The modules whose `weight` is a matrix, with the numbers in their names in order.
    pub fn layer_names(&self) -> Vec<&str> {
        let matrices = self.tensors.iter().filter(|(_, info)| info.shape.len() == 2);
        let mut names: Vec<_> = matrices.filter_map(|(name, _)| owner(name, "weight")).collect();
        names.sort_by_cached_key(|name| pieces(name));
        names
    }

    /// A network of every layer, ordered by the numbers in their names: `2` before `10`, `fc1`
    /// before `fc2`. It is an error if numbers do not settle the order, or a tensor is left unused.
    pub fn sequential<T: Real>(&self, activations: &[Activation]) -> Result<Mlp<T>> {
        let names = self.layer_names();
        if let Some(pair) = names.windows(2).find(|pair| !numbered_apart(pair[0], pair[1])) {
            return Err(Error::format(format!(
                "nothing says whether `{}` or `{}` comes first; name the layers to load",
                pair[0], pair[1]
            )));
        }
        let in_a_layer = |name: &str| match (owner(name, "weight"), owner(name, "bias")) {
            (Some(layer), _) | (_, Some(layer)) => self.is_layer(layer),
            _ => false,
        };
        if let Some(name) = self.tensors.keys().find(|name| !in_a_layer(name)) {
            return Err(unused(name));
        }
        if activations.len() != names.len() {
            let (what, found) = ("activations (one for each layer)", activations.len());
            return Err(Error::SizeMismatch { what, expected: names.len(), found });
        }
        self.layers(&names.into_iter().zip(activations.iter().copied()).collect::<Vec<_>>())
    }

    /// A network of these layers in this order, each named without `.weight`. Other modules are
    /// ignored.
    pub fn layers<T: Real>(&self, layers: &[(&str, Activation)]) -> Result<Mlp<T>> {
        let layers = layers.iter().map(|&(name, activation)| self.layer(name, activation));
        Mlp::from_layers(layers.collect::<Result<Vec<_>>>()?)
    }

    fn is_layer(&self, name: &str) -> bool {
        self.tensors.get(&member(name, "weight")).is_some_and(|info| info.shape.len() == 2)
    }

    fn layer<T: Real>(&self, name: &str, activation: Activation) -> Result<Dense<T>> {
        if !self.is_layer(name) {
            let known = self.layer_names().join("`, `");
            return Err(Error::format(format!("there is no layer `{name}`, only `{known}`")));
        }
        let [prefix, weight, bias] = ["", "weight", "bias"].map(|part| member(name, part));
        let mut own = Record::default();
        let members = self.tensors.range(prefix.clone()..);
        for (key, info) in members.take_while(|(key, _)| key.starts_with(&prefix)) {
            if *key != weight && *key != bias {
                return Err(unused(key));
            }
            own.tensors.insert(key.to_string(), tensor(key, info, self.data)?);
        }
        let in_layer = |error| Error::format(format!("in layer `{name}`: {error}"));
        let ([_, inputs], weights) = own.take_tensor(&weight)?;
        let rows = Batch::from_vec(weights, inputs).map_err(in_layer)?;
        let has_bias = own.tensors.contains_key(&bias);
        let bias = if has_bias { own.take_vector(&bias)? } else { vec![T::ZERO; rows.len()] };
        Dense::from_rows(rows, &bias, activation).map_err(in_layer)
    }
}

fn unused(tensor: &str) -> Error {
    Error::format(format!(
        "`{tensor}` is not the weight or bias of a linear layer, and would go unused; export the \
         model to ONNX, or name the layers to load"
    ))
}

/// The full name of a part of a module. The outermost module has no name.
fn member(module: &str, part: &str) -> String {
    if module.is_empty() { part.into() } else { format!("{module}.{part}") }
}

/// The inverse of [`member`].
fn owner<'a>(name: &'a str, part: &str) -> Option<&'a str> {
    let (module, last) = name.rsplit_once('.').unwrap_or(("", name));
    (last == part).then_some(module)
}

/// A run of digits in a name, or a run of anything else.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Piece<'a> {
    Number(u64),
    Text(&'a [u8]),
}

fn pieces(name: &str) -> Vec<Piece<'_>> {
    let runs = name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    let number = |run| str::from_utf8(run).ok()?.parse().ok();
    runs.map(|run| number(run).map_or(Piece::Text(run), Piece::Number)).collect()
}

/// Whether the first difference between two names is in a number.
fn numbered_apart(first: &str, second: &str) -> bool {
    let difference = pieces(first).into_iter().zip(pieces(second)).find(|(a, b)| a != b);
    matches!(difference, Some((Piece::Number(_), Piece::Number(_))))
}
