//! Competitive learning on the 8 x 8 digits: clusters, a classifier and a self-organising map.
//!
//! ```sh
//! cargo run --release --example cluster -- --plot map.svg
//! ```

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;
use perceptra::prelude::*;
use perceptra_examples::plot::{COLOURS, FONT, save_canvas};
use perceptra_examples::{data, progress_bar, run};
use plotters::prelude::*;

/// Clusters the 8 x 8 digits, classifies them by LVQ, and lays them out on a self-organising map.
#[derive(Parser)]
struct Options {
    /// Units along each side of the map
    #[arg(long, default_value_t = 12, value_parser = clap::value_parser!(u8).range(1..=50))]
    side: u8,
    /// Train the map by the batch rule, not sample by sample
    #[arg(long)]
    batch: bool,
    /// Decides the first weights and the order of the samples
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Draw the map's weights and its U-matrix
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,
}

fn main() -> ExitCode {
    let options = Options::parse();
    run(|| {
        let (pixels, labels) = data::digits()?;
        cluster(&pixels, &labels, options.seed)?;
        classify(&pixels, &labels, options.seed)?;
        map(&pixels, &labels, &options)
    })
}

fn cluster(pixels: &Batch<f32>, labels: &[usize], seed: u64) -> Result<()> {
    let (layer, report) = CompetitiveLayer::builder(10).seed(seed).fit(pixels)?;
    println!("A competitive layer, which never sees the labels, finds ten clusters:");
    let digits = commonest_digits(&layer.predict_batch(pixels)?, labels, layer.outputs());
    for (size, (digit, count)) in report.wins.iter().zip(digits) {
        println!("  {size:3} images, {count:3} of them {digit}s");
    }
    Ok(())
}

fn classify(pixels: &Batch<f32>, labels: &[usize], seed: u64) -> Result<()> {
    const SEEN: usize = 1200;
    let (seen, unseen) = (pixels.slice(0..SEEN)?, pixels.slice(SEEN..pixels.len())?);
    let (lvq, _) = Lvq::builder(8).seed(seed).fit(seen, &labels[..SEEN])?;
    let found = lvq.predict_batch(unseen)?;
    let right = found.iter().zip(&labels[SEEN..]).filter(|(found, label)| found == label).count();
    println!("\nLVQ with {} units reads {right} of {} unseen digits.", lvq.outputs(), found.len());
    Ok(())
}

fn map(pixels: &Batch<f32>, labels: &[usize], options: &Options) -> Result<()> {
    let side = usize::from(options.side);
    let rule = if options.batch { SomRule::Batch } else { SomRule::Online };
    let builder = SelfOrganizingMap::builder(side, side).rule(rule).seed(options.seed);
    let bar = progress_bar(100);
    let (map, report) = builder.fit_watching(pixels, |done, _| {
        bar.set_position((100.0 * done) as u64);
        ControlFlow::Continue(())
    })?;
    bar.finish_and_clear();

    let digits = commonest_digits(&map.predict_batch(pixels)?, labels, map.outputs());
    let name =
        |&(digit, count): &(usize, usize)| if count > 0 { digit.to_string() } else { ".".into() };
    let names: Vec<String> = digits.iter().map(name).collect();
    println!("\nThe commonest digit at each unit of the map:");
    names.chunks(side).for_each(|row| println!("  {}", row.join(" ")));
    if let Some(path) = &options.plot {
        draw(path, &map, &names)?;
    }
    let SomReport { quantization_error, topographic_error, .. } = report;
    println!(
        "\nquantisation error {quantization_error:.3}, topographic error {topographic_error:.3}"
    );
    Ok(())
}

/// For each unit, the digit that it wins most often, and how often.
fn commonest_digits(winners: &[usize], labels: &[usize], units: usize) -> Vec<(usize, usize)> {
    let mut counts = vec![[0; 10]; units];
    winners.iter().zip(labels).for_each(|(&unit, &digit)| counts[unit][digit] += 1);
    let commonest = |counts: [usize; 10]| counts.into_iter().enumerate().max_by_key(|pair| pair.1);
    counts.into_iter().filter_map(commonest).collect()
}

/// The side of a digit's pixel, and of a unit's square, in the picture.
const PIXEL: i32 = 4;
const CELL: i32 = 9 * PIXEL;

fn draw(path: &Path, map: &SelfOrganizingMap<f32>, names: &[String]) -> Result<()> {
    let panel = (CELL as u32 * map.columns() as u32).max(400) + 24;
    save_canvas(path, (2 * panel, panel + 24), |canvas| {
        let (left, right) = canvas.split_horizontally(panel);
        let left = left.margin(8, 0, 12, 12).titled("The weights of each unit", (FONT, 20))?;
        let right = right.margin(8, 0, 12, 12).titled("U-matrix: dark is a border", (FONT, 20))?;
        let square = |(x, y), side, style| Rectangle::new([(x, y), (x + side, y + side)], style);

        let borders = map.u_matrix();
        let (lowest, range) = (borders.min(), (borders.max() - borders.min()).max(f32::EPSILON));
        for (unit, (weights, name)) in map.weights().row_iter().zip(names).enumerate() {
            let (row, column) = (unit / map.columns(), unit % map.columns());
            let (x, y) = (CELL * column as i32, CELL * row as i32);
            for (pixel, &ink) in (0..).zip(&weights).filter(|&(_, &ink)| ink > 0.05) {
                let corner = (x + pixel % 8 * PIXEL, y + pixel / 8 * PIXEL);
                left.draw(&square(corner, PIXEL, BLACK.mix(ink.into()).filled()))?;
            }
            let height = f64::from((borders[(row, column)] - lowest) / range);
            right.draw(&square((x, y), CELL, COLOURS[0].mix(0.85 * height).filled()))?;
            right.draw(&Text::new(name.as_str(), (x + 13, y + 11), (FONT, 20)))?;
        }
        Ok(())
    })
}
