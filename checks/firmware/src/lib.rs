//! What the two Cortex-M programs share: a heap, and a way to report to qemu.

#![no_std]

// It supplies the critical section that guards the heap.
use cortex_m as _;
use embedded_alloc::LlffHeap;
use semihosting::{println, process};

#[global_allocator]
static HEAP: LlffHeap = LlffHeap::empty();

/// Runs `program` with a heap of `BYTES`, then ends the emulation with its result.
pub fn run<const BYTES: usize>(program: fn() -> perceptra::Result<()>) -> ! {
    // This frame is never left, so the heap can live in it.
    let mut memory = [core::mem::MaybeUninit::<u8>::uninit(); BYTES];
    // SAFETY: nothing has allocated yet, and nothing else uses `memory`.
    unsafe { HEAP.init(memory.as_mut_ptr() as usize, BYTES) };
    if let Err(error) = program() {
        println!("{error}");
        process::exit(1);
    }
    process::exit(0)
}
