//! The distances as the network sees them: the same problem, on the scale that its settings suit.

use alloc::vec::Vec;

use super::Cities;

/// What is left of the distances may be mere rounding if it is below this share of them.
const ROUNDING: f64 = 1e-12;

/// A row for each city of departure, in units of the mean distance.
pub(super) fn scaled_distances(cities: &Cities) -> Vec<f64> {
    let mean = |distances: &[f64]| distances.iter().sum::<f64>() / distances.len() as f64;
    let mut distances = capped(cities);
    let least_unit = (ROUNDING * mean(&distances)).max(f64::MIN_POSITIVE);
    (0..cities.len()).for_each(|city| remove_toll(&mut distances, cities.len(), city));
    let unit = mean(&distances).max(least_unit);
    distances.iter().map(|distance| distance / unit).collect()
}

/// A road that is priced out of use would swamp the scale of the rest, so it is cut to a length
/// that no road has where distances obey the triangle inequality.
fn capped(cities: &Cities) -> Vec<f64> {
    let count = cities.len();
    let out: Vec<f64> =
        (0..count).map(|city| median(count, |to| cities.distance(city, to))).collect();
    let back: Vec<f64> =
        (0..count).map(|city| median(count, |from| cities.distance(from, city))).collect();
    let pairs = (0..count).flat_map(|from| (0..count).map(move |to| (from, to)));
    pairs.map(|(from, to)| cities.distance(from, to).min(2.0 * (out[from] + back[to]))).collect()
}

/// Takes from a city's roads the least detour that a visit to it makes, such as the time of a stop
/// or the way to a distant depot. Every tour pays that, and it would drown what tells them apart.
fn remove_toll(distances: &mut [f64], count: usize, city: usize) {
    let others = || (0..count).filter(|&other| other != city);
    let row = |from: usize| &distances[from * count..][..count];
    let mut toll = f64::INFINITY;
    for from in others() {
        let (direct, onward) = (row(from), row(city));
        toll = others().map(|to| direct[city] + onward[to] - direct[to]).fold(toll, f64::min);
        if toll <= 0.0 {
            return;
        }
    }
    for other in others() {
        distances[city * count + other] -= toll / 2.0;
        distances[other * count + city] -= toll / 2.0;
    }
}

/// The middle one of a city's distances that are not zero.
fn median(count: usize, distance: impl Fn(usize) -> f64) -> f64 {
    let mut distances: Vec<f64> = (0..count).map(distance).filter(|&road| road > 0.0).collect();
    distances.sort_by(f64::total_cmp);
    distances.get(distances.len() / 2).copied().unwrap_or_default()
}
