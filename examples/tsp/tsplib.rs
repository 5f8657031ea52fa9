//! TSPLIB files that give each city two coordinates (Reinelt, 1991).

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};
use perceptra::prelude::*;

/// TSPLIB's ways to measure a road. Each gives a whole number.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Metric {
    Rounded,
    RoundedUp,
    Manhattan,
    Maximum,
    PseudoEuclidean,
    /// Kilometres between latitudes and longitudes written as degrees.minutes.
    Geographic,
}

/// The cities in the order of their numbers.
pub(crate) struct Instance {
    pub(crate) metric: Metric,
    pub(crate) points: Vec<[f64; 2]>,
}

impl Instance {
    pub(crate) fn cities(&self) -> Result<Cities> {
        let distance =
            |from: usize, to: usize| self.metric.between(self.points[from], self.points[to]);
        Ok(Cities::from_fn(self.points.len(), distance)?)
    }
}

impl Metric {
    fn named(name: &str) -> Result<Self> {
        Ok(match name {
            "EUC_2D" => Self::Rounded,
            "CEIL_2D" => Self::RoundedUp,
            "MAN_2D" => Self::Manhattan,
            "MAX_2D" => Self::Maximum,
            "ATT" => Self::PseudoEuclidean,
            "GEO" => Self::Geographic,
            _ => bail!(
                "EDGE_WEIGHT_TYPE is {name:?}, not EUC_2D, CEIL_2D, MAN_2D, MAX_2D, ATT or GEO"
            ),
        })
    }

    fn between(self, a: [f64; 2], b: [f64; 2]) -> f64 {
        let (x, y) = ((a[0] - b[0]).abs(), (a[1] - b[1]).abs());
        match self {
            Self::Rounded => (x * x + y * y).sqrt().round(),
            Self::RoundedUp => (x * x + y * y).sqrt().ceil(),
            Self::Manhattan => (x + y).round(),
            Self::Maximum => x.max(y).round(),
            Self::PseudoEuclidean => ((x * x + y * y) / 10.0).sqrt().ceil(),
            Self::Geographic => {
                #[expect(clippy::approx_constant, reason = "the published optima use this value")]
                let radians =
                    |angle: f64| 3.141592 * (angle.trunc() + angle.fract() * 5.0 / 3.0) / 180.0;
                let ([north_a, east_a], [north_b, east_b]) = (a.map(radians), b.map(radians));
                let cosine = north_a.sin() * north_b.sin()
                    + north_a.cos() * north_b.cos() * (east_a - east_b).cos();
                (6378.388 * cosine.clamp(-1.0, 1.0).acos() + 1.0).floor()
            }
        }
    }
}

pub(crate) fn parse(text: &str) -> Result<Instance> {
    ensure!(!text.trim().is_empty(), "the file is empty");
    let (mut metric, mut dimension, mut points) = (None, None, BTreeMap::new());
    let mut in_coordinates = false;
    let lines = text.trim_start_matches('\u{feff}').lines().flat_map(|line| line.split('\r'));
    for (number, line) in (1_u64..).zip(lines) {
        let line = line.to_uppercase();
        let (key, value) = line.split_once(':').unwrap_or((&line, ""));
        let mut read = |key: &str, value: &str| {
            match key {
                "" | "NAME" | "COMMENT" | "EDGE_WEIGHT_FORMAT" | "NODE_COORD_TYPE"
                | "DISPLAY_DATA_TYPE" => {}
                "TYPE" => ensure!(value.starts_with("TSP"), "TYPE is {value:?}, not TSP"),
                "DIMENSION" => {
                    dimension = Some(value.parse::<usize>().context("DIMENSION is not a count")?);
                }
                "EDGE_WEIGHT_TYPE" => metric = Some(Metric::named(value)?),
                "NODE_COORD_SECTION" => in_coordinates = true,
                "EOF" => in_coordinates = false,
                _ if key.ends_with("_SECTION") => bail!("{key} is not supported"),
                _ if in_coordinates => {
                    let (city, point) = city(key)?;
                    ensure!(points.insert(city, point).is_none(), "city {city} is given twice");
                }
                _ => {
                    bail!("{:?} is not a TSPLIB keyword", key.chars().take(40).collect::<String>())
                }
            }
            Ok(())
        };
        read(key.trim(), value.trim()).with_context(|| format!("line {number}"))?;
    }
    let metric = metric.context("EDGE_WEIGHT_TYPE is missing")?;
    let dimension = dimension.context("DIMENSION is missing")?;
    ensure!(
        points.len() == dimension,
        "DIMENSION is {dimension}, but {} cities follow",
        points.len()
    );
    ensure!(
        points.keys().copied().eq(1..=dimension),
        "the cities are not numbered from 1 to {dimension}"
    );
    Ok(Instance { metric, points: points.into_values().collect() })
}

fn city(line: &str) -> Result<(usize, [f64; 2])> {
    let words: Vec<&str> = line.split_whitespace().collect();
    let [city, x, y] = words[..] else {
        bail!("expected a city's number and two coordinates, found {} values", words.len());
    };
    let coordinate = |word: &str| {
        let value = word.parse::<f64>().ok().filter(|value| value.is_finite());
        value.with_context(|| format!("{word:?} is not a finite number"))
    };
    Ok((
        city.parse().with_context(|| format!("{city:?} is not a city's number"))?,
        [coordinate(x)?, coordinate(y)?],
    ))
}
