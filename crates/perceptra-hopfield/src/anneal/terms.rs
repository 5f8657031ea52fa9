//! The weighted pairs of variables that every problem is made of.

use alloc::vec::Vec;

use perceptra_core::{Batch, Error, Real, Record, Result, check};

/// The annealer keeps about 320 bytes for each variable, so this many stay within 4 GiB.
const MAX_VARIABLES: usize = 1 << 23;

/// The sizes of the weights may add up to this, which keeps every sum of them finite.
const MAX_TOTAL: f64 = 1e300;

/// A weight on the variables `(i, j)`.
pub(super) type Term = (usize, usize, f64);

/// At most one term for each `i <= j`, in order, none of them zero.
#[derive(Clone, Debug, PartialEq)]
pub struct Terms {
    pub(super) variables: usize,
    pub(super) list: Vec<Term>,
}

impl Terms {
    /// Adds up the terms on each pair, whichever way round it is given.
    pub(super) fn new(
        variables: usize,
        terms: impl IntoIterator<Item = (usize, usize, impl Into<f64>)>,
    ) -> Result<Self> {
        check::at_least_one("the number of variables", variables)?;
        if variables > MAX_VARIABLES {
            let (requested, limit) = (variables as u64, MAX_VARIABLES as u64);
            return Err(Error::TooLarge {
                what: "the problem",
                requested,
                limit,
                unit: "variables",
            });
        }
        let (mut list, mut total) = (Vec::<Term>::new(), 0.0);
        for (index, (i, j, weight)) in terms.into_iter().enumerate() {
            let (what, value) = ("the weights", weight.into());
            check::index("variable", i.max(j), variables)?;
            check::fits::<Term>("the problem", &[list.len() + 1])?;
            total += value.abs();
            if !value.is_finite() {
                return Err(Error::NotFinite { what, index, value });
            } else if total > MAX_TOTAL {
                let expected = "smaller, so that all sizes add up to at most 1e300";
                return Err(Error::InvalidValue { what, index, value, expected });
            } else if value != 0.0 {
                list.push((i.min(j), i.max(j), value));
            }
        }
        list.sort_by_key(|&(i, j, _)| (i, j));
        list.dedup_by(|later, first| {
            let same_pair = (later.0, later.1) == (first.0, first.1);
            same_pair.then(|| first.2 += later.2).is_some()
        });
        list.retain(|term| term.2 != 0.0);
        Ok(Self { variables, list })
    }

    pub(super) fn write(&self, record: &mut Record) {
        let pairs = self.list.iter().flat_map(|&(i, j, _)| [i as u64, j as u64]).collect();
        let weights: Vec<f64> = self.list.iter().map(|term| term.2).collect();
        record.put("variables", self.variables);
        record.put_tensor::<u64>("pairs", &[self.list.len(), 2], pairs);
        record.put_vector("weights", &weights);
    }

    pub(super) fn read(record: &mut Record) -> Result<Self> {
        let ([count, ends], pairs) = record.take_tensor::<u64, 2>("pairs")?;
        let weights = record.take_vector::<f64>("weights")?;
        check::size("variables in a pair", 2, ends)?;
        check::size("weights", count, weights.len())?;
        let index = |saved: u64| usize::try_from(saved).unwrap_or(usize::MAX);
        let terms =
            pairs.chunks_exact(2).zip(weights).map(|(at, w)| (index(at[0]), index(at[1]), w));
        Self::new(record.take("variables")?, terms)
    }
}

/// Every entry of a square matrix.
pub(super) fn entries<T: Real>(matrix: &Batch<'_, T>) -> Result<impl Iterator<Item = Term>> {
    let side = matrix.width();
    check::size("rows of the square matrix", side, matrix.len())?;
    matrix.check_finite("the matrix")?;
    Ok(matrix.as_flat().iter().enumerate().map(move |(at, x)| (at / side, at % side, x.as_f64())))
}

/// What the annealer needs to know of a problem. Nobody else can name it, which seals
/// [`Problem`](crate::Problem).
pub trait Quadratic: Sync {
    /// The energy for each unit of the problem's value: 1 to minimise it, -1 to maximise it.
    const SENSE: f64;

    /// What a term `(i, j)` multiplies its weight by, indexed by whether `i` and `j` are up. It is
    /// symmetric.
    const PAIR: [[f64; 2]; 2];

    /// The same for a term `(i, i)`.
    const SINGLE: [f64; 2];

    fn terms(&self) -> &Terms;

    /// The problem's value when the variables for which `up` is true are up.
    fn value_with(&self, up: impl Fn(usize) -> bool) -> f64 {
        let side = |variable| usize::from(up(variable));
        let factor =
            |i, j| if i == j { Self::SINGLE[side(i)] } else { Self::PAIR[side(i)][side(j)] };
        self.terms().list.iter().fold(0.0, |sum, &(i, j, weight)| sum + weight * factor(i, j))
    }
}
