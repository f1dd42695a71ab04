//! What an ELF file holds beside code: symbols, sections and data.

pub(crate) mod data;
pub(crate) mod symbols;
