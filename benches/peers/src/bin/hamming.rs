//! Our side of `hamming.py`: `hamming FOLDER BITS` searches `FOLDER/codes` for `FOLDER/probes`.
//!
//! Each line of standard input is a job, `K RADIUS BATCH`: the `K` nearest or, if `K` is 0, all
//! within `RADIUS`, for `BATCH` probes in a call. The reply is a line of JSON.

use std::io::stdin;
use std::path::Path;
use std::time::Instant;
use std::{env, fs};

use anyhow::bail;
use perceptra::prelude::*;
use serde_json::json;

fn main() -> anyhow::Result<()> {
    let [_, folder, bits] = &env::args().collect::<Vec<_>>()[..] else {
        bail!("usage: hamming FOLDER BITS");
    };
    let (folder, bits) = (Path::new(folder), bits.parse()?);
    let mut index = HammingIndex::new(bits)?;
    index.add_bytes(&fs::read(folder.join("codes"))?)?;
    let probes = fs::read(folder.join("probes"))?;

    for job in stdin().lines() {
        let job: Vec<usize> = job?.split(' ').map(str::parse).collect::<Result<_, _>>()?;
        let [k, radius, batch] = job[..] else { bail!("a job is three numbers") };
        let start = Instant::now();
        let packed = probes.chunks(bits / 8).map(|bytes| BitCode::from_bytes(bytes, bits));
        let mut found = Vec::new();
        for probes in packed.collect::<Result<Vec<_>, _>>()?.chunks(batch) {
            found.extend(match k {
                0 => index.within_batch(probes, radius)?,
                _ => index.k_nearest_batch(probes, k)?,
            });
        }
        let seconds = start.elapsed().as_secs_f64();
        let distances: Vec<_> = found.iter().flatten().map(|code| code.distance).collect();
        println!(
            "{}",
            json!({ "seconds": seconds, "distances": distances, "memory": index.memory_bytes() })
        );
    }
    Ok(())
}
