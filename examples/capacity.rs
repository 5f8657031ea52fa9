//! Measures how many random patterns each storage rule of the Hopfield memory can hold.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use perceptra::prelude::*;
use perceptra::random::{self, RngExt};
use perceptra_examples::plot::Chart;
use perceptra_examples::{progress_bar, run};

/// Patterns for each neuron are tried in steps of one in this many.
const STEPS: usize = 100;

/// Probes at each load.
const PROBES: usize = 100;

/// The share of a probe's bits that are flipped, and the share that may be wrong after recall.
const NOISE: f64 = 0.05;
const TOLERATED: f64 = 0.025;

/// Measures the capacity of the Hebb, Storkey and projection rules.
#[derive(Parser)]
struct Arguments {
    /// Neurons in the memory
    #[arg(long, default_value_t = 1000, value_parser = clap::value_parser!(u16).range(100..=4000))]
    neurons: u16,
    /// Decides the patterns and the noise
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Draws the curves in this SVG file
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,
}

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    run(|| {
        let neurons = usize::from(arguments.neurons);
        let title = format!("Recall from 5% noise, {neurons} neurons");
        let mut chart = Chart::new(&title, "patterns for each neuron", "share of probes restored");
        let mut capacities = Vec::new();
        let bar = progress_bar(StorageRule::ALL.len());
        for rule in bar.wrap_iter(StorageRule::ALL.into_iter()) {
            let curve = measure(rule, neurons, arguments.seed)?;
            let held = curve.iter().take_while(|(_, restored)| *restored >= 0.5).last();
            capacities.push(format!("{rule} {:.2} N", held.map_or(0.0, |point| point.0)));
            chart = chart.line(&rule.to_string(), curve);
        }
        bar.finish_and_clear();
        if let Some(path) = &arguments.plot {
            chart.line("0.138", [(0.138, 0.0), (0.138, 1.0)]).save(path)?;
        }
        println!("half of the probes are restored up to: {}", capacities.join(", "));
        Ok(())
    })
}

/// The share of probes restored at each load, until none is.
fn measure(rule: StorageRule, neurons: usize, seed: u64) -> anyhow::Result<Vec<(f64, f64)>> {
    let mut generator = random::seeded(seed);
    let mut sign = |chance: f64| if generator.random_bool(chance) { -1.0_f32 } else { 1.0 };
    let patterns = Batch::from_fn(neurons, neurons, |_, _| sign(0.5))?;
    let mut memory = HopfieldMemory::builder(neurons).rule(rule).max_steps(50).build()?;
    let mut curve = Vec::new();
    for step in 1..=STEPS {
        let count = neurons * step / STEPS;
        memory.store(patterns.slice(memory.len()..count)?)?;
        let source = |probe: usize| &patterns[probe * count / PROBES];
        let probes =
            Batch::from_fn(PROBES, neurons, |probe, bit| source(probe)[bit] * sign(NOISE))?;
        let mut restored = 0;
        for (probe, recall) in memory.recall_batch(probes)?.iter().enumerate() {
            let wrong = recall.state.iter().zip(source(probe)).filter(|(a, b)| a != b).count();
            restored += usize::from(wrong as f64 <= TOLERATED * neurons as f64);
        }
        curve.push((count as f64 / neurons as f64, restored as f64 / PROBES as f64));
        if restored == 0 {
            break;
        }
    }
    Ok(curve)
}
