//! Trains a model of each family.

#![no_std]
#![no_main]

#[cortex_m_rt::entry]
fn main() -> ! {
    firmware::run::<{ 2 << 20 }>(families::train_each)
}
