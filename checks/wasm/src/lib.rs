//! A module that `run.mjs` drives, with no bindings generator.

#[cfg(not(target_feature = "simd128"))]
compile_error!("this check is of the simd128 kernels, but RUSTFLAGS has turned them off");

use std::cell::RefCell;

use perceptra::prelude::*;

thread_local! {
    static FILE: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
    static RUNNER: RefCell<Option<Runner<f32>>> = const { RefCell::new(None) };
}

/// Makes room for a saved network, and says where to copy it.
#[unsafe(no_mangle)]
extern "C" fn reserve(bytes: usize) -> *mut u8 {
    FILE.with_borrow_mut(|file| {
        file.resize(bytes, 0);
        file.as_mut_ptr()
    })
}

/// Loads the network that was copied in.
#[unsafe(no_mangle)]
extern "C" fn load() -> bool {
    keep(FILE.with_borrow(|file| Mlp::from_bytes(file)))
}

#[unsafe(no_mangle)]
extern "C" fn train_xor() -> bool {
    keep(families::train_xor())
}

/// The output of the network that was last loaded or trained, or NaN if there is none.
#[unsafe(no_mangle)]
extern "C" fn forward(a: f32, b: f32) -> f32 {
    RUNNER
        .with_borrow_mut(|runner| Some(runner.as_mut()?.forward(&[a, b]).ok()?[0]))
        .unwrap_or(f32::NAN)
}

#[unsafe(no_mangle)]
extern "C" fn train_each_family() -> bool {
    families::train_each().is_ok()
}

/// Runs a batch that would be spread over threads, if this target had them.
#[unsafe(no_mangle)]
extern "C" fn large_batch_matches_one_sample() -> bool {
    let compare = || -> perceptra::Result<bool> {
        let net = Mlp::<f32>::builder(256).dense(256, Activation::Tanh).build()?;
        let values: Vec<f32> = (0..1024 * 256).map(|i| (i as f32).sin()).collect();
        let inputs = Batch::from_flat(&values, 256)?;
        let (all, last) = (net.forward_batch(&inputs)?, net.forward(&inputs[1023])?);
        Ok(all[1023].iter().zip(last).all(|(a, b)| (a - b).abs() < 1e-4))
    };
    compare().unwrap_or(false)
}

fn keep(net: perceptra::Result<Mlp<f32>>) -> bool {
    RUNNER.set(net.ok().map(Runner::from));
    RUNNER.with_borrow(Option::is_some)
}
