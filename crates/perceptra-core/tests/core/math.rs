use perceptra_core::simd::at_every_level;
use perceptra_core::{Real, math, random};

/// Arguments of every magnitude, and many more in the range where the functions bend.
fn arguments<T: Real>() -> Vec<T> {
    let mut generator = random::seeded(1);
    let reach = T::MAX.as_f64().ln();
    let mut uniform = |low, high| random::uniform::<f64>(&mut generator, low, high);
    let mut arguments = Vec::new();
    for _ in 0..20_001 {
        let size = uniform(-reach - 15.0, reach).exp();
        arguments.extend([
            size,
            -size,
            uniform(-reach, reach),
            uniform(-10.0, 10.0),
            uniform(0.5, 2.0),
        ]);
    }
    arguments.into_iter().map(T::of).collect()
}

fn assert_bound<T: Real>(function: fn(&mut [T]), oracle: fn(f64) -> f64, bound: f64) {
    let arguments = arguments::<T>();
    at_every_level(|| {
        let mut results = arguments.clone();
        function(&mut results);
        for (x, found) in arguments.iter().zip(results) {
            let (found, expected) = (found.as_f64(), oracle(x.as_f64()));
            let close = if !T::of(expected).is_finite() {
                found == T::of(expected).as_f64() || (found.is_nan() && expected.is_nan())
            } else if expected.abs() < 2.001 * T::MIN_POSITIVE.as_f64() {
                (found - expected).abs() <= expected.abs()
            } else {
                (found - expected).abs() <= bound * T::EPSILON.as_f64() * expected.abs()
            };
            assert!(close, "at {x:?}: {found:e}, not {expected:e}");
        }
    });
}

fn assert_bounds<T: Real>() {
    assert_bound::<T>(math::exp, f64::exp, 2.0);
    assert_bound::<T>(math::ln, f64::ln, 2.0);
    assert_bound::<T>(math::tanh, f64::tanh, 3.0);
    assert_bound::<T>(math::sigmoid, |x| 1.0 / (1.0 + (-x).exp()), 3.0);
}

#[test]
fn errors_are_within_the_stated_bounds() {
    assert_bounds::<f32>();
    assert_bounds::<f64>();
}

fn assert_special_values<T: Real>() {
    let inf = f64::INFINITY;
    let check = |function: fn(&mut [T]), expected: [f64; 4]| {
        let mut values = [f64::NAN, -inf, 0.0, inf].map(T::of);
        function(&mut values);
        assert_eq!(format!("{:?}", values.map(T::as_f64)), format!("{expected:?}"));
    };
    check(math::exp, [f64::NAN, 0.0, 1.0, inf]);
    check(math::ln, [f64::NAN, f64::NAN, -inf, inf]);
    check(math::tanh, [f64::NAN, -1.0, 0.0, 1.0]);
    check(math::sigmoid, [f64::NAN, 0.0, 0.5, 1.0]);
}

#[test]
fn nan_and_infinities_give_their_limits() {
    at_every_level(assert_special_values::<f32>);
    at_every_level(assert_special_values::<f64>);
}

#[test]
fn tanh_is_never_above_one_between_eight_and_nine() {
    at_every_level(|| {
        let mut values: Vec<f32> =
            (8_f32.to_bits()..=9_f32.to_bits()).map(f32::from_bits).collect();
        math::tanh(&mut values);
        assert!(values.iter().all(|value| (0.999_999..=1.0).contains(value)));
    });
}
