//! The hints that are off by default: result types, pointees, parameter names and predecessors.

use ir_syntax::graph::Cfg;
use ir_syntax::ir::{Function, Inst, Name, Type};
use ir_syntax::{Module, Span};

use super::{Hint, HintKind, block_anchor};
use crate::config::Hints;
use crate::ide::describe::{block_list, pointee};
use crate::ide::reference::parameter_names;

pub(super) fn add(module: &Module, function: &Function, visible: Span, shown: Hints, hints: &mut Vec<Hint>) {
    let context = module.context();
    let mut push = |offset, kind, label| hints.push(Hint { offset, kind, label, tooltip: None });
    if shown.predecessors {
        let cfg = Cfg::new(function);
        for block in function
            .blocks()
            .filter(|&block| !cfg.predecessors(block).is_empty() && visible.touches(block_anchor(function, block)))
        {
            push(
                block_anchor(function, block),
                HintKind::Flow,
                format!("← {}", block_list(function, cfg.predecessors(block), str::to_owned)),
            );
        }
    }
    if !(shown.types || shown.pointees || shown.parameters) {
        return;
    }
    let is_visible =
        |&inst: &Inst| function.span(inst).end >= visible.start && function.span(inst).start <= visible.end;
    for inst in function.all_insts().filter(is_visible) {
        if let Some(name) =
            function.definition_span(inst).filter(|name| !name.is_empty() && function.ty(inst) != Type::UNKNOWN)
        {
            let own = shown.types.then(|| format!(": {}", context.show_type(function.ty(inst))));
            let target = pointee(module, function, inst.into())
                .filter(|_| shown.pointees)
                .map(|ty| format!("→ {}", context.show_type(ty)));
            let parts: Vec<String> = own.into_iter().chain(target).collect();
            if !parts.is_empty() {
                push(name.end, HintKind::Type, parts.join(" "));
            }
        }
        let names = function
            .callee(inst)
            .filter(|_| shown.parameters)
            .map(|callee| parameter_names(module, callee))
            .unwrap_or_default();
        for ((index, &argument), name) in (1..).zip(function.call_args(inst)).zip(names) {
            let is_obvious = |name: &String| {
                function.value_name(argument).is_some_and(|own| own == Name::Text(context.symbol(name)))
            };
            if let Some(name) = name.filter(|name| !is_obvious(name)) {
                push(function.operand_span(inst, index).start, HintKind::Parameter, format!("{name}:"));
            }
        }
    }
}
