//! The forward pass.

use std::hint::black_box;

use adapters::{Answer, Entry, FORWARD_PEERS, Job};
use anyhow::{Context, Result};
use perceptra::prelude::*;
use perceptra_peers::peak;
use perceptra_peers::table::Table;
use perceptra_peers::timing::Pace;

use crate::measure::{OURS, Times, check};
use crate::row::Row;

pub const TYPICAL: &str = "
    xor/1    control/1    tabular/1    mnist/1@images    mnist/1    wide/1@images    wide/1
    xor/256  control/256  tabular/256  mnist/256@images  mnist/256  wide/256@images  wide/256";

/// Odd widths; one output; deep and thin; no hidden layer; wide ends; other activations; then
/// small and huge batches; then a mixture, down to one weight and up to four million.
pub const AWKWARD: &str = "
    3-5-2:tanh/1             3-5-2:tanh/100
    13-17-33-7/1             13-17-33-7/100
    100-129-65-3/1           100-129-65-3/100
    301-517-259-11/1         301-517-259-11/100
    20-37-1:tanh/1           20-37-1:tanh/100
    500-200-1/1              500-200-1/100
    6-8x12-2:tanh/1          6-8x12-2:tanh/100
    24-24x16-5/1             24-24x16-5/100
    1000-1/1                 1000-1/100
    4096-9-3/1               4096-9-3/100
    5-12-2000/1              5-12-2000/100
    30-50-50-1:sigmoid:sigmoid/1  30-50-50-1:sigmoid:sigmoid/100
    96-384-96:gelu/1              96-384-96:gelu/100
    40-70-3:relu:softmax/1        40-70-3:relu:softmax/100
    64-100-1000:relu:softmax/1    64-100-1000:relu:softmax/100
    50-90-45-6/2  50-90-45-6/3  50-90-45-6/4  50-90-45-6/5  50-90-45-6/6  50-90-45-6/7
    50-90-45-6/8  50-90-45-6/9  50-90-45-6/11 50-90-45-6/13 50-90-45-6/16 50-90-45-6/17
    600-700-300:tanh/2  600-700-300:tanh/3  600-700-300:tanh/7  600-700-300:tanh/17
    3-5-2:tanh/10000  50-90-45-6/10000  20-37-1:gelu/10000  200-150-10:sigmoid:softmax/10000
    7-300-300-2/1  7-300-300-2/4  7-300-300-2/12  128-256-256-4/1  128-256-256-4/32
    17-64-64-6:tanh/1  17-64-64-6:tanh/64  33-33-33-33/9  200-20-1:sigmoid/500  3000-17-2/50
    10-1000-1/1  10-1000-1/200  90-3/17  11-11x20-1/2  1-1/1  1-1/10000
    512-512-512:gelu/3  384-1536-384:gelu/16  2048-2048/1  2048-2048/8";

const BY_MLP: &str = "by `Mlp`";
const IN_F64: &str = "in f64";
const PACE: Pace = Pace { rounds: 9, seconds: 0.01 };

/// Prints the table, and returns each row's ratio to the fastest peer.
pub fn compare(rows: &[Row], alone: bool) -> Result<Vec<(String, f64)>> {
    let peak = peak::flops()?;
    println!(
        "Microseconds a call. {OURS} is an f32 `Runner`, and the ratio is the fastest peer's time \
         over its time. The FMA peak is {:.1} GFLOP/s; the share of it counts skipped zeros as done.\n",
        peak / 1e9
    );
    let peers = if alone { &[][..] } else { &FORWARD_PEERS };
    let timed = [&[OURS, BY_MLP, IN_F64], peers].concat();
    let headings = [&["Network/batch"], &timed[..], &["Ratio", "f64/f32", "Of peak"]].concat();
    let table = Table::start(&headings, rows.iter().map(|row| &*row.label));
    let mut ratios = Vec::new();
    for row in rows {
        let (net, job) = row.prepare(1024)?;
        let times = measure(&net, &job, alone).with_context(|| row.label.clone())?;
        let (ours, ratio) = (times.best(&[OURS]), times.ratio(peers));
        let weights: usize = job.layers.iter().map(|layer| layer.weights.len()).sum();
        let mut cells = times.cells(&timed, peers);
        cells.push(ratio.map_or("-".into(), |ratio| format!("{ratio:.2}")));
        cells.push(format!("{:.2}", times.best(&[IN_F64]) / ours));
        cells.push(format!("{:.0}%", 100.0 * (2 * weights * job.samples) as f64 / ours / peak));
        table.row(&row.label, &cells);
        ratios.extend(ratio.map(|ratio| (row.label.clone(), ratio)));
    }
    Ok(ratios)
}

fn measure(net: &Mlp<f32>, job: &Job, alone: bool) -> Result<Times> {
    let widen = |batch: &Vec<f32>| batch.iter().map(|&value| f64::from(value)).collect();
    let doubles: Vec<Vec<f64>> = job.batches.iter().map(widen).collect();
    let mut entries = vec![
        by_runner(OURS, net.runner(), &job.batches),
        by_mlp(net, job),
        by_runner(IN_F64, net.cast()?.into(), &doubles),
    ];
    if !alone {
        entries.extend(adapters::forward(job)?);
    }
    check(&mut entries, job, 64_usize.div_ceil(job.samples), 1e-4)?;
    Times::measure(&mut entries, job, PACE)
}

fn by_runner<'a, T: Real>(
    name: &'static str,
    mut runner: Runner<T>,
    batches: &'a [Vec<T>],
) -> Entry<'a> {
    let width = runner.network().inputs();
    let samples = batches[0].len() / width;
    if samples == 1 {
        return Entry::new(name, move |batch, answer| {
            give(runner.forward(&batches[batch])?, answer)
        });
    }
    let mut outputs = vec![T::ZERO; samples * runner.network().outputs()];
    Entry::new(name, move |batch, answer| {
        runner.forward_batch(Batch::from_flat(&batches[batch], width)?, &mut outputs)?;
        give(&outputs, answer)
    })
}

fn by_mlp<'a>(net: &'a Mlp<f32>, job: &'a Job) -> Entry<'a> {
    if job.samples == 1 {
        return Entry::new(BY_MLP, |batch, answer| {
            give(&net.forward(&job.batches[batch])?, answer)
        });
    }
    Entry::new(BY_MLP, |batch, answer| {
        let inputs = Batch::from_flat(&job.batches[batch], net.inputs())?;
        give(net.forward_batch(inputs)?.as_flat(), answer)
    })
}

#[inline]
fn give<T: Real>(outputs: &[T], answer: Answer<'_>) -> Result<()> {
    let outputs = black_box(outputs);
    if let Some(answer) = answer {
        answer.extend(outputs.iter().map(|output| output.as_f64() as f32));
    }
    Ok(())
}
