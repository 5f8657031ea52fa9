//! Every kind of model, and how to load and run it. The fuzzer shares this list.

use perceptra::hamming::BitCode;
use perceptra::prelude::*;
use perceptra::recurrent::TimeSeries;
use perceptra::tabular::Schema;
use perceptra::{Persist, Result};

pub(crate) struct Kind {
    pub name: &'static str,
    /// Loads a model from the bytes of a file, and gives its outputs for a fixed input.
    pub run: fn(&[u8]) -> Result<Vec<f64>>,
}

/// Every saved model takes four inputs.
const PROBE: &[f32] = &[1.0, -1.0, 1.0, 1.0];
const PATTERN: &[f32] = &[1.0, -1.0, 1.0, -1.0];
const BITS: &[bool] = &[true, false, true, true];

macro_rules! kinds {
    ($($type:ty: |$model:pat_param| $outputs:expr,)*) => {
        &[$(Kind {
            name: <$type>::KIND,
            run: |bytes| {
                let $model = <$type as SaveLoad>::from_bytes(bytes)?;
                Ok($outputs.iter().map(|&output| output as f64).collect())
            },
        }),*]
    };
}

pub(crate) const KINDS: &[Kind] = kinds! {
    Dense<f32>: |layer| layer.forward(PROBE)?,
    Scaling<f32>: |scaling| [scaling.offset(), scaling.scale()].concat(),
    Mlp<f32>: |net| net.forward(PROBE)?,
    Checkpoint<f32>: |run|
        [run.network.forward(PROBE)?, vec![run.trainer.epochs_done() as f32]].concat(),

    Scaler<f32>: |scaler| scaler.transform(PROBE)?,
    RbfFeatures<f32>: |features| features.transform(PROBE)?,
    Schema<f32>: |schema| schema.encode(&table()?)?.0.as_flat(),
    Classifier<f32>: |model| model.forward_table(&table()?)?.as_flat(),
    Regressor<f32>: |model| model.predict_table(&table()?)?.as_flat(),

    LinearModel<f32>: |model| model.forward(PROBE)?,
    Adaline<f32>: |mut model| [model.step(PROBE, &[1.0, 0.0])?, model.forward(PROBE)?].concat(),
    Perceptron<f32>: |model| [model.forward(PROBE)?, model.predict(PROBE)?].concat(),
    PerceptronClassifier<f32>: |model| with_class(model.forward(PROBE)?, model.predict(PROBE)?),
    KernelPerceptron<f32>: |model| with_class(model.forward(PROBE)?, model.predict(PROBE)?),

    Maxnet: |net| net.run(&[4.0_f32, 1.0, 3.0, 2.0])?.outputs,
    HammingNetwork<f32>: |net| net.forward(PROBE)?,
    HammingIndex: |index|
        index.k_nearest(&BitCode::from_bools(BITS)?, 3)?.iter()
            .flat_map(|near| [near.index, near.distance]).collect::<Vec<_>>(),
    CompetitiveLayer<f32>: |layer| layer.forward(PROBE)?,
    Lvq<f32>: |lvq| with_class(lvq.forward(PROBE)?, lvq.predict(PROBE)?),
    SelfOrganizingMap<f32>: |map| with_class(map.forward(PROBE)?, map.locate(PROBE)?.1),

    ContinuousHopfield<f32>: |net| net.forward(PROBE)?,
    HopfieldMemory<f32>: |memory|
        with_energy(memory.recall(&[1.0, -1.0, 1.0, 0.0])?.state, memory.energy(PATTERN)?),
    DenseMemory<f32>: |memory| with_energy(memory.recall(PROBE)?.state, memory.energy(PROBE)?),
    ModernHopfield<f32>: |memory| [memory.energy(PROBE)?, memory.beta()],
    Ising: |problem| [problem.value(&[1, -1, 1, 1])?],
    Qubo: |problem| [problem.value(BITS)?],
    MaxCut: |problem| [problem.value(BITS)?],
    Cities: |cities| [cities.tour_length(&[0, 2, 1, 3])?],

    Delay<f32>: |mut delay| delay.step(PROBE)?,
    TappedDelayLine<f32>: |mut line| line.push(PROBE)?,
    AdaptiveFilter<f32>: |mut filter| [filter.step(1.0, 2.0)?.output, filter.apply(-1.0)?],
    RecurrentLayer<f32>: |mut layer| layer.step(PROBE)?,
    Elman<f32>: |mut net| net.step(PROBE)?,
    Narx<f32>: |model| model.forecast(&TimeSeries::new(PROBE)?, 3)?.as_flat(),
};

fn table() -> Result<Table> {
    let [mass, length] = [("mass", [1.0, f64::NAN]), ("length", [-1.0, 2.0])]
        .map(|(name, cells)| Column::from_numbers(name, cells));
    Table::new([Column::from_text("island", ["Dream", "Biscoe"]), length, mass])
}

fn with_class(outputs: Vec<f32>, class: usize) -> Vec<f32> {
    with_energy(outputs, class as f64)
}

fn with_energy(state: Vec<f32>, energy: f64) -> Vec<f32> {
    [state, vec![energy as f32]].concat()
}
