//! Who calls a function, and whom it calls, directly.

use std::sync::Arc;

use ir_syntax::ir::{Function, Global, Name};
use ir_syntax::{Key, Located, Module, Named, Snapshot, Span};

/// A function, and the calls that link it to the one asked about.
pub(crate) struct Link<'m> {
    pub(crate) function: Located<'m, Global>,
    pub(crate) calls: Vec<Span>,
}

/// The function whose name is at the cursor, or else the one that the cursor is in.
pub(crate) fn function_at(snapshot: &Snapshot, offset: u32) -> Option<(&Module, Located<'_, Global>)> {
    let module = snapshot.module_at(offset)?;
    let name = match module.name_at(offset) {
        Some((Named::Top(Key::Global(name)), _)) => name,
        _ => module.function_at(offset)?.name(),
    };
    Some((module, module.global(name).filter(|global| global.signature().is_some())?))
}

fn calls(function: Located<'_, Arc<Function>>) -> impl Iterator<Item = (Name, Span)> {
    let body = function.value;
    body.all_insts().filter_map(move |inst| Some((body.callee(inst)?, function.absolute(body.operand_span(inst, 0)))))
}

pub(crate) fn callers(module: &Module, callee: Name) -> Vec<Link<'_>> {
    let mentions = module.occurrences(Named::Top(Key::Global(callee)));
    let mut functions: Vec<_> = mentions.iter().filter_map(|mention| module.function_at(mention.span.start)).collect();
    functions.dedup_by_key(|function| function.name());
    let link = |function: Located<'_, Arc<Function>>| {
        let calls: Vec<Span> = calls(function).filter(|call| call.0 == callee).map(|call| call.1).collect();
        Some(Link { function: module.global(function.name()).filter(|_| !calls.is_empty())?, calls })
    };
    functions.into_iter().filter_map(link).collect()
}

/// In the order of their first calls.
pub(crate) fn callees(module: &Module, caller: Name) -> Vec<Link<'_>> {
    let (mut links, mut places) = (Vec::<Link<'_>>::new(), rustc_hash::FxHashMap::default());
    for (callee, span) in module.function(caller).into_iter().flat_map(calls) {
        let Some(function) = module.global(callee) else { continue };
        let place = *places.entry(callee).or_insert(links.len());
        if place == links.len() {
            links.push(Link { function, calls: Vec::new() });
        }
        links[place].calls.push(span);
    }
    links
}
