//! The registers, their names, and the condition codes.

use std::sync::LazyLock;

use ir_syntax::ir::IntPredicate;

use crate::codegen::machine::{self, Test};
use crate::codegen::registers::{Class, Reg, Size};

pub(crate) const X0: Reg = Reg::int(0);
/// These two are never handed out, so that any line may use them for a moment. The linker's own code does too.
pub(crate) const X16: Reg = Reg::int(16);
pub(crate) const SCRATCH: Reg = Reg::int(17);
pub(crate) const FP: Reg = Reg::int(29);
pub(crate) const LR: Reg = Reg::int(30);
pub(crate) const SP: Reg = Reg::int(31);

const fn numbered<const N: usize>(class: Class, numbers: [u8; N]) -> [Reg; N] {
    let (mut all, mut index) = ([X0; N], 0);
    while index < N {
        all[index] = if matches!(class, Class::Int) { Reg::int(numbers[index]) } else { Reg::float(numbers[index]) };
        index += 1;
    }
    all
}

/// The arguments' registers come first, and those that a callee keeps last. `x18` belongs to the system.
pub(crate) const GENERAL: [Reg; 26] = numbered(
    Class::Int,
    [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28],
);
pub(crate) const VECTORS: [Reg; 32] = numbered(
    Class::Float,
    [
        0, 1, 2, 3, 4, 5, 6, 7, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 8, 9, 10, 11, 12, 13,
        14, 15,
    ],
);
pub(crate) const LOW_VECTORS: [Reg; 16] =
    numbered(Class::Float, [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15]);

/// For each of the letters that a name may start with, all 32 names.
static NAMES: LazyLock<[[String; 32]; 8]> =
    LazyLock::new(|| b"wxbhsdqv".map(|letter| std::array::from_fn(|number| format!("{}{number}", char::from(letter)))));

/// That of a float register, or of a lane, of this size.
pub(crate) fn letter(size: Size) -> &'static str {
    ["b", "h", "s", "d", "q"][size.min(Size::Vector) as usize]
}

pub(crate) fn name(register: Reg, size: Size) -> &'static str {
    match register.class() {
        _ if register == SP => "sp",
        Class::Int => &NAMES[usize::from(size >= Size::Quad)][register.number()],
        Class::Float => &NAMES[2 + size.min(Size::Vector) as usize][register.number()],
    }
}

pub(crate) fn vector_name(register: Reg) -> &'static str {
    &NAMES[7][register.number()]
}

/// The register that any of its names stands for.
pub(crate) fn named(text: &str) -> Option<Reg> {
    let text = text.to_ascii_lowercase();
    match (&text[..], text.split_at_checked(1).and_then(|(letter, number)| Some((letter, number.parse().ok()?)))) {
        ("fp", _) => Some(FP),
        ("lr", _) => Some(LR),
        (_, Some(("w" | "x" | "r", number @ 0..31))) => Some(Reg::int(number)),
        (_, Some(("b" | "h" | "s" | "d" | "q" | "v" | "z", number @ 0..32))) => Some(Reg::float(number)),
        _ => None,
    }
}

/// A test of the flags. Each stands next to its opposite.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Cc {
    Equal,
    NotEqual,
    HigherOrSame,
    Lower,
    Minus,
    Plus,
    Overflow,
    NoOverflow,
    Higher,
    LowerOrSame,
    GreaterOrEqual,
    Less,
    Greater,
    LessOrEqual,
}

/// Each with its name, flags N, Z, C and V under which it holds, and its meaning.
#[rustfmt::skip]
const TESTS: [(Cc, &str, u8, &str); 14] = [
    (Cc::Equal, "eq", 0b0100, "the two were equal, or the result was zero"),
    (Cc::NotEqual, "ne", 0, "the two differed, or the result was not zero"),
    (Cc::HigherOrSame, "hs", 0b0010, "the first was higher than or the same as the second (unsigned), or there was a carry"),
    (Cc::Lower, "lo", 0, "the first was lower than the second (unsigned), or there was no carry"),
    (Cc::Minus, "mi", 0b1000, "the result was negative, or the first float was less than the second"),
    (Cc::Plus, "pl", 0, "the result was not negative, or the first float was not less than the second"),
    (Cc::Overflow, "vs", 0b0001, "a signed result overflowed, or one of two floats was a NaN"),
    (Cc::NoOverflow, "vc", 0, "a signed result did not overflow, or neither of two floats was a NaN"),
    (Cc::Higher, "hi", 0b0010, "the first was higher than the second (unsigned)"),
    (Cc::LowerOrSame, "ls", 0, "the first was lower than or the same as the second (unsigned)"),
    (Cc::GreaterOrEqual, "ge", 0, "the first was greater than or equal to the second (signed)"),
    (Cc::Less, "lt", 0b1000, "the first was less than the second (signed)"),
    (Cc::Greater, "gt", 0, "the first was greater than the second (signed)"),
    (Cc::LessOrEqual, "le", 0b0100, "the first was less than or equal to the second (signed)"),
];

impl Cc {
    pub(crate) fn named(name: &str) -> Option<Self> {
        let name = match name {
            "cs" => "hs",
            "cc" => "lo",
            other => other,
        };
        TESTS.iter().find(|row| row.1 == name).map(|row| row.0)
    }

    pub(crate) fn of(predicate: IntPredicate) -> Self {
        use Cc::*;
        [Equal, NotEqual, Lower, HigherOrSame, Higher, LowerOrSame, Less, GreaterOrEqual, Greater, LessOrEqual]
            [predicate as usize]
    }

    pub(crate) fn name(self) -> &'static str {
        TESTS[self as usize].1
    }

    /// Flags under which it holds.
    pub(crate) fn flags(self) -> u8 {
        TESTS[self as usize].2
    }

    pub(crate) fn meaning(self) -> &'static str {
        TESTS[self as usize].3
    }
}

impl Test for Cc {
    fn negated(self) -> Self {
        TESTS[self as usize ^ 1].0
    }
}

pub(crate) type Condition = machine::Condition<Cc>;
