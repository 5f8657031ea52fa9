//! The projection rule where rounding matters.

use perceptra_hopfield::HopfieldMemory;

#[test]
fn nearly_dependent_patterns_give_an_exact_projector() {
    // Ones on the diagonals 0, 1 and 3 make a matrix whose inverse grows by half with each row.
    const NEURONS: usize = 41;
    let pattern = |row: usize| -> [f64; NEURONS] {
        let is_set = |bit: usize| bit > 0 && [bit, bit + 1, bit + 3].contains(&row);
        std::array::from_fn(|bit| if is_set(bit) { 1.0 } else { -1.0 })
    };
    let patterns: Vec<_> = (0..NEURONS).rev().map(pattern).collect();
    let (memory, _) = HopfieldMemory::builder(NEURONS).fit(&patterns).unwrap();
    // They span everything, so the projector is the identity, and the weights leave out its diagonal.
    let largest = memory.weights().amax();
    assert!(largest < 1e-13, "{largest}");
}
