//! Cities that lie in the same place, which the network could not tell apart.

use alloc::vec;
use alloc::vec::Vec;

use super::Cities;

/// The cities in each place, to be visited one after another.
pub(super) fn places(cities: &Cities) -> Vec<Vec<usize>> {
    let (all, road) = (0..cities.len(), |from, to| cities.distance(from, to));
    let alike = |a: usize, b: usize| {
        road(a, b) == 0.0
            && all.clone().all(|c| road(a, c) == road(b, c) && road(c, a) == road(c, b))
    };
    // A place is worth a second visit if the way through it is far shorter than some road.
    let is_shortcut = |via: usize| {
        all.clone().any(|a| all.clone().any(|b| road(a, b) > 2.0 * (road(a, via) + road(via, b))))
    };
    let mut places: Vec<Vec<usize>> = Vec::new();
    for city in all.clone() {
        match places.iter_mut().find(|place| alike(place[0], city)) {
            Some(place) if place.len() > 1 || !is_shortcut(city) => place.push(city),
            _ => places.push(vec![city]),
        }
    }
    places
}
