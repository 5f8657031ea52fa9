//! Comparing probes with every stored code.

use alloc::vec;
use alloc::vec::Vec;
use core::ops::Range;

use perceptra_core::simd::fearless_simd::{Bytes, u8x64, u32x16};
use perceptra_core::simd::prelude::*;
use perceptra_core::{kernel, parallel};

use super::shortlist::{Shortlist, Wanted};
use super::table::{BLOCK, Line, Table};
use super::{BitCode, Neighbor};

/// Probes that share each load of a line.
const TEAM: usize = 4;

/// Probes that share one pass over the table.
const GROUP: usize = 64;

/// Lines that stay in the L1 cache while a group's teams take turns on them.
const TILE_LINES: usize = 256;

/// The candidates for each probe. They are exact, so how threads share the work cannot show.
pub(super) fn search(table: &Table, probes: &[BitCode], wanted: Wanted) -> Vec<Shortlist> {
    // A word takes three operations, and one probe alone takes as long as a team, waiting on memory.
    let work = (table.len * table.words).saturating_mul(3).saturating_mul(probes.len().max(TEAM));
    // Too few groups to occupy the threads split the table as well.
    let groups = probes.len().div_ceil(GROUP);
    let shards = parallel::threads(work).div_ceil(groups.max(1));
    let shard_blocks = table.blocks().div_ceil(shards);
    let mut parts = parallel::map(groups * shards, work, |task| {
        let (first_probe, first_block) = (task / shards * GROUP, task % shards * shard_blocks);
        let probes = &probes[first_probe..probes.len().min(first_probe + GROUP)];
        let mut lists = vec![Shortlist::new(wanted); probes.len()];
        scan(
            table,
            first_block..table.blocks().min(first_block + shard_blocks),
            probes,
            &mut lists,
        );
        lists
    })
    .into_iter();

    let mut all = Vec::with_capacity(probes.len());
    while let Some(mut lists) = parts.next() {
        for later in parts.by_ref().take(shards - 1) {
            lists.iter_mut().zip(later).for_each(|(list, later)| list.merge(later));
        }
        all.extend(lists);
    }
    all
}

kernel! {
    fn scan(table: &Table, blocks: Range<usize>, probes: &[BitCode], lists: &mut [Shortlist]) =
        |simd| scan_tiles(simd, table, blocks, probes, lists)
}

#[inline(always)]
fn scan_tiles<S: Simd>(
    simd: S,
    table: &Table,
    blocks: Range<usize>,
    probes: &[BitCode],
    lists: &mut [Shortlist],
) {
    let (teams, loners) = probes.as_chunks::<TEAM>();
    let (team_lists, loner_lists) = lists.as_chunks_mut::<TEAM>();
    let (teams, loners) =
        (interleave(teams, table.words), interleave::<1>(loners.as_chunks().0, table.words));
    let tile_blocks = TILE_LINES.div_ceil(table.words);
    for first in blocks.clone().step_by(tile_blocks) {
        let tile = first..blocks.end.min(first + tile_blocks);
        for (words, lists) in teams.chunks_exact(table.words).zip(&mut *team_lists) {
            scan_tile(simd, table, tile.clone(), words, lists);
        }
        for (words, list) in loners.chunks_exact(table.words).zip(&mut *loner_lists) {
            scan_tile(simd, table, tile.clone(), words, core::array::from_mut(list));
        }
    }
}

/// A word of a probe, and the low and the high half of each of its bytes.
#[derive(Clone, Copy)]
struct Word {
    whole: u32,
    halves: [u32; 2],
}

const LOW_HALVES: u32 = 0x0f0f_0f0f;

/// Each team's probes, word by word.
fn interleave<const PROBES: usize>(
    teams: &[[BitCode; PROBES]],
    words: usize,
) -> Vec<[Word; PROBES]> {
    let split = |whole| Word { whole, halves: [whole & LOW_HALVES, (whole >> 4) & LOW_HALVES] };
    let mut all = Vec::with_capacity(teams.len() * words);
    for team in teams {
        all.extend((0..words).map(|word| team.each_ref().map(|code| split(code.words[word]))));
    }
    all
}

/// Offers each list the codes in `blocks` that beat its bound. `probes` is word by word.
#[inline(always)]
fn scan_tile<S: Simd, const PROBES: usize>(
    simd: S,
    table: &Table,
    blocks: Range<usize>,
    probes: &[[Word; PROBES]],
    lists: &mut [Shortlist; PROBES],
) {
    let words = probes.len();
    let mut lines = &table.lines[blocks.start * words..blocks.end * words];
    for block in blocks {
        let distances = distances(simd, &lines[..words], probes);
        lines = &lines[words..];
        let mut promising = distances[0].simd_lt(lists[0].bound);
        for probe in 1..PROBES {
            promising |= distances[probe].simd_lt(lists[probe].bound);
        }
        if promising.any_true() {
            for probe in 0..PROBES {
                let lanes = distances[probe].simd_lt(lists[probe].bound).to_bitmask();
                if lanes != 0 {
                    let codes = block * BLOCK..table.len;
                    offer(&mut lists[probe], codes, distances[probe].into(), lanes);
                }
            }
        }
    }
}

/// Offers the codes in these `lanes` of the block that `codes` starts with.
#[cold]
#[inline(never)]
fn offer(list: &mut Shortlist, codes: Range<usize>, distances: [u32; BLOCK], mut lanes: u64) {
    while lanes != 0 {
        let lane = lanes.trailing_zeros() as usize;
        lanes &= lanes - 1;
        if lane < codes.len() && distances[lane] < list.bound {
            list.offer(Neighbor { distance: distances[lane] as usize, index: codes.start + lane });
        }
    }
}

/// From each probe to each code of a block.
#[inline(always)]
fn distances<S: Simd, const PROBES: usize>(
    simd: S,
    block: &[Line],
    probes: &[[Word; PROBES]],
) -> [u32x16<S>; PROBES] {
    let mut totals = [u32x16::splat(simd, 0); PROBES];
    if S::u32s::LEN == BLOCK {
        // AVX-512 counts the bits of a whole word at once.
        for (line, words) in block.iter().zip(probes) {
            let line = u32x16::from_slice(simd, &line.0);
            for probe in 0..PROBES {
                totals[probe] += (line ^ words[probe].whole).count_ones();
            }
        }
        return totals;
    }
    if probes.len() <= RUN {
        return distances_by_bytes(simd, block, probes);
    }
    for (lines, probes) in block.chunks(RUN).zip(probes.chunks(RUN)) {
        let part = distances_by_bytes(simd, lines, probes);
        for probe in 0..PROBES {
            totals[probe] += part[probe];
        }
    }
    totals
}

/// The most words whose counts fit in a byte.
const RUN: usize = u8::MAX as usize / 8;

/// [`distances`] over up to [`RUN`] words, for the instruction sets that count bytes.
#[inline(always)]
fn distances_by_bytes<S: Simd, const PROBES: usize>(
    simd: S,
    lines: &[Line],
    probes: &[[Word; PROBES]],
) -> [u32x16<S>; PROBES] {
    let mut counts = [u8x64::splat(simd, 0); PROBES];
    for (line, words) in lines.iter().zip(probes) {
        let line = u32x16::from_slice(simd, &line.0);
        for probe in 0..PROBES {
            counts[probe] += differing_bits::<S, PROBES>(simd, line, &words[probe]);
        }
    }
    let mut sums = [u32x16::splat(simd, 0); PROBES];
    for probe in 0..PROBES {
        let bytes = u32x16::from_bytes(counts[probe]);
        let pairs = (bytes & 0x00ff_00ff) + ((bytes >> 8) & 0x00ff_00ff);
        sums[probe] = (pairs & 0xffff) + (pairs >> 16);
    }
    sums
}

/// How many bits of each byte differ.
#[inline(always)]
fn differing_bits<S: Simd, const PROBES: usize>(simd: S, line: u32x16<S>, word: &Word) -> u8x64<S> {
    if S::u32s::LEN != 8 || PROBES == 1 {
        return (line ^ word.whole).to_bytes().count_ones();
    }
    // AVX2 looks up the count of each half of a byte. Split first, a line is split once for a team.
    let counts = u8x64::from_fn(simd, |index| (index % 16).count_ones() as u8);
    let low = (line & LOW_HALVES) ^ word.halves[0];
    let high = ((line >> 4) & LOW_HALVES) ^ word.halves[1];
    counts.swizzle_dyn_within_blocks(low.to_bytes())
        + counts.swizzle_dyn_within_blocks(high.to_bytes())
}
