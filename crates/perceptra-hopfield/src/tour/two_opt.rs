//! The local search that may follow the network.

use alloc::vec::Vec;

use super::Cities;

/// Reverses stretches of the tour for as long as that shortens it. The first city stays first.
pub(super) fn two_opt(cities: &Cities, mut order: Vec<usize>) -> Vec<usize> {
    let count = order.len();
    // A smaller gain may be rounding, and following those could go on for ever.
    let worthwhile = |order: &[usize]| cities.length(order) * f64::EPSILON * 4.0 * count as f64;
    let mut improved = true;
    while core::mem::take(&mut improved) {
        let worthwhile = worthwhile(&order);
        for first in 1..count {
            // What driving the stretch backwards saves, where distances differ by direction.
            let mut inside = 0.0;
            for last in first + 1..count {
                let road = |from: usize, to: usize| cities.distance(order[from], order[to % count]);
                inside += road(last - 1, last) - road(last, last - 1);
                let ends = road(first - 1, first) + road(last, last + 1);
                if inside + ends - road(first - 1, last) - road(first, last + 1) > worthwhile {
                    order[first..=last].reverse();
                    (improved, inside) = (true, -inside);
                }
            }
        }
    }
    order
}
