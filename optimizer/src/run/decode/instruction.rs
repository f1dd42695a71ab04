//! Chooses the action for each instruction but a call.

use ir_syntax::ir::{Access, AttributeKind, Block, CastOp, Flags, Op, Type, Value};

use super::lodgers::is_copy;
use super::slots::Slot;
use super::{Decoder, index_of};
use crate::run::addresses::strides;
use crate::run::cell::{Cell, Mark, Origin};
use crate::run::code::{Action, General, Operand, Register, ScalarStep, Switch};
use crate::run::stop::{Flow, Undefined};
use crate::semantics::operations::Operation;
use crate::semantics::promises::Promise;

impl Decoder<'_, '_> {
    pub(super) fn instruction(&mut self) -> Flow {
        let (function, inst) = (self.function, self.inst);
        let (op, values) = (function.op(inst), function.operands(inst));
        if function.call_info(inst).is_some() {
            return self.call();
        }
        let result = self.operand(inst.into())?;
        let word = |operand: &Operand| operand.shape.word().map(|width| width as u8);
        let mut are_words = true;
        for &value in values.iter().chain(&[Value::Inst(inst)]) {
            let shape = self.linked.shape(self.code.module, function.ty(value))?;
            are_words &= shape.cells == 0 && shape.size == 0 || shape.word().is_some();
        }
        // Each constant in a register costs time in each call, and most of theirs need none.
        let read = if are_words && matches!(op, Op::Switch | Op::GetElementPtr(_)) { &values[..1] } else { values };
        let operands = read.iter().map(|&value| self.operand(value)).collect::<Flow<Vec<_>>>()?;
        let (flags, to) = (function.flags(inst), result.first);
        let action = match (op, &operands[..]) {
            (Op::Br, [_]) => Action::Jump(self.edge(values[0])),
            (Op::Br, [condition, ..]) => {
                Action::Branch { condition: condition.first, yes: self.edge(values[1]), no: self.edge(values[2]) }
            }
            (Op::Ret, _) => self.leave(operands.first())?,
            (Op::Unreachable, _) => return Err(Undefined::Unreachable.stop("the program has reached `unreachable`")),
            (Op::Alloca { .. }, _) if let Some(slot) = self.slots.get(&inst) => match slot.may_be_blank {
                true => self.new_slot(&result)?,
                false => return Ok(()),
            },
            _ if !are_words => self.general(result.clone(), operands),
            (Op::Switch, [value, ..]) => self.switch(value.first),
            (Op::IndirectBr, [address, ..]) => self.indirect_branch(address.first)?,
            (Op::Binary(op), [left, right]) if let Some(width) = word(left).filter(|_| !op.is_float()) => {
                Action::Binary { op, flags, width, to, left: left.first, right: right.first }
            }
            (Op::ICmp(test), [left, right]) if let Some(width) = word(left) => {
                Action::Compare { test, flags, width, to, left: left.first, right: right.first }
            }
            (Op::Cast(CastOp::Bitcast), [source]) => Action::Copy { to, from: source.first },
            (_, [source]) if is_copy(function, inst) => Action::Copy { to, from: source.first },
            (Op::Cast(CastOp::PtrToInt | CastOp::IntToPtr), [source])
                if let Some((old, new)) = word(source).zip(word(&result)) =>
            {
                let op = if new < old { CastOp::Trunc } else { CastOp::ZExt };
                Action::Resize { op, flags: Flags::empty(), old, new, to, from: source.first }
            }
            (Op::Cast(op @ (CastOp::Trunc | CastOp::ZExt | CastOp::SExt)), [source])
                if let Some((old, new)) = word(source).zip(word(&result)) =>
            {
                Action::Resize { op, flags, old, new, to, from: source.first }
            }
            (Op::GetElementPtr(ty), [base]) => self.address(ty, to, base)?,
            (Op::Load(access), [pointer]) if let Some(action) = self.load(access, &result, pointer.first) => action,
            (Op::Store(access), [value, pointer]) if let Some(action) = self.store(access, value, pointer.first) => {
                action
            }
            _ => match self.step(Operation::Instruction(op), &result, &operands) {
                Some(action) => action,
                None => self.general(result.clone(), operands),
            },
        };
        if !matches!(action, Action::Copy { to, from } if to == from) {
            self.emit(action);
        }
        self.promise(&result, Promise::of_attachments(self.module, function, inst), "the value that is loaded");
        Ok(())
    }

    fn general(&mut self, result: Operand, operands: Vec<Operand>) -> Action {
        Action::General(index_of(&mut self.code.generals, General { result, operands }))
    }

    /// `None` unless `semantics` defines it on these scalars.
    pub(super) fn step(&mut self, operation: Operation, result: &Operand, operands: &[Operand]) -> Option<Action> {
        let words = operands.iter().map(|operand| Some((operand.first, operand.shape.word()?)));
        let step = ScalarStep {
            operation,
            flags: self.function.flags(self.inst),
            types: [operands.first()?.shape.ty, result.shape.ty],
            width: result.shape.word()?,
            operands: words.collect::<Option<_>>()?,
            to: result.first,
        };
        step.is_defined().then(|| Action::Step(index_of(&mut self.code.steps, step)))
    }

    fn switch(&mut self, value: Register) -> Action {
        let (function, context, inst) = (self.function, self.module.context(), self.inst);
        let case = |(constant, block): (_, Block)| (constant, self.edge(block.into()));
        let cases = function.switch_cases(inst).map(case);
        let mut cases: Vec<_> = cases.map(|(it, edge)| (context[it].as_unsigned().unwrap_or(0) as u64, edge)).collect();
        cases.sort_unstable();
        let default = Some(self.edge(function.operand(self.inst, 1)));
        Action::Switch(index_of(&mut self.code.switches, Switch { value, cases, default }))
    }

    fn indirect_branch(&mut self, value: Register) -> Flow<Action> {
        let (function, mut cases) = (self.function, Vec::new());
        for block in function.successors(function.block_of(self.inst)) {
            let label =
                self.linked.label(self.code.module, function.name(), function.block_name(block), self.memory)?;
            cases.push((label.value, self.edge(block.into())));
        }
        cases.sort_unstable();
        Ok(Action::Switch(index_of(&mut self.code.switches, Switch { value, cases, default: None })))
    }

    fn leave(&mut self, value: Option<&Operand>) -> Flow<Action> {
        let (module, header) = (self.module, self.function.header());
        if module.has_attribute(header.attributes, AttributeKind::NoReturn) {
            return Err(Undefined::Promise.stop("this returns from a function that is `noreturn`"));
        }
        let Some(value) = value else { return Ok(Action::Return { from: 0, cells: 0 }) };
        let promise = Promise::of_attributes(module, module.attributes(self.function.signature().result_attributes));
        self.promise(value, promise, "the result");
        Ok(Action::Return { from: value.first, cells: value.shape.cells as u32 })
    }

    fn address(&mut self, ty: Type, to: Register, base: &Operand) -> Flow<Action> {
        let (function, inst) = (self.function, self.inst);
        let values = &function.operands(inst)[1..];
        let written =
            values.iter().map(|&it| (function.ty(it).int_bits().unwrap_or(64), function.unsigned_constant(it)));
        let steps = strides(self.module.types(), ty, base.shape.ty, function.flags(inst), written)?;
        let (mut last, mut base) = (None, base.first);
        for ((stride, is_field), &value) in steps.into_iter().zip(values) {
            if function.unsigned_constant(value) != Some(0) {
                let index = if is_field { self.preset(Cell::number(1))? } else { self.operand(value)?.first };
                last.replace(Action::Offset { stride, to, base, index }).into_iter().for_each(|it| self.emit(it));
                base = to;
            }
        }
        Ok(last.unwrap_or(Action::Copy { to, from: base }))
    }

    fn new_slot(&mut self, slot: &Operand) -> Flow<Action> {
        let mark = Mark::new(Origin::NewSlot, self.memory.site);
        let blank = self.preset(Cell::uninitialized(slot.shape.scalars[0].width, mark))?;
        self.blanks.insert(self.inst, blank);
        let from = if self.code.dormant.contains(&self.inst) { self.preset(Cell::DEAD)? } else { blank };
        Ok(Action::Copy { to: slot.first, from })
    }

    fn slot(&self, operand: usize) -> Option<&Slot> {
        self.slots.get(&self.function.operand(self.inst, operand).inst()?)
    }

    /// The length and alignment of an access that can be quick.
    fn extent(&self, access: Access, value: &Operand) -> Option<(u8, u32)> {
        let align = access.align.map_or(value.shape.align, |align| align.bytes()).try_into().ok()?;
        value.shape.word().filter(|_| !self.memory.is_big_endian).map(|_| (value.shape.size as u8, align))
    }

    fn load(&mut self, access: Access, result: &Operand, pointer: Register) -> Option<Action> {
        let to = result.first;
        if let Some(slot) = self.slot(0) {
            return Some(if slot.may_be_dead {
                Action::LoadSlot { to, slot: pointer }
            } else {
                Action::Copy { to, from: pointer }
            });
        }
        let ((len, align), new) = (self.extent(access, result)?, result.shape.word()? as u8);
        let load = Action::Load { len, align, to, pointer };
        if new == len * 8 {
            return Some(load);
        }
        self.emit(load);
        Some(Action::Resize { op: CastOp::Trunc, flags: Flags::empty(), old: len * 8, new, to, from: to })
    }

    fn store(&self, access: Access, value: &Operand, pointer: Register) -> Option<Action> {
        let from = value.first;
        match self.slot(1) {
            Some(slot) if slot.may_be_dead => Some(Action::StoreSlot { from, slot: pointer }),
            Some(_) => Some(Action::Copy { to: pointer, from }),
            None => self.extent(access, value).map(|(len, align)| Action::Store { len, align, from, pointer }),
        }
    }
}
