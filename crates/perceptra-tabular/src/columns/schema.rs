//! How the columns of a table become a network's inputs.

use alloc::string::String;
use alloc::vec::Vec;
use alloc::{format, vec};
use core::cmp::Reverse;

use perceptra_core::{Batch, Persist, Real, Record, Result, check};
use perceptra_data::spelling::{Lookup, label_key};
use perceptra_data::{Column, Table};

use super::role::is_often_missing;
use crate::lists::{put_list, take_list};

/// The most labels of a column that get an input. Rarer ones count as missing.
pub(super) const MAX_CATEGORIES: usize = 100;

/// A column that a model reads.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Feature {
    /// The name by which the column is found.
    pub name: String,
    /// The labels that each have an input, which is 1 or 0. Empty for a number, which has one.
    pub categories: Vec<String>,
}

impl Feature {
    /// How many inputs the column takes.
    pub fn inputs(&self) -> usize {
        self.categories.len().max(1)
    }

    /// A number, and the median that fills its gaps.
    pub(super) fn number(column: &Column) -> Result<(Self, Vec<f64>)> {
        let numbers = column.numbers()?.iter().copied();
        let mut present: Vec<f64> = numbers.filter(|number| number.is_finite()).collect();
        let median = match present.len() {
            0 => 0.0,
            count => *present.select_nth_unstable_by(count / 2, f64::total_cmp).1,
        };
        Ok((Self { name: column.name().into(), categories: Vec::new() }, vec![median]))
    }

    /// A category, and what fills its gaps: how common each label is or, if gaps are common
    /// enough to learn from, zeros.
    pub(super) fn category(column: &Column) -> (Self, Vec<f64>) {
        let all = column.categories();
        let counts = all.counts();
        let mut kept: Vec<usize> = (0..counts.len()).collect();
        kept.sort_by_key(|&label| Reverse(counts[label]));
        kept.truncate(MAX_CATEGORIES);
        kept.sort_unstable();

        let present: usize = kept.iter().map(|&label| counts[label]).sum();
        let rows = all.classes().len();
        let share = if is_often_missing(rows - present, rows) { 0.0 } else { 1.0 / present as f64 };
        let fill = kept.iter().map(|&label| counts[label] as f64 * share).collect();
        let categories = kept.iter().map(|&label| all.labels()[label].clone()).collect();
        (Self { name: column.name().into(), categories }, fill)
    }
}

/// The cells that had to be filled in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Gaps {
    /// Cells that were empty or marked as missing.
    pub missing: usize,
    /// Labels that have no input, because training did not see them or saw them too rarely.
    pub unseen: usize,
}

/// The columns that a model reads, in the order of its inputs, and what fills their gaps.
///
/// ```
/// use perceptra_data::{Column, Table};
/// use perceptra_tabular::{Feature, Schema};
///
/// let colour = Feature { name: "colour".into(), categories: vec!["green".into(), "red".into()] };
/// let schema = Schema::new(vec![colour], vec![0.5, 0.5])?;
/// let table = Table::new([Column::from_text("Colour", ["red", "blue"])])?;
/// let (inputs, gaps) = schema.encode(&table)?;
/// assert_eq!((inputs.as_flat(), gaps.unseen), (&[0.0, 1.0, 0.5, 0.5][..], 1));
/// # Ok::<(), perceptra_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Schema<T: Real> {
    features: Vec<Feature>,
    fill: Vec<T>,
}

impl<T: Real> Schema<T> {
    /// A schema of these features. `fill` has a value for each input.
    pub fn new(features: Vec<Feature>, fill: Vec<T>) -> Result<Self> {
        check::not_empty("the features", features.len())?;
        check::size("fill values", features.iter().map(Feature::inputs).sum(), fill.len())?;
        check::finite("fill values", &fill)?;
        Ok(Self { features, fill })
    }

    /// For a model that is fitted without a table: numbers named as a file without a header names
    /// them, filled with these values.
    pub(crate) fn numbered(fill: Vec<T>) -> Result<Self> {
        let feature = |place| Feature { name: format!("column {place}"), categories: Vec::new() };
        Self::new((1..=fill.len()).map(feature).collect(), fill)
    }

    /// The columns.
    pub fn features(&self) -> &[Feature] {
        &self.features
    }

    /// For each input, the value that it has when its cell is missing.
    pub fn fill(&self) -> &[T] {
        &self.fill
    }

    /// The number of inputs.
    pub fn inputs(&self) -> usize {
        self.fill.len()
    }

    /// The inputs for each row of `table`, whose columns are found by name, in any order.
    pub fn encode(&self, table: &Table) -> Result<(Batch<'static, T>, Gaps)> {
        let (inputs, by_feature) = self.encode_by_feature(table)?;
        let missing = by_feature.iter().map(|gaps| gaps.missing).sum();
        let unseen = by_feature.iter().map(|gaps| gaps.unseen).sum();
        Ok((inputs, Gaps { missing, unseen }))
    }

    pub(super) fn encode_by_feature(
        &self,
        table: &Table,
    ) -> Result<(Batch<'static, T>, Vec<Gaps>)> {
        let width = self.inputs();
        check::fits::<T>("the encoded table", &[table.len(), width])?;
        let mut values = self.fill.repeat(table.len());
        let (names, mut first) = (table.lookup(), 0);
        let mut is_taken = vec![false; table.columns().len()];
        let mut all_gaps = Vec::with_capacity(self.features.len());
        for feature in &self.features {
            // `x` must not stand in for both `x` and `X`.
            let found = names.find(&feature.name).filter(|&position| !is_taken[position]);
            let position = found.ok_or_else(|| table.no_column(&feature.name))?;
            is_taken[position] = true;
            let own = first..first + feature.inputs();
            let rows = values.chunks_exact_mut(width).map(|row| &mut row[own.clone()]);
            all_gaps.push(match feature.categories.is_empty() {
                true => write_numbers(table, position, rows)?,
                false => write_one_hot(&table.columns()[position], &feature.categories, rows),
            });
            first = own.end;
        }
        Ok((Batch::from_vec(values, width)?, all_gaps))
    }
}

fn write_numbers<'a, T: Real>(
    table: &Table,
    position: usize,
    rows: impl Iterator<Item = &'a mut [T]>,
) -> Result<Gaps> {
    let mut gaps = Gaps::default();
    for (row, (inputs, &number)) in rows.zip(table.columns()[position].numbers()?).enumerate() {
        match T::of(number) {
            value if value.is_finite() => inputs[0] = value,
            _ if number.is_nan() => gaps.missing += 1,
            _ => return Err(table.not_finite(row, position, number)),
        }
    }
    Ok(gaps)
}

fn write_one_hot<'a, T: Real>(
    column: &Column,
    known: &[String],
    rows: impl Iterator<Item = &'a mut [T]>,
) -> Gaps {
    let known = Lookup::new(known.iter().map(String::as_str), label_key);
    let cells = column.categories();
    let input_of: Vec<_> = cells.labels().iter().map(|label| known.find(label)).collect();
    let mut gaps = Gaps::default();
    for (inputs, class) in rows.zip(cells.classes()) {
        match class.map(|class| input_of[class]) {
            None => gaps.missing += 1,
            Some(None) => gaps.unseen += 1,
            Some(Some(input)) => {
                inputs.fill(T::ZERO);
                inputs[input] = T::ONE;
            }
        }
    }
    gaps
}

/// The settings `names.0`, `names.1`, ...; for a category, `categories.N.0`, `categories.N.1`, ...,
/// where N is its place among the names; and the vector `fill`.
impl<T: Real> Persist for Schema<T> {
    const KIND: &'static str = "schema";

    fn write(&self, record: &mut Record) -> Result<()> {
        put_list(record, "names", self.features.iter().map(|feature| &feature.name));
        for (place, feature) in self.features.iter().enumerate() {
            put_list(record, &format!("categories.{place}"), &feature.categories);
        }
        record.put_vector("fill", &self.fill);
        Ok(())
    }

    fn read(record: &mut Record) -> Result<Self> {
        let mut features = Vec::new();
        for (place, name) in take_list(record, "names")?.into_iter().enumerate() {
            let categories = take_list(record, &format!("categories.{place}"))?;
            features.push(Feature { name, categories });
        }
        Self::new(features, record.take_vector("fill")?)
    }
}
