use std::collections::BTreeMap;
use std::fmt::Debug;
use std::path::{Path, PathBuf};

use perceptra_core::{Batch, Real, Result, random};
use perceptra_mlp::Activation::{self, *};
use perceptra_mlp::{Mlp, Scaling};
use perceptra_tabular::{Classifier, Feature, Regressor, Schema};
use serde::{Deserialize, Serialize};

pub(crate) fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name)
}

#[derive(Deserialize)]
pub(crate) struct Expected {
    pub onnx: BTreeMap<String, Case>,
    pub refused: BTreeMap<String, String>,
    pub state_dicts: BTreeMap<String, Case>,
    pub policies: BTreeMap<String, Case>,
    #[serde(rename = "two_heads.safetensors")]
    pub two_heads: Case,
}

pub(crate) fn expected() -> Expected {
    serde_json::from_slice(&std::fs::read(fixture("expected.json")).unwrap()).unwrap()
}

/// What another framework gives for some inputs, or should give.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Case {
    pub inputs: Vec<Vec<f64>>,
    pub outputs: Vec<Vec<f64>>,
    #[serde(default)]
    pub labels: Vec<String>,
    #[serde(default)]
    pub classes: Vec<usize>,
}

impl Case {
    pub(crate) fn inputs<T: Real>(&self) -> Batch<'static, T> {
        Batch::from_fn(self.inputs.len(), self.inputs[0].len(), |i, j| T::of(self.inputs[i][j]))
            .unwrap()
    }

    /// The largest difference, relative to the largest output.
    pub(crate) fn error<T: Real>(&self, net: &Mlp<T>) -> f64 {
        let (found, expected) = (net.forward_batch(self.inputs()).unwrap(), self.outputs.concat());
        assert_eq!(found.as_flat().len(), expected.len());
        let differences =
            found.as_flat().iter().zip(&expected).map(|(a, b)| (a.as_f64() - b).abs());
        let largest = expected.iter().map(|output| output.abs()).max_by(f64::total_cmp);
        differences.max_by(f64::total_cmp).unwrap() / largest.unwrap()
    }
}

#[track_caller]
pub(crate) fn assert_refused<V: Debug>(result: Result<V>, cause: &str) {
    let message = result.unwrap_err().to_string();
    assert!(message.contains(cause), "{message:?} does not say {cause:?}");
}

pub(crate) const ACTIVATIONS: [Activation; 20] = [
    Hardlim,
    Hardlims,
    Linear,
    Satlin,
    Satlins,
    Sigmoid,
    Tanh,
    Relu,
    Softplus,
    Silu,
    Gelu,
    GeluTanh,
    Softmax,
    LogSoftmax,
    Compet,
    Clamp { min: -0.25, max: 0.5 },
    Clamp { min: f64::NEG_INFINITY, max: 0.5 },
    LeakyRelu { slope: 0.1 },
    Elu { alpha: 0.7 },
    Maxout { group: 3 },
];

/// A 3-6-2 network, with biases that are not zero.
pub(crate) fn network<T: Real>(hidden: Activation, last: Activation) -> Mlp<T> {
    let mut net = Mlp::builder(3).dense(6, hidden).dense(2, last).seed(1).build().unwrap();
    let mut generator = random::seeded(2);
    for (layer, neurons) in [(0, 6), (1, 2)] {
        let bias: Vec<T> = (0..neurons).map(|_| random::normal(&mut generator)).collect();
        net.set_bias(layer, &bias).unwrap();
    }
    net
}

fn of<T: Real, const N: usize>(values: [f64; N]) -> [T; N] {
    values.map(T::of)
}

fn with_input_scaling<T: Real>(mut net: Mlp<T>) -> Mlp<T> {
    let scaling = Scaling::new(&of([0.3, -1.0, 0.0]), &of([0.7, -3.0, 1.0])).unwrap();
    let (min, max) = (of([-1.0, f64::NEG_INFINITY, 0.1]), of([f64::INFINITY, 0.5, 2.0]));
    net.set_input_scaling(scaling.clamped(&min, &max).unwrap()).unwrap();
    net
}

/// A [`network`] that scales and clamps its inputs and outputs.
pub(crate) fn scaled<T: Real>(hidden: Activation) -> Mlp<T> {
    let mut net = with_input_scaling(network(hidden, Linear));
    let scaling = Scaling::new(&of([10.0, -0.1]), &of([3.0, -0.3])).unwrap();
    let (min, max) = (of([9.0, f64::NEG_INFINITY]), of([f64::INFINITY, 0.0]));
    net.set_output_scaling(scaling.clamped(&min, &max).unwrap()).unwrap();
    net
}

fn schema<T: Real>() -> Schema<T> {
    let mass = Feature { name: "mass \"in\" g".into(), categories: vec![] };
    let island = Feature { name: "île".into(), categories: vec!["a,\nb".into(), "c".into()] };
    Schema::new(vec![mass, island], of([1.5, 0.25, 0.75]).into()).unwrap()
}

pub(crate) fn classifier<T: Real>(hidden: &[Activation]) -> Classifier<T> {
    let networks = hidden.iter().map(|&hidden| with_input_scaling(network(hidden, Softmax)));
    let labels = vec!["3".into(), "7".into()];
    Classifier::from_parts(schema(), networks.collect(), "kind".into(), labels).unwrap()
}

pub(crate) fn regressor<T: Real>(hidden: &[Activation]) -> Regressor<T> {
    let networks = hidden.iter().map(|&hidden| scaled(hidden)).collect();
    Regressor::from_parts(schema(), networks, vec!["y1".into(), "y2".into()]).unwrap()
}
