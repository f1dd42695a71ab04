//! What a term is made of, and its value given those of its operands.

use ir_syntax::ir::{BinaryOp, FloatKind};
use ir_syntax::meaning::Sign;
use smallvec::SmallVec;

use crate::semantics::domain::FloatOp;
use crate::semantics::number::Number;
use crate::semantics::soft_float::with_quiet_nan;

/// A term's operands have lower numbers than it has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(in crate::prove) struct Term(pub(super) u32);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(in crate::prove) enum Kind {
    Number(Number),
    Variable(u32),
    /// A function of which nothing is known.
    Apply(u32),
    Not,
    And,
    Xor,
    Add,
    Sub,
    Mul,
    UDiv,
    URem,
    Shl,
    LShr,
    AShr,
    Equal,
    /// Unsigned.
    Less,
    /// `[condition, yes, no]`
    Choose,
    /// The bits from this one up.
    Slice(u32),
    /// `[high, low]`
    Join,
    /// With copies of the sign.
    Extend,
    /// Each NaN that it gives is the positive quiet one.
    Float(FloatOp, FloatKind),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(in crate::prove) struct Node {
    pub(in crate::prove) kind: Kind,
    pub(in crate::prove) width: u32,
    pub(in crate::prove) operands: SmallVec<[Term; 3]>,
}

bitflags::bitflags! {
    /// The kinds of variable in a term.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub(in crate::prove) struct Traits: u8 {
        /// Each use may see another value.
        const UNDEF = 1;
        /// The source may choose it.
        const CHOICE = 1 << 1;
        /// It is an offset at which memory is compared, or rests on one.
        const PROBE = 1 << 2;
        /// Any variable or unknown function at all.
        const OPEN = 1 << 3;
        /// Either function leaves it open, though the inputs are fixed.
        const LOOSE = 1 << 4;
        /// It is loose, but each use sees the same value.
        const FROZEN = 1 << 5;
    }
}

impl Term {
    pub(in crate::prove) fn index(self) -> usize {
        self.0 as usize
    }
}

impl Kind {
    pub(in crate::prove) fn is_commutative(&self) -> bool {
        match self {
            Self::Float(FloatOp::Binary(op), _) => op.is_commutative(),
            _ => matches!(self, Self::And | Self::Xor | Self::Add | Self::Mul | Self::Equal),
        }
    }

    /// `None` for a variable and an unknown function.
    pub(in crate::prove) fn compute(&self, width: u32, operands: &[Number]) -> Option<Number> {
        let binary = |op| operands[0].compute(op, &operands[1]);
        Some(match self {
            Self::Number(number) => number.clone(),
            Self::Variable(_) | Self::Apply(_) => return None,
            Self::Not => operands[0].compute(BinaryOp::Xor, &Number::new(width, (-1).into())),
            Self::And => binary(BinaryOp::And),
            Self::Xor => binary(BinaryOp::Xor),
            Self::Add => binary(BinaryOp::Add),
            Self::Sub => binary(BinaryOp::Sub),
            Self::Mul => binary(BinaryOp::Mul),
            Self::UDiv => binary(BinaryOp::UDiv),
            Self::URem if operands[1].is_zero() => operands[0].clone(),
            Self::URem => binary(BinaryOp::URem),
            Self::Shl => binary(BinaryOp::Shl),
            Self::LShr => binary(BinaryOp::LShr),
            Self::AShr => binary(BinaryOp::AShr),
            Self::Equal => Number::new(1, (operands[0] == operands[1]).into()),
            Self::Less => Number::new(1, (operands[0].unsigned() < operands[1].unsigned()).into()),
            Self::Choose => operands[if operands[0].is_zero() { 2 } else { 1 }].clone(),
            Self::Slice(low) => Number::new(width, (operands[0].unsigned() >> low).into()),
            Self::Join => {
                Number::new(width, ((operands[0].unsigned() << operands[1].width) | operands[1].unsigned()).into())
            }
            Self::Extend => Number::new(width, operands[0].read(Sign::Signed)),
            &Self::Float(op, format) => return with_quiet_nan(op, format, operands),
        })
    }
}
