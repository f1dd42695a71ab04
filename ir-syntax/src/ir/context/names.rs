//! Interning text and names.

use std::borrow::Cow;
use std::ops::Range;

use super::Context;
use crate::ir::{Name, Symbol};

impl Context {
    /// Interns bytes.
    pub fn symbol(&self, text: impl AsRef<[u8]>) -> Symbol {
        self.symbols.intern_whole(text.as_ref())
    }

    /// The same for a part of a longer text, which is quicker.
    #[inline]
    pub(crate) fn symbol_within(&self, text: &[u8], part: Range<usize>) -> Symbol {
        self.symbols.intern(text, part)
    }

    /// The name with this text, which has no sigil, quotes or escapes.
    pub fn name(&self, text: impl AsRef<[u8]>) -> Name {
        Name::Text(self.symbol(text))
    }

    /// The name's characters, with no sigil, quotes or escapes.
    pub fn name_text(&self, name: Name) -> Cow<'_, [u8]> {
        match name {
            Name::Text(symbol) => Cow::Borrowed(&self[symbol]),
            Name::Number(number) => Cow::Owned(number.to_string().into_bytes()),
        }
    }

    /// `base.suffix`, or just `suffix` where the base is a number: a name for something new.
    pub fn derived_name(&self, base: Option<Name>, suffix: &str) -> Name {
        match base {
            Some(Name::Text(base)) => self.name([&self[base], b".", suffix.as_bytes()].concat()),
            _ => self.name(suffix),
        }
    }
}
