//! One step of the least-mean-squares rule.

use alloc::format;
use alloc::string::String;

use perceptra_core::nalgebra::ComplexField;
use perceptra_core::simd::{self, prelude::*};
use perceptra_core::{Error, Real, Record, Result, check, kernel};

use crate::LinearModel;

/// The default `ε`, as a share of the recent mean of `|p|²`.
const FLOOR_SHARE: f64 = 0.01;

/// How many steps count as recent.
const HORIZON: u64 = 100_000;

/// One step counts for at most this many times the recent mean of `|p|²`. Otherwise one wild
/// reading would raise `ε` so far that learning stopped.
const WILDEST: f64 = 100.0;

/// How an [`Adaline`](crate::Adaline) turns an error `e = t - a` into a change of weights. A bias
/// is a weight whose input is always 1.
///
/// ```
/// use perceptra_perceptron::{Adaline, LmsRule};
///
/// let mut net = Adaline::<f64>::builder().rule(LmsRule::Plain).rate(0.5).build(1, 1)?;
/// net.step(&[2.0], &[1.0])?;
/// assert_eq!((net.weights()[0], net.bias()[0]), (1.0, 0.5));
/// # Ok::<(), perceptra_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LmsRule {
    /// `W += rate e pᵀ`. It diverges if the rate is too high for the size of the inputs.
    #[doc(alias("Widrow-Hoff", "delta rule"))]
    Plain,
    /// `W += rate e pᵀ / (ε + |p|²)`, which is stable at any rate below 2.
    #[doc(alias = "NLMS")]
    Normalized,
}

/// The rule's settings, and what it has seen of the inputs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Lms {
    pub(crate) rule: LmsRule,
    pub(crate) rate: f64,
    pub(crate) epsilon: Option<f64>,
    pub(crate) learns_bias: bool,
    pub(crate) steps: u64,
    mean_energy: f64,
}

impl Lms {
    pub(crate) const DEFAULT: Self = Self {
        rule: LmsRule::Normalized,
        rate: 0.05,
        epsilon: None,
        learns_bias: true,
        steps: 0,
        mean_energy: 0.0,
    };

    pub(crate) fn check(self) -> Result<Self> {
        check::positive("rate", self.rate)?;
        let stable = self.rule == LmsRule::Plain || self.rate < 2.0;
        check::setting("rate", self.rate, stable, "below 2 for normalised LMS")?;
        check::not_negative("epsilon", self.epsilon.unwrap_or(0.0))?;
        check::not_negative("the mean energy", self.mean_energy)?;
        Ok(self)
    }

    /// Whether no setting refers to the inputs' units or origin.
    pub(crate) fn suits_any_units(&self) -> bool {
        self.rule == LmsRule::Normalized && self.epsilon.is_none() && self.learns_bias
    }

    pub(crate) fn diverged(&self) -> Error {
        Error::Diverged { what: "LMS", step: self.steps as usize }
    }

    /// Writes each neuron's error and corrects it. Returns `false`, with the layer unchanged, if
    /// anything is not finite or might not stay so.
    #[inline(always)]
    fn step<S: Simd, T: Real>(
        &mut self,
        simd: S,
        layer: &mut LinearModel<T>,
        input: &[T],
        target: &[T],
        errors: &mut [T],
    ) -> bool {
        let energy = simd::dot(simd, input, input).as_f64() + f64::from(self.learns_bias);
        let steps = self.steps.saturating_add(1);
        // Silence has nothing to teach, of the weights or of the signal's level.
        let silent = energy <= T::MIN_POSITIVE.as_f64();
        let share = if silent { 0.0 } else { 1.0 / steps.min(HORIZON) as f64 };
        let most = if self.mean_energy > 0.0 { WILDEST * self.mean_energy } else { f64::MAX };
        let mean_energy = self.mean_energy + share * (energy.min(most) - self.mean_energy);
        let divisor = match self.rule {
            LmsRule::Plain => 1.0,
            LmsRule::Normalized => energy + self.epsilon.unwrap_or(FLOOR_SHARE * mean_energy),
        };
        let gain = if silent { 0.0 } else { self.rate / divisor };

        // A change below half the spacing of the largest floats cannot make a weight overflow.
        let limit = T::MAX.as_f64() * T::EPSILON.as_f64() / 8.0;
        let (mut safe, length) = (energy.is_finite(), ComplexField::sqrt(energy));
        for neuron in 0..errors.len() {
            errors[neuron] = target[neuron] - layer.net_input(simd, neuron, input);
            let scale = gain * errors[neuron].as_f64();
            safe &= T::of(scale).is_finite() & (scale.abs() * length < limit);
        }
        if !safe {
            return false;
        }
        for neuron in 0..errors.len() {
            let scale = T::of(gain * errors[neuron].as_f64());
            simd::add_scaled(simd, layer.weights.row_mut(neuron), scale, input);
            if self.learns_bias {
                layer.bias[neuron] += scale;
            }
        }
        (self.steps, self.mean_energy) = (steps, mean_energy);
        true
    }

    pub(crate) fn write(&self, record: &mut Record) {
        record.put("rule", if self.rule == LmsRule::Plain { "lms" } else { "nlms" });
        record.put("rate", self.rate);
        if let Some(epsilon) = self.epsilon {
            record.put("epsilon", epsilon);
        }
        record.put("learns_bias", self.learns_bias);
        record.put("steps", self.steps);
        record.put("mean_energy", self.mean_energy);
    }

    pub(crate) fn read(record: &mut Record) -> Result<Self> {
        let rule = match record.take::<String>("rule")?.as_str() {
            "lms" => LmsRule::Plain,
            "nlms" => LmsRule::Normalized,
            other => return Err(Error::format(format!("there is no rule called {other:?}"))),
        };
        let lms = Self {
            rule,
            rate: record.take("rate")?,
            epsilon: record.take_optional("epsilon")?,
            learns_bias: record.take("learns_bias")?,
            steps: record.take("steps")?,
            mean_energy: record.take("mean_energy")?,
        };
        lms.check()
    }
}

kernel! {
    /// [`Lms::step`], for slices of the right lengths.
    pub(crate) fn lms_step<T>(
        lms: &mut Lms,
        layer: &mut LinearModel<T>,
        input: &[T],
        target: &[T],
        errors: &mut [T],
    ) -> bool = |simd| lms.step(simd, layer, input, target, errors)
}
