//! Writes arranged code as text: for the assembler, or for reading, without what only the assembler needs.

mod syntax;
mod unwind;

use std::fmt::Write;
use std::sync::Arc;

use ir_syntax::ir::{Function, Name};
use ir_syntax::{Located, Module};

use super::arrange::{Arranged, Kind, Unwinding};
use super::machine::{BlockId, MachineFunction};
use super::symbols::{Section, binding_directives, code_symbol, demangle, is_copied, section_directive, taken_label};
use super::{Listing, Result, Syntax};

const TEXT: Section = Section(".text", "ax", "progbits");
const CONSTANTS: Section = Section(".rodata", "a", "progbits");
/// A longer demangled name is cut short.
const COMMENT_LETTERS: usize = 160;

#[derive(Clone, Copy)]
pub(super) struct Style {
    pub(super) syntax: Syntax,
    pub(super) directives: bool,
    /// The function's number in its file, which keeps labels apart.
    pub(super) ordinal: Option<usize>,
}

struct Emitter<'a> {
    module: &'a Module,
    function: Located<'a, Arc<Function>>,
    machine: &'a MachineFunction,
    code: &'a Arranged,
    style: Style,
    block_labels: Vec<String>,
    /// For each symbol, how to write it before a relocation's name.
    relocated_symbols: Vec<String>,
    /// For each symbol, a comment with its demangled name, or nothing.
    symbol_comments: Vec<String>,
    /// What the lines now being written serve.
    source: Option<u32>,
    listing: Listing,
}

pub(super) fn emit(
    module: &Module,
    function: Located<'_, Arc<Function>>,
    machine: &MachineFunction,
    code: &Arranged,
    style: Style,
) -> Result<Listing> {
    let mut emitter = Emitter {
        module,
        function,
        machine,
        code,
        style,
        block_labels: Vec::new(),
        relocated_symbols: machine.symbols.clone(),
        symbol_comments: machine.symbols.iter().map(|symbol| symbol_comment(symbol)).collect(),
        source: None,
        listing: Listing::default(),
    };
    emitter.block_labels = (0..machine.blocks.len()).map(|id| emitter.block_label(id)).collect();
    emitter.function()?;
    Ok(emitter.listing)
}

fn symbol_comment(symbol: &str) -> String {
    let Some(name) = demangle(symbol.trim_matches('"').trim_start_matches(".L.")) else { return String::new() };
    let mut letters = name.chars().filter(|letter| !letter.is_control());
    let start: String = letters.by_ref().take(COMMENT_LETTERS).collect();
    format!("  # {start}{}", if letters.next().is_some() { "..." } else { "" })
}

impl Emitter<'_> {
    fn put(&mut self, line: &str) {
        self.listing.text.push_str(line);
        self.end_line();
    }

    fn end_line(&mut self) {
        self.listing.text.push('\n');
        self.listing.sources.push(self.source);
    }

    /// Whole lines that only the assembler needs.
    fn directives(&mut self, lines: &str) {
        if self.style.directives {
            self.listing.text.push_str(lines);
            self.listing.sources.extend(lines.matches('\n').map(|_| None));
        }
    }

    /// A label of this function. No two kinds start with the same letter.
    fn label(&self, kind: &str, which: impl std::fmt::Display) -> String {
        match self.style.ordinal {
            Some(ordinal) => format!(".L{kind}{ordinal}_{which}"),
            None if kind == "b" => format!(".{which}"),
            None => format!(".L{kind}{which}"),
        }
    }

    fn block_label(&self, id: BlockId) -> String {
        let Some(block) = self.code.ir_blocks[id].filter(|_| !self.machine.blocks[id].is_edge) else {
            return self.label("stub", id);
        };
        let name = self.function.block_name(block);
        let text = self.module.context().name_text(name);
        let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.');
        match name {
            Name::Number(number) => self.label("b", format_args!("bb${number}")),
            Name::Text(_) if text.iter().all(is_plain) => self.label("b", String::from_utf8_lossy(&text)),
            Name::Text(_) => {
                let readable: String =
                    text.iter().map(|byte| if is_plain(byte) { char::from(*byte) } else { '_' }).collect();
                self.label("b", format_args!("{readable}$${id}"))
            }
        }
    }

    fn function(&mut self) -> Result<()> {
        let header = self.function.value.header();
        let name = code_symbol(self.module, header)?;
        self.alias_awkward_symbols();
        let section = section_directive(self.module, header, TEXT, true)?;
        let align = header.align.map_or(16, |align| align.bytes().max(16));
        self.directives(&format!(
            "{section}{}\t.type {name},@function\n\t.balign {align}\n",
            if is_copied(self.module, header) { String::new() } else { binding_directives(header, &name) }
        ));
        self.source = Some(self.function.base() + header.span.start);
        // A preview has the demangled name in its heading.
        self.put(&format!("{name}:{}", if self.style.directives { symbol_comment(&name) } else { String::new() }));
        self.start_unwind_info();
        for statement in &self.code.statements {
            self.source = statement.source;
            self.statement(&statement.kind);
        }
        self.source = None;
        self.directives(&format!("{}:\n\t.cfi_endproc\n", self.label("end", "")));
        self.in_syntax(Syntax::Att, |emitter| emitter.directives(&format!("\t.size {name}, .-{name}\n")));
        if !self.machine.tables.is_empty() || !self.machine.constants.is_empty() {
            self.directives(&section_directive(self.module, header, CONSTANTS, false)?);
            self.constants();
            self.jump_tables();
        }
        self.exception_tables()
    }

    /// GNU's assembler does not find a relocation's name after one of these signs, even in quotes.
    fn alias_awkward_symbols(&mut self) {
        for (id, symbol) in self.machine.symbols.iter().enumerate() {
            if self.style.directives && symbol.contains([',', ';']) {
                let alias = self.label("name", id);
                // Only a weak reference leaves the choice of definition to the linker. The other keeps it required.
                self.directives(&format!("\t.weakref {alias}, {symbol}\n\t.set {alias}.used, {symbol}\n"));
                self.relocated_symbols[id] = alias;
            }
        }
    }

    fn statement(&mut self, kind: &Kind) {
        match *kind {
            Kind::Line(ref line) => self.line(line),
            Kind::Block(id) => {
                let (text, destination) = (&mut self.listing.text, self.machine.destination(id));
                _ = write!(text, "{}:", self.block_labels[id]);
                if destination != id {
                    _ = write!(text, "  # stub: moves on the way to {}", self.block_labels[destination]);
                }
                self.end_line();
            }
            Kind::Mark(label) => self.directives(&(self.label("t", label) + ":\n")),
            Kind::AlignLoop => self.directives("\t.p2align 4\n"),
            Kind::Unwinding(Unwinding::Top(register, offset)) => {
                self.directives(&format!("\t.cfi_def_cfa {}, {offset}\n", self.register(register)));
            }
            Kind::Unwinding(Unwinding::Saved(register, offset)) => {
                self.directives(&format!("\t.cfi_offset {}, {offset}\n", self.register(register)));
            }
            Kind::Address(block, start) => {
                let address = taken_label(self.module, self.function.name(), self.function.block_name(block));
                self.directives(&format!("\t.set {address}, {}\n", start.map_or(".", |id| &self.block_labels[id])));
            }
        }
    }

    /// A preview has their values in comments, where they are used.
    fn constants(&mut self) {
        for (index, constant) in self.machine.constants.iter().enumerate() {
            let (label, bytes) = (self.label("c", index), constant.size.bytes());
            let directive = if bytes == 16 {
                "octa"
            } else if bytes == 8 {
                "quad"
            } else {
                "long"
            };
            self.directives(&format!("\t.balign {bytes}\n{label}:\n\t.{directive} {:#x}\n", constant.bits));
        }
    }

    fn jump_tables(&mut self) {
        for (table, targets) in self.machine.tables.iter().zip(&self.code.tables) {
            let start = self.label("t", table.label);
            self.directives("\t.balign 4\n");
            self.put(&format!("{start}:  # jump table"));
            for (index, &target) in (0..).zip(targets) {
                let (text, label) = (&mut self.listing.text, &self.block_labels[target]);
                _ = match self.style.directives {
                    true => write!(text, "\t.long {label}-{start}"),
                    false => write!(text, "\t# {}: {label}", table.first + index),
                };
                self.end_line();
            }
        }
    }
}
