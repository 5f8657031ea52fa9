//! Core's kernels against naive oracles, and its plain types against their contracts.

mod batch;
mod math;
mod product;
mod record;
mod settle;
