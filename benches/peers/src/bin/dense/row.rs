//! A row of a table: a network, a batch size and a kind of input.

use std::str::FromStr;
use std::sync::LazyLock;

use adapters::{Function, Job, Layer};
use anyhow::{Context, Error, Result, anyhow, bail, ensure};
use perceptra::data::idx::LabelledImages;
use perceptra::prelude::*;
use perceptra::random::{self, RngExt};

const NAMED: [(&str, &str); 5] = [
    ("xor", "2-4-1:tanh"),
    ("control", "8-32-32-4:tanh"),
    ("tabular", "64-128-64-10:relu"),
    ("mnist", "784-128-10:relu"),
    ("wide", "784-1024-1024-10:relu"),
];

const FUNCTIONS: [(Activation, Function); 6] = [
    (Activation::Linear, Function::Linear),
    (Activation::Relu, Function::Relu),
    (Activation::Tanh, Function::Tanh),
    (Activation::Sigmoid, Function::Sigmoid),
    (Activation::Gelu, Function::Gelu),
    (Activation::Softmax, Function::Softmax),
];

static MNIST: LazyLock<Result<LabelledImages<f32>>> =
    LazyLock::new(|| Ok(perceptra_peers::mnist()?.train));

pub struct Row {
    pub label: String,
    inputs: usize,
    layers: Vec<(usize, (Activation, Function))>,
    samples: usize,
    /// MNIST's images, four fifths of whose pixels are zero, in place of normal random numbers.
    images: bool,
}

impl FromStr for Row {
    type Err = Error;

    fn from_str(label: &str) -> Result<Self> {
        let (network, batch) = label.split_once('/').context("it does not end in /BATCH")?;
        let network =
            NAMED.iter().find(|named| named.0 == network).map_or(network, |named| named.1);
        let mut parts = network.splitn(3, ':');
        let mut widths = Vec::new();
        for part in parts.next().unwrap_or_default().split('-') {
            let (width, repeats) = part.split_once('x').unwrap_or((part, "1"));
            widths.extend([count(width)?].repeat(count(repeats)?));
        }
        let hidden = function(parts.next().unwrap_or("relu"))?;
        let output = function(parts.next().unwrap_or("linear"))?;
        let [inputs, ref between @ .., outputs] = widths[..] else {
            bail!("a network needs at least two widths");
        };
        let layers = between.iter().map(|&width| (width, hidden)).chain([(outputs, output)]);
        let (samples, images) = batch.strip_suffix("@images").map_or((batch, false), |n| (n, true));
        ensure!(!images || inputs == 784, "an image needs 784 inputs");
        let (label, samples) = (label.into(), count(samples)?);
        Ok(Self { label, inputs, layers: layers.collect(), samples, images })
    }
}

fn count(text: &str) -> Result<usize> {
    let count = text.parse().ok().filter(|count| (1..=1_000_000).contains(count));
    count.with_context(|| format!("{text:?} is not a number from 1 to 1000000"))
}

fn function(name: &str) -> Result<(Activation, Function)> {
    FUNCTIONS.into_iter().find(|(activation, _)| activation.name() == name).with_context(|| {
        let names = FUNCTIONS.map(|(activation, _)| activation.name());
        format!("{name:?} is not one of {}", names.join(", "))
    })
}

/// For each request, the row that it describes or else the `usual` rows that contain it. With no
/// requests, all of the `usual` rows, whose labels are separated by white space.
pub fn select(usual: &str, requests: &[String]) -> Result<Vec<Row>> {
    let matching = |part: &str| -> Result<Vec<Row>> {
        usual.split_whitespace().filter(|label| label.contains(part)).map(str::parse).collect()
    };
    let mut rows = if requests.is_empty() { matching("")? } else { Vec::new() };
    for request in requests {
        match (request.parse(), matching(request)?) {
            (Ok(row), _) => rows.push(row),
            (Err(error), found) if found.is_empty() => {
                bail!("no row's label contains {request:?}, and it is not a row itself: {error}");
            }
            (Err(_), found) => rows.extend(found),
        }
    }
    Ok(rows)
}

impl Row {
    /// A network of random weights, and the same for the peers along with about `distinct` samples,
    /// so that no branch predictor can learn them.
    pub fn prepare(&self, distinct: usize) -> Result<(Mlp<f32>, Job)> {
        let mut generator = random::seeded(1);
        let layers = self.layers.iter();
        let mut net = layers
            .fold(Mlp::builder(self.inputs), |net, &(neurons, (f, _))| net.dense(neurons, f))
            .build()?;
        let mut layers = Vec::new();
        for (index, &(neurons, (_, function))) in self.layers.iter().enumerate() {
            let bias: Vec<_> =
                (0..neurons).map(|_| random::uniform(&mut generator, -0.1, 0.1)).collect();
            net.set_bias(index, &bias)?;
            let weights = net.layers()[index].weights().iter().copied().collect();
            layers.push(Layer { weights, bias, function });
        }

        let count = (distinct / self.samples).max(2) * self.samples;
        perceptra::check::fits::<f32>("the inputs", &[count, self.inputs])?;
        let (values, classes): (Vec<_>, Vec<_>) = if self.images {
            let mnist = MNIST.as_ref().map_err(|error| anyhow!("{error:#}"))?;
            let pixels = mnist.images.iter().cycle().take(count).flatten();
            (pixels.copied().collect(), mnist.labels.iter().cycle().take(count).copied().collect())
        } else {
            let values = (0..count * self.inputs).map(|_| random::normal::<f32>(&mut generator));
            (
                values.collect(),
                (0..count).map(|_| generator.random_range(..net.outputs())).collect(),
            )
        };
        let batches = values.chunks(self.samples * self.inputs).map(Vec::from).collect();
        let classes = classes.chunks(self.samples).map(Vec::from).collect();
        Ok((net, Job { layers, samples: self.samples, batches, classes }))
    }
}
