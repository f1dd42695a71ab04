//! Gives the calls that pass the same constants a copy of their callee for those constants.
//!
//! Only a *deciding* parameter counts: one that the callee compares, switches on or calls. A copy is made if the
//! constants remove much of the body, or make an indirect call direct. It keeps its signature, for `ipa-sra` to trim.

use std::sync::Arc;

use ir_syntax::ir::{AttributeKind, Const, ConstantKind, Function, Inst, Name, Op, Value};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::passes::ipa::by_function;
use crate::passes::ipa::inline::copy::copy_of;
use crate::passes::ipa::inline::cost::Estimator;
use crate::passes::{ModuleContext, Pass, Scope};
use crate::semantics::calls::is_must_tail;
use crate::semantics::program::Program;

pub(crate) static PASS: Pass = Pass {
    name: "ipa-cp-clone",
    title: "Specialize functions for constants",
    summary: "Give calls a copy of their callee in which their constant arguments decide much",
    llvm_name: Some("ipsccp"),
    keeps_pointee_types: false,
    scope: Scope::Module(run),
};

/// The greatest cost, as the inliner counts it, of a function that is copied.
const MAX_COST: i32 = 400;
/// A copy that costs less is the inliner's to make.
const MIN_COST: i32 = 40;
/// How many sets of constants are tried for one function.
const MAX_VARIANTS: usize = 4;
/// The module may grow by this much, and by as much again for each hundred functions.
const GROWTH: i32 = 400;

type Known = SmallVec<[(Value, Const); 2]>;

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Weight {
    #[default]
    None,
    Tested,
    Called,
}

fn run(cx: &mut ModuleContext<'_>) {
    let (program, mut functions) = (cx.program(), cx.functions());
    let mut budget = GROWTH.saturating_mul(1 + functions.len() as i32 / 100);
    let stays_small = |it: &Function| {
        [AttributeKind::OptSize, AttributeKind::MinSize, AttributeKind::Cold]
            .iter()
            .any(|&kind| cx.module.has_attribute(it.header().attributes, kind))
    };
    functions.retain(|function| (cx.may_change)(function) && !stays_small(function));
    let weights: FxHashMap<Name, Vec<Weight>> =
        functions.par_iter().filter_map(|it| Some((it.name(), weights_of(it)?))).collect();
    let sites = |caller: &Arc<Function>| {
        let site = |call: Inst| {
            let (callee, all) = caller.callee(call).and_then(|name| weights.get_key_value(&name))?;
            let known = known_arguments(program, caller, call, all);
            let is_plain =
                program.callee(caller, call).is_some() && !is_must_tail(caller, call) && *callee != caller.name();
            (is_plain && !known.is_empty()).then_some((*callee, (known, caller.name(), call)))
        };
        caller.all_insts().filter_map(site).collect::<Vec<_>>()
    };
    let mut redirections = Vec::new();
    for (callee, sites) in by_function(functions.par_iter().flat_map_iter(sites).collect()) {
        let Some(model) = cx.function(callee).cloned() else { continue };
        let Some(whole) = Estimator::with(cx.program(), &model, &[]).cost(MAX_COST) else { continue };
        let mut variants = Vec::<&Known>::new();
        for (known, ..) in &sites {
            variants.extend((variants.len() < MAX_VARIANTS && !variants.contains(&known)).then_some(known));
        }
        for known in variants {
            let Some(cost) = Estimator::with(cx.program(), &model, known).cost(MAX_COST) else { continue };
            let is_called = |&(param, _): &(Value, Const)| matches!(param, Value::Param(it) if weights[&callee][it as usize] == Weight::Called);
            if cost <= MIN_COST || 10 * cost > 6 * whole && !known.iter().any(is_called) {
                continue;
            }
            let name = cx.change.free_name(cx.module, cx.module.context().derived_name(Some(callee), "constprop"));
            let copy = if cost > budget {
                Err("the module has used up its budget of copies".to_owned())
            } else {
                copy_of(cx.program(), &model, name)
            };
            let mut copy = match copy {
                Ok(copy) => copy,
                Err(why) => {
                    cx.missed(callee, format_args!("`{}` is not copied for its constants: {why}", cx.show(callee)));
                    break;
                }
            };
            known.iter().for_each(|&(param, constant)| copy.replace_uses(param, constant));
            cx.keep(copy);
            budget -= cost;
            let calls = sites.iter().filter(|site| site.0 == *known);
            redirections.extend(calls.map(|&(_, caller, call)| (caller, (call, name))));
        }
    }
    cx.edit_each(by_function(redirections), |cx, calls| {
        for (call, name) in calls {
            let copy =
                cx.module.context().constant(cx.editor.ty(cx.editor.operand(call, 0)), ConstantKind::Global(name));
            cx.done(call, format_args!("this now calls `{}`, a copy for its constant arguments", cx.show(copy)));
            cx.editor.set_operand(call, 0, copy);
        }
    });
}

/// For each parameter. `None` if none is deciding.
fn weights_of(function: &Function) -> Option<Vec<Weight>> {
    let mut weights = vec![Weight::None; function.params().len()];
    for inst in function.all_insts() {
        let weight = match function.op(inst) {
            Op::ICmp(_) | Op::Switch | Op::Br => Weight::Tested,
            Op::Call(_) | Op::Invoke(_) => Weight::Called,
            _ => continue,
        };
        if let Value::Param(index) = function.operand(inst, 0) {
            weights[index as usize] = weight.max(weights[index as usize]);
        }
    }
    weights.iter().any(|&weight| weight != Weight::None).then_some(weights)
}

/// The address of a variable is left out: the callee's attributes speak of its memory as an argument's.
fn known_arguments(program: Program<'_>, caller: &Function, call: Inst, weights: &[Weight]) -> Known {
    let is_plain = |&constant: &Const| match caller.context()[constant].kind {
        ConstantKind::Int(_) => true,
        ConstantKind::Zero => {
            caller.context()[constant].ty.is_ptr()
                && !program.module.has_attribute(caller.header().attributes, AttributeKind::NullPointerIsValid)
        }
        ConstantKind::Global(name) => {
            program.global(name).is_some_and(|it| it.signature().is_some() && it.comdat.is_none())
        }
        _ => false,
    };
    let arguments = (0..).zip(caller.call_args(call)).zip(weights).filter(|(_, weight)| **weight != Weight::None);
    arguments
        .filter_map(|((index, argument), _)| Some((Value::Param(index), argument.constant().filter(is_plain)?)))
        .collect()
}
