//! Operations with no effect, on values of any shape.

use ir_syntax::ir::{CastOp, Flags, Op, Type, TypeTable};
use smallvec::SmallVec;

use super::addresses::strides;
use super::cell::{Cell, Cells};
use super::concrete::Concrete;
use super::memory::Memory;
use super::shape::Shape;
use super::stop::{Flow, unmodelled};
use crate::semantics::operations::{Evaluation, Operand, Operation};

#[derive(Clone, Copy)]
pub(super) struct Value<'a> {
    pub(super) shape: &'a Shape,
    pub(super) cells: &'a [Cell],
}

/// What an instruction or a constant expression with no effect needs.
#[derive(Clone, Copy)]
pub(super) struct Computation<'a> {
    pub(super) types: &'a TypeTable,
    pub(super) memory: &'a Memory,
    pub(super) flags: Flags,
    pub(super) result: &'a Shape,
}

impl Computation<'_> {
    pub(super) fn run(self, operation: Operation, operands: &[Value<'_>]) -> Flow<Cells> {
        self.attempt(operation, operands)?.ok_or_else(|| {
            let ty = operands.first().map_or(self.result.ty, |first| first.shape.ty);
            unmodelled(format_args!("this operation on `{}`", self.types.context().show_type(ty)))
        })
    }

    /// `None` if it has no definition.
    pub(super) fn attempt(self, operation: Operation, values: &[Value<'_>]) -> Flow<Option<Cells>> {
        match (operation, values) {
            (Operation::Instruction(Op::GetElementPtr(ty)), [base, indices @ ..]) => {
                return self.addresses(ty, *base, indices).map(Some);
            }
            (Operation::Instruction(Op::Cast(CastOp::Bitcast)), [source]) if source.shape.matches(self.result) => {
                return Ok(Some(source.cells.into()));
            }
            // An empty struct or array has only one value.
            (Operation::Instruction(_), _) if self.result.cells == 0 => return Ok(Some(Cells::new())),
            _ => {}
        }
        let mut domain = Concrete::new(self.memory.site);
        domain.pointer_width = self.result.scalars.first().map_or(0, |scalar| scalar.width);
        let mut operand = |value: &Value<'_>| Operand {
            ty: value.shape.ty,
            lanes: value.shape.parts().map(|(scalar, part)| domain.join(&value.cells[part], scalar.width)).collect(),
        };
        let operands: SmallVec<[_; 3]> = values.iter().map(&mut operand).collect();
        let evaluation =
            Evaluation { types: self.types, operation, flags: self.flags, ty: self.result.ty, operands: &operands };
        let lanes = evaluation.run(&mut domain);
        domain.verdict(|| values.iter().flat_map(|value| value.cells).copied().collect())?;
        Ok(lanes.map(|lanes| {
            let mut cells = Cells::new();
            lanes.into_iter().for_each(|lane| domain.split(lane, &mut cells));
            cells
        }))
    }

    fn addresses(self, ty: Type, base: Value<'_>, indices: &[Value<'_>]) -> Flow<Cells> {
        let lane = |value: Value<'_>, lane: usize| {
            value.cells[if value.shape.scalars.len() == 1 { 0 } else { lane * value.shape.scalars[0].cells() }]
        };
        let written = indices.iter().map(|index| (index.shape.scalars[0].width, Some(index.cells[0].value.into())));
        let strides = strides(self.types, ty, base.shape.scalars[0].ty, self.flags, written)?;
        let address = |at| {
            strides.iter().zip(indices).fold(lane(base, at), |address, (&(stride, is_field), &index)| {
                self.memory.step(
                    address,
                    if is_field { Cell::number(1) } else { lane(index, at) },
                    stride,
                    self.memory.site,
                )
            })
        };
        Ok((0..self.result.cells).map(address).collect())
    }
}
