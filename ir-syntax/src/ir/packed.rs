//! A small value as one number, which is hashed and compared with no loop and no branch.

use std::ops::Range;

/// Up to [`Self::LONGEST`] bytes and their count, or another small value. Two are equal exactly when those are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Packed(pub(crate) u128);

/// Each keeps as many bytes as its index. A table is quicker than a shift this wide.
static MASKS: [u128; 16] = {
    let (mut masks, mut len) = ([0; 16], 0);
    while len < masks.len() {
        masks[len] = (1 << (8 * len)) - 1;
        len += 1;
    }
    masks
};

impl Packed {
    const LONGEST: usize = 15;

    /// `None` if the text is too long.
    pub(crate) const fn new(text: &[u8]) -> Option<Self> {
        if text.len() > Self::LONGEST {
            return None;
        }
        let mut bytes = [0; 16];
        bytes.split_at_mut(text.len()).0.copy_from_slice(text);
        bytes[Self::LONGEST] = text.len() as u8;
        Some(Self(u128::from_le_bytes(bytes)))
    }

    /// The same for a part of a longer text. It is quicker, since it may read on past the part.
    #[inline]
    pub(crate) fn within(text: &[u8], part: Range<usize>) -> Option<Self> {
        match (text[part.start..].first_chunk(), part.end - part.start) {
            (Some(&bytes), len @ ..=Self::LONGEST) => {
                Some(Self(u128::from_le_bytes(bytes) & MASKS[len] | (len as u128) << (8 * Self::LONGEST)))
            }
            _ => Self::new(&text[part]),
        }
    }

    /// A hash of so many bits. Each odd `seed` gives another.
    #[inline]
    pub(crate) const fn hash(self, seed: u64, bits: u32) -> usize {
        let folded = (self.0 as u64).wrapping_add(((self.0 >> 64) as u64).wrapping_mul(seed).rotate_left(32));
        (folded.wrapping_mul(seed) >> (64 - bits)) as usize
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_part_packs_as_it_would_alone() {
        let text = b"a\0\0bcdefghijklmnopqrstuvwxyz\0";
        let parts: Vec<_> = (0..=text.len()).flat_map(|end| (0..=end).map(move |start| start..end)).collect();
        for one in &parts {
            let packed = Packed::within(text, one.clone());
            assert_eq!(packed.is_some(), one.len() <= Packed::LONGEST);
            for other in parts.iter().filter(|_| packed.is_some()) {
                assert_eq!(packed == Packed::new(&text[other.clone()]), text[one.clone()] == text[other.clone()]);
            }
        }
    }
}
