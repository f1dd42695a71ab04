//! Textual LLVM IR: the lexer, the parser, the model, the verifier and the printer.
//!
//! [`Snapshot::parse`] reads a document, and always gives modules and diagnostics. [`Snapshot::edit`] gives the
//! next snapshot and re-checks only what the edit affects. To transform a function, change a copy of it with an
//! [`edit::Editor`], put that in an [`edit::Change`], and call [`Snapshot::commit`] for verified text edits.
//!
//! This crate knows nothing of passes, the Language Server Protocol or files.

mod analyze;
mod commit;
mod diagnostic;
pub mod dialect;
pub mod edit;
pub mod graph;
pub mod ir;
mod item;
pub mod lex;
mod lint;
pub mod meaning;
mod module;
mod nearest;
mod options;
mod parse;
mod parts;
pub mod print;
mod resolve;
mod snapshot;
mod span;
mod spelled;
mod verify;

pub use commit::Committed;
pub use diagnostic::{Code, Diagnostic, Fix, Related, Severity};
pub use item::{Entity, EntityKind, Key, Mention};
pub use module::{Located, Module, Named, Occurrence};
pub use nearest::nearest;
pub use options::{Options, Reading};
pub use parts::{Dump, DumpKind, LitKeyword, RunLine};
pub use snapshot::{MAX_TEXT_LEN, Snapshot};
pub use span::{Span, TextEdit};
