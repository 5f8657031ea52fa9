//! The recurrent layer in which neurons inhibit each other until only the strongest is left.

use alloc::vec;
use alloc::vec::Vec;

use perceptra_core::{Batch, Persist, Real, Record, Result, StopReason, check};

/// The winner-take-all layer: `aᵢ(t+1) = relu(aᵢ(t) - ε Σ aⱼ(t))`, summed over the other neurons.
///
/// It runs until the largest input is the only one left, or until all that are left are tied.
/// Inputs below zero start silent. If none is above zero, all are first raised by the same amount,
/// so that there is still a winner.
///
/// ```
/// use perceptra_hamming::Maxnet;
///
/// let outcome = Maxnet::new(2)?.run(&[6.0, 2.0])?;
/// assert_eq!((outcome.winner, outcome.steps), (0, 1));
/// assert_eq!(outcome.outputs, [5.0, 0.0]);
/// # Ok::<(), perceptra_core::Error>(())
/// ```
#[doc(alias("MAXNET", "winner-take-all", "compet"))]
#[derive(Clone, Debug, PartialEq)]
pub struct Maxnet {
    neurons: usize,
    inhibition: f64,
    max_steps: usize,
}

/// The settings of a [`Maxnet`].
///
/// ```
/// use perceptra_hamming::Maxnet;
///
/// assert!(Maxnet::builder(5).inhibition(0.2).build().is_ok());
/// assert!(Maxnet::builder(5).inhibition(0.25).build().is_err());
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct MaxnetBuilder(Maxnet);

/// How a competition ended.
///
/// ```
/// use perceptra_hamming::Maxnet;
///
/// let outcome = Maxnet::new(3)?.run(&[1.0, 4.0, 4.0])?;
/// assert_eq!((outcome.winner, outcome.tied_with), (1, vec![2]));
/// # Ok::<(), perceptra_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Competition<T> {
    /// The neuron with the largest output; in a tie, the first of them.
    pub winner: usize,
    /// The later neurons that are exactly as strong. Empty if the winner stands alone.
    pub tied_with: Vec<usize>,
    /// The last output of every neuron.
    pub outputs: Vec<T>,
    /// How many times the layer was applied.
    pub steps: usize,
    /// `Converged` once every loser is silent, or `BudgetSpent`. The winner is right either way.
    pub stop: StopReason,
}

impl MaxnetBuilder {
    /// How strongly each neuron inhibits the others: ε, above 0 and below `1 / (neurons - 1)`.
    /// The default is `1 / neurons`.
    pub fn inhibition(self, inhibition: f64) -> Self {
        Self(Maxnet { inhibition, ..self.0 })
    }

    /// The most steps to take, up to 2³⁰. The default, `100_000 + 64 * neurons`, separates inputs
    /// that differ in the last bit of an `f64` under the default inhibition.
    pub fn max_steps(self, max_steps: usize) -> Self {
        Self(Maxnet { max_steps, ..self.0 })
    }

    /// The layer, if the settings are valid.
    pub fn build(self) -> Result<Maxnet> {
        let Maxnet { neurons, inhibition, max_steps } = self.0;
        check::at_least_one("the number of neurons", neurons)?;
        check::fits::<Rival>("a MAXNET", &[neurons])?;
        // Any more, and equal neurons would all silence each other in one step.
        let valid = inhibition > 0.0 && inhibition < 1.0 / (neurons - 1) as f64;
        check::setting("inhibition", inhibition, valid, "above 0 and below 1 / (neurons - 1)")?;
        check::budget("max_steps", max_steps)?;
        Ok(self.0)
    }
}

impl Maxnet {
    /// A layer of this many neurons, with the default settings.
    pub fn new(neurons: usize) -> Result<Self> {
        Self::builder(neurons).build()
    }

    /// Starts a layer of this many neurons.
    pub fn builder(neurons: usize) -> MaxnetBuilder {
        let max_steps = neurons.saturating_mul(64).saturating_add(100_000);
        let max_steps = max_steps.min(check::MAX_STEPS);
        MaxnetBuilder(Self { neurons, inhibition: 1.0 / neurons as f64, max_steps })
    }

    /// The number of neurons, each with one input.
    pub fn inputs(&self) -> usize {
        self.neurons
    }

    /// How strongly each neuron inhibits the others.
    pub fn inhibition(&self) -> f64 {
        self.inhibition
    }

    /// Lets the inputs compete.
    pub fn run<T: Real>(&self, inputs: &[T]) -> Result<Competition<T>> {
        self.run_biased(inputs, 0.0)
    }

    /// The outputs at every step of [`run`](Self::run), from `a(0)` to the last.
    #[doc(alias = "trajectory")]
    pub fn trace<T: Real>(&self, inputs: &[T]) -> Result<Batch<'static, T>> {
        self.trace_biased(inputs, 0.0)
    }

    /// [`run`](Self::run) on `inputs + bias`, a sum that might round small differences away.
    pub(crate) fn run_biased<T: Real>(&self, inputs: &[T], bias: f64) -> Result<Competition<T>> {
        let mut field = self.start(inputs, bias)?;
        let mut steps = 0;
        while steps < self.max_steps && !field.is_decided() {
            field.inhibit(self.inhibition);
            steps += 1;
        }
        let mut outputs = vec![T::ZERO; self.neurons];
        field.write_outputs(&mut outputs);
        let stop = if field.is_decided() { StopReason::Converged } else { StopReason::BudgetSpent };
        let mut tied_with = field.leaders;
        Ok(Competition { winner: tied_with.remove(0), tied_with, outputs, steps, stop })
    }

    pub(crate) fn trace_biased<T: Real>(
        &self,
        inputs: &[T],
        bias: f64,
    ) -> Result<Batch<'static, T>> {
        let states = self.run_biased(inputs, bias)?.steps + 1;
        let mut values = vec![T::ZERO; check::fits::<T>("the trace", &[states, self.neurons])?];
        let mut field = self.start(inputs, bias)?;
        for outputs in values.chunks_exact_mut(self.neurons) {
            field.write_outputs(outputs);
            field.inhibit(self.inhibition);
        }
        Batch::from_vec(values, self.neurons)
    }

    fn start<T: Real>(&self, inputs: &[T], bias: f64) -> Result<Field> {
        check::size("inputs of the MAXNET", self.neurons, inputs.len())?;
        check::finite("the inputs of the MAXNET", inputs)?;
        Ok(Field::new(inputs, bias))
    }
}

/// The neurons that are still active.
///
/// Each is kept as its gap to the lead, not as its output. The rule is the same, but rounding can
/// then neither close a gap nor silence the leader, and a step costs nothing for silent neurons.
struct Field {
    /// The output of the leaders.
    lead: f64,
    leaders: Vec<usize>,
    rivals: Vec<Rival>,
}

struct Rival {
    neuron: usize,
    gap: f64,
}

impl Field {
    fn new<T: Real>(inputs: &[T], bias: f64) -> Self {
        let inputs = inputs.iter().map(|input| input.as_f64());
        let highest = inputs.clone().fold(f64::MIN, f64::max);
        let lowest = inputs.clone().fold(f64::MAX, f64::min);
        let lead = match highest + bias {
            lead if lead > 0.0 => lead,
            _ if highest > lowest => highest - lowest,
            _ => 1.0,
        };
        let mut field = Self { lead, leaders: Vec::new(), rivals: Vec::new() };
        for (neuron, gap) in inputs.map(|input| highest - input).enumerate() {
            if gap == 0.0 {
                field.leaders.push(neuron);
            } else if gap < lead {
                field.rivals.push(Rival { neuron, gap });
            }
        }
        field
    }

    fn is_decided(&self) -> bool {
        self.rivals.is_empty()
    }

    /// One step. A rival is inhibited by `ε · gap` more than a leader is, so its gap widens.
    fn inhibit(&mut self, inhibition: f64) {
        let others = self.leaders.len() + self.rivals.len() - 1;
        self.lead *= (1.0 - inhibition * others as f64).max(f64::EPSILON);
        for Rival { gap, .. } in &mut self.rivals {
            self.lead += inhibition * *gap;
            *gap += inhibition * *gap;
        }
        self.rivals.retain(|rival| rival.gap < self.lead);
    }

    /// Leaves the outputs of silent neurons as they are.
    fn write_outputs<T: Real>(&self, outputs: &mut [T]) {
        for &leader in &self.leaders {
            outputs[leader] = T::of(self.lead);
        }
        for rival in &self.rivals {
            outputs[rival.neuron] = T::of(self.lead - rival.gap);
        }
    }
}

/// Settings `neurons`, `inhibition` and `max_steps`.
impl Persist for Maxnet {
    const KIND: &str = "maxnet";

    fn write(&self, record: &mut Record) -> Result<()> {
        record.put("neurons", self.neurons);
        record.put("inhibition", self.inhibition);
        record.put("max_steps", self.max_steps);
        Ok(())
    }

    fn read(record: &mut Record) -> Result<Self> {
        Self::builder(record.take("neurons")?)
            .inhibition(record.take("inhibition")?)
            .max_steps(record.take("max_steps")?)
            .build()
    }
}
