//! Activations against their textbook formulas and central differences, at every SIMD level.

use perceptra_activations::Activation::{self, *};
use perceptra_core::simd::at_every_level;
use perceptra_core::{Error, Real, random};

const ALL: [Activation; 20] = [
    Hardlim,
    Hardlims,
    Linear,
    Satlin,
    Satlins,
    Clamp { min: -0.5, max: 6.0 },
    Sigmoid,
    Tanh,
    Relu,
    LeakyRelu { slope: 0.1 },
    Elu { alpha: 1.5 },
    Softplus,
    Silu,
    Gelu,
    GeluTanh,
    Softmax,
    LogSoftmax,
    Compet,
    Maxout { group: 3 },
    Activation::custom("sine", f64::sin, f64::cos),
];

fn textbook(activation: Activation, n: &[f64]) -> Vec<f64> {
    let largest = |n: &[f64]| n.iter().copied().fold(f64::MIN, f64::max);
    let total: f64 = n.iter().map(|n| n.exp()).sum();
    let one = |x: f64| match activation {
        Hardlim => f64::from(x >= 0.0),
        Hardlims => 2.0 * f64::from(x >= 0.0) - 1.0,
        Linear => x,
        Satlin => x.clamp(0.0, 1.0),
        Satlins => x.clamp(-1.0, 1.0),
        Clamp { min, max } => x.clamp(min, max),
        Sigmoid => 1.0 / (1.0 + (-x).exp()),
        Tanh => x.tanh(),
        Relu => x.max(0.0),
        LeakyRelu { slope } => x.max(slope * x),
        Elu { alpha } => x.max(0.0) + alpha * x.min(0.0).exp_m1(),
        Softplus => x.exp().ln_1p(),
        Silu => x / (1.0 + (-x).exp()),
        Gelu => x / 2.0 * libm::erfc(-x / 2_f64.sqrt()),
        GeluTanh => {
            let inner = (2.0 / std::f64::consts::PI).sqrt() * (x + 0.044715 * x.powi(3));
            x / 2.0 * (1.0 + inner.tanh())
        }
        Softmax => x.exp() / total,
        LogSoftmax => x - total.ln(),
        Compet => f64::from(x == largest(n)),
        _ => x.sin(),
    };
    match activation {
        Maxout { group } => n.chunks(group).map(largest).collect(),
        _ => n.iter().copied().map(one).collect(),
    }
}

fn draws<T: Real>(seed: usize, count: usize) -> Vec<T> {
    let mut generator = random::seeded(seed as u64);
    (0..count).map(|_| random::uniform(&mut generator, -9.0, 9.0)).collect()
}

fn values_match<T: Real>() {
    for (activation, count) in ALL.into_iter().flat_map(|a| (3..70).step_by(3).map(move |n| (a, n)))
    {
        let n = draws::<T>(count, count);
        let expected = textbook(activation, &n.iter().map(|n| n.as_f64()).collect::<Vec<_>>());
        let found = activation.forward(&n).unwrap();
        assert_eq!(found.len(), expected.len());
        for (found, expected) in found.iter().zip(expected) {
            let error = (found.as_f64() - expected).abs() / expected.abs().max(1.0);
            assert!(error < 8.0 * T::EPSILON.as_f64(), "{activation}: {found}, not {expected}");
        }
    }
}

#[test]
fn values_match_the_textbook() {
    at_every_level(values_match::<f32>);
    at_every_level(values_match::<f64>);
}

#[test]
fn gradients_match_central_differences() {
    at_every_level(|| {
        for (activation, count) in ALL.into_iter().flat_map(|a| [(a, 3), (a, 21), (a, 48)]) {
            let n: Vec<f64> = draws::<f64>(count, count).iter().map(|n| n / 3.0).collect();
            let upstream = draws::<f64>(1, activation.outputs(count).unwrap());
            let score = |i: usize, step: f64| {
                let mut moved = n.clone();
                moved[i] += step;
                textbook(activation, &moved).iter().zip(&upstream).map(|(a, g)| a * g).sum::<f64>()
            };
            let narrow = |values: &[f64]| values.iter().map(|&x| x as f32).collect::<Vec<_>>();
            let double = activation.backward(&n, &upstream).unwrap();
            let single = activation.backward(&narrow(&n), &narrow(&upstream)).unwrap();
            for i in 0..count {
                let expected = (score(i, 1e-6) - score(i, -1e-6)) / 2e-6;
                assert!((double[i] - expected).abs() < 1e-6, "{activation} at {}", n[i]);
                assert!((f64::from(single[i]) - expected).abs() < 2e-5, "{activation} at {}", n[i]);
            }
        }
    });
}

#[test]
fn extreme_inputs_give_finite_values_and_slopes() {
    at_every_level(|| {
        for activation in ALL {
            let n = [-1e30_f32, -500.0, -100.0, 100.0, 200.0, 1e30];
            let output = activation.forward(&n).unwrap();
            let slopes = activation.backward(&n, &vec![1.0; output.len()]).unwrap();
            assert!(output.iter().chain(&slopes).all(|x| x.is_finite()), "{activation}");
        }
        assert_eq!(Softplus.forward(&[100.0_f32]).unwrap(), [100.0]);
        assert_eq!(Softmax.forward(&[-10000.0_f32; 2]).unwrap(), [0.5; 2]);
    });
}

#[test]
fn nan_never_becomes_a_number() {
    at_every_level(|| {
        for (activation, at) in ALL.into_iter().flat_map(|a| [(a, 0), (a, 1), (a, 20)]) {
            let mut n = [1.0_f32; 21];
            n[at] = f32::NAN;
            let output = activation.forward(&n).unwrap();
            assert!(output[at * output.len() / n.len()].is_nan(), "{activation}");
        }
    });
}

#[test]
fn steps_fire_at_zero_and_ties_go_to_the_first() {
    assert_eq!(Hardlim.forward(&[0.0, -0.0, -1e-300]).unwrap(), [1.0, 1.0, 0.0]);
    assert_eq!(Hardlims.forward(&[0.0, -1e-300]).unwrap(), [1.0, -1.0]);
    assert_eq!(Compet.forward(&[1.0, 2.0, 2.0]).unwrap(), [0.0, 1.0, 0.0]);
    assert_eq!(Maxout { group: 3 }.backward(&[1.0, 2.0, 2.0], &[5.0]).unwrap(), [0.0, 5.0, 0.0]);
}

#[test]
fn text_reads_back() {
    for activation in &ALL[..19] {
        assert_eq!(activation.to_string().parse(), Ok(*activation));
    }
    for text in ["sine", "relu(1)", "elu", "elu(", "clamp(1)", "maxout(-1)", ""] {
        assert!(text.parse::<Activation>().is_err(), "{text}");
    }
}

#[test]
fn bad_settings_and_sizes_are_refused() {
    let bad = [
        LeakyRelu { slope: f64::NAN },
        Elu { alpha: 1e300 },
        Clamp { min: 1.0, max: 0.0 },
        Clamp { min: f64::NAN, max: 0.0 },
        Maxout { group: 0 },
        Maxout { group: 3 },
    ];
    for activation in bad {
        assert!(activation.forward(&[1.0; 4]).is_err(), "{activation}");
    }
    assert!(matches!(Relu.forward::<f32>(&[]), Err(Error::Empty { .. })));
    assert!(matches!(Relu.backward(&[1.0], &[]), Err(Error::SizeMismatch { .. })));
    assert!(Softmax.derivative(&[1.0]).is_err());
}
