//! Networks whose outputs are averaged.

use alloc::format;
use alloc::vec::Vec;

use perceptra_core::nalgebra::DMatrix;
use perceptra_core::{Batch, IntoBatch, Real, Record, Result, check};
use perceptra_mlp::Mlp;

use crate::Schema;

/// What a classifier and a regressor share: columns, and at least one network that reads them.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Ensemble<T: Real> {
    pub(crate) schema: Schema<T>,
    pub(crate) networks: Vec<Mlp<T>>,
}

impl<T: Real> Ensemble<T> {
    pub(crate) fn new(schema: Schema<T>, networks: Vec<Mlp<T>>, outputs: usize) -> Result<Self> {
        check::not_empty("the list of networks", networks.len())?;
        for network in &networks {
            check::size("inputs of each network", schema.inputs(), network.inputs())?;
            check::size("outputs of each network", outputs, network.outputs())?;
        }
        Ok(Self { schema, networks })
    }

    pub(crate) fn forward(&self, input: &[T]) -> Result<Vec<T>> {
        let mean = self.mean(|network| network.forward(input))?;
        check::finite(OUTPUTS, &mean).map(|()| mean)
    }

    pub(crate) fn forward_batch<'a>(
        &self,
        inputs: impl IntoBatch<'a, T>,
    ) -> Result<Batch<'static, T>> {
        let inputs = inputs.into_batch()?;
        let mean = self.mean(|network| Ok(network.forward_batch(&inputs)?.into_vec()))?;
        let outputs = Batch::from_vec(mean, self.networks[0].outputs())?;
        outputs.check_finite(OUTPUTS).map(|()| outputs)
    }

    pub(crate) fn jacobian(&self, input: &[T]) -> Result<DMatrix<T>> {
        let mean = self.mean(|network| Ok(network.jacobian(input)?.data.into()))?;
        check::finite("the Jacobian", &mean)?;
        Ok(DMatrix::from_vec(self.networks[0].outputs(), input.len(), mean))
    }

    fn mean(&self, of: impl Fn(&Mlp<T>) -> Result<Vec<T>>) -> Result<Vec<T>> {
        let mut mean = of(&self.networks[0])?;
        for (earlier, network) in self.networks.iter().enumerate().skip(1) {
            include_in_mean(&mut mean, earlier, &of(network)?);
        }
        Ok(mean)
    }

    pub(crate) fn write(&self, record: &mut Record) -> Result<()> {
        record.put_part("schema", &self.schema)?;
        record.put("networks", self.networks.len());
        let mut networks = self.networks.iter().enumerate();
        networks.try_for_each(|(index, network)| record.put_part(&part_name(index), network))
    }

    pub(crate) fn read(record: &mut Record, outputs: usize) -> Result<Self> {
        let schema = record.take_part("schema")?;
        let count: usize = record.take("networks")?;
        let networks = (0..count).map(|index| record.take_part(&part_name(index)));
        Self::new(schema, networks.collect::<Result<_>>()?, outputs)
    }
}

/// Inputs far outside the training data can overflow a network.
pub(crate) const OUTPUTS: &str = "the model's outputs";

fn part_name(index: usize) -> alloc::string::String {
    format!("networks.{index}")
}

/// Makes `mean`, of `earlier` lists, the mean of those and `values`.
#[inline]
pub(crate) fn include_in_mean<T: Real>(mean: &mut [T], earlier: usize, values: &[T]) {
    let share = T::of(1.0 / (earlier + 1) as f64);
    mean.iter_mut().zip(values).for_each(|(mean, &value)| *mean += share * (value - *mean));
}
