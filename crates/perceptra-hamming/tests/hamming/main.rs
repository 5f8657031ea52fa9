//! The crate through its public interface.

mod bad_input;
mod competitive;
mod lvq;
mod maxnet;
mod network;
mod search;
mod som;

use perceptra_core::nalgebra::DMatrix;
use perceptra_core::{Batch, Persist, Real, random};
use proptest::test_runner::{Config, RngSeed};

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// `counts[i]` samples around `centres[i]`, with a standard deviation of 1, and the `i` of each.
fn blobs(centres: &[[f64; 2]], counts: &[usize]) -> (Vec<[f64; 2]>, Vec<usize>) {
    let mut generator = random::seeded(1);
    let labels: Vec<usize> = (0..counts.len()).flat_map(|i| vec![i; counts[i]]).collect();
    let mut near = |&i: &usize| centres[i].map(|x| x + random::normal::<f64>(&mut generator));
    (labels.iter().map(&mut near).collect(), labels)
}

fn uniform<T: Real>(seed: u64, samples: usize, width: usize) -> Batch<'static, T> {
    let mut generator = random::seeded(seed);
    Batch::from_fn(samples, width, |_, _| random::uniform(&mut generator, 0.0, 1.0)).unwrap()
}

fn rows_of<T: Real>(weights: DMatrix<T>) -> Batch<'static, T> {
    Batch::from_rows(&weights).unwrap()
}

fn distance<T: Real>(a: &[T], b: &[T]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a.as_f64() - b.as_f64()).powi(2)).sum::<f64>().sqrt()
}

/// The 8 x 8 digits that the examples ship, with pixels from 0 to 1.
fn digits() -> (Batch<'static, f32>, Vec<usize>) {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/data/digits.csv");
    let text = std::fs::read_to_string(path).unwrap();
    let parse = |line: &str| line.split(',').map(|cell| cell.parse().unwrap()).collect();
    let rows: Vec<Vec<usize>> = text.lines().skip(1).map(parse).collect();
    let pixels = Batch::from_fn(rows.len(), 64, |row, pixel| rows[row][pixel] as f32 / 16.0);
    (pixels.unwrap(), rows.iter().map(|row| row[64]).collect())
}

fn assert_round_trip<M: Persist + PartialEq + std::fmt::Debug>(model: &M) {
    assert_eq!(&M::from_record(model.to_record().unwrap()).unwrap(), model);
}

#[track_caller]
fn assert_fails<V: std::fmt::Debug>(result: perceptra_core::Result<V>, words: &str) {
    let message = result.unwrap_err().to_string();
    assert!(message.contains(words), "{message:?} lacks {words:?}");
}
