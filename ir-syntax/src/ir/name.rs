//! Interned text, and the names of values, blocks, globals and types.

use super::handle::handle;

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

            pub(super) const KNOWN: &[&str] = &[$($text,)*];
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
