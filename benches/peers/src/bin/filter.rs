//! Perceptra's side of `filter.py`: streams two signals through normalised LMS.

use std::time::Instant;

use perceptra::prelude::*;
use serde_json::{Value, json};

fn main() -> anyhow::Result<()> {
    let job: Value = serde_json::from_reader(std::io::stdin().lock())?;
    let number = |name: &str| serde_json::from_value::<f64>(job[name].clone());
    let signal = |name: &str| serde_json::from_value::<Vec<f64>>(job[name].clone());
    let (inputs, targets) = (signal("inputs")?, signal("targets")?);
    let builder = AdaptiveFilter::builder(number("taps")? as usize)
        .rate(number("rate")?)
        .epsilon(number("epsilon")?);

    let (mut seconds, mut errors) = (Vec::new(), vec![0.0; inputs.len()]);
    for _ in 0..5 {
        let start = Instant::now();
        let mut filter = builder.build()?;
        for ((&input, &target), error) in inputs.iter().zip(&targets).zip(&mut errors) {
            *error = filter.step(input, target)?.error;
        }
        seconds.push(start.elapsed().as_secs_f64());
    }
    println!("{}", json!({ "seconds": seconds, "errors": errors }));
    Ok(())
}
