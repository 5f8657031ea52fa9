//! Tests of the memories and optimisers through their public interface.

mod anneal;
mod bad_input;
mod continuous;
mod dense;
mod memory;
mod modern;
mod projection;
mod tour;

use std::fmt::Debug;

use perceptra_core::random::{Generator, RngExt, SliceRandom};
use perceptra_core::{Persist, Real};

fn random_patterns<T: Real>(generator: &mut Generator, count: usize, bits: usize) -> Vec<Vec<T>> {
    let mut bit = || if generator.random() { T::ONE } else { -T::ONE };
    (0..count).map(|_| (0..bits).map(|_| bit()).collect()).collect()
}

fn flipped<T: Real>(generator: &mut Generator, pattern: &[T], flips: usize) -> Vec<T> {
    let (mut places, mut probe): (Vec<_>, _) = ((0..pattern.len()).collect(), pattern.to_vec());
    places.shuffle(generator);
    places[..flips].iter().for_each(|&place| probe[place] = -probe[place]);
    probe
}

fn assert_round_trip<M: Persist + PartialEq + Debug>(model: &M) {
    assert_eq!(&M::from_record(model.to_record().unwrap()).unwrap(), model);
}
