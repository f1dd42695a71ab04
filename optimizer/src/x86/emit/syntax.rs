//! Spells a line of assembly, in AT&T's syntax or Intel's.

use std::fmt::Write;

use regalloc2::{Allocation, PReg};

use super::Emitter;
use super::frame::INCOMING_OFFSET;
use crate::x86::Syntax;
use crate::x86::machine::{Address, Arg, Base, BlockId, Line, Mnemonic, Relocation, Slot};
use crate::x86::registers::{RBP, RSP, Size, register_name};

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
    size.map_or("", |size| ["b", "w", "l", "q", ""][size as usize])
}

fn size_of(arg: &Arg) -> Option<Size> {
    match *arg {
        Arg::Slot(_, size) | Arg::Fixed(_, size) => Some(size),
        Arg::Memory(_, size) => size,
        Arg::TableEntry { .. } => Some(Size::Long),
        _ => None,
    }
}

impl Emitter<'_> {
    fn is_intel(&self) -> bool {
        self.style.syntax == Syntax::Intel
    }

    pub(super) fn register_sigil(&self) -> &'static str {
        if self.is_intel() { "" } else { "%" }
    }

    /// For lines with a symbol that Intel syntax could misread.
    pub(super) fn in_att_syntax(&mut self, write: impl FnOnce(&mut Self)) {
        if !self.is_intel() || !self.style.directives {
            return write(self);
        }
        self.directives("\t.att_syntax\n");
        self.style.syntax = Syntax::Att;
        write(self);
        self.style.syntax = Syntax::Intel;
        self.directives("\t.intel_syntax noprefix\n");
    }

    pub(super) fn jump(&mut self, mnemonic: Mnemonic, label: &str) {
        self.put(&format!("\t{:7} {label}", self.mnemonic(mnemonic, &[])));
    }

    /// `places` are those of the instruction's operands, and `block` is where it stands.
    pub(super) fn line(&mut self, line: &Line, places: &[Allocation], block: BlockId) {
        let symbol = line.args.iter().find_map(|arg| match *arg {
            Arg::Function(symbol, _) | Arg::Memory(Address { base: Base::Symbol(symbol, _), .. }, _) => Some(symbol),
            _ => None,
        });
        if self.is_intel()
            && self.style.directives
            && symbol.is_some_and(|symbol| may_be_keyword(&self.machine.symbols[symbol as usize]))
        {
            return self.in_att_syntax(|emitter| emitter.line(line, places, block));
        }
        let mut args: Vec<String> = line.args.iter().map(|&arg| self.arg(arg, places, block)).collect();
        if line.mnemonic == Mnemonic::Label {
            return self.put(&format!("{}:", args[0]));
        }
        if !self.is_intel() {
            args.reverse();
            if matches!(line.mnemonic, Mnemonic::Plain("call" | "jmp"))
                && matches!(line.args[0], Arg::Slot(..) | Arg::Fixed(..))
            {
                args[0].insert(0, '*');
            }
        }
        self.put(format!("\t{:7} {}", self.mnemonic(line.mnemonic, &line.args), args.join(", ")).trim_end());
    }

    fn mnemonic(&self, mnemonic: Mnemonic, args: &[Arg]) -> String {
        let size = |index: usize| args.get(index).and_then(size_of);
        match mnemonic {
            Mnemonic::Sized(name) if !self.is_intel() => [name, suffix(size(0))].concat(),
            Mnemonic::Sized(name) | Mnemonic::Plain(name) => name.to_owned(),
            Mnemonic::Conditional(name, cc) => [name, cc.suffix()].concat(),
            Mnemonic::Extend { signed } => {
                let name = if signed { "movs" } else { "movz" };
                match (self.is_intel(), size(1)) {
                    (true, Some(Size::Long)) => [name, "xd"].concat(),
                    (true, _) => [name, "x"].concat(),
                    (false, from) => [name, suffix(from), suffix(size(0))].concat(),
                }
            }
            Mnemonic::Label => String::new(),
        }
    }

    fn register(&self, register: PReg, size: Size) -> String {
        [self.register_sigil(), &register_name(register, size)].concat()
    }

    fn symbol(&self, symbol: u32, relocation: Relocation) -> String {
        let relocation = match relocation {
            Relocation::Direct => "",
            Relocation::Got => "@GOTPCREL",
            Relocation::ThreadOffset => "@GOTTPOFF",
            Relocation::Plt => "@PLT",
        };
        [&self.machine.symbols[symbol as usize], relocation].concat()
    }

    fn arg(&mut self, arg: Arg, places: &[Allocation], block: BlockId) -> String {
        match arg {
            Arg::Slot(slot, size) => match (places[usize::from(slot)].as_reg(), places[usize::from(slot)].as_stack()) {
                (Some(register), _) => self.register(register, size),
                (_, Some(spilled)) => self.arg(self.frame.spill_slot(spilled, size), places, block),
                _ => unreachable!("regalloc2 gives every operand a place"),
            },
            Arg::Fixed(register, size) => self.register(register, size),
            Arg::Immediate(value) => format!("{}{value}", if self.is_intel() { "" } else { "$" }),
            Arg::Memory(address, size) => self.address(address, size, places),
            Arg::TableEntry { table, index } => {
                self.memory(Some(Size::Long), &self.register(table, Size::Quad), Some((index, 4)), "", 0)
            }
            Arg::Label(label) => self.local_label(label),
            Arg::Successor(index) => self.target(self.machine.blocks[block].successors[index]),
            Arg::Function(symbol, relocation) => self.symbol(symbol, relocation),
        }
    }

    fn address(&self, address: Address<Slot>, size: Option<Size>, places: &[Allocation]) -> String {
        let register = |slot: Slot| places[usize::from(slot)].as_reg().expect("an address's operands are in registers");
        let (index, offset) = (address.index.map(|(slot, scale)| (register(slot), scale)), i64::from(address.offset));
        let based =
            |base: PReg, start: i64| self.memory(size, &self.register(base, Size::Quad), index, "", start + offset);
        let relative = |symbol: &str| self.memory(size, &[self.register_sigil(), "rip"].concat(), None, symbol, offset);
        match address.base {
            Base::Register(slot) => based(register(slot), 0),
            Base::Fixed(register) => based(register, 0),
            Base::Locals => based(RBP, self.frame.locals_top),
            Base::Incoming => based(RBP, INCOMING_OFFSET),
            Base::AboveOutgoing => based(RSP, self.frame.outgoing_bytes),
            Base::Symbol(symbol, relocation) => relative(&self.symbol(symbol, relocation)),
            Base::Label(label) => relative(&self.local_label(label)),
            Base::ThreadPointer => if self.is_intel() { "qword ptr fs:[0]" } else { "%fs:0" }.to_owned(),
        }
    }

    fn memory(&self, size: Option<Size>, base: &str, index: Option<(PReg, u8)>, symbol: &str, offset: i64) -> String {
        let index = index.map(|(register, scale)| (self.register(register, Size::Quad), scale));
        let mut text = String::new();
        if self.is_intel() {
            text += size.map_or("", |size| {
                ["byte ptr ", "word ptr ", "dword ptr ", "qword ptr ", "xmmword ptr "][size as usize]
            });
            _ = write!(text, "[{base}");
            _ = match index {
                Some((index, 1)) => write!(text, " + {index}"),
                Some((index, scale)) => write!(text, " + {scale}*{index}"),
                None if symbol.is_empty() => Ok(()),
                None => write!(text, " + {symbol}"),
            };
            if offset != 0 {
                _ = write!(text, " {} {}", if offset < 0 { '-' } else { '+' }, offset.abs());
            }
            return text + "]";
        }
        _ = match (symbol, offset) {
            (_, 0) => write!(text, "{symbol}"),
            ("", _) => write!(text, "{offset}"),
            _ => write!(text, "{symbol}{offset:+}"),
        };
        match index {
            Some((index, scale)) => format!("{text}({base},{index},{scale})"),
            None => format!("{text}({base})"),
        }
    }
}
