//! Which past values a NARX network reads, and in what order.

use alloc::format;
use alloc::vec::Vec;

use perceptra_core::{Batch, Error, Real, Result, check};

use crate::TimeSeries;

/// The most delays in either list.
const MAX_DELAYS: usize = 1 << 16;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Delays {
    pub(super) outputs: Vec<usize>,
    pub(super) inputs: Vec<usize>,
}

/// The list, cut just past the limit, so that an endless range ends in an error.
pub(super) fn list(delays: impl IntoIterator<Item = usize>) -> Vec<usize> {
    delays.into_iter().take(MAX_DELAYS + 1).collect()
}

impl Delays {
    pub(super) fn check(&self) -> Result<()> {
        let longest = self.outputs.len().max(self.inputs.len());
        if !(1..=MAX_DELAYS).contains(&longest) {
            return Err(Error::invalid(format!(
                "a NARX network needs from 1 to {MAX_DELAYS} delays"
            )));
        }
        self.outputs.iter().try_for_each(|&delay| check::at_least_one("an output delay", delay))
    }

    pub(super) fn longest(&self) -> usize {
        self.outputs.iter().chain(&self.inputs).copied().max().unwrap_or(0)
    }

    /// The series has an input exactly if there are input delays, and `steps` beyond the longest delay.
    pub(super) fn check_series<T: Real>(
        &self,
        series: &TimeSeries<'_, T>,
        steps: usize,
    ) -> Result<()> {
        let (longest, found) = (self.longest(), series.len());
        let needed = longest.saturating_add(steps);
        match (self.inputs.is_empty(), series.inputs()) {
            (true, Some(_)) => {
                Err(Error::invalid("the series has an input, but no input delays are set"))
            }
            (false, None) => {
                Err(Error::invalid("input delays are set, but the series has no input"))
            }
            _ if found < needed => Err(Error::invalid(format!(
                "the series is too short: a delay of {longest} needs {needed} time steps, and it has {found}"
            ))),
            _ => Ok(()),
        }
    }

    /// Appends what the network reads, given `y(t - delay)` and `u(t - delay)`.
    #[inline]
    pub(super) fn gather<'a, T: Real>(
        &self,
        regressors: &mut Vec<T>,
        output: impl Fn(usize) -> &'a [T],
        input: impl Fn(usize) -> &'a [T],
    ) {
        self.outputs.iter().for_each(|&delay| regressors.extend_from_slice(output(delay)));
        self.inputs.iter().for_each(|&delay| regressors.extend_from_slice(input(delay)));
    }

    /// What the network reads and should give at each step that has a full past.
    pub(super) fn samples<T: Real>(
        &self,
        series: &TimeSeries<'_, T>,
    ) -> Result<(Batch<'static, T>, Batch<'static, T>)> {
        self.check_series(series, 1)?;
        let (outputs, steps) = (series.outputs(), self.longest()..series.len());
        let fed_back = self.outputs.len().saturating_mul(outputs.width());
        let width = fed_back.saturating_add(self.inputs.len().saturating_mul(series.input_width()));
        let mut regressors =
            Vec::with_capacity(check::fits::<T>("the delayed samples", &[steps.len(), width])?);
        for time in steps.clone() {
            self.gather(
                &mut regressors,
                |delay| &outputs[time - delay],
                |delay| series.input(time - delay),
            );
        }
        Ok((Batch::from_vec(regressors, width)?, outputs.slice(steps)?.into_owned()))
    }
}
