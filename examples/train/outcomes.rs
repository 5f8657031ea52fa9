//! Predictions beside the truth, as scores and as a picture.

use std::path::Path;

use anyhow::{Result, ensure};
use perceptra::prelude::*;
use perceptra_examples::plot::{COLOURS, Chart, FONT, save_canvas};
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

/// A confusion matrix of more classes is too large to read.
const MOST_CLASSES_SHOWN: usize = 30;
const MOST_DOTS: usize = 2000;

/// What was predicted and what is true, for each held-out row. One of the lists is empty.
#[derive(Default)]
pub(crate) struct Outcomes {
    pub(crate) labels: Vec<(String, String)>,
    pub(crate) numbers: Vec<(f64, f64)>,
}

impl Outcomes {
    pub(crate) fn len(&self) -> usize {
        self.labels.len() + self.numbers.len()
    }

    fn confusion(&self) -> Result<ConfusionMatrix<&String>> {
        let (predicted, actual): (Vec<_>, Vec<_>) = self.labels.iter().map(|(p, a)| (p, a)).unzip();
        Ok(ConfusionMatrix::new(&predicted, &actual)?)
    }

    pub(crate) fn print(&self) -> Result<()> {
        if self.labels.is_empty() {
            let (predicted, actual): (Vec<f64>, Vec<f64>) = self.numbers.iter().copied().unzip();
            println!("r2 {:.4}", r_squared(&predicted, &actual)?);
            println!("mae {}", four_digits(mae(&predicted, &actual)?));
            println!("rmse {}", four_digits(rmse(&predicted, &actual)?));
        } else {
            let matrix = self.confusion()?;
            if matrix.labels().len() <= MOST_CLASSES_SHOWN {
                println!("{matrix}");
            }
            println!("accuracy {:.4}", matrix.accuracy());
        }
        Ok(())
    }

    pub(crate) fn plot(&self, target: &str, path: &Path) -> Result<()> {
        let title = format!("{} on held-out rows", caption(target, 40));
        if !self.labels.is_empty() {
            return plot_confusion(&self.confusion()?, &title, path);
        }
        let dots = self.numbers.iter().step_by(self.numbers.len().div_ceil(MOST_DOTS));
        let actual = self.numbers.iter().map(|&(_, actual)| actual);
        let ends = [actual.clone().fold(f64::MAX, f64::min), actual.fold(f64::MIN, f64::max)];
        Chart::new(&title, "true", "predicted")
            .dots("", dots.map(|&(predicted, actual)| (actual, predicted)))
            .line("exact", ends.map(|end| (end, end)))
            .save(path)
    }
}

/// At least four significant digits, whatever the target's units.
fn four_digits(value: f64) -> String {
    match value {
        0.0 => "0".into(),
        1e-9..1e12 => format!("{value:.*}", (3.0 - value.log10().floor()).max(0.0) as usize),
        _ => format!("{value:.3e}"),
    }
}

/// The start of a user's text, without the characters that XML forbids.
fn caption(text: &str, length: usize) -> String {
    let is_allowed = |c: &char| !c.is_control() && !matches!(c, '\u{fffe}' | '\u{ffff}');
    text.chars().filter(is_allowed).take(length).collect()
}

fn plot_confusion(matrix: &ConfusionMatrix<&String>, title: &str, path: &Path) -> Result<()> {
    const LEFT: i32 = 130;
    const TOP: i32 = 84;
    let classes = matrix.labels().len();
    ensure!(classes <= MOST_CLASSES_SHOWN, "cannot plot more than {MOST_CLASSES_SHOWN} classes");
    let cell = (300 / classes as i32).max(44);
    let side = cell * classes as i32;
    save_canvas(path, ((LEFT + side + 40) as u32, (TOP + side + 16) as u32), |canvas| {
        let write = |text: &str, size: i32, colour: RGBColor, align, at| {
            let style = (FONT, size).into_font().color(&colour).pos(Pos::new(align, VPos::Center));
            canvas.draw_text(text, &style, at)
        };
        write(title, 20, BLACK, HPos::Center, ((LEFT + side + 40) / 2, 20))?;
        write("predicted", 15, COLOURS[0], HPos::Center, (LEFT + side / 2, TOP - 34))?;
        write("true", 15, COLOURS[0], HPos::Right, (LEFT - 8, TOP - 12))?;
        for ((row, counts), label) in (0..).zip(matrix.rows()).zip(matrix.labels()) {
            let middle = row * cell + cell / 2;
            write(&caption(label, 18), 15, BLACK, HPos::Right, (LEFT - 8, TOP + middle))?;
            let short = caption(label, cell as usize / 7);
            write(&short, 15, BLACK, HPos::Center, (LEFT + middle, TOP - 12))?;
            let support = counts.iter().sum::<usize>().max(1) as f64;
            for (column, &count) in (0..).zip(counts) {
                let (x, y, share) =
                    (LEFT + column * cell, TOP + row * cell, count as f64 / support);
                let shade = COLOURS[0].mix(0.04 + 0.96 * share.sqrt()).filled();
                canvas
                    .draw(&Rectangle::new([(x + 1, y + 1), (x + cell - 1, y + cell - 1)], shade))?;
                let ink = if share > 0.4 { WHITE } else { BLACK };
                write(&count.to_string(), 17, ink, HPos::Center, (x + cell / 2, y + cell / 2))?;
            }
        }
        Ok(())
    })
}
