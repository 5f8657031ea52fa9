//! One Adam step with softmax cross-entropy.

use adapters::{Entry, Function, Job, Python, RATE, TRAINING_PEERS};
use anyhow::{Context, Result, ensure};
use perceptra::prelude::*;
use perceptra_peers::table::Table;
use perceptra_peers::timing::Pace;

use crate::measure::{OURS, Times, check};
use crate::row::Row;

pub const ROWS: &str = "control/32 tabular/32 mnist/64@images mnist/64 wide/256@images wide/256";

const IN_F64: &str = "in f64";
const PACE: Pace = Pace { rounds: 9, seconds: 0.025 };

/// Prints the table, and returns each row's ratio to the fastest peer.
pub fn compare(rows: &[Row], alone: bool) -> Result<Vec<(String, f64)>> {
    println!(
        "Microseconds a step. {OURS} is `Trainer::step` in f32, and the ratio is the fastest \
         peer's time over its time.\n"
    );
    let python = (!alone).then(Python::start).transpose()?;
    let peers = if alone { &[][..] } else { &TRAINING_PEERS };
    let timed = [&[OURS, IN_F64], peers].concat();
    let headings = [&["Network/batch"], &timed[..], &["Ratio", "f64/f32"]].concat();
    let table = Table::start(&headings, rows.iter().map(|row| &*row.label));
    let mut ratios = Vec::new();
    for row in rows {
        let times = measure(row, python.as_ref()).with_context(|| row.label.clone())?;
        let ratio = times.ratio(peers);
        let mut cells = times.cells(&timed, peers);
        cells.push(ratio.map_or("-".into(), |ratio| format!("{ratio:.2}")));
        cells.push(format!("{:.2}", times.best(&[IN_F64]) / times.best(&[OURS])));
        table.row(&row.label, &cells);
        ratios.extend(ratio.map(|ratio| (row.label.clone(), ratio)));
    }
    Ok(ratios)
}

fn measure(row: &Row, python: Option<&Python>) -> Result<Times> {
    let (net, job) = row.prepare(4096)?;
    ensure!(
        job.outputs() > 1 && job.layers[job.layers.len() - 1].function == Function::Linear,
        "softmax cross-entropy needs at least two linear outputs"
    );
    let mut entries = vec![step::<f32>(OURS, &net, &job)?, step::<f64>(IN_F64, &net, &job)?];
    if let Some(python) = python {
        entries.extend(adapters::training(&job, python)?);
    }
    // Each loss after the first depends on the gradients and updates before it.
    check(&mut entries, &job, 4, 1e-3)?;
    Times::measure(&mut entries, &job, PACE)
}

fn step<'a, T: Real>(name: &'static str, net: &Mlp<f32>, job: &'a Job) -> Result<Entry<'a>> {
    let mut net = net.cast::<T>()?;
    let convert = |batch: &Vec<f32>| batch.iter().map(|&value| T::of(value.into())).collect();
    let batches: Vec<Vec<T>> = job.batches.iter().map(convert).collect();
    let mut trainer = Trainer::new(Adam::new(RATE)).loss(Loss::SoftmaxCrossEntropy);
    Ok(Entry::new(name, move |batch, answer| {
        let inputs = Batch::from_flat(&batches[batch], net.inputs())?;
        let loss = trainer.step(&mut net, inputs, job.classes[batch].as_slice())?;
        if let Some(answer) = answer {
            answer.push(loss as f32);
        }
        Ok(())
    }))
}
