//! Splits a graph's nodes in two by annealing, so that the edges between the sides weigh as much
//! as possible.

mod gset;

use std::fs;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;
use clap::Parser;
use perceptra::prelude::*;
use perceptra::random::{self, RngExt};
use perceptra_examples::run;

use gset::Graph;

/// Finds a heavy cut of a graph.
#[derive(Parser)]
struct Arguments {
    /// A G-set file: `nodes edges`, then `i j weight` for each edge, counting from 1
    /// [default: a 30 x 30 torus with random weights of -1 and 1]
    file: Option<PathBuf>,
    /// Independent runs
    #[arg(long, default_value_t = 32)]
    restarts: usize,
    /// Visits to every node in each run
    #[arg(long, default_value_t = 1000)]
    sweeps: usize,
    /// Decides the starting states and the noise
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Writes each node's side, 0 or 1, on a line of this file
    #[arg(long, value_name = "FILE")]
    output: Option<PathBuf>,
}

fn main() -> ExitCode {
    let Arguments { file, restarts, sweeps, seed, output } = Arguments::parse();
    run(|| {
        let Graph { nodes, edges } = match file {
            Some(path) => {
                let read = || gset::parse(&fs::read_to_string(&path)?);
                read().with_context(|| format!("cannot read {}", path.display()))?
            }
            None => torus(30),
        };
        println!("{nodes} nodes, {} edges", edges.len());

        let problem = MaxCut::from_edges(nodes, edges)?;
        let cut = Annealer::new().restarts(restarts).sweeps(sweeps).seed(seed).solve(&problem)?;

        let mean = cut.restart_values.iter().sum::<f64>() / restarts as f64;
        let matches = cut.restart_values.iter().filter(|&&value| value == cut.value).count();
        println!("{restarts} restarts of {sweeps} sweeps: mean {mean:.1}, best found by {matches}");
        if let Some(path) = output {
            let sides: String =
                cut.state.iter().map(|&side| if side { "1\n" } else { "0\n" }).collect();
            fs::write(&path, sides).with_context(|| format!("cannot write {}", path.display()))?;
        }
        println!("cut {}", cut.value);
        Ok(())
    })
}

fn torus(side: usize) -> Graph {
    let (nodes, mut generator) = (side * side, random::seeded(0));
    let neighbours = |node: usize| [(node + side) % nodes, node / side * side + (node + 1) % side];
    let pairs = (0..nodes).flat_map(|node| neighbours(node).map(|other| (node, other)));
    let edges = pairs.map(|(i, j)| (i, j, if generator.random() { 1.0 } else { -1.0 })).collect();
    Graph { nodes, edges }
}
