//! The rule that proposes recipes from the size and shape of the data.

use alloc::vec::Vec;
use alloc::{format, vec};

use perceptra_core::nalgebra::ComplexField;
use perceptra_core::{Error, Result, check};
use perceptra_mlp::Activation::{self, Relu, Silu, Tanh};

use super::{Method, Recipe};

/// How firmly a network is kept from fitting noise.
#[derive(Clone, Copy)]
struct Strength {
    activation: Activation,
    selection: f64,
    weight_decay: f64,
    most_steps: usize,
}

/// For middling, clean and noisy data. The first is used when there are no trials.
const STRENGTHS: [Strength; 3] = [
    Strength { activation: Relu, selection: 0.25, weight_decay: 0.1, most_steps: 10_000 },
    Strength { activation: Relu, selection: 0.0, weight_decay: 0.05, most_steps: 10_000 },
    Strength { activation: Silu, selection: 0.9, weight_decay: 0.15, most_steps: 3_000 },
];

/// With fewer rows, those held out cannot tell recipes apart.
const FEWEST_ROWS_FOR_TRIALS: usize = 12;

/// With more rows, training sees each too few times to learn it by heart.
const MOST_ROWS_FOR_TRIALS: usize = 400_000;

/// With more rows, or more values, one network takes long enough.
const MOST_ROWS_TO_AVERAGE: usize = 20_000;
const MOST_VALUES_TO_AVERAGE: usize = 2_000_000;

/// Levenberg-Marquardt takes time in proportion to the target values and the square of the weights.
const BAYESIAN_WEIGHTS: usize = 170;
const MOST_BAYESIAN_VALUES: usize = 20_000;

/// The choices that the caller has made.
#[derive(Clone, Debug, Default)]
pub(super) struct Overrides {
    pub(super) hidden: Option<Vec<usize>>,
    pub(super) activation: Option<Activation>,
    pub(super) method: Option<Method>,
    pub(super) networks: Option<usize>,
    pub(super) trials: Option<bool>,
    pub(super) epochs: Option<usize>,
    pub(super) rate: Option<f64>,
    pub(super) batch_size: Option<usize>,
    pub(super) weight_decay: Option<f64>,
    pub(super) selection: Option<f64>,
    pub(super) input_noise: Option<f64>,
    pub(super) dropout: Option<f64>,
    pub(super) label_smoothing: Option<f64>,
}

/// All that the rule knows of the data.
#[derive(Clone, Copy, Debug)]
pub(super) struct Shape {
    pub(super) rows: usize,
    pub(super) inputs: usize,
    pub(super) outputs: usize,
    pub(super) classifies: bool,
}

pub(super) struct Plan {
    /// Different recipes. If there are several, trials choose among them.
    pub(super) candidates: Vec<Recipe>,
    /// How many networks the model will have.
    pub(super) networks: usize,
}

impl Shape {
    pub(super) fn plan(self, given: &Overrides) -> Result<Plan> {
        let is_linear = given.hidden.as_ref().is_some_and(Vec::is_empty);
        let is_large = self.rows > MOST_ROWS_TO_AVERAGE
            || self.rows.saturating_mul(self.inputs) > MOST_VALUES_TO_AVERAGE;
        let networks = given.networks.unwrap_or(if is_linear || is_large { 1 } else { 3 });
        check::setting("networks", networks as f64, (1..=1000).contains(&networks), "1 to 1,000")?;

        let mut candidates = Vec::new();
        for recipe in self.proposals(given, is_linear) {
            let recipe = given.apply(recipe, self.classifies)?;
            if !candidates.contains(&recipe) {
                candidates.push(recipe);
            }
        }
        let has_trials = given.trials.unwrap_or(self.rows <= MOST_ROWS_FOR_TRIALS);
        if !has_trials || self.rows < FEWEST_ROWS_FOR_TRIALS {
            candidates.truncate(1);
        }
        Ok(Plan { candidates, networks })
    }

    fn proposals(self, given: &Overrides, is_linear: bool) -> Vec<Recipe> {
        let by_batches = || STRENGTHS.map(|strength| self.adamw(strength, given)).into();
        match given.method.or(given.needs_adamw().map(|_| Method::AdamW)) {
            Some(Method::AdamW) => by_batches(),
            Some(method) => vec![self.full_batch(method)],
            None if is_linear => {
                let is_determined = self.rows > self.inputs && self.weights(&[]) <= 1000;
                let is_exact = !self.classifies && is_determined && given.weight_decay.is_none();
                let method = if is_exact { Method::LevenbergMarquardt } else { Method::Lbfgs };
                vec![self.full_batch(method)]
            }
            None => {
                let mut recipes: Vec<Recipe> = by_batches();
                let bayesian = self.full_batch(Method::Bayesian);
                let weights = self.weights(given.hidden.as_ref().unwrap_or(&bayesian.hidden));
                let is_cheap = weights <= 2 * BAYESIAN_WEIGHTS
                    && self.rows * self.outputs <= MOST_BAYESIAN_VALUES;
                if !self.classifies && is_cheap && given.weight_decay.is_none() {
                    recipes.push(bayesian);
                }
                recipes
            }
        }
    }

    fn adamw(self, strength: Strength, given: &Overrides) -> Recipe {
        let Strength { activation, selection, weight_decay, most_steps } = strength;
        let rows = self.rows as f64;
        let width = match self.rows {
            ..500 => 48,
            500..5000 => 64,
            _ => 128,
        };
        let batch_size = (self.rows / 64).clamp(32, 256).next_power_of_two();
        let steps = self.rows.div_ceil(given.batch_size.unwrap_or(batch_size).max(1));
        let epochs = if self.classifies { 50 } else { 80 };
        // Noise fills the gaps between samples, which lie about rows^(-1 / inputs) apart.
        let spacing = ComplexField::powf(rows, -1.0 / self.inputs as f64);
        let scarcity = ComplexField::sqrt(2000.0 / rows).min(1.0);
        let if_classes = |value| if self.classifies { value } else { 0.0 };
        Recipe {
            hidden: vec![width.max(self.outputs.min(512)); 2],
            activation,
            method: Method::AdamW,
            epochs: epochs.min(most_steps / steps).max(250 / steps).max(5),
            // Few inputs tend to come with intricate boundaries, which take long steps to find.
            rate: if self.classifies && self.inputs <= 16 { 0.02 } else { 0.01 },
            batch_size,
            weight_decay: weight_decay * scarcity,
            selection,
            input_noise: if_classes(0.45 * spacing * spacing * scarcity),
            dropout: 0.0,
            label_smoothing: if_classes(0.01),
        }
    }

    fn full_batch(self, method: Method) -> Recipe {
        let is_lbfgs = method == Method::Lbfgs;
        let neurons = (BAYESIAN_WEIGHTS / (self.inputs + self.outputs + 1)).clamp(8, 24);
        Recipe {
            hidden: vec![if is_lbfgs { 32 } else { neurons }],
            activation: Tanh,
            method,
            epochs: if is_lbfgs { 300 } else { 50 },
            rate: 0.0,
            batch_size: 0,
            weight_decay: if is_lbfgs { 1.0 / self.rows as f64 } else { 0.0 },
            selection: 0.0,
            input_noise: 0.0,
            dropout: 0.0,
            label_smoothing: 0.0,
        }
    }

    /// The weights and biases of a network with these hidden layers.
    fn weights(self, hidden: &[usize]) -> usize {
        let inputs = [self.inputs].into_iter().chain(hidden.iter().copied());
        let layers = inputs.zip(hidden.iter().chain([&self.outputs]));
        let sizes =
            layers.map(|(inputs, &neurons)| inputs.saturating_add(1).saturating_mul(neurons));
        sizes.fold(0, usize::saturating_add)
    }
}

impl Overrides {
    /// A setting that was given and that only AdamW has.
    fn needs_adamw(&self) -> Option<&'static str> {
        let settings = [
            ("rate", self.rate.is_some()),
            ("batch_size", self.batch_size.is_some()),
            ("selection", self.selection.is_some()),
            ("input_noise", self.input_noise.is_some()),
            ("dropout", self.dropout.is_some()),
            ("label_smoothing", self.label_smoothing.is_some()),
        ];
        settings.into_iter().find_map(|(name, is_given)| is_given.then_some(name))
    }

    fn apply(&self, proposed: Recipe, classifies: bool) -> Result<Recipe> {
        let method = proposed.method;
        let is_least_squares = matches!(method, Method::Bayesian | Method::LevenbergMarquardt);
        if is_least_squares && classifies {
            return Err(Error::invalid(format!("{method} fits numbers, not classes")));
        }
        let decay = self.weight_decay.filter(|_| is_least_squares).map(|_| "weight_decay");
        if let Some(name) = self.needs_adamw().filter(|_| method != Method::AdamW).or(decay) {
            return Err(Error::invalid(format!("{method} has no setting `{name}`")));
        }
        let recipe = Recipe {
            hidden: self.hidden.clone().unwrap_or(proposed.hidden),
            activation: self.activation.unwrap_or(proposed.activation),
            method,
            epochs: self.epochs.unwrap_or(proposed.epochs),
            rate: self.rate.unwrap_or(proposed.rate),
            batch_size: self.batch_size.unwrap_or(proposed.batch_size),
            weight_decay: self.weight_decay.unwrap_or(proposed.weight_decay),
            selection: self.selection.unwrap_or(proposed.selection),
            input_noise: self.input_noise.unwrap_or(proposed.input_noise),
            dropout: self.dropout.unwrap_or(proposed.dropout),
            label_smoothing: self.label_smoothing.unwrap_or(proposed.label_smoothing),
        };
        // The trainers check the rest.
        check::at_least_one("epochs", recipe.epochs)?;
        check::not_negative("selection", recipe.selection)?;
        Ok(recipe)
    }
}
