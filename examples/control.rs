//! Learns how a robot arm answers to its motor, then steers it to a set point.
//!
//! The controller never sees the arm's equation. At each step it improves a plan of torques by
//! following the gradient of the predicted miss back through a NARX model, and applies the first.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::ensure;
use clap::Parser;
use perceptra::prelude::*;
use perceptra::random::{self, RngExt};
use perceptra_examples::plot::{Chart, save_panels};

/// Seconds between decisions.
const STEP: f64 = 0.1;
const MAX_TORQUE: f64 = 8.0;
/// The motor cannot hold the arm much further out, in radians.
const MAX_ANGLE: f64 = 0.8;
/// Steps that the controller looks ahead.
const HORIZON: usize = 8;
/// Steps for which each set point is held.
const HOLD: usize = 30;

/// Identifies a simulated robot arm and steers it through the model's input gradient.
#[derive(Parser)]
struct Arguments {
    /// The angles to go to in turn, in radians from -0.8 to 0.8
    #[arg(default_values_t = [0.5, -0.3, 0.7], allow_negative_numbers = true)]
    set_points: Vec<f64>,
    /// Draw the angle and the torque
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,
}

/// An arm that swings under gravity and friction, with a log of what it has done.
struct Arm {
    speed: f64,
    torques: Vec<f64>,
    angles: Vec<f64>,
}

impl Arm {
    fn at_rest() -> Self {
        Self { speed: 0.0, torques: vec![0.0; 2], angles: vec![0.0; 2] }
    }

    fn angle(&self) -> f64 {
        self.angles[self.angles.len() - 1]
    }

    /// Applies a torque for one step: `θ'' = -10 sin θ - 2 θ' + torque`.
    fn drive(&mut self, torque: f64) {
        let (mut angle, instant) = (self.angle(), STEP / 20.0);
        for _ in 0..20 {
            self.speed += instant * (torque - 10.0 * angle.sin() - 2.0 * self.speed);
            angle += instant * self.speed;
        }
        self.torques.push(torque);
        self.angles.push(angle);
    }

    fn log(&self) -> perceptra::Result<TimeSeries<'_, f64>> {
        TimeSeries::with_input(&self.torques, &self.angles)
    }
}

fn main() -> ExitCode {
    perceptra_examples::run(|| control(&Arguments::parse()))
}

fn control(arguments: &Arguments) -> anyhow::Result<()> {
    for goal in &arguments.set_points {
        ensure!(
            goal.abs() <= MAX_ANGLE,
            "a set point must be from -{MAX_ANGLE} to {MAX_ANGLE}, not {goal}"
        );
    }
    let model = identify()?;
    let (mut arm, mut plan, mut worst) = (Arm::at_rest(), [0.0; HORIZON], 0.0_f64);
    for &goal in &arguments.set_points {
        for _ in 0..HOLD {
            improve(&mut plan, &model, &arm.log()?, goal)?;
            arm.drive(plan[0]);
            plan.copy_within(1.., 0);
        }
        println!("set point {goal:5}: the arm is at {:.4}", arm.angle());
        worst = worst.max((arm.angle() - goal).abs());
    }

    if let Some(path) = &arguments.plot {
        let over_time =
            |values: &[f64]| (0..).map(|step| f64::from(step) * STEP).zip(values.to_vec());
        let goals: Vec<f64> = arguments.set_points.iter().flat_map(|&goal| [goal; HOLD]).collect();
        let angle = Chart::new("Angle", "seconds", "radians")
            .line("arm", over_time(&arm.angles[1..]))
            .line("set point", over_time(&goals));
        let torque = Chart::new("Torque", "seconds", "").line("", over_time(&arm.torques[2..]));
        save_panels(path, 2, &[angle, torque])?;
    }
    println!("largest final error {worst:.4} rad");
    Ok(())
}

/// Shakes an arm at random, and fits a model to its log.
fn identify() -> perceptra::Result<Narx<f64>> {
    let (mut arm, mut generator) = (Arm::at_rest(), random::seeded(0));
    while arm.angles.len() < 1500 {
        let torque = generator.random_range(-MAX_TORQUE..MAX_TORQUE);
        (0..generator.random_range(1..8)).for_each(|_| arm.drive(torque));
    }
    let log = arm.log()?;
    let (seen, unseen) = (log.slice(0..1000)?, 1000..log.len());
    let (mut model, _) = Narx::builder(1..=2).input_delays(0..=1).hidden([6]).fit(&seen)?;
    model.refine(&seen, HORIZON)?;

    let simulated = model.simulate(&seen, &arm.torques[unseen.clone()])?;
    let error = rmse(simulated.as_flat(), &arm.angles[unseen])?;
    println!("the model follows {} unseen steps with an RMSE of {error:.4} rad", simulated.len());
    Ok(model)
}

/// Gradient descent on the sum of the squared misses that the model predicts for `plan`.
fn improve(
    plan: &mut [f64; HORIZON],
    model: &Narx<f64>,
    past: &TimeSeries<f64>,
    goal: f64,
) -> perceptra::Result<()> {
    const RATE: f64 = 40.0;
    for _ in 0..100 {
        let angles = model.simulate(past, &*plan)?;
        let slopes: Vec<f64> = angles.as_flat().iter().map(|angle| 2.0 * (angle - goal)).collect();
        let gradient = model.input_gradient(past, &*plan, &slopes)?;
        for (torque, slope) in plan.iter_mut().zip(gradient.as_flat()) {
            *torque = (*torque - RATE * slope).clamp(-MAX_TORQUE, MAX_TORQUE);
        }
    }
    Ok(())
}
