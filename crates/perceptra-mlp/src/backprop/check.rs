//! Backprop against central differences.

use perceptra_core::{Batch, IntoBatch, Real, Result};

use super::{Dataset, Evaluator, IntoTargets, Loss, Objective, Targets};
use crate::Mlp;

/// The parameter on which backprop and central differences disagree most; from
/// [`check_gradients`].
///
/// ```
/// use perceptra_mlp::{Activation, Loss, Mlp, check_gradients};
///
/// let wrong = Activation::custom("sine", f64::sin, f64::sin);
/// let net = Mlp::<f32>::builder(1).dense(1, wrong).build()?;
/// assert!(!check_gradients(&net, &[[0.3]], &[[1.0]], &Loss::Squared)?.passed());
/// # Ok::<(), perceptra_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct GradientCheck {
    /// Its index in [`Mlp::parameters`].
    pub parameter: usize,
    /// Its slope by backprop.
    pub analytic: f64,
    /// Its slope by central differences.
    pub numeric: f64,
    /// How far `analytic` lies outside the slopes just left and just right of the parameter, over
    /// the largest slope of any parameter.
    pub error: f64,
}

impl GradientCheck {
    /// Whether the error is below 1e-5.
    pub fn passed(&self) -> bool {
        self.error < 1e-5
    }
}

/// Compares backprop with central differences, in `f64` whatever the network's float. Use it on a
/// custom activation or loss, with a small network: it takes two passes for each parameter.
///
/// Frozen layers are checked too. A right gradient can still fail if several net inputs lie
/// exactly at a corner, such as ReLU's at 0, or if targets far larger than the outputs drown the
/// differences in rounding.
pub fn check_gradients<'a, T: Real>(
    net: &Mlp<T>,
    inputs: impl IntoBatch<'a, T>,
    targets: impl IntoTargets<'a, T>,
    loss: &Loss,
) -> Result<GradientCheck> {
    let widen = |batch: Batch<'_, T>| {
        Batch::from_vec(batch.as_flat().iter().map(|x| x.as_f64()).collect(), batch.width())
    };
    let targets = match targets.into_targets()? {
        Targets::Values(values) => Targets::Values(widen(values)?),
        Targets::Classes(classes) => Targets::Classes(classes),
    };
    let data = Dataset::new(widen(inputs.into_batch()?)?, targets)?;
    let mut net = net.cast::<f64>()?;
    net.freeze(0..0)?;
    let (at_centre, slopes) = net.gradients(&data.inputs, &data.targets, loss)?;

    let (objective, mut evaluator) = (Objective::new(&net, &data, loss)?, Evaluator::default());
    let mut parameters = net.parameters();
    let mut worst = GradientCheck { error: f64::NEG_INFINITY, ..GradientCheck::default() };
    let mut largest = f64::MIN_POSITIVE;
    for (parameter, analytic) in slopes.to_vec().into_iter().enumerate() {
        let centre = parameters[parameter];
        let step = 1e-6 * centre.abs().max(1.0);
        let mut loss_at = |value| {
            parameters[parameter] = value;
            net.set_parameters(&parameters)?;
            evaluator.loss(&net, &objective)
        };
        let left = (at_centre - loss_at(centre - step)?) / step;
        let right = (loss_at(centre + step)? - at_centre) / step;
        parameters[parameter] = centre;
        let numeric = (left + right) / 2.0;
        largest = largest.max(analytic.abs()).max(numeric.abs());
        // At a minimum, the bend between the two sides is all that there is to measure.
        let error = (analytic - numeric).abs() - (right - left).abs() / 2.0;
        if error > worst.error || error.is_nan() {
            worst = GradientCheck { parameter, analytic, numeric, error };
        }
    }
    let error = if worst.error < 0.0 { 0.0 } else { worst.error / largest };
    Ok(GradientCheck { error, ..worst })
}
