use perceptra_core::grid::{Grid, View};
use perceptra_core::product::{Start, multiply, multiply_parallel, multiply_row, transpose};
use perceptra_core::random::{self, RngExt};
use perceptra_core::simd::{self, at_every_level};
use perceptra_core::{Real, check, kernel};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

kernel! {
    fn row_product<T>(out: &mut [T], bias: &[T], left: &[T], right: View<'_, T>) =
        |token| multiply_row(token, out, bias, left, right)
}

kernel! {
    fn dot_after_adding<T>(sum: &mut [T], scale: T, x: &[T]) -> T = |token| {
        simd::add_scaled(token, sum, scale, x);
        simd::dot(token, sum, x)
    }
}

fn random_grid<T: Real>(seed: u64, rows: usize, columns: usize, density: f64) -> Grid<T> {
    let mut generator = random::seeded(seed);
    let mut grid = Grid::allocate(rows, columns);
    for row in 0..rows {
        for value in grid.row_mut(row) {
            if generator.random_bool(density) {
                *value = random::uniform(&mut generator, -1.0, 1.0);
            }
        }
    }
    grid
}

fn full_of_nan<T: Real>(rows: usize, columns: usize) -> Grid<T> {
    let mut grid = Grid::allocate(rows, columns);
    grid.padded_mut().fill(T::NAN);
    grid
}

/// `found` is `start + left · right`, to within the rounding that a sum of that length allows.
fn assert_row<T: Real>(found: &[T], start: &[T], left: &[T], right: &Grid<T>) {
    for (column, found) in found.iter().enumerate() {
        let terms =
            left.iter().enumerate().map(|(k, x)| x.as_f64() * right.row(k)[column].as_f64());
        let terms: Vec<f64> = terms.chain([start[column].as_f64()]).collect();
        let (expected, size) =
            (terms.iter().sum::<f64>(), terms.iter().map(|t| t.abs()).sum::<f64>());
        let tolerance = 4.0 * (terms.len() as f64).sqrt() * size * T::EPSILON.as_f64();
        assert!((found.as_f64() - expected).abs() <= tolerance, "{found} is not {expected}");
    }
}

fn check_product<T: Real>(rows: usize, depth: usize, columns: usize, density: f64) {
    let flat = random_grid::<T>(1, rows, depth, density).view().to_vec();
    let left = View::from_flat(&flat, rows, depth);
    let right = random_grid::<T>(2, depth, columns, 1.0);
    let earlier = random_grid::<T>(3, rows, columns, 1.0);
    let (bias, zeros) = (earlier.padded(), vec![T::ZERO; columns]);
    at_every_level(|| {
        let (mut plain, mut biased) = (full_of_nan(rows, columns), full_of_nan(rows, columns));
        let (mut added, mut single) = (earlier.clone(), full_of_nan(1, columns));
        multiply(plain.view_mut(), Start::Zero, left, right.view());
        multiply(biased.view_mut(), Start::Row(bias), left, right.view());
        multiply(added.view_mut(), Start::Existing, left, right.view());
        row_product(single.padded_mut(), bias, left.row(0), right.view());
        assert_row(single.row(0), bias, left.row(0), &right);
        for row in 0..rows {
            assert_row(plain.row(row), &zeros, left.row(row), &right);
            assert_row(biased.row(row), bias, left.row(row), &right);
            assert_row(added.row(row), earlier.row(row), left.row(row), &right);
        }
    });
}

fn check_transpose<T: Real>(rows: usize, columns: usize) {
    let flat = random_grid::<T>(4, rows, columns, 1.0).view().to_vec();
    at_every_level(|| {
        let mut out = full_of_nan(columns, rows);
        transpose(out.view_mut(), View::from_flat(&flat, rows, columns));
        for (at, &value) in flat.iter().enumerate() {
            assert_eq!(out.row(at % columns)[at / columns], value);
        }
    });
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 48, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default()
    })]

    #[test]
    fn products_match_the_naive_loop(
        rows in 1..20_usize,
        depth in prop_oneof![1..20_usize, 60..300_usize],
        columns in prop_oneof![1..70_usize, 60..280_usize],
        density in prop::sample::select(vec![0.0, 0.05, 0.2, 0.5, 1.0]),
    ) {
        check_product::<f32>(rows, depth, columns, density);
        check_product::<f64>(rows, depth, columns, density);
    }

    #[test]
    fn transposes_match_the_naive_loop(rows in 1..70_usize, columns in 1..70_usize) {
        check_transpose::<f32>(rows, columns);
        check_transpose::<f64>(rows, columns);
    }
}

#[test]
fn every_width_and_many_rows_match_the_naive_loop() {
    for width in 1..=70 {
        check_product::<f32>(3, 1, width, 1.0);
        check_product::<f32>(3, width, 1, 1.0);
    }
    check_product::<f32>(1, 2100, 70, 0.3);
    check_product::<f32>(270, 130, 70, 0.1);
    check_product::<f32>(270, 130, 17, 1.0);
}

#[test]
fn a_row_does_not_depend_on_its_neighbours_or_on_threads() {
    let right = random_grid::<f32>(5, 300, 256, 1.0);
    let mut left = random_grid::<f32>(6, 300, 300, 0.1);
    let [mut skipping, mut threaded, mut dense] = [(); 3].map(|()| full_of_nan(300, 256));
    multiply(skipping.view_mut(), Start::Zero, left.view(), right.view());
    multiply_parallel(threaded.view_mut(), Start::Zero, left.view(), right.view());
    assert_eq!(skipping, threaded);
    (1..300).for_each(|row| left.row_mut(row).fill(1.0));
    multiply(dense.view_mut(), Start::Zero, left.view(), right.view());
    assert_eq!(skipping.row(0), dense.row(0));
}

#[test]
fn nan_is_not_skipped_as_a_zero() {
    let right = random_grid::<f32>(7, 150, 128, 1.0);
    for at in [0, 63, 64, 130, 149] {
        let mut left = Grid::allocate(2, 150);
        left.row_mut(0)[at] = f32::NAN;
        at_every_level(|| {
            let (mut out, mut single) = (Grid::allocate(2, 128), [0.0; 128]);
            multiply(out.view_mut(), Start::Zero, left.view(), right.view());
            row_product(&mut single, &[0.0; 128], left.row(0), right.view());
            assert!(out.row(0).iter().chain(&single).all(|x| x.is_nan()));
            assert_eq!(out.row(1), [0.0; 128]);
        });
    }
}

#[test]
fn slice_kernels_handle_every_length() {
    at_every_level(|| {
        for length in 0..100 {
            let x: Vec<f32> = (0..length).map(|i| (i % 7) as f32).collect();
            let expected: f32 = x.iter().map(|x| (1.0 + 2.0 * x) * x).sum();
            assert_eq!(dot_after_adding(&mut vec![1.0; length], 2.0, &x), expected);
            assert_eq!(check::first_not_finite(&x), None);
            for at in 0..length {
                let mut spoilt = x.clone();
                spoilt[at] = [f32::NAN, f32::INFINITY, f32::NEG_INFINITY][at % 3];
                assert_eq!(check::first_not_finite(&spoilt), Some(at));
            }
        }
    });
}

#[test]
fn grids_stay_aligned_and_refuse_huge_sizes() {
    for grid in (1..20).map(|columns| random_grid::<f32>(8, 2, columns, 1.0).clone()) {
        assert_eq!(grid.padded().as_ptr().addr() % 16, 0);
    }
    assert!(Grid::<f32>::zeros("weights", 1 << 20, 1 << 20).is_err());
    assert!(Grid::<f32>::zeros("weights", 0, usize::MAX).is_err());
}

#[test]
fn packed_strips_match_the_naive_loop() {
    for density in [0.1, 1.0] {
        check_product::<f32>(53, 270, 275, density);
        check_product::<f64>(49, 70, 141, density);
    }
}
