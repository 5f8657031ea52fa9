//! Seeded random numbers: one seed gives one sequence on every platform, and nothing reads the
//! operating system's entropy.
//!
//! ```
//! use perceptra_core::random::{self, RngExt};
//!
//! let mut generator = random::seeded(7);
//! let noise: f32 = random::normal(&mut generator);
//! let die = generator.random_range(1..=6);
//! assert_eq!(noise, random::normal(&mut random::seeded(7)));
//! assert!((1..=6).contains(&die));
//! ```

use rand::SeedableRng;
pub use rand::seq::SliceRandom;
pub use rand::{Rng, RngExt};
use rand_distr::StandardNormal;

use crate::Real;

/// The generator behind every seed: xoshiro256++.
pub type Generator = rand::rngs::Xoshiro256PlusPlus;

/// The generator for `seed`.
pub fn seeded(seed: u64) -> Generator {
    Generator::seed_from_u64(seed)
}

/// One of many unrelated generators for `seed`.
///
/// An epoch or a restart draws from the stream of its own index. Its numbers then do not depend
/// on what ran before it or on which thread runs it, and a checkpoint needs only the counter.
pub fn stream(seed: u64, index: u64) -> Generator {
    seeded(seeded(seed).next_u64() ^ index)
}

/// A draw from the normal distribution with mean 0 and variance 1.
#[inline]
pub fn normal<T: Real>(generator: &mut Generator) -> T {
    T::of(generator.sample(StandardNormal))
}

/// A draw from the uniform distribution between `low` and `high`.
#[inline]
pub fn uniform<T: Real>(generator: &mut Generator, low: f64, high: f64) -> T {
    T::of(low + (high - low) * generator.random::<f64>())
}
