//! Predicting a label.

use alloc::collections::BTreeSet;
use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use perceptra_core::{Batch, Error, IntoBatch, Persist, Real, Record, Result, check};
use perceptra_data::Table;
use perceptra_data::metrics::ConfusionMatrix;
use perceptra_data::spelling::{Lookup, label_key};
use perceptra_mlp::{Activation, Mlp};

use crate::columns::position_of_target;
use crate::ensemble::Ensemble;
use crate::lists::{put_list, take_list};
use crate::{ClassifierRunner, Label, Schema, TabularBuilder};

/// Predicts a label of type `L` from raw values, and gives the probability of each.
///
/// ```
/// use perceptra_tabular::Classifier;
///
/// let fruit = [[150.0, 7.0], [170.0, 7.5], [8.0, 2.0], [6.0, 1.8]];
/// let names = ["apple", "apple", "cherry", "cherry"];
/// let (model, report) = Classifier::<f32>::builder().fit(&fruit, &names)?;
/// assert_eq!(model.predict(&[140.0, 6.8])?, "apple");
/// assert!(model.forward(&[7.0, 2.1])?[1] > 0.9);
/// println!("{report}");
/// # Ok::<(), perceptra_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[doc(alias = "MLPClassifier", alias = "patternnet", alias = "LogisticRegression")]
pub struct Classifier<T: Real, L = String> {
    ensemble: Ensemble<T>,
    target: String,
    labels: Vec<L>,
}

impl<T: Real> Classifier<T> {
    /// The default settings. The type of the labels is that which `fit` is given.
    pub fn builder<'a>() -> TabularBuilder<'a, Self> {
        TabularBuilder::new()
    }
}

impl<T: Real, L: Label> Classifier<T, L> {
    /// A classifier from its parts. Each network takes the schema's inputs and ends in a softmax
    /// with an output for each label.
    pub fn from_parts(
        schema: Schema<T>,
        networks: Vec<Mlp<T>>,
        target: String,
        labels: Vec<L>,
    ) -> Result<Self> {
        check::size("different labels", labels.len(), BTreeSet::from_iter(&labels).len())?;
        for (index, network) in networks.iter().enumerate() {
            let last = network.layers().last().map(|layer| layer.activation());
            if last != Some(Activation::Softmax) || network.output_scaling().is_some() {
                return Err(Error::invalid(format!("network {index} must end in a softmax")));
            }
        }
        Ok(Self { ensemble: Ensemble::new(schema, networks, labels.len())?, target, labels })
    }

    /// The number of values in a sample. A category takes one for each of its labels.
    pub fn inputs(&self) -> usize {
        self.schema().inputs()
    }

    /// The number of classes.
    pub fn outputs(&self) -> usize {
        self.labels.len()
    }

    /// The label of each class, in the order of the probabilities.
    pub fn labels(&self) -> &[L] {
        &self.labels
    }

    /// The name of the column that is predicted.
    pub fn target(&self) -> &str {
        &self.target
    }

    /// The columns that are read, and what fills their gaps.
    pub fn schema(&self) -> &Schema<T> {
        &self.ensemble.schema
    }

    /// The networks whose probabilities are averaged. Each has the inputs' scaling attached.
    pub fn networks(&self) -> &[Mlp<T>] {
        &self.ensemble.networks
    }

    /// A snapshot that runs without allocating.
    pub fn runner(&self) -> ClassifierRunner<T, L> {
        ClassifierRunner::new(self.networks(), self.labels.clone())
    }

    /// The likeliest label for one sample.
    pub fn predict(&self, input: &[T]) -> Result<L> {
        Ok(self.label_for(&self.forward(input)?))
    }

    /// The likeliest label for each sample.
    pub fn predict_batch<'a>(&self, inputs: impl IntoBatch<'a, T>) -> Result<Vec<L>> {
        Ok(self.forward_batch(inputs)?.iter().map(|output| self.label_for(output)).collect())
    }

    /// The likeliest label for each row. Columns are found by name, and gaps are filled.
    pub fn predict_table(&self, table: &Table) -> Result<Vec<L>> {
        self.predict_batch(self.schema().encode(table)?.0)
    }

    /// The probability of each class for one sample.
    #[doc(alias = "predict_proba", alias = "probabilities")]
    pub fn forward(&self, input: &[T]) -> Result<Vec<T>> {
        self.ensemble.forward(input)
    }

    /// The probability of each class for each sample.
    pub fn forward_batch<'a>(&self, inputs: impl IntoBatch<'a, T>) -> Result<Batch<'static, T>> {
        self.ensemble.forward_batch(inputs)
    }

    /// The probability of each class for each row.
    pub fn forward_table(&self, table: &Table) -> Result<Batch<'static, T>> {
        self.forward_batch(self.schema().encode(table)?.0)
    }

    /// Compares the predictions with the table's own target, in the rows that have one.
    pub fn score_table(&self, table: &Table) -> Result<ConfusionMatrix<String>> {
        let (predicted, actual): (Vec<_>, Vec<_>) = self.compare_table(table)?.into_iter().unzip();
        ConfusionMatrix::new(&predicted, &actual)
    }

    /// The predicted and the true label of each row that has a target. A true label is spelt as
    /// the model spells it, if the model knows it.
    pub fn compare_table(&self, table: &Table) -> Result<Vec<(String, String)>> {
        let own: Vec<String> = self.labels.iter().map(L::to_string).collect();
        let lookup = Lookup::new(own.iter().map(String::as_str), label_key);
        let cells = table.columns()[position_of_target(table, &self.target)?].categories();
        let respell = |label| lookup.find(String::as_str(label)).map_or(label, |class| &own[class]);
        let theirs: Vec<&String> = cells.labels().iter().map(respell).collect();
        let pair = |(output, class): (&[T], Option<usize>)| {
            Some((own[likeliest(output)].clone(), theirs[class?].clone()))
        };
        Ok(self.forward_table(table)?.iter().zip(cells.classes()).filter_map(pair).collect())
    }

    fn label_for(&self, probabilities: &[T]) -> L {
        self.labels[likeliest(probabilities)].clone()
    }
}

/// The class with the highest of these probabilities, which are known to be finite.
#[inline]
pub(crate) fn likeliest<T: Real>(probabilities: &[T]) -> usize {
    perceptra_activations::kernels::winner(probabilities).unwrap_or(0)
}

/// The settings `target`, `labels.0`, `labels.1`, ... and `networks` (their number), and the parts
/// `schema`, `networks.0`, `networks.1`, ... Labels are text, so any classifier can be read as one
/// of `String`s.
impl<T: Real, L: Label> Persist for Classifier<T, L> {
    const KIND: &'static str = "classifier";

    fn write(&self, record: &mut Record) -> Result<()> {
        record.put("target", &self.target);
        put_list(record, "labels", &self.labels);
        self.ensemble.write(record)
    }

    fn read(record: &mut Record) -> Result<Self> {
        let labels: Vec<L> = take_list(record, "labels")?;
        let Ensemble { schema, networks } = Ensemble::read(record, labels.len())?;
        Self::from_parts(schema, networks, record.take("target")?, labels)
    }
}
