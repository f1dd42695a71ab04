//! Changes the signatures of local functions to what their bodies need.
//!
//! A parameter that is unused goes, and so do unread variable arguments and a result that no caller uses. A pointer
//! that is only loaded from, at the very start, gives way to the values: the callers load them just before the call.

use std::sync::Arc;

use ir_syntax::edit::{Editor, NewInst, Position};
use ir_syntax::ir::{
    Attribute, AttributeKind, Attributes, CallingConvention, Function, Inst, Name, Op, Symbol, Type, Value,
};
use ir_syntax::meaning::{Intrinsic, Traits};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::analysis::alias::is_simple_access;
use crate::analysis::side_table;
use crate::passes::{FunctionContext, ModuleContext, Pass, Scope};
use crate::semantics::calls::{is_bound_to_frame, is_must_tail};
use crate::semantics::effects::Effects;
use crate::semantics::program::Program;
use crate::transform::attributes::{edit_attributes, limits_memory};
use crate::transform::motion::{remove_and_sweep, sweep};
use crate::transform::name_after;

pub(crate) static PASS: Pass = Pass {
    name: "ipa-sra",
    title: "Simplify signatures",
    summary: "Remove the unused parameters and results of local functions, and pass values in place of pointers",
    llvm_name: Some("deadargelim"),
    keeps_pointee_types: false,
    scope: Scope::Module(run),
};

/// How many values may stand for one pointer.
const MAX_LOADS: usize = 2;
/// How far into the function they may be loaded.
const WINDOW: usize = 32;

/// Marks, in its count of uses, a parameter that a recursion hands on.
const HANDED_ON: usize = 1 << (usize::BITS - 1);

enum Fate {
    Stays,
    /// The values of these loads take its place. An unused parameter has none.
    Goes(SmallVec<[Inst; MAX_LOADS]>),
}

struct Plan {
    function: Arc<Function>,
    params: Vec<Fate>,
    drops_result: bool,
    drops_variadic: bool,
}

/// What one function does with its parameters, and with the functions that it calls.
#[derive(Default)]
struct Usage {
    /// How often each parameter is used, but for handing it on to itself.
    params: Vec<usize>,
    /// Each callee, with whether the call's result is used.
    calls: Vec<(Name, bool)>,
    /// The callees whose calls cannot change.
    pinned: Vec<Name>,
}

fn run(cx: &mut ModuleContext<'_>) {
    let (program, functions) = (cx.program(), cx.functions());
    if !functions.iter().any(|function| function.header().linkage.is_local()) {
        return;
    }
    let (graph, usages): (_, Vec<Usage>) =
        (cx.call_graph(), functions.par_iter().map(|it| Usage::of(program, it)).collect());
    let (mut pinned, mut has_used_result) = (FxHashSet::default(), FxHashSet::default());
    for (function, usage) in functions.iter().zip(&usages) {
        pinned.extend(
            usage
                .pinned
                .iter()
                .chain(usage.calls.iter().map(|it| &it.0).filter(|_| !(cx.may_change)(function)))
                .copied(),
        );
        has_used_result.extend(usage.calls.iter().filter(|call| call.1).map(|call| call.0));
    }
    let (mut plans, mut refusals) = (FxHashMap::default(), Vec::new());
    for (function, usage) in functions.iter().zip(&usages) {
        let name = function.name();
        let is_called = graph.node(name).is_some_and(|node| node.call_count > 0);
        if !function.header().linkage.is_local() || !is_called || !(cx.may_change)(function) {
            continue;
        }
        let Some(plan) = Plan::of(program, function, usage, has_used_result.contains(&name)) else { continue };
        match obstacle(program, function) {
            _ if !graph.has_only_known_calls(function.header()) => refusals.push((name, "its address is taken")),
            _ if pinned.contains(&name) => refusals.push((name, "one of its calls cannot change")),
            Some(why) => refusals.push((name, why)),
            None => _ = plans.insert(name, plan),
        }
    }
    for (name, why) in refusals {
        cx.missed(name, format_args!("`{}` keeps its signature: {why}", cx.show(name)));
    }
    let is_affected = |(function, usage): &(&Arc<Function>, &Usage)| {
        plans.contains_key(&function.name()) || usage.calls.iter().any(|call| plans.contains_key(&call.0))
    };
    let affected =
        functions.iter().zip(&usages).filter(is_affected).map(|(function, _)| (function.name(), ())).collect();
    cx.edit_each(affected, |cx, ()| {
        let planned = |call| Some((call, plans.get(&cx.editor.callee(call)?)?));
        let calls: Vec<_> = cx.editor.all_insts().filter_map(planned).collect();
        let mut leftovers: Vec<Value> =
            calls.into_iter().flat_map(|(call, plan)| plan.change_call(&mut cx.editor, call)).collect();
        plans.get(&cx.editor.name()).inspect(|plan| plan.change_function(cx, &mut leftovers));
        sweep(cx.program(), &mut cx.editor, &leftovers);
    });
}

impl Usage {
    fn of(program: Program<'_>, function: &Function) -> Self {
        let mut usage = Self { params: vec![0; function.params().len()], ..Self::default() };
        let (mut is_used, mut calls) = (side_table::<Inst, bool>(function.inst_capacity()), Vec::new());
        for inst in function.all_insts().filter(|&inst| !function.op(inst).is_debug()) {
            let callee = function.callee(inst);
            for (index, &operand) in function.operands(inst).iter().enumerate() {
                match operand {
                    Value::Param(param) if callee == Some(function.name()) && index == param as usize + 1 => {
                        // That is no use of a parameter that goes, but rules out loading from it early.
                        usage.params[param as usize] |= HANDED_ON;
                    }
                    Value::Param(param) => usage.params[param as usize] += 1,
                    Value::Inst(value) => is_used[value] = true,
                    _ => {}
                }
            }
            let Some((callee, info)) = callee.zip(function.call_info(inst)) else { continue };
            calls.push((callee, inst));
            let is_positional = |it: Attribute| {
                it.kind() == Some(AttributeKind::AllocSize) || limits_memory(it) || matches!(it, Attribute::Group(_))
            };
            let is_fixed =
                is_must_tail(function, inst) || !info.bundles.is_empty() || matches!(function.op(inst), Op::CallBr(_));
            usage.pinned.extend((is_fixed || program.attributes(info.attributes).any(is_positional)).then_some(callee));
        }
        usage.calls = calls.into_iter().map(|(callee, call)| (callee, is_used[call])).collect();
        usage
    }
}

fn obstacle(program: Program<'_>, function: &Function) -> Option<&'static str> {
    let (header, signature) = (function.header(), function.signature());
    let is_placed = |&list: &Attributes| {
        [AttributeKind::InAlloca, AttributeKind::Preallocated]
            .iter()
            .any(|&kind| function.context().find_attribute(list, kind).is_some())
    };
    if !program.may_trust_body(function) || function.all_insts().any(|inst| is_bound_to_frame(function, inst)) {
        Some("its body depends on how it is called")
    } else if ![CallingConvention::C, CallingConvention::FAST, CallingConvention::COLD].contains(&signature.convention)
        || signature.param_attributes.iter().any(is_placed)
        || signature.prologue.is_some()
    {
        Some("its convention gives each argument a place")
    } else if program.module.has_attribute(header.attributes, AttributeKind::AllocSize)
        || program.module.has_attribute(header.attributes, AttributeKind::AllocKind)
        || header.attachments.iter().any(|it| ![Symbol::DBG, Symbol::PROF].contains(&it.kind))
    {
        Some("an attribute or an attachment describes it")
    } else {
        None
    }
}

impl Plan {
    fn of(program: Program<'_>, function: &Arc<Function>, usage: &Usage, has_used_result: bool) -> Option<Self> {
        let is_variadic = function.context().function_parts(function.header().value_type).2;
        if is_variadic && function.all_insts().any(|inst| function.calls(inst, Intrinsic::VaStart)) {
            return None;
        }
        let fate = |(index, &uses): (usize, &usize)| {
            let list = function.signature().param_attributes[index];
            let is_special = |it: Attribute| {
                it.row(function.context()).traits.contains(Traits::ABI)
                    && !matches!(it.kind(), Some(AttributeKind::ZeroExt | AttributeKind::SignExt))
            };
            match uses {
                _ if program.attributes(list).any(is_special) => Fate::Stays,
                0 | HANDED_ON => Fate::Goes(SmallVec::new()),
                1..=MAX_LOADS => {
                    early_loads(program, function, Value::Param(index as u32), uses).map_or(Fate::Stays, Fate::Goes)
                }
                _ => Fate::Stays,
            }
        };
        let params: Vec<Fate> = usage.params.iter().enumerate().map(fate).collect();
        let drops_result = !has_used_result && function.result_type() != Type::VOID;
        let changes = drops_result || is_variadic || params.iter().any(|fate| matches!(fate, Fate::Goes(_)));
        changes.then(|| Self { function: function.clone(), params, drops_result, drops_variadic: is_variadic })
    }

    fn loads(&self) -> impl Iterator<Item = (usize, Inst)> + '_ {
        self.params.iter().enumerate().flat_map(|(index, fate)| {
            match fate {
                Fate::Stays => [].iter(),
                Fate::Goes(loads) => loads.iter(),
            }
            .map(move |&load| (index, load))
        })
    }

    fn function_type(&self) -> Type {
        let model = &self.function;
        let kept = model
            .params()
            .iter()
            .zip(&self.params)
            .filter(|(_, fate)| matches!(fate, Fate::Stays))
            .map(|(param, _)| param.ty);
        let types: Vec<Type> = kept.chain(self.loads().map(|(_, load)| model.ty(load))).collect();
        model.context().function_type(if self.drops_result { Type::VOID } else { model.result_type() }, &types, false)
    }

    /// Gives the old arguments.
    fn change_call(&self, editor: &mut Editor, call: Inst) -> Vec<Value> {
        let (model, old) = (&self.function, editor.call_args(call).to_vec());
        let lists = editor.call_info(call).map(|info| info.arg_attributes.clone()).unwrap_or_default();
        let kept = old.iter().copied().zip(lists).zip(&self.params).filter(|(_, fate)| matches!(fate, Fate::Stays));
        let mut arguments: Vec<(Value, Attributes)> = kept.map(|(argument, _)| argument).collect();
        for (index, load) in self.loads() {
            let mut value = old[index];
            for inst in model.operand(load, 0).inst().into_iter().chain([load]) {
                let operands = [&[value], &model.operands(inst)[1..]].concat();
                let new = NewInst::new(model.op(inst), model.ty(inst), &operands).flags(model.flags(inst)).like(call);
                let name = name_after(editor, old[index], if inst == load { "value" } else { "part" });
                value = editor.insert(Position::Before(call), new.named(name)).into();
            }
            arguments.push((value, Attributes::NONE));
        }
        editor.retype_call(call, self.function_type(), &arguments);
        old
    }

    fn change_function(&self, cx: &mut FunctionContext<'_>, leftovers: &mut Vec<Value>) {
        let entry = cx.editor.entry();
        for (index, load) in self.loads() {
            cx.done(load, format_args!("the callers now load this from `{}`", cx.show(Value::Param(index as u32))));
            let (name, ty) = (name_after(&cx.editor, Value::Param(index as u32), "value"), cx.editor.ty(load));
            let value = cx.editor.add_param(name, ty, Attributes::NONE);
            cx.editor.replace_uses(load, value);
            remove_and_sweep(cx.program(), &mut cx.editor, load);
            // What it reached through the loaded pointer, it now reaches through an argument.
            if ty.is_ptr() {
                edit_attributes(&mut cx.editor, cx.module, limits_memory, &[]);
            }
        }
        for (index, fate) in self.params.iter().enumerate().rev() {
            let (Fate::Goes(loads), param) = (fate, Value::Param(index as u32)) else { continue };
            if loads.is_empty() {
                cx.done(entry, format_args!("removed the parameter `{}`, which is unused", cx.show(param)));
            }
            cx.editor.erase_param(index as u32);
        }
        if self.drops_result {
            cx.done(entry, "removed the result, which no caller uses");
            for ret in cx.editor.all_insts().filter(|&inst| cx.editor.op(inst) == Op::Ret).collect::<Vec<_>>() {
                leftovers.extend(cx.editor.operands(ret));
                cx.editor.rewrite(ret, Op::Ret, &[]);
            }
            cx.editor.set_result_type(Type::VOID);
        }
        if self.drops_variadic {
            cx.done(entry, "removed the variable arguments, which are never read");
            cx.editor.header_mut().value_type = self.function_type();
        }
    }
}

/// The loads of scalars at fixed places behind a parameter, if they are its only uses and nothing comes before them.
fn early_loads(
    program: Program<'_>,
    function: &Function,
    param: Value,
    uses: usize,
) -> Option<SmallVec<[Inst; MAX_LOADS]>> {
    let barriers = Effects::WRITES | Effects::UNWINDS | Effects::MAY_NOT_RETURN;
    let is_field = |pointer: Value| {
        matches!(function.definition(pointer), Some((Op::GetElementPtr(_), [base, indices @ ..]))
            if *base == param && indices.iter().all(|&index| function.signed_constant(index).is_some()))
    };
    let is_wanted = |&inst: &Inst| {
        let ty = function.ty(inst);
        matches!(function.op(inst), Op::Load(_))
            && is_simple_access(function, inst)
            && (ty.is_int() || ty.is_float() || ty.is_ptr())
            && (function.operand(inst, 0) == param || is_field(function.operand(inst, 0)))
    };
    // A caller may not be allowed to load from null.
    let may_use_null = program.module.has_attribute(function.header().attributes, AttributeKind::NullPointerIsValid);
    (function.ty(param).is_ptr() && !may_use_null).then_some(())?;
    let code = function.insts(function.entry()).filter(|&inst| !function.op(inst).is_debug()).take(WINDOW);
    let loads: SmallVec<[Inst; MAX_LOADS]> =
        code.take_while(|&inst| !Effects::of(program, function, inst).intersects(barriers)).filter(is_wanted).collect();
    let fields: SmallVec<[Value; MAX_LOADS]> =
        loads.iter().map(|&load| function.operand(load, 0)).filter(|&it| it != param).collect();
    let field_uses = || {
        let code = function.all_insts().filter(|&inst| !function.op(inst).is_debug());
        code.flat_map(|inst| function.operands(inst)).filter(|operand| fields.contains(operand)).count()
    };
    let are_distinct = fields.len() < 2 || fields[0] != fields[1];
    (loads.len() == uses && are_distinct && (fields.is_empty() || field_uses() == fields.len())).then_some(loads)
}
