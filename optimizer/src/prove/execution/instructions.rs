//! Which part of the executor takes each instruction that is no phi and no branch.

use ir_syntax::ir::{Flags, Inst, Op, Value};

use super::executor::Executor;
use super::operations::Typed;
use super::record::Step;
use crate::prove::limits::{Attempt, unsupported};
use crate::prove::symbolic::Scalars;
use crate::semantics::operations::Operation;
use crate::semantics::promises::Promise;

impl Executor<'_, '_> {
    pub(super) fn define(&mut self, inst: Inst, value: Scalars) {
        if self.depth == 0 {
            self.run.steps.push(Step { inst, guard: self.guard(), value: value.clone() });
        }
        if self.frame.carried.contains(&inst) {
            self.state.carried.insert(inst, value);
        } else {
            self.frame.values.insert(inst.into(), value);
        }
    }

    pub(super) fn typed_operands(&mut self, values: &[Value]) -> Attempt<Vec<Typed>> {
        values
            .iter()
            .map(|&value| Ok(Typed { ty: self.frame.function.ty(value), scalars: self.operand(value)? }))
            .collect()
    }

    pub(super) fn instruction(&mut self, inst: Inst) -> Attempt {
        let function = self.frame.function;
        let (op, ty, flags) = (function.op(inst), function.ty(inst), function.flags(inst));
        let is_plain = op.access().is_some_and(|access| access.ordering.is_none()) && !flags.contains(Flags::VOLATILE);
        let value = match (op, function.operands(inst)) {
            (Op::Debug(_), _) => return Ok(()),
            (Op::Call(_) | Op::Invoke(_), _) => self.call(inst)?,
            (Op::Alloca { ty, align }, count) => self.alloca(inst, ty, align, count.first().copied())?,
            (Op::Load(access), &[pointer]) if is_plain => {
                let place = self.place_of(inst, pointer, ty, access.align)?;
                self.load(place, ty)?
            }
            (Op::Store(access), &[value, pointer]) if is_plain => {
                let (place, scalars) =
                    (self.place_of(inst, pointer, function.ty(value), access.align)?, self.operand(value)?);
                self.store(place, function.ty(value), &scalars).map(|()| Scalars::new())?
            }
            (Op::Load(_) | Op::Store(_) | Op::Fence(_) | Op::CmpXchg { .. } | Op::AtomicRmw(..) | Op::VaArg, _) => {
                self.special_access(inst)?
            }
            (_, operands) => {
                let operands = self.typed_operands(operands)?;
                self.operate(Operation::Instruction(op), flags, ty, operands)?
                    .ok_or_else(|| unsupported(format_args!("this `{}`", op.name())))?
            }
        };
        if function.attachments(inst).iter().any(|it| &function.context()[it.kind] == b"fpmath") {
            self.claim_throughout("`!fpmath`".to_owned(), 0);
            self.doubt("the error that `!fpmath` allows");
        }
        let promise = Promise::of_attachments(self.side.module, function, inst);
        let value = self.kept(promise, ty, value)?;
        self.define(inst, value);
        Ok(())
    }
}
