//! The two-layer Hamming network.

use alloc::vec::Vec;

use perceptra_core::grid::{Grid, View};
use perceptra_core::nalgebra::DMatrix;
use perceptra_core::product::{self, Start};
use perceptra_core::{Batch, IntoBatch, Persist, Real, Record, Result, check, parallel};

use crate::search::check_bipolar;
use crate::winner::lowest;
use crate::{Competition, Maxnet};

/// Probes that are matched in one matrix product.
const PROBES_AT_ONCE: usize = 48;

/// Decides which of a few bipolar prototypes a probe is nearest to.
///
/// The first layer scores each prototype as `W p + R`, where the rows of `W` are the prototypes
/// and `R` is their length. For a bipolar probe that is twice the number of matching values.
/// The second layer, a [`Maxnet`], silences all but the best score. Probes may hold any finite
/// values: 0 stands for "unknown".
///
/// For many or long prototypes, [`HammingIndex`](crate::HammingIndex) decides alike on packed bits.
///
/// ```
/// use perceptra_hamming::HammingNetwork;
///
/// let (orange, apple) = ([1.0, -1.0, -1.0], [1.0, 1.0, -1.0]);
/// let network = HammingNetwork::new(&[orange, apple])?;
///
/// let elliptical_orange = [-1.0, -1.0, -1.0];
/// assert_eq!(network.scores(&elliptical_orange)?, [4.0, 2.0]);
/// assert_eq!(network.forward(&elliptical_orange)?, [3.0, 0.0]);
/// assert_eq!(network.predict(&elliptical_orange)?, 0);
/// # Ok::<(), perceptra_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct HammingNetwork<T: Real> {
    /// `Wᵀ`: a column for each prototype.
    prototypes: Grid<T>,
    maxnet: Maxnet,
}

impl<T: Real> HammingNetwork<T> {
    /// A network for these prototypes, whose values are all -1 or 1.
    pub fn new<'a>(prototypes: impl IntoBatch<'a, T>) -> Result<Self> {
        let prototypes = prototypes.into_batch()?;
        check::not_empty("the list of prototypes", prototypes.len())?;
        Self::with_maxnet(&prototypes, Maxnet::new(prototypes.len())?)
    }

    /// A network whose second layer is `maxnet`, which has a neuron for each prototype.
    pub fn with_maxnet<'a>(prototypes: impl IntoBatch<'a, T>, maxnet: Maxnet) -> Result<Self> {
        let rows = prototypes.into_batch()?;
        check::size("neurons of the MAXNET", rows.len(), maxnet.inputs())?;
        rows.check_finite("the prototypes")?;
        rows.iter().try_for_each(|row| check_bipolar("a prototype", row))?;
        let mut prototypes = Grid::zeros("the prototypes", rows.width(), rows.len())?;
        product::transpose(prototypes.view_mut(), View::from_batch(&rows));
        Ok(Self { prototypes, maxnet })
    }

    /// The length of a prototype, which is also the bias of every first-layer neuron.
    pub fn inputs(&self) -> usize {
        self.prototypes.rows()
    }

    /// The number of prototypes.
    pub fn outputs(&self) -> usize {
        self.prototypes.columns()
    }

    /// The first layer's weights: a row for each prototype.
    pub fn weights(&self) -> DMatrix<T> {
        DMatrix::from_vec(self.outputs(), self.inputs(), self.prototypes.view().to_vec())
    }

    /// The second layer.
    pub fn maxnet(&self) -> &Maxnet {
        &self.maxnet
    }

    /// The first layer's outputs, `W p + R`.
    pub fn scores(&self, probe: &[T]) -> Result<Vec<T>> {
        let bias = T::of(self.bias());
        Ok(self.overlaps_of(probe)?.row(0).iter().map(|&overlap| overlap + bias).collect())
    }

    /// Runs both layers, and reports the winner, any tie and the number of steps.
    pub fn run(&self, probe: &[T]) -> Result<Competition<T>> {
        self.maxnet.run_biased(self.overlaps_of(probe)?.row(0), self.bias())
    }

    /// The second layer's outputs at every step, from the first layer's scores to the last.
    #[doc(alias = "trajectory")]
    pub fn trace(&self, probe: &[T]) -> Result<Batch<'static, T>> {
        self.maxnet.trace_biased(self.overlaps_of(probe)?.row(0), self.bias())
    }

    /// The second layer's last outputs: positive for the best prototypes, and zero for the rest.
    pub fn forward(&self, probe: &[T]) -> Result<Vec<T>> {
        Ok(self.run(probe)?.outputs)
    }

    /// [`forward`](Self::forward) for each probe.
    pub fn forward_batch<'a>(&self, probes: impl IntoBatch<'a, T>) -> Result<Batch<'static, T>> {
        let probes = probes.into_batch()?;
        check::fits::<T>("the outputs", &[probes.len(), self.outputs()])?;
        let outputs = self.for_each_probe(&probes, |overlaps| {
            Ok(self.maxnet.run_biased(overlaps, self.bias())?.outputs)
        })?;
        Batch::from_vec(outputs.concat(), self.outputs())
    }

    /// The prototype that wins in [`run`](Self::run), found without iterating.
    pub fn predict(&self, probe: &[T]) -> Result<usize> {
        Ok(highest(self.overlaps_of(probe)?.row_mut(0)))
    }

    /// [`predict`](Self::predict) for each probe.
    pub fn predict_batch<'a>(&self, probes: impl IntoBatch<'a, T>) -> Result<Vec<usize>> {
        self.for_each_probe(&probes.into_batch()?, |overlaps| Ok(highest(overlaps)))
    }

    fn bias(&self) -> f64 {
        self.inputs() as f64
    }

    /// `task` of each probe's overlaps.
    fn for_each_probe<R: Send>(
        &self,
        probes: &Batch<'_, T>,
        task: impl Fn(&mut [T]) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        check::size("values in a probe", self.inputs(), probes.width())?;
        probes.check_finite("the probes")?;
        let work = probes.as_flat().len().saturating_mul(self.outputs());
        let parts = parallel::map(probes.len().div_ceil(PROBES_AT_ONCE), work, |part| {
            let rows = part * PROBES_AT_ONCE..probes.len().min((part + 1) * PROBES_AT_ONCE);
            let mut overlaps = self.overlaps(View::from_batch(probes).slice_rows(rows))?;
            (0..overlaps.rows()).map(|row| task(overlaps.row_mut(row))).collect()
        });
        let parts: Vec<Vec<R>> = parts.into_iter().collect::<Result<_>>()?;
        Ok(parts.into_iter().flatten().collect())
    }

    fn overlaps_of(&self, probe: &[T]) -> Result<Grid<T>> {
        check::size("values in the probe", self.inputs(), probe.len())?;
        check::finite("the probe", probe)?;
        self.overlaps(View::from_flat(probe, 1, probe.len()))
    }

    /// `W p` for each probe.
    fn overlaps(&self, probes: View<'_, T>) -> Result<Grid<T>> {
        let mut overlaps = Grid::zeros("the scores", probes.rows, self.outputs())?;
        product::multiply(overlaps.view_mut(), Start::Zero, probes, self.prototypes.view());
        let overflow = "the scores (is the probe too large?)";
        overlaps.view().iter().try_for_each(|row| check::finite(overflow, row))?;
        Ok(overlaps)
    }
}

/// Where the highest of `overlaps` first occurs. They are left negated.
fn highest<T: Real>(overlaps: &mut [T]) -> usize {
    overlaps.iter_mut().for_each(|overlap| *overlap = -*overlap);
    lowest(overlaps)
}

/// The tensor `prototypes`, with a row for each, and the [`Maxnet`] under `maxnet`.
impl<T: Real> Persist for HammingNetwork<T> {
    const KIND: &str = "hamming-network";

    fn write(&self, record: &mut Record) -> Result<()> {
        record.put_matrix("prototypes", &self.weights());
        record.put_part("maxnet", &self.maxnet)
    }

    fn read(record: &mut Record) -> Result<Self> {
        let ([_, inputs], values) = record.take_tensor("prototypes")?;
        Self::with_maxnet(Batch::from_vec(values, inputs)?, record.take_part("maxnet")?)
    }
}
