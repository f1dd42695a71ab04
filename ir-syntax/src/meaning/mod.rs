//! What names and words of the IR stand for, as tables that the verifier, the lints and the optimizer share.

pub mod library;
