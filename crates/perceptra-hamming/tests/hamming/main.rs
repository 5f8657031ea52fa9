//! The crate through its public interface.

mod maxnet;
mod network;
mod search;

use perceptra_core::Persist;
use proptest::test_runner::{Config, RngSeed};

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

fn assert_round_trip<M: Persist + PartialEq + std::fmt::Debug>(model: &M) {
    assert_eq!(&M::from_record(model.to_record().unwrap()).unwrap(), model);
}

#[track_caller]
fn assert_fails<V: std::fmt::Debug>(result: perceptra_core::Result<V>, words: &str) {
    let message = result.unwrap_err().to_string();
    assert!(message.contains(words), "{message:?} lacks {words:?}");
}
