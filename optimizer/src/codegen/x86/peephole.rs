//! Shortens arranged code, a line or two neighbours at a time. These are the choices that depend on which registers
//! the allocator gave, or on whether the flags are in use. Jumps are left as the emit plan has them.
//!
//! It walks backwards, and so always knows whether a later line reads the flags. No block starts with them in use.

use super::opcodes::Opcode::{self, *};
use super::opcodes::{Flags, Form, Mnemonic, Variant};
use super::registers::{Cc, RSP};
use crate::codegen::arrange::compares::FlagEffect;
use crate::codegen::arrange::{Kind, Statement};
use crate::codegen::machine::Arg::{Immediate, Memory, Real};
use crate::codegen::machine::{Action, Address, Arg, Base, Register};
use crate::codegen::registers::Size;
use crate::codegen::registers::Size::{Long, Quad};

type Line = crate::codegen::machine::Line<Mnemonic>;

/// What the code after some point reads of the flags.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum FlagUse {
    None,
    /// Only whether the result was zero or negative.
    Result,
    Any,
}

impl FlagUse {
    fn before(self, line: &Line) -> Self {
        let Action::Do(Mnemonic(opcode, variant)) = line.action else { return self };
        match (opcode.row().flags, variant) {
            (Flags::Uses, Variant::Test(Cc::Equal | Cc::NotEqual | Cc::Sign | Cc::NoSign)) => self.max(Self::Result),
            (Flags::Uses, _) => Self::Any,
            (Flags::Keeps | Flags::Spoils, _) => self,
            (Flags::Sets | Flags::Scores | Flags::Tests, _) => Self::None,
        }
    }
}

fn plain(line: &Line) -> Option<(Opcode, &[Arg])> {
    if let Action::Do(Mnemonic(opcode, Variant::Plain)) = line.action { Some((opcode, &line.args)) } else { None }
}

pub(crate) fn flag_effect(&Mnemonic(opcode, _): &Mnemonic, args: &[Arg]) -> FlagEffect {
    let first = args.first().and_then(|arg| if let Real(register, _) = *arg { Some(register) } else { None });
    match opcode {
        Cmp | Test | Ucomi => FlagEffect::Compares,
        Jmp | Ret | Ud2 => FlagEffect::Leaves,
        J | Set | Cmov => FlagEffect::Keeps(first.into_iter().collect()),
        _ if opcode.row().flags == Flags::Keeps && opcode.row().form != Form::Other => {
            FlagEffect::Keeps(first.into_iter().collect())
        }
        _ => FlagEffect::Loses,
    }
}

pub(crate) fn improve(statements: &mut Vec<Statement<Mnemonic>>) {
    let (mut flags, mut is_merged) = (FlagUse::None, vec![false; statements.len()]);
    for place in (0..statements.len()).rev() {
        let (earlier, rest) = statements.split_at_mut(place);
        match &mut rest[0].kind {
            Kind::Line(line) => {
                if let Some(shorter) = shorten(line, flags) {
                    *line = shorter;
                }
                if let Some(Statement { kind: Kind::Line(first), .. }) = earlier.last_mut()
                    && let Some(both) = merge(first, line, flags)
                {
                    (*first, is_merged[place]) = (both, true);
                    continue;
                }
                flags = flags.before(line);
            }
            Kind::Block(_) => flags = FlagUse::None,
            _ => {}
        }
    }
    let mut is_merged = is_merged.into_iter();
    statements.retain(|_| is_merged.next() == Some(false));
}

fn shorten(line: &Line, flags: FlagUse) -> Option<Line> {
    match plain(line)? {
        (Cmp, &[register @ Real(..), Immediate(0)]) => Some(Line::new(Test, &[register; 2])),
        _ if flags != FlagUse::None => None,
        (Mov, &[register @ Real(_, Long | Quad), Immediate(0)]) => Some(Line::new(Xor, &[register.sized(Long); 2])),
        (
            Lea,
            &[
                target @ Real(to, size),
                Memory(Address { base: Base::Register(Register::Real(base)), index, offset }, _),
            ],
        ) => {
            let addend = match (index, offset) {
                (None, 0) => return Some(Line::new(Mov, &[target, Real(base, size)])),
                (None, _) if to == base => Immediate(offset.into()),
                (Some((Register::Real(index), 1)), 0) if to == base => Real(index, size),
                (Some((Register::Real(index), 1)), 0) if to == index => Real(base, size),
                _ => return None,
            };
            Some(Line::new(Add, &[target, addend]))
        }
        _ => None,
    }
}

/// One line that does the work of two. `flags` is their use after the second.
fn merge(first: &Line, second: &Line, flags: FlagUse) -> Option<Line> {
    let (second, &[left, right]) = plain(second)? else { return None };
    // Arithmetic has tested its result already.
    if (second, right) == (Test, left) || (second, right) == (Cmp, Immediate(0)) {
        let first = if plain(first)?.0 == Lea { shorten(first, FlagUse::None)? } else { first.clone() };
        let (opcode, args) = plain(&first)?;
        let shifts = matches!((opcode, args), (Shl | Shr | Sar, [_, Immediate(1..)]));
        let tells = opcode.row().flags == Flags::Tests
            || (opcode.row().flags == Flags::Scores || shifts) && flags <= FlagUse::Result;
        return (tells && args[0] == left).then_some(first);
    }
    // A copy that only makes room for a sum.
    let (Mov, &[Real(copy, Quad), Real(original, _)]) = plain(first)? else { return None };
    let (start, real) =
        (Address::at(original, 0), |register| Register::Real(if register == copy { original } else { register }));
    let sum = match (second, right) {
        _ if flags != FlagUse::None || !matches!(left, Real(to, Long | Quad) if to == copy) => return None,
        // It cannot be an index.
        _ if original == RSP || matches!(right, Real(RSP, _)) => return None,
        (Add, Real(other, _)) => Address { index: Some((real(other), 1)), ..start },
        (Add, Immediate(addend)) => Address { offset: addend as i32, ..start },
        (Shl, Immediate(1)) => Address { index: Some((real(copy), 1)), ..start },
        (And, Immediate(0xFF)) => {
            return Some(Line::new(Movzx, &[left.sized(Long), Real(original, Size::Byte)]));
        }
        _ => return None,
    };
    Some(Line::new(Lea, &[left, Memory(sum, None)]))
}
