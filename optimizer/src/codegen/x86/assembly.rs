//! Inline assembly: what each constraint allows, and how an operand is written.

use super::abi::RULES;
use super::registers::{self, Cc, HIGH_BYTES, RAX, RBX, RCX, RDI, RDX, RSI, RSP};
use crate::codegen::legalize::assembly::{Dialect, Filled, braced};
use crate::codegen::machine::Test;
use crate::codegen::output::Syntax;
use crate::codegen::registers::{Class, Reg, RegSet, Size};

/// The beginnings of clobbers that name nothing in which we keep a value.
const HARMLESS_CLOBBERS: [&str; 21] = [
    "memory", "cc", "flags", "eflags", "rflags", "dirflag", "df", "fpsr", "fpsw", "fpcr", "fpcw", "mxcsr", "st", "mm",
    "k", "tmm", "xmm", "ymm", "zmm", "fs", "gs",
];

pub(super) struct Constraints;

impl Dialect for Constraints {
    fn named(&self, codes: &str) -> Option<Reg> {
        let lettered = ["a", "b", "c", "d", "S", "D"].iter().position(|letter| *letter == codes);
        // Such a name gives the whole register, which will do only for a clobber.
        let is_low = |name: &&str| !HIGH_BYTES.iter().any(|high| high.eq_ignore_ascii_case(name));
        (lettered.map(|index| [RAX, RBX, RCX, RDX, RSI, RDI][index]))
            .or_else(|| registers::named(braced(codes).filter(is_low)?).filter(|&register| register != RSP))
            .or((codes == "^Yz").then_some(registers::XMM[0]))
    }

    fn clobbered(&self, name: &str) -> Option<RegSet> {
        let stem = name.trim_end_matches(|letter: char| letter.is_ascii_digit() || "()".contains(letter));
        let register = registers::named(name);
        (register.is_some() || HARMLESS_CLOBBERS.contains(&stem))
            .then(|| RegSet::from_iter(register) - RegSet::of(&[RSP]))
    }

    fn allowed(&self, letters: &str, class: Class) -> &'static [Reg] {
        match class {
            Class::Float if letters.contains(['x', 'v', 'X']) => RULES.floats,
            Class::Int if letters.contains(['r', 'q', 'l', 'g', 'X', 'p']) => RULES.ints,
            Class::Int if letters.contains('R') => &[RAX, RCX, RDX, RSI, RDI, RBX],
            Class::Int if letters.contains('Q') => &[RAX, RCX, RDX, RBX],
            _ => &[],
        }
    }

    fn allows_memory(&self, letters: &str) -> bool {
        letters.contains(['m', 'o', 'V', 'g', 'X'])
    }

    fn allows_symbol(&self, letters: &str) -> bool {
        letters.contains(['i', 's', 'X'])
    }

    fn immediate(&self, letter: char, signed: i64, unsigned: i64, has_register: bool) -> Option<i64> {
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

    fn read_flag(&self, name: &str, register: Reg, syntax: Syntax) -> Option<String> {
        let plain = |name: &str| {
            let name = match name {
                "z" => "e",
                "c" => "b",
                other => other,
            };
            Cc::all().find(|cc| cc.suffix() == name)
        };
        let suffix = plain(name).or_else(|| plain(name.strip_prefix('n')?).map(Cc::negated))?.suffix();
        let [byte, long] = [Size::Byte, Size::Long].map(|size| registers::name(register, size));
        Some(match syntax {
            Syntax::Att => format!("\nset{suffix} %{byte}\nmovzbl %{byte}, %{long}"),
            Syntax::Intel => format!("\nset{suffix} {byte}\nmovzx {long}, {byte}"),
        })
    }

    fn spell(&self, operand: &Filled, modifier: &str, syntax: Syntax) -> Option<String> {
        let (is_att, sigil) = (syntax == Syntax::Att, if syntax == Syntax::Att { "%" } else { "" });
        let size = ["b", "w", "k", "q", "x", "t"].iter().position(|known| *known == modifier);
        let size = size.map(|index| [Size::Byte, Size::Word, Size::Long, Size::Quad, Size::Vector, Size::Wide][index]);
        let is_plain = modifier.is_empty() || size.is_some();
        Some(match (operand, modifier) {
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
            (Filled::Immediate(value), "P" | "p") => value.clone(),
            (Filled::Immediate(value), _) if is_plain => [if is_att { "$" } else { "" }, value].concat(),
            _ => return None,
        })
    }
}
