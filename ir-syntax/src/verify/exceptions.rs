//! Exception handling: pads stand first in blocks that only unwinding enters, and refer to pads of the right kind.

use super::Checker;
use super::calls::is_debug_call;
use crate::graph::Cfg;
use crate::ir::{Block, ConstantKind, Flags, Function, Inst, Op, Type, TypeKind, Value};
use crate::{Code, Diagnostic};

/// The block that a terminator unwinds to.
pub(super) fn unwind_target(function: &Function, terminator: Inst) -> Option<Block> {
    match function.op(terminator) {
        Op::Invoke(_) | Op::CleanupRet | Op::CatchSwitch { unwinds_to_caller: false } => {
            function.operands(terminator).last()?.block()
        }
        _ => None,
    }
}

/// What begins a block, past its phis and debug records.
fn opening(function: &Function, block: Block) -> Option<Op> {
    function.insts(block).find(|&inst| !may_precede_pad(function, inst)).map(|inst| function.op(inst))
}

fn may_precede_pad(function: &Function, inst: Inst) -> bool {
    matches!(function.op(inst), Op::Phi | Op::Debug(_)) || is_debug_call(function, inst)
}

impl Checker<'_> {
    pub(super) fn check_exceptions(&mut self, function: &Function, cfg: &Cfg) {
        let (mut exception_type, mut has_funclets) = (None, false);
        let involved = |&inst: &Inst| {
            function.op(inst).is_pad()
                || matches!(function.op(inst), Op::Invoke(_) | Op::Resume | Op::CatchRet | Op::CleanupRet)
        };
        for inst in function.parsed_insts().filter(involved) {
            has_funclets |= function.op(inst).is_pad() && function.op(inst) != Op::LandingPad;
            if let Err(message) = problem(function, cfg, inst, &mut exception_type) {
                // The rules overlap, so one mistake breaks several.
                return self.report(Diagnostic::error(Code::ExceptionHandling, function.span(inst), message));
            }
        }
        if has_funclets {
            self.check_funclets(function);
        }
    }
}

fn is_clause(function: &Function, clause: Value) -> bool {
    let Some(constant) = function.constant(clause) else { return false };
    let context = function.context();
    match (&constant.kind, context.kind(constant.ty)) {
        (ConstantKind::Poison, _) | (_, TypeKind::Ptr(_) | TypeKind::Unknown) => true,
        (ConstantKind::Aggregate(parts), TypeKind::Array { element, .. }) => {
            !parts.is_empty() && (!element.is_int() || parts.iter().all(|&part| context.is_zero(part)))
        }
        (kind, outer) => *kind == ConstantKind::Zero && matches!(outer, TypeKind::Array { .. }),
    }
}

fn problem(function: &Function, cfg: &Cfg, inst: Inst, exception_type: &mut Option<Type>) -> Result<(), String> {
    let (op, operands, block) = (function.op(inst), function.operands(inst), function.block_of(inst));
    let require = |holds: bool, rule: &str| if holds { Ok(()) } else { Err(format!("`{}` {rule}", op.name())) };
    let made_by = |value, is_wanted| super::made_by(function, value, is_wanted);
    require(
        !(op.is_pad() || op == Op::Resume) || function.signature().personality.is_some(),
        "needs its function to have a `personality`",
    )?;
    if let Some(pad) = unwind_target(function, inst)
        .and_then(|target| opening(function, target))
        .filter(|pad| !matches!(pad, Op::Invalid { .. }))
    {
        let may_land = pad != Op::LandingPad || matches!(op, Op::Invoke(_));
        require(
            pad.is_pad() && pad != Op::CatchPad && may_land,
            "must unwind to a block that starts with a fitting pad",
        )?;
    }
    if op.is_pad() {
        let is_first = function
            .insts(block)
            .take_while(|&earlier| earlier != inst)
            .all(|earlier| may_precede_pad(function, earlier) || matches!(function.op(earlier), Op::Invalid { .. }));
        require(
            is_first && block != function.entry(),
            "must come right after the phis of a block that is not the entry",
        )?;
        let enters_rightly = |&source: &Block| {
            let Some(last) = function.terminator(source) else { return true };
            let edges = function.successors(source).filter(|&target| target == block).count();
            if op == Op::CatchPad {
                operands[0].inst().is_none_or(|switch| switch == last)
            } else {
                unwind_target(function, last) == Some(block) && edges == 1
            }
        };
        require(cfg.predecessors(block).iter().all(enters_rightly), "is in a block that only unwinding may enter")?;
    }
    match op {
        Op::LandingPad | Op::Resume => {
            let ty = function.ty(if op == Op::Resume { operands[0] } else { inst.into() });
            require(
                ty == Type::UNKNOWN || *exception_type.get_or_insert(ty) == ty,
                "must have the type of the function's other `landingpad` and `resume`",
            )?;
            require(
                op == Op::Resume || !operands.is_empty() || function.flags(inst).contains(Flags::CLEANUP),
                "needs `cleanup` or a clause",
            )?;
            require(
                op == Op::Resume || operands.iter().all(|&clause| is_clause(function, clause)),
                "catches constant pointers, and filters by arrays of them",
            )
        }
        Op::CatchPad => {
            require(made_by(operands[0], |op| matches!(op, Op::CatchSwitch { .. })), "must be within a `catchswitch`")
        }
        Op::CatchRet => require(made_by(operands[0], |op| op == Op::CatchPad), "must be from a `catchpad`"),
        Op::CleanupRet => require(made_by(operands[0], |op| op == Op::CleanupPad), "must be from a `cleanuppad`"),
        Op::CleanupPad | Op::CatchSwitch { .. } => {
            let is_outermost = function.constant(operands[0]).is_some_and(|parent| parent.kind == ConstantKind::Zero);
            require(
                is_outermost || made_by(operands[0], |op| matches!(op, Op::CatchPad | Op::CleanupPad)),
                "must be within `none`, a `catchpad` or a `cleanuppad`",
            )?;
            let handlers = operands.len() - 1 - usize::from(unwind_target(function, inst).is_some());
            let is_handler = |handler: &Value| {
                handler
                    .block()
                    .and_then(|handler| opening(function, handler))
                    .is_none_or(|op| matches!(op, Op::CatchPad | Op::Invalid { .. }))
            };
            require(
                op == Op::CleanupPad || handlers > 0 && operands[1..=handlers].iter().all(is_handler),
                "needs handlers that each start with a `catchpad`",
            )
        }
        _ => Ok(()),
    }
}
