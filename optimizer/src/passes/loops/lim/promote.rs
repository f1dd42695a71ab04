//! Keeps a location that an innermost loop updates in a value: one load before the loop, and one store on each exit.
//!
//! Some store to it must be certain, so that no thread sees a store that the program would not have made. The accesses
//! are pointed at a new stack slot, which is then promoted like any other.

use ir_syntax::edit::{Editor, NewInst, Position, Use};
use ir_syntax::ir::{Access, Block, Inst, Op, Symbol, Type, Value};

use super::{allows_motion, certain_insts, is_constant_offset};
use crate::analysis::alias::{Alias, Location, is_simple_access};
use crate::analysis::loops::{Loop, Loops};
use crate::passes::FunctionContext;
use crate::passes::loops::chosen_loops;
use crate::passes::scalar::ssa;
use crate::semantics::effects::Effects;
use crate::transform::motion::sweep;
use crate::transform::{loop_forms, name_after};

/// Each access is compared with each other, so a loop with more is left alone.
const MAX_ACCESSES: usize = 64;

/// All the accesses of one location in a loop.
struct Group {
    certain_store: Inst,
    members: Vec<Inst>,
}

pub(super) fn run(cx: &mut FunctionContext<'_>) {
    let (loops, mut alias) = (cx.loops(), Alias::new(cx.program()));
    let innermost = chosen_loops(cx, &loops).into_iter().filter(|&id| loops.children(id).is_empty());
    let plans: Vec<(Loop, Vec<Group>)> =
        innermost.filter_map(|id| Some((id, groups(cx, &mut alias, &loops, id)?))).collect();
    let mut slots = Vec::new();
    for (id, groups) in plans {
        let preheader = loop_forms::preheader(&mut cx.editor, &loops, id);
        let exits = own_exits(&mut cx.editor, &loops, id);
        for group in groups {
            cx.done(group.certain_store, "kept this location in a value during the loop");
            slots.push(group.redirect(cx, (&loops, id), preheader, &exits));
        }
    }
    ssa::promote_all(cx, &slots);
}

fn groups(cx: &FunctionContext<'_>, alias: &mut Alias<'_>, loops: &Loops, id: Loop) -> Option<Vec<Group>> {
    let (editor, mut accesses) = (&cx.editor, Vec::new());
    for inst in loops.blocks(id).iter().flat_map(|&block| editor.insts(block)) {
        let (op, effects) = (editor.op(inst), cx.effects(inst));
        let leaves_otherwise = effects.intersects(Effects::UNWINDS | Effects::MAY_NOT_RETURN);
        if leaves_otherwise || op.is_terminator() && !matches!(op, Op::Br | Op::Switch) || accesses.len() > MAX_ACCESSES
        {
            return None;
        }
        accesses.extend(effects.intersects(Effects::READS | Effects::WRITES).then_some(inst));
    }
    if !allows_motion(cx, loops, id) || loops.exits(id, &cx.cfg()).next().is_none() {
        return None;
    }
    let mut groups = Vec::<Group>::new();
    for store in certain_insts(cx, loops, id) {
        if matches!(editor.op(store), Op::Store(_))
            && is_simple_access(editor, store)
            && steps_inside(editor, (loops, id), editor.operand(store, 1)).is_some()
            && !groups.iter().any(|group| group.members.contains(&store))
        {
            groups.extend(Group::around(editor, alias, store, &accesses));
        }
    }
    (!groups.is_empty()).then_some(groups)
}

/// The constant offsets by which the loop computes a pointer from one that it does not change, the last one first.
fn steps_inside(editor: &Editor, (loops, id): (&Loops, Loop), mut pointer: Value) -> Option<Vec<Inst>> {
    let mut steps = Vec::new();
    while let Some(step) = pointer.inst().filter(|&step| loops.contains(id, editor.block_of(step))) {
        steps.push(is_constant_offset(editor, step).then_some(step)?);
        pointer = editor.operand(step, 0);
    }
    Some(steps)
}

/// A block for each edge out of the loop, which only that edge enters.
fn own_exits(editor: &mut Editor, loops: &Loops, id: Loop) -> Vec<Block> {
    let mut exits = Vec::new();
    for inst in loops.blocks(id).iter().filter_map(|&block| editor.terminator(block)).collect::<Vec<_>>() {
        for index in 0..editor.operands(inst).len() {
            let Some(target) = editor.operand(inst, index).block().filter(|&to| !loops.contains(id, to)) else {
                continue;
            };
            let is_shared = editor.use_count(target) > 1;
            exits.push(if is_shared {
                editor.split_edge(Use { inst, index }, name_after(editor, target, "exit"))
            } else {
                target
            });
        }
    }
    exits
}

fn value_type(editor: &Editor, access: Inst) -> Type {
    if let Op::Store(_) = editor.op(access) { editor.ty(editor.operand(access, 0)) } else { editor.ty(access) }
}

impl Group {
    /// `None` if anything else may touch the location.
    fn around(editor: &Editor, alias: &mut Alias<'_>, certain_store: Inst, accesses: &[Inst]) -> Option<Self> {
        let program = alias.program;
        let locate = |access| Location::of(program, editor, access);
        let address = locate(certain_store).address;
        let (members, others): (Vec<Inst>, Vec<Inst>) = accesses.iter().partition(|&&access| {
            is_simple_access(editor, access)
                && value_type(editor, access) == value_type(editor, certain_store)
                && locate(access).address.distance_to(&address) == Some(0)
        });
        let is_apart = members.iter().map(|&member| locate(member)).all(|location| {
            others
                .iter()
                .all(|&other| !alias.may_read(editor, other, &location) && !alias.may_write(editor, other, &location))
        });
        is_apart.then_some(Self { certain_store, members })
    }

    /// Gives the slot.
    fn redirect(
        &self,
        cx: &mut FunctionContext<'_>,
        the_loop: (&Loops, Loop),
        preheader: Block,
        exits: &[Block],
    ) -> Inst {
        let (program, editor, store) = (cx.program(), &mut cx.editor, self.certain_store);
        let (pointer, ty) = (editor.operand(store, 1), value_type(editor, store));
        for step in steps_inside(editor, the_loop, pointer).into_iter().flatten().rev() {
            editor.move_inst(step, Position::End(preheader));
        }
        let (name, access) =
            (name_after(editor, pointer, "held"), Access::plain(editor.op(store).access().and_then(|it| it.align)));
        let slot_type = Type::pointer(program.types().data_layout().alloca_address_space);
        let slot = NewInst::new(Op::Alloca { ty, align: access.align }, slot_type, &[]).named(name);
        let slot = editor.insert(Position::Start(editor.entry()), slot);
        let tag = editor.attachment(store, Symbol::TBAA);
        let tag = tag.filter(|_| self.members.iter().all(|&member| editor.attachment(member, Symbol::TBAA) == tag));
        let mut copy = |position, from: Value, to: Value| {
            let load = editor.insert(position, NewInst::new(Op::Load(access), ty, &[from]).named(name).like(store));
            let write = editor.insert(
                Position::After(load),
                NewInst::new(Op::Store(access), Type::VOID, &[load.into(), to]).like(store),
            );
            [load, write].into_iter().for_each(|inst| editor.set_attachment(inst, Symbol::TBAA, tag));
        };
        copy(Position::End(preheader), pointer, slot.into());
        exits.iter().for_each(|&exit| copy(Position::AfterPhis(exit), slot.into(), pointer));
        for &member in &self.members {
            let index = editor.operands(member).len() - 1;
            let old = editor.operand(member, index);
            editor.set_operand(member, index, slot);
            sweep(program, editor, &[old]);
        }
        slot
    }
}
