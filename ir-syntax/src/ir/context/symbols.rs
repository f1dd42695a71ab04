//! Interned text.
//!
//! Compilers tell names apart by a number at the end, as in `if.then12`, so there are many names and few stems. The
//! symbol of such a text holds its stem's index and its last digits, and the whole is stored only if it is asked for.

use std::ops::Range;

use smallvec::SmallVec;

use crate::ir::interner::Interner;
use crate::ir::{Packed, Symbol};

/// Most names fit in place.
type Text = SmallVec<[u8; 16]>;

/// A numbered symbol has this bit, below that its digits, and below those its stem.
const NUMBERED: u32 = 1 << 31;
const STEM_BITS: u32 = 17;
const MOST_DIGITS: usize = 4;
/// Each digit counts one more than its value, so that leading zeros are kept.
const BASE: u32 = 11;

#[derive(Default)]
pub(super) struct Symbols {
    texts: Interner<Text>,
    stems: Interner<Text>,
}

#[inline]
fn intern(table: &Interner<Text>, text: &[u8], part: Range<usize>) -> u32 {
    match Packed::within(text, part.clone()) {
        Some(packed) => table.intern_packed(packed, || Text::from_slice(&text[part])),
        None => table.intern_with(&text[part.clone()], || Text::from_slice(&text[part])),
    }
}

impl Symbols {
    pub(super) fn intern_whole(&self, text: &[u8]) -> Symbol {
        self.intern(text, 0..text.len())
    }

    /// Interns a part of a text. Only the parser gains by having this inlined.
    #[inline]
    pub(super) fn intern(&self, text: &[u8], part: Range<usize>) -> Symbol {
        let last = text[part.clone()].iter().rev().take(MOST_DIGITS).take_while(|byte| byte.is_ascii_digit());
        let (end, suffix) =
            last.fold((part.end, 0), |(end, suffix), byte| (end - 1, BASE * suffix + u32::from(byte - b'0') + 1));
        if suffix > 0 {
            let stem = intern(&self.stems, text, part.start..end);
            if stem < 1 << STEM_BITS {
                return Symbol(NUMBERED | suffix << STEM_BITS | stem);
            }
        }
        Symbol(intern(&self.texts, text, part))
    }

    #[inline]
    pub(super) fn get(&self, bits: u32) -> &Text {
        self.texts.get(if bits & NUMBERED == 0 { bits } else { self.spell(bits) })
    }

    fn spell(&self, bits: u32) -> u32 {
        // No text packs to this: its length would be 255.
        self.texts.intern_packed(Packed(!u128::from(bits)), || {
            let (mut text, mut suffix) =
                (self.stems.get(bits % (1 << STEM_BITS)).clone(), (bits - NUMBERED) >> STEM_BITS);
            while suffix > 0 {
                text.push(b'0' + (suffix % BASE - 1) as u8);
                suffix /= BASE;
            }
            text
        })
    }

    pub(super) fn len(&self) -> usize {
        self.texts.len() + self.stems.len()
    }
}

#[cfg(test)]
mod tests {
    use rustc_hash::FxHashSet;

    use super::*;

    #[test]
    fn each_text_has_one_symbol_which_spells_it() {
        let few = ["", "0", "00", "x", "x0", "x1", "x01", "x10", "x9999", "x99999", "x10001", "a.rather.long.name.12"];
        let too_many_stems = (0..(1 << STEM_BITS) + 9).map(|number| format!("v{number}.7"));
        let texts: Vec<String> = few.into_iter().map(String::from).chain(too_many_stems).collect();
        let (symbols, mut seen) = (Symbols::default(), FxHashSet::default());
        for text in &texts {
            let symbol = symbols.intern(text.as_bytes(), 0..text.len());
            assert_eq!(&symbols.get(symbol.0)[..], text.as_bytes());
            assert_eq!(symbols.intern(format!("1{text}2{:16}", "").as_bytes(), 1..1 + text.len()), symbol);
            assert!(seen.insert(symbol), "{text}");
        }
    }
}
