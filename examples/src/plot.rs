//! Line and scatter charts as SVG files, in one style.

use std::ops::Range;
use std::path::Path;

use anyhow::Context;
use plotters::coord::Shift;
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
        // Room above the data keeps the legend off it.
        let x = span(points().map(|point| point.0), 0.03);
        let y = span(points().map(|point| point.1), 0.05 + 0.1 * named as f64);
        let mut chart = ChartBuilder::on(canvas)
            .caption(&self.title, (FONT, 20))
            .margin(12)
            .x_label_area_size(40)
            .y_label_area_size(58)
            .build_cartesian_2d(x, y)?;
        chart
            .configure_mesh()
            .max_light_lines(0)
            .bold_line_style(BLACK.mix(0.08))
            .label_style((FONT, 14))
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
            if !series.name.is_empty() {
                let key =
                    move |(x, y)| Rectangle::new([(x, y - 2), (x + 18, y + 2)], colour.filled());
                drawn.label(&series.name).legend(key);
            }
        }
        if named > 0 {
            chart
                .configure_series_labels()
                .position(SeriesLabelPosition::UpperLeft)
                .label_font((FONT, 14))
                .background_style(WHITE.mix(0.85))
                .draw()?;
        }
        Ok(())
    }
}

/// The range of `values`, a little wider below and wider by the fraction `above` at the top.
fn span(values: impl Iterator<Item = f64>, above: f64) -> Range<f64> {
    let bounds = values.map(|value| (value, value)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
    let (low, high) = bounds.unwrap_or((0.0, 1.0));
    let width = if high > low { high - low } else { low.abs().max(1.0) };
    low - 0.03 * width..high + above * width
}
