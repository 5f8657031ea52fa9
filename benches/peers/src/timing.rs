//! Timing several things in turn, so that a busy moment costs them all alike.

use anyhow::Result;

/// How long to measure each contender.
#[derive(Clone, Copy, Debug)]
pub struct Pace {
    /// Samples to take the median of.
    pub rounds: usize,
    /// The length of a sample, unless one call takes longer.
    pub seconds: f64,
}

/// A call this long is not warmed up, and is measured only [`FEWEST_ROUNDS`] times.
const SLOW_SECONDS: f64 = 0.1;
const FEWEST_ROUNDS: usize = 3;

/// The median seconds of one call, for each of `count` contenders. `time(contender, calls)` makes
/// that many calls and returns the seconds that they took.
pub fn race(
    count: usize,
    pace: Pace,
    mut time: impl FnMut(usize, usize) -> Result<f64>,
) -> Result<Vec<f64>> {
    let estimates = (0..count).map(|contender| estimate(pace, |calls| time(contender, calls)));
    let estimates = estimates.collect::<Result<Vec<_>>>()?;
    let mut samples = vec![Vec::new(); count];
    for round in 0..pace.rounds {
        for contender in (0..count).map(|place| (place + round) % count) {
            let calls = (pace.seconds / estimates[contender]).ceil() as usize;
            if estimates[contender] < SLOW_SECONDS {
                // The others have pushed its weights out of the caches, and after scalar code
                // vector code runs slowly for some milliseconds.
                time(contender, calls)?;
            } else if round >= FEWEST_ROUNDS {
                continue;
            }
            samples[contender].push(time(contender, calls)? / calls as f64);
        }
    }
    Ok(samples.into_iter().map(median).collect())
}

/// Roughly the seconds of one call.
fn estimate(pace: Pace, mut time: impl FnMut(usize) -> Result<f64>) -> Result<f64> {
    // The first call may set things up.
    time(1)?;
    let mut calls = 1;
    loop {
        let seconds = time(calls)?;
        if seconds >= pace.seconds / 2.0 {
            return Ok(seconds / calls as f64);
        }
        calls *= 2;
    }
}

fn median(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}
