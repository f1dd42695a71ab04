//! Dead store elimination.
//!
//! A write is *dead* if, on every path from it, its bytes are written again or their object ends before anything may
//! read them. Each write is followed forwards for a bounded number of steps. An `alloca` that is never read loses all
//! its writes at once, however far apart they are.

use cranelift_entity::SecondaryMap;
use ir_syntax::edit::{Editor, Use};
use ir_syntax::graph::Cfg;
use ir_syntax::ir::{Block, Function, Inst, Op, Value};
use ir_syntax::meaning::Intrinsic;

use crate::analysis::alias::{Alias, Location, is_simple_access};
use crate::analysis::objects::{Object, may_resume};
use crate::analysis::references::References;
use crate::passes::{FunctionContext, Pass, Scope};
use crate::semantics::calls::{PlainTransfer, is_lifetime_marker};
use crate::semantics::effects::Effects;

use crate::transform::motion::remove_and_sweep;

pub(crate) static PASS: Pass = Pass {
    name: "dse",
    title: "Remove dead stores",
    summary: "Remove writes to memory that is written again, or ends, before anything reads it",
    llvm_name: Some("dse"),
    keeps_pointee_types: true,
    scope: Scope::Function(|cx| run(cx, None)),
};

/// How many instructions and edges are followed from one write.
const MAX_STEPS: usize = 400;

pub(crate) fn run(cx: &mut FunctionContext<'_>, references: Option<&References>) {
    let (cfg, program) = (cx.cfg(), cx.program());
    let mut search =
        Search { cfg: &cfg, alias: Alias::new(program), entered_for: SecondaryMap::new(), work: Vec::new() };
    search.alias.references = references;
    let (mut dead, mut given_up) = (Vec::new(), Vec::new());
    let editor = &cx.editor;
    let mut resumes = None;
    for inst in cfg.reverse_postorder().iter().flat_map(|&block| editor.insts(block)) {
        if matches!(editor.op(inst), Op::Alloca { .. }) && editor.flags(inst).is_empty() {
            dead.extend(
                writes_if_unread(editor, inst).into_iter().flatten().map(|write| (write, "nothing reads its slot")),
            );
        } else if is_plain_write(editor, inst) {
            match search.is_dead(editor, inst) {
                // After `longjmp`, a path that the graph does not have may read it.
                Some(true) if *resumes.get_or_insert_with(|| may_resume(program, editor)) => {}
                Some(true) => dead.push((inst, "its bytes are written again or end before they are read")),
                Some(false) => {}
                None => given_up.push(inst),
            }
        }
    }
    for write in given_up {
        cx.missed(write, format_args!("gave up on this write after {MAX_STEPS} instructions"));
    }
    for (write, why) in dead {
        if cx.editor.has_inst(write) {
            cx.done(write, format_args!("removed this write: {why}"));
            remove_and_sweep(program, &mut cx.editor, write);
        }
    }
}

/// A store, `memset` or `memcpy` that does nothing else.
fn is_plain_write(function: &Function, inst: Inst) -> bool {
    match function.op(inst) {
        Op::Store(_) => is_simple_access(function, inst),
        _ => PlainTransfer::of(function, inst).is_some(),
    }
}

fn writes_if_unread(editor: &Editor, alloca: Inst) -> Option<Vec<Inst>> {
    let (mut pointers, mut writes) = (vec![alloca], Vec::new());
    while let Some(pointer) = pointers.pop() {
        for Use { inst, index } in editor.uses(pointer) {
            match editor.op(inst) {
                Op::GetElementPtr(_) => pointers.push(inst),
                // The address of a store and the destination of a call are both operand 1.
                _ if index == 1 && is_plain_write(editor, inst) => writes.push(inst),
                _ if is_lifetime_marker(editor, inst) => {}
                _ => return None,
            }
        }
    }
    Some(writes)
}

struct Search<'a> {
    cfg: &'a Cfg,
    alias: Alias<'a>,
    /// The last write from which the search entered each block.
    entered_for: SecondaryMap<Block, Option<Inst>>,
    work: Vec<Inst>,
}

enum Fate {
    Killed,
    Needed,
}

impl Search<'_> {
    /// `None` if the steps run out.
    fn is_dead(&mut self, editor: &Editor, write: Inst) -> Option<bool> {
        let footprint = self.alias.footprint(editor, write);
        let (location, _) = footprint.parts.first()?;
        let mut steps = MAX_STEPS;
        self.work.clear();
        self.work.extend(editor.next_inst(write));
        while let Some(inst) = self.work.pop() {
            steps = steps.checked_sub(usize::from(!editor.op(inst).is_debug()))?;
            match (self.fate(editor, inst, location), editor.next_inst(inst)) {
                (Some(Fate::Needed), _) => return Some(false),
                (Some(Fate::Killed), _) => {}
                (None, Some(next)) => self.work.push(next),
                (None, None) => {
                    for block in editor.successors(editor.block_of(inst)) {
                        steps = steps.checked_sub(1)?;
                        // A loop may be endless, and a debugger or a signal handler may then look.
                        let goes_back = self.cfg.place(block) <= self.cfg.place(editor.block_of(inst));
                        if goes_back && !location.object.is_in_frame(editor) {
                            return Some(false);
                        }
                        if self.entered_for[block].replace(write) != Some(write) {
                            self.work.extend(editor.first_inst(block));
                        }
                    }
                }
            }
        }
        Some(true)
    }

    fn fate(&mut self, editor: &Editor, inst: Inst, location: &Location) -> Option<Fate> {
        // From here on the same names would stand for another address.
        if location.address.parts().any(|part| part == inst.into()) {
            return Some(Fate::Needed);
        }
        let effects = Effects::of(self.alias.program, editor, inst);
        let may_leave = effects.intersects(Effects::UNWINDS | Effects::MAY_NOT_RETURN)
            || matches!(editor.op(inst), Op::Ret | Op::Unreachable);
        if may_leave && !location.object.is_in_frame(editor)
            || effects.contains(Effects::READS) && self.alias.may_read(editor, inst, location)
        {
            return Some(Fate::Needed);
        }
        let covers = |alias: &mut Alias| alias.footprint(editor, inst).parts[0].0.covers(location);
        let is_killed = effects.contains(Effects::WRITES)
            && (is_plain_write(editor, inst) && covers(&mut self.alias) || ends(editor, inst, location.object));
        is_killed.then_some(Fate::Killed)
    }
}

/// Whether the instruction ends the life of a whole `alloca`.
fn ends(function: &Function, inst: Inst, object: Object) -> bool {
    let is_whole = |size: &[Value], slot: Value| match (size, function.definition(slot)) {
        ([], _) => true,
        (&[size], Some((Op::Alloca { .. }, _))) => function.signed_constant(size) == Some(-1),
        _ => false,
    };
    function.calls(inst, Intrinsic::LifetimeEnd)
        && function
            .call_args(inst)
            .split_last()
            .is_some_and(|(&slot, size)| object == Object::Private(slot) && is_whole(size, slot))
}
