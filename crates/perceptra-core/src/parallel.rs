//! The only module that knows about threads.
//!
//! Results must not depend on the number of threads. So callers give each piece of work its own
//! output, and combine the pieces in index order. `work` is a rough count of multiply-adds (or of
//! operations as cheap); small jobs stay on the calling thread, where they do not allocate.

use alloc::vec::Vec;

#[cfg(feature = "parallel")]
use rayon::prelude::*;

/// About 150 µs of vector arithmetic. Waking the pool costs a fair part of that.
#[cfg(feature = "parallel")]
const MIN_PARALLEL_WORK: usize = 1 << 24;

/// How many threads a job of this size would be given.
#[inline]
pub fn threads(work: usize) -> usize {
    #[cfg(feature = "parallel")]
    if work >= MIN_PARALLEL_WORK && !crate::simd::HELD.get() {
        return rayon::current_num_threads();
    }
    let _ = work;
    1
}

/// Calls `task(index, chunk)` for each chunk of `chunk_len` items; the last may be shorter.
pub fn for_each_chunk<E: Send>(
    items: &mut [E],
    chunk_len: usize,
    work: usize,
    task: impl Fn(usize, &mut [E]) + Sync,
) {
    if threads(work) > 1 {
        #[cfg(feature = "parallel")]
        return items.par_chunks_mut(chunk_len).enumerate().for_each(|(i, chunk)| task(i, chunk));
    }
    items.chunks_mut(chunk_len).enumerate().for_each(|(index, chunk)| task(index, chunk));
}

/// `task(0)`, `task(1)`, ... up to `count`, in that order.
pub fn map<R: Send>(count: usize, work: usize, task: impl Fn(usize) -> R + Sync) -> Vec<R> {
    if threads(work) > 1 {
        #[cfg(feature = "parallel")]
        return (0..count).into_par_iter().map(&task).collect();
    }
    (0..count).map(task).collect()
}

/// Runs two tasks, side by side if they are large.
pub fn join<A: Send, B: Send>(
    work: usize,
    first: impl FnOnce() -> A + Send,
    second: impl FnOnce() -> B + Send,
) -> (A, B) {
    if threads(work) > 1 {
        #[cfg(feature = "parallel")]
        return rayon::join(first, second);
    }
    (first(), second())
}

/// Runs a job that forks many times on a thread of the pool, which is then woken only once.
pub fn enter<R: Send>(work: usize, job: impl FnOnce() -> R + Send) -> R {
    if threads(work) > 1 {
        #[cfg(feature = "parallel")]
        return rayon::scope(|_| job());
    }
    job()
}
