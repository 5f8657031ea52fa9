//! From a table to the rows and inputs that a model trains on.

mod role;
mod schema;
mod spread;
mod wording;

use alloc::borrow::Cow;
use alloc::string::String;
use alloc::vec::Vec;
use alloc::{format, vec};

use perceptra_core::{Batch, Error, Real, Result, check};
use perceptra_data::Table;
use perceptra_data::spelling::excerpt;
pub use role::ColumnRole;
pub use schema::{Feature, Gaps, Schema};
pub(crate) use spread::check_resolution;
pub(crate) use spread::fences_against_extremes;

/// What a fit did with one column.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ColumnReport {
    /// The column's name in the table.
    pub name: String,
    /// Whether and how it was used.
    pub role: ColumnRole,
    /// Its cells that were filled in, in the rows trained on.
    pub gaps: Gaps,
    /// Whether a few extreme numbers, such as 999999 for "unknown", dwarf the others. The
    /// fit then tries clamping them.
    pub has_extremes: bool,
}

/// The inputs to train on, and where they came from.
pub(crate) struct Samples<'a, T: Real> {
    pub(crate) inputs: Batch<'a, T>,
    pub(crate) schema: Schema<T>,
    /// Where each sample was in the caller's data.
    pub(crate) rows: Vec<usize>,
    pub(crate) rows_left_out: usize,
    pub(crate) columns: Vec<ColumnReport>,
}

impl<'a, T: Real> Samples<'a, T> {
    pub(crate) fn of_batch(inputs: Batch<'a, T>) -> Result<Self> {
        inputs.check("the inputs", inputs.width())?;
        let (means, _) = inputs.mean_and_deviation()?;
        let schema = Schema::numbered(means.into_iter().map(T::of).collect())?;
        let rows = (0..inputs.len()).collect();
        Ok(Self { inputs, schema, rows, rows_left_out: 0, columns: Vec::new() })
    }

    /// The rows that have every target: encoded, and as a table.
    pub(crate) fn of_table<'t>(
        table: &'t Table,
        targets: &[&str],
        given_roles: &[(String, ColumnRole)],
    ) -> Result<(Self, Cow<'t, Table>)> {
        let all_rows = table.len();
        check::not_empty("the list of targets", targets.len())?;
        let targets = table.positions(targets)?;
        let given = given_roles_by_position(table, &targets, given_roles)?;
        let (table, rows) = rows_with_targets(table, &targets)?;

        let is_alone = given.iter().filter(|role| role.is_none()).count() == 1;
        let (mut columns, mut features, mut fill) = (Vec::new(), Vec::new(), Vec::new());
        for (column, given) in table.columns().iter().zip(given) {
            let is_empty = || (0..table.len()).all(|row| column.is_missing(row));
            let role = match given {
                Some(ColumnRole::Category) if is_empty() => ColumnRole::Empty,
                Some(role) => role,
                None => ColumnRole::suggested(column, is_alone)?,
            };
            let has_extremes = role == ColumnRole::Number
                && fences_against_extremes(column.numbers()?.iter().copied()).is_some();
            let (name, gaps) = (column.name().into(), Gaps::default());
            columns.push(ColumnReport { name, role, gaps, has_extremes });
            let (feature, own_fill) = match role {
                ColumnRole::Number => check_resolution::<T>(column).and(Feature::number(column))?,
                ColumnRole::Category => Feature::category(column),
                _ => continue,
            };
            features.push(feature);
            // A number that overflows is reported below, with its line.
            fill.extend(own_fill.into_iter().map(|value| T::of(value).clamp(-T::MAX, T::MAX)));
        }
        if features.is_empty() {
            let role = |it: &ColumnReport| format!("`{}`: {}", excerpt(&it.name), it.role);
            let roles = columns.iter().take(20).map(role).collect::<Vec<_>>().join(", ");
            return Err(Error::invalid(format!("no column is left to learn from; {roles}")));
        }

        let schema = Schema::new(features, fill)?;
        let (inputs, gaps) = schema.encode_by_feature(&table)?;
        let is_used = |role| matches!(role, ColumnRole::Number | ColumnRole::Category);
        let used = columns.iter_mut().filter(|column| is_used(column.role));
        used.zip(gaps).for_each(|(column, gaps)| column.gaps = gaps);
        let rows_left_out = all_rows - rows.len();
        Ok((Self { inputs, schema, rows, rows_left_out, columns }, table))
    }
}

fn given_roles_by_position(
    table: &Table,
    targets: &[usize],
    roles: &[(String, ColumnRole)],
) -> Result<Vec<Option<ColumnRole>>> {
    let mut given = vec![None; table.columns().len()];
    let names: Vec<&String> = roles.iter().map(|(name, _)| name).collect();
    for (position, &(_, role)) in table.positions(&names)?.into_iter().zip(roles) {
        if (role == ColumnRole::Target) != targets.contains(&position) {
            let name = excerpt(table.columns()[position].name());
            let is = if role == ColumnRole::Target { "is not" } else { "is" };
            return Err(Error::invalid(format!("`{name}` {is} a target, so cannot be: {role}")));
        }
        given[position] = Some(role);
    }
    targets.iter().for_each(|&position| given[position] = Some(ColumnRole::Target));
    Ok(given)
}

/// Where a model's target is. Unlike a name that a user gives, it never means a position.
pub(crate) fn position_of_target(table: &Table, name: &str) -> Result<usize> {
    table.lookup().find(name).ok_or_else(|| table.no_column(name))
}

/// The rows in which none of these columns is missing, and where each was.
pub(crate) fn rows_with_targets<'a>(
    table: &'a Table,
    targets: &[usize],
) -> Result<(Cow<'a, Table>, Vec<usize>)> {
    let is_whole = |&row: &usize| targets.iter().all(|&at| !table.columns()[at].is_missing(row));
    let rows: Vec<usize> = (0..table.len()).filter(is_whole).collect();
    match rows.len() {
        0 => Err(Error::invalid("no row has a value for the target")),
        count if count == table.len() => Ok((Cow::Borrowed(table), rows)),
        _ => Ok((Cow::Owned(table.select(&rows)?), rows)),
    }
}
