//! The registers, their names, and the condition codes.

use ir_syntax::ir::IntPredicate;

use crate::codegen::machine::{self, Test};
use crate::codegen::registers::{Class, Reg, Size};

pub(crate) const RAX: Reg = Reg::int(0);
pub(crate) const RCX: Reg = Reg::int(1);
pub(crate) const RDX: Reg = Reg::int(2);
pub(crate) const RBX: Reg = Reg::int(3);
pub(crate) const RSP: Reg = Reg::int(4);
pub(crate) const RBP: Reg = Reg::int(5);
pub(crate) const RSI: Reg = Reg::int(6);
pub(crate) const RDI: Reg = Reg::int(7);
pub(crate) const R8: Reg = Reg::int(8);
pub(crate) const R9: Reg = Reg::int(9);
pub(crate) const R10: Reg = Reg::int(10);
pub(crate) const R11: Reg = Reg::int(11);
pub(crate) const R12: Reg = Reg::int(12);
pub(crate) const R13: Reg = Reg::int(13);
pub(crate) const R14: Reg = Reg::int(14);
pub(crate) const R15: Reg = Reg::int(15);

pub(crate) const GENERAL: [Reg; 15] = [RAX, RCX, RDX, RSI, RDI, R8, R9, R10, R11, RBX, R14, R15, R12, R13, RBP];

pub(crate) static XMM: [Reg; 16] = {
    let (mut all, mut number) = ([RAX; 16], 0);
    while number < all.len() {
        all[number] = Reg::float(number as u8);
        number += 1;
    }
    all
};

#[rustfmt::skip]
const GENERAL_NAMES: [[&str; 4]; 16] = [
    ["al", "ax", "eax", "rax"], ["cl", "cx", "ecx", "rcx"], ["dl", "dx", "edx", "rdx"], ["bl", "bx", "ebx", "rbx"],
    ["spl", "sp", "esp", "rsp"], ["bpl", "bp", "ebp", "rbp"], ["sil", "si", "esi", "rsi"], ["dil", "di", "edi", "rdi"],
    ["r8b", "r8w", "r8d", "r8"], ["r9b", "r9w", "r9d", "r9"], ["r10b", "r10w", "r10d", "r10"],
    ["r11b", "r11w", "r11d", "r11"], ["r12b", "r12w", "r12d", "r12"], ["r13b", "r13w", "r13d", "r13"],
    ["r14b", "r14w", "r14d", "r14"], ["r15b", "r15w", "r15d", "r15"],
];

#[rustfmt::skip]
const VECTOR_NAMES: [[&str; 2]; 16] = [
    ["xmm0", "ymm0"], ["xmm1", "ymm1"], ["xmm2", "ymm2"], ["xmm3", "ymm3"], ["xmm4", "ymm4"], ["xmm5", "ymm5"],
    ["xmm6", "ymm6"], ["xmm7", "ymm7"], ["xmm8", "ymm8"], ["xmm9", "ymm9"], ["xmm10", "ymm10"], ["xmm11", "ymm11"],
    ["xmm12", "ymm12"], ["xmm13", "ymm13"], ["xmm14", "ymm14"], ["xmm15", "ymm15"],
];

/// The second bytes of the first four registers.
pub(crate) const HIGH_BYTES: [&str; 4] = ["ah", "ch", "dh", "bh"];

pub(crate) fn name(register: Reg, size: Size) -> &'static str {
    match register.class() {
        Class::Int => GENERAL_NAMES[register.number()][size.min(Size::Quad) as usize],
        Class::Float => VECTOR_NAMES[register.number()][usize::from(size == Size::Wide)],
    }
}

/// The register that any of its names stands for.
pub(crate) fn named(text: &str) -> Option<Reg> {
    let text = text.to_ascii_lowercase().replace("zmm", "ymm");
    let general = GENERAL_NAMES
        .iter()
        .position(|names| names.contains(&&text[..]))
        .or(HIGH_BYTES.iter().position(|name| *name == text));
    let vector = VECTOR_NAMES.iter().position(|names| names.contains(&&text[..]));
    general.map(|number| Reg::int(number as u8)).or(vector.map(|number| XMM[number]))
}

/// A test of the flags. Each stands next to its opposite.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Cc {
    Overflow,
    NoOverflow,
    Below,
    AboveOrEqual,
    Equal,
    NotEqual,
    BelowOrEqual,
    Above,
    Sign,
    NoSign,
    Parity,
    NoParity,
    Less,
    GreaterOrEqual,
    LessOrEqual,
    Greater,
}

#[rustfmt::skip]
const TESTS: [(Cc, &str, &str); 16] = [
    (Cc::Overflow, "o", "a signed result overflowed"),
    (Cc::NoOverflow, "no", "a signed result did not overflow"),
    (Cc::Below, "b", "the first was below the second (unsigned), or there was a carry"),
    (Cc::AboveOrEqual, "ae", "the first was above or equal to the second (unsigned), or there was no carry"),
    (Cc::Equal, "e", "the two were equal, or the result was zero"),
    (Cc::NotEqual, "ne", "the two differed, or the result was not zero"),
    (Cc::BelowOrEqual, "be", "the first was below or equal to the second (unsigned)"),
    (Cc::Above, "a", "the first was above the second (unsigned)"),
    (Cc::Sign, "s", "the result was negative"),
    (Cc::NoSign, "ns", "the result was not negative"),
    (Cc::Parity, "p", "one of two floats was a NaN"),
    (Cc::NoParity, "np", "neither of two floats was a NaN"),
    (Cc::Less, "l", "the first was less than the second (signed)"),
    (Cc::GreaterOrEqual, "ge", "the first was greater than or equal to the second (signed)"),
    (Cc::LessOrEqual, "le", "the first was less than or equal to the second (signed)"),
    (Cc::Greater, "g", "the first was greater than the second (signed)"),
];

impl Cc {
    pub(crate) fn all() -> impl Iterator<Item = Self> {
        TESTS.iter().map(|row| row.0)
    }

    pub(crate) fn of(predicate: IntPredicate) -> Self {
        use Cc::*;
        [Equal, NotEqual, Below, AboveOrEqual, Above, BelowOrEqual, Less, GreaterOrEqual, Greater, LessOrEqual]
            [predicate as usize]
    }

    pub(crate) fn suffix(self) -> &'static str {
        TESTS[self as usize].1
    }

    pub(crate) fn meaning(self) -> &'static str {
        TESTS[self as usize].2
    }
}

impl Test for Cc {
    fn negated(self) -> Self {
        TESTS[self as usize ^ 1].0
    }
}

/// An unordered float compare sets ZF, PF and CF, so equality needs two tests.
pub(crate) type Condition = machine::Condition<Cc>;
