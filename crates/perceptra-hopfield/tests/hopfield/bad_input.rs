//! Whatever is passed, a call returns: an error with the model unchanged, or finite results.

use std::fmt::Debug;

use perceptra_core::random::{self, Generator, RngExt};
use perceptra_core::{Batch, Persist, Result, Values};
use perceptra_hopfield::prelude::*;

const NUMBERS: [f64; 12] = [
    0.0,
    0.5,
    -3.0,
    1e-44,
    1e-320,
    1e19,
    3e38,
    -3e38,
    f64::MAX,
    f64::NAN,
    f64::INFINITY,
    f64::NEG_INFINITY,
];

/// Mostly sound arguments, so that a fault is met deep inside a call as well as at its door.
struct Source(Generator);

impl Source {
    fn number(&mut self) -> f64 {
        match self.0.random_range(0..200) {
            odd @ 0..12 => NUMBERS[odd],
            other => [-1.0, 1.0][other % 2],
        }
    }

    fn small(&mut self) -> usize {
        if self.0.random_ratio(9, 10) { 3 } else { self.0.random_range(0..5) }
    }

    fn count(&mut self) -> usize {
        if self.0.random_ratio(9, 10) {
            self.small()
        } else {
            usize::MAX >> self.0.random_range(0..20)
        }
    }

    fn vector(&mut self) -> Vec<f32> {
        (0..self.small()).map(|_| self.number() as f32).collect()
    }

    fn batch(&mut self) -> Batch<'static, f32> {
        Batch::from_fn(self.small(), self.small().max(1), |_, _| self.number() as f32).unwrap()
    }

    fn terms(&mut self) -> Vec<(usize, usize, f64)> {
        (0..self.small()).map(|i| (i, self.count().saturating_sub(1), self.number())).collect()
    }

    /// Loads the model with one entry spoilt.
    fn spoil<M: Persist>(&mut self, model: &M) -> Result<M> {
        let mut record = model.to_record()?;
        let at = self.0.random_range(0..record.settings.len() + record.tensors.len());
        if let Some(tensor) = record.tensors.values_mut().nth(at) {
            match (&mut tensor.values, self.0.random()) {
                (Values::F32(values), true) => values.fill_with(|| self.number() as f32),
                (Values::F64(values), true) => values.fill_with(|| self.number()),
                (Values::U64(values), true) => values.fill_with(|| self.count() as u64),
                _ => {
                    (tensor.shape, tensor.values) =
                        (vec![0, self.count()], Values::F32(Vec::new()));
                }
            }
        } else if let Some(text) = record.settings.values_mut().nth(at - record.tensors.len()) {
            *text = self.count().to_string();
        }
        M::from_record(record)
    }
}

fn finite(result: Result<impl Debug>) {
    if let Ok(value) = result {
        let text = format!("{value:?}");
        assert!(!text.contains("NaN") && !text.contains("inf"), "{text}");
    }
}

fn for_many_seeds(trial: impl Fn(&mut Source) -> Result<()>) {
    let whole = (0..2000).filter(|&seed| trial(&mut Source(random::seeded(seed))).is_ok()).count();
    assert!((20..1980).contains(&whole), "{whole} trials met no error");
}

macro_rules! try_memory {
    ($source:ident, $settings:expr) => {{
        let mut memory = $settings.max_steps($source.count()).build()?;
        for _ in 0..3 {
            finite(memory.recall(&$source.vector()));
            finite(memory.recall_batch($source.batch()));
            finite(memory.energy(&$source.vector()));
            finite(Ok(memory.pattern($source.count())));
            let before = memory.clone();
            assert!(memory.store($source.batch()).is_ok() || memory == before);
        }
        finite($source.spoil(&memory).and_then(|loaded| loaded.recall(&$source.vector())));
        memory
    }};
}

#[test]
fn the_discrete_memory_survives() {
    for_many_seeds(|source| {
        let settings = HopfieldMemory::builder(source.count())
            .rule(StorageRule::ALL[source.0.random_range(0..3)]);
        let settings = if source.0.random() { settings.asynchronous(true) } else { settings };
        finite(try_memory!(source, settings).trace(&source.vector()));
        Ok(())
    });
}

#[test]
fn the_dense_memory_survives() {
    for_many_seeds(|source| {
        try_memory!(source, DenseMemory::builder(source.count()).degree(source.count() as u32));
        Ok(())
    });
}

#[test]
fn the_modern_memory_survives() {
    for_many_seeds(|source| {
        let settings = ModernHopfield::builder(source.count());
        let settings = if source.0.random() { settings.beta(source.number()) } else { settings };
        let probe: Vec<_> = source.vector().into_iter().map(|x| (x != 1.0).then_some(x)).collect();
        finite(try_memory!(source, settings).complete(&probe));
        Ok(())
    });
}

#[test]
fn the_continuous_network_survives() {
    for_many_seeds(|source| {
        finite(ContinuousHopfield::from_patterns(source.batch()));
        let network = ContinuousHopfield::from_rows(source.batch(), &source.vector())?;
        finite(source.spoil(&network));
        let network = network.with_max_steps(source.count())?;
        finite(network.forward(&source.vector()));
        finite(network.recall(&source.vector()));
        finite(network.trace(&source.vector()));
        finite(network.energy(&source.vector()));
        Ok(())
    });
}

#[test]
fn the_annealer_survives() {
    for_many_seeds(|source| {
        let mut annealer = Annealer::new().restarts(source.count()).sweeps(source.count());
        if source.0.random() {
            annealer = annealer.temperatures(source.number(), source.number());
        }
        finite(Qubo::from_matrix(source.batch()).and_then(|problem| annealer.solve(&problem)));
        finite(
            Qubo::from_entries(source.count(), source.terms())
                .and_then(|problem| annealer.solve(&problem)),
        );
        finite(
            MaxCut::from_edges(source.count(), source.terms())
                .and_then(|problem| annealer.solve(&problem)),
        );
        finite(Ising::from_matrix(&source.vector(), source.batch()));
        let problem = Ising::from_couplings(&source.vector(), source.terms().into_iter().take(2))?;
        finite(problem.value(&source.vector().iter().map(|&x| x as i8).collect::<Vec<_>>()));
        finite(source.spoil(&problem).and_then(|problem| annealer.solve(&problem)));
        Ok(())
    });
}

#[test]
fn the_salesman_survives() {
    for_many_seeds(|source| {
        finite(Cities::from_distances(source.batch()));
        finite(Cities::from_fn(source.count(), |_, _| source.number().abs()));
        let cities = Cities::from_coordinates(source.batch())?;
        finite(source.spoil(&cities));
        finite(cities.tour_length(&[0, 1, source.count().saturating_sub(1)]));
        let network = HopfieldTank::new().restarts(source.count()).cooling(source.number() / 4.0);
        finite(Ok(network.two_opt(true).solve(&cities)?));
        Ok(())
    });
}
