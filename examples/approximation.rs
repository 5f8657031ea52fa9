//! Five views of how networks approximate functions.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;
use perceptra::prelude::*;
use perceptra_examples::plot::{Chart, save_panels};

/// Approximates functions with sigmoid towers, a trained network, maxout, and deep and wide ReLU
/// networks.
#[derive(Parser)]
struct Arguments {
    /// Draws the activations and each approximation.
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,
}

/// Evenly spaced points from -1 to 1.
fn grid(count: usize) -> impl Iterator<Item = f64> + Clone {
    (0..count).map(move |step| 2.0 * step as f64 / (count - 1) as f64 - 1.0)
}

fn curve(function: impl Fn(f64) -> f64) -> impl Iterator<Item = (f64, f64)> {
    grid(300).map(move |x| (x, function(x)))
}

/// A network's curve, and its root-mean-square distance from `function`.
fn compare(net: &Mlp<f64>, function: fn(f64) -> f64) -> Result<(Vec<(f64, f64)>, f64)> {
    let (inputs, targets): (Vec<_>, Vec<_>) = curve(function).unzip();
    let outputs = net.forward_batch(Batch::from_flat(&inputs, 1)?)?.into_vec();
    let error = rmse(&outputs, &targets)?;
    Ok((inputs.into_iter().zip(outputs).collect(), error))
}

fn train(net: &mut Mlp<f64>, function: fn(f64) -> f64, samples: usize) -> Result<()> {
    let (inputs, targets): (Vec<_>, Vec<_>) = grid(samples).map(|x| ([x], function(x))).unzip();
    LevenbergMarquardt::new().epochs(300).fit(net, &inputs, &targets)?;
    Ok(())
}

fn ripple(x: f64) -> f64 {
    (5.0 * x).sin() * x.exp()
}

fn activations(title: &str, activations: [Activation; 4]) -> Result<Chart> {
    let inputs: Vec<_> = grid(121).map(|x| 3.0 * x).collect();
    activations.iter().try_fold(Chart::new(title, "net input", "output"), |chart, activation| {
        Ok(chart.line(activation.name(), inputs.iter().copied().zip(activation.forward(&inputs)?)))
    })
}

fn towers() -> Result<Chart> {
    let mut chart = Chart::new("Sigmoid towers, untrained", "x", "y").line("target", curve(ripple));
    for count in [8, 32, 128, 512] {
        let (points, error) = compare(&Mlp::towers(ripple, -1.0..=1.0, count)?, ripple)?;
        println!("{count} towers: rmse {error:.4}");
        if count <= 32 {
            chart = chart.line(&format!("{count} towers"), points);
        }
    }
    Ok(chart)
}

fn trained() -> Result<(Chart, f64)> {
    let mut net =
        Mlp::builder(1).dense(6, Activation::Sigmoid).dense(1, Activation::Linear).build()?;
    train(&mut net, ripple, 31)?;
    let (points, error) = compare(&net, ripple)?;
    let chart = Chart::new("Six sigmoids, trained", "x", "y").line("network", points);
    Ok((chart.dots("samples", grid(31).map(|x| (x, ripple(x)))), error))
}

/// A convex function is the largest of its tangents, and a maxout unit is the largest of its lines.
fn maxout() -> Result<Chart> {
    let square = |x| x * x;
    let mut chart =
        Chart::new("Maxout on a convex function", "x", "y").line("target", curve(square));
    for group in [2, 4, 8] {
        let touches = (0..group).map(|line| (2 * line + 1) as f64 / group as f64 - 1.0);
        let (slopes, biases): (Vec<_>, Vec<_>) = touches.map(|x| ([2.0 * x], -x * x)).unzip();
        let net = Dense::from_rows(&slopes, &biases, Activation::Maxout { group })?.into();
        let (points, error) = compare(&net, square)?;
        println!("maxout of {group} tangents: rmse {error:.4}");
        if group <= 4 {
            chart = chart.line(&format!("{group} tangents"), points);
        }
    }
    Ok(chart)
}

/// Each layer of two ReLUs folds the interval in half, which doubles the straight pieces. In a
/// single layer, a ReLU adds only one piece.
fn deep_against_wide() -> Result<Chart> {
    const FOLDS: usize = 4;
    let sawtooth = |x: f64| (0..FOLDS).fold(x, |x, _| 2.0 * x.abs() - 1.0);
    let split = Dense::from_rows(&[[1.0], [-1.0]], &[0.0; 2], Activation::Relu)?;
    let fold = Dense::from_rows(&[[2.0, 2.0], [-2.0, -2.0]], &[-1.0, 1.0], Activation::Relu)?;
    let join = Dense::from_rows(&[[2.0, 2.0]], &[-1.0], Activation::Linear)?;
    let deep = Mlp::from_layers([vec![split], vec![fold; FOLDS - 1], vec![join]].concat())?;

    // Training cannot find the corners of the sawtooth, so the wide network is given eight.
    let neurons = 2 * FOLDS;
    let kinks: Vec<_> = grid((1 << FOLDS) + 1).take(neurons).map(|x| -x).collect();
    let hidden = Dense::from_rows(&vec![[1.0]; neurons], &kinks, Activation::Relu)?;
    let head = Dense::from_rows(&[vec![0.1; neurons]], &[0.0], Activation::Linear)?;
    let mut wide = Mlp::from_layers([hidden, head])?;
    wide.freeze(..1)?;
    train(&mut wide, sawtooth, 200)?;

    let mut chart = Chart::new("Eight ReLUs on a sawtooth", "x", "y");
    for (name, net) in [("four layers, built", deep), ("one layer, trained", wide)] {
        let (points, error) = compare(&net, sawtooth)?;
        println!("{neurons} ReLUs in {name}: rmse {error:.4}");
        chart = chart.line(name, points);
    }
    Ok(chart)
}

fn main() -> ExitCode {
    use Activation::{Elu, Gelu, Hardlim, Relu, Satlins, Sigmoid, Softplus, Tanh};
    perceptra_examples::run(|| {
        let arguments = Arguments::parse();
        let (trained, error) = trained()?;
        let charts = [
            activations("Bounded activations", [Hardlim, Satlins, Sigmoid, Tanh])?,
            activations("ReLU and its relatives", [Relu, Elu { alpha: 1.0 }, Softplus, Gelu])?,
            towers()?,
            trained,
            maxout()?,
            deep_against_wide()?,
        ];
        if let Some(path) = arguments.plot {
            save_panels(&path, 2, &charts)?;
        }
        println!("6 trained sigmoids: rmse {error:.6}");
        Ok(())
    })
}
