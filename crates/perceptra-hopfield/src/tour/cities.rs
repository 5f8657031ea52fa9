//! The distances of a travelling salesman problem.

use alloc::vec;
use alloc::vec::Vec;

use perceptra_core::nalgebra::ComplexField;
use perceptra_core::{Batch, Error, IntoBatch, Persist, Real, Record, Result, check};

/// The network has a neuron for each city and position, and a step costs the cube of their number.
const MAX_CITIES: usize = 2000;

/// A tour adds up to [`MAX_CITIES`] distances, which this keeps finite.
const MAX_DISTANCE: f64 = 1e300;

/// The distances between up to 2,000 cities, held as `f64`. They may differ by direction.
///
/// ```
/// use perceptra_hopfield::Cities;
///
/// let triangle = Cities::from_coordinates(&[[0.0, 0.0], [3.0, 0.0], [0.0, 4.0]])?;
/// assert_eq!(triangle.tour_length(&[0, 1, 2])?, 12.0);
/// # Ok::<(), perceptra_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Cities {
    count: usize,
    /// A row for each city of departure.
    distances: Vec<f64>,
}

impl Cities {
    /// Cities at these points, of any dimension, with straight roads between them.
    pub fn from_coordinates<'a, T: Real>(points: impl IntoBatch<'a, T>) -> Result<Self> {
        let points = points.into_batch()?;
        points.check_finite("the coordinates")?;
        Self::from_fn(points.len(), |from, to| {
            let sides = points[from].iter().zip(&points[to]).map(|(a, b)| a.as_f64() - b.as_f64());
            sides.fold(0.0, ComplexField::hypot)
        })
    }

    /// Cities whose distances are a square matrix, with a row for each city of departure. The
    /// diagonal is ignored.
    pub fn from_distances<'a, T: Real>(distances: impl IntoBatch<'a, T>) -> Result<Self> {
        let rows = distances.into_batch()?;
        check::size("rows of the square matrix of distances", rows.width(), rows.len())?;
        Self::from_fn(rows.len(), |from, to| rows[from][to].as_f64())
    }

    /// `count` cities, with `distance(from, to)` between each two.
    pub fn from_fn(count: usize, mut distance: impl FnMut(usize, usize) -> f64) -> Result<Self> {
        check::not_empty("the cities", count)?;
        if count > MAX_CITIES {
            let (requested, limit) = (count as u64, MAX_CITIES as u64);
            return Err(Error::TooLarge { what: "the tour", requested, limit, unit: "cities" });
        }
        let between = |from, to| if from == to { 0.0 } else { distance(from, to) };
        let distances = Batch::from_fn(count, count, between)?.into_vec();
        match distances.iter().position(|distance| !(0.0..=MAX_DISTANCE).contains(distance)) {
            None => Ok(Self { count, distances }),
            Some(at) => Err(Error::invalid(alloc::format!(
                "the distance from city {} to city {} must be from 0 to 1e300, but is {:?}",
                at / count,
                at % count,
                distances[at]
            ))),
        }
    }

    /// The number of cities.
    #[expect(clippy::len_without_is_empty, reason = "there is always a city")]
    pub fn len(&self) -> usize {
        self.count
    }

    /// The length of the round trip that visits every city once, in this order.
    pub fn tour_length(&self, order: &[usize]) -> Result<f64> {
        check::size("cities in the tour", self.count, order.len())?;
        let mut visited = vec![false; self.count];
        for &city in order {
            check::index("city", city, self.count)?;
            if core::mem::replace(&mut visited[city], true) {
                return Err(Error::invalid(alloc::format!("the tour visits city {city} twice")));
            }
        }
        Ok(self.length(order))
    }

    pub(super) fn distance(&self, from: usize, to: usize) -> f64 {
        self.distances[from * self.count + to]
    }

    pub(super) fn length(&self, order: &[usize]) -> f64 {
        let next = order.iter().cycle().skip(1);
        order.iter().zip(next).map(|(&from, &to)| self.distance(from, to)).sum()
    }
}

/// The tensor `distances`, with a row for each city of departure.
impl Persist for Cities {
    const KIND: &'static str = "cities";

    fn write(&self, record: &mut Record) -> Result<()> {
        record.put_tensor("distances", &[self.count, self.count], self.distances.clone());
        Ok(())
    }

    fn read(record: &mut Record) -> Result<Self> {
        let ([_, count], distances) = record.take_tensor::<f64, 2>("distances")?;
        Self::from_distances(Batch::from_vec(distances, count)?)
    }
}
