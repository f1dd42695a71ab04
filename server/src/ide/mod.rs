//! Editor features, as plain functions on a snapshot and byte offsets. No protocol types, and no I/O.

pub(crate) mod calls;
pub(crate) mod completion;
pub(crate) mod cursor;
mod declarations;
mod describe;
pub(crate) mod faded;
pub(crate) mod fixes;
pub(crate) mod fragment;
pub(crate) mod graph;
pub(crate) mod highlight;
pub(crate) mod hints;
pub(crate) mod hover;
pub(crate) mod lit;
pub(crate) mod log;
pub(crate) mod markdown;
pub(crate) mod navigation;
pub(crate) mod order;
pub(crate) mod outline;
pub(crate) mod passes;
pub(crate) mod preview;
mod reference;
pub(crate) mod rename;
pub(crate) mod rewrites;
pub(crate) mod signature;
pub(crate) mod source;
