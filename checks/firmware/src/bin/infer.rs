//! Runs a network that a desktop trained and saved.

#![no_std]
#![no_main]

use perceptra::prelude::*;

#[cortex_m_rt::entry]
fn main() -> ! {
    firmware::run::<{ 16 << 10 }>(|| {
        let net = Mlp::<f32>::from_bytes(include_bytes!("../../../xor.safetensors"))?;
        families::assert_xor(&mut Runner::from(net))
    })
}
