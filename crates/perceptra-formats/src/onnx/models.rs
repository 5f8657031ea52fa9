//! How each kind of model maps to a graph.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use perceptra_core::{Error, Persist, Real, Result};
use perceptra_mlp::Mlp;
use perceptra_tabular::{Classifier, Feature, Label, Regressor, Schema};
use serde::{Deserialize, Serialize};

use super::export::{INPUT, Writer};
use super::{Reader, import};

// Keys of the file's metadata. All values but the kind are JSON.
pub(super) const KIND: &str = "perceptra.kind";
pub(super) const LABELS: &str = "perceptra.labels";
const FEATURES: &str = "perceptra.features";
const TARGETS: &str = "perceptra.targets";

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

/// The outputs are `probabilities` and `class`, an index into the labels. Text would keep the
/// graph off a GPU.
impl<T: Real, L: Label> Model for Classifier<T, L> {
    fn export(&self) -> Result<Vec<u8>> {
        let (mut writer, mean) = export_ensemble(Self::KIND, self.schema(), self.networks())?;
        writer.output("probabilities", &mean, self.outputs());
        writer.class_output("class", "probabilities");
        writer.describe(TARGETS, &[self.target()])?;
        writer.describe(LABELS, &self.labels().iter().map(L::to_string).collect::<Vec<_>>())?;
        writer.finish()
    }

    fn import(file: &Reader) -> Result<Self> {
        import_ensemble(file, Self::KIND, |schema, networks| {
            let ([target], labels): ([String; 1], Vec<String>) =
                (file.json(TARGETS)?, file.json(LABELS)?);
            let unfit =
                |label| Error::format(format!("the label {label:?} is not of the type asked for"));
            let labels = labels.iter().map(|label| label.parse().map_err(|_| unfit(label)));
            Self::from_parts(schema, networks, target, labels.collect::<Result<_>>()?)
        })
    }
}

impl<T: Real> Model for Regressor<T> {
    fn export(&self) -> Result<Vec<u8>> {
        let (mut writer, mean) = export_ensemble(Self::KIND, self.schema(), self.networks())?;
        writer.output("output", &mean, self.outputs());
        writer.describe(TARGETS, &self.targets())?;
        writer.finish()
    }

    fn import(file: &Reader) -> Result<Self> {
        import_ensemble(file, Self::KIND, |schema, networks| {
            Self::from_parts(schema, networks, file.json(TARGETS)?)
        })
    }
}

#[derive(Serialize, Deserialize)]
struct Column(#[serde(with = "FeatureForm")] Feature);

#[derive(Serialize, Deserialize)]
#[serde(remote = "Feature")]
struct FeatureForm {
    name: String,
    categories: Vec<String>,
}

/// A graph that fills in missing inputs, and the name of its networks' mean.
fn export_ensemble<T: Real>(
    kind: &str,
    schema: &Schema<T>,
    networks: &[Mlp<T>],
) -> Result<(Writer<T>, String)> {
    let mut writer = Writer::new(kind, schema.inputs());
    writer
        .describe(FEATURES, &schema.features().iter().cloned().map(Column).collect::<Vec<_>>())?;
    let input = writer.fill(INPUT, schema.fill());
    let outputs = networks.iter().enumerate();
    let outputs =
        outputs.map(|(index, net)| writer.network(&format!("network.{index}."), &input, net));
    let outputs = outputs.collect::<Result<Vec<_>>>()?;
    let mean = writer.mean(&outputs);
    Ok((writer, mean))
}

fn import_ensemble<T: Real, M>(
    file: &Reader,
    kind: &str,
    finish: impl FnOnce(Schema<T>, Vec<Mlp<T>>) -> Result<M>,
) -> Result<M> {
    file.import(|graph, output| {
        if file.kind() != Some(kind) {
            let found = file.kind().unwrap_or(Mlp::<T>::KIND);
            return Err(Error::format(format!("the file's model is `{found}`, not `{kind}`")));
        }
        let import::Ensemble { networks, fill } = import::ensemble(graph, output)?;
        let features = file.json::<Vec<Column>>(FEATURES)?.into_iter().map(|column| column.0);
        finish(Schema::new(features.collect(), fill)?, networks)
    })
}
