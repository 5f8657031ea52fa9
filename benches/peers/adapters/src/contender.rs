//! A library that is ready to be timed.

use std::hint::black_box;
use std::time::Instant;

use anyhow::Result;

/// Where a call puts its result if it is being checked. Timed calls are spared the copy.
pub type Answer<'a> = Option<&'a mut Vec<f32>>;

/// A run of calls, each on the batch after the last one's.
#[derive(Clone, Copy, Debug)]
pub struct Turns {
    pub first: usize,
    pub calls: usize,
    /// After this many batches, the first comes again.
    pub batches: usize,
}

/// One library's way to do a [`Job`](crate::Job).
pub trait Contender {
    /// Does the job once, on this batch.
    fn call(&mut self, batch: usize, answer: Answer<'_>) -> Result<()>;

    /// The seconds that these calls take.
    fn time(&mut self, turns: Turns) -> Result<f64> {
        let (start, mut batch) = (Instant::now(), turns.first);
        for _ in 0..turns.calls {
            self.call(black_box(batch), None)?;
            // A division would show in the time of the smallest networks.
            batch = if batch + 1 == turns.batches { 0 } else { batch + 1 };
        }
        Ok(start.elapsed().as_secs_f64())
    }
}

impl<F: FnMut(usize, Answer<'_>) -> Result<()>> Contender for F {
    #[inline]
    fn call(&mut self, batch: usize, answer: Answer<'_>) -> Result<()> {
        self(batch, answer)
    }
}

/// A contender and the column that it belongs in.
pub struct Entry<'a> {
    pub name: &'static str,
    pub contender: Box<dyn Contender + 'a>,
}

impl<'a> Entry<'a> {
    /// An entry whose [`Contender::call`] is this closure.
    pub fn new(name: &'static str, call: impl FnMut(usize, Answer<'_>) -> Result<()> + 'a) -> Self {
        Self { name, contender: Box::new(call) }
    }
}
