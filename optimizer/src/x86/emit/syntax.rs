//! Spells a line of assembly, in AT&T's syntax or Intel's.

use std::fmt::Write;

use regalloc2::PReg;

use super::Emitter;
use crate::x86::Syntax;
use crate::x86::machine::{Address, Arg, Base, Line, Mnemonic, PoolConstant, Relocation, SymbolId, Verbatim};
use crate::x86::registers::{Size, register_name};

/// Where the first argument starts, after the tab.
const MNEMONIC_WIDTH: usize = 8;

/// Whether Intel syntax might take a symbol for a register or an operator. Their names are short and plain.
fn may_be_keyword(symbol: &str) -> bool {
    const WORDS: &[&str] = &[
        "and", "eq", "ge", "gt", "le", "lt", "mod", "ne", "not", "offset", "or", "shl", "shr", "xor", "byte", "word",
        "dword", "fword", "qword", "mmword", "tbyte", "oword", "xmmword", "ymmword", "zmmword", "near", "far", "ptr",
        "short", "flat", "st", "rip", "eip", "riz", "eiz",
    ];
    let name = symbol.trim_matches('"').to_ascii_lowercase();
    let is_numbered = |prefix| {
        name.strip_prefix(prefix).is_some_and(|rest: &str| rest.starts_with(|letter: char| letter.is_ascii_digit()))
    };
    let is_legacy = name.len() <= 3 && name.ends_with(['x', 'l', 'h', 'i', 'p', 's']);
    WORDS.contains(&&name[..])
        || is_legacy
        || ["r", "k", "mm", "xmm", "ymm", "zmm", "tmm", "cr", "dr", "db", "tr", "bnd"].into_iter().any(is_numbered)
}

fn suffix(size: Option<Size>) -> &'static str {
    size.map_or("", |size| ["b", "w", "l", "q", "", ""][size as usize])
}

/// A lone constant is a float; a whole register's worth may be anything.
fn constant_comment(PoolConstant { bits, size }: PoolConstant) -> String {
    match size {
        Size::Long => format!("  # {:?}", f32::from_bits(bits as u32)),
        Size::Quad => format!("  # {:?}", f64::from_bits(bits as u64)),
        _ => format!("  # {:#018x}_{:016x}", bits >> 64, bits as u64),
    }
}

impl Emitter<'_> {
    fn is_intel(&self) -> bool {
        self.style.syntax == Syntax::Intel
    }

    fn sigil(&self) -> &'static str {
        if self.is_intel() { "" } else { "%" }
    }

    pub(super) fn register(&self, register: PReg) -> String {
        [self.sigil(), register_name(register, Size::Quad)].concat()
    }

    /// For the user's own assembly, and for lines with a symbol that Intel syntax could misread.
    pub(super) fn in_syntax(&mut self, syntax: Syntax, write: impl FnOnce(&mut Self)) {
        let usual = self.style.syntax;
        if syntax == usual || !self.style.directives {
            return write(self);
        }
        let switch = |emitter: &mut Self, syntax| {
            emitter.style.syntax = syntax;
            emitter.directives(if emitter.is_intel() { "\t.intel_syntax noprefix\n" } else { "\t.att_syntax\n" });
        };
        switch(self, syntax);
        write(self);
        switch(self, usual);
    }

    pub(super) fn line(&mut self, line: &Line<PReg>) {
        let (mut symbol, mut constant) = (None, None);
        for &arg in &line.args {
            match arg {
                Arg::Function(id, _) | Arg::Memory(Address { base: Base::Symbol(id, _), .. }, _) => symbol = Some(id),
                Arg::Memory(Address { base: Base::Constant(index), .. }, _) => constant = Some(index),
                _ => {}
            }
        }
        if self.is_intel()
            && self.style.directives
            && symbol.is_some_and(|symbol| may_be_keyword(&self.machine.symbols[symbol as usize]))
        {
            return self.in_syntax(Syntax::Att, |emitter| emitter.line(line));
        }
        if let Mnemonic::Verbatim(index) = line.mnemonic {
            return self.verbatim(&self.machine.inline_assembly[index as usize]);
        }
        let mut text = std::mem::take(&mut self.listing.text);
        if line.mnemonic == Mnemonic::Label {
            self.arg(&mut text, line.args[0]);
            text.push(':');
        } else {
            self.instruction(&mut text, line);
        }
        text.extend(symbol.map(|symbol| &self.symbol_comments[symbol as usize][..]));
        text.extend(constant.map(|index| constant_comment(self.machine.constants[index as usize])));
        self.listing.text = text;
        self.end_line();
    }

    fn verbatim(&mut self, Verbatim { text, syntax }: &Verbatim) {
        let text = text.replace(Verbatim::UNIQUE, &self.source.unwrap_or(0).to_string());
        let lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
        self.in_syntax(*syntax, |emitter| lines.for_each(|line| emitter.put(&format!("\t{line}"))));
    }

    fn instruction(&self, text: &mut String, Line { mnemonic, args }: &Line<PReg>) {
        text.push('\t');
        let start = text.len();
        text.extend(self.mnemonic(*mnemonic, args));
        for position in 0..args.len() {
            let arg = args[if self.is_intel() { position } else { args.len() - 1 - position }];
            if position > 0 {
                text.push_str(", ");
            } else {
                text.extend(std::iter::repeat_n(' ', (start + MNEMONIC_WIDTH).saturating_sub(text.len()).max(1)));
            }
            let is_indirect =
                matches!((mnemonic, arg), (Mnemonic::Plain("call" | "jmp"), Arg::Fixed(..) | Arg::Memory(..)));
            text.extend((is_indirect && !self.is_intel()).then_some('*'));
            self.arg(text, arg);
        }
    }

    fn mnemonic(&self, mnemonic: Mnemonic, args: &[Arg<PReg>]) -> [&'static str; 3] {
        let size = |index: usize| args.get(index).and_then(Arg::size);
        match mnemonic {
            Mnemonic::Sized(name) if !self.is_intel() => [name, suffix(size(0)), ""],
            Mnemonic::Sized(name) | Mnemonic::Plain(name) => [name, "", ""],
            Mnemonic::Conditional(name, cc) => [name, cc.suffix(), ""],
            Mnemonic::X87(&[intel, att]) => [if self.is_intel() { intel } else { att }, "", ""],
            Mnemonic::Extend { signed } => {
                let name = if signed { "movs" } else { "movz" };
                match (self.is_intel(), size(1)) {
                    (true, Some(Size::Long)) => [name, "xd", ""],
                    (true, _) => [name, "x", ""],
                    (false, from) => [name, suffix(from), suffix(size(0))],
                }
            }
            Mnemonic::Label | Mnemonic::Verbatim(_) => [""; 3],
        }
    }

    fn symbol(&self, symbol: SymbolId, relocation: Relocation) -> [&str; 2] {
        let relocation = match relocation {
            Relocation::Direct => return [&self.machine.symbols[symbol as usize], ""],
            Relocation::Got => "@GOTPCREL",
            Relocation::ThreadOffset => "@GOTTPOFF",
            Relocation::Plt => "@PLT",
        };
        [&self.relocated_symbols[symbol as usize], relocation]
    }

    fn arg(&self, text: &mut String, arg: Arg<PReg>) {
        match arg {
            Arg::Fixed(register, size) => text.extend([self.sigil(), register_name(register, size)]),
            Arg::Immediate(value) => _ = write!(text, "{}{value}", if self.is_intel() { "" } else { "$" }),
            Arg::Memory(address, size) => self.memory(text, address, size),
            Arg::Label(label) => text.push_str(&self.label("t", label)),
            Arg::Block(id) => text.push_str(&self.block_labels[id]),
            Arg::Function(symbol, relocation) => text.extend(self.symbol(symbol, relocation)),
            Arg::Slot(..) | Arg::Successor(_) => unreachable!("arranged code has real registers and labels"),
        }
    }

    fn memory(&self, text: &mut String, Address { base, index, offset }: Address<PReg>, size: Option<Size>) {
        let (base, symbol) = match base {
            Base::Register(register) => (register_name(register, Size::Quad), String::new()),
            Base::Symbol(symbol, relocation) => ("rip", self.symbol(symbol, relocation).concat()),
            Base::Label(label) => ("rip", self.label("t", label)),
            Base::Constant(index) => ("rip", self.label("c", index)),
            Base::ThreadPointer => return text.push_str(if self.is_intel() { "qword ptr fs:[0]" } else { "%fs:0" }),
            _ => unreachable!("arranged code has a register for each place in the frame"),
        };
        let index = index.map(|(register, scale)| (register_name(register, Size::Quad), scale));
        if self.is_intel() {
            let sizes = ["byte ptr ", "word ptr ", "dword ptr ", "qword ptr ", "xmmword ptr ", "tbyte ptr "];
            text.extend([size.map_or("", |size| sizes[size as usize]), "[", base]);
            _ = match index {
                Some((index, 1)) => write!(text, " + {index}"),
                Some((index, scale)) => write!(text, " + {scale}*{index}"),
                None if symbol.is_empty() => Ok(()),
                None => write!(text, " + {symbol}"),
            };
            if offset != 0 {
                _ = write!(text, " {} {}", if offset < 0 { '-' } else { '+' }, offset.unsigned_abs());
            }
            return text.push(']');
        }
        _ = match (&symbol[..], offset) {
            (_, 0) => write!(text, "{symbol}"),
            ("", _) => write!(text, "{offset}"),
            _ => write!(text, "{symbol}{offset:+}"),
        };
        text.extend(["(%", base]);
        if let Some((index, scale)) = index {
            _ = write!(text, ",%{index},{scale}");
        }
        text.push(')');
    }
}
