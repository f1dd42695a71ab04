//! Identical code folding: of functions that differ only in their names, one is kept.
//!
//! A function's *shape* is its header and instructions, with locals numbered in order and debug information left out.
//! Calls of a *twin*, a function of the survivor's shape, go to the survivor. A twin that nothing else names is removed.
//! Any other must keep an address of its own, so its body becomes a call of the survivor. The survivor's own body must
//! be the one that runs: another module's copy of an `_odr` function may do what no twin ever did.

use std::collections::hash_map::Entry;
use std::sync::Arc;

use ir_syntax::edit::Editor;
use ir_syntax::ir::{
    Attribute, AttributeKind, Attributes, Block, CallingConvention, ConstantKind, Flags, Function, Inst, Linkage,
    Metadata, Name, NodeKind, Op, Symbol, Type, Value,
};
use ir_syntax::meaning::{Copying, Intrinsic, Traits};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::inline::copy::forward;
use crate::passes::{ModuleContext, Pass, Scope};
use crate::semantics::calls::is_bound_to_frame;
use crate::semantics::program::Program;
use crate::transform::attributes::edit_attributes;

pub(crate) static PASS: Pass = Pass {
    name: "icf",
    title: "Merge identical functions",
    summary: "Keep one of several functions that have the same code",
    llvm_name: Some("mergefunc"),
    keeps_pointee_types: false,
    scope: Scope::Module(run),
};

/// A body of so few instructions is no longer than a call of its twin.
const SHORT_BODY: usize = 3;

#[derive(PartialEq, Eq, Hash)]
enum Part {
    Attribute(Attribute),
    List(Attributes),
    Word(Option<Symbol>),
    Inst(Op, Flags, Type),
    Number(usize),
    Value(Value),
    /// The function itself, as a callee.
    Itself,
}

fn run(cx: &mut ModuleContext<'_>) {
    let (module, mut functions) = (cx.module, cx.functions());
    functions.retain(|function| (cx.may_change)(function));
    let twins = find_twins(cx.program(), functions.iter().collect());
    if twins.is_empty() {
        return;
    }
    let survivors: FxHashMap<Name, Name> = twins.iter().map(|(twin, survivor)| (twin.name(), *survivor)).collect();
    let program = cx.program();
    let redirect = |function: &Arc<Function>| {
        let redirected = |call| Some((call, *survivors.get(&program.callee(function, call)?.name)?));
        let calls: Vec<_> = function.all_insts().filter_map(redirected).collect();
        let mut editor = (!calls.is_empty()).then(|| Editor::new(function))?;
        let callees: Vec<Name> = calls.iter().filter_map(|&(call, _)| function.callee(call)).collect();
        calls.into_iter().for_each(|(call, survivor)| editor.set_operand(call, 0, address_of(function, survivor)));
        Some((editor, callees))
    };
    let mut bypassed = FxHashSet::default();
    for (editor, callees) in functions.par_iter().filter_map(redirect).collect::<Vec<_>>() {
        bypassed.extend(callees);
        cx.keep(editor);
    }
    let graph = cx.call_graph();
    for (twin, survivor) in twins {
        let (name, show) = (twin.name(), |name| module.context().show_name('@', name));
        let is_unused =
            graph.has_only_known_calls(twin.header()) && graph.node(name).is_some_and(|node| node.call_count == 0);
        let outcome = if is_unused && twin.header().comdat.is_none() && matches!(name, Name::Text(_)) {
            cx.change.remove(name);
            "it is removed"
        } else if let Some(thunk) = thunk(cx.program(), twin, survivor) {
            cx.keep(thunk);
            "it now calls that"
        } else if bypassed.contains(&name) {
            "its calls go there"
        } else {
            continue;
        };
        cx.done(name, format_args!("`{}` has the code of `{}`, so {outcome}", show(name), show(survivor)));
    }
    allow_recursion(cx, &survivors.into_values().collect::<Vec<_>>());
}

/// A chain of calls from one twin to another is now a cycle, and no function on it is `norecurse`.
fn allow_recursion(cx: &mut ModuleContext<'_>, survivors: &[Name]) {
    let (module, mut promising) = (cx.module, cx.functions());
    promising
        .retain(|it| module.has_attribute(it.header().attributes, AttributeKind::NoRecurse) && (cx.may_change)(it));
    if promising.is_empty() {
        return;
    }
    let between = cx.call_graph().between(cx.program(), survivors);
    for function in promising.iter().filter(|function| between.contains(&function.name())) {
        let mut editor = Editor::new(function);
        edit_attributes(&mut editor, module, |attribute| attribute.kind() == Some(AttributeKind::NoRecurse), &[]);
        cx.keep(editor);
    }
}

fn find_twins<'f>(program: Program<'_>, mut functions: Vec<&'f Arc<Function>>) -> Vec<(&'f Arc<Function>, Name)> {
    functions.sort_by_key(|function| !program.has_exact_body(function.header()));
    // Most functions, and nearly all large ones, are alone in their type and size.
    let outline = |function: &&Arc<Function>| (function.header().value_type, code_of(function).count());
    let outlines: Vec<(Type, usize)> = functions.par_iter().map(outline).collect();
    let mut counts = FxHashMap::<_, usize>::default();
    outlines.iter().for_each(|outline| *counts.entry(outline).or_default() += 1);
    let shape = |(function, outline): (&&Arc<Function>, _)| (counts[&outline] > 1).then(|| shape(program, function))?;
    let shapes: Vec<_> = functions.par_iter().zip(&outlines).map(shape).collect();
    let mut survivors = FxHashMap::default();
    let twin = |(function, shape): (&'f Arc<Function>, Option<Vec<Part>>)| {
        let survivor = match survivors.entry(shape?) {
            Entry::Vacant(_) if !program.has_exact_body(function.header()) => return None,
            entry => *entry.or_insert(function.name()),
        };
        (survivor != function.name()).then_some((function, survivor))
    };
    functions.into_iter().zip(shapes).filter_map(twin).collect()
}

/// `None` if the function can neither stand for another nor be replaced by one.
fn shape(program: Program<'_>, function: &Function) -> Option<Vec<Part>> {
    let (module, header, signature) = (program.module, function.header(), function.signature());
    if program.is_interposable(header)
        || header.linkage == Linkage::AvailableExternally
        || header.linkage.is_local() && header.comdat.is_some()
        || signature.prefix.or(signature.prologue).is_some()
        || program.function_has(function, Traits::HIDES_BODY)
        || function.insts(function.entry()).any(|inst| function.calls(inst, Intrinsic::LocalEscape))
        || function.all_insts().any(|inst| program.call_has(function, inst, AttributeKind::NoMerge))
        || function.blocks().any(|block| module.is_address_taken(function, block))
    {
        return None;
    }
    let locals = function.blocks().map(Value::from).chain(code_of(function).map(Value::from));
    let numbers: FxHashMap<Value, usize> = locals.zip(0..).collect();
    let mut parts = vec![
        Part::Inst(Op::Ret, Flags::empty(), header.value_type),
        Part::Word(header.section),
        Part::Word(header.partition),
        Part::Word(signature.gc),
    ];
    let has_debug_info = header.attachment(Symbol::DBG).is_some();
    parts.extend(
        [signature.convention.0, header.address_space, has_debug_info.into()]
            .map(|number| Part::Number(number as usize)),
    );
    parts.extend(signature.personality.map(|personality| Part::Value(personality.into())));
    parts.extend(module.attributes(header.attributes).map(Part::Attribute));
    parts.extend(signature.param_attributes.iter().chain([&signature.result_attributes]).copied().map(Part::List));
    for inst in code_of(function) {
        parts.push(Part::Inst(function.op(inst), function.flags(inst), function.ty(inst)));
        let is_recursion = function.callee(inst) == Some(function.name());
        parts.extend(function.operands(inst).iter().enumerate().map(|(index, operand)| match numbers.get(operand) {
            _ if is_recursion && index == 0 => Part::Itself,
            Some(&number) => Part::Number(number),
            None => Part::Value(*operand),
        }));
        for attachment in function.attachments(inst) {
            let row = module.context().attachment_row(attachment.kind);
            if row.is_origin {
                continue;
            }
            parts.push(Part::Word(Some(attachment.kind)));
            // A loop's id is its own, and holds locations. What counts is its options.
            let options =
                module.node(attachment.node).filter(|_| row.copying == Copying::LoopId).map(|id| id.elements().skip(1));
            let is_option = |&element: &Metadata| module.node_kind(element) != Some(NodeKind::Location);
            match options {
                Some(options) => parts.extend(options.filter(is_option).map(|option| Part::Value(option.into()))),
                None => parts.push(Part::Value(attachment.node.into())),
            }
        }
    }
    Some(parts)
}

fn code_of(function: &Function) -> impl Iterator<Item = Inst> {
    function.all_insts().filter(|&inst| !function.op(inst).is_debug())
}

fn address_of(function: &Function, name: Name) -> Value {
    function.context().constant(function.header().pointer_type(), ConstantKind::Global(name)).into()
}

/// The twin, with a call of the survivor for its body.
fn thunk(program: Program<'_>, twin: &Function, survivor: Name) -> Option<Editor> {
    let (context, header, signature) = (twin.context(), twin.header(), twin.signature());
    let is_in_place = |&list| {
        [AttributeKind::InAlloca, AttributeKind::Preallocated]
            .iter()
            .any(|&kind| context.find_attribute(list, kind).is_some())
    };
    code_of(twin).nth(SHORT_BODY)?;
    // Some conventions promise that a tail call takes no stack, and the later ones, such as a GPU's kernels, may not
    // be callable.
    let is_ordinary =
        [CallingConvention::C, CallingConvention::FAST, CallingConvention::COLD].contains(&signature.convention);
    if context.function_parts(header.value_type).2
        || signature.param_attributes.iter().any(is_in_place)
        || !is_ordinary
        || program.function_has(twin, Traits::UNFAMILIAR)
        || twin.all_insts().any(|inst| is_bound_to_frame(twin, inst))
    {
        return None;
    }
    let mut editor = Editor::new(twin);
    let old: Vec<Block> = editor.blocks().collect();
    let entry = editor.add_block(context.name("entry"), None);
    editor.remove_blocks(&old);
    forward(&mut editor, entry, survivor);
    Some(editor)
}
