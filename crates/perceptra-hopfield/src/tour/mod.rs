//! The travelling salesman problem.

mod cities;
mod mean_field;
mod places;
mod scaling;
mod softassign;
mod two_opt;

use alloc::vec::Vec;

use perceptra_core::{Result, StopReason, check, parallel, random};

pub use cities::Cities;
use mean_field::Roads;
use places::places;

use crate::vectors::first_least;

/// Finds a short round trip by the Hopfield–Tank network with mean-field annealing.
///
/// The tour is always valid, but not always the shortest. Time grows with the cube of the number
/// of cities, so it suits up to a few hundred.
///
/// ```
/// use perceptra_hopfield::{Cities, HopfieldTank};
///
/// let square = Cities::from_coordinates(&[[0.0, 0.0], [1.0, 1.0], [1.0, 0.0], [0.0, 1.0]])?;
/// assert_eq!(HopfieldTank::new().solve(&square)?.tour.length, 4.0);
/// # Ok::<(), perceptra_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
#[doc(alias = "TSP", alias = "travelling salesman", alias = "softassign")]
pub struct HopfieldTank {
    restarts: usize,
    cooling: f64,
    two_opt: bool,
    seed: u64,
}

/// A round trip that visits every city once.
///
/// ```
/// use perceptra_hopfield::{Cities, HopfieldTank};
///
/// let one_way = Cities::from_distances(&[[0.0, 9.0, 1.0], [1.0, 0.0, 9.0], [9.0, 1.0, 0.0]])?;
/// assert_eq!(HopfieldTank::new().solve(&one_way)?.tour.order, [0, 2, 1]);
/// # Ok::<(), perceptra_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Tour {
    /// The cities in the order visited, from city 0.
    pub order: Vec<usize>,
    /// Its length, with the way home.
    pub length: f64,
}

/// What a [`HopfieldTank`] network found.
///
/// ```
/// use perceptra_hopfield::{Cities, HopfieldTank};
///
/// let cities = Cities::from_fn(9, |from, to| ((from * to) % 7) as f64)?;
/// let report = HopfieldTank::new().two_opt(true).solve(&cities)?;
/// assert!(report.improved.is_some_and(|improved| improved.length <= report.tour.length));
/// # Ok::<(), perceptra_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct TourReport {
    /// The shortest tour that the network alone found.
    pub tour: Tour,
    /// The shortest after [`two_opt`](HopfieldTank::two_opt), if that was asked for.
    pub improved: Option<Tour>,
    /// The length of each restart's tour, by the network alone.
    pub restart_lengths: Vec<f64>,
    /// `Converged` if the network decided on `tour`; `BudgetSpent` if it was still torn when cold,
    /// as between cities that are very close, and the likeliest were taken.
    pub stop: StopReason,
}

impl Default for HopfieldTank {
    fn default() -> Self {
        Self { restarts: 32, cooling: 0.95, two_opt: false, seed: 0 }
    }
}

impl HopfieldTank {
    /// 32 restarts, cooling by 0.95, with no local search.
    pub fn new() -> Self {
        Self::default()
    }

    /// The number of independent runs.
    pub fn restarts(self, restarts: usize) -> Self {
        Self { restarts, ..self }
    }

    /// What the temperature is multiplied by at each stage, at most 0.9999. Nearer to 1 is slower.
    pub fn cooling(self, cooling: f64) -> Self {
        Self { cooling, ..self }
    }

    /// Whether to improve each restart's tour afterwards by reversing stretches of it. The result
    /// is reported beside the network's own.
    #[doc(alias = "local search")]
    pub fn two_opt(self, two_opt: bool) -> Self {
        Self { two_opt, ..self }
    }

    /// The seed of the noise that breaks the symmetry between tours.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Looks for the shortest tour.
    pub fn solve(&self, cities: &Cities) -> Result<TourReport> {
        let Self { restarts, cooling, two_opt, seed } = *self;
        check::at_least_one("restarts", restarts)?;
        check::setting(
            "cooling",
            cooling,
            0.0 < cooling && cooling <= 0.9999,
            "above 0 and at most 0.9999",
        )?;
        check::fits::<usize>("the restarts", &[restarts, 2 * cities.len() + 16])?;

        let places = places(cities);
        let between = |from: usize, to: usize| cities.distance(places[from][0], places[to][0]);
        let roads = Roads::new(&Cities::from_fn(places.len(), between)?);
        let measured = |order: Vec<usize>| Tour { length: cities.length(&order), order };
        let work = cities.len().saturating_pow(3).saturating_mul(restarts).saturating_mul(1000);
        let runs = parallel::map(restarts, work, |restart| {
            let share = (restart as f32 + 0.5) / restarts as f32;
            let (route, stop) =
                roads.anneal(share, cooling as f32, &mut random::stream(seed, restart as u64));
            let mut order: Vec<usize> = route.iter().flat_map(|&at| &places[at]).copied().collect();
            let home = first_least(&order);
            order.rotate_left(home);
            let improved = two_opt.then(|| measured(two_opt::two_opt(cities, order.clone())));
            (measured(order), improved, stop)
        });

        let restart_lengths: Vec<f64> = runs.iter().map(|run| run.0.length).collect();
        let (tour, _, stop) = runs[first_least(&restart_lengths)].clone();
        let improved =
            runs.into_iter().filter_map(|run| run.1).min_by(|a, b| a.length.total_cmp(&b.length));
        Ok(TourReport { tour, improved, restart_lengths, stop })
    }
}
