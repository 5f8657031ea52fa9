//! The kernel perceptron.

use approx::assert_relative_eq;
use perceptra_core::simd::at_every_level;
use perceptra_core::{Batch, Persist, StopReason, random};
use perceptra_perceptron::PerceptronVariant::{Averaged, Plain, Pocket};
use perceptra_perceptron::prelude::*;

use crate::{CORNERS, dot, normal_batch};

const QUADRATIC: PerceptronKernel = PerceptronKernel::Polynomial { degree: 2, offset: 1.0 };

#[test]
fn each_kernel_and_variant_solves_xor() {
    for kernel in [QUADRATIC, PerceptronKernel::Gaussian { gamma: 1.0 }] {
        for variant in [Plain, Pocket, Averaged] {
            let builder = KernelPerceptron::builder().kernel(kernel).variant(variant);
            let (model, report) = builder.fit(&CORNERS, &[0, 1, 1, 0]).unwrap();
            assert_eq!((report.stop, report.errors), (StopReason::Converged, 0));
            assert_eq!(model.predict_batch(&CORNERS).unwrap(), [0, 1, 1, 0]);
        }
    }
}

#[test]
fn the_linear_kernel_gives_the_ordinary_perceptron() {
    let linear = PerceptronKernel::Polynomial { degree: 1, offset: 0.0 };
    let inputs = normal_batch::<f64>(&mut random::seeded(1), 1100, 7);
    let labels: Vec<usize> = (0..1100).map(|sample| sample % 4).collect();
    at_every_level(|| {
        let (dual, dual_report) =
            KernelPerceptron::builder().kernel(linear).epochs(2).fit(&inputs, &labels).unwrap();
        let (primal, report) =
            PerceptronClassifier::builder().epochs(2).fit(&inputs, &labels).unwrap();
        assert_eq!(dual_report, report);
        let [found, expected] =
            [dual.forward_batch(&inputs), primal.forward_batch(&inputs)].map(Result::unwrap);
        assert_relative_eq!(found.as_flat(), expected.as_flat(), epsilon = 1e-9);
    });
}

#[test]
fn the_net_input_is_the_weighted_sum_of_gaussians() {
    let inputs = normal_batch::<f64>(&mut random::seeded(2), 50, 3);
    let labels: Vec<usize> = (0..50).map(|sample| sample % 2).collect();
    let builder = KernelPerceptron::builder().kernel(PerceptronKernel::Gaussian { gamma: 0.7 });
    let (model, _) = builder.fit(&inputs, &labels).unwrap();
    let layer = LinearModel::<f64>::read(&mut model.to_record().unwrap()).unwrap();
    let probe = [0.3, -0.2, 0.9];
    let gaussian =
        |p: &[f64]| (-0.7 * (dot(p, p) - 2.0 * dot(p, &probe) + dot(&probe, &probe))).exp();
    let similarities: Vec<f64> = model.support_vectors().unwrap().iter().map(gaussian).collect();
    let expected = dot(layer.weights().as_slice(), &similarities) + layer.bias()[0];
    at_every_level(|| {
        assert_relative_eq!(model.forward(&probe).unwrap()[0], expected, epsilon = 1e-9);
    });
}

#[test]
fn the_default_kernel_learns_rings_in_any_units() {
    for unit in [1e-6, 1.0, 1e6] {
        let point = |sample: usize, axis: usize| {
            let angle = sample as f32 + axis as f32 * std::f32::consts::FRAC_PI_2;
            unit * (5.0 + (1 + sample % 3) as f32 * angle.sin())
        };
        let inputs = Batch::from_fn(600, 2, point).unwrap();
        let labels: Vec<usize> = (0..600).map(|sample| sample % 3).collect();
        let (model, _) =
            KernelPerceptron::builder().fit(inputs.slice(0..300).unwrap(), &labels[..300]).unwrap();
        assert_eq!(model.predict_batch(&inputs).unwrap(), labels);
        assert!(model.support_vectors().unwrap().len() < 150);
    }
}
