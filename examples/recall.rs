//! Stores ten handwritten digits in a Hopfield memory, and restores them from noisy and
//! half-hidden copies.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Parser, ValueEnum};
use perceptra::prelude::*;
use perceptra::random::{self, SliceRandom};
use perceptra_examples::plot::{self, COLOURS, FONT};
use perceptra_examples::{data, run};
use plotters::prelude::*;

const SIDE: usize = 8;
const PIXELS: usize = SIDE * SIDE;

/// Restores noisy and half-hidden digits with a Hopfield memory.
#[derive(Parser)]
struct Arguments {
    /// How the digits are stored
    #[arg(long, value_enum, default_value_t = Rule::Projection)]
    rule: Rule,
    /// Pixels to flip, of 64
    #[arg(long, default_value_t = 6, value_parser = clap::value_parser!(u8).range(..=64))]
    flips: u8,
    /// Decides which pixels are flipped
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Draws the digits in this SVG file
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Rule {
    Hebb,
    Storkey,
    Projection,
}

/// A title, and an image of each digit.
type Strip = (&'static str, Vec<Vec<f32>>);

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    run(|| {
        // The first ten images show 0 to 9.
        let (images, _) = data::digits()?;
        let ink = |&pixel: &f32| if pixel >= 0.5 { 1.0 } else { -1.0 };
        let digits: Vec<Vec<f32>> =
            images.iter().take(10).map(|image| image.iter().map(ink).collect()).collect();

        let rule = match arguments.rule {
            Rule::Hebb => StorageRule::Hebb,
            Rule::Storkey => StorageRule::Storkey,
            Rule::Projection => StorageRule::Projection,
        };
        let (memory, report) = HopfieldMemory::builder(PIXELS).rule(rule).fit(&digits)?;
        println!("Stored by the {rule} rule. Digits that are not stable: {:?}", report.unstable);

        let mut generator = random::seeded(arguments.seed);
        let (mut noisy, mut hidden) = (digits.clone(), digits.clone());
        for image in &mut noisy {
            let mut pixels: Vec<usize> = (0..PIXELS).collect();
            pixels.shuffle(&mut generator);
            pixels[..arguments.flips.into()].iter().for_each(|&pixel| image[pixel] *= -1.0);
        }
        hidden.iter_mut().for_each(|image| image[PIXELS / 2..].fill(0.0));

        let (mut strips, mut failures) = (vec![("stored", digits)], Vec::new());
        for (title, probes) in [("noisy", noisy), ("half hidden", hidden)] {
            let recalls = memory.recall_batch(&probes)?;
            for (digit, recall) in recalls.iter().enumerate() {
                if recall.reached != Reached::Pattern(digit) {
                    failures.push(format!("The {title} {digit} reached {}.", recall.reached));
                }
            }
            let recalled = recalls.into_iter().map(|recall| recall.state).collect();
            strips.extend([(title, probes), ("recalled", recalled)]);
        }

        strips.iter().for_each(print_strip);
        failures.iter().for_each(|failure| println!("{failure}"));
        if let Some(path) = &arguments.plot {
            draw(path, &strips)?;
        }
        println!("restored {} of 20", 20 - failures.len());
        Ok(())
    })
}

fn print_strip((title, images): &Strip) {
    println!("{title}");
    let symbol = |&pixel: &f32| ['.', '?', '#'][(pixel + 1.0) as usize];
    for row in 0..SIDE {
        let line = |image: &Vec<f32>| image[row * SIDE..][..SIDE].iter().map(symbol).collect();
        println!("{}", images.iter().map(line).collect::<Vec<String>>().join(" "));
    }
    println!();
}

fn draw(path: &Path, strips: &[Strip]) -> anyhow::Result<()> {
    const PIXEL: i32 = 7;
    const CELL: i32 = (SIDE as i32 + 1) * PIXEL;
    const MARGIN: i32 = 100;
    let size = ((MARGIN + 10 * CELL) as u32, (PIXEL + strips.len() as i32 * CELL) as u32);
    plot::save_canvas(path, size, |canvas| {
        for (strip, (title, images)) in (0..).zip(strips) {
            let top = PIXEL + strip * CELL;
            canvas.draw(&Text::new(*title, (8, top + 3 * PIXEL), (FONT, 17)))?;
            for (digit, image) in (0..).zip(images) {
                let at = |x: i32, y: i32| (MARGIN + digit * CELL + x * PIXEL, top + y * PIXEL);
                canvas.draw(&Rectangle::new([at(0, 0), at(8, 8)], BLACK.mix(0.05).filled()))?;
                for (y, row) in (0..).zip(image.chunks(SIDE)) {
                    // One rectangle for a run of equal pixels keeps the file small.
                    let mut x = 0;
                    for run in row.chunk_by(|a, b| a == b) {
                        let corners = [at(x, y), at(x + run.len() as i32, y + 1)];
                        x += run.len() as i32;
                        if run[0] >= 0.0 {
                            let colour = COLOURS[if run[0] > 0.0 { 0 } else { 4 }];
                            canvas.draw(&Rectangle::new(corners, colour.filled()))?;
                        }
                    }
                }
            }
        }
        Ok(())
    })
}
