//! The labels of one function, and its symbols as they are written.

use std::fmt::{Display, Write};

use ir_syntax::ir::{Function, Name};

use super::Style;
use crate::codegen::low::{self, BlockId, SymbolId};
use crate::codegen::machine::{Base, Relocation};
use crate::codegen::object::Prefixes;
use crate::codegen::output::Syntax;
use crate::codegen::platform::Platform;
use crate::codegen::unit::Unit;

pub(crate) struct Names<'a> {
    pub(crate) syntax: Syntax,
    /// The function's number in its file, which keeps labels apart. A preview has none.
    pub(super) ordinal: Option<usize>,
    pub(crate) platform: Platform,
    prefixes: &'static Prefixes,
    low: &'a low::Function,
    blocks: Vec<String>,
}

impl<'a> Names<'a> {
    pub(crate) fn new(unit: &Unit<'_>, function: &Function, low: &'a low::Function, style: Style) -> Self {
        let (Style { syntax, ordinal }, prefixes) = (style, unit.format.prefixes());
        let mut names = Self { syntax, ordinal, platform: unit.platform, prefixes, low, blocks: Vec::new() };
        names.blocks = (0..low.blocks.len()).map(|id| names.block_label(function, id)).collect();
        names
    }

    /// No two kinds start with the same letter.
    pub(crate) fn write_label(&self, text: &mut String, kind: &str, which: impl Display) {
        _ = match self.ordinal {
            Some(ordinal) => write!(text, "{}{kind}{ordinal}_{which}", self.prefixes.label),
            None if kind == "b" => write!(text, ".{which}"),
            None => write!(text, ".L{kind}{which}"),
        };
    }

    pub(crate) fn label(&self, kind: &str, which: impl Display) -> String {
        let mut text = String::new();
        self.write_label(&mut text, kind, which);
        text
    }

    /// Pads a mnemonic that begins at `start`, so that the operands of most lines start in one column.
    pub(crate) fn end_mnemonic(text: &mut String, start: usize) {
        const COLUMN: &str = "        ";
        text.push_str(&COLUMN[..(start + COLUMN.len()).saturating_sub(text.len()).max(1)]);
    }

    /// That of a table or a constant.
    pub(crate) fn data_label(&self, kind: &str, which: impl Display) -> String {
        match self.ordinal {
            Some(ordinal) => format!("{}{kind}{ordinal}_{which}", self.prefixes.data),
            None => self.label(kind, which),
        }
    }

    /// What an address that is relative to the code starts from.
    pub(crate) fn write_anchor<R>(&self, text: &mut String, base: &Base<R>) {
        match *base {
            Base::Symbol(id, relocation) => self.write_symbol(text, id, relocation != Relocation::Direct),
            Base::Table(block) => text.push_str(&self.data_label("j", block)),
            Base::Pool(index) => text.push_str(&self.data_label("c", index)),
            Base::Register(_) | Base::Frame(_) | Base::Thread => {}
        }
    }

    fn block_label(&self, function: &Function, id: BlockId) -> String {
        let Some(name) = self.low.blocks[id].label.map(|block| function.block_name(block)) else {
            return String::new();
        };
        let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.');
        if let Name::Number(number) = name {
            return self.label("b", format_args!("bb${number}"));
        }
        let text = function.context().name_text(name);
        let readable: String = text.iter().map(|byte| if is_plain(byte) { char::from(*byte) } else { '_' }).collect();
        if text.iter().all(is_plain) {
            self.label("b", readable)
        } else {
            self.label("b", format_args!("{readable}$${id}"))
        }
    }

    pub(crate) fn write_block(&self, text: &mut String, id: BlockId) {
        match &self.blocks[id][..] {
            "" => self.write_label(text, if self.low.blocks[id].is_edge { "stub" } else { "more" }, id),
            label => text.push_str(label),
        }
    }

    pub(crate) fn block(&self, id: BlockId) -> String {
        let mut text = String::new();
        self.write_block(&mut text, id);
        text
    }

    /// For x86, GNU's assembler does not find a relocation's name after a symbol with one of these signs, even in quotes.
    pub(crate) fn is_awkward(&self, symbol: SymbolId) -> bool {
        let name = &self.low.symbols[symbol as usize].name;
        self.ordinal.is_some()
            && self.platform == Platform::X86Linux
            && name.starts_with('"')
            && name.contains([',', ';', '\\'])
    }

    pub(crate) fn write_symbol(&self, text: &mut String, symbol: SymbolId, is_relocated: bool) {
        if is_relocated && self.is_awkward(symbol) {
            self.write_label(text, "name", symbol);
        } else {
            text.push_str(&self.low.symbols[symbol as usize].name);
        }
    }
}
