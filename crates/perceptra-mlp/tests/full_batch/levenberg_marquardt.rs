use perceptra_core::nalgebra::{DMatrix, DVector};
use perceptra_core::{Batch, Error, Result, StopReason, simd};
use perceptra_mlp::prelude::*;
use perceptra_mlp::{LeastSquares, NormalEquations, ParameterJacobian};

use crate::{assert_close, linear_network, normal_batch, plane, tanh_network, wave};

#[test]
fn a_step_is_the_damped_step_of_a_central_difference_jacobian() {
    let (inputs, outputs) = (normal_batch::<f64>(150, 3, 1), 2);
    let mut start = Mlp::builder(3)
        .dense(5, Activation::Tanh)
        .dense(17, Activation::Gelu)
        .dense(outputs, Activation::Softmax)
        .build()
        .unwrap();
    start.set_input_scaling(Scaling::new(&[1.0, 0.0, -1.0], &[2.0, 1.0, 3.0]).unwrap()).unwrap();
    let targets = normal_batch(150, outputs, 2);
    let errors = |parameters: &DVector<f64>| {
        let mut net = start.clone();
        net.set_parameters(parameters.as_slice()).unwrap();
        DVector::from_vec(net.forward_batch(&inputs).unwrap().into_vec())
            - DVector::from_column_slice(targets.as_flat())
    };
    let parameters = DVector::from_vec(start.parameters());
    let identity = DMatrix::<f64>::identity(parameters.len(), parameters.len());
    let nudges = identity.column_iter().map(|unit| unit * 1e-6);
    let slopes = nudges
        .map(|nudge| (errors(&(&parameters + &nudge)) - errors(&(&parameters - nudge))) / 2e-6);
    let jacobian = DMatrix::from_columns(&slopes.collect::<Vec<_>>());
    let damped = jacobian.tr_mul(&jacobian) + identity * 0.1 * 300.0;
    let step = damped.lu().solve(&jacobian.tr_mul(&errors(&parameters))).unwrap();

    simd::at_every_level(|| {
        let rows = ParameterJacobian::new(&start).unwrap().rows(&start, &inputs).unwrap().to_vec();
        assert_close(&rows, jacobian.transpose().as_slice(), 1e-8);
        let mut net = start.clone();
        LevenbergMarquardt::new().damping(0.1).epochs(1).fit(&mut net, &inputs, &targets).unwrap();
        assert_close(&net.parameters(), (&parameters - &step).as_slice(), 1e-8);
    });
}

#[test]
fn two_identical_columns_raise_the_damping_and_training_goes_on() {
    let inputs: Vec<_> = (0..50).map(|i| [i as f32; 2]).collect();
    let targets: Vec<_> = inputs.iter().map(|[x, _]| 3.0 * x + 1.0).collect();
    let mut net = linear_network(2);
    let report = LevenbergMarquardt::new().damping(1e-30).fit(&mut net, &inputs, &targets).unwrap();
    assert!(report.loss < 1e-8, "{report}");
}

#[test]
fn a_million_weights_are_refused_unless_frozen() {
    let mut net = tanh_network::<f32>(10_000, 100, 1, 0);
    let inputs = normal_batch(2, 10_000, 0);
    let mut trainer = LevenbergMarquardt::new().epochs(3);
    let error = trainer.fit(&mut net, &inputs, &[0.0, 1.0]).unwrap_err();
    assert!(matches!(error, Error::TooLarge { requested: 1_000_201, .. }), "{error}");
    net.freeze(..1).unwrap();
    assert!(trainer.fit(&mut net, &inputs, &[0.0, 1.0]).unwrap().loss < 1e-6);
}

#[test]
fn too_much_damping_is_not_mistaken_for_convergence() {
    let inputs: Vec<_> = (0..20).map(|i| [i as f32 * 1e-7]).collect();
    let targets: Vec<_> = (0..20).map(|i| i as f32).collect();
    let report = LevenbergMarquardt::new().fit(&mut linear_network(1), &inputs, &targets).unwrap();
    assert!(report.loss < 1e-6, "{report}");
}

#[test]
fn single_precision_fits_a_wave_nearly_as_well_as_double_at_every_simd_level() {
    let (inputs, targets) = wave::<f64>(200, 0.0);
    let double =
        LevenbergMarquardt::new().fit(&mut tanh_network(1, 10, 1, 0), &inputs, &targets).unwrap();
    let (inputs, targets) = wave::<f32>(200, 0.0);
    simd::at_every_level(|| {
        let report = LevenbergMarquardt::new()
            .fit(&mut tanh_network(1, 10, 1, 0), &inputs, &targets)
            .unwrap();
        assert!(report.loss < 2.0 * double.loss && double.loss < 1e-5, "{report}");
        assert!(report.history.is_sorted_by(|earlier, later| later.loss <= earlier.loss));
    });
}

/// For a linear model the evidence is a normal density, so its peak can be found by search.
#[test]
fn the_bayesian_penalty_maximises_the_exact_evidence_of_a_linear_model() {
    let (inputs, design, targets) = plane(30);
    let log_evidence = |penalty: f64| {
        let covariance = DMatrix::identity(30, 30) + &design * design.transpose() / penalty;
        let factor = covariance.cholesky().unwrap();
        -30.0 * targets.dot(&factor.solve(&targets)).ln() - factor.ln_determinant()
    };
    let penalties = (-600..600).map(|step| 1.005_f64.powi(step));
    let best = penalties.max_by(|&a, &b| log_evidence(a).total_cmp(&log_evidence(b))).unwrap();

    let mut trainer = LevenbergMarquardt::new().bayesian(true);
    let report = trainer.fit(&mut linear_network(3), &inputs, targets.as_slice()).unwrap();
    assert_eq!(report.stop, StopReason::Converged);
    approx::assert_relative_eq!(trainer.evidence().unwrap().penalty, best, max_relative = 0.01);
}

#[test]
fn bayesian_regularisation_finds_the_noise_and_does_not_fit_it() {
    let ((inputs, targets), (clean_inputs, clean_targets)) = (wave::<f32>(60, 0.2), wave(500, 0.0));
    for seed in 0..10 {
        let true_error = |trainer: &mut LevenbergMarquardt| {
            let mut net = tanh_network(1, 30, 1, seed);
            trainer.fit(&mut net, &inputs, &targets).unwrap();
            net.loss(&clean_inputs, &clean_targets, &Loss::Squared).unwrap()
        };
        let mut plain = LevenbergMarquardt::new().epochs(300);
        let mut bayesian = plain.clone().bayesian(true);
        let (overfitted, regularised) = (true_error(&mut plain), true_error(&mut bayesian));
        assert!(
            regularised < 0.01 && regularised < overfitted,
            "{seed}: {regularised}, {overfitted}"
        );
        let evidence = bayesian.evidence().unwrap();
        assert!((0.15..0.25).contains(&evidence.noise_variance.sqrt()), "{evidence:?}");
        assert!(evidence.effective_parameters < 15.0 && plain.evidence().is_none());
    }
}

#[test]
fn samples_of_weight_zero_are_no_evidence() {
    let (inputs, _, targets) = plane(40);
    let weights: Vec<_> = (0..40).map(|sample| f64::from(sample < 20)).collect();
    let [mut all, mut half] = [(); 2].map(|()| linear_network(3));
    let mut trainer = LevenbergMarquardt::new().bayesian(true);
    let training = Training::new(&inputs, targets.as_slice()).unwrap();
    trainer.fit_with(&mut all, training.sample_weights(&weights).unwrap()).unwrap();
    trainer.fit(&mut half, inputs.slice(0..20).unwrap(), &targets.as_slice()[..20]).unwrap();
    assert_close(&all.parameters(), &half.parameters(), 1e-9);
}

#[test]
fn bayesian_regularisation_copes_with_constant_targets_and_with_one_sample() {
    for samples in [1, 30] {
        let (inputs, targets) =
            (normal_batch::<f32>(samples, 2, 0), Batch::from_fn(samples, 1, |_, _| 0.0));
        let mut trainer = LevenbergMarquardt::new().bayesian(true);
        let report = trainer.fit(&mut tanh_network(2, 5, 1, 0), &inputs, targets.unwrap()).unwrap();
        assert!(report.loss < 1e-8, "{report}");
    }
}

/// Rosenbrock's valley, whose floor is at (1, 1).
struct Valley;

impl LeastSquares<f64> for Valley {
    fn error_count(&self) -> usize {
        2
    }

    fn mean_squared_error(&mut self, p: &[f64]) -> Result<f64> {
        Ok((100.0 * (p[1] - p[0] * p[0]).powi(2) + (1.0 - p[0]).powi(2)) / 2.0)
    }

    fn linearise(&mut self, p: &[f64], equations: &mut NormalEquations<f64>) -> Result<()> {
        equations.add_row(&[-20.0 * p[0], 10.0], 10.0 * (p[1] - p[0] * p[0]));
        equations.add_row(&[-1.0, 0.0], 1.0 - p[0]);
        Ok(())
    }
}

#[test]
fn any_least_squares_problem_can_be_minimised() {
    let mut parameters = [-1.2, 1.0];
    let report = LevenbergMarquardt::new().minimise(&mut Valley, &mut parameters).unwrap();
    assert_eq!(report.stop, StopReason::Converged);
    assert_close(&parameters, &[1.0, 1.0], 1e-12);
}
