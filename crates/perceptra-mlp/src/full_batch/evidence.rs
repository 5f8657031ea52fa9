//! Bayesian regularisation: MacKay's way to let the training data choose the weight penalty.

use perceptra_core::Real;
use perceptra_core::grid::View;

use super::cholesky::Cholesky;

/// What Bayesian regularisation has inferred; from
/// [`LevenbergMarquardt::evidence`](crate::LevenbergMarquardt::evidence).
///
/// ```
/// use perceptra_mlp::prelude::*;
///
/// // A straight line needs few of this network's 25 parameters.
/// let inputs: Vec<_> = (0..40).map(|i| [f64::from(i) / 20.0 - 1.0]).collect();
/// let targets: Vec<_> = inputs.iter().map(|[x]| x + 0.1 * (1000.0 * x * x).sin()).collect();
/// let mut net = Mlp::builder(1).dense(8, Activation::Tanh).dense(1, Activation::Linear).build()?;
/// let mut trainer = LevenbergMarquardt::new().bayesian(true);
/// trainer.fit(&mut net, &inputs, &targets)?;
/// assert!(trainer.evidence().unwrap().effective_parameters < 8.0);
/// # Ok::<(), perceptra_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Evidence {
    /// `γ`: how many parameters the data determine. If it is near the number that there are, a
    /// larger network may do better.
    pub effective_parameters: f64,
    /// `λ`: training minimises `Σe² + λ Σw²`.
    pub penalty: f64,
    /// The variance of the noise in the targets, in the network's own units.
    pub noise_variance: f64,
}

/// The fit that a penalty is inferred from.
pub(super) struct Sums<'s, T> {
    /// `JᵀJ`.
    pub(super) curvature: View<'s, T>,
    pub(super) error_count: f64,
    pub(super) squared_errors: f64,
    pub(super) squared_weights: f64,
}

/// The most that the penalty grows in one iteration. An untrained network takes all of the signal
/// for noise, and the penalty that suits so much noise would crush its weights for good.
const FASTEST_GROWTH: f64 = 2.0;

impl Evidence {
    /// Before any data: a slight penalty.
    pub(super) const FIRST: Self =
        Self { effective_parameters: 0.0, penalty: 0.01, noise_variance: 0.0 };

    /// With normal noise and a normal prior, the likeliest penalty is the noise's variance over
    /// the weights', where `γ` degrees of freedom go to the weights and the rest to the noise.
    /// Returns whether the penalty has settled.
    pub(super) fn update<T: Real>(
        &mut self,
        sums: &Sums<'_, T>,
        cholesky: &mut Cholesky<T>,
    ) -> bool {
        // Curvature that is lost in rounding determines nothing, so the shift may rise past it.
        let shifts = core::iter::successors(Some(self.penalty), |shift| Some(shift * 10.0));
        let undetermined = shifts.take_while(|&shift| T::of(shift).is_finite()).find_map(|shift| {
            cholesky.trace_of_inverse(sums.curvature, shift).map(|trace| shift * trace)
        });
        let determined = undetermined.map_or(0.0, |count| sums.curvature.rows as f64 - count);
        self.effective_parameters = determined.max(0.0).min(sums.error_count);
        self.noise_variance =
            sums.squared_errors / (sums.error_count - self.effective_parameters).max(1.0);
        let likeliest = self.noise_variance * self.effective_parameters / sums.squared_weights;
        // `min` passes over the NaN of 0 / 0.
        let penalty = likeliest.min(self.penalty * FASTEST_GROWTH).clamp(1e-20, 1e20);
        let before = core::mem::replace(&mut self.penalty, penalty);
        (penalty - before).abs() < 0.01 * before
    }
}
