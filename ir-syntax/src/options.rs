//! How a text is read.

/// How to read a text. Start from the default, and set fields.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// Syntax that this version of LLVM rejects is an error. With none, it is at most a warning.
    pub llvm_version: Option<u8>,
    /// Also warn about valid IR that was probably not meant.
    pub lints: bool,
    /// In a compiler's output, spend no time on the warnings that are [normal there](crate::Code::is_normal_for_compilers).
    /// Some may still be given. A function with an `irlsp:` comment gets them all.
    pub trusts_compilers: bool,
    pub reading: Reading,
    /// For a snapshot that will see few edits: it reads faster and in less memory, but edits free none of its text.
    pub short_lived: bool,
}

/// Whether a text may be less than a module. In a *fragment*, top-level names need no definition.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reading {
    /// As LLVM reads it, whatever its comments say.
    #[default]
    Strict,
    /// As a whole module, unless it has the comment `; irlsp: fragment`.
    Module,
    /// As a fragment or a pass log if it looks like one, and no comment says otherwise.
    Detect,
    /// As a fragment or a pass log, unless it has the comment `; irlsp: module`.
    Fragment,
}
