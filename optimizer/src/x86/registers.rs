//! The registers, their names, and the condition codes.

use regalloc2::{PReg, PRegSet, RegClass};

pub(super) const fn general(number: usize) -> PReg {
    PReg::new(number, RegClass::Int)
}

pub(super) const fn xmm(number: usize) -> PReg {
    PReg::new(number, RegClass::Float)
}

pub(super) const RAX: PReg = general(0);
pub(super) const RCX: PReg = general(1);
pub(super) const RDX: PReg = general(2);
pub(super) const RBX: PReg = general(3);
pub(super) const RSP: PReg = general(4);
pub(super) const RBP: PReg = general(5);
pub(super) const RSI: PReg = general(6);
pub(super) const RDI: PReg = general(7);
pub(super) const R8: PReg = general(8);
pub(super) const R9: PReg = general(9);
pub(super) const R10: PReg = general(10);
pub(super) const R11: PReg = general(11);

pub(super) const CALLEE_SAVED: [PReg; 6] = [RBP, RBX, general(12), general(13), general(14), general(15)];

pub(super) fn caller_saved(class: RegClass) -> PRegSet {
    match class {
        RegClass::Int => [RAX, RCX, RDX, RSI, RDI, R8, R9, R10, R11].into_iter().collect(),
        _ => (0..16).map(xmm).collect(),
    }
}

/// The width of an operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Size {
    Byte,
    Word,
    Long,
    Quad,
    Vector,
    /// An `x86_fp80` in memory.
    Ten,
}

impl Size {
    /// The least size that holds an integer of up to 64 bits.
    pub(super) fn holding(bits: u32) -> Self {
        match bits {
            0..=8 => Self::Byte,
            9..=16 => Self::Word,
            17..=32 => Self::Long,
            _ => Self::Quad,
        }
    }

    /// The size to compute such an integer in. Writing less than 32 bits of a register is slow.
    pub(super) fn working(bits: u32) -> Self {
        Self::holding(bits).max(Self::Long)
    }

    pub(super) fn bytes(self) -> u32 {
        [1, 2, 4, 8, 16, 10][self as usize]
    }

    pub(super) fn bits(self) -> u32 {
        8 * self.bytes()
    }
}

pub(super) fn register_name(register: PReg, size: Size) -> &'static str {
    const GENERAL: [[&str; 4]; 16] = [
        ["al", "ax", "eax", "rax"],
        ["cl", "cx", "ecx", "rcx"],
        ["dl", "dx", "edx", "rdx"],
        ["bl", "bx", "ebx", "rbx"],
        ["spl", "sp", "esp", "rsp"],
        ["bpl", "bp", "ebp", "rbp"],
        ["sil", "si", "esi", "rsi"],
        ["dil", "di", "edi", "rdi"],
        ["r8b", "r8w", "r8d", "r8"],
        ["r9b", "r9w", "r9d", "r9"],
        ["r10b", "r10w", "r10d", "r10"],
        ["r11b", "r11w", "r11d", "r11"],
        ["r12b", "r12w", "r12d", "r12"],
        ["r13b", "r13w", "r13d", "r13"],
        ["r14b", "r14w", "r14d", "r14"],
        ["r15b", "r15w", "r15d", "r15"],
    ];
    const VECTOR: [&str; 16] = [
        "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9", "xmm10", "xmm11", "xmm12",
        "xmm13", "xmm14", "xmm15",
    ];
    match register.class() {
        RegClass::Int => GENERAL[register.hw_enc()][size.min(Size::Quad) as usize],
        _ => VECTOR[register.hw_enc()],
    }
}

/// A test of the flags. Each stands next to its opposite.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Cc {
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

impl Cc {
    pub(super) const ALL: [Self; 16] = {
        use Cc::*;
        [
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
        ]
    };

    pub(super) fn negated(self) -> Self {
        Self::ALL[self as usize ^ 1]
    }

    pub(super) fn suffix(self) -> &'static str {
        ["o", "no", "b", "ae", "e", "ne", "be", "a", "s", "ns", "p", "np", "l", "ge", "le", "g"][self as usize]
    }
}

/// What the flags say after a compare. An unordered float compare sets ZF, PF and CF, so equality needs two tests.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Condition {
    Is(Cc),
    Both(Cc, Cc),
    Either(Cc, Cc),
}

impl Condition {
    pub(super) fn negated(self) -> Self {
        match self {
            Self::Is(cc) => Self::Is(cc.negated()),
            Self::Both(one, other) => Self::Either(one.negated(), other.negated()),
            Self::Either(one, other) => Self::Both(one.negated(), other.negated()),
        }
    }
}
