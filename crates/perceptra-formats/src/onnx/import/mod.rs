//! Graphs as networks, in three passes:
//!
//! 1. [`output`] and [`chain`] walk back from the chosen output to the input, so nothing else is
//!    ever judged. [`patterns`] recognises the functions that exporters spell with several nodes.
//! 2. [`operators`] goes forward, follows the [`shape`] of the data, and says what each node does
//!    to one sample.
//! 3. [`assemble`] folds those steps into layers and scaling.

mod assemble;
mod chain;
mod constant;
mod graph;
mod operators;
mod output;
mod patterns;
mod reshape;
mod scaling;
mod shape;
mod storage;
mod weights;

use alloc::vec::Vec;

use chain::Chain;
pub(super) use graph::Graph;
pub(super) use output::Output;
use perceptra_core::{Real, Result};
use perceptra_mlp::Mlp;
use reshape::FirstSides;
pub(super) use storage::Storage;

/// Networks whose outputs are averaged. Only our own exports have more than one.
pub(super) struct Ensemble<T: Real> {
    pub networks: Vec<Mlp<T>>,
    /// What stands in for each input that is NaN; empty if nothing does.
    pub fill: Vec<T>,
}

/// What the graph computes for `output`.
pub(super) fn ensemble<T: Real>(graph: &Graph<'_>, output: Output<'_>) -> Result<Ensemble<T>> {
    let mut ensemble = Ensemble { networks: Vec::new(), fill: Vec::new() };
    for end in chain::averaged(output.scores)? {
        let chain = Chain::ending_at(end)?;
        let mut shape = chain.input_shape()?;
        let inputs = shape.width();
        // Scaling takes four numbers for each input.
        graph.storage.spend(inputs.saturating_mul(4))?;
        ensemble.fill = chain.fill(&shape)?;
        let (mut steps, mut earlier) = (Vec::new(), FirstSides::new());
        for link in chain.links {
            graph.storage.spend(shape.width())?;
            earlier.insert(link.argument, shape.first_side());
            let meaning = operators::interpret(&link, &mut shape, &earlier)
                .map_err(|e| link.node.blame(e))?;
            steps.extend(meaning.into_iter().map(|step| (link.node, step)));
        }
        output.check(&shape)?;
        ensemble.networks.push(assemble::network(inputs, steps, graph.storage)?);
    }
    Ok(ensemble)
}
