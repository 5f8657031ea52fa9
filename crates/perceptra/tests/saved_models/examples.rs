//! The models that the files were made from.

use perceptra::prelude::*;
use perceptra::tabular::{Feature, Schema};
use perceptra::{Persist, Record, Result};

const SAMPLES: &[[f32; 4]; 4] =
    &[[0.5, -1.5, 2.0, 1.0], [1.0, 0.25, -0.5, 3.0], [-2.0, 1.0, 0.75, 0.0], [0.1, 0.2, 0.3, -0.4]];
const PATTERNS: &[[f32; 4]; 2] = &[[1.0, -1.0, 1.0, -1.0], [-1.0, 1.0, 1.0, -1.0]];
const TARGETS: &[[f32; 2]; 4] = &[[1.0, 0.0], [0.0, 1.0], [1.0, 1.0], [0.0, 0.0]];
const LABELS: &[usize; 4] = &[7, 2, 2, 5];
const BIAS: &[f32; 4] = &[0.1, -0.2, 0.3, -0.4];
const EDGES: [(usize, usize, f64); 4] = [(0, 1, 2.0), (1, 2, -0.5), (2, 3, 1.25), (0, 3, 4.0)];

macro_rules! records {
    ($($model:expr),* $(,)?) => { vec![$($model.to_record()?),*] };
}

pub(crate) fn records() -> Result<Vec<Record>> {
    Ok([dense()?, classical()?, recurrent()?].concat())
}

fn network(inputs: usize, outputs: usize, last: Activation, seed: u64) -> Result<Mlp<f32>> {
    let hidden = Activation::LeakyRelu { slope: 0.1 };
    Mlp::builder(inputs).dense(3, hidden).dense(outputs, last).seed(seed).build()
}

fn dense() -> Result<Vec<Record>> {
    let scaling = Scaling::standard(SAMPLES)?.clamped(&[-0.5; 4], &[f32::INFINITY; 4])?;
    let mut net = network(4, 2, Activation::Linear, 0)?;
    net.set_input_scaling(scaling.clone())?;
    net.set_output_scaling(Scaling::standard(TARGETS)?)?;
    let mut trainer = Trainer::new(AdamW::new(0.01)).epochs(3);
    trainer.fit(&mut net, SAMPLES, TARGETS)?;

    let features =
        [("mass", vec![]), ("island", vec!["Biscoe".into(), "Dream".into()]), ("length", vec![])];
    let features = features.map(|(name, categories)| Feature { name: name.into(), categories });
    let schema = Schema::new(features.into(), BIAS.into())?;
    let pair = |last| (1..=2).map(|seed| network(4, 2, last, seed)).collect::<Result<_>>();
    let names = || vec![String::from("first"), String::from("second")];
    Ok(records![
        Dense::from_rows(SAMPLES, BIAS, Activation::Maxout { group: 2 })?,
        scaling,
        net,
        Checkpoint { network: net, trainer },
        Scaler::standard(SAMPLES)?,
        RbfFeatures::new(SAMPLES, 2.0)?,
        schema,
        Classifier::from_parts(schema.clone(), pair(Activation::Softmax)?, "kind".into(), names())?,
        Regressor::from_parts(schema, pair(Activation::Linear)?, names())?,
    ])
}

fn classical() -> Result<Vec<Record>> {
    let mut adaline = Adaline::<f32>::builder().rate(0.5).build(4, 2)?;
    adaline.step(&SAMPLES[0], &TARGETS[0])?;
    let mut index = HammingIndex::new(4)?;
    index.add_bytes(&[0b0001, 0b1101, 0b0110])?;
    Ok(records![
        LinearModel::from_rows(SAMPLES, BIAS)?,
        adaline,
        Perceptron::from_rows(SAMPLES, BIAS, Activation::Hardlims)?,
        PerceptronClassifier::<f32>::builder().fit(SAMPLES, LABELS)?.0,
        KernelPerceptron::<f32>::builder().fit(SAMPLES, LABELS)?.0,
        Maxnet::new(4)?,
        HammingNetwork::new(PATTERNS)?,
        index,
        CompetitiveLayer::from_rows(SAMPLES)?,
        Lvq::from_rows(SAMPLES, LABELS, LvqRule::Lvq1)?,
        SelfOrganizingMap::from_rows(2, 2, SAMPLES)?,
        ContinuousHopfield::from_rows(&SAMPLES.map(|row| row.map(|weight| weight / 8.0)), BIAS)?,
        HopfieldMemory::builder(4).fit(PATTERNS)?.0,
        DenseMemory::builder(4).degree(3).fit(PATTERNS)?.0,
        ModernHopfield::builder(4).fit(SAMPLES)?.0,
        Ising::from_couplings(BIAS, EDGES)?,
        Qubo::from_matrix(SAMPLES)?,
        MaxCut::from_edges(4, EDGES)?,
        Cities::from_coordinates(TARGETS)?,
    ])
}

/// Each has taken a step, so that it has a state to save.
fn recurrent() -> Result<Vec<Record>> {
    let mut delay = Delay::new(BIAS)?;
    delay.step(&SAMPLES[0])?;
    let mut line = TappedDelayLine::new(2, 4)?;
    line.push(&SAMPLES[0])?;
    let mut filter = AdaptiveFilter::builder(2).rate(0.5).build()?;
    filter.run(&SAMPLES[0], &SAMPLES[1])?;
    let mut layer = RecurrentLayer::from_rows(SAMPLES, SAMPLES, BIAS, Activation::Sigmoid)?;
    layer.step(&SAMPLES[3])?;
    Ok(records![
        delay,
        line,
        filter,
        layer,
        Elman::new(layer, network(4, 2, Activation::Linear, 3)?)?,
        Narx::new(network(2, 1, Activation::Linear, 4)?, [1, 3], [])?,
    ])
}
