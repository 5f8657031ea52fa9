//! Levenberg-Marquardt iterations against the levenberg-marquardt crate's, from the same weights
//! on the same data.

use std::cell::Cell;
use std::time::Instant;

use anyhow::{Result, ensure};
use levenberg_marquardt::LeastSquaresProblem;
use nalgebra::{DMatrix, DVector, Dyn, Owned};
use perceptra::prelude::*;
use perceptra::random;
use perceptra_peers::table::{Table, figure, microseconds};
use perceptra_peers::timing::{Pace, race};

/// Samples, inputs and tanh neurons; there is one linear output.
const SHAPES: [(usize, usize, usize); 4] =
    [(200, 1, 10), (1000, 8, 15), (1000, 11, 23), (5000, 5, 13)];
const ITERATIONS: usize = 10;

/// The same network for the peer, in f64, with its Jacobian written out by hand.
struct Problem {
    /// A column for each sample, ending in a 1 for the bias.
    inputs: DMatrix<f64>,
    targets: DVector<f64>,
    parameters: DVector<f64>,
    /// A row for each sample.
    hidden: DMatrix<f64>,
    jacobians: Cell<usize>,
}

impl LeastSquaresProblem<f64, Dyn, Dyn> for Problem {
    type ResidualStorage = Owned<f64, Dyn>;
    type JacobianStorage = Owned<f64, Dyn, Dyn>;
    type ParameterStorage = Owned<f64, Dyn>;

    fn set_params(&mut self, parameters: &DVector<f64>) {
        self.parameters.copy_from(parameters);
        let (neurons, inputs) = (self.hidden.ncols(), self.inputs.nrows());
        let weights =
            DMatrix::from_column_slice(neurons, inputs, &parameters.as_slice()[..neurons * inputs]);
        self.hidden = (weights * &self.inputs).map(f64::tanh).transpose();
    }

    fn params(&self) -> DVector<f64> {
        self.parameters.clone()
    }

    fn residuals(&self) -> Option<DVector<f64>> {
        let (neurons, bias) = (self.hidden.ncols(), self.parameters.len() - 1);
        let sums = &self.hidden * self.parameters.rows(bias - neurons, neurons);
        Some(sums.add_scalar(self.parameters[bias]) - &self.targets)
    }

    /// The peer has no limit on iterations, but stops when it is refused a Jacobian.
    fn jacobian(&self) -> Option<DMatrix<f64>> {
        if self.jacobians.get() == ITERATIONS {
            return None;
        }
        self.jacobians.set(self.jacobians.get() + 1);
        let neurons = self.hidden.ncols();
        let head = neurons * self.inputs.nrows();
        let mut jacobian = DMatrix::repeat(self.targets.len(), self.parameters.len(), 1.0);
        jacobian.columns_mut(head, neurons).copy_from(&self.hidden);
        for (neuron, outputs) in self.hidden.column_iter().enumerate() {
            let deltas = outputs.map(|a| (1.0 - a * a) * self.parameters[head + neuron]);
            for (input, values) in self.inputs.row_iter().enumerate() {
                jacobian.set_column(
                    input * neurons + neuron,
                    &deltas.component_mul(&values.transpose()),
                );
            }
        }
        Some(jacobian)
    }
}

/// A network and its data.
struct Job<T: Real> {
    net: Mlp<T>,
    inputs: Batch<'static, T>,
    targets: Batch<'static, T>,
}

impl<T: Real> Job<T> {
    fn new((samples, width, neurons): (usize, usize, usize)) -> Result<Self> {
        let generator = &mut random::seeded(1);
        let inputs = Batch::<f64>::from_fn(samples, width, |_, _| random::normal(generator))?;
        let target = |x: &[f64]| (2.0 * x[0]).sin() + 0.3 * x[width / 2] * x[width - 1];
        let builder = Mlp::<f64>::builder(width).dense(neurons, Activation::Tanh);
        Ok(Self {
            net: builder.dense(1, Activation::Linear).build()?.cast()?,
            targets: Batch::from_fn(samples, 1, |i, _| {
                T::of(target(&inputs[i]) + 0.1 * random::normal::<f64>(generator))
            })?,
            inputs: Batch::from_fn(samples, width, |i, j| T::of(inputs[i][j]))?,
        })
    }

    /// Returns the mean squared error that the iterations end with.
    fn ours(&self) -> Result<f64> {
        let mut trainer = LevenbergMarquardt::new().epochs(ITERATIONS);
        let report = trainer.fit(&mut self.net.clone(), &self.inputs, &self.targets)?;
        ensure!(report.epochs == ITERATIONS, "Perceptra stopped early");
        Ok(report.loss)
    }
}

impl Job<f64> {
    fn theirs(&self) -> Result<f64> {
        let (samples, width) = (self.inputs.len(), self.inputs.width());
        let parameters = DVector::from_vec(self.net.parameters());
        let mut problem = Problem {
            inputs: DMatrix::from_column_slice(width, samples, self.inputs.as_flat())
                .insert_row(width, 1.0),
            targets: DVector::from_column_slice(self.targets.as_flat()),
            parameters: parameters.clone(),
            hidden: DMatrix::zeros(samples, self.net.layers()[0].neurons()),
            jacobians: Cell::new(0),
        };
        problem.set_params(&parameters);
        // Like Perceptra, it then damps every parameter alike.
        let peer = levenberg_marquardt::LevenbergMarquardt::new().with_scale_diag(false);
        let (problem, report) = peer.minimize(problem);
        ensure!(problem.jacobians.get() == ITERATIONS, "the peer stopped early");
        let mut net = self.net.clone();
        net.set_parameters(problem.parameters.as_slice())?;
        let loss = net.loss(&self.inputs, &self.targets, &Loss::Squared)?;
        let claimed = 2.0 * report.objective_function / samples as f64;
        ensure!((claimed / loss - 1.0).abs() < 1e-9, "the two networks differ");
        Ok(loss)
    }
}

fn main() -> Result<()> {
    let headings = [
        "Network x samples",
        "Peer f64, us",
        "f64, us",
        "Ratio",
        "f32, us",
        "Peer's MSE",
        "f64 MSE",
        "f32 MSE",
    ];
    let table = Table::start(&headings, []);
    for shape @ (samples, width, neurons) in SHAPES {
        let (double, single) = (Job::<f64>::new(shape)?, Job::<f32>::new(shape)?);
        let contenders: [&dyn Fn() -> Result<f64>; 3] =
            [&|| double.theirs(), &|| double.ours(), &|| single.ours()];
        let mut losses = [0.0; 3];
        let seconds = race(3, Pace { rounds: 5, seconds: 0.02 }, |contender, calls| {
            let start = Instant::now();
            for _ in 0..calls {
                losses[contender] = contenders[contender]()?;
            }
            Ok(start.elapsed().as_secs_f64())
        })?;
        let time = |contender: usize| microseconds(seconds[contender] / ITERATIONS as f64);
        let times = [time(0), time(1), figure(seconds[0] / seconds[1]), time(2)];
        table.row(
            &format!("{width}-{neurons}-1 x {samples}"),
            &[&times[..], &losses.map(figure)].concat(),
        );
    }
    Ok(())
}
