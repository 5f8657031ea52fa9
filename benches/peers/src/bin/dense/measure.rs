//! Checking the entries against each other, and timing them.

use adapters::{Entry, Job, Turns};
use anyhow::{Context, Result, bail, ensure};
use perceptra_peers::table::microseconds;
use perceptra_peers::timing::{Pace, race};

/// The entry that the others are checked against and compared with.
pub const OURS: &str = "Perceptra";

/// Fails unless every entry agrees with the first on each of the first `calls` batches, to within
/// `tolerance` of the largest value.
pub fn check(entries: &mut [Entry<'_>], job: &Job, calls: usize, tolerance: f32) -> Result<()> {
    let mut expected = None;
    for Entry { name, contender } in entries {
        let mut answers = Vec::new();
        for batch in (0..job.batches.len()).cycle().take(calls) {
            let mut answer = Vec::new();
            contender.call(batch, Some(&mut answer)).context(*name)?;
            answers.extend(answer);
        }
        let expected = expected.get_or_insert_with(|| answers.clone());
        ensure!(!answers.is_empty() && answers.len() == expected.len(), "{name} left out answers");
        let largest = expected.iter().map(|value| value.abs()).fold(0.0, f32::max);
        let agree = |(a, b): &(&f32, &f32)| (*a - *b).abs() <= tolerance * largest;
        if let Some((theirs, ours)) = answers.iter().zip(&*expected).find(|pair| !agree(pair)) {
            bail!("{name} gives {theirs} where {OURS} gives {ours}");
        }
    }
    Ok(())
}

/// The median seconds of a call, for each entry.
pub struct Times(Vec<(&'static str, f64)>);

impl Times {
    pub fn measure(entries: &mut [Entry<'_>], job: &Job, pace: Pace) -> Result<Self> {
        let (batches, mut next) = (job.batches.len(), vec![0; entries.len()]);
        let seconds = race(entries.len(), pace, |entry, calls| {
            let first = next[entry];
            next[entry] = (first + calls) % batches;
            entries[entry].contender.time(Turns { first, calls, batches })
        })?;
        Ok(Self(entries.iter().map(|entry| entry.name).zip(seconds).collect()))
    }

    /// The least time of the entries with these names; infinite if there are none.
    pub fn best(&self, names: &[&str]) -> f64 {
        let times = self.0.iter().filter(|(name, _)| names.contains(name));
        times.map(|&(_, seconds)| seconds).fold(f64::INFINITY, f64::min)
    }

    /// How many times as fast as the fastest of `peers` Perceptra is, if there are any.
    pub fn ratio(&self, peers: &[&str]) -> Option<f64> {
        (!peers.is_empty()).then(|| self.best(peers) / self.best(&[OURS]))
    }

    /// The time under each of these names, with the fastest of `peers` in bold.
    pub fn cells(&self, names: &[&str], peers: &[&str]) -> Vec<String> {
        let cell = |&name| match self.best(&[name]) {
            f64::INFINITY => "-".into(),
            seconds if seconds == self.best(peers) => format!("**{}**", microseconds(seconds)),
            seconds => microseconds(seconds),
        };
        names.iter().map(cell).collect()
    }
}
