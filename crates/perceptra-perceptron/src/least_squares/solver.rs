//! Orthogonal transformations of the rows of a system, which leave its best solution as it is.
//!
//! nalgebra's SVD is not used: on some rank-deficient matrices it is right to only three digits.

use alloc::vec;
use alloc::vec::Vec;

use perceptra_core::grid::Grid;
use perceptra_core::nalgebra::ComplexField;
use perceptra_core::{Result, check, kernel, simd};

/// Samples that are folded in at a time.
const BLOCK: usize = 256;

/// Jacobi's method converges quadratically, usually in about ten sweeps.
const MAX_SWEEPS: usize = 100;

/// The rows of a system `[A | B]` with the same least-squares solution as the samples, at most `width` of them.
pub(super) fn reduce(
    count: usize,
    width: usize,
    outputs: usize,
    value: impl Fn(usize, usize) -> f64,
) -> Result<Vec<f64>> {
    let columns = width + outputs;
    check::fits::<f64>("the least-squares system", &[count.min(width), columns])?;
    if count <= width {
        return Ok((0..count * columns).map(|at| value(at / columns, at % columns)).collect());
    }
    let mut triangle = vec![0.0; width * columns];
    let mut block = Grid::zeros("the least-squares system", columns, BLOCK.min(count))?;
    let stride = block.stride();
    for first in (0..count).step_by(BLOCK) {
        let values = block.padded_mut();
        values.fill(0.0);
        for sample in first..count.min(first + BLOCK) {
            for column in 0..columns {
                values[column * stride + sample - first] = value(sample, column);
            }
        }
        fold(&mut triangle, values, stride);
    }
    Ok(triangle)
}

/// `system`, whose inputs were divided by `units`, with `ridge |W|²` folded in. Units are raised
/// where needed to keep every column's size near 1.
pub(super) fn with_penalties(
    system: &[f64],
    outputs: usize,
    ridge: f64,
    units: &mut [f64],
) -> Result<Vec<f64>> {
    let (width, root) = (units.len(), ComplexField::sqrt(ridge));
    let mut factors: Vec<f64> = units.iter().map(|unit| unit / unit.max(root)).collect();
    factors.resize(width + outputs, 1.0);
    units.iter_mut().for_each(|unit| *unit = unit.max(root));
    let rows = system.len() / factors.len();
    reduce(rows + width, width, outputs, |row, column| match row.checked_sub(rows) {
        None => system[row * factors.len() + column] * factors[column],
        Some(input) if input == column => root / units[input],
        Some(_) => 0.0,
    })
}

kernel! {
    /// Reflects a `block` of samples, whose columns are `height` long, into the rows of `triangle`.
    fn fold(triangle: &mut [f64], block: &mut [f64], height: usize) = |simd| {
        for (pivot, row) in triangle.chunks_exact_mut(block.len() / height).enumerate() {
            let (column, later) = block[pivot * height..].split_at_mut(height);
            let energy = simd::dot(simd, column, column);
            // The columns are scaled to about 1, so this is far below their rounding errors.
            if energy < 1e-100 {
                continue;
            }
            let diagonal = -ComplexField::sqrt(row[pivot] * row[pivot] + energy).copysign(row[pivot]);
            // The mirror's normal is [head, column].
            let head = row[pivot] - diagonal;
            let gain = 2.0 / (head * head + energy);
            row[pivot] = diagonal;
            for (top, other) in row[pivot + 1..].iter_mut().zip(later.chunks_exact_mut(height)) {
                let shift = -gain * (head * *top + simd::dot(simd, column, other));
                *top += shift * head;
                simd::add_scaled(simd, other, shift, column);
            }
        }
    }
}

/// The smallest `X` that minimises `|AX - B|² + ridge |X|²`, column after column, and the rank of
/// `A`. Singular values up to `noise` count as zero.
pub(super) fn solve(
    mut system: Vec<f64>,
    width: usize,
    outputs: usize,
    ridge: f64,
    noise: f64,
) -> (Vec<f64>, usize) {
    let rows = system.len() / (width + outputs);
    let negligible = noise * noise / rows as f64;
    for _ in 0..MAX_SWEEPS {
        if !sweep(&mut system, width, outputs, negligible) {
            break;
        }
    }
    // Each row of A is now a singular value times its right singular vector.
    let (mut solution, mut rank) = (vec![0.0; outputs * width], 0);
    for (a, b) in system.chunks_exact(width + outputs).map(|row| row.split_at(width)) {
        let energy: f64 = a.iter().map(|a| a * a).sum();
        if energy > noise * noise {
            rank += 1;
            for (column, b) in solution.chunks_exact_mut(width).zip(b) {
                let share = b / (energy + ridge);
                column.iter_mut().zip(a).for_each(|(x, a)| *x += share * a);
            }
        }
    }
    (solution, rank)
}

kernel! {
    /// One-sided Jacobi: rotates each pair of rows until their parts in `A` are at right angles.
    /// Returns whether any pair needed it.
    fn sweep(system: &mut [f64], width: usize, outputs: usize, negligible: f64) -> bool = |simd| {
        let tolerance = 4.0 * width as f64 * f64::EPSILON * f64::EPSILON;
        let mut energies = Vec::new();
        for row in system.chunks_exact(width + outputs) {
            energies.push(simd::dot(simd, &row[..width], row));
        }
        let mut rotated = false;
        for i in 0..energies.len() {
            let (upper, below) = system[i * (width + outputs)..].split_at_mut(width + outputs);
            for (j, lower) in (i + 1..).zip(below.chunks_exact_mut(width + outputs)) {
                if energies[i].min(energies[j]) <= negligible {
                    continue;
                }
                let overlap = simd::dot(simd, &upper[..width], lower);
                if overlap * overlap <= tolerance * energies[i] * energies[j] {
                    continue;
                }
                let slope = (energies[j] - energies[i]) / (2.0 * overlap);
                let tan = 1.0_f64.copysign(slope) / (slope.abs() + ComplexField::sqrt(1.0 + slope * slope));
                let cos = 1.0 / ComplexField::sqrt(1.0 + tan * tan);
                let sin = cos * tan;
                for (x, y) in upper.iter_mut().zip(lower) {
                    (*x, *y) = (cos * *x - sin * *y, sin * *x + cos * *y);
                }
                energies[i] -= tan * overlap;
                energies[j] += tan * overlap;
                rotated = true;
            }
        }
        rotated
    }
}
