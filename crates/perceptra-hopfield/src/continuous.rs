//! The continuous network, `a(t+1) = satlins(W a(t) + b)`.

use alloc::vec::Vec;

use perceptra_core::grid::Grid;
use perceptra_core::nalgebra::{DMatrix, DVector};
use perceptra_core::{
    Batch, Error, IntoBatch, Persist, Real, Record, Result, Settled, StopReason, check, settle,
};

use crate::recall::start_trace;
use crate::span::{Span, add_outer_products};
use crate::vectors::{add_combination, dot};

/// The share of the state that a designed network feeds straight back.
const FEEDBACK: f64 = 0.2;

/// The continuous Hopfield network: `a(0) = p`, `a(t+1) = satlins(W a(t) + b)`, where `satlins`
/// limits each value to `[-1, 1]`.
///
/// ```
/// use perceptra_hopfield::ContinuousHopfield;
///
/// let weights = [[0.2, 0.0, 0.0], [0.0, 1.2, 0.0], [0.0, 0.0, 0.2]];
/// let network = ContinuousHopfield::from_rows(&weights, &[0.9, 0.0, -0.9])?;
/// let elliptical_orange = [-1.0, -1.0, -1.0];
/// assert_eq!(network.recall(&elliptical_orange)?.state, [1.0, -1.0, -1.0]);
/// # Ok::<(), perceptra_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[doc(alias = "satlins", alias = "newhop")]
pub struct ContinuousHopfield<T: Real> {
    weights: DMatrix<T>,
    bias: DVector<T>,
    max_steps: usize,
}

/// Where a [`ContinuousHopfield`] network came to rest.
///
/// ```
/// use perceptra_core::StopReason;
/// use perceptra_hopfield::ContinuousHopfield;
///
/// let contrary = ContinuousHopfield::from_rows(&[[-1.0]], &[0.0])?;
/// assert_eq!(contrary.recall(&[1.0])?.stop, StopReason::Cycle { period: 2 });
/// # Ok::<(), perceptra_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ContinuousRecall<T> {
    /// The last state.
    pub state: Vec<T>,
    /// Steps that changed the state.
    pub steps: usize,
    /// Why the network stopped.
    pub stop: StopReason,
}

impl<T: Real> ContinuousHopfield<T> {
    /// A network with these weights, a row for each neuron, and this bias.
    pub fn new(weights: DMatrix<T>, bias: DVector<T>) -> Result<Self> {
        check::not_empty("the weights", weights.len())?;
        check::size("columns of the square weights", weights.nrows(), weights.ncols())?;
        check::size("biases", weights.nrows(), bias.len())?;
        check::finite("the weights", weights.as_slice())?;
        check::finite("the bias", bias.as_slice())?;
        Ok(Self { weights, bias, max_steps: 10_000 })
    }

    /// [`new`](Self::new), from a list of each neuron's weights.
    pub fn from_rows<'a>(weights: impl IntoBatch<'a, T>, bias: &[T]) -> Result<Self> {
        let rows = weights.into_batch()?;
        let weights = DMatrix::from_row_slice(rows.len(), rows.width(), rows.as_flat());
        Self::new(weights, DVector::from_column_slice(bias))
    }

    /// Designs a network in which each of these patterns of -1 and 1 is an attractor.
    ///
    /// `W a + b` is `0.2 a` plus the point nearest to `a` on the smallest flat through the
    /// patterns. That pulls the state onto the flat, and along it outwards to a corner. The net
    /// input at a pattern `p` is `1.2 p`, so it is stable however many there are; other corners
    /// may be stable too.
    pub fn from_patterns<'a>(patterns: impl IntoBatch<'a, T>) -> Result<Self> {
        let patterns = patterns.into_batch()?;
        let (values, neurons) = (patterns.as_flat(), patterns.width());
        patterns.check("the patterns", neurons)?;
        if let Some(index) = values.iter().position(|value| value.abs() != T::ONE) {
            let (value, expected) = (values[index].as_f64(), "-1 or 1; for 0 and 1, pass 2x - 1");
            return Err(Error::InvalidValue { what: "the patterns", index, value, expected });
        }
        let mut projector = Grid::zeros("the weights", neurons, neurons)?;
        let mut origin: Vec<f64> = patterns[0].iter().map(|value| value.as_f64()).collect();
        let from_origin = |pattern: &[T]| {
            pattern.iter().zip(&origin).map(|(value, start)| value.as_f64() - start).collect()
        };
        let mut flat = Span::new(neurons);
        add_outer_products(&mut projector, &flat.extend::<T>(patterns.iter().map(from_origin)));
        flat.remove_from(&mut origin);

        let mut weights = DMatrix::from_vec(neurons, neurons, projector.view().to_vec());
        (0..neurons).for_each(|neuron| weights[(neuron, neuron)] += T::of(FEEDBACK));
        Self::new(weights, DVector::from_iterator(neurons, origin.into_iter().map(T::of)))
    }

    /// The same network, giving up after this many steps, up to 2³⁰, instead of 10,000.
    pub fn with_max_steps(self, max_steps: usize) -> Result<Self> {
        check::budget("max_steps", max_steps)?;
        Ok(Self { max_steps, ..self })
    }

    /// The number of neurons.
    pub fn inputs(&self) -> usize {
        self.bias.len()
    }

    /// `W`, with a row for each neuron.
    pub fn weights(&self) -> &DMatrix<T> {
        &self.weights
    }

    /// `b`.
    pub fn bias(&self) -> &DVector<T> {
        &self.bias
    }

    /// The state one step after `state`.
    pub fn forward(&self, state: &[T]) -> Result<Vec<T>> {
        let mut next = self.net_input(state)?;
        next.iter_mut().for_each(|value| *value = value.clamp(-T::ONE, T::ONE));
        Ok(next)
    }

    /// Runs the network from `probe` until it rests, cycles or runs out of steps.
    #[doc(alias = "predict")]
    pub fn recall(&self, probe: &[T]) -> Result<ContinuousRecall<T>> {
        self.run(probe, |_| ())
    }

    /// Every state that [`recall`](Self::recall) passes through, from the probe to the last.
    #[doc(alias = "trajectory")]
    pub fn trace(&self, probe: &[T]) -> Result<Batch<'static, T>> {
        let mut states = start_trace(probe, self.recall(probe)?.steps)?;
        self.run(probe, |state| states.extend_from_slice(state))?;
        Batch::from_vec(states, self.inputs())
    }

    /// `½ aᵀ(I - W)a - bᵀa`. Within `[-1, 1]` no step raises it, if `W` is symmetric with no
    /// eigenvalue below -1, as in a designed network.
    pub fn energy(&self, state: &[T]) -> Result<f64> {
        let net = self.net_input(state)?;
        let energy = dot(state, state) - dot(state, &net) - dot(state, self.bias.as_slice());
        check::finite("the energy", &[energy])?;
        Ok(energy.as_f64() / 2.0)
    }

    fn net_input(&self, state: &[T]) -> Result<Vec<T>> {
        check::size("values in the state", self.inputs(), state.len())?;
        check::finite("the state", state)?;
        let mut net = self.bias.as_slice().to_vec();
        add_combination(&mut net, state, self.weights.as_slice());
        check::finite("the net input", &net)?;
        Ok(net)
    }

    fn run(&self, probe: &[T], mut visit: impl FnMut(&[T])) -> Result<ContinuousRecall<T>> {
        let (mut state, mut outcome) = (probe.to_vec(), Ok(()));
        let Settled { stop, steps } = settle(&mut state, self.max_steps, |state| {
            let mut moved = false;
            outcome = self.forward(state).map(|next| {
                if !(0..next.len()).all(|neuron| self.rests(neuron, state, next[neuron])) {
                    visit(&next);
                    (*state, moved) = (next, true);
                }
            });
            moved
        });
        outcome.map(|()| ContinuousRecall { state, steps, stop })
    }

    /// Whether a neuron has died away, or moves by no more than the rounding in its net input. A
    /// fixed tolerance would stop a tiny value that is growing towards a pattern.
    fn rests(&self, neuron: usize, state: &[T], next: T) -> bool {
        let (now, change) = (state[neuron], (next - state[neuron]).abs());
        if change == T::ZERO || (next.abs() < now.abs() && now.abs() < T::EPSILON) {
            return true;
        }
        let term = |input: usize| (self.weights[(neuron, input)] * state[input]).abs();
        let size = || (0..state.len()).map(term).fold(self.bias[neuron].abs(), |sum, x| sum + x);
        next.abs() < T::ONE && change < T::EPSILON.sqrt() && change <= T::EPSILON * size()
    }
}

/// The tensors `weight` (a row for each neuron) and `bias`, and the setting `max_steps`.
impl<T: Real> Persist for ContinuousHopfield<T> {
    const KIND: &'static str = "continuous-hopfield";

    fn write(&self, record: &mut Record) -> Result<()> {
        record.put_matrix("weight", &self.weights);
        record.put_vector("bias", self.bias.as_slice());
        record.put("max_steps", self.max_steps);
        Ok(())
    }

    fn read(record: &mut Record) -> Result<Self> {
        Self::new(record.take_matrix("weight")?, DVector::from_vec(record.take_vector("bias")?))?
            .with_max_steps(record.take("max_steps")?)
    }
}
