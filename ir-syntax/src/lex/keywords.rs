//! Tells keywords from other words, by a perfect hash that the compiler finds.

use std::ops::Range;

use super::token::Token;
use crate::ir::Packed;

const BITS: u32 = 11;

struct Table {
    seed: u64,
    /// The only keyword that has each hash, or `Word`.
    candidates: [Token; 1 << BITS],
    spellings: [Packed; Token::COUNT],
}

static TABLE: Table = {
    let mut seed = 0x9E37_79B9_7F4A_7C15u64;
    loop {
        if let Some(table) = Table::without_collisions(seed) {
            break table;
        }
        seed = seed.wrapping_mul(0xD134_2543_DE82_EF95);
    }
};

impl Table {
    const fn without_collisions(seed: u64) -> Option<Self> {
        let mut table = Self { seed, candidates: [Token::Word; 1 << BITS], spellings: [Packed(0); Token::COUNT] };
        let mut rest = Token::KEYWORDS;
        while let &[(text, token), ref others @ ..] = rest {
            if let Some(packed) = Packed::new(text.as_bytes()) {
                let Token::Word = std::mem::replace(&mut table.candidates[packed.hash(seed, BITS)], token) else {
                    return None;
                };
                table.spellings[token as usize] = packed;
            }
            rest = others;
        }
        Some(table)
    }
}

/// The keyword that stands there, or else `Word`.
#[inline]
pub(super) fn kind_of_word(text: &[u8], word: Range<usize>) -> Token {
    let Some(packed) = Packed::within(text, word.clone()) else { return kind_of_long_word(&text[word]) };
    let candidate = TABLE.candidates[packed.hash(TABLE.seed, BITS)];
    if TABLE.spellings[candidate as usize] == packed { candidate } else { Token::Word }
}

fn kind_of_long_word(word: &[u8]) -> Token {
    if word == b"dso_local_equivalent" { Token::DsoLocalEquivalent } else { Token::Word }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_keyword_is_found_and_nothing_longer() {
        for &(text, token) in Token::KEYWORDS {
            let longer = format!("{text}_");
            assert_eq!(kind_of_word(longer.as_bytes(), 0..text.len()), token);
            assert_eq!(kind_of_word(longer.as_bytes(), 0..longer.len()), Token::Word);
        }
    }
}
