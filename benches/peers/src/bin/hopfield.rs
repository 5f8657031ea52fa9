//! Perceptra's side of `hopfield.py`: reads `[rule, patterns, probes]` as JSON, and prints the
//! seconds to store and to recall, with the recalled states.

use std::hint::black_box;
use std::time::Instant;

use anyhow::Context;
use perceptra::prelude::*;

/// The median seconds of five runs, and the last result.
fn timed<R>(job: impl Fn() -> Result<R, Error>) -> Result<(f64, R), Error> {
    let mut seconds = [0.0; 5];
    for seconds in &mut seconds {
        let start = Instant::now();
        black_box(job()?);
        *seconds = start.elapsed().as_secs_f64();
    }
    seconds.sort_by(f64::total_cmp);
    Ok((seconds[2], job()?))
}

fn main() -> anyhow::Result<()> {
    let (name, patterns, probes): (String, Vec<Vec<f32>>, Vec<Vec<f32>>) =
        serde_json::from_str(&std::io::read_to_string(std::io::stdin())?)?;
    let rule = StorageRule::ALL.into_iter().find(|rule| rule.to_string() == name);
    let patterns = patterns.into_batch()?;
    let settings = HopfieldMemory::builder(patterns.width()).rule(rule.context("no such rule")?);

    let (store, (memory, _)) = timed(|| settings.clone().fit(&patterns))?;
    let (recall, states) = timed(|| {
        probes.iter().map(|probe| Ok(memory.recall(probe)?.state)).collect::<Result<Vec<_>, _>>()
    })?;
    println!("{}", serde_json::json!({ "store": store, "recall": recall, "states": states }));
    Ok(())
}
