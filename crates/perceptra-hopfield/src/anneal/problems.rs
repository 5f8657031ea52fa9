//! The three forms of a quadratic problem over two-valued variables.

use perceptra_core::{Error, IntoBatch, Persist, Real, Record, Result, check};

use super::terms::{Quadratic, Terms, entries};

/// What an [`Annealer`](crate::Annealer) solves: an [`Ising`], a [`Qubo`] or a [`MaxCut`].
///
/// Each holds its weights as `f64`, in memory proportional to those that are not zero, and has at
/// most 2²³ variables.
///
/// ```
/// use perceptra_hopfield::{MaxCut, Problem};
///
/// let path = MaxCut::from_edges(3, [(0, 1, 2), (1, 2, 5)])?;
/// assert_eq!((path.variables(), path.value(&[true, true, false])?), (3, 5.0));
/// # Ok::<(), perceptra_core::Error>(())
/// ```
pub trait Problem: Quadratic {
    /// One variable of a solution.
    type Variable: Copy + PartialEq + Into<f64> + Send;

    /// The two values that a variable can take, the lower first.
    const VALUES: [Self::Variable; 2];

    /// The number of variables.
    fn variables(&self) -> usize {
        self.terms().variables
    }

    /// The energy of `state`, or the weight of its cut.
    #[doc(alias = "energy", alias = "cut")]
    fn value(&self, state: &[Self::Variable]) -> Result<f64> {
        check::size("variables in the state", self.variables(), state.len())?;
        if let Some(index) = state.iter().position(|value| !Self::VALUES.contains(value)) {
            let (value, expected) = (state[index].into(), "-1 or 1");
            return Err(Error::InvalidValue { what: "the spins", index, value, expected });
        }
        Ok(self.value_with(|variable| state[variable] == Self::VALUES[1]))
    }
}

/// Minimise `Σ Jᵢⱼ sᵢ sⱼ + Σ hᵢ sᵢ` over spins of -1 and 1. A positive coupling favours opposite
/// spins.
///
/// ```
/// use perceptra_hopfield::{Annealer, Ising};
///
/// let pair = Ising::from_couplings(&[0.5, 0.0], [(0, 1, 2.0)])?;
/// let solution = Annealer::new().solve(&pair)?;
/// assert_eq!((solution.state, solution.value), (vec![-1, 1], -2.5));
/// # Ok::<(), perceptra_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[doc(alias = "spin glass")]
pub struct Ising(Terms);

impl Ising {
    /// A problem with a field `hᵢ` for each spin. Each `(i, j, J)` adds `J sᵢ sⱼ` to the energy,
    /// and must join two different spins.
    pub fn from_couplings<T: Real>(
        fields: &[T],
        couplings: impl IntoIterator<Item = (usize, usize, impl Into<f64>)>,
    ) -> Result<Self> {
        check::finite("the fields", fields)?;
        let mut self_coupled = None;
        let couplings = couplings.into_iter().map(|(i, j, weight)| {
            let weight: f64 = weight.into();
            self_coupled = self_coupled.or((i == j && weight != 0.0).then_some(i));
            (i, j, weight)
        });
        let singles = fields.iter().enumerate().map(|(i, field)| (i, i, field.as_f64()));
        let terms = Terms::new(fields.len(), couplings.chain(singles))?;
        self_coupled.map_or(Ok(Self(terms)), |spin| {
            Err(Error::invalid(alloc::format!(
                "spin {spin} is coupled to itself; did you mean a field?"
            )))
        })
    }

    /// The energy `sᵀJs + hᵀs`, for a square `J` with a zero diagonal. Both `Jᵢⱼ` and `Jⱼᵢ` count.
    pub fn from_matrix<'a, T: Real>(
        fields: &[T],
        couplings: impl IntoBatch<'a, T>,
    ) -> Result<Self> {
        let couplings = couplings.into_batch()?;
        check::size("fields", couplings.width(), fields.len())?;
        Self::from_couplings(fields, entries(&couplings)?)
    }
}

/// Minimise `xᵀQx` over variables of 0 and 1.
///
/// ```
/// use perceptra_hopfield::{Annealer, Qubo};
///
/// // Either item is worth having, but not both.
/// let choice = Qubo::from_matrix(&[[-2.0, 4.0], [0.0, -3.0]])?;
/// assert_eq!(Annealer::new().solve(&choice)?.state, [false, true]);
/// # Ok::<(), perceptra_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[doc(alias = "binary quadratic")]
pub struct Qubo(Terms);

impl Qubo {
    /// Each `(i, j, q)` adds `q xᵢ xⱼ` to the energy, which is `q xᵢ` if `i` is `j`.
    pub fn from_entries(
        variables: usize,
        entries: impl IntoIterator<Item = (usize, usize, impl Into<f64>)>,
    ) -> Result<Self> {
        Terms::new(variables, entries).map(Self)
    }

    /// The energy of a square `Q`. Both `Qᵢⱼ` and `Qⱼᵢ` count.
    pub fn from_matrix<'a, T: Real>(matrix: impl IntoBatch<'a, T>) -> Result<Self> {
        let matrix = matrix.into_batch()?;
        Self::from_entries(matrix.width(), entries(&matrix)?)
    }
}

/// Split a graph's nodes in two, so that the edges between the sides weigh as much as possible.
///
/// ```
/// use perceptra_hopfield::{Annealer, MaxCut};
///
/// let pentagon = MaxCut::from_edges(5, (0..5).map(|node| (node, (node + 1) % 5, 1)))?;
/// assert_eq!(Annealer::new().solve(&pentagon)?.value, 4.0);
/// # Ok::<(), perceptra_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct MaxCut(Terms);

impl MaxCut {
    /// A graph with an edge for each `(i, j, weight)`. Weights may be negative; those of repeated
    /// edges add up.
    pub fn from_edges(
        nodes: usize,
        edges: impl IntoIterator<Item = (usize, usize, impl Into<f64>)>,
    ) -> Result<Self> {
        Terms::new(nodes, edges).map(Self)
    }
}

macro_rules! problem {
    (
        $Name:ident, $kind:literal, $Variable:ty = $values:expr,
        sense $sense:expr, pair $pair:expr, single $single:expr
    ) => {
        impl Problem for $Name {
            type Variable = $Variable;
            const VALUES: [$Variable; 2] = $values;
        }

        impl Quadratic for $Name {
            const SENSE: f64 = $sense;
            const PAIR: [[f64; 2]; 2] = $pair;
            const SINGLE: [f64; 2] = $single;

            fn terms(&self) -> &Terms {
                &self.0
            }
        }

        /// The setting `variables`, the tensor `pairs` (a row of two indices for each term, equal
        /// for a term in one variable) and the tensor `weights`.
        impl Persist for $Name {
            const KIND: &'static str = $kind;

            fn write(&self, record: &mut Record) -> Result<()> {
                self.0.write(record);
                Ok(())
            }

            fn read(record: &mut Record) -> Result<Self> {
                Terms::read(record).map(Self)
            }
        }
    };
}

problem! {
    Ising, "ising", i8 = [-1, 1],
    sense 1.0, pair [[1.0, -1.0], [-1.0, 1.0]], single [-1.0, 1.0]
}
problem! {
    Qubo, "qubo", bool = [false, true],
    sense 1.0, pair [[0.0, 0.0], [0.0, 1.0]], single [0.0, 1.0]
}
problem! {
    MaxCut, "max-cut", bool = [false, true],
    sense -1.0, pair [[0.0, 1.0], [1.0, 0.0]], single [0.0, 0.0]
}
