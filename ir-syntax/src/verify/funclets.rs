//! Funclets nest, and unwinding leaves them in order: an edge leaves any number of pads and enters one, and all the
//! edges that leave a pad lead to the same place.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Checker;
use super::bundles::bundles;
use super::exceptions::unwind_target;
use crate::dialect::Versions;
use crate::ir::{Block, Function, Inst, Op};
use crate::meaning::Entry;
use crate::{Code, Diagnostic};

/// Pads are followed outwards so far, beyond which they are taken to be sound.
const NESTING: usize = 1000;

/// The personalities under which each handler becomes a function of its own.
const OUTLINING: &[&str] =
    &["__CxxFrameHandler3", "__C_specific_handler", "_except_handler3", "_except_handler4", "ProcessCLRException"];

/// The pad that a pad is within.
fn parent(function: &Function, pad: Inst) -> Option<Inst> {
    function.operands(pad).first()?.inst().filter(|&parent| function.op(parent).is_pad())
}

impl Checker<'_> {
    pub(super) fn check_funclets(&mut self, function: &Function) {
        let mut exits = FxHashMap::default();
        for inst in function.blocks().filter_map(|block| function.terminator(block)) {
            if let Err(rule) = check_edge(function, inst, &mut exits) {
                let message = format!("`{}` {rule}", function.op(inst).name());
                return self.report(Diagnostic::error(Code::ExceptionHandling, function.span(inst), message));
            }
        }
        self.check_funclet_tokens(function);
        let nested = on_circle(function, |pad| parent(function, pad)).map(|pad| (pad, "this pad is within itself"));
        let unwinding = || {
            on_circle(function, |pad| *exits.get(&pad)?).map(|pad| (pad, "unwinding from this pad leads back to it"))
        };
        if let Some((pad, message)) = nested.or_else(unwinding) {
            self.report(Diagnostic::error(Code::ExceptionHandling, function.span(pad), message));
        }
    }

    /// Where handlers are outlined, a call that stays a call must say which pad it is in.
    fn check_funclet_tokens(&mut self, function: &Function) {
        let personality = function.signature().personality.and_then(|it| self.without_casts(it));
        if personality.is_none_or(|name| !OUTLINING.iter().any(|it| *it.as_bytes() == *self.context.name_text(name))) {
            return;
        }
        let opens_funclet = |block| {
            function.first_non_phi(block).is_some_and(|it| matches!(function.op(it), Op::CatchPad | Op::CleanupPad))
        };
        let mut pending: Vec<Block> = function.blocks().filter(|&block| opens_funclet(block)).collect();
        let mut seen: FxHashSet<Block> = pending.iter().copied().collect();
        while let Some(block) = pending.pop() {
            for call in
                function.insts(block).filter(|&call| function.called_entry(call).is_some_and(Entry::calls_runtime))
            {
                if bundles(function, call).all(|(tag, _)| tag != b"funclet") && self.has_rule(Versions::since(19)) {
                    let message = "in a `catchpad` or a `cleanuppad`, this call needs a \"funclet\" bundle";
                    self.report(Diagnostic::error(Code::ExceptionHandling, function.operand_span(call, 0), message));
                }
            }
            let Some(last) = function.terminator(block).filter(|&last| function.op(last) != Op::CatchRet) else {
                continue;
            };
            let stays = |&next: &Block| Some(next) != unwind_target(function, last);
            pending.extend(function.successors(block).filter(stays).filter(|&next| seen.insert(next)));
        }
    }
}

/// A pad from which `next` leads back to it.
fn on_circle(function: &Function, next: impl Fn(Inst) -> Option<Inst>) -> Option<Inst> {
    let mut reached_from = FxHashMap::default();
    function.parsed_insts().filter(|&inst| function.op(inst).is_pad()).find_map(|start| {
        let mut pad = start;
        loop {
            if let Some(&earlier) = reached_from.get(&pad) {
                return (earlier == start).then_some(pad);
            }
            reached_from.insert(pad, start);
            pad = next(pad)?;
        }
    })
}

/// `exits` has the pad that each pad unwinds to, as far as is known; `None` is the caller.
fn check_edge(function: &Function, inst: Inst, exits: &mut FxHashMap<Inst, Option<Inst>>) -> Result<(), &'static str> {
    let source = match function.op(inst) {
        Op::Invoke(_) => {
            bundles(function, inst).find(|(tag, _)| *tag == b"funclet").and_then(|(_, pads)| pads.first()?.inst())
        }
        Op::CleanupRet => function.operand(inst, 0).inst(),
        // One that unwinds to the caller may stand in a pad that does not, since it may never unwind at all.
        Op::CatchSwitch { unwinds_to_caller: false } => Some(inst),
        _ => return Ok(()),
    };
    let target =
        unwind_target(function, inst).and_then(|block| function.insts(block).find(|&inst| function.op(inst).is_pad()));
    if target.is_some_and(|target| function.op(target) == Op::LandingPad) || function.called_intrinsic(inst).is_some() {
        return Ok(());
    }
    let outer = target.and_then(|target| parent(function, target));
    let mut pad = source.filter(|&source| function.op(source).is_pad());
    for _ in 0..NESTING {
        let Some(left) = pad.filter(|_| pad != outer) else {
            return if pad == outer { Ok(()) } else { Err("unwinds into more than one pad at once") };
        };
        if pad == target {
            return Err("unwinds to a pad that it is in");
        }
        if *exits.entry(left).or_insert(target) != target {
            return Err("leaves a pad for another place than that pad's other edges do");
        }
        if target.is_some() && function.op(left) == (Op::CatchSwitch { unwinds_to_caller: true }) {
            return Err("leaves a `catchpad` for another place than its `catchswitch` does");
        }
        pad = parent(function, left);
    }
    Ok(())
}
