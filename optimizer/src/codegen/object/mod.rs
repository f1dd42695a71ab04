//! What an ELF file holds beside code: symbols, sections, data and source lines.

pub(crate) mod data;
pub(crate) mod lines;
pub(crate) mod symbols;
