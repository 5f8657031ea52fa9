//! Each way into the library, on a small job and on one ten times larger.

use std::fmt::Write;
use std::hint::black_box;
use std::time::Instant;

use anyhow::Result;
use perceptra::onnx;
use perceptra::prelude::*;
use perceptra::random::{self, RngExt};
use perceptra_peers::table::{Table, microseconds};
use perceptra_peers::timing::{Pace, race};

type Work = Box<dyn FnMut() -> Result<()>>;
/// A label in which N stands for the size, the small size, and the work for any size.
type Row = (&'static str, usize, fn(usize) -> Result<Work>);

const WIDTH: usize = 20;
const PACE: Pace = Pace { rounds: 9, seconds: 0.02 };

const ROWS: &[Row] = &[
    ("`Mlp::forward`, 20-N-3", 50, |n| {
        let (net, samples) = (network(n)?, normal(1000, WIDTH)?);
        in_turn(samples, move |sample| net.forward(sample))
    }),
    ("`Mlp::forward_batch`, 20-50-3, N samples", 100, |n| {
        let (net, samples) = (network(50)?, normal(n, WIDTH)?);
        work(move || net.forward_batch(&samples))
    }),
    ("`Trainer::fit`, 20-50-3, 5 epochs, N samples", 1000, |n| {
        let (net, (samples, classes)) = (network(50)?, labelled(n)?);
        let trainer = || Trainer::new(Adam::new(0.01)).epochs(5);
        work(move || trainer().fit(&mut net.clone(), &samples, &classes))
    }),
    ("`Classifier` default `fit`, N samples", 500, |n| {
        let (samples, classes) = labelled(n)?;
        work(move || Classifier::builder().fit(&samples, &classes))
    }),
    ("`Classifier::predict`, 20-N-3", 50, |n| {
        let (samples, classes) = labelled(1000)?;
        let (model, _) = Classifier::builder().quick().hidden([n]).fit(&samples, &classes)?;
        in_turn(samples, move |sample| model.predict(sample))
    }),
    ("`Classifier::predict_batch`, 20-50-3, N samples", 100, |n| {
        let (samples, classes) = labelled(n)?;
        let (model, _) = Classifier::builder().quick().hidden([50]).fit(&samples, &classes)?;
        work(move || model.predict_batch(&samples))
    }),
    ("`PerceptronClassifier` `fit`, 5 epochs, N samples", 1000, |n| {
        let (samples, classes) = labelled(n)?;
        work(move || PerceptronClassifier::builder().epochs(5).fit(&samples, &classes))
    }),
    ("`LinearModel` `fit`, N samples", 1000, |n| {
        let (samples, targets) = (normal(n, WIDTH)?, normal(n, 1)?);
        work(move || LinearModel::builder().fit(&samples, &targets))
    }),
    ("`Adaline` `fit`, 5 epochs, N samples", 1000, |n| {
        let (samples, targets) = (normal(n, WIDTH)?, normal(n, 1)?);
        work(move || Adaline::builder().epochs(5).fit(&samples, &targets))
    }),
    ("`KernelPerceptron` `fit`, 1 epoch, N samples", 1000, |n| {
        let (samples, classes) = labelled(n)?;
        work(move || KernelPerceptron::builder().epochs(1).fit(&samples, &classes))
    }),
    ("`HammingNetwork::predict`, N prototypes of 256 bits", 100, |n| {
        let network = HammingNetwork::new(bipolar(n, 256)?)?;
        in_turn(normal(100, 256)?, move |probe| network.predict(probe))
    }),
    ("`HopfieldMemory` `fit`, 1,000 neurons, N patterns", 10, |n| {
        let patterns = bipolar(n, 1000)?;
        work(move || HopfieldMemory::builder(1000).fit(&patterns))
    }),
    ("`HopfieldMemory::recall`, 1,000 neurons, N patterns", 10, |n| {
        let patterns = bipolar(n, 1000)?;
        let (memory, _) = HopfieldMemory::builder(1000).fit(&patterns)?;
        let flipped =
            |at: usize, bit: usize| patterns[at][bit] * if bit < 100 { -1.0 } else { 1.0 };
        in_turn(Batch::from_fn(n, 1000, flipped)?, move |probe| memory.recall(probe))
    }),
    ("`DenseMemory::recall`, 256 neurons, N patterns", 100, |n| {
        let patterns = bipolar(n, 256)?;
        let (memory, _) = DenseMemory::builder(256).fit(&patterns)?;
        in_turn(patterns, move |probe| memory.recall(probe))
    }),
    ("`ModernHopfield::recall`, 256 neurons, N patterns", 100, |n| {
        let patterns = bipolar(n, 256)?;
        let (memory, _) = ModernHopfield::builder(256).fit(&patterns)?;
        in_turn(patterns, move |probe| memory.recall(probe))
    }),
    ("`SelfOrganizingMap` `fit`, 10 x 10, 5 epochs, N samples", 1000, |n| {
        let samples = normal(n, WIDTH)?;
        work(move || SelfOrganizingMap::builder(10, 10).epochs(5).fit(&samples))
    }),
    ("`CompetitiveLayer` `fit`, 16 units, 5 epochs, N samples", 1000, |n| {
        let samples = normal(n, WIDTH)?;
        work(move || CompetitiveLayer::builder(16).epochs(5).fit(&samples))
    }),
    ("`Lvq` `fit`, 12 units, 5 epochs, N samples", 1000, |n| {
        let (samples, classes) = labelled(n)?;
        work(move || Lvq::builder(4).epochs(5).fit(&samples, &classes))
    }),
    ("`Annealer::solve`, 100 sweeps, a ring of N nodes", 100, |n| {
        let ring = MaxCut::from_edges(n, (0..n).map(|node| (node, (node + 1) % n, 1.0)))?;
        work(move || Annealer::new().sweeps(100).solve(&ring))
    }),
    ("`Elman` `fit`, 16 neurons, 5 epochs, N steps", 1000, |n| {
        let (inputs, targets) = (normal(n, 2)?, normal(n, 1)?);
        work(move || Elman::builder(16).epochs(5).fit(&inputs, &targets))
    }),
    ("`Narx::forecast`, 4 delays, N steps", 100, |n| {
        let past = TimeSeries::new(normal(100, 1)?)?;
        let model = Narx::builder(1..=4).build(&past)?;
        work(move || model.forecast(&past, n))
    }),
    ("`Table::parse_csv`, N rows of 20 numbers", 1000, |n| {
        let text = csv(n)?;
        work(move || perceptra::data::Table::parse_csv(&text))
    }),
    ("`Mlp::to_bytes`, 20-N-3", 5000, |n| {
        let net = network(n)?;
        work(move || net.to_bytes())
    }),
    ("`Mlp::from_bytes`, 20-N-3", 5000, |n| {
        let bytes = network(n)?.to_bytes()?;
        work(move || Mlp::<f32>::from_bytes(&bytes))
    }),
    ("`onnx::to_bytes`, 20-N-3", 5000, |n| {
        let net = network(n)?;
        work(move || onnx::to_bytes(&net))
    }),
    ("`onnx::from_bytes`, 20-N-3", 5000, |n| {
        let bytes = onnx::to_bytes(&network(n)?)?;
        work(move || onnx::from_bytes::<Mlp<f32>>(&bytes))
    }),
];

fn work<R>(call: impl Fn() -> perceptra::Result<R> + 'static) -> Result<Work> {
    Ok(Box::new(move || Ok(black_box(call()).map(drop)?)))
}

/// Each call takes the next of `samples`.
fn in_turn<R>(
    samples: Batch<'static, f32>,
    call: impl Fn(&[f32]) -> perceptra::Result<R> + 'static,
) -> Result<Work> {
    let mut turns = (0..samples.len()).cycle();
    Ok(Box::new(move || Ok(black_box(call(&samples[turns.next().unwrap_or(0)])).map(drop)?)))
}

fn network(hidden: usize) -> Result<Mlp<f32>> {
    Ok(Mlp::builder(WIDTH).dense(hidden, Activation::Relu).dense(3, Activation::Linear).build()?)
}

fn normal(samples: usize, width: usize) -> Result<Batch<'static, f32>> {
    let mut generator = random::seeded(width as u64);
    Ok(Batch::from_fn(samples, width, |_, _| random::normal(&mut generator))?)
}

fn bipolar(samples: usize, width: usize) -> Result<Batch<'static, f32>> {
    let mut generator = random::seeded(0);
    Ok(Batch::from_fn(samples, width, |_, _| if generator.random() { 1.0 } else { -1.0 })?)
}

/// Three classes that no line separates.
fn labelled(samples: usize) -> Result<(Batch<'static, f32>, Vec<usize>)> {
    let samples = normal(samples, WIDTH)?;
    let class = |x: &[f32]| usize::from(x[0] * x[1] > 0.0) + usize::from(x[2] > 0.0);
    let classes = samples.iter().map(class).collect();
    Ok((samples, classes))
}

fn csv(rows: usize) -> Result<String> {
    let mut text = Vec::from_iter((0..WIDTH).map(|column| format!("x{column}"))).join(",");
    for sample in &normal(rows, WIDTH)? {
        write!(text, "\n{}", Vec::from_iter(sample.iter().map(|x| format!("{x:.4}"))).join(","))?;
    }
    Ok(text)
}

fn main() -> Result<()> {
    println!("Microseconds a call, in f32.\n");
    let headings = ["Call", "N", "At N", "At 10 N", "Growth"];
    let table = Table::start(&headings, ROWS.iter().map(|row| row.0));
    for (label, size, prepare) in ROWS {
        let mut sizes = [prepare(*size)?, prepare(10 * size)?];
        let seconds = race(2, PACE, |which, calls| {
            let start = Instant::now();
            (0..calls).try_for_each(|_| sizes[which]())?;
            Ok(start.elapsed().as_secs_f64())
        })?;
        let (small, large) = (seconds[0], seconds[1]);
        let growth = format!("{:.1}", large / small);
        table.row(label, &[size.to_string(), microseconds(small), microseconds(large), growth]);
    }
    Ok(())
}
