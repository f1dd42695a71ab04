//! Interned text, and the names of values, blocks, globals and types.

use std::borrow::Cow;

use super::Context;
use super::context::handle;

handle! {
    /// An interned string of bytes, without quotes or escapes.
    Symbol
}

macro_rules! known_symbols {
    ($($name:ident = $text:literal,)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Known { $($name,)* }

        impl Symbol {
            $(#[doc = concat!("`", $text, "`")] pub const $name: Self = Self(Known::$name as u32);)*

            pub(super) fn intern_known(context: &Context) {
                $(context.symbol($text);)*
            }
        }
    };
}

known_symbols! {
    EMPTY = "",
    DBG = "dbg",
    PROF = "prof",
    LOOP = "llvm.loop",
    TBAA = "tbaa",
    RANGE = "range",
    NONNULL = "nonnull",
    NOUNDEF = "noundef",
    ALIAS_SCOPE = "alias.scope",
    NOALIAS = "noalias",
    ASSIGN_ID = "DIAssignID",
}

/// What follows `%`, `@` or stands before a label's colon. `%7` and `%"7"` are different names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Name {
    Text(Symbol),
    Number(u32),
}

impl Context {
    /// Interns bytes.
    pub fn symbol(&self, text: impl AsRef<[u8]>) -> Symbol {
        Symbol(self.symbols.intern_slice(text.as_ref()))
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
