//! When two names or labels are the same, though typed differently.

use alloc::collections::BTreeMap;
use alloc::string::{String, ToString};

use unicode_normalization::UnicodeNormalization;

/// A column's name without its case, spaces and underscores: `Body Mass` is `body_mass`.
pub fn name_key(name: &str) -> String {
    folded(name).filter(|&c| !c.is_whitespace() && c != '_' && c != '#').collect()
}

/// A label without its case, repeated spaces or final full stop. A number is its value.
pub fn label_key(label: &str) -> String {
    // Longer codes that differ would round to one number, and `Inf` is a word.
    if let Some(number) = label.parse::<f64>().ok().filter(|number| number.abs() < 1e15) {
        return number_label(number);
    }
    let mut key = String::new();
    for word in folded(label).collect::<String>().split_whitespace() {
        key.extend([if key.is_empty() { "" } else { " " }, word]);
    }
    if key.strip_suffix('.').is_some_and(|rest| rest.ends_with(char::is_alphabetic)) {
        key.pop();
    }
    key
}

/// How a number is written when it names a class: `3`, never `3.0` or `-0`.
pub fn number_label(number: f64) -> String {
    (number + 0.0).to_string()
}

fn folded(text: &str) -> impl Iterator<Item = char> {
    text.nfkc().flat_map(char::to_lowercase)
}

/// Finds texts in a list: by their exact spelling, or else by a key that only one of them has.
#[derive(Debug)]
pub struct Lookup<'a> {
    exact: BTreeMap<&'a str, usize>,
    /// `None` where several texts share the key.
    by_key: BTreeMap<String, Option<usize>>,
    key: fn(&str) -> String,
}

impl<'a> Lookup<'a> {
    pub fn new(texts: impl IntoIterator<Item = &'a str>, key: fn(&str) -> String) -> Self {
        let mut lookup = Self { exact: BTreeMap::new(), by_key: BTreeMap::new(), key };
        for (index, text) in texts.into_iter().enumerate() {
            lookup.exact.insert(text, index);
            lookup.by_key.entry(key(text)).and_modify(|found| *found = None).or_insert(Some(index));
        }
        lookup
    }

    pub fn find(&self, text: &str) -> Option<usize> {
        self.exact.get(text).copied().or_else(|| *self.by_key.get(&(self.key)(text))?)
    }
}

/// The start of a user's text, on one line and safe to print in a message.
pub fn excerpt(text: &str) -> String {
    const LONGEST: usize = 60;
    let shown = text.chars().take(LONGEST).map(|c| if c.is_control() { ' ' } else { c });
    shown.chain(text.chars().nth(LONGEST).map(|_| '…')).collect()
}
