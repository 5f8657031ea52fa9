//! One pattern, packed as bits.

use alloc::vec::Vec;
use core::fmt;

use perceptra_core::{Error, Real, Result, check};

/// Bits in one word of a code.
pub(super) const WORD_BITS: usize = u32::BITS as usize;

/// A pattern of 1 to 2³⁰ bits. A set bit stands for `true`, or for 1 as against -1 or 0.
///
/// ```
/// use perceptra_hamming::BitCode;
///
/// let orange = BitCode::from_bipolar(&[1.0, -1.0, -1.0])?;
/// assert_eq!(orange, BitCode::from_bools(&[true, false, false])?);
/// assert_eq!(orange, BitCode::from_bytes(&[0b001], 3)?);
/// assert_eq!(orange.distance(&BitCode::from_binary(&[1.0, 1.0, 0.0])?)?, 1);
/// assert_eq!(orange.to_string(), "100");
/// # Ok::<(), perceptra_core::Error>(())
/// ```
#[doc(alias("hash", "fingerprint", "descriptor"))]
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct BitCode {
    /// Lowest bit first. Bits past the end are zero.
    pub(super) words: Vec<u32>,
    pub(super) bits: usize,
}

impl BitCode {
    /// Packs values that are all -1 or 1.
    pub fn from_bipolar<T: Real>(values: &[T]) -> Result<Self> {
        check_bipolar("a bipolar pattern", values)?;
        Self::pack(values, |&value| value == T::ONE)
    }

    /// Packs values that are all 0 or 1.
    pub fn from_binary<T: Real>(values: &[T]) -> Result<Self> {
        let expected = "0 or 1; for -1 and 1, use `BitCode::from_bipolar`";
        check_two_valued("a binary pattern", values, T::ZERO, expected)?;
        Self::pack(values, |&value| value == T::ONE)
    }

    /// Packs truth values.
    pub fn from_bools(values: &[bool]) -> Result<Self> {
        Self::pack(values, |&value| value)
    }

    /// Takes `bits` bits that are packed already, from the lowest bit of the first byte on, as
    /// numpy's `packbits` gives them with `bitorder="little"`. Unused bits of the last byte must
    /// be zero.
    pub fn from_bytes(bytes: &[u8], bits: usize) -> Result<Self> {
        check_length(bits)?;
        check::size("bytes in the code", bits.div_ceil(8), bytes.len())?;
        check_spare_bits(bytes, bits)?;
        Ok(Self { words: words_of(bytes).collect(), bits })
    }

    fn pack<V>(values: &[V], is_set: impl Fn(&V) -> bool) -> Result<Self> {
        check_length(values.len())?;
        let word = |values: &[V]| {
            values.iter().enumerate().fold(0, |word, (bit, v)| word | u32::from(is_set(v)) << bit)
        };
        Ok(Self { words: values.chunks(WORD_BITS).map(word).collect(), bits: values.len() })
    }

    /// The number of bits.
    pub fn bits(&self) -> usize {
        self.bits
    }

    /// The bits in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = bool> {
        (0..self.bits).map(|bit| self.words[bit / WORD_BITS] >> (bit % WORD_BITS) & 1 == 1)
    }

    /// The bits as -1 and 1, as a [`HammingNetwork`](crate::HammingNetwork) takes them.
    pub fn to_bipolar<T: Real>(&self) -> Vec<T> {
        self.iter().map(|set| if set { T::ONE } else { -T::ONE }).collect()
    }

    /// The bits as [`from_bytes`](Self::from_bytes) takes them.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.words.iter().flat_map(|word| word.to_le_bytes()).take(self.bits.div_ceil(8)).collect()
    }

    /// The Hamming distance: how many bits differ from those of an equally long code.
    pub fn distance(&self, other: &Self) -> Result<usize> {
        check::size("bits in the code", self.bits, other.bits)?;
        Ok(self.words.iter().zip(&other.words).map(|(a, b)| (a ^ b).count_ones() as usize).sum())
    }
}

impl fmt::Display for BitCode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.iter().try_for_each(|set| f.write_str(if set { "1" } else { "0" }))
    }
}

impl fmt::Debug for BitCode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "BitCode({self})")
    }
}

pub(super) fn words_of(bytes: &[u8]) -> impl Iterator<Item = u32> {
    let (whole, rest) = bytes.as_chunks();
    let last = rest.iter().rev().map(|&byte| u32::from(byte)).reduce(|word, low| word << 8 | low);
    whole.iter().map(|&word| u32::from_le_bytes(word)).chain(last)
}

/// A code has bits, and few enough that distances fit a word.
pub(super) fn check_length(bits: usize) -> Result<()> {
    const LIMIT: u64 = 1 << 30;
    check::not_empty("a code", bits)?;
    match bits as u64 {
        ..=LIMIT => Ok(()),
        requested => Err(Error::TooLarge { what: "a code", requested, limit: LIMIT, unit: "bits" }),
    }
}

/// No code in `bytes` has a bit set past its end, as it would if packed from the highest bit.
pub(super) fn check_spare_bits(bytes: &[u8], bits: usize) -> Result<()> {
    if bits.is_multiple_of(8) {
        return Ok(());
    }
    let mut last_bytes = (bits / 8..bytes.len()).step_by(bits.div_ceil(8));
    last_bytes.find(|&index| bytes[index] >> (bits % 8) != 0).map_or(Ok(()), |index| {
        let expected = "zero past the end of its code (bits are packed from the lowest)";
        Err(Error::InvalidValue { what: "the bytes", index, value: bytes[index].into(), expected })
    })
}

pub(crate) fn check_bipolar<T: Real>(what: &'static str, values: &[T]) -> Result<()> {
    check_two_valued(what, values, -T::ONE, "-1 or 1; for 0 and 1, use `BitCode::from_binary`")
}

fn check_two_valued<T: Real>(
    what: &'static str,
    values: &[T],
    low: T,
    expected: &'static str,
) -> Result<()> {
    // Without short circuits, random bits cause no mispredicted branches.
    values.iter().position(|&value| (value != low) & (value != T::ONE)).map_or(Ok(()), |index| {
        Err(Error::InvalidValue { what, index, value: values[index].as_f64(), expected })
    })
}
