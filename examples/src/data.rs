//! The small data sets in `examples/data`, built in so that examples run from any folder.

use perceptra::Batch;

/// The Palmer penguins, as CSV text.
pub const PENGUINS: &str = include_str!("../data/penguins.csv");

/// Yearly sunspot numbers, as CSV text.
pub const SUNSPOTS: &str = include_str!("../data/sunspots.csv");

/// The 8 x 8 digits, as CSV text.
pub const DIGITS: &str = include_str!("../data/digits.csv");

/// The 8 x 8 digits, with pixels from 0 to 1, and the digit that each shows.
pub fn digits() -> anyhow::Result<(Batch<'static, f32>, Vec<usize>)> {
    let (mut pixels, mut labels) = (Vec::new(), Vec::new());
    for row in csv::Reader::from_reader(DIGITS.as_bytes()).deserialize::<Vec<u8>>() {
        let row = row?;
        pixels.extend(row[..64].iter().map(|&pixel| f32::from(pixel) / 16.0));
        labels.push(row[64].into());
    }
    Ok((Batch::from_vec(pixels, 64)?, labels))
}
