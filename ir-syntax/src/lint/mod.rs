//! Warnings: what LLVM accepts and then compiles into something that its author did not mean. One family a file.
//!
//! They run with the verifier, on entities that have no error, and so are just as incremental.

mod arithmetic;
mod calls;
mod library;
mod memory;
mod poison;
mod slots;
mod strings;

use cranelift_entity::SecondaryMap;

use crate::graph::Cfg;
use crate::ir::{Block, Const, ConstantKind, Context, Function, Global, Inst, Op, Type, TypeKind, Value};
use crate::item::{Entity, Item, Key};
use crate::meaning::library::LibraryFunction;
use crate::{Code, Diagnostic, Module, Span};

/// A pointer is followed back through so many `getelementptr`.
const POINTER_STEPS: usize = 8;

struct Linter<'m> {
    module: &'m Module,
    context: &'m Context,
    item: &'m Item,
    warnings: Vec<Diagnostic>,
}

/// The object that a pointer points into.
#[derive(Clone, Copy)]
enum Object<'m> {
    Slot(Inst),
    Global(&'m Global),
}

pub(crate) fn lint_item(module: &Module, item: &Item, has_error: impl Fn(&Entity) -> bool) -> Vec<Diagnostic> {
    let mut linter = Linter { module, context: module.context(), item, warnings: Vec::new() };
    for mention in item.mentions.iter().filter(|mention| {
        matches!(mention.key, Key::AttributeGroup(_)) && module.entity(mention.key).is_none() && !module.is_fragment()
    }) {
        let message =
            format!("`{}` is not defined, so LLVM reads it as no attributes", mention.key.display(module.context()));
        linter.warn(Code::UndefinedAttributeGroup, mention.span, message);
    }
    for entity in item.entities.iter().filter(|entity| !has_error(entity)) {
        let Some(global) = entity.global() else { continue };
        linter.check_declared_type(global);
        linter.check_escapes(global);
        entity.function().inspect(|function| linter.check_function(function));
    }
    linter.warnings
}

/// The blocks that can run. Unoptimized code guards what would be undefined with a branch on a constant.
fn live_blocks(function: &Function, cfg: &Cfg) -> SecondaryMap<Block, bool> {
    let (mut live, mut pending) = (SecondaryMap::new(), Vec::from_iter(cfg.reverse_postorder().first().copied()));
    while let Some(block) = pending.pop() {
        if std::mem::replace(&mut live[block], true) {
            continue;
        }
        match function.terminator(block).and_then(|last| function.definition(last.into())) {
            Some((Op::Br, &[condition, Value::Block(yes), Value::Block(no)]))
                if let Some(condition) = function.unsigned_constant(condition) =>
            {
                pending.push(if condition == 0 { no } else { yes });
            }
            _ => pending.extend(cfg.successors(block)),
        }
    }
    live
}

impl<'m> Linter<'m> {
    fn warn(&mut self, code: Code, span: Span, message: impl Into<String>) {
        self.warnings.push(Diagnostic::warning(code, span, message));
    }

    /// A file that names no target may be meant for a 32-bit one.
    fn library_function(&self, global: &Global) -> Option<LibraryFunction> {
        let (named, c_types) = (self.module.library_function_named(global)?, self.module.c_types());
        let fits = |c_types| named.has_type(self.context, c_types, global.value_type);
        (fits(c_types) || self.module.types().data_layout().assumed && fits(c_types.narrowed())).then_some(named)
    }

    fn check_function(&mut self, function: &Function) {
        let cfg = Cfg::new(function);
        let live = live_blocks(function, &cfg);
        for inst in
            cfg.reverse_postorder().iter().filter(|&&block| live[block]).flat_map(|&block| function.insts(block))
        {
            match function.op(inst) {
                Op::Binary(op) => self.check_arithmetic(function, inst, op),
                Op::Load(_) | Op::Store(_) => self.check_access(function, inst),
                Op::Ret => self.check_return(function, inst),
                Op::Call(_) | Op::Invoke(_) => self.check_call(function, inst),
                _ => {}
            }
        }
        self.check_slots(function, &cfg);
        self.check_poison(function, &live);
    }

    /// What a pointer points into, and how many bytes in if that is a constant.
    fn object_of(&self, function: &Function, mut pointer: Value) -> Option<(Object<'m>, Option<i128>)> {
        let mut offset = Some(0i128);
        for _ in 0..POINTER_STEPS {
            let (step, base) =
                match (function.definition(pointer), function.constant(pointer).map(|constant| &constant.kind)) {
                    (Some((Op::Alloca { .. }, _)), _) => return Some((Object::Slot(pointer.inst()?), offset)),
                    (_, Some(&ConstantKind::Global(name))) => {
                        return Some((Object::Global(self.module.global(name)?.value), offset));
                    }
                    (Some((Op::GetElementPtr(ty), [base, indices @ ..])), _) => {
                        (self.step(ty, indices.iter().map(|index| index.constant())), *base)
                    }
                    (_, Some(ConstantKind::Expr(expr))) if let Op::GetElementPtr(ty) = expr.op => {
                        (self.step(ty, expr.operands[1..].iter().copied().map(Some)), expr.operands[0].into())
                    }
                    _ => return None,
                };
            (offset, pointer) = (offset.zip(step).and_then(|(offset, step)| offset.checked_add(step)), base);
        }
        None
    }

    fn step(&self, mut ty: Type, indices: impl Iterator<Item = Option<Const>>) -> Option<i128> {
        let (types, mut total) = (self.module.types(), 0i128);
        for (position, index) in indices.enumerate() {
            let (index, outer) = (self.context[index?].as_signed()?, ty);
            if position > 0 {
                ty = types.element_type(outer, index as u64)?;
            }
            total = total.checked_add(match types.resolve(outer) {
                TypeKind::Struct { .. } if position > 0 => types.element_offset(outer, index as u64)?.into(),
                _ => index.checked_mul(types.size(ty)?.into())?,
            })?;
        }
        Some(total)
    }
}
