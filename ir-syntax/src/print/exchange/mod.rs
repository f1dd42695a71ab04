//! Sending a module to LLVM's `opt`, and merging what comes back into the user's text.
//!
//! `opt` drops comments and renumbers metadata, attribute groups and unnamed globals. So what is sent gives the
//! unnamed ones names, and lists its metadata nodes under a name of its own: the same list in the result says which
//! node became which. The result is then put back into the module's own numbers, and compared line by line.

mod lines;
mod merge;
mod numbers;
mod sent;

pub use self::sent::Exchange;
