//! The values of constants, in registers and in memory.

use ir_syntax::ir::{Const, ConstantKind, GlobalKind, Name};
use ir_syntax::meaning::Sign;

use super::cell::{Cell, Mark, Origin};
use super::compute::{Computation, Value};
use super::link::Linked;
use super::memory::Memory;
use super::object::Kind;
use super::stop::{Flow, refusal, unmodelled};
use crate::semantics::number::Number;
use crate::semantics::operations::Operation;

/// Through aliases, constants can nest deeper than the parser allows.
const MAX_DEPTH: u32 = 400;

impl Linked<'_> {
    pub(super) fn constant(&mut self, index: usize, constant: Const, memory: &mut Memory) -> Flow<Vec<Cell>> {
        self.nested_constant(index, constant, memory, 0)
    }

    fn nested_constant(&mut self, index: usize, constant: Const, memory: &mut Memory, depth: u32) -> Flow<Vec<Cell>> {
        if depth > MAX_DEPTH {
            return Err(refusal(format_args!("a constant is nested over {MAX_DEPTH} deep")));
        }
        let module = self.modules[index];
        let (context, written) = (module.context(), &module.context()[constant]);
        let (shape, mark) = (self.shape(index, written.ty)?, Mark::new(Origin::Written, memory.site));
        let widths = shape.scalars.iter().flat_map(|scalar| scalar.words());
        let mut part = |linked: &mut Self, index, part| linked.nested_constant(index, part, memory, depth + 1);
        Ok(match &written.kind {
            &(ConstantKind::Int(bits) | ConstantKind::Float(bits)) => {
                [bits as u64, (bits >> 64) as u64].map(Cell::number)[..shape.cells].to_vec()
            }
            ConstantKind::WideInt(number) => {
                let words = Number::new(widths.sum(), (**number).clone()).read(Sign::Unsigned).to_u64_digits().1;
                words.into_iter().chain(std::iter::repeat(0)).take(shape.cells).map(Cell::number).collect()
            }
            ConstantKind::Zero => vec![Cell::ZERO; shape.cells],
            ConstantKind::Poison => vec![Cell::poison(mark); shape.cells],
            ConstantKind::Undef => widths.map(|width| Cell::uninitialized(width, mark)).collect(),
            ConstantKind::Bytes(bytes) => context[*bytes].iter().map(|&byte| Cell::number(byte.into())).collect(),
            ConstantKind::Splat(element) => part(self, index, *element)?.repeat(shape.scalars.len()),
            ConstantKind::Aggregate(parts) => {
                parts.iter().map(|&it| part(self, index, it)).collect::<Flow<Vec<_>>>()?.concat()
            }
            &(ConstantKind::Global(name) | ConstantKind::DsoLocalEquivalent(name) | ConstantKind::NoCfi(name)) => {
                let refuse = || unmodelled(format_args!("the address of `{}`", context.show_name('@', name)));
                match self.definition(index, name).ok_or_else(refuse)? {
                    (owner, global) if let GlobalKind::Alias(target) = global.kind => part(self, owner, target)?,
                    member => vec![self.address(member).ok_or_else(refuse)?],
                }
            }
            &ConstantKind::BlockAddress { function, block } => vec![self.label(index, function, block, memory)?],
            ConstantKind::Expr(expression) => {
                let mut operands = Vec::new();
                for &operand in &expression.operands {
                    operands.push((self.shape(index, context[operand].ty)?, part(self, index, operand)?));
                }
                let operands: Vec<Value<'_>> = operands.iter().map(|(shape, cells)| Value { shape, cells }).collect();
                let computation =
                    Computation { types: module.types(), memory, flags: expression.flags, result: &shape };
                computation.run(Operation::Instruction(expression.op), &operands)?.into_vec()
            }
            _ => return Err(unmodelled(format_args!("the constant `{}`", context.show_constant(constant)))),
        })
    }

    /// The address of a block.
    pub(super) fn label(&mut self, index: usize, function: Name, block: Name, memory: &mut Memory) -> Flow<Cell> {
        if let Some(&address) = self.labels.get(&(index, function, block)) {
            return Ok(address);
        }
        let address = memory.allocate(Kind::Label, 0, 1)?;
        self.labels.insert((index, function, block), address);
        Ok(address)
    }

    /// Writes a variable's first value. Its padding is zeros, as in any object file.
    pub(super) fn initialize(&mut self, index: usize, start: Cell, whole: Const, memory: &mut Memory) -> Flow {
        let module = self.modules[index];
        let (context, types) = (module.context(), module.types());
        let size = |constant: Const| types.size(context[constant].ty).unwrap_or(0);
        memory.fill(start, size(whole), Cell::ZERO)?;
        let mut work = vec![(start, whole)];
        while let Some((address, constant)) = work.pop() {
            let (ty, mark) = (context[constant].ty, Mark::new(Origin::Written, memory.site));
            match &context[constant].kind {
                ConstantKind::Zero => {}
                ConstantKind::Undef => memory.fill(address, size(constant), Cell::uninitialized(8, mark))?,
                ConstantKind::Poison => memory.fill(address, size(constant), Cell::poison(mark))?,
                ConstantKind::Bytes(bytes) => memory.put(address, &context[*bytes])?,
                ConstantKind::Aggregate(parts) if context.vector_shape(ty).is_none() => {
                    let place = |at| address.plus(types.element_offset(ty, at).unwrap_or(0));
                    work.extend((0..).map(place).zip(parts.iter().copied()));
                }
                _ => {
                    let cells = self.constant(index, constant, memory)?;
                    memory.store(address, &*self.shape(index, ty)?, 1, &cells)?;
                }
            }
        }
        Ok(())
    }
}
