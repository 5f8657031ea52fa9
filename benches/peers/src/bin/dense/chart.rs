//! A bar for each row's ratio to the fastest peer.

use std::path::Path;

use anyhow::{Context, Result};
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

const FONT: &str = "sans-serif";
const FASTER: RGBColor = RGBColor(0, 114, 178);
const SLOWER: RGBColor = RGBColor(213, 94, 0);

/// Bars start at a ratio of 1 on a logarithmic axis, so that a lost row points left.
pub fn save(path: &Path, title: &str, ratios: &[(String, f64)]) -> Result<()> {
    let doublings = || ratios.iter().map(|(_, ratio)| ratio.log2());
    let low = doublings().fold(-1.0, f64::min).floor();
    let high = (doublings().fold(1.0, f64::max) + 0.5).ceil();
    let longest = ratios.iter().map(|(label, _)| label.len() as u32).max().unwrap_or(0);
    let text = |side| TextStyle::from((FONT, 16)).pos(Pos::new(side, VPos::Center));

    let mut svg = String::new();
    {
        let size = (720, 100 + 24 * ratios.len() as u32);
        let canvas = SVGBackend::with_string(&mut svg, size).into_drawing_area();
        canvas.fill(&WHITE)?;
        let mut chart = ChartBuilder::on(&canvas)
            .caption(title, (FONT, 21))
            .margin(12)
            .margin_left(24 + 8 * longest)
            .x_label_area_size(44)
            .build_cartesian_2d(low..high, ratios.len() as f64..0.0)?;
        chart
            .configure_mesh()
            .disable_y_mesh()
            .max_light_lines(0)
            .x_labels((high - low) as usize + 1)
            .x_label_formatter(&|doublings| format!("{}", doublings.exp2()))
            .x_desc("Perceptra's speed, as a multiple of the fastest peer's")
            .label_style((FONT, 16))
            .draw()?;
        let area = chart.plotting_area();
        for (index, (label, ratio)) in ratios.iter().enumerate() {
            let (y, end) = (index as f64 + 0.5, ratio.log2());
            let colour = if end < 0.0 { SLOWER } else { FASTER };
            area.draw(&Rectangle::new([(0.0, y - 0.35), (end, y + 0.35)], colour.filled()))?;
            let (left, middle) = area.map_coordinate(&(low, y));
            canvas.draw_text(label, &text(HPos::Right), (left - 8, middle))?;
            let (right, _) = area.map_coordinate(&(end.max(0.0), y));
            canvas.draw_text(&format!("{ratio:.2}"), &text(HPos::Left), (right + 6, middle))?;
        }
        area.draw(&PathElement::new([(0.0, 0.0), (0.0, ratios.len() as f64)], BLACK))?;
        canvas.present()?;
    }
    std::fs::write(path, svg).with_context(|| format!("cannot write {}", path.display()))
}
