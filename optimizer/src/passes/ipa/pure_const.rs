//! Finds what a function cannot do, and says so in its attributes.
//!
//! GCC calls a function *const* if it touches no memory and *pure* if it only reads; LLVM's `memory(…)` says both, and
//! more. What each instruction may do is summed, leaving out the function's own slots, which no caller can see. A call
//! of the function itself adds nothing new, except through its arguments. Callees go first, so that a call counts for
//! what its callee was found to do.

use ir_syntax::dialect::Construct;
use ir_syntax::ir::{
    Attribute, AttributeKind, ConstantKind, Function, Inst, Linkage, MemoryEffects, MemoryLocation, ModRef, Op,
    Payload, Value,
};
use ir_syntax::meaning::Traits;
use rustc_hash::FxHashSet;
use smallvec::{SmallVec, smallvec};

use super::is_pointer;
use crate::passes::{FunctionContext, Pass, Scope};
use crate::semantics::effects::{CallEffects, Effects};
use crate::semantics::program::Program;
use crate::transform::attributes::{edit_attributes, limits_memory};

pub(crate) static PASS: Pass = Pass {
    name: "pure-const",
    title: "Infer function attributes",
    summary: "Find the memory that a function may touch, and whether it unwinds or returns",
    llvm_name: Some("function-attrs"),
    keeps_pointee_types: true,
    scope: Scope::CalleesFirst(run),
};

const NOTHING: MemoryEffects = MemoryEffects::everywhere(ModRef::None);
const ANYTHING: MemoryEffects = MemoryEffects::everywhere(ModRef::ReadWrite);
/// A pointer is followed back through so many values, beyond which it may point anywhere.
const POINTER_STEPS: usize = 24;

/// What the function may do.
struct Summary {
    memory: MemoryEffects,
    unwinds: bool,
    returns: bool,
    may_go_on_forever: bool,
}

fn run(cx: &mut FunctionContext<'_>) {
    let (module, header, entry) = (cx.module, cx.editor.header(), cx.editor.entry());
    let has = |kind| module.has_attribute(header.attributes, kind);
    if !cx.program().has_exact_body(header) {
        let why = if header.linkage == Linkage::External {
            "not `dso_local`".to_owned()
        } else {
            format!("`{}`", header.linkage)
        };
        return cx.missed(entry, format_args!("it is {why}, so the linker may choose another body"));
    }
    match cx.program().attribute_with(header.attributes, Traits::HIDES_BODY) {
        Some(Attribute::Group(_)) => return cx.missed(entry, "this fragment lacks its attributes"),
        Some(attribute) => {
            let attribute = module.context().show_attribute(attribute);
            return cx.missed(entry, format_args!("it is `{attribute}`, so its body may not show all that it does"));
        }
        None => {}
    }
    let summary = summarize(cx);
    let flags = [
        (AttributeKind::NoUnwind, !summary.unwinds),
        (AttributeKind::NoReturn, !summary.returns),
        (AttributeKind::WillReturn, summary.returns && !summary.may_go_on_forever),
    ];
    let mut added: Vec<Attribute> =
        flags.into_iter().filter(|&(kind, holds)| holds && !has(kind)).map(|(kind, _)| Attribute::flag(kind)).collect();
    let allowed = |list: &mut dyn Iterator<Item = Attribute>| {
        list.filter_map(Attribute::memory_limit).fold(ANYTHING, MemoryEffects::intersection)
    };
    let known = allowed(&mut module.attributes(header.attributes));
    let spelled =
        spell(summary.memory.intersection(known), module.accepts(Construct::attribute(AttributeKind::Memory)));
    let found = allowed(&mut spelled.iter().copied());
    let is_narrower = found != known && found.intersection(known) == found;
    added.extend(spelled.into_iter().filter(|_| is_narrower));
    if !added.is_empty() {
        let words: Vec<String> = added.iter().map(|&attribute| module.context().show_attribute(attribute)).collect();
        cx.done(entry, format_args!("found that it is `{}`", words.join(" ")));
        edit_attributes(&mut cx.editor, module, |attribute| is_narrower && limits_memory(attribute), &added);
    }
}

fn summarize(cx: &FunctionContext<'_>) -> Summary {
    let (program, function, cfg) = (cx.program(), &*cx.editor, cx.cfg());
    let mut summary = Summary { memory: NOTHING, unwinds: false, returns: false, may_go_on_forever: false };
    let mut recursions = Vec::new();
    for &block in cfg.reverse_postorder() {
        summary.may_go_on_forever |= cfg.successors(block).iter().any(|&next| cfg.place(next) <= cfg.place(block));
        for inst in function.insts(block) {
            let is_recursion = program.callee(function, inst).is_some_and(|callee| callee.name == function.name());
            if is_recursion && function.call_info(inst).is_some_and(|info| info.bundles.is_empty()) {
                recursions.push(inst);
                continue;
            }
            let effects = Effects::of(program, function, inst);
            summary.returns |= function.op(inst) == Op::Ret;
            summary.unwinds |= effects.contains(Effects::UNWINDS);
            summary.may_go_on_forever |= effects.contains(Effects::MAY_NOT_RETURN);
            if summary.memory != ANYTHING && effects.intersects(Effects::READS | Effects::WRITES) {
                summary.memory = summary.memory.union(touched_by(program, function, inst, effects));
            }
        }
    }
    let lists = &function.signature().param_attributes;
    let on_param = |kind| lists.iter().any(|&list| function.context().find_attribute(list, kind).is_some());
    if [AttributeKind::Writable, AttributeKind::InAlloca, AttributeKind::Preallocated].into_iter().any(on_param) {
        summary.memory = summary.memory.with(MemoryLocation::Argument, ModRef::ReadWrite);
    }
    summary.may_go_on_forever |= !recursions.is_empty();
    let through_params =
        if on_param(AttributeKind::ByVal) { ModRef::ReadWrite } else { summary.memory.at(MemoryLocation::Argument) };
    for call in recursions {
        summary.memory = summary.memory.union(through_arguments(program, function, call, through_params));
    }
    summary
}

fn touched_by(program: Program<'_>, function: &Function, inst: Inst, effects: Effects) -> MemoryEffects {
    match function.op(inst) {
        Op::Load(_) if !effects.contains(Effects::WRITES) => {
            through(program, function, function.operand(inst, 0), ModRef::Read)
        }
        Op::Store(_) if !effects.contains(Effects::READS) => {
            through(program, function, function.operand(inst, 1), ModRef::Write)
        }
        op if op.call().is_some() => {
            let memory = CallEffects::of(program, function, inst).memory;
            let elsewhere = memory.with(MemoryLocation::Argument, ModRef::None);
            // The callee may find a parameter's pointer wherever this function has stored or passed it.
            let has_pointers = (0..function.params().len() as u32).any(|it| is_pointer(function, Value::Param(it)));
            let captured = if has_pointers { memory.at(MemoryLocation::Other) } else { ModRef::None };
            let passed = through_arguments(program, function, inst, memory.at(MemoryLocation::Argument));
            elsewhere.with(MemoryLocation::Argument, captured).union(passed)
        }
        _ => ANYTHING,
    }
}

fn through_arguments(program: Program<'_>, function: &Function, call: Inst, access: ModRef) -> MemoryEffects {
    let pointers = function.call_args(call).iter().filter(|&&it| is_pointer(function, it) && access != ModRef::None);
    pointers.map(|&pointer| through(program, function, pointer, access)).fold(NOTHING, MemoryEffects::union)
}

/// The kinds of memory that an access through the pointer touches.
fn through(program: Program<'_>, function: &Function, pointer: Value, access: ModRef) -> MemoryEffects {
    let argument = NOTHING.with(MemoryLocation::Argument, access);
    let global = NOTHING.with(MemoryLocation::Other, access).with(MemoryLocation::Errno, access);
    let (mut touched, mut seen) = (NOTHING, FxHashSet::default());
    let mut work: SmallVec<[Value; 8]> = smallvec![pointer];
    while let Some(value) = work.pop() {
        match (value, function.definition(value)) {
            (_, Some((Op::GetElementPtr(_), operands))) if work.len() + seen.len() < POINTER_STEPS => {
                work.extend(seen.insert(value).then_some(operands[0]));
            }
            (_, Some((op @ (Op::Phi | Op::Select), operands))) if operands.len() + seen.len() < POINTER_STEPS => {
                let choices =
                    operands[usize::from(op == Op::Select)..].iter().filter(|choice| choice.block().is_none());
                work.extend(seen.insert(value).then_some(choices).into_iter().flatten().copied());
            }
            (_, Some((Op::Alloca { .. }, _))) => {}
            (Value::Param(_), _) => touched = touched.union(argument),
            (Value::Const(constant), _) if let ConstantKind::Global(name) = function.context()[constant].kind => {
                let is_constant =
                    program.global(name).and_then(|global| global.variable()).is_some_and(|it| it.constant);
                touched = touched.union(if is_constant { NOTHING } else { global });
            }
            _ => return argument.union(global),
        }
    }
    touched
}

/// The attributes that say as much of this as every LLVM that reads the file can.
fn spell(memory: MemoryEffects, has_memory_attribute: bool) -> Vec<Attribute> {
    use MemoryLocation::{Argument, Inaccessible};
    let rest = memory.with(Argument, ModRef::None).with(Inaccessible, ModRef::None).overall();
    let memory =
        MemoryEffects::everywhere(rest).with(Argument, memory.at(Argument)).with(Inaccessible, memory.at(Inaccessible));
    if has_memory_attribute {
        return vec![Attribute::Known(AttributeKind::Memory, Payload::Memory(memory))];
    }
    let access = match memory.overall() {
        ModRef::None => return vec![Attribute::flag(AttributeKind::ReadNone)],
        ModRef::Read => Some(AttributeKind::ReadOnly),
        ModRef::Write => Some(AttributeKind::WriteOnly),
        ModRef::ReadWrite => None,
    };
    let place = (memory.with(Argument, ModRef::None) == NOTHING).then_some(AttributeKind::ArgMemOnly);
    access.into_iter().chain(place).map(Attribute::flag).collect()
}
