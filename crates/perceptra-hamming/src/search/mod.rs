//! The Hamming network's decision on packed bits.

mod code;
mod index;
mod scan;
mod shortlist;
mod table;

pub use code::BitCode;
pub(crate) use code::check_bipolar;
pub use index::HammingIndex;
pub use shortlist::Neighbor;
