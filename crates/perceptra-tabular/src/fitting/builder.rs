//! The settings of a fit.

use alloc::boxed::Box;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt::{self, Display};
use core::marker::PhantomData;
use core::ops::ControlFlow;

use perceptra_core::Real;
use perceptra_mlp::Activation;

use super::Method;
use super::rule::Overrides;
use crate::{Classifier, ColumnRole};

/// How far a fit has come; see [`TabularBuilder::on_progress`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Progress {
    /// The share of the whole fit that this epoch was. The shares add up to at most 1.
    pub share: f64,
    /// Its number in the training of one network, from 1.
    pub epoch: usize,
    /// Its training loss.
    pub loss: f64,
}

pub(super) type Callback<'a> = dyn Fn(Progress) -> ControlFlow<()> + Send + Sync + 'a;

/// Fits a [`Classifier`] or a [`Regressor`](crate::Regressor). Whatever is not set is chosen from
/// the size and shape of the data, and settings are checked by `fit`.
///
/// By default, three recipes of rising regularisation (and, for a regressor of few inputs, a small
/// Bayesian network) are tried on held-out rows. The three picks whose mean does best there, which
/// may be one recipe three times, are then trained on all rows. A table of more than 20,000 rows
/// or 2 million values gets one network, and one of more than 400,000 rows no trials.
///
/// ```
/// use perceptra_tabular::Classifier;
///
/// let small = Classifier::<f32>::builder().hidden([16]).networks(1).seed(7);
/// let (model, _) = small.fit(&[[0.0], [1.0], [4.0], [5.0]], &[3, 3, 8, 8])?;
/// assert_eq!(model.predict(&[4.5])?, 8);
/// # Ok::<(), perceptra_core::Error>(())
/// ```
#[must_use]
pub struct TabularBuilder<'a, Model> {
    pub(super) overrides: Overrides,
    pub(super) seed: u64,
    pub(super) roles: Vec<(String, ColumnRole)>,
    pub(super) sample_weights: Option<Vec<f64>>,
    pub(super) class_weights: Vec<(String, f64)>,
    pub(super) balanced: bool,
    pub(super) callback: Option<Box<Callback<'a>>>,
    model: PhantomData<Model>,
}

/// Setters for the fields of [`Overrides`].
macro_rules! overrides {
    ($($(#[$doc:meta])* $name:ident: $type:ty;)*) => {$(
        $(#[$doc])*
        pub fn $name(mut self, $name: $type) -> Self {
            self.overrides.$name = Some($name);
            self
        }
    )*};
}

impl<'a, Model> TabularBuilder<'a, Model> {
    pub(crate) fn new() -> Self {
        Self {
            overrides: Overrides::default(),
            seed: 0,
            roles: Vec::new(),
            sample_weights: None,
            class_weights: Vec::new(),
            balanced: false,
            callback: None,
            model: PhantomData,
        }
    }

    /// Chooses the first weights, the shuffles and the noise. The default is 0.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// One network and no trials: about a sixth of the time. On noisy data it is clearly worse.
    pub fn quick(self) -> Self {
        self.networks(1).trials(false)
    }

    /// The neurons in each hidden layer. With none, the model is logistic or linear regression.
    pub fn hidden(mut self, neurons: impl AsRef<[usize]>) -> Self {
        self.overrides.hidden = Some(neurons.as_ref().into());
        self
    }

    overrides! {
        /// The hidden layers' transfer function.
        activation: Activation;
        /// How the networks are trained.
        method: Method;
        /// How many networks are averaged, up to 1,000.
        networks: usize;
        /// Whether recipes are first tried on held-out rows. Without trials, the first is used.
        trials: bool;
        /// Passes over the data or, for a full-batch method, the most iterations.
        epochs: usize;
        /// AdamW's first learning rate, which falls to 0 along a cosine.
        rate: f64;
        /// Samples in each step of AdamW.
        batch_size: usize;
        /// How hard weights are pulled towards 0; see [`Recipe`](crate::Recipe).
        weight_decay: f64;
        /// The deviation of the noise that AdamW's training adds to each scaled input.
        input_noise: f64;
        /// How hard AdamW's training pushes out inputs that do not help; 0 keeps them all.
        selection: f64;
        /// The chance that AdamW's training drops a hidden output.
        dropout: f64;
    }

    /// Gives a column of a table, by name or by number from 1, this role and not the one that
    /// its cells suggest.
    pub fn role(mut self, column: impl Into<String>, role: ColumnRole) -> Self {
        self.roles.push((column.into(), role));
        self
    }

    /// Leaves these columns of a table out.
    pub fn ignore(self, columns: impl IntoIterator<Item: AsRef<str>>) -> Self {
        let ignore = |builder: Self, name: &str| builder.role(name, ColumnRole::Ignored);
        columns.into_iter().fold(self, |builder, column| ignore(builder, column.as_ref()))
    }

    /// How much each sample, or each row of the table, counts. Only the ratios matter.
    pub fn sample_weights<W: Real>(self, weights: &[W]) -> Self {
        Self { sample_weights: Some(weights.iter().map(|w| w.as_f64()).collect()), ..self }
    }

    /// Calls `callback` after each epoch, perhaps from several threads at once. Returning
    /// `ControlFlow::Break(())` ends that network's training.
    pub fn on_progress(
        self,
        callback: impl Fn(Progress) -> ControlFlow<()> + Send + Sync + 'a,
    ) -> Self {
        Self { callback: Some(Box::new(callback)), ..self }
    }
}

impl<T: Real> TabularBuilder<'_, Classifier<T>> {
    overrides! {
        /// The part of each label's target that AdamW's training spreads over all classes.
        label_smoothing: f64;
    }

    /// Multiplies the weight of each sample that has this label.
    pub fn class_weight(mut self, label: impl Display, weight: f64) -> Self {
        self.class_weights.push((label.to_string(), weight));
        self
    }

    /// Makes every class count the same, however few samples it has. Rare classes are then found
    /// more often, and their probabilities overstated.
    pub fn balanced(self, balanced: bool) -> Self {
        Self { balanced, ..self }
    }
}

impl<Model> fmt::Debug for TabularBuilder<'_, Model> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("TabularBuilder")
            .field("overrides", &self.overrides)
            .field("seed", &self.seed)
            .field("roles", &self.roles)
            .finish_non_exhaustive()
    }
}
