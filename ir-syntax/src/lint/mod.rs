//! Warnings: what LLVM accepts and then compiles into something that its author did not mean. One family a file.
//!
//! They run with the verifier, on entities that have no error, and so are just as incremental.

mod arithmetic;
mod calls;
mod counters;
mod formats;
mod library;
mod memory;
mod objects;
mod poison;
mod slots;
mod strings;
mod unwritten;

use cranelift_entity::SecondaryMap;

use self::counters::Counters;
use crate::graph::Cfg;
use crate::ir::{Block, Context, Function, Global, Inst, Op, Value};
use crate::item::{Entity, Item, Key};
use crate::meaning::library::LibraryFunction;
use crate::{Code, Diagnostic, Module, Span};

struct Linter<'m> {
    module: &'m Module,
    context: &'m Context,
    item: &'m Item,
    /// The warnings that are normal for compilers are not wanted.
    is_trusted: bool,
    warnings: Vec<Diagnostic>,
}

/// `graphs` has one for each function of the item.
pub(crate) fn lint_item(
    module: &Module,
    item: &Item,
    graphs: &[Cfg],
    has_error: impl Fn(&Entity) -> bool,
) -> Vec<Diagnostic> {
    let is_trusted = module.is_trusted() && memchr::memmem::find(&item.text, b"irlsp:").is_none();
    let mut linter = Linter { module, context: module.context(), item, is_trusted, warnings: Vec::new() };
    for mention in item.mentions.iter().filter(|mention| {
        matches!(mention.key, Key::AttributeGroup(_)) && module.entity(mention.key).is_none() && !module.is_fragment()
    }) {
        let message =
            format!("`{}` is not defined, so LLVM reads it as no attributes", mention.key.display(module.context()));
        linter.warn(Code::UndefinedAttributeGroup, mention.span, message);
    }
    let mut graphs = graphs.iter();
    for entity in &item.entities {
        let body = entity.function().and_then(|function| Some((function, graphs.next()?)));
        let Some(global) = entity.global().filter(|_| !has_error(entity)) else { continue };
        linter.check_declared_type(global);
        linter.check_escapes(global);
        body.inspect(|(function, cfg)| linter.check_function(function, cfg));
    }
    linter.warnings
}

/// The blocks that can run. Unoptimized code guards what would be undefined with a branch on a constant.
fn live_blocks(function: &Function, cfg: &Cfg) -> SecondaryMap<Block, bool> {
    let (mut live, mut pending) = (SecondaryMap::new(), vec![cfg.entry()]);
    live.resize(cfg.block_capacity());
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

    fn library_call(&self, function: &Function, call: Inst) -> Option<LibraryFunction> {
        let callee = self.module.global(function.callee(call)?)?.value;
        self.library_function(callee).filter(|_| !self.module.is_switched_off(function, call, callee))
    }

    fn check_function(&mut self, function: &Function, cfg: &Cfg) {
        let (live, mut counters) = (live_blocks(function, cfg), Counters::new(function, cfg));
        for inst in
            cfg.reverse_postorder().iter().filter(|&&block| live[block]).flat_map(|&block| function.insts(block))
        {
            match function.op(inst) {
                Op::Binary(op) => self.check_arithmetic(function, inst, op),
                Op::Load(_) if self.is_trusted => {}
                Op::Load(_) | Op::Store(_) => self.check_load_or_store(function, inst, &mut counters),
                Op::Ret => self.check_return(function, inst),
                Op::Call(_) | Op::Invoke(_) => self.check_call(function, inst),
                _ => {}
            }
        }
        if self.is_trusted {
            return;
        }
        let allocas: Vec<Inst> =
            function.parsed_insts().filter(|&inst| matches!(function.op(inst), Op::Alloca { .. })).collect();
        if !allocas.is_empty() {
            self.check_slots_in_loops(function, cfg, &allocas);
            self.check_unwritten_slots(function, cfg, &allocas);
        }
        self.check_poison(function, &live);
    }
}
