//! Instructions that are rare, or work on values of many cells.

use ir_syntax::ir::{Align, AtomicOp, BinaryOp, Flags, Inst, IntPredicate, Op, Type};
use ir_syntax::meaning::{Extreme, Intrinsic, Order, Sign};
use smallvec::{SmallVec, smallvec};

use super::cell::{Cell, Cells, ones};
use super::code::{Code, General};
use super::compute::{Computation, Value};
use super::machine::Machine;
use super::object::{Kind, State};
use super::shape::Shape;
use super::stop::{Flow, unmodelled};
use crate::semantics::operations::Operation;

impl<'m> Machine<'m> {
    pub(super) fn general(&mut self, code: &Code<'m>, inst: Inst, General { result, operands }: &General) -> Flow {
        let (function, types) = (&**code.function.value, self.module().types());
        let copies: SmallVec<[Cells; 3]> =
            operands.iter().map(|it| Cells::from_slice(&self.locals()[it.cells()])).collect();
        let values: SmallVec<[Value<'_>; 3]> =
            operands.iter().zip(&copies).map(|(it, cells)| Value { shape: &it.shape, cells }).collect();
        let align = |given: Option<Align>, natural: u64| given.map_or(natural, |align| align.bytes());
        let cells: Cells = match (function.op(inst), &values[..]) {
            (Op::Alloca { ty, align: given }, count) => {
                let count = count.first().map_or(Ok(1), |count| count.cells[0].demand("the number of elements"))?;
                let size = types.size(ty).ok_or_else(|| unmodelled("a slot of no fixed size"))?.saturating_mul(count);
                let slot = self.memory.allocate(
                    Kind::Stack,
                    size,
                    align(given, types.align(ty).map_or(1, |it| it.bytes())),
                )?;
                if code.dormant.contains(&inst) {
                    self.memory.object_mut(slot).into_iter().for_each(|object| object.state = State::Dormant);
                }
                smallvec![slot]
            }
            // An empty struct or array is no access, wherever it is.
            (Op::Load(_), _) if result.shape.size == 0 => Cells::new(),
            (Op::Store(_), [value, _]) if value.shape.size == 0 => Cells::new(),
            (Op::Load(access), [pointer]) => {
                self.memory.load(pointer.cells[0], &result.shape, align(access.align, result.shape.align))?.into()
            }
            (Op::Store(access), [value, pointer]) => {
                self.memory.store(
                    pointer.cells[0],
                    value.shape,
                    align(access.align, value.shape.align),
                    value.cells,
                )?;
                Cells::new()
            }
            (Op::Fence(_) | Op::LandingPad, _) => Cells::new(),
            (Op::AtomicRmw(op, access), &[pointer, value]) => {
                let align = align(access.align, value.shape.size.next_power_of_two());
                let old = self.memory.load(pointer.cells[0], value.shape, align)?;
                let new = self.updated(op, Value { cells: &old, ..value }, value)?;
                self.memory.store(pointer.cells[0], value.shape, align, &new)?;
                old.into()
            }
            (Op::CmpXchg { access, .. }, &[pointer, expected, new]) => {
                let align = align(access.align, new.shape.size.next_power_of_two());
                let mut old = self.memory.load(pointer.cells[0], new.shape, align)?;
                let is_equal = self.compare(IntPredicate::Eq, Value { cells: &old, ..new }, expected)?;
                let stored = if is_equal.demand("what this compares")? != 0 { new.cells } else { &old };
                self.memory.store(pointer.cells[0], new.shape, align, stored)?;
                old.push(is_equal);
                old.into()
            }
            (Op::VaArg, [list]) => self.next_argument(list.cells[0], &result.shape)?.into(),
            (Op::Resume, [exception]) => return self.unwind(exception.cells.first().copied().unwrap_or_default()),
            (Op::Switch, [value, _, cases @ ..]) => {
                value.cells.iter().try_for_each(|cell| cell.demand("the value that chooses the target").map(drop))?;
                let is_chosen = |case: &Value<'_>| case.cells.iter().zip(value.cells).all(|(a, b)| a.value == b.value);
                let index = cases.iter().step_by(2).position(is_chosen).map_or(1, |case| 3 + 2 * case);
                let target = function.operand(inst, index).block().expect("a target is a block");
                self.fuel -= 1;
                self.frame().position = code.edges[&(function.block_of(inst), target)];
                return Ok(());
            }
            (op @ (Op::CatchSwitch { .. } | Op::CatchRet | Op::CleanupRet | Op::CatchPad | Op::CleanupPad), _) => {
                return Err(unmodelled(format_args!("`{}`", op.name())));
            }
            (op, _) => Computation { types, memory: &self.memory, flags: function.flags(inst), result: &result.shape }
                .run(Operation::Instruction(op), &values)?,
        };
        self.finish(result, &cells)
    }

    pub(super) fn compute(&mut self, operation: Operation, result: &Shape, operands: &[Value<'_>]) -> Flow<Cells> {
        let types = self.module().types();
        Computation { types, memory: &self.memory, flags: Flags::empty(), result }.run(operation, operands)
    }

    fn compare(&mut self, test: IntPredicate, left: Value<'_>, right: Value<'_>) -> Flow<Cell> {
        let module = self.frame().code.module;
        let bit = self.linked.shape(module, Type::I1)?;
        Ok(self.compute(Operation::Instruction(Op::ICmp(test)), &bit, &[left, right])?[0])
    }

    /// A sum or a difference, unless a comparison chooses another value.
    fn wrapped(&mut self, op: AtomicOp, old: Value<'_>, value: Value<'_>) -> Flow<Cells> {
        let number = |number: u64| -> Cells {
            let words = old.shape.scalars.iter().flat_map(|scalar| 0..scalar.cells());
            words.map(|word| Cell::number(if word == 0 { number } else { 0 })).collect()
        };
        let (zero, one) = (number(0), number(1));
        let (zero, one) = (Value { cells: &zero, ..old }, Value { cells: &one, ..old });
        let (step, amount, other) = match op {
            AtomicOp::UIncWrap => (BinaryOp::Add, one, zero),
            AtomicOp::UDecWrap => (BinaryOp::Sub, one, value),
            _ => (BinaryOp::Sub, value, old),
        };
        if old.shape.scalars.len() != 1 {
            return Err(unmodelled(format_args!("`atomicrmw {op}` on a vector")));
        }
        let new = self.compute(Operation::Instruction(Op::Binary(step)), old.shape, &[old, amount])?;
        let stepped = Value { cells: &new, ..old };
        let takes_step = match op {
            AtomicOp::UIncWrap => self.compare(IntPredicate::Ult, old, value)?,
            // One less than zero is the greatest number, so this covers both ends.
            AtomicOp::UDecWrap => self.compare(IntPredicate::Ult, stepped, value)?,
            _ => self.compare(IntPredicate::Uge, old, value)?,
        };
        let module = self.frame().code.module;
        let bit = self.linked.shape(module, Type::I1)?;
        let condition = Value { shape: &bit, cells: &[takes_step] };
        self.compute(Operation::Instruction(Op::Select), old.shape, &[condition, stepped, other])
    }

    /// What an `atomicrmw` stores.
    fn updated(&mut self, op: AtomicOp, old: Value<'_>, value: Value<'_>) -> Flow<Cells> {
        use AtomicOp::*;
        let binary = |op| Operation::Instruction(Op::Binary(op));
        let extreme = |which: fn(Order) -> Extreme, order| Operation::Intrinsic(Intrinsic::Extreme(which(order)));
        let (signed, unsigned) = (Order::Integer(Sign::Signed), Order::Integer(Sign::Unsigned));
        let operation = match op {
            Xchg => return Ok(value.cells.into()),
            Add => binary(BinaryOp::Add),
            Sub => binary(BinaryOp::Sub),
            And | Nand => binary(BinaryOp::And),
            Or => binary(BinaryOp::Or),
            Xor => binary(BinaryOp::Xor),
            FAdd => binary(BinaryOp::FAdd),
            FSub => binary(BinaryOp::FSub),
            Max => extreme(Extreme::Max, signed),
            Min => extreme(Extreme::Min, signed),
            UMax => extreme(Extreme::Max, unsigned),
            UMin => extreme(Extreme::Min, unsigned),
            FMax => extreme(Extreme::Max, Order::QuietNanLoses),
            FMin => extreme(Extreme::Min, Order::QuietNanLoses),
            FMaximum => extreme(Extreme::Max, Order::NanWins),
            FMinimum => extreme(Extreme::Min, Order::NanWins),
            FMaximumNum => extreme(Extreme::Max, Order::NanLoses),
            FMinimumNum => extreme(Extreme::Min, Order::NanLoses),
            USubSat => Operation::Intrinsic(Intrinsic::Saturating(Sign::Unsigned, BinaryOp::Sub)),
            UIncWrap | UDecWrap | USubCond => return self.wrapped(op, old, value),
            _ => return Err(unmodelled(format_args!("`atomicrmw {op}`"))),
        };
        let new = self.compute(operation, old.shape, &[old, value])?;
        if op != Nand {
            return Ok(new);
        }
        let ones: Cells = old.shape.scalars.iter().flat_map(|it| it.words()).map(|it| Cell::number(ones(it))).collect();
        self.compute(binary(BinaryOp::Xor), old.shape, &[Value { cells: &new, ..old }, Value { cells: &ones, ..old }])
    }
}
