//! Runs constructors at compile time, and drops the constructors and destructors that do nothing.
//!
//! A constructor that only stores constants into local variables, as earlier passes leave a simple one, becomes their
//! initial values. They are taken in running order, up to the first that does more, since that may read the variables.

use ir_syntax::ir::{Const, ConstantKind, Function, Global, GlobalKind, Name, Op, TypeKind, TypeTable};
use rustc_hash::FxHashMap;

use crate::analysis::address::{Address, has_known_layout};
use crate::analysis::alias::is_simple_access;
use crate::passes::{ModuleContext, Pass, Scope};
use crate::semantics::program::Program;

pub(crate) static PASS: Pass = Pass {
    name: "cdtor",
    title: "Run constructors at compile time",
    summary: "Turn a constructor that only stores constants into initial values, and drop empty ones",
    llvm_name: Some("globalopt"),
    keeps_pointee_types: false,
    scope: Scope::Module(run),
};

/// How many elements may be spelled out or copied for all the stores together.
const MAX_ELEMENTS: u64 = 1 << 20;
const MAX_DEPTH: u32 = 32;

fn run(cx: &mut ModuleContext<'_>) {
    simplify_list(cx, cx.module.context().name("llvm.global_ctors"), true);
    simplify_list(cx, cx.module.context().name("llvm.global_dtors"), false);
}

fn simplify_list(cx: &mut ModuleContext<'_>, name: Name, is_at_start: bool) -> Option<()> {
    let (context, mut list) = (cx.module.context(), cx.program().global(name)?.clone());
    let entries = context[list.variable()?.initializer?].parts();
    let field = |entry: usize, index: usize| context[entries[entry]].parts().get(index).copied();
    let mut order: Vec<usize> = (0..entries.len()).collect();
    order.sort_by_key(|&entry| field(entry, 0).and_then(|priority| context[priority].as_unsigned()));
    let (mut is_first, mut is_gone, mut budget) = (is_at_start, vec![false; entries.len()], MAX_ELEMENTS);
    for entry in order {
        let body = field(entry, 1)
            .and_then(|it| cx.function(context[it].named_global()?))
            .filter(|it| (cx.may_change)(it))
            .cloned();
        let Some(function) = body else {
            is_first = false;
            continue;
        };
        // With a key, it runs only if the linker keeps that.
        let may_store = is_first && field(entry, 2).is_none_or(|key| context.is_zero(key));
        match evaluate(cx.program(), &function, &mut budget).filter(|written| may_store || written.is_empty()) {
            Some(written) => {
                let what = if written.is_empty() { "it does nothing" } else { "its stores are initial values now" };
                cx.done(function.name(), format_args!("`{}` no longer runs: {what}", cx.show(function.name())));
                written.into_iter().for_each(|variable| cx.change.set_global(variable));
                is_gone[entry] = true;
            }
            None => {
                cx.missed(
                    function.name(),
                    format_args!(
                        "`{}` still runs: it, or one before it, does more than store constants",
                        cx.show(function.name())
                    ),
                );
                is_first = false;
            }
        }
    }
    let kept: Box<[Const]> =
        entries.iter().zip(&is_gone).filter(|(_, is_gone)| !**is_gone).map(|(&entry, _)| entry).collect();
    (kept.len() < entries.len()).then_some(())?;
    list.value_type = context.ty(TypeKind::Array { len: kept.len() as u64, element: context[entries[0]].ty });
    let value = if kept.is_empty() {
        context.zero(list.value_type)
    } else {
        context.constant(list.value_type, ConstantKind::Aggregate(kept))
    };
    set_initializer(&mut list, value);
    cx.change.set_global(list);
    Some(())
}

fn set_initializer(global: &mut Global, value: Const) {
    if let GlobalKind::Variable(variable) = &mut global.kind {
        variable.initializer = Some(value);
    }
}

/// The variables that the function writes, as it leaves them.
fn evaluate(program: Program<'_>, function: &Function, budget: &mut u64) -> Option<Vec<Global>> {
    let (types, mut written, mut places) = (program.types(), Vec::<Global>::new(), FxHashMap::default());
    program.may_trust_body(function).then_some(())?;
    for inst in function.insts(function.entry()) {
        match (function.op(inst), function.operands(inst)) {
            (Op::Ret, _) => return Some(written),
            (Op::Debug(_) | Op::GetElementPtr(_), _) => {}
            (Op::Store(_), &[value, pointer]) if is_simple_access(function, inst) => {
                let address = Some(Address::of(types, function, pointer)).filter(|it| it.indices.is_empty())?;
                let ConstantKind::Global(name) = function.constant(address.base)?.kind else { return None };
                let global = program
                    .global(name)
                    .filter(|it| it.linkage.is_local() && it.thread_local.is_none() && it.comdat.is_none())?;
                let is_certain = address
                    .assumed_in
                    .map_or(address.offset == 0 || has_known_layout(types, global.value_type), |it| {
                        it == global.value_type
                    });
                let value = value.constant().filter(|&value| is_certain && is_fixed_at_link_time(program, value))?;
                let place = *places.entry(name).or_insert(written.len());
                written.extend((place == written.len()).then(|| global.clone()));
                let old =
                    written[place].variable().filter(|it| !it.constant && !it.externally_initialized)?.initializer?;
                set_initializer(
                    &mut written[place],
                    replaced(types, old, address.offset.try_into().ok()?, value, (budget, MAX_DEPTH))?,
                );
            }
            _ => return None,
        }
    }
    None
}

/// Whether an object file can hold the constant.
fn is_fixed_at_link_time(program: Program<'_>, value: Const) -> bool {
    let mut is_fixed = true;
    program.module.context().walk_constant(value, &mut |part| {
        is_fixed &= match &part.kind {
            &ConstantKind::Global(name) => {
                program.global(name).is_some_and(|it| it.thread_local.is_none() && it.dll_storage.is_none())
            }
            ConstantKind::Expr(expr) => {
                matches!(expr.op, Op::GetElementPtr(_))
                    && expr.operands[1..].iter().all(|&it| program.module.context()[it].as_unsigned().is_some())
            }
            kind => matches!(kind, ConstantKind::Int(_) | ConstantKind::Float(_) | ConstantKind::Zero),
        }
    });
    is_fixed
}

/// The constant with another value in the element that starts at the offset and has the value's type.
fn replaced(
    types: &TypeTable,
    whole: Const,
    offset: u64,
    value: Const,
    (budget, depth): (&mut u64, u32),
) -> Option<Const> {
    let (context, ty) = (types.context(), types.context()[whole].ty);
    if ty == context[value].ty {
        return (offset == 0).then_some(value);
    }
    let (index, start) = match types.resolve(ty) {
        TypeKind::Array { element, .. } => {
            types.size(element).and_then(|size| Some((offset.checked_div(size)?, offset - offset % size)))?
        }
        TypeKind::Struct { .. } => {
            let starts = types.struct_layout(ty)?.offsets;
            let field = starts.partition_point(|&start| start <= offset).checked_sub(1)?;
            (field as u64, starts[field])
        }
        _ => return None,
    };
    let count = types.element_count(ty)?;
    *budget = budget.checked_sub(count)?;
    let mut parts: Box<[Const]> = match &context[whole].kind {
        ConstantKind::Aggregate(parts) => parts.clone(),
        ConstantKind::Zero => {
            (0..count).map(|index| Some(context.zero(types.element_type(ty, index)?))).collect::<Option<_>>()?
        }
        _ => return None,
    };
    let part = parts.get_mut(index as usize)?;
    *part = replaced(types, *part, offset - start, value, (budget, depth.checked_sub(1)?))?;
    Some(context.constant(ty, ConstantKind::Aggregate(parts)))
}
