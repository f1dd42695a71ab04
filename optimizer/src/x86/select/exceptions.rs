//! `invoke`, `landingpad` and `resume`, in the Itanium scheme.

use ir_syntax::ir::{Block, ConstantKind, Flags, Inst, Op, Type, TypeKind, Value};

use super::{Selector, one};
use crate::x86::machine::Ending;
use crate::x86::registers::{RAX, RDX};
use crate::x86::scalar::register_count;
use crate::x86::symbols::Relative;
use crate::x86::{Result, unsupported};

impl Selector<'_> {
    pub(super) fn invoke(&mut self, inst: Inst) -> Result<()> {
        let function = self.function;
        let &[.., Value::Block(normal), Value::Block(unwind)] = function.operands(inst) else {
            return unsupported("this `invoke`");
        };
        if function.called_intrinsic(inst).is_some()
            || self.inline_assembly(inst).is_some_and(|assembly| !assembly.unwind)
        {
            return self.invoke_of_no_function(inst, normal, unwind);
        }
        let (action, call) = (self.action(unwind)?, self.prepare_call(inst)?);
        // The unwinder leaves the exception and its selector in these two, so the call defines them on both edges.
        let made = self.open_call(call, &[RAX, RDX])?;
        let thrown = [RAX, RDX].map(|register| made.left_in(register));
        let returned = self.edge_block(normal, |selector| {
            let results = selector.call_results(&made)?;
            selector.define(inst, results)?;
            selector.jump(normal, &[])
        })?;
        let unwound = self.edge_block(unwind, |selector| selector.jump(unwind, &thrown))?;
        self.code.end_block(Ending::Invoke { action }, vec![returned, unwound]);
        Ok(())
    }

    /// It cannot unwind, but the landing pad keeps its edge so that it has a predecessor.
    fn invoke_of_no_function(&mut self, inst: Inst, normal: Block, unwind: Block) -> Result<()> {
        let (action, results) = (self.action(unwind)?, self.call(inst)?);
        self.memory_version += 1;
        self.define(inst, results)?;
        let nothing = self.code.constant(0);
        let edges = vec![self.edge(normal)?, self.edge_block(unwind, |selector| selector.jump(unwind, &[nothing; 2]))?];
        self.code.end_block(Ending::Invoke { action }, edges);
        Ok(())
    }

    pub(super) fn resume(&mut self, exception: Value) -> Result<()> {
        let registers = self.registers(exception)?;
        let Some(&pointer) = registers.first() else { return unsupported("`resume` of an empty value") };
        let pointer = self.temporary(Type::PTR, one(pointer));
        self.library_call("_Unwind_Resume", Type::VOID, &[pointer])?;
        self.stop();
        Ok(())
    }

    /// The selector that stands for a type's descriptor, or for `null`, which catches anything.
    pub(super) fn type_selector(&mut self, descriptor: ir_syntax::ir::Const) -> Result<u32> {
        let symbol = match Relative::of(self.module, descriptor) {
            Some(Relative { plus, minus: None, offset: 0 }) => {
                plus.map(|anchor| anchor.symbol(self.module)).transpose()?
            }
            _ => return unsupported("a clause that names no global"),
        };
        let types = &mut self.code.function.handlers.types;
        let index = types.iter().position(|known| *known == symbol).unwrap_or_else(|| {
            types.push(symbol);
            types.len() - 1
        });
        Ok(index as u32 + 1)
    }

    /// The index of a landing pad's list of selectors.
    fn action(&mut self, block: Block) -> Result<usize> {
        if let Some(&known) = self.actions.get(&block) {
            return Ok(known);
        }
        let function = self.function;
        let pad = function.first_non_phi(block).filter(|&pad| function.op(pad) == Op::LandingPad);
        let Some(pad) = pad else { return unsupported("exception handling with funclets") };
        if register_count(self.types, function.ty(pad))? != 2 {
            return unsupported("a `landingpad` that gives other than a pointer and a selector");
        }
        let mut selectors = Vec::new();
        for clause in function.operands(pad).iter().filter_map(|clause| clause.constant()) {
            let constant = &self.context[clause];
            let TypeKind::Array { len, .. } = self.context.kind(constant.ty) else {
                selectors.push(self.type_selector(clause)? as i32);
                continue;
            };
            if len > 0 && !matches!(constant.kind, ConstantKind::Aggregate(_)) {
                return unsupported("a `filter` that does not list its types");
            }
            let allowed = constant.parts().iter().map(|&part| self.type_selector(part)).collect::<Result<Vec<_>>>()?;
            let filters = &mut self.code.function.handlers.filters;
            selectors.push(-1 - filters.len() as i32);
            for selector in allowed.into_iter().chain([0]) {
                let digits = (32 - selector.leading_zeros()).div_ceil(7).max(1);
                filters.extend(
                    (0..digits).map(|digit| (selector >> (7 * digit)) as u8 & 0x7F | u8::from(digit + 1 < digits) << 7),
                );
            }
        }
        if function.flags(pad).contains(Flags::CLEANUP) && !selectors.is_empty() {
            selectors.push(0);
        }
        let handlers = &mut self.code.function.handlers;
        handlers.actions.push(selectors);
        Ok(*self.actions.entry(block).or_insert(handlers.actions.len() - 1))
    }
}
