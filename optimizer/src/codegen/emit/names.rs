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
    /// The labels of the IR's blocks, end to end, and where each low block's starts.
    blocks: String,
    starts: Vec<usize>,
}

fn write_block_name(text: &mut String, function: &Function, name: Name, id: BlockId) {
    if let Name::Number(number) = name {
        text.extend(["bb$", itoa::Buffer::new().format(number)]);
        return;
    }
    let (name, is_plain) =
        (function.context().name_text(name), |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.'));
    text.extend(name.iter().map(|byte| if is_plain(byte) { char::from(*byte) } else { '_' }));
    if !name.iter().all(is_plain) {
        _ = write!(text, "$${id}");
    }
}

impl<'a> Names<'a> {
    pub(crate) fn new(unit: &Unit<'_>, function: &Function, low: &'a low::Function, style: Style) -> Self {
        let (Style { syntax, ordinal }, prefixes) = (style, unit.format.prefixes());
        let (mut blocks, mut starts) = (String::with_capacity(8 * low.blocks.len()), vec![0; low.blocks.len() + 1]);
        let stem = ordinal.map_or(".".to_owned(), |ordinal| format!("{}b{ordinal}_", prefixes.label));
        for (id, block) in low.blocks.iter().enumerate() {
            if let Some(label) = block.label {
                blocks.push_str(&stem);
                write_block_name(&mut blocks, function, function.block_name(label), id);
            }
            starts[id + 1] = blocks.len();
        }
        Self { syntax, ordinal, platform: unit.platform, prefixes, low, blocks, starts }
    }

    /// No two kinds start with the same letter, and `b` is for blocks.
    pub(crate) fn write_label(&self, text: &mut String, kind: &str, which: impl Display) {
        _ = match self.ordinal {
            Some(ordinal) => write!(text, "{}{kind}{ordinal}_{which}", self.prefixes.label),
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

    pub(crate) fn write_block(&self, text: &mut String, id: BlockId) {
        match &self.blocks[self.starts[id]..self.starts[id + 1]] {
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
