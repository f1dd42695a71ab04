//! Inline assembly: what each constraint allows, and how an operand is written.

use ir_syntax::ir::InlineAsm;

use super::abi::RULES;
use super::registers::{self, Cc, HIGH_BYTES, RAX, RBP, RBX, RCX, RDI, RDX, RSI, RSP};
use crate::codegen::error::{Result, unsupported};
use crate::codegen::legalize::Lowering;
use crate::codegen::legalize::assembly::{Operand, Place};
use crate::codegen::low::{Piece, Verbatim};
use crate::codegen::object::symbols::Relative;
use crate::codegen::output::Syntax;
use crate::codegen::registers::{Class, Reg, RegSet, Size};
use crate::codegen::scalar::Scalar;

/// The beginnings of clobbers that name nothing in which we keep a value.
const HARMLESS_CLOBBERS: [&str; 21] = [
    "memory", "cc", "flags", "eflags", "rflags", "dirflag", "df", "fpsr", "fpsw", "fpcr", "fpcw", "mxcsr", "st", "mm",
    "k", "tmm", "xmm", "ymm", "zmm", "fs", "gs",
];

/// What `$0` stands for.
#[derive(Clone)]
enum Filled {
    Register(Reg, Size),
    /// The register holds the address.
    Memory(Reg),
    /// A number or a symbol.
    Immediate(String),
    Label(usize),
}

/// Whether a constraint is braces around a name, and that name.
fn braced(codes: &str) -> Option<&str> {
    codes.strip_prefix('{')?.strip_suffix('}')
}

/// The one register that a constraint names.
fn named(codes: &str) -> Option<Reg> {
    let lettered = ["a", "b", "c", "d", "S", "D"]
        .iter()
        .position(|letter| *letter == codes)
        .map(|index| [RAX, RBX, RCX, RDX, RSI, RDI][index]);
    // Such a name gives the whole register, which will do only for a clobber.
    let is_low = |name: &&str| !HIGH_BYTES.iter().any(|high| high.eq_ignore_ascii_case(name));
    lettered
        .or_else(|| registers::named(braced(codes).filter(is_low)?))
        .or((codes == "^Yz").then_some(registers::XMM[0]))
}

/// `{@ccz}` and the like.
fn flag_output(codes: &str) -> Option<Cc> {
    let name = braced(codes)?.strip_prefix("@cc")?;
    let plain = |name: &str| {
        let name = match name {
            "z" => "e",
            "c" => "b",
            other => other,
        };
        Cc::all().find(|cc| cc.suffix() == name)
    };
    plain(name).or_else(|| plain(name.strip_prefix('n')?).map(Cc::negated))
}

/// The registers that no constraint has named or taken.
struct Pool(RegSet);

impl Pool {
    /// Of the classes that the letters allow, the scalar's own comes first.
    fn take(&mut self, codes: &str, scalar: Scalar) -> Option<Reg> {
        if let Some(register) = named(codes) {
            return Some(register).filter(|&register| register != RSP);
        }
        let letters = if codes.contains(['{', '^']) { "" } else { codes };
        let general: &[Reg] = match () {
            _ if scalar.bits() > 64 => &[],
            _ if letters.contains(['r', 'q', 'l', 'g', 'X', 'p']) => RULES.ints,
            _ if letters.contains('R') => &[RAX, RCX, RDX, RSI, RDI, RBX],
            _ if letters.contains('Q') => &[RAX, RCX, RDX, RBX],
            _ => &[],
        };
        let vector = if letters.contains(['x', 'v', 'X']) { RULES.floats } else { &[] };
        let classes = if scalar.class() == Class::Int { [general, vector] } else { [vector, general] };
        let register = classes.into_iter().flatten().copied().find(|&register| self.0.contains(register))?;
        self.0.remove(register);
        Some(register)
    }
}

fn clobbers(constraints: &str) -> Result<RegSet> {
    let mut clobbered = RegSet::EMPTY;
    for name in constraints.split(',').filter_map(|constraint| braced(constraint.strip_prefix('~')?)) {
        match registers::named(name) {
            Some(register) => clobbered.add(register),
            None if HARMLESS_CLOBBERS
                .contains(&name.trim_end_matches(|letter: char| letter.is_ascii_digit() || "()".contains(letter))) => {}
            None => return unsupported(format!("inline assembly that clobbers `{}`", name.escape_debug())),
        }
    }
    Ok(clobbered - RegSet::of(&[RSP]))
}

pub(crate) fn place_and_write(
    cx: &mut Lowering<'_>,
    assembly: InlineAsm,
    operands: &mut [Operand],
) -> Result<(Verbatim, RegSet)> {
    let clobbered = clobbers(&String::from_utf8_lossy(&cx.context[assembly.constraints]))?;
    let taken: RegSet = operands.iter().filter_map(|operand| named(&operand.codes)).chain([RBP]).collect();
    let (mut pool, mut filled, mut flags) = (Pool(RULES.all() - taken - clobbered), Vec::new(), Vec::new());
    for operand in operands {
        let own = match (&operand.place, flag_output(&operand.codes)) {
            (&Place::Successor(index), _) => Some(Filled::Label(index)),
            (_, Some(cc)) => pool
                .take("r", Scalar::Int(8))
                .inspect(|&register| flags.push((cc, register)))
                .map(|register| Filled::Register(register, Size::Byte)),
            _ => fill(cx, &mut pool, &filled, operand)?,
        };
        let Some(own) = own else {
            return unsupported(format!(
                "inline assembly with the constraint `{}` on this operand",
                operand.codes.escape_debug()
            ));
        };
        match own {
            Filled::Register(register, _) => operand.place = Place::Register(register),
            Filled::Memory(register) => operand.place = Place::Memory(register),
            _ => {}
        }
        filled.push(own);
    }
    let syntax = if assembly.intel_dialect { Syntax::Intel } else { Syntax::Att };
    let Ok(template) = str::from_utf8(&cx.context[assembly.template]) else {
        return unsupported("inline assembly that is not UTF-8");
    };
    let mut pieces = fill_template(template, &filled, syntax)?;
    if !flags.is_empty() && filled.iter().any(|own| matches!(own, Filled::Label(_))) {
        return unsupported("inline assembly that jumps and has a flag as its output");
    }
    for (cc, register) in flags {
        let [byte, long] = [Size::Byte, Size::Long].map(|size| registers::name(register, size));
        pieces.push(Piece::Text(match syntax {
            Syntax::Att => format!("\nset{} %{byte}\nmovzbl %{byte}, %{long}", cc.suffix()),
            Syntax::Intel => format!("\nset{} {byte}\nmovzx {long}, {byte}", cc.suffix()),
        }));
    }
    Ok((Verbatim { pieces, syntax }, clobbered))
}

/// Tries an immediate, then a register, then memory. An operand that is in memory already stays there if it may.
fn fill(cx: &Lowering<'_>, pool: &mut Pool, earlier: &[Filled], operand: &Operand) -> Result<Option<Filled>> {
    let codes = &operand.codes[..];
    let letters = if codes.contains(['{', '^']) { "" } else { codes };
    let allows_memory = letters.contains(['m', 'o', 'V', 'g', 'X']) && operand.term.is_some();
    if operand.is_indirect && allows_memory {
        return Ok(pool.take("r", Scalar::Int(64)).map(Filled::Memory));
    }
    let scalar = cx.shapes.scalar(operand.ty)?;
    let constant =
        operand.term.filter(|_| !operand.is_indirect).and_then(|term| Relative::of(cx.module, cx.as_constant(term)?));
    if let Some(Relative { plus, minus: None, offset }) = constant {
        let unsigned = offset & (u64::MAX >> (64 - scalar.bits())) as i64;
        // An `i1` is 1 here, not -1.
        let signed = if scalar == Scalar::Int(1) { unsigned } else { offset };
        let has_register = letters.contains(['r', 'q', 'g']);
        match plus {
            Some(anchor) if letters.contains(['i', 's', 'X']) && !has_register => {
                let symbol = anchor.symbol(cx.module)?;
                return Ok(Some(Filled::Immediate(if offset == 0 { symbol } else { format!("{symbol}{offset:+}") })));
            }
            None if let Some(number) =
                letters.chars().find_map(|letter| immediate(letter, signed, unsigned, has_register)) =>
            {
                return Ok(Some(Filled::Immediate(number.to_string())));
            }
            _ => {}
        }
    }
    let size = if scalar.bits() > 128 { Size::Wide } else { Size::holding(scalar.bits()) };
    Ok(match codes.parse::<usize>().map(|tied| earlier.get(tied)) {
        Ok(Some(&Filled::Register(register, size))) => Some(Filled::Register(register, size)),
        Ok(_) => None,
        Err(_) if let Some(register) = pool.take(codes, scalar) => Some(Filled::Register(register, size)),
        Err(_) if allows_memory => pool.take("r", Scalar::Int(64)).map(Filled::Memory),
        Err(_) => None,
    })
}

/// The number as it is written, if the letter stands for a range that has it.
fn immediate(letter: char, signed: i64, unsigned: i64, has_register: bool) -> Option<i64> {
    let up_to = |most: i64| (0..=most).contains(&unsigned).then_some(unsigned);
    match letter {
        'I' => up_to(31),
        'J' => up_to(63),
        'M' => up_to(3),
        'N' => up_to(0xFF),
        'O' => up_to(0x7F),
        'Z' => up_to(u32::MAX.into()),
        'L' => [0xFF, 0xFFFF, 0xFFFF_FFFF].contains(&unsigned).then_some(unsigned),
        'K' => i8::try_from(signed).ok().map(i64::from),
        'i' | 'n' | 'X' if !has_register => Some(signed),
        'i' | 'n' | 'X' | 'g' | 'e' => i32::try_from(signed).ok().map(i64::from),
        _ => None,
    }
}

/// `$$` is a dollar, `$( a $| b $)` has a spelling for each syntax, and `$0` or `${0:k}` is an operand.
fn fill_template(template: &str, operands: &[Filled], syntax: Syntax) -> Result<Vec<Piece>> {
    let (mut pieces, mut rest, mut variant) = (Vec::new(), template, None);
    loop {
        let is_shown = variant.is_none_or(|variant| variant == usize::from(syntax == Syntax::Intel));
        let (plain, escape) = rest.split_once('$').map_or((rest, None), |(plain, escape)| (plain, Some(escape)));
        pieces.extend(is_shown.then(|| Piece::Text(plain.to_owned())));
        let Some(escape) = escape else { return Ok(pieces) };
        let length = match escape.chars().next() {
            Some('{') => escape.find('}').map_or(escape.len(), |end| end + 1),
            Some('0'..='9') => escape.find(|letter: char| !letter.is_ascii_digit()).unwrap_or(escape.len()),
            other => other.map_or(0, char::len_utf8),
        };
        let reference;
        (reference, rest) = escape.split_at(length);
        match reference {
            "(" => variant = Some(0),
            "|" if variant.is_some() => variant = variant.map(|variant| variant + 1),
            ")" => variant = None,
            _ if !is_shown => {}
            "$" | "|" => pieces.push(Piece::Text(reference.to_owned())),
            "{:uid}" => pieces.push(Piece::Unique),
            "{:comment}" => pieces.push(Piece::Text("#".to_owned())),
            "{:private}" => pieces.push(Piece::Text(".L".to_owned())),
            _ => {
                let inner = braced(reference).unwrap_or(reference);
                let (index, modifier) = inner.split_once(':').unwrap_or((inner, ""));
                let Some(piece) =
                    index.parse().ok().and_then(|index: usize| spell(operands.get(index)?, modifier, syntax))
                else {
                    return unsupported(format!("`${}` in inline assembly", reference.escape_debug()));
                };
                pieces.push(piece);
            }
        }
    }
}

fn spell(operand: &Filled, modifier: &str, syntax: Syntax) -> Option<Piece> {
    let (is_att, sigil) = (syntax == Syntax::Att, if syntax == Syntax::Att { "%" } else { "" });
    let size = ["b", "w", "k", "q", "x", "t"].iter().position(|known| *known == modifier);
    let size = size.map(|index| [Size::Byte, Size::Word, Size::Long, Size::Quad, Size::Vector, Size::Wide][index]);
    let is_plain = modifier.is_empty() || size.is_some();
    Some(Piece::Text(match (operand, modifier) {
        (&Filled::Label(index), "" | "l") => return Some(Piece::Successor(index)),
        (&Filled::Register(register, own), _) if is_plain => {
            [sigil, registers::name(register, size.unwrap_or(own))].concat()
        }
        (&Filled::Register(register, own), "V") => registers::name(register, own).to_owned(),
        (&Filled::Register(register, _), "h") if register.class() == Class::Int => {
            [sigil, HIGH_BYTES.get(register.number())?].concat()
        }
        (&Filled::Register(register, _), "a") | (&Filled::Memory(register), _)
            if is_plain || matches!(modifier, "a" | "P") =>
        {
            let name = registers::name(register, Size::Quad);
            if is_att { format!("(%{name})") } else { format!("[{name}]") }
        }
        (Filled::Immediate(value), "c" | "P" | "p") => value.clone(),
        (Filled::Immediate(value), "n") => value.parse::<i64>().ok()?.wrapping_neg().to_string(),
        (Filled::Immediate(value), _) if is_plain => [if is_att { "$" } else { "" }, value].concat(),
        _ => return None,
    }))
}
