//! Finds a short round trip with the Hopfield–Tank network.

mod tsplib;

use std::fs;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;
use clap::Parser;
use perceptra::prelude::*;
use perceptra::random;
use perceptra_examples::plot::Chart;
use perceptra_examples::run;

use tsplib::{Instance, Metric};

/// Finds a short round trip through cities.
#[derive(Parser)]
struct Arguments {
    /// A TSPLIB file of coordinates [default: 50 random cities]
    file: Option<PathBuf>,
    /// Independent runs
    #[arg(long, default_value_t = 32)]
    restarts: usize,
    /// Improves the network's tours by reversing stretches of them
    #[arg(long)]
    two_opt: bool,
    /// Decides the noise
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Draws the tour in this SVG file
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,
}

fn main() -> ExitCode {
    let Arguments { file, restarts, two_opt, seed, plot } = Arguments::parse();
    run(|| {
        let instance = match file {
            Some(path) => {
                let read = || tsplib::parse(&fs::read_to_string(&path)?);
                read().with_context(|| format!("cannot read {}", path.display()))?
            }
            None => scattered(50),
        };
        let cities = instance.cities()?;
        println!("{} cities, {restarts} restarts", cities.len());

        let network = HopfieldTank::new().restarts(restarts).two_opt(two_opt).seed(seed);
        let report = network.solve(&cities)?;
        println!("the network alone: {}", report.tour.length);
        if let Some(improved) = &report.improved {
            println!("after 2-opt: {}", improved.length);
        }

        let tour = report.improved.unwrap_or(report.tour);
        let numbers: Vec<String> = tour.order.iter().map(|city| (city + 1).to_string()).collect();
        println!("tour {}", numbers.join(" "));
        if let Some(path) = plot {
            let on_globe = instance.metric == Metric::Geographic;
            let (across, up) = if on_globe { ("longitude", "latitude") } else { ("x", "y") };
            let place = |&city: &usize| {
                let [first, second] = instance.points[city];
                if on_globe { (second, first) } else { (first, second) }
            };
            Chart::new(&format!("{} cities, length {}", cities.len(), tour.length), across, up)
                .line("", tour.order.iter().chain(&tour.order[..1]).map(place))
                .dots("", tour.order.iter().map(place))
                .save(&path)?;
        }
        println!("length {}", tour.length);
        Ok(())
    })
}

fn scattered(count: usize) -> Instance {
    let mut generator = random::seeded(0);
    let point = |_| [1000.0, 500.0].map(|side| random::uniform(&mut generator, 0.0, side));
    Instance { metric: Metric::Rounded, points: (0..count).map(point).collect() }
}
