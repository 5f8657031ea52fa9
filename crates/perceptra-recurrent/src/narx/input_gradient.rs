//! Backpropagation through a closed-loop simulation, to its inputs.

use alloc::vec;

use perceptra_core::{Batch, Real, Result, check};
use perceptra_mlp::Backprop;

use super::Narx;
use crate::layer::collect_steps;
use crate::{IntoSignal, TimeSeries};

impl<T: Real> Narx<T> {
    /// The gradient of a cost with respect to the `inputs` of [`simulate`](Self::simulate), given
    /// its gradient with respect to the outputs. It follows the feedback, so a controller can plan
    /// several steps ahead.
    pub fn input_gradient<'a>(
        &self,
        past: &TimeSeries<'_, T>,
        inputs: impl IntoSignal<'a, T>,
        output_gradients: impl IntoSignal<'a, T>,
    ) -> Result<Batch<'static, T>> {
        let (inputs, given) = (inputs.into_signal()?, output_gradients.into_signal()?);
        given.check("the output gradients", self.outputs())?;
        check::size("output gradients, one for each input", inputs.len(), given.len())?;
        let mut stream = self.stream(past)?;
        let regressors = collect_steps(&inputs, self.net.inputs(), |input, regressors| {
            stream.step(input)?;
            regressors.extend_from_slice(stream.regressors());
            Ok(())
        })?;

        // Backwards in time, each step hands its slopes to the earlier values that it read.
        let (mut of_outputs, mut of_inputs) =
            (given.into_vec(), vec![T::ZERO; inputs.as_flat().len()]);
        let mut backprop = Backprop::new();
        for time in (0..inputs.len()).rev() {
            backprop.forward(&self.net, regressors.slice(time..time + 1)?)?;
            let slope = Batch::from_flat(
                &of_outputs[time * self.outputs()..][..self.outputs()],
                self.outputs(),
            )?;
            let slopes = backprop.backward_to_inputs(&self.net, slope)?;
            let (to_outputs, to_inputs) = slopes[0].split_at(self.fed_back());
            hand_back(
                &mut of_outputs,
                time,
                &self.delays.outputs,
                to_outputs.chunks(self.outputs()),
            );
            hand_back(&mut of_inputs, time, &self.delays.inputs, to_inputs.chunks(self.inputs()));
        }
        check::finite("the gradient", &of_inputs)?;
        Batch::from_vec(of_inputs, self.inputs())
    }
}

/// Adds each of `slopes` to the sample of `signal` that lies its delay before `time`.
fn hand_back<'a, T: Real>(
    signal: &mut [T],
    time: usize,
    delays: &[usize],
    slopes: impl Iterator<Item = &'a [T]>,
) {
    for (&delay, slope) in delays.iter().zip(slopes).filter(|&(&delay, _)| delay <= time) {
        let earlier = &mut signal[(time - delay) * slope.len()..];
        earlier.iter_mut().zip(slope).for_each(|(sum, &slope)| *sum += slope);
    }
}
