//! How fast one core can multiply and add, with nothing to load or store.

use std::hint::black_box;
use std::time::Instant;

use anyhow::Result;
use perceptra::kernel;
use perceptra::simd::prelude::*;

use crate::timing::{Pace, race};

/// Enough independent sums to hide the latency, and few enough for AVX2's registers.
const SUMS: usize = 12;

kernel! {
    /// Does `rounds` multiply-adds to each sum, and returns the operations in one round.
    pub fn spin(rounds: usize) -> usize = |simd| {
        let one = splat(simd, 1.0_f32);
        let ([factor, term], mut sums) = black_box(([one; 2], [one; SUMS]));
        for _ in 0..rounds {
            for sum in &mut sums {
                *sum = factor.mul_add(term, *sum);
            }
        }
        black_box(sums);
        2 * SUMS * one.as_slice().len()
    }
}

/// Floating-point operations a second in f32, with the widest vectors that the CPU has.
pub fn flops() -> Result<f64> {
    let seconds = race(1, Pace { rounds: 21, seconds: 0.005 }, |_, rounds| {
        let start = Instant::now();
        spin(rounds);
        Ok(start.elapsed().as_secs_f64())
    })?;
    Ok(spin(0) as f64 / seconds[0])
}
