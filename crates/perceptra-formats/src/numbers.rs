//! Arrays of numbers as little-endian bytes, which is how both formats store them.

use alloc::vec::Vec;

use perceptra_core::Values;

/// The numbers in `bytes`, which hold a whole count of them.
pub(crate) fn decode<N, const SIZE: usize>(
    bytes: &[u8],
    number: impl Fn([u8; SIZE]) -> N,
) -> Vec<N> {
    bytes.as_chunks().0.iter().map(|&chunk| number(chunk)).collect()
}

/// The bytes that [`append`] adds.
pub(crate) fn byte_length(values: &Values) -> usize {
    values.len() * if matches!(values, Values::F32(_)) { 4 } else { 8 }
}

/// Adds `values` to the end of `bytes`.
pub(crate) fn append(bytes: &mut Vec<u8>, values: &Values) {
    match values {
        Values::F32(values) => bytes.extend(values.iter().flat_map(|value| value.to_le_bytes())),
        Values::F64(values) => bytes.extend(values.iter().flat_map(|value| value.to_le_bytes())),
        Values::U64(values) => bytes.extend(values.iter().flat_map(|value| value.to_le_bytes())),
    }
}

/// An IEEE half: a sign, 5 bits of exponent and 10 of fraction.
pub(crate) fn from_f16([low, high]: [u8; 2]) -> f32 {
    /// 2 to the power of the difference between the two types' exponent biases.
    const REBIAS: f32 = (1_u128 << (127 - 15)) as f32;
    let widened = u32::from(u16::from_le_bytes([low, high & 0x7f])) << 13;
    let magnitude = if high & 0x7c == 0x7c {
        f32::from_bits(widened | f32::INFINITY.to_bits())
    } else {
        f32::from_bits(widened) * REBIAS
    };
    if high & 0x80 == 0 { magnitude } else { -magnitude }
}

/// A bfloat16: the upper half of an `f32`.
pub(crate) fn from_bf16([low, high]: [u8; 2]) -> f32 {
    f32::from_le_bytes([0, 0, low, high])
}

#[cfg(test)]
mod tests {
    use super::from_f16;

    #[test]
    fn every_half_has_the_value_that_ieee_754_defines() {
        for bits in 0..=u16::MAX {
            let (exponent, fraction) =
                (i32::from(bits >> 10 & 31), f64::from(bits & 1023) / 1024.0);
            let magnitude = match exponent {
                0 => fraction * 2_f64.powi(-14),
                31 if fraction == 0.0 => f64::INFINITY,
                31 => f64::NAN,
                _ => (1.0 + fraction) * 2_f64.powi(exponent - 15),
            };
            let expected = if bits >> 15 == 0 { magnitude } else { -magnitude };
            let found = f64::from(from_f16(bits.to_le_bytes()));
            assert!(found.to_bits() == expected.to_bits() || found.is_nan() && expected.is_nan());
        }
    }
}
