//! Exact search among binary codes.

use alloc::vec::Vec;
use core::ops::Range;
use core::slice;

use perceptra_core::{Error, Persist, Record, Result, check};

use super::code::{WORD_BITS, check_length, check_spare_bits, words_of};
use super::scan::search;
use super::shortlist::{Shortlist, Wanted};
use super::table::{Line, Table};
use super::{BitCode, Neighbor};

/// Binary codes of one length, searched exactly by Hamming distance.
///
/// It makes the decision of a [`HammingNetwork`](crate::HammingNetwork) with one bit of memory
/// for each stored bit, and holds up to 4 GiB. Results come nearest first, and equally near codes
/// in the order of adding. A batch of probes is several times faster than one probe at a time.
///
/// ```
/// use perceptra_hamming::{BitCode, HammingIndex, Neighbor};
///
/// let mut index = HammingIndex::new(16)?;
/// index.add_bytes(&[0x00, 0x00, 0xff, 0x00, 0xff, 0xff])?; // three codes
///
/// let probe = BitCode::from_bytes(&[0xfe, 0x00], 16)?;
/// assert_eq!(index.nearest(&probe)?, Neighbor { index: 1, distance: 1 });
/// assert_eq!(index.k_nearest(&probe, 2)?[1], Neighbor { index: 0, distance: 7 });
/// assert_eq!(index.within(&probe, 7)?.len(), 2);
/// # Ok::<(), perceptra_core::Error>(())
/// ```
#[doc(alias("IndexBinaryFlat", "knn"))]
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HammingIndex {
    table: Table,
    bits: usize,
}

impl HammingIndex {
    /// An empty index for codes of this many bits.
    pub fn new(bits: usize) -> Result<Self> {
        check_length(bits)?;
        let table = Table { lines: Vec::new(), words: bits.div_ceil(WORD_BITS), len: 0 };
        Ok(Self { table, bits })
    }

    /// An index of these equally long codes.
    pub fn from_codes(codes: &[BitCode]) -> Result<Self> {
        let first = codes.first().ok_or(Error::Empty { what: "the list of codes" })?;
        let mut index = Self::new(first.bits)?;
        index.add_batch(codes)?;
        Ok(index)
    }

    /// The length of each code.
    pub fn bits(&self) -> usize {
        self.bits
    }

    /// The number of codes.
    pub fn len(&self) -> usize {
        self.table.len
    }

    /// Whether there are no codes.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The bytes allocated. Codes are padded to 32 bits, and their number to a multiple of 16;
    /// adding a few at a time leaves up to an eighth more in reserve.
    pub fn memory_bytes(&self) -> usize {
        self.table.lines.capacity() * size_of::<Line>()
    }

    /// A copy of one code, if there are that many.
    pub fn get(&self, index: usize) -> Option<BitCode> {
        let code = || BitCode { words: self.table.code(index).collect(), bits: self.bits };
        (index < self.len()).then(code)
    }

    /// Stores a code, and returns its index.
    pub fn add(&mut self, code: &BitCode) -> Result<usize> {
        Ok(self.add_batch(slice::from_ref(code))?.start)
    }

    /// Stores codes, and returns their indices.
    pub fn add_batch(&mut self, codes: &[BitCode]) -> Result<Range<usize>> {
        self.check("bits in a code", codes)?;
        self.table.extend(codes.iter().map(|code| code.words.iter().copied()))?;
        Ok(self.len() - codes.len()..self.len())
    }

    /// Stores codes that lie one after another, each as [`BitCode::from_bytes`] takes it, and
    /// returns their indices.
    pub fn add_bytes(&mut self, bytes: &[u8]) -> Result<Range<usize>> {
        let (first, code_bytes) = (self.len(), self.bits.div_ceil(8));
        if let Some(last) = bytes.chunks(code_bytes).next_back() {
            check::size("bytes in the last code", code_bytes, last.len())?;
        }
        check_spare_bits(bytes, self.bits)?;
        self.table.extend(bytes.chunks_exact(code_bytes).map(words_of))?;
        Ok(first..self.len())
    }

    /// The nearest code; in a tie, the first of them. An empty index gives an error.
    #[doc(alias = "predict")]
    pub fn nearest(&self, probe: &BitCode) -> Result<Neighbor> {
        Ok(self.nearest_batch(slice::from_ref(probe))?[0])
    }

    /// [`nearest`](Self::nearest) for each probe.
    pub fn nearest_batch(&self, probes: &[BitCode]) -> Result<Vec<Neighbor>> {
        check::not_empty("the index", self.len())?;
        Ok(self.k_nearest_batch(probes, 1)?.concat())
    }

    /// Every code that is as near as the nearest: more than one means a tie.
    pub fn all_nearest(&self, probe: &BitCode) -> Result<Vec<Neighbor>> {
        Ok(finish(self.search(slice::from_ref(probe), Wanted::Tied)?).remove(0))
    }

    /// The `k` nearest codes, or all of them if there are fewer.
    pub fn k_nearest(&self, probe: &BitCode, k: usize) -> Result<Vec<Neighbor>> {
        Ok(self.k_nearest_batch(slice::from_ref(probe), k)?.remove(0))
    }

    /// [`k_nearest`](Self::k_nearest) for each probe.
    pub fn k_nearest_batch(&self, probes: &[BitCode], k: usize) -> Result<Vec<Vec<Neighbor>>> {
        let k = k.min(self.len());
        check::fits::<Neighbor>(RESULTS, &[probes.len(), k])?;
        self.search(probes, Wanted::Nearest(k)).map(finish)
    }

    /// The codes that differ from the probe in `radius` bits or fewer.
    #[doc(alias = "range_search")]
    pub fn within(&self, probe: &BitCode, radius: usize) -> Result<Vec<Neighbor>> {
        Ok(self.within_batch(slice::from_ref(probe), radius)?.remove(0))
    }

    /// [`within`](Self::within) for each probe.
    pub fn within_batch(&self, probes: &[BitCode], radius: usize) -> Result<Vec<Vec<Neighbor>>> {
        // Nobody knows beforehand whether the results will fit. So each probe gets a share of a
        // modest allowance, and if one needs more, the search is repeated once all are counted.
        const ALLOWANCE: usize = 1 << 25;
        let room = ALLOWANCE / probes.len().max(1);
        let mut lists = self.search(probes, Wanted::Within { radius, room })?;
        if lists.iter().any(|list| list.dropped > 0) {
            let counts = lists.drain(..).map(|list| list.len() + list.dropped);
            check::fits::<Neighbor>(RESULTS, &[counts.fold(0, usize::saturating_add)])?;
            lists = self.search(probes, Wanted::Within { radius, room: usize::MAX })?;
        }
        Ok(finish(lists))
    }

    fn search(&self, probes: &[BitCode], wanted: Wanted) -> Result<Vec<Shortlist>> {
        self.check("bits in a probe", probes)?;
        Ok(search(&self.table, probes, wanted))
    }

    fn check(&self, what: &'static str, codes: &[BitCode]) -> Result<()> {
        codes.iter().try_for_each(|code| check::size(what, self.bits, code.bits))
    }
}

const RESULTS: &str = "the list of results";

fn finish(lists: Vec<Shortlist>) -> Vec<Vec<Neighbor>> {
    lists.into_iter().map(Shortlist::finish).collect()
}

/// The setting `bits`, and the tensor `codes`: a row of 64-bit words for each, lowest bit first.
impl Persist for HammingIndex {
    const KIND: &str = "hamming-index";

    fn write(&self, record: &mut Record) -> Result<()> {
        let shape = [self.len(), self.bits.div_ceil(64)];
        let mut codes = alloc::vec![0_u64; shape[0] * shape[1]];
        for (index, row) in codes.chunks_exact_mut(shape[1]).enumerate() {
            for (half, word) in self.table.code(index).enumerate() {
                row[half / 2] |= u64::from(word) << (half % 2 * WORD_BITS);
            }
        }
        record.put("bits", self.bits);
        record.put_tensor("codes", &shape, codes);
        Ok(())
    }

    fn read(record: &mut Record) -> Result<Self> {
        let Self { mut table, bits } = Self::new(record.take("bits")?)?;
        let ([_, width], codes) = record.take_tensor::<u64, 2>("codes")?;
        check::size("words in a saved code", bits.div_ceil(64), width)?;
        let (rows, words) = (codes.chunks_exact(width), table.words);
        let spare_bits = (width * 64 - bits) as u32;
        if rows.clone().any(|row| row[width - 1].leading_zeros() < spare_bits) {
            return Err(Error::format("a saved code has a bit set past its end"));
        }
        table.extend(rows.map(|row| {
            row.iter().flat_map(|&word| [word as u32, (word >> WORD_BITS) as u32]).take(words)
        }))?;
        Ok(Self { table, bits })
    }
}
