//! Inline assembly: what each constraint allows, and how an operand is written.

use super::abi::RULES;
use super::immediates::{self, is_arithmetic, is_logical};
use super::registers::{self, Cc, LOW_VECTORS, X0};
use crate::codegen::legalize::assembly::{Dialect, Filled, braced};
use crate::codegen::output::Syntax;
use crate::codegen::registers::{Class, Reg, RegSet, Size};

/// Clobbers that name nothing in which we keep a value. Front ends add x86's three to any target.
const HARMLESS_CLOBBERS: [&str; 11] =
    ["memory", "cc", "nzcv", "sp", "xzr", "fpcr", "fpsr", "ffr", "p", "flags", "dirflag"];

/// LLVM's name for each version and extension, and the assembler's.
#[rustfmt::skip]
const VERSIONS: [(&str, &str); 6] =
    [("v9a", "9"), ("v8.7a", "8.7"), ("v8.6a", "8.6"), ("v8.5a", "8.5"), ("v8.4a", "8.4"), ("v8.3a", "8.3")];
#[rustfmt::skip]
const EXTENSIONS: [(&str, &str); 14] = [
    ("fullfp16", "fp16"), ("fp16fml", "fp16fml"), ("rcpc", "rcpc"), ("rand", "rng"), ("mte", "memtag"), ("sve", "sve"),
    ("sve2", "sve2"), ("sha3", "sha3"), ("sm4", "sm4"), ("i8mm", "i8mm"), ("bf16", "bf16"), ("sb", "sb"), ("ssbs", "ssbs"),
    ("pauth", "pauth"),
];

/// The directive that lets the assembler take what a function's `target-features` allow.
pub(super) fn architecture(features: &[u8]) -> String {
    let has = |row: &&(&str, &str)| {
        features.split(|&byte| byte == b',').any(|it| it.strip_prefix(b"+") == Some(row.0.as_bytes()))
    };
    let extensions: String = EXTENSIONS.iter().filter(has).flat_map(|row| ["+", row.1]).collect();
    format!("\t.arch armv{}-a+crc+crypto+dotprod{extensions}\n", VERSIONS.iter().find(has).map_or("8.2", |row| row.1))
}

pub(super) struct Constraints;

/// Whether one `mov` makes a number.
fn is_movable(number: i64) -> bool {
    let mut lines = 0;
    immediates::number(&mut |_| lines += 1, X0, number);
    lines == 1
}

impl Dialect for Constraints {
    fn named(&self, codes: &str) -> Option<Reg> {
        // The scratch register may be used to reach an operand's stack slot.
        registers::named(braced(codes)?).filter(|&register| register != registers::SCRATCH && register != registers::FP)
    }

    fn clobbered(&self, name: &str) -> Option<RegSet> {
        let (register, stem) = (registers::named(name), name.trim_end_matches(|letter: char| letter.is_ascii_digit()));
        (register.is_some() || HARMLESS_CLOBBERS.contains(&stem)).then(|| RegSet::from_iter(register))
    }

    fn allowed(&self, letters: &str, class: Class) -> &'static [Reg] {
        match class {
            Class::Int if letters.contains(['r', 'g', 'X', 'p']) => RULES.ints,
            Class::Float if letters.contains(['w', 'X']) => RULES.floats,
            Class::Float if letters.contains('x') => &LOW_VECTORS,
            Class::Float if letters.contains('y') => &LOW_VECTORS[..8],
            _ => &[],
        }
    }

    fn allows_memory(&self, letters: &str) -> bool {
        letters.contains(['m', 'o', 'Q', 'g', 'X'])
    }

    fn allows_symbol(&self, letters: &str) -> bool {
        letters.contains(['i', 's', 'S', 'X'])
    }

    fn immediate(&self, letter: char, signed: i64, unsigned: i64, has_register: bool) -> Option<i64> {
        let is_long = u32::try_from(unsigned).is_ok();
        match letter {
            'I' => is_arithmetic(unsigned as u64).then_some(unsigned),
            'J' => is_arithmetic(signed.wrapping_neg() as u64).then_some(signed),
            'K' => (is_long && is_logical(unsigned, Size::Long)).then_some(unsigned),
            'L' => is_logical(unsigned, Size::Quad).then_some(unsigned),
            'M' => (is_long && is_movable(unsigned)).then_some(unsigned),
            'N' => is_movable(unsigned).then_some(unsigned),
            'Z' | 'z' if !has_register => (signed == 0).then_some(0),
            'i' | 'n' | 'X' if !has_register => Some(signed),
            _ => None,
        }
    }

    fn read_flag(&self, name: &str, register: Reg, _: Syntax) -> Option<String> {
        Some(format!("\ncset {}, {}", registers::name(register, Size::Long), Cc::named(name)?.name()))
    }

    fn spell(&self, operand: &Filled, modifier: &str, _: Syntax) -> Option<String> {
        let float_size = ["b", "h", "s", "d", "q"].iter().position(|known| *known == modifier);
        let float_size = float_size.map(|index| [Size::Byte, Size::Word, Size::Long, Size::Quad, Size::Vector][index]);
        Some(match (operand, modifier) {
            (&Filled::Register(register, _), "a") | (&Filled::Memory(register), "" | "a") => {
                format!("[{}]", registers::name(register, Size::Quad))
            }
            (&Filled::Register(register, _), _) => match (register.class(), modifier) {
                (Class::Int, "" | "x") => registers::name(register, Size::Quad),
                (Class::Int, "w") => registers::name(register, Size::Long),
                (Class::Int, _) => return None,
                (Class::Float, "") => registers::vector_name(register),
                (Class::Float, _) => registers::name(register, float_size?),
            }
            .to_owned(),
            (Filled::Immediate(value), "w" | "x") if value == "0" => format!("{modifier}zr"),
            (Filled::Immediate(value), "" | "w" | "x") => value.clone(),
            _ => return None,
        })
    }
}
