//! One thread against two. Each side is a process of its own that calls from its main thread, as a
//! user's program does, so the time includes waking the pool.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::hint::black_box;
use std::io::{BufRead, BufReader, Lines, Write, stdin};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::Instant;
use std::{env, thread};

use anyhow::{Context, Result, ensure};
use perceptra::parallel;
use perceptra::prelude::*;
use perceptra::random::{self, RngExt};
use perceptra_peers::peak;
use perceptra_peers::table::{Table, microseconds};
use perceptra_peers::timing::{Pace, race};

/// Does the work once, on the batch of this index, and hashes the result if asked to.
type Work = Box<dyn FnMut(usize, Option<&mut DefaultHasher>) -> Result<()>>;
type Row = (&'static str, fn() -> Result<Work>);

const TABULAR: &[usize] = &[64, 128, 64, 10];
const MNIST: &[usize] = &[784, 128, 10];
const WIDE: &[usize] = &[784, 1024, 1024, 10];

/// For each kind of work: large calls, then calls near the size at which threads start, then small.
const ROWS: [Row; 18] = [
    ("pure arithmetic", control),
    ("forward wide/1024", || forward(WIDE, 1024)),
    ("forward mnist/10000", || forward(MNIST, 10_000)),
    ("forward tabular/10000", || forward(TABULAR, 10_000)),
    ("forward wide/16", || forward(WIDE, 16)),
    ("forward mnist/256", || forward(MNIST, 256)),
    ("forward tabular/1024", || forward(TABULAR, 1024)),
    ("forward tabular/16", || forward(TABULAR, 16)),
    ("step wide/1024", || step(WIDE, 1024)),
    ("step wide/256", || step(WIDE, 256)),
    ("step mnist/4096", || step(MNIST, 4096)),
    ("step wide/16", || step(WIDE, 16)),
    ("step mnist/256", || step(MNIST, 256)),
    ("step tabular/32", || step(TABULAR, 32)),
    ("search 100,000 codes/256", || search(100_000, 256)),
    ("search 2,000,000 codes/1", || search(2_000_000, 1)),
    ("search 100,000 codes/1", || search(100_000, 1)),
    ("search 1,000 codes/1", || search(1000, 1)),
];

/// Batches of inputs, taken in turn.
const BATCHES: usize = 4;
const PACE: Pace = Pace { rounds: 11, seconds: 0.03 };

/// Two equal halves that touch no memory. No other row can gain more from a second thread, except
/// through its cache: on a busy machine, or on two threads of one core, this shows it.
fn control() -> Result<Work> {
    Ok(Box::new(|_, _| {
        parallel::map(2, usize::MAX, |_| peak::spin(2_000_000));
        Ok(())
    }))
}

fn network(widths: &[usize]) -> Result<Mlp<f32>> {
    let hidden = widths[1..widths.len() - 1].iter();
    let net = hidden.fold(Mlp::builder(widths[0]), |net, &n| net.dense(n, Activation::Relu));
    Ok(net.dense(widths[widths.len() - 1], Activation::Linear).build()?)
}

fn inputs(width: usize, samples: usize) -> Result<Vec<Batch<'static, f32>>> {
    let mut generator = random::seeded(1);
    let mut values = || (0..width * samples).map(|_| random::normal(&mut generator)).collect();
    (0..BATCHES).map(|_| Ok(Batch::from_vec(values(), width)?)).collect()
}

fn hash(values: &[f32], hasher: &mut DefaultHasher) {
    values.iter().for_each(|value| value.to_bits().hash(hasher));
}

fn forward(widths: &[usize], samples: usize) -> Result<Work> {
    let (net, inputs) = (network(widths)?, inputs(widths[0], samples)?);
    Ok(Box::new(move |batch, hasher| {
        let outputs = black_box(net.forward_batch(&inputs[batch])?);
        if let Some(hasher) = hasher {
            hash(outputs.as_flat(), hasher);
        }
        Ok(())
    }))
}

fn step(widths: &[usize], samples: usize) -> Result<Work> {
    let (mut net, inputs) = (network(widths)?, inputs(widths[0], samples)?);
    let classes: Vec<_> = (0..samples).map(|sample| sample % net.outputs()).collect();
    let mut trainer = Trainer::new(Adam::new(0.001));
    Ok(Box::new(move |batch, hasher| {
        let loss = trainer.step(&mut net, &inputs[batch], &classes)?;
        if let Some(hasher) = hasher {
            loss.to_bits().hash(hasher);
            hash(&net.parameters(), hasher);
        }
        Ok(())
    }))
}

/// The ten nearest codes of 256 bits to each probe.
fn search(codes: usize, probes: usize) -> Result<Work> {
    let mut generator = random::seeded(1);
    let mut bytes = |codes| (0..32 * codes).map(|_| generator.random()).collect::<Vec<u8>>();
    let mut index = HammingIndex::new(256)?;
    index.add_bytes(&bytes(codes))?;
    let all = bytes(BATCHES * probes);
    let all = all.chunks(32).map(|code| BitCode::from_bytes(code, 256));
    let all = all.collect::<Result<Vec<_>, _>>()?;
    Ok(Box::new(move |batch, hasher| {
        let found = black_box(index.k_nearest_batch(&all[batch * probes..][..probes], 10)?);
        if let Some(hasher) = hasher {
            format!("{found:?}").hash(hasher);
        }
        Ok(())
    }))
}

/// Prints the hash of a row's results. Then, for each count of calls that it reads, their seconds.
fn serve(row: usize) -> Result<()> {
    let (mut work, mut hasher) = (ROWS[row].1()?, DefaultHasher::new());
    (0..BATCHES).try_for_each(|batch| work(batch, Some(&mut hasher)))?;
    println!("{}", hasher.finish());
    let mut batches = (0..BATCHES).cycle();
    for line in stdin().lines() {
        let (calls, start) = (line?.parse()?, Instant::now());
        batches.by_ref().take(calls).try_for_each(|batch| work(batch, None))?;
        println!("{}", start.elapsed().as_secs_f64());
    }
    Ok(())
}

/// A process that runs [`serve`].
struct Side(Child, Lines<BufReader<ChildStdout>>);

impl Side {
    fn start(row: usize, threads: usize) -> Result<Self> {
        let mut process = Command::new(env::current_exe()?)
            .args(["--serve", &row.to_string()])
            .env("RAYON_NUM_THREADS", threads.to_string())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let replies = BufReader::new(process.stdout.take().expect("it is piped")).lines();
        Ok(Self(process, replies))
    }

    fn reply(&mut self) -> Result<String> {
        Ok(self.1.next().context("a side stopped; its own message is above")??)
    }

    fn time(&mut self, calls: usize) -> Result<f64> {
        writeln!(self.0.stdin.as_mut().expect("it is piped"), "{calls}")?;
        Ok(self.reply()?.parse()?)
    }
}

impl Drop for Side {
    fn drop(&mut self) {
        // This closes its input first, which ends it.
        let _ = self.0.wait();
    }
}

fn main() -> Result<()> {
    let filters: Vec<_> = env::args().skip(1).collect();
    if let [flag, row] = &filters[..]
        && flag == "--serve"
    {
        return serve(row.parse()?);
    }
    ensure!(thread::available_parallelism()?.get() >= 2, "this comparison needs two cores");
    let wanted = |label: &str| filters.is_empty() || filters.iter().any(|f| label.contains(f));
    let rows: Vec<_> =
        ROWS.iter().map(|row| row.0).enumerate().filter(|row| wanted(row.1)).collect();
    ensure!(!rows.is_empty(), "no row's label contains any of {filters:?}");

    println!(
        "Microseconds a call, on dense inputs. Both sides' results agree to the bit. The first row \
         shows what this machine's second thread can give.\n"
    );
    let headings = ["Work/batch", "One thread", "Two threads", "Ratio"];
    let table = Table::start(&headings, rows.iter().map(|row| row.1));
    for (row, label) in rows {
        let mut sides = [Side::start(row, 1)?, Side::start(row, 2)?];
        ensure!(sides[0].reply()? == sides[1].reply()?, "{label}: two threads change the result");
        let seconds = race(2, PACE, |side, calls| sides[side].time(calls))?;
        let (one, two) = (seconds[0], seconds[1]);
        table.row(label, &[microseconds(one), microseconds(two), format!("{:.2}", one / two)]);
    }
    Ok(())
}
