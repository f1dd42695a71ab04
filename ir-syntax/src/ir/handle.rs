//! Handles: small numbers that stand for what a `Context` has interned.

/// Declares a handle that is an index into one of the context's tables.
macro_rules! handle {
    ($(#[$meta:meta])* $name:ident) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub struct $name(pub(super) u32);
    };
}

pub(super) use handle;

handle! {
    /// An interned [`Constant`](super::Constant). Different handles may still have the same value at run time: two
    /// expressions, or an aggregate of zeros and `zeroinitializer`.
    Const
}
