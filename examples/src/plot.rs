//! Line and scatter charts as SVG files, in one style.

use std::ops::Range;
use std::path::Path;

use anyhow::{Context, ensure};
use plotters::coord::Shift;
use plotters::coord::types::RangedCoordf64;
use plotters::prelude::*;

/// Okabe and Ito's colours, which colour-blind readers can tell apart.
pub const COLOURS: [RGBColor; 7] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
    RGBColor(60, 60, 60),
];

/// The font of every label.
pub const FONT: &str = "sans-serif";

/// Something to draw on.
pub type Canvas<'a> = DrawingArea<SVGBackend<'a>, Shift>;

/// Writes whatever `draw` puts on a white canvas of this size.
pub fn save_canvas(
    path: &Path,
    size: (u32, u32),
    draw: impl FnOnce(&Canvas<'_>) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    let mut svg = String::new();
    {
        let canvas = SVGBackend::with_string(&mut svg, size).into_drawing_area();
        canvas.fill(&WHITE)?;
        draw(&canvas)?;
        canvas.present()?;
    }
    std::fs::write(path, svg).with_context(|| format!("cannot write {}", path.display()))
}

/// Writes several charts to one file, `columns` to a row.
pub fn save_panels(path: &Path, columns: usize, charts: &[Chart]) -> anyhow::Result<()> {
    let rows = charts.len().div_ceil(columns);
    let (width, height) = if columns == 1 { (720, 400) } else { (480, 340) };
    save_canvas(path, (width * columns as u32, height * rows as u32), |canvas| {
        let panels = canvas.split_evenly((rows, columns));
        charts.iter().zip(&panels).try_for_each(|(chart, panel)| chart.draw(panel))
    })
}

#[derive(Debug)]
struct Series {
    name: String,
    points: Vec<(f64, f64)>,
    joined: bool,
}

/// A chart whose axes fit its data. Series with an empty name stay out of the legend.
#[derive(Debug)]
pub struct Chart {
    title: String,
    axes: [String; 2],
    series: Vec<Series>,
}

impl Chart {
    /// An empty chart.
    pub fn new(title: &str, x_axis: &str, y_axis: &str) -> Self {
        Self { title: title.into(), axes: [x_axis.into(), y_axis.into()], series: Vec::new() }
    }

    /// Adds a line through `points`.
    pub fn line(self, name: &str, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        self.add(name, points, true)
    }

    /// Adds a dot at each of `points`.
    pub fn dots(self, name: &str, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        self.add(name, points, false)
    }

    fn add(
        mut self,
        name: &str,
        points: impl IntoIterator<Item = (f64, f64)>,
        joined: bool,
    ) -> Self {
        let points = points.into_iter().filter(|(x, y)| x.is_finite() && y.is_finite()).collect();
        self.series.push(Series { name: name.into(), points, joined });
        self
    }

    /// Writes the chart to a file of its own.
    pub fn save(self, path: &Path) -> anyhow::Result<()> {
        save_panels(path, 1, &[self])
    }

    /// Draws the chart on part of a larger picture.
    pub fn draw(&self, canvas: &Canvas<'_>) -> anyhow::Result<()> {
        let points = || self.series.iter().flat_map(|series| &series.points);
        let named = self.series.iter().filter(|series| !series.name.is_empty()).count();
        // The data stay below the legend. The title, the margins and the x axis take 95 pixels.
        let legend = if named == 0 { 0.0 } else { 20.0 + 17.5 * named as f64 };
        let headroom = legend / (f64::from(canvas.dim_in_pixel().1) - 95.0).max(1.0);
        let x = Axis::new(points().map(|point| point.0), 0.03)?;
        let y = Axis::new(points().map(|point| point.1), headroom.clamp(0.04, 0.6))?;
        let mut chart = ChartBuilder::on(canvas)
            .caption(&self.title, (FONT, 20))
            .margin(12)
            .x_label_area_size(40)
            .y_label_area_size(30 + 7 * y.longest_label() as u32)
            .build_cartesian_2d(x.range.clone(), y.range.clone())?;
        chart
            .configure_mesh()
            .max_light_lines(0)
            .bold_line_style(BLACK.mix(0.08))
            .label_style((FONT, 14))
            .x_labels(x.ticks.min(56 / x.longest_label().max(1)))
            .y_labels(y.ticks)
            .x_label_formatter(&|&tick| x.label(tick))
            .y_label_formatter(&|&tick| y.label(tick))
            .x_desc(&self.axes[0])
            .y_desc(&self.axes[1])
            .draw()?;
        for (series, &colour) in self.series.iter().zip(COLOURS.iter().cycle()) {
            let points = series.points.iter().copied();
            let drawn = if series.joined {
                chart.draw_series(LineSeries::new(points, colour.stroke_width(2)))?
            } else {
                chart.draw_series(points.map(|at| Circle::new(at, 3, colour.filled())))?
            };
            if series.name.is_empty() {
                continue;
            }
            let (named, ink) = (drawn.label(&series.name), colour.filled());
            if series.joined {
                named.legend(move |(x, y)| Rectangle::new([(x, y - 1), (x + 18, y + 2)], ink));
            } else {
                named.legend(move |(x, y)| Circle::new((x + 9, y), 3, ink));
            }
        }
        if named > 0 {
            chart
                .configure_series_labels()
                .position(SeriesLabelPosition::UpperLeft)
                .margin(5)
                .label_font((FONT, 14))
                .background_style(WHITE.mix(0.85))
                .draw()?;
        }
        Ok(())
    }
}

/// The extent of an axis, and how it is marked.
struct Axis {
    range: Range<f64>,
    /// The most ticks that it gets.
    ticks: usize,
}

impl Axis {
    /// An axis for `values` that keeps the share `headroom` of its length free at the top.
    fn new(values: impl Iterator<Item = f64> + Clone, headroom: f64) -> anyhow::Result<Self> {
        let whole = values.clone().all(|value| value.fract() == 0.0);
        let bounds = values.map(|value| (value, value)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        let (low, high) = bounds.unwrap_or((0.0, 1.0));
        // Values that differ only by rounding are drawn as the same.
        let width = if high - low > 1e-12 * low.abs() { high - low } else { low.abs().max(1.0) };
        let start = low - 0.03 * width;
        let range = start..start + (1.03 * width) / (1.0 - headroom);
        ensure!((range.end - range.start).is_finite(), "the values are too large to plot");
        // With no more ticks than whole numbers, none falls between them.
        let whole_numbers = (range.end.floor() - range.start.ceil() + 1.0) as usize;
        Ok(Self { range, ticks: if whole { whole_numbers.min(10) } else { 10 } })
    }

    /// The shortest text for a tick, with an exponent if the axis is very large or small.
    fn label(&self, tick: f64) -> String {
        let Range { start, end } = self.range;
        let decimals = (2.0 - (end - start).log10().floor()).max(0.0) as usize;
        let tick: f64 = format!("{tick:.decimals$}").parse().unwrap_or(tick);
        match start.abs().max(end.abs()) {
            _ if tick == 0.0 => "0".into(),
            1e-3..1e7 => tick.to_string(),
            _ => format!("{tick:e}"),
        }
    }

    fn longest_label(&self) -> usize {
        let ticks = RangedCoordf64::from(self.range.clone()).key_points(self.ticks);
        ticks.into_iter().map(|tick| self.label(tick).len()).max().unwrap_or(0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(values: &[f64]) -> String {
        let axis = Axis::new(values.iter().copied(), 0.03).unwrap();
        let ticks = RangedCoordf64::from(axis.range.clone()).key_points(axis.ticks);
        ticks.into_iter().map(|tick| axis.label(tick)).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn ticks_suit_whole_tiny_and_huge_values() {
        assert_eq!(labels(&[0.0, 1.0]), "0 1");
        assert_eq!(labels(&[1.0, 2.0, 4.0]), "1 2 3 4");
        assert_eq!(labels(&[-0.1, 0.5]), "-0.1 0 0.1 0.2 0.3 0.4 0.5");
        assert_eq!(labels(&[0.0, 6e-7]), "0 1e-7 2e-7 3e-7 4e-7 5e-7 6e-7");
        assert_eq!(labels(&[0.0, 6e12]), "0 1e12 2e12 3e12 4e12 5e12 6e12");
        assert!(Axis::new([f64::MIN, f64::MAX].into_iter(), 0.03).is_err());
    }
}
