//! Perceptra's side of `annealing.py`: reads `[kind, variables, terms, seed]` as JSON, anneals with
//! the default settings, and prints the seconds, each restart's value and the best state.

use std::time::Instant;

use perceptra::prelude::*;

fn main() -> anyhow::Result<()> {
    let (kind, variables, terms, seed): (String, usize, Vec<(usize, usize, f64)>, u64) =
        serde_json::from_str(&std::io::read_to_string(std::io::stdin())?)?;
    let (annealer, start) = (Annealer::new().seed(seed), Instant::now());
    let solution = match kind.as_str() {
        "cut" => annealer.solve(&MaxCut::from_edges(variables, terms)?)?,
        _ => annealer.solve(&Qubo::from_entries(variables, terms)?)?,
    };
    let seconds = start.elapsed().as_secs_f64();
    let (values, state) = (solution.restart_values, solution.state);
    println!("{}", serde_json::json!({ "seconds": seconds, "values": values, "state": state }));
    Ok(())
}
