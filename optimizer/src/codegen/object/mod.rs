//! What an object file holds beside code: symbols, sections, data and source lines.

pub(crate) mod data;
mod elf;
pub(crate) mod lines;
mod macho;
pub(crate) mod relative;
pub(crate) mod symbols;

use ir_syntax::Module;
use ir_syntax::ir::{AttributeKind, Global, Symbol};

use super::error::Result;
use super::platform::Platform;
use super::unit::Unit;

/// What names start with. A label goes on with a letter, so none can equal a private symbol.
pub(crate) struct Prefixes {
    /// Before the name that C gives.
    pub(crate) symbol: &'static str,
    pub(crate) private: &'static str,
    /// Of a place within a function.
    pub(crate) label: &'static str,
    /// Of a table or a constant.
    pub(crate) data: &'static str,
}

/// What decides on a section.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Contents {
    Code,
    HotCode,
    ColdCode,
    Constants,
    /// Constant, but for the addresses that the loader fills in.
    Addresses,
    Variables {
        is_blank: bool,
        is_thread_local: bool,
    },
    /// The table that a personality function reads.
    Handlers,
}

impl Contents {
    /// Code that seldom runs is kept apart from the rest, and so is code that runs most.
    pub(crate) fn of_function(module: &Module, function: &Global) -> Self {
        let has = |kind| module.has_attribute(function.attributes, kind);
        match (has(AttributeKind::Cold), has(AttributeKind::Hot)) {
            (true, _) => Self::ColdCode,
            (_, true) => Self::HotCode,
            _ => Self::Code,
        }
    }
}

/// Whose section is wanted.
#[derive(Clone, Copy)]
pub(crate) enum Owner<'a> {
    /// The global itself goes there.
    Itself(&'a Global),
    /// What goes there is needed only while this function is.
    Beside(&'a Global),
    None,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum SymbolKind {
    Function,
    Variable,
}

/// A definition, with its initial value as directives.
pub(crate) struct Variable<'a> {
    pub(crate) global: &'a Global,
    pub(crate) symbol: &'a str,
    pub(crate) size: u64,
    pub(crate) align: u64,
    pub(crate) contents: Contents,
    pub(crate) value: &'a str,
}

/// An entry of `llvm.global_ctors` or `llvm.global_dtors`.
pub(crate) struct Constructor {
    pub(crate) function: String,
    /// `None` for the default, which comes last.
    pub(crate) priority: Option<u128>,
    /// The entry goes when the linker drops this comdat.
    pub(crate) comdat: Option<Symbol>,
}

/// The directives of one kind of object file. Each method gives whole lines.
pub(crate) trait Format: Sync {
    fn prefixes(&self) -> &'static Prefixes;

    /// Whether a definition cannot give way to one in another library.
    fn is_final(&self, global: &Global) -> bool;

    fn section(&self, unit: &Unit<'_>, owner: Owner<'_>, contents: Contents) -> Result<String>;

    /// Who may see a symbol.
    fn binding(&self, unit: &Unit<'_>, global: &Global, symbol: &str) -> String;

    /// What comes before a function's code, and after it.
    fn function(&self, symbol: &str) -> [String; 2];

    fn variable(&self, unit: &Unit<'_>, variable: &Variable<'_>) -> Result<String>;

    fn alias(&self, symbol: &str, kind: SymbolKind, target: &str, is_inside: bool) -> String;

    fn ifunc(&self, symbol: &str, resolver: &str) -> Result<String>;

    fn constructors(&self, unit: &Unit<'_>, entries: Vec<Constructor>, at_exit: bool) -> Result<String>;

    /// The label of the handlers of the function with this number.
    fn handlers_label(&self, ordinal: usize) -> String;

    /// Tells the unwinder of a personality function, whose address is also at `pointer`, and of its table.
    fn personality(&self, symbol: &str, pointer: &str, handlers: &str) -> String;

    /// What ends a file.
    fn ending(&self, unit: &Unit<'_>) -> Result<String>;
}

/// DWARF's encoding for a 4-byte distance from a field to a pointer to the value.
pub(crate) const RELATIVE_INDIRECT: u8 = 0x9B;

pub(crate) fn format(platform: Platform) -> &'static dyn Format {
    if platform == Platform::ArmApple { &macho::MachO } else { &elf::Elf }
}
