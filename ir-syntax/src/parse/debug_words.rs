//! The DWARF constants and flags that LLVM knows by name.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::dialect::{Construct, Versions};

static WORDS: LazyLock<FxHashMap<String, u8>> = LazyLock::new(|| {
    let numbered =
        ["lit", "reg", "breg"].iter().flat_map(|family| (0..32).map(move |at| format!("DW_OP_{family}{at}")));
    let lines = include_str!("debug_words.txt").lines().skip(1).filter_map(|line| line.split_once(' '));
    let listed = lines.flat_map(|(prefix, endings)| {
        endings.split(' ').map(move |ending| {
            let (ending, since) = ending.split_once('@').unwrap_or((ending, ""));
            (format!("{prefix}{ending}"), since.parse().unwrap_or(Versions::ALL.first))
        })
    });
    numbered.map(|word| (word, Versions::ALL.first)).chain(listed).collect()
});

pub(super) fn known_word(word: &[u8]) -> Option<Construct> {
    let (word, &since) = WORDS.get_key_value(str::from_utf8(word).ok()?)?;
    Some(Construct::word(word, since))
}

pub(super) fn nearest_word(word: &str, prefix: &str) -> Option<&'static str> {
    let mut candidates: Vec<&str> =
        WORDS.keys().map(String::as_str).filter(|known| known.starts_with(prefix)).collect();
    candidates.sort_unstable();
    crate::nearest(word, candidates)
}
