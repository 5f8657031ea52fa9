//! The four ways in: slices or a table, for a classifier or a regressor.

use alloc::string::{String, ToString};
use alloc::vec::Vec;
use alloc::{format, vec};

use perceptra_core::{Batch, Error, IntoBatch, Real, Result, check};
use perceptra_data::spelling::{Lookup, excerpt, label_key};
use perceptra_data::{LabelEncoder, Table};
use perceptra_mlp::{IntoTargets, Scaling};

use super::train::Answers;
use super::{TabularBuilder, TabularReport};
use crate::columns::{Samples, check_resolution};
use crate::regressor::target_values;
use crate::{Classifier, ColumnRole, Label, Regressor, ToLabel};

/// The most classes. A column with more is rarely meant as a label.
const MAX_CLASSES: usize = 10_000;

/// One column or several: `"price"` or `["heating", "cooling"]`.
pub trait ColumnNames {
    /// Each column's name, or its number from 1.
    fn names(&self) -> Vec<&str>;
}

macro_rules! column_names {
    ($(impl[$($generics:tt)*] $type:ty, |$this:ident| $names:expr;)*) => {$(
        impl<$($generics)*> ColumnNames for $type {
            fn names(&self) -> Vec<&str> {
                let $this = self;
                $names
            }
        }
    )*};
}

column_names! {
    impl[] str, |name| vec![name];
    impl[] String, |name| vec![name];
    impl[S: AsRef<str>] [S], |names| names.iter().map(S::as_ref).collect();
    impl[S: AsRef<str>] Vec<S>, |names| names[..].names();
    impl[S: AsRef<str>, const N: usize] [S; N], |names| names[..].names();
    impl[C: ColumnNames + ?Sized] &C, |names| C::names(names);
}

impl<T: Real> TabularBuilder<'_, Classifier<T>> {
    /// Learns the label of each sample. Every value must be finite.
    pub fn fit<'a, L: Label>(
        &self,
        inputs: impl IntoBatch<'a, T>,
        labels: &[impl ToLabel<L>],
    ) -> Result<(Classifier<T, L>, TabularReport)> {
        let samples = self.samples_of_batch(inputs.into_batch()?)?;
        let encoder = LabelEncoder::fit(labels);
        let names = encoder.labels().iter().map(ToLabel::to_label).collect();
        self.fit_classes(samples, encoder.encode(labels)?, "label".into(), names)
    }

    /// Learns the column `target`, given by name or by number from 1, from the other columns.
    ///
    /// A word in a target of numbers is an error, unless the target has the role `Category`.
    pub fn fit_table(&self, table: &Table, target: &str) -> Result<(Classifier<T>, TabularReport)> {
        let names: Vec<&String> = self.roles.iter().map(|(name, _)| name).collect();
        let position = table.positions(&[target])?[0];
        let (mut roles, mut is_category) = (self.roles.clone(), false);
        for (at, (_, role)) in table.positions(&names)?.into_iter().zip(&mut roles) {
            if at == position && *role == ColumnRole::Category {
                (*role, is_category) = (ColumnRole::Target, true);
            }
        }
        if !is_category {
            table.columns()[position].check()?;
        }
        let (samples, table) = Samples::of_table(table, &[target], &roles)?;
        let column = table.column(target)?;
        let cells = column.categories();
        let classes: Vec<usize> = cells.classes().flatten().collect();
        self.fit_classes(samples, classes, column.name().into(), cells.labels().into())
    }

    fn fit_classes<L: Label>(
        &self,
        samples: Samples<'_, T>,
        classes: Vec<usize>,
        target: String,
        labels: Vec<L>,
    ) -> Result<(Classifier<T, L>, TabularReport)> {
        check::size("labels (one for each sample)", samples.inputs.len(), classes.len())?;
        let (count, name) = (labels.len(), excerpt(&target));
        if count < 2 {
            return Err(Error::invalid(format!("`{name}` has one class, and needs two or more")));
        }
        if count > MAX_CLASSES || count > 50 && 2 * count > classes.len() {
            let rows = classes.len();
            return Err(Error::invalid(format!(
                "`{name}` has {count} classes in {rows} rows, which is too many to learn; if it \
                 is a number, fit a regressor"
            )));
        }
        let mut weights = self.weights_of(&samples)?;
        if self.balanced || !self.class_weights.is_empty() {
            let factors = self.class_factors(&classes, &labels)?;
            let weights = weights.get_or_insert_with(|| vec![T::ONE; classes.len()]);
            weights.iter_mut().zip(&classes).for_each(|(w, &class)| *w *= T::of(factors[class]));
        }
        let answers = Answers::Classes { classes, count };
        let (schema, networks, report) = self.run(samples, answers, weights)?;
        Ok((Classifier::from_parts(schema, networks, target, labels)?, report))
    }

    /// What the weight of each class's samples is multiplied by.
    fn class_factors(&self, classes: &[usize], labels: &[impl Label]) -> Result<Vec<f64>> {
        let mut counts = vec![0.0; labels.len()];
        classes.iter().for_each(|&class| counts[class] += 1.0);
        let factor = |count: f64| if self.balanced { 1.0 / count } else { 1.0 };
        let mut factors: Vec<f64> = counts.into_iter().map(factor).collect();

        let names: Vec<String> = labels.iter().map(ToString::to_string).collect();
        let lookup = Lookup::new(names.iter().map(String::as_str), label_key);
        for (label, weight) in &self.class_weights {
            check::not_negative("a class's weight", *weight)?;
            let unknown = || Error::invalid(format!("there is no class `{label}` to weight"));
            factors[lookup.find(label).ok_or_else(unknown)?] *= weight;
        }
        Ok(factors)
    }
}

impl<T: Real> TabularBuilder<'_, Regressor<T>> {
    /// Learns the targets of each sample: a list of numbers, or a batch if there are several.
    /// Every value must be finite.
    pub fn fit<'a>(
        &self,
        inputs: impl IntoBatch<'a, T>,
        targets: impl IntoTargets<'a, T>,
    ) -> Result<(Regressor<T>, TabularReport)> {
        let values = target_values(targets)?;
        values.check("the targets", values.width())?;
        let names = (1..=values.width()).map(|place| format!("target {place}")).collect();
        self.fit_values(self.samples_of_batch(inputs.into_batch()?)?, values, names)
    }

    /// Learns one column or several, given by name or by number from 1, from the others.
    pub fn fit_table(
        &self,
        table: &Table,
        targets: impl ColumnNames,
    ) -> Result<(Regressor<T>, TabularReport)> {
        let targets = targets.names();
        let (samples, table) = Samples::of_table(table, &targets, &self.roles)?;
        let values = table.to_batch(&targets)?;
        let mut names = Vec::new();
        for position in table.positions(&targets)? {
            let column = &table.columns()[position];
            check_resolution::<T>(column)?;
            names.push(column.name().into());
        }
        self.fit_values(samples, values, names)
    }

    fn fit_values(
        &self,
        samples: Samples<'_, T>,
        values: Batch<'_, T>,
        names: Vec<String>,
    ) -> Result<(Regressor<T>, TabularReport)> {
        check::size("targets (one for each sample)", samples.inputs.len(), values.len())?;
        let weights = self.weights_of(&samples)?;
        let answers = Answers::Values { scaling: Scaling::standard(&values)?, values };
        let (schema, networks, report) = self.run(samples, answers, weights)?;
        Ok((Regressor::from_parts(schema, networks, names)?, report))
    }
}

impl<Model> TabularBuilder<'_, Model> {
    fn samples_of_batch<'a, T: Real>(&self, inputs: Batch<'a, T>) -> Result<Samples<'a, T>> {
        if !self.roles.is_empty() {
            return Err(Error::invalid(
                "columns can be ignored or given roles only in `fit_table`",
            ));
        }
        Samples::of_batch(inputs)
    }

    /// The caller's weights for the rows that are trained on, at most 1 so that `T` holds them.
    fn weights_of<T: Real>(&self, samples: &Samples<'_, T>) -> Result<Option<Vec<T>>> {
        let Some(all) = &self.sample_weights else { return Ok(None) };
        check::size("sample weights", samples.rows.len() + samples.rows_left_out, all.len())?;
        all.iter().try_for_each(|&weight| check::not_negative("each sample weight", weight))?;
        let kept = samples.rows.iter().map(|&row| all[row]);
        let largest = kept.clone().fold(0.0, f64::max);
        check::positive("the largest sample weight", largest)?;
        Ok(Some(kept.map(|weight| T::of(weight / largest)).collect()))
    }
}
