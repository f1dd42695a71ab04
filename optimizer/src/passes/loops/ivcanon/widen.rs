//! Replaces a narrow counter that cannot wrap, and that is extended to index memory, by a wide one.
//!
//! A narrow value's *twin* is its extension, computed from the wide counter. Extensions become the twin, sums that
//! cannot wrap get twins of their own, comparisons move to the twin, and every other use truncates it.

use ir_syntax::Module;
use ir_syntax::dialect::Construct;
use ir_syntax::edit::{Editor, NewInst, Position};
use ir_syntax::ir::{BinaryOp, Block, CastOp, Flags, Inst, Name, Op, Type, Value};

use crate::analysis::evolution;
use crate::analysis::loops::{Loop, Loops};
use crate::passes::FunctionContext;
use crate::passes::loops::chosen_loops;
use crate::transform::builder::Builder;
use crate::transform::tidy::remove_dead;
use crate::transform::{loop_forms, name_after};

#[derive(Clone, Copy)]
struct Plan {
    phi: Inst,
    /// What the phi takes on every back edge.
    next: Inst,
    step: i128,
    extension: Extension,
}

#[derive(Clone, Copy)]
struct Extension {
    signed: bool,
    wide: Type,
}

impl Extension {
    fn flag(self) -> Flags {
        if self.signed { Flags::NSW } else { Flags::NUW }
    }

    fn is_done_by(self, editor: &Editor, inst: Inst) -> bool {
        let agrees = match editor.op(inst) {
            Op::Cast(CastOp::SExt) => self.signed,
            Op::Cast(CastOp::ZExt) => !self.signed || editor.flags(inst).contains(Flags::NNEG),
            _ => false,
        };
        agrees && editor.ty(inst) == self.wide
    }

    fn is_applied_to(self, editor: &Editor, inst: Inst) -> bool {
        editor.uses(inst).any(|at| self.is_done_by(editor, at.inst))
    }

    /// Whether the instruction gives the same on extended operands.
    fn commutes_with(self, editor: &Editor, inst: Inst) -> bool {
        matches!(editor.op(inst), Op::Binary(BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul | BinaryOp::Shl))
            && editor.flags(inst).contains(self.flag())
    }
}

pub(super) fn run(cx: &mut FunctionContext<'_>) {
    let loops = cx.loops();
    let plans: Vec<(Loop, Plan)> = chosen_loops(cx, &loops)
        .into_iter()
        .flat_map(|id| plans(cx, &loops, id).into_iter().map(move |plan| (id, plan)))
        .collect();
    let preheaders: Vec<Block> =
        plans.iter().map(|&(id, _)| loop_forms::preheader(&mut cx.editor, &loops, id)).collect();
    let loops = cx.loops();
    for ((_, plan), preheader) in plans.into_iter().zip(preheaders) {
        // Widening an outer counter may have taken this one's last use.
        if let Some(id) = [plan.phi, plan.next]
            .iter()
            .all(|&inst| cx.editor.has_inst(inst))
            .then(|| loops.headed_by(cx.editor.block_of(plan.phi)))
            .flatten()
        {
            cx.done(
                plan.phi,
                format_args!("widened this counter to `{}`", cx.module.context().show_type(plan.extension.wide)),
            );
            Widening { editor: &mut cx.editor, loops: &loops, id, preheader, plan }.apply(cx.module);
        }
    }
}

fn plans(cx: &FunctionContext<'_>, loops: &Loops, id: Loop) -> Vec<Plan> {
    let (editor, wide) = (&cx.editor, Type::int(cx.module.types().data_layout().index_bits(0)));
    let is_wanted = |phi: Inst, extension: Extension| {
        let is_through = |user| extension.commutes_with(editor, user) && extension.is_applied_to(editor, user);
        extension.is_applied_to(editor, phi) || editor.uses(phi).any(|at| is_through(at.inst))
    };
    let extensions = [true, false].map(|signed| Extension { signed, wide });
    let header = loops.header(id);
    if !editor.phis(header).any(|phi| extensions.iter().any(|&it| is_wanted(phi, it)))
        || loop_forms::header_obstacle(editor, header).is_some()
    {
        return Vec::new();
    }
    let (evolutions, _) = evolution::analyze(editor, cx.module.types(), &cx.dominators(), loops, id);
    let plans = evolutions.counter_phis().filter_map(|(phi, counter)| {
        let next = evolutions.only_incoming(phi, true)?.inst()?;
        let extension = extensions.into_iter().find(|&it| counter.no_wrap.contains(it.flag()) && is_wanted(phi, it))?;
        (matches!(editor.op(next), Op::Binary(_)) && editor.operands(next).contains(&phi.into())).then_some(Plan {
            phi,
            next,
            step: counter.step,
            extension,
        })
    });
    plans.collect()
}

struct Widening<'a> {
    editor: &'a mut Editor,
    loops: &'a Loops,
    id: Loop,
    preheader: Block,
    plan: Plan,
}

impl Widening<'_> {
    fn apply(&mut self, module: &Module) {
        let Plan { phi, next, step, extension } = self.plan;
        let header = self.loops.header(self.id);
        let wide = self.emit(phi, Op::Phi, &[]);
        let amount = self.editor.context().int(extension.wide, step).into();
        let wide_next = self.emit(next, Op::Binary(BinaryOp::Add), &[wide.into(), amount]);
        self.editor.set_flags(wide_next, Flags::NSW);
        for entry in self.editor.phi_entries(phi).collect::<Vec<_>>() {
            let value = if entry.block == self.preheader { self.extend(entry.value) } else { wide_next.into() };
            self.editor.add_phi_entry(wide, value, entry.block);
        }
        let (mut twins, mut done) = (vec![(phi, wide)], 0);
        // In the last iteration the next value may wrap, and is then only the low bits of the wide one.
        let is_next_exact = self.editor.op(next) == Op::Binary(BinaryOp::Add)
            && extension.commutes_with(self.editor, next)
            && (extension.signed || step > 0);
        twins.extend(is_next_exact.then_some((next, wide_next)));
        while let Some(&(narrow, twin)) = twins.get(done) {
            for at in self.editor.uses(narrow).collect::<Vec<_>>() {
                twins.extend(self.move_use(at.inst, at.index, twin).map(|twin| (at.inst, twin)));
            }
            done += 1;
        }
        twins.extend((!is_next_exact).then_some((next, wide_next)));
        let mut made = Vec::new();
        for (narrow, twin) in twins {
            let name = self.editor.value_name(narrow).filter(|name| matches!(name, Name::Text(_)));
            let (operands, position) =
                ([twin.into()], if narrow == phi { Position::AfterPhis(header) } else { Position::After(twin) });
            let low = NewInst::new(Op::Cast(CastOp::Trunc), self.editor.ty(narrow), &operands).named(name).like(narrow);
            let is_exact =
                (narrow != next || is_next_exact) && module.accepts(Construct::operation(low.op, extension.flag()));
            let low = self.editor.insert(position, if is_exact { low.flags(extension.flag()) } else { low });
            self.editor.replace(narrow, low);
            made.push(low);
        }
        remove_dead(self.editor, &made);
    }

    /// Makes a user of a narrow value use its twin if it can, and gives the user's own twin if it gets one.
    fn move_use(&mut self, user: Inst, index: usize, twin: Inst) -> Option<Inst> {
        let (extension, op) = (self.plan.extension, self.editor.op(user));
        if extension.is_done_by(self.editor, user) {
            self.editor.replace(user, twin);
            return None;
        }
        let is_inside = |inst| self.loops.contains(self.id, self.editor.block_of(inst));
        let &[left, right] = self.editor.operands(user) else { return None };
        let other = if index == 0 { right } else { left };
        let is_test = matches!(op, Op::ICmp(test) if extension.signed || !test.is_signed());
        let is_index = extension.commutes_with(self.editor, user)
            && extension.is_applied_to(self.editor, user)
            && user != self.plan.next;
        if !(is_test || is_index) || !is_inside(user) || other.inst().is_some_and(is_inside) {
            return None;
        }
        let mut operands = [self.extend(other); 2];
        operands[index] = twin.into();
        if is_test {
            self.editor.rewrite(user, op, &operands);
            self.editor.set_flags(user, Flags::empty());
            return None;
        }
        let wide = self.emit(user, op, &operands);
        self.editor.set_flags(wide, extension.flag());
        Some(wide)
    }

    fn emit(&mut self, model: Inst, op: Op, operands: &[Value]) -> Inst {
        let (ty, name) = (self.plan.extension.wide, name_after(self.editor, model, "wide"));
        self.editor.insert(Position::After(model), NewInst::new(op, ty, operands).named(name).like(model))
    }

    /// An invariant, extended before the loop.
    fn extend(&mut self, value: Value) -> Value {
        let (Extension { signed, wide }, name) = (self.plan.extension, name_after(self.editor, value, "wide"));
        let mut builder = Builder { editor: self.editor, block: self.preheader, like: self.plan.next };
        builder.emit(Op::Cast(if signed { CastOp::SExt } else { CastOp::ZExt }), wide, &[value], name)
    }
}
