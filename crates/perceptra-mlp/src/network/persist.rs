//! Layers and networks as records.

use alloc::format;
use alloc::vec::Vec;

use perceptra_activations::Activation;
use perceptra_core::{Batch, Error, Persist, Real, Record, Result};

use super::{Dense, Mlp, Scaling};

/// Tensors `weight` (neurons by inputs) and `bias`; settings `activation` and `frozen`.
impl<T: Real> Persist for Dense<T> {
    const KIND: &str = "dense";

    fn write(&self, record: &mut Record) -> Result<()> {
        if let Activation::Custom(custom) = self.activation {
            return Err(Error::invalid(format!(
                "the activation `{}` is your own code, which a file cannot hold; save the network's \
                 `parameters()` instead",
                custom.name
            )));
        }
        record.put("activation", self.activation);
        record.put("frozen", self.frozen);
        let rows: Vec<T> = self.weights().transpose().data.into();
        record.put_tensor("weight", &[self.neurons(), self.inputs()], rows);
        record.put_vector("bias", self.parameters.row(self.inputs()));
        Ok(())
    }

    fn read(record: &mut Record) -> Result<Self> {
        let ([_, inputs], weights) = record.take_tensor("weight")?;
        let (bias, activation) = (record.take_vector("bias")?, record.take("activation")?);
        let layer = Self::from_rows(Batch::from_vec(weights, inputs)?, &bias, activation)?;
        Ok(Self { frozen: record.take("frozen")?, ..layer })
    }
}

const SCALINGS: [&str; 2] = ["input_scaling", "output_scaling"];

/// The setting `layers`, and each [`Dense`] under `0`, `2`, `4`, ..., as PyTorch numbers an
/// `nn.Sequential` with an activation after each layer. A [`Scaling`] goes under `input_scaling`
/// or `output_scaling`, and the setting of that name says whether there is one.
impl<T: Real> Persist for Mlp<T> {
    const KIND: &str = "mlp";

    fn write(&self, record: &mut Record) -> Result<()> {
        record.put("layers", self.layers.len());
        for (index, layer) in self.layers.iter().enumerate() {
            record.put_part(&format!("{}", 2 * index), layer)?;
        }
        for (name, scaling) in SCALINGS.into_iter().zip([&self.input_scaling, &self.output_scaling])
        {
            record.put(name, scaling.is_some());
            scaling.iter().try_for_each(|scaling| record.put_part(name, scaling))?;
        }
        Ok(())
    }

    fn read(record: &mut Record) -> Result<Self> {
        let layers = (0..record.take::<usize>("layers")?)
            .map(|index| record.take_part(&format!("{}", 2 * index)));
        let mut net = Self::from_layers(layers.collect::<Result<Vec<_>>>()?)?;
        let [input, output] = SCALINGS.map(|name| -> Result<Option<Scaling<T>>> {
            record.take::<bool>(name)?.then(|| record.take_part(name)).transpose()
        });
        net.set_input_scaling(input?)?;
        net.set_output_scaling(output?)?;
        Ok(net)
    }
}
