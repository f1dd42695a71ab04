//! Chooses the [`Quick`] form of each action.

use ir_syntax::ir::{BinaryOp, CastOp, Flags, IntPredicate, Op};
use ir_syntax::meaning::{Intrinsic, Transfer};
use rustc_hash::FxHashMap;

use crate::run::addresses::Stride;
use crate::run::cell::signed;
use crate::run::code::{Action, Call, Code, Position, Quick, Register, Run, Target};
use crate::run::object::PointerSize;
use crate::run::quick::plain;
use crate::semantics::operations::Operation;
use crate::semantics::promises::Rule;

/// The most jumps in a row that are skipped.
const MAX_JUMPS: usize = 8;
const NO_FLAGS: Flags = Flags::empty();

/// The closure, compiled once for each choice of the constants. `None` if some value is none of its cases.
macro_rules! specialized {
    (=> $run:expr) => { Some($run as Run) };
    ($name:ident: $ty:ty = $value:expr, $cases:tt; $($rest:tt)*) => {
        specialized!(@each $name, $ty, $value, $cases, { specialized!($($rest)*) })
    };
    (@each $name:ident, $ty:ty, $value:expr, [$($case:expr),* $(,)?], $body:tt) => {
        match $value {
            $(value if value == const { $case } => { const $name: $ty = $case; $body })*
            _ => None,
        }
    };
}

struct Chooser<'a, 'm> {
    code: &'a Code<'m>,
    pointers: PointerSize,
    constants: FxHashMap<Register, u64>,
}

pub(super) fn quick_forms(code: &Code<'_>, pointers: PointerSize) -> Vec<Quick> {
    let constants = code.presets.iter().filter(|(_, cell)| cell.is_defined()).map(|(at, cell)| (*at, cell.value));
    let chooser = Chooser { code, pointers, constants: constants.collect() };
    (0..code.actions.len() as Position).map(|at| chooser.choose(at).unwrap_or(Quick::NONE)).collect()
}

impl Chooser<'_, '_> {
    /// Where work goes on from a position. A jump back is never skipped, since it takes fuel.
    fn past_jumps(&self, start: Position) -> Position {
        (0..MAX_JUMPS).fold(start, |at, _| match self.code.actions.get(at as usize) {
            Some(&Action::Jump(target)) => at.max(target),
            _ => at,
        })
    }

    fn forward(&self, at: Position, target: Position) -> Option<Position> {
        (target > at).then(|| self.past_jumps(target))
    }

    /// One that ends with the action at this position.
    fn ending_at(&self, at: Position) -> Quick {
        let next = self.past_jumps(at + 1);
        Quick { next, taken: next, ..Quick::NONE }
    }

    fn choose(&self, at: Position) -> Option<Quick> {
        let (code, quick) = (self.code, self.ending_at(at));
        Some(match code.actions[at as usize] {
            Action::Copy { to, from } | Action::LoadSlot { to, slot: from } => {
                Quick { run: Quick::copy, to, left: from, ..quick }
            }
            Action::StoreSlot { from, slot } => Quick { run: Quick::store_slot, to: slot, left: from, ..quick },
            Action::Binary { op, flags, width, to, left, right } => {
                let number = self.constants.get(&right).copied();
                let run = binary(op, flags, width.into(), number.is_some())?;
                Quick { run, to, left, right, number: number.unwrap_or(0), ..quick }
            }
            Action::Compare { test, flags, width, to, left, right } if flags.is_empty() => {
                let number = self.constants.get(&right).copied();
                let run = compare(test, width.into(), number.is_some())?;
                let [taken, next] = match code.actions[at as usize + 1] {
                    Action::Branch { condition, yes, no } if condition == to => {
                        [yes, no].map(|target| self.forward(at + 1, target).unwrap_or(at + 1))
                    }
                    _ => [quick.next; 2],
                };
                Quick { run, to, left, right, number: number.unwrap_or(0), taken, next, ..quick }
            }
            Action::Resize { op, flags, old, new, to, from } => {
                Quick { run: resize(op, flags, old.into(), new.into())?, to, left: from, ..quick }
            }
            Action::Offset { stride, to, base, index } => self.offset(at, stride, to, base, index)?,
            Action::Load { pointer, .. } | Action::Store { pointer, .. } => {
                Quick { left: pointer, ..self.access(at, pointer, false)? }
            }
            Action::Jump(target) => Quick { run: |it, _, _| Some(it.next), next: self.forward(at, target)?, ..quick },
            Action::Branch { condition, yes, no } => {
                let (taken, next) = (self.forward(at, yes)?, self.forward(at, no)?);
                Quick { run: Quick::branch, left: condition, taken, next, ..quick }
            }
            Action::Step(index) => {
                let step = &code.steps[index as usize];
                match (step.operation, &step.operands[..]) {
                    (Operation::Intrinsic(Intrinsic::Expect), &[(left, _), _]) => {
                        Quick { run: Quick::copy, to: step.to, left, ..quick }
                    }
                    (Operation::Instruction(Op::Select), &[(third, _), (left, _), (right, _)])
                        if step.flags.is_empty() =>
                    {
                        Quick { run: Quick::select, to: step.to, left, right, third, ..quick }
                    }
                    _ => return None,
                }
            }
            Action::Promise(index) => {
                let (value, promise, _) = &code.promises[index as usize];
                let run: Run = |it, registers, _| plain(registers, it.left).map(|_| it.next);
                (promise.rules.is_empty() && value.shape.cells == 1).then_some(Quick {
                    run,
                    left: value.first,
                    ..quick
                })?
            }
            Action::Call(index) => self.transfer(&code.calls[index as usize], quick)?,
            _ => return None,
        })
    }

    fn offset(&self, at: Position, stride: Stride, to: Register, base: Register, index: Register) -> Option<Quick> {
        let quick = Quick { to, left: base, right: index, ..self.ending_at(at) };
        let Some(&count) = self.constants.get(&index) else {
            let run = specialized! {
                FLAGS: Flags = stride.flags & Flags::NUW, [NO_FLAGS, Flags::NUW];
                WIDTH: u8 = stride.index_width, [32, 64];
                => |it, registers, memory| it.index(registers, memory, FLAGS, WIDTH)
            };
            return Some(Quick { run: run?, number: stride.bytes, ..quick });
        };
        let distance = signed(count, stride.index_width.into()).checked_mul(stride.bytes.try_into().ok()?)?;
        let number = distance.cast_unsigned();
        match self.access(at + 1, to, true) {
            Some(access) if distance >= 0 => Some(Quick { left: base, third: to, number, ..access }),
            _ if distance < 0 && stride.flags.contains(Flags::NUW) => None,
            _ => Some(Quick { run: Quick::offset, number, ..quick }),
        }
    }

    /// All but the address, if the action is a load or a store through this register.
    fn access(&self, at: Position, address: Register, is_field: bool) -> Option<Quick> {
        let (is_load, len, align, value) = match self.code.actions[at as usize] {
            Action::Load { len, align, to, pointer } if pointer == address => (true, len, align, to),
            Action::Store { len, align, from, pointer } if pointer == address && from != address => {
                (false, len, align, from)
            }
            _ => return None,
        };
        let run = specialized! {
            IS_LOAD: bool = is_load, [true, false];
            LEN: usize = usize::from(len), [1, 2, 4, 8];
            POINTERS: PointerSize = self.pointers, [PointerSize::FOUR, PointerSize::EIGHT];
            IS_FIELD: bool = is_field, [true, false];
            => |it, registers, memory| match IS_LOAD {
                true => it.load::<LEN>(registers, memory, POINTERS, IS_FIELD),
                false => it.store::<LEN>(registers, memory, POINTERS, IS_FIELD),
            }
        };
        Some(Quick { run: run?, to: value, right: value, align, ..self.ending_at(at) })
    }

    fn transfer(&self, call: &Call, quick: Quick) -> Option<Quick> {
        let Target::Intrinsic(Intrinsic::Transfer { kind: Transfer::Copy, .. }) = call.target else { return None };
        let [(left, _), (right, _), (len, _), ..] = call.arguments[..] else { return None };
        let mut rules = call.arguments.iter().flat_map(|(_, it)| &it.promise).flat_map(|promise| &promise.rules);
        let align = rules.try_fold(1, |most: u32, rule| match *rule {
            Rule::Align(bytes) => Some(most.max(bytes.try_into().ok()?)),
            _ => None,
        })?;
        let is_word = self.pointers == PointerSize::EIGHT && self.constants.get(&len) == Some(&8);
        is_word.then_some(Quick { run: Quick::transfer, left, right, align, ..quick })
    }
}

fn binary(op: BinaryOp, flags: Flags, width: u32, is_constant: bool) -> Option<Run> {
    use BinaryOp::*;
    specialized! {
        OPERATION: (BinaryOp, Flags) = (op, flags), [
            (Add, NO_FLAGS), (Add, Flags::NSW), (Add, Flags::NUW), (Add, Flags::NO_WRAP),
            (Sub, NO_FLAGS), (Sub, Flags::NSW), (Mul, NO_FLAGS), (Mul, Flags::NSW),
            (Shl, NO_FLAGS), (Shl, Flags::NSW), (Shl, Flags::NUW), (Shl, Flags::NO_WRAP),
            (LShr, NO_FLAGS), (AShr, NO_FLAGS), (SDiv, Flags::EXACT),
            (And, NO_FLAGS), (Or, NO_FLAGS), (Or, Flags::DISJOINT), (Xor, NO_FLAGS),
        ];
        WIDTH: u32 = width, [32, 64];
        IS_CONSTANT: bool = is_constant, [true, false];
        => |it, registers, _| it.binary(registers, OPERATION, WIDTH, IS_CONSTANT)
    }
}

fn compare(test: IntPredicate, width: u32, is_constant: bool) -> Option<Run> {
    use IntPredicate::*;
    // A register has zeros above its value, so only a signed test needs the width.
    specialized! {
        TEST: (IntPredicate, u32) = (test, if test.is_signed() { width } else { 64 }), [
            (Eq, 64), (Ne, 64), (Ult, 64), (Ule, 64), (Ugt, 64), (Uge, 64),
            (Slt, 32), (Sle, 32), (Sgt, 32), (Sge, 32), (Slt, 64), (Sle, 64), (Sgt, 64), (Sge, 64),
        ];
        IS_CONSTANT: bool = is_constant, [true, false];
        => |it, registers, _| it.compare(registers, TEST, IS_CONSTANT)
    }
}

fn resize(op: CastOp, flags: Flags, old: u32, new: u32) -> Option<Run> {
    use CastOp::*;
    let (op, old) = if op != SExt && flags.is_empty() { (Trunc, 64) } else { (op, old) };
    specialized! {
        CAST: (CastOp, Flags, u32, u32) = (op, flags, old, new), [
            (Trunc, NO_FLAGS, 64, 1), (Trunc, NO_FLAGS, 64, 8), (Trunc, NO_FLAGS, 64, 16), (Trunc, NO_FLAGS, 64, 32),
            (Trunc, NO_FLAGS, 64, 64), (ZExt, Flags::NNEG, 32, 64),
            (SExt, NO_FLAGS, 8, 32), (SExt, NO_FLAGS, 16, 32), (SExt, NO_FLAGS, 32, 64),
        ];
        => |it, registers, _| it.resize(registers, CAST)
    }
}
