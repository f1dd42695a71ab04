//! Spells a line of assembly, in AT&T's syntax or Intel's.

use std::fmt::Write;

use super::opcodes::{Mnemonic, Opcode, Suffix, Unit, Variant};
use super::registers::name;
use crate::codegen::emit::Names;
use crate::codegen::low::SymbolId;
use crate::codegen::machine::{Address, Arg, Base, Register, Relocation};
use crate::codegen::output::Syntax;
use crate::codegen::registers::Size;

/// Whether Intel syntax might take a symbol for a register or an operator. Their names are short and plain.
pub(crate) fn may_be_keyword(symbol: &str) -> bool {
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

fn letter(size: Option<Size>) -> &'static str {
    size.map_or("", |size| ["b", "w", "l", "q", "", "", ""][size as usize])
}

/// The name and what follows it, for the instructions that the two syntaxes spell in ways of their own.
fn special(opcode: Opcode, args: &[Arg], is_intel: bool) -> [&'static str; 3] {
    use Opcode::*;
    let (name, size) = (opcode.row().name, |index: usize| args.get(index).and_then(|arg| arg.size()));
    match (opcode, is_intel) {
        (Movzx | Movsx, true) => [name, if size(1) == Some(Size::Long) { "xd" } else { "x" }, ""],
        (Movzx | Movsx, false) => [name, letter(size(1)), letter(size(0))],
        (Crc32, false) => [name, letter(size(1)), ""],
        (Fstp, _) if args.is_empty() => [name, "    ", if is_intel { "st(0)" } else { "%st(0)" }],
        (Fucomip | Fcomip, _) => [name, " ", if is_intel { "st, st(1)" } else { "%st(1), %st" }],
        (Faddp | Fsubp | Fmulp | Fdivp, true) => [name, "   ", "st(1), st"],
        // AT&T syntax has always had the plain and the reversed forms of these two the other way round.
        (Fsubp, false) => ["fsubrp", "  ", "%st, %st(1)"],
        (Fdivp, false) => ["fdivrp", "  ", "%st, %st(1)"],
        (Faddp | Fmulp, false) => [name, "   ", "%st, %st(1)"],
        (Fild | Fistp, false) => [name, "ll", ""],
        (_, false) => [
            name,
            match size(0) {
                Some(Size::Long) => "s",
                Some(Size::Quad) => "l",
                _ => "t",
            },
            "",
        ],
        (_, true) => [name, "", ""],
    }
}

pub(crate) fn instruction(
    text: &mut String,
    Mnemonic(opcode, variant): Mnemonic,
    args: &[Arg],
    has_avx: bool,
    names: &Names<'_>,
) {
    let (row, is_intel) = (opcode.row(), names.syntax == Syntax::Intel);
    text.push('\t');
    let start = text.len();
    if variant == Variant::Locked {
        text.push_str("lock ");
    } else if has_avx && row.unit != Unit::General {
        text.push('v');
    }
    let parts = match row.suffix {
        Suffix::Special => special(opcode, args, is_intel),
        Suffix::Sized if !is_intel => [row.name, letter(args.first().and_then(|arg| arg.size())), ""],
        _ => [row.name, variant.suffix()[0], variant.suffix()[1]],
    };
    text.extend(parts.into_iter().filter(|part| !part.is_empty()));
    for position in 0..args.len() {
        let arg = args[if is_intel { position } else { args.len() - 1 - position }];
        if position > 0 {
            text.push_str(", ");
        } else {
            Names::end_mnemonic(text, start);
        }
        if !is_intel && matches!((opcode, arg), (Opcode::Call | Opcode::Jmp, Arg::Real(..) | Arg::Memory(..))) {
            text.push('*');
        }
        match arg {
            Arg::Real(register, size) => {
                text.extend((!is_intel).then_some('%'));
                text.push_str(name(register, size));
            }
            Arg::Immediate(value) => {
                text.extend((!is_intel).then_some('$'));
                text.push_str(itoa::Buffer::new().format(value));
            }
            Arg::Memory(address, size) => memory(text, address, size, names),
            Arg::Label(label) => names.write_label(text, "t", label),
            Arg::Block(id) => names.write_block(text, id),
            Arg::Symbol(id, relocation) => symbol(text, id, relocation, names),
            Arg::Operand(..) | Arg::Successor(_) | Arg::Zero(_) => {
                unreachable!("arranged code has real registers and labels")
            }
        }
    }
}

fn symbol(text: &mut String, symbol: SymbolId, relocation: Relocation, names: &Names<'_>) {
    names.write_symbol(text, symbol, relocation != Relocation::Direct);
    text.push_str(match relocation {
        Relocation::Direct => "",
        Relocation::Got => "@GOTPCREL",
        Relocation::ThreadOffset => "@GOTTPOFF",
        Relocation::ThreadLookup => "@TLSGD",
        Relocation::Plt => "@PLT",
    });
}

fn memory(text: &mut String, Address { base, index, offset }: Address, size: Option<Size>, names: &Names<'_>) {
    let real = |register| match register {
        Register::Real(register) => name(register, Size::Quad),
        Register::Operand(_) => unreachable!("an address's operands are in registers"),
    };
    let anchor = |text: &mut String| match base {
        Base::Symbol(id, relocation) => symbol(text, id, relocation, names),
        _ => names.write_anchor(text, &base),
    };
    let (register, is_intel) =
        (if let Base::Register(register) = base { Some(real(register)) } else { None }, names.syntax == Syntax::Intel);
    if is_intel {
        let sizes =
            ["byte ptr ", "word ptr ", "dword ptr ", "qword ptr ", "xmmword ptr ", "ymmword ptr ", "tbyte ptr "];
        text.push_str(size.map_or("", |size| sizes[size as usize]));
    }
    if base == Base::Thread {
        _ = if is_intel { write!(text, "fs:[{offset}]") } else { write!(text, "%fs:{offset}") };
    } else if is_intel {
        text.extend(["[", register.unwrap_or("rip + ")]);
        anchor(text);
        _ = match index {
            Some((index, 1)) => write!(text, " + {}", real(index)),
            Some((index, scale)) => write!(text, " + {scale}*{}", real(index)),
            None => Ok(()),
        };
        if offset != 0 {
            _ = write!(text, " {} {}", if offset < 0 { '-' } else { '+' }, offset.unsigned_abs());
        }
        text.push(']');
    } else {
        anchor(text);
        if offset != 0 {
            text.extend((register.is_none() && offset > 0).then_some('+'));
            text.push_str(itoa::Buffer::new().format(offset));
        }
        text.extend(["(%", register.unwrap_or("rip")]);
        if let Some((index, scale)) = index {
            _ = write!(text, ",%{},{scale}", real(index));
        }
        text.push(')');
    }
}
