//! Predicting numbers.

use alloc::string::String;
use alloc::vec::Vec;

use perceptra_core::nalgebra::DMatrix;
use perceptra_core::{Batch, IntoBatch, Persist, Real, Record, Result, check};
use perceptra_data::Table;
use perceptra_data::metrics::{mae, r_squared, rmse};
use perceptra_mlp::{IntoTargets, Mlp, Targets};

use crate::columns::{position_of_target, rows_with_targets};
use crate::ensemble::Ensemble;
use crate::lists::{put_list, take_list};
use crate::{RegressorRunner, Schema, TabularBuilder};

/// Predicts one or more numbers from raw values, in their own units. Each target is scaled on its
/// own, so a small one counts as much as a large one.
///
/// ```
/// use perceptra_tabular::Regressor;
///
/// let sides: Vec<[f64; 1]> = (0..50).map(|side| [f64::from(side)]).collect();
/// let areas: Vec<f64> = sides.iter().map(|[side]| side * side).collect();
/// let (model, _) = Regressor::builder().fit(&sides, &areas)?;
/// assert!((model.predict(&[20.5])?[0] - 420.25).abs() < 10.0);
/// assert!((model.jacobian(&[20.5])?[(0, 0)] - 41.0).abs() < 5.0);
/// # Ok::<(), perceptra_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[doc(alias = "MLPRegressor", alias = "fitnet", alias = "LinearRegression", alias = "surrogate")]
pub struct Regressor<T: Real> {
    ensemble: Ensemble<T>,
    targets: Vec<String>,
}

/// How well one target is predicted.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct TargetScore {
    /// The root of the mean squared error, in the target's units.
    pub rmse: f64,
    /// The mean absolute error, in the target's units.
    pub mae: f64,
    /// The share of the target's variance that is explained.
    pub r_squared: f64,
}

impl<T: Real> Regressor<T> {
    /// The default settings.
    pub fn builder<'a>() -> TabularBuilder<'a, Self> {
        TabularBuilder::new()
    }

    /// A regressor from its parts. Each network takes the schema's inputs, and has an output for
    /// each name in `targets`.
    pub fn from_parts(
        schema: Schema<T>,
        networks: Vec<Mlp<T>>,
        targets: Vec<String>,
    ) -> Result<Self> {
        Ok(Self { ensemble: Ensemble::new(schema, networks, targets.len())?, targets })
    }

    /// The number of values in a sample. A category takes one for each of its labels.
    pub fn inputs(&self) -> usize {
        self.schema().inputs()
    }

    /// The number of targets.
    pub fn outputs(&self) -> usize {
        self.targets.len()
    }

    /// The name of each column that is predicted.
    pub fn targets(&self) -> &[String] {
        &self.targets
    }

    /// The columns that are read, and what fills their gaps.
    pub fn schema(&self) -> &Schema<T> {
        &self.ensemble.schema
    }

    /// The networks whose outputs are averaged. Each has its scaling attached.
    pub fn networks(&self) -> &[Mlp<T>] {
        &self.ensemble.networks
    }

    /// A snapshot that runs without allocating.
    pub fn runner(&self) -> RegressorRunner<T> {
        RegressorRunner::new(self.networks())
    }

    /// The targets for one sample.
    #[doc(alias = "forward")]
    pub fn predict(&self, input: &[T]) -> Result<Vec<T>> {
        self.ensemble.forward(input)
    }

    /// The targets for each sample.
    #[doc(alias = "forward_batch")]
    pub fn predict_batch<'a>(&self, inputs: impl IntoBatch<'a, T>) -> Result<Batch<'static, T>> {
        self.ensemble.forward_batch(inputs)
    }

    /// The targets for each row. Columns are found by name, and gaps are filled.
    pub fn predict_table(&self, table: &Table) -> Result<Batch<'static, T>> {
        self.predict_batch(self.schema().encode(table)?.0)
    }

    /// The slope of each target (a row) with respect to each input (a column), in raw units.
    pub fn jacobian(&self, input: &[T]) -> Result<DMatrix<T>> {
        self.ensemble.jacobian(input)
    }

    /// How well each target is predicted for these samples.
    pub fn score<'a>(
        &self,
        inputs: impl IntoBatch<'a, T>,
        targets: impl IntoTargets<'a, T>,
    ) -> Result<Vec<TargetScore>> {
        let (predicted, actual) = (self.predict_batch(inputs)?, target_values(targets)?);
        check::size("values in each target", self.outputs(), actual.width())?;
        let score = |target: usize| {
            let of = |batch: &Batch<'_, T>| batch.iter().map(|row| row[target]).collect::<Vec<T>>();
            let (predicted, actual) = (of(&predicted), of(&actual));
            Ok(TargetScore {
                rmse: rmse(&predicted, &actual)?,
                mae: mae(&predicted, &actual)?,
                r_squared: r_squared(&predicted, &actual)?,
            })
        };
        (0..self.outputs()).map(score).collect()
    }

    /// How well each target is predicted, in the rows of `table` that have them all.
    pub fn score_table(&self, table: &Table) -> Result<Vec<TargetScore>> {
        let positions = self.targets.iter().map(|name| position_of_target(table, name));
        let (table, _) = rows_with_targets(table, &positions.collect::<Result<Vec<_>>>()?)?;
        self.score(self.schema().encode(&table)?.0, table.to_batch(&self.targets)?)
    }
}

/// Targets as numbers. To a regressor, a list of `usize` is one of counts and not of classes.
pub(crate) fn target_values<'a, T: Real>(targets: impl IntoTargets<'a, T>) -> Result<Batch<'a, T>> {
    match targets.into_targets()? {
        Targets::Values(values) => Ok(values),
        Targets::Classes(counts) => Batch::from_fn(counts.len(), 1, |i, _| T::of(counts[i] as f64)),
    }
}

/// The settings `targets.0`, `targets.1`, ... and `networks` (their number), and the parts
/// `schema`, `networks.0`, `networks.1`, ...
impl<T: Real> Persist for Regressor<T> {
    const KIND: &'static str = "regressor";

    fn write(&self, record: &mut Record) -> Result<()> {
        put_list(record, "targets", &self.targets);
        self.ensemble.write(record)
    }

    fn read(record: &mut Record) -> Result<Self> {
        let targets: Vec<String> = take_list(record, "targets")?;
        Ok(Self { ensemble: Ensemble::read(record, targets.len())?, targets })
    }
}
