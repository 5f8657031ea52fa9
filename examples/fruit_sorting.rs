//! Sorts apples from oranges with a perceptron, a Hamming network and a Hopfield network, and
//! prints every step.
//!
//! A fruit is `[shape, texture, weight]`: 1 if it is round, smooth or over 900 g, and -1 if not.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Parser, ValueEnum};
use perceptra::prelude::*;
use perceptra_examples::plot::{Chart, save_panels};

type Fruit = [f64; 3];

const ORANGE: Fruit = [1.0, -1.0, -1.0];
const APPLE: Fruit = [1.0, 1.0, -1.0];
const ELLIPTICAL_ORANGE: Fruit = [-1.0, -1.0, -1.0];
const NAMES: [&str; 2] = ["orange", "apple"];

/// Sorts fruit with a perceptron, a Hamming network and a Hopfield network, step by step.
///
/// Give a fruit's three readings, as in `round smooth under`, or none to see three examples.
#[derive(Parser)]
struct Arguments {
    #[arg(requires_all = ["texture", "weight"], ignore_case = true)]
    shape: Option<Shape>,
    #[arg(ignore_case = true)]
    texture: Option<Texture>,
    /// `over` or `under` 900 g, or the weight in grams
    #[arg(value_parser = is_heavy)]
    weight: Option<bool>,
    /// Draw the learnt boundary, and both recurrent networks at work on the last fruit
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Shape {
    Round,
    Elliptical,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Texture {
    Smooth,
    Rough,
}

fn is_heavy(text: &str) -> Result<bool, &'static str> {
    match text.to_lowercase().as_str() {
        "over" | "heavy" => Ok(true),
        "under" | "light" => Ok(false),
        grams => match grams.trim_end_matches('g').trim().parse::<f64>() {
            Ok(grams) if grams > 0.0 && grams.is_finite() => Ok(grams > 900.0),
            _ => Err("expected `over`, `under` or a weight in grams"),
        },
    }
}

struct Sorters {
    by_hand: Perceptron<f64>,
    learnt: Perceptron<f64>,
    hamming: HammingNetwork<f64>,
    hopfield: ContinuousHopfield<f64>,
}

fn main() -> ExitCode {
    perceptra_examples::run(|| sort_fruit(&Arguments::parse()))
}

fn sort_fruit(arguments: &Arguments) -> anyhow::Result<()> {
    let fruits = match (arguments.shape, arguments.texture, arguments.weight) {
        (Some(shape), Some(texture), Some(heavy)) => {
            let readings = [shape == Shape::Round, texture == Texture::Smooth, heavy];
            vec![("your fruit", readings.map(|yes| if yes { 1.0 } else { -1.0 }))]
        }
        _ => vec![
            ("the orange", ORANGE),
            ("the apple", APPLE),
            ("the elliptical orange", ELLIPTICAL_ORANGE),
        ],
    };
    let hopfield_weights = [[0.2, 0.0, 0.0], [0.0, 1.2, 0.0], [0.0, 0.0, 0.2]];
    let sorters = Sorters {
        by_hand: Perceptron::from_rows(&[[0.0, 1.0, 0.0]], &[0.0], Activation::Hardlims)?,
        learnt: learn()?,
        hamming: HammingNetwork::new(&[ORANGE, APPLE])?,
        hopfield: ContinuousHopfield::from_rows(&hopfield_weights, &[0.9, 0.0, -0.9])?,
    };

    let mut results = Vec::new();
    for (name, fruit) in &fruits {
        println!("\nSorting {name}, p = {}", show(fruit));
        let verdicts = sorters.sort(fruit)?;
        let agreed = verdicts.iter().all(|verdict| *verdict == verdicts[0]);
        results.push(format!(
            "{name} -> {}",
            if agreed { verdicts[0] } else { "the networks disagree" }
        ));
    }
    if let (Some(path), Some((name, fruit))) = (&arguments.plot, fruits.last()) {
        sorters.plot(name, fruit, path)?;
    }
    println!("\n{}", results.join("; "));
    Ok(())
}

/// The perceptron rule, on the two prototypes in turn, until it gets both right.
fn learn() -> perceptra::Result<Perceptron<f64>> {
    let mut net = Perceptron::from_rows(&[[0.5, -1.0, -0.5]], &[0.5], Activation::Hardlim)?;
    let describe = |net: &Perceptron<f64>| {
        format!("W = {}, b = {}", show(net.weights().as_slice()), net.bias()[0])
    };
    println!("Learning a perceptron (orange 0, apple 1) from {}", describe(&net));
    loop {
        let mut any_wrong = false;
        for (name, fruit, target) in [("orange", ORANGE, 0.0), ("apple", APPLE, 1.0)] {
            let wrong = net.step(&fruit, &[target])?;
            println!("  {name:6} {}  {}", if wrong { "wrong:" } else { "right:" }, describe(&net));
            any_wrong |= wrong;
        }
        if !any_wrong {
            return Ok(net);
        }
    }
}

impl Sorters {
    /// Prints what each network does with `fruit`, and returns their answers.
    fn sort(&self, fruit: &Fruit) -> perceptra::Result<Vec<&'static str>> {
        let mut verdicts = Vec::new();
        for (title, net) in
            [("hand-set perceptron", &self.by_hand), ("learnt perceptron", &self.learnt)]
        {
            let (n, a) = (net.forward(fruit)?[0], net.predict(fruit)?[0]);
            let distance = net.boundary(0)?.distance(fruit)?;
            let verdict = NAMES[usize::from(a > 0.0)];
            println!(
                "  {title:20} {}({n}) = {a}, {distance:.2} from the boundary: {verdict}",
                net.activation()
            );
            verdicts.push(verdict);
        }

        let verdict = NAMES[self.hamming.predict(fruit)?];
        let steps: Vec<_> = self.hamming.trace(fruit)?.iter().map(show).collect();
        println!("  {:20} {}: {verdict}", "Hamming network", steps.join(" -> "));
        verdicts.push(verdict);

        let rest = self.hopfield.recall(fruit)?.state;
        let verdict =
            [ORANGE, APPLE].iter().position(|known| rest == known).map_or("neither", |i| NAMES[i]);
        let steps: Vec<_> = self.hopfield.trace(fruit)?.iter().map(show).collect();
        println!("  {:20} {}: {verdict}", "Hopfield network", steps.join(" -> "));
        verdicts.push(verdict);
        Ok(verdicts)
    }

    fn plot(&self, name: &str, fruit: &Fruit, path: &Path) -> anyhow::Result<()> {
        // The boundary is a plane; this is its cut at the weight of both prototypes.
        let (w, b) = (self.learnt.weights(), self.learnt.bias()[0]);
        let on_boundary = |shape: f64| (shape, -(w[0] * shape + w[2] * APPLE[2] + b) / w[1]);
        let boundary = Chart::new("Perceptron (under 900 g)", "shape", "texture")
            .line("learnt boundary", [-1.2, 1.2].map(on_boundary))
            .dots("oranges", [ORANGE, ELLIPTICAL_ORANGE].map(|p| (p[0], p[1])))
            .dots("apple", [(APPLE[0], APPLE[1])]);

        let over_time = |title: &str, names: &[&str], states: Batch<f64>| {
            let chart = Chart::new(&format!("{title}: {name}"), "step", "output");
            names.iter().enumerate().fold(chart, |chart, (neuron, name)| {
                chart
                    .line(name, states.iter().enumerate().map(|(step, a)| (step as f64, a[neuron])))
            })
        };
        let maxnet = over_time("MAXNET", &NAMES, self.hamming.trace(fruit)?);
        let states = self.hopfield.trace(fruit)?;
        // Dots, because the weight's line would hide the texture's.
        let weights: Vec<_> = (0..).map(f64::from).zip(states.iter().map(|a| a[2])).collect();
        let hopfield = over_time("Hopfield", &["shape", "texture"], states).dots("weight", weights);
        save_panels(path, 3, &[boundary, maxnet, hopfield])
    }
}

/// A vector, rounded to three decimals.
fn show(values: &[f64]) -> String {
    let values: Vec<String> =
        values.iter().map(|x| ((x * 1e3).round() / 1e3).to_string()).collect();
    format!("[{}]", values.join(", "))
}
