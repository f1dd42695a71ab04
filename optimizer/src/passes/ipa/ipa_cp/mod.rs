//! Carries constants across calls.
//!
//! A parameter is a constant if every call is known and passes that constant, or a parameter of its own function that
//! is. Each starts as *unseen*, and can only go on to one constant and then to *varying*, so a value that a recursion
//! only hands on stays constant. Likewise a call's result is a constant if every `ret` of its callee gives that one.
//!
//! What a function reached through a pointer parameter it then reaches as a global, which its attributes must allow.

pub(super) mod clone;

use std::sync::Arc;

use ir_syntax::Module;
use ir_syntax::edit::Editor;
use ir_syntax::ir::{
    Attribute, AttributeKind, Attributes, Const, Function, Inst, MemoryEffects, MemoryLocation, Name, Op, Value,
};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::is_pointer;
use crate::analysis::call_graph::CallGraph;
use crate::passes::{ModuleContext, Pass, Scope};
use crate::semantics::calls::is_must_tail;
use crate::semantics::program::Program;
use crate::transform::attributes::{edit_attributes, limits_memory};

pub(crate) static PASS: Pass = Pass {
    name: "ipa-cp",
    title: "Propagate constants across calls",
    summary: "Replace a parameter or a call's result that is always the same constant",
    llvm_name: Some("ipsccp"),
    keeps_pointee_types: false,
    scope: Scope::Module(run),
};

type Param = (Name, u32);

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Unseen,
    Always(Const),
    Varying,
}

impl State {
    fn meet(self, other: Self) -> Self {
        match (self, other) {
            (Self::Unseen, any) | (any, Self::Unseen) => any,
            _ if self == other => self,
            _ => Self::Varying,
        }
    }
}

fn run(cx: &mut ModuleContext<'_>) {
    let (program, functions) = (cx.program(), cx.functions());
    let params = constant_params(program, &cx.call_graph(), &functions, cx.may_change);
    let results: FxHashMap<Name, Const> = functions
        .par_iter()
        .filter_map(|function| Some((function.name(), constant_result(program, function)?)))
        .collect();
    let known_result = |function: &Function, call: Inst| {
        let result = results.get(&function.callee(call)?).filter(|_| !is_must_tail(function, call))?;
        // A bundle such as "deactivation-symbol" may give a result that the callee did not.
        function.call_info(call).filter(|info| info.bundles.is_empty())?;
        program.callee(function, call).map(|_| *result)
    };
    let substitute = |function: &Arc<Function>| {
        let known_param = |index| match params.get(&(function.name(), index)) {
            Some(&State::Always(constant)) => Some((Value::Param(index), constant)),
            _ => None,
        };
        let calls = function.all_insts().filter_map(|call| Some((call.into(), known_result(function, call)?)));
        let mut known: Vec<(Value, Const)> =
            (0..function.params().len() as u32).filter_map(known_param).chain(calls).collect();
        let mut editor = (!known.is_empty()).then(|| Editor::new(function))?;
        known.retain(|&(value, _)| editor.use_count(value) > 0);
        for &(value, constant) in &known {
            editor.replace_uses(value, constant);
            if is_pointer(function, value) && favours_arguments(program.module, editor.header().attributes) {
                edit_attributes(&mut editor, program.module, limits_memory, &[]);
            }
        }
        Some((editor, known))
    };
    let changeable: Vec<_> = functions.iter().filter(|function| (cx.may_change)(function)).collect();
    for (editor, known) in changeable.into_par_iter().filter_map(substitute).collect::<Vec<_>>() {
        for (value, constant) in known {
            let message = format!("`{}` is always `{}`", editor.show_value(value), editor.show_value(constant));
            cx.done_in(&editor, value, message);
        }
        cx.keep(editor);
    }
}

/// Whether the attributes allow an access through an argument that they do not allow to a global.
fn favours_arguments(module: &Module, attributes: Attributes) -> bool {
    let allowed = module.attributes(attributes).filter_map(Attribute::memory_limit).reduce(MemoryEffects::intersection);
    allowed.is_some_and(|allowed| {
        let [argument, global] = [MemoryLocation::Argument, MemoryLocation::Other].map(|place| allowed.at(place));
        argument.reads() && !global.reads() || argument.writes() && !global.writes()
    })
}

/// A parameter that is not listed varies.
fn constant_params(
    program: Program<'_>,
    graph: &CallGraph,
    functions: &[Arc<Function>],
    may_change: &dyn Fn(&Function) -> bool,
) -> FxHashMap<Param, State> {
    let mut states = FxHashMap::default();
    // One that stays as it is would hand on a constant that its attributes, such as `noalias`, know nothing of.
    let is_open = |function: &&Arc<Function>| {
        graph.has_only_known_calls(function.header()) && program.may_trust_body(function) && may_change(function)
    };
    for function in functions.iter().filter(is_open) {
        for (index, &list) in function.signature().param_attributes.iter().enumerate() {
            // Only writes through the parameter itself keep that promise.
            let initializes = function.context().find_attribute(list, AttributeKind::Initializes).is_some();
            if !initializes && !program.has_own_storage(function, index) {
                states.insert((function.name(), index as u32), State::Unseen);
            }
        }
    }
    let (mut handed_on, mut work) = (FxHashMap::<Param, Vec<Param>>::default(), Vec::new());
    let calls = functions
        .par_iter()
        .flat_map_iter(|caller| caller.all_insts().filter_map(move |call| Some((caller, call, caller.callee(call)?))));
    for (caller, call, callee) in calls.collect::<Vec<_>>() {
        let is_confined = || caller.call_info(call).is_some_and(|it| favours_arguments(program.module, it.attributes));
        for (param, &argument) in (0..).map(|index| (callee, index)).zip(caller.call_args(call)) {
            match argument {
                _ if !states.contains_key(&param) => {}
                _ if is_pointer(caller, argument) && is_confined() => work.push((param, State::Varying)),
                Value::Const(constant) => work.push((param, State::Always(constant))),
                Value::Param(own) if states.contains_key(&(caller.name(), own)) => {
                    handed_on.entry((caller.name(), own)).or_default().push(param);
                }
                _ => work.push((param, State::Varying)),
            }
        }
    }
    while let Some((param, incoming)) = work.pop() {
        let (old, new) = (states[&param], states[&param].meet(incoming));
        if new != old {
            states.insert(param, new);
            work.extend(handed_on.get(&param).into_iter().flatten().map(|&next| (next, new)));
        }
    }
    states
}

fn constant_result(program: Program<'_>, function: &Function) -> Option<Const> {
    let returns =
        function.blocks().filter_map(|block| function.terminator(block)).filter(|&last| function.op(last) == Op::Ret);
    let mut results = returns.map(|ret| function.operands(ret).first()?.constant());
    let first = results.next().filter(|_| program.may_trust_body(function))??;
    results.all(|other| other == Some(first)).then_some(first)
}
