//! Loop-invariant motion.
//!
//! An instruction whose operands do not change in a loop moves to the preheader of the outermost loop for which that
//! is so. A load also needs that nothing in the loop writes its memory. What may trap moves only if it is *certain*:
//! sure to run once its loop is entered. Then `promote` keeps memory that a loop updates in a value.

mod promote;

use std::cell::OnceCell;
use std::ops::Range;

use cranelift_entity::SecondaryMap;
use ir_syntax::edit::Position;
use ir_syntax::ir::{Block, Function, Inst, Op};
use ir_syntax::meaning::Traits;

use super::{chosen_loops, has_hint};
use crate::analysis::alias::{Alias, Location, is_simple_access};
use crate::analysis::frees::may_have_freed;
use crate::analysis::loops::{Loop, Loops};
use crate::analysis::objects::is_safe_load;
use crate::passes::{FunctionContext, Pass, Scope};
use crate::semantics::effects::Effects;
use crate::transform::loop_forms;
use crate::transform::motion::speculate;

pub(super) static PASS: Pass = Pass {
    name: "lim",
    title: "Move invariant code out of loop",
    summary: "Computes before a loop what does not change in it, and keeps memory that it updates in a value",
    llvm_name: Some("licm"),
    keeps_pointee_types: false,
    scope: Scope::Loops(run),
};

/// How many loops an instruction leaves in one run.
const MAX_LEVELS: usize = 8;
/// In a loop with more writes than this, no load is checked against them.
const MAX_WRITES: usize = 128;

fn run(cx: &mut FunctionContext<'_>) {
    let loops = cx.loops();
    let (moves, is_certain, refusals) = {
        let mut solver = Solver::new(cx, &loops);
        (solver.solve(), solver.is_certain, solver.refusals)
    };
    for (inst, reason) in refusals {
        cx.missed(inst, format_args!("this stays in the loop: {reason}"));
    }
    let mut preheaders = SecondaryMap::<Loop, Option<Block>>::new();
    for (inst, id) in moves {
        cx.done(inst, format_args!("moved this before the loop at `{}`", cx.show(loops.header(id))));
        if !is_certain[inst] || loops.innermost(cx.editor.block_of(inst)) != Some(id) {
            speculate(&mut cx.editor, inst);
        }
        let preheader = *preheaders[id].get_or_insert_with(|| loop_forms::preheader(&mut cx.editor, &loops, id));
        cx.editor.move_inst(inst, Position::End(preheader));
    }
    promote::run(cx);
}

/// Whether code may move to before the loop.
fn allows_motion(cx: &FunctionContext<'_>, loops: &Loops, id: Loop) -> bool {
    loop_forms::header_obstacle(&cx.editor, loops.header(id)).is_none() && !has_hint(cx, loops, id, "llvm.licm.disable")
}

/// The instructions that are sure to run once the loop is entered.
fn certain_insts(cx: &FunctionContext<'_>, loops: &Loops, id: Loop) -> Vec<Inst> {
    let (function, cfg): (&Function, _) = (&cx.editor, cx.cfg());
    // No edge so far goes past a block whose place is at least this.
    let (mut certain, mut furthest) = (Vec::new(), None);
    for &block in loops.blocks(id).iter().take_while(|&&block| loops.innermost(block) == Some(id)) {
        for inst in function.insts(block) {
            certain.extend((cfg.place(block) >= furthest).then_some(inst));
            if cx.effects(inst).intersects(Effects::UNWINDS | Effects::MAY_NOT_RETURN) {
                return certain;
            }
        }
        for &target in cfg.successors(block) {
            if loops.innermost(target) != Some(id) || cfg.place(target) <= cfg.place(block) {
                return certain;
            }
            furthest = furthest.max(cfg.place(target));
        }
    }
    certain
}

struct Solver<'a> {
    cx: &'a FunctionContext<'a>,
    loops: &'a Loops,
    alias: Alias<'a>,
    /// The instructions that may write, with those of each loop together, and each block's run of them.
    writes: Vec<Inst>,
    writes_in: SecondaryMap<Block, Range<usize>>,
    is_open: SecondaryMap<Loop, bool>,
    is_certain: SecondaryMap<Inst, bool>,
    /// The outermost loop that each instruction can leave.
    leaves: SecondaryMap<Inst, Option<Loop>>,
    may_have_freed: OnceCell<SecondaryMap<Block, bool>>,
    refusals: Vec<(Inst, &'static str)>,
}

impl<'a> Solver<'a> {
    fn new(cx: &'a FunctionContext<'a>, loops: &'a Loops) -> Self {
        let (writes, writes_in, is_open, is_certain, leaves, refusals) = Default::default();
        let mut this = Self {
            cx,
            loops,
            alias: Alias::new(cx.program()),
            writes,
            writes_in,
            is_open,
            is_certain,
            leaves,
            may_have_freed: OnceCell::new(),
            refusals,
        };
        for &block in loops.innermost_first().filter(|&id| loops.parent(id).is_none()).flat_map(|id| loops.blocks(id)) {
            let start = this.writes.len();
            this.writes.extend(cx.editor.insts(block).filter(|&inst| cx.effects(inst).contains(Effects::WRITES)));
            this.writes_in[block] = start..this.writes.len();
        }
        for id in chosen_loops(cx, loops) {
            this.is_open[id] = allows_motion(cx, loops, id);
            certain_insts(cx, loops, id).into_iter().for_each(|inst| this.is_certain[inst] = true);
        }
        this
    }

    /// What moves, and out of which loop, each after its operands.
    fn solve(&mut self) -> Vec<(Inst, Loop)> {
        let (editor, loops, mut invariants) = (&self.cx.editor, self.loops, Vec::new());
        for &block in self.cx.cfg().reverse_postorder().iter().filter(|&&block| loops.innermost(block).is_some()) {
            for inst in editor.insts(block) {
                let around = loops.around(block).take(MAX_LEVELS).enumerate();
                self.leaves[inst] =
                    around.take_while(|&(level, id)| self.can_leave(inst, id, level)).last().map(|(_, id)| id);
                invariants.extend(self.leaves[inst].map(|id| (inst, id)));
            }
        }
        // An address at a constant offset costs nothing where it is used, and a register if it is kept.
        for &(inst, _) in invariants.iter().rev() {
            if is_constant_offset(editor, inst) && editor.uses(inst).all(|at| self.leaves[at.inst].is_none()) {
                self.leaves[inst] = None;
            }
        }
        invariants.retain(|&(inst, _)| self.leaves[inst].is_some());
        invariants
    }

    fn can_leave(&mut self, inst: Inst, id: Loop, level: usize) -> bool {
        let (cx, loops) = (self.cx, self.loops);
        let (editor, op) = (&cx.editor, cx.editor.op(inst));
        let is_invariant = |operand: Inst| {
            !loops.contains(id, editor.block_of(operand))
                || self.leaves[operand].is_some_and(|left| loops.depth(left) <= loops.depth(id))
        };
        if !self.is_open[id] || !editor.operands(inst).iter().filter_map(|operand| operand.inst()).all(is_invariant) {
            return false;
        }
        let effects = cx.effects(inst);
        let is_load = matches!(op, Op::Load(_));
        if !(Effects::READS | Effects::MAY_TRAP).contains(effects)
            || cx.program().gives_new_memory(editor, inst)
            || is_load && !is_simple_access(editor, inst)
        {
            return false;
        }
        let is_safe = || level == 0 && self.is_certain[inst] || is_load && self.may_load_before(inst, id);
        let refusal = if effects.contains(Effects::MAY_TRAP) && !is_safe() {
            Some("it may trap, and the loop might not have run it")
        } else if effects.contains(Effects::READS) {
            self.written_in(inst, id)
        } else {
            None
        };
        self.refusals.extend(refusal.filter(|_| level == 0).map(|reason| (inst, reason)));
        refusal.is_none()
    }

    /// Whether a load may run before the loop even if the loop would not have run it.
    fn may_load_before(&self, load: Inst, id: Loop) -> bool {
        let (program, editor, cfg) = (self.cx.program(), &self.cx.editor, self.cx.cfg());
        let may_have_freed = || {
            let is_after = self.may_have_freed.get_or_init(|| may_have_freed(program, editor, &cfg));
            cfg.predecessors(self.loops.header(id)).iter().any(|&from| !self.loops.contains(id, from) && is_after[from])
        };
        is_safe_load(program, editor, load, may_have_freed) && !program.function_has(editor, Traits::WATCHED)
    }

    /// Why what a load or a call reads may change in the loop, if so.
    fn written_in(&mut self, reader: Inst, id: Loop) -> Option<&'static str> {
        let (editor, blocks) = (&self.cx.editor, self.loops.blocks(id));
        let writes = &self.writes[self.writes_in[blocks[0]].start..self.writes_in[*blocks.last()?].end];
        if writes.len() > MAX_WRITES {
            return Some("the loop has too many writes to check");
        }
        let location =
            matches!(editor.op(reader), Op::Load(_)).then(|| Location::of(self.cx.program(), editor, reader));
        let may_write =
            |&write: &Inst| location.as_ref().is_none_or(|location| self.alias.may_write(editor, write, location));
        writes.iter().any(may_write).then_some("the loop may write what it reads")
    }
}

fn is_constant_offset(function: &Function, inst: Inst) -> bool {
    matches!(function.op(inst), Op::GetElementPtr(_))
        && function.operands(inst)[1..].iter().all(|index| index.constant().is_some())
}
