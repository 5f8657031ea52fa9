//! Lists of names in a [`Record`]. Each item is a setting of its own, so no text needs escaping.

use alloc::format;
use alloc::vec::Vec;
use core::fmt::Display;
use core::str::FromStr;

use perceptra_core::{Record, Result};

pub(crate) fn put_list(record: &mut Record, name: &str, items: impl IntoIterator<Item: Display>) {
    for (index, item) in items.into_iter().enumerate() {
        record.put(&format!("{name}.{index}"), item);
    }
}

pub(crate) fn take_list<V: FromStr>(record: &mut Record, name: &str) -> Result<Vec<V>> {
    (0..).map_while(|index| record.take_optional(&format!("{name}.{index}")).transpose()).collect()
}
