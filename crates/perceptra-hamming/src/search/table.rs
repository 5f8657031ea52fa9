//! How stored codes lie in memory.

use alloc::vec::Vec;

use perceptra_core::{Result, check};

/// Codes in one block.
pub(super) const BLOCK: usize = 16;

/// The same word of each code in a block: one cache line.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(align(64))]
pub(super) struct Line(pub(super) [u32; BLOCK]);

/// Codes in blocks, each block word by word.
///
/// A vector then holds one word of many codes, so each lane adds up a distance of its own and
/// nothing is ever summed across lanes. The last block is filled up with zeros.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Table {
    pub(super) lines: Vec<Line>,
    /// Words in a code, and so lines in a block.
    pub(super) words: usize,
    pub(super) len: usize,
}

impl Table {
    pub(super) fn blocks(&self) -> usize {
        self.len.div_ceil(BLOCK)
    }

    /// Appends the codes, each given as its words, or none if they do not all fit.
    pub(super) fn extend(
        &mut self,
        codes: impl ExactSizeIterator<Item = impl Iterator<Item = u32>>,
    ) -> Result<()> {
        let blocks = self.len.saturating_add(codes.len()).div_ceil(BLOCK);
        let lines = check::fits::<Line>("the index", &[blocks, self.words])?;
        if lines > self.lines.capacity() {
            // Growing by an eighth keeps both the copying and the unused memory small.
            self.lines.reserve_exact((lines - self.lines.len()).max(self.lines.len() / 8));
        }
        self.lines.resize(lines, Line::default());
        for code in codes {
            let block = &mut self.lines[self.len / BLOCK * self.words..];
            block.iter_mut().zip(code).for_each(|(line, word)| line.0[self.len % BLOCK] = word);
            self.len += 1;
        }
        Ok(())
    }

    /// The words of one code.
    pub(super) fn code(&self, index: usize) -> impl Iterator<Item = u32> {
        let block = &self.lines[index / BLOCK * self.words..][..self.words];
        block.iter().map(move |line| line.0[index % BLOCK])
    }
}
