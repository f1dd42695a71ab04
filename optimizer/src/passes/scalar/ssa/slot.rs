//! Which `alloca`s can be promoted.

use ir_syntax::edit::{Editor, Use};
use ir_syntax::ir::{CastOp, Flags, Function, Inst, Op, Type};
use rustc_hash::FxHashSet;

use crate::semantics::calls::is_lifetime_marker;
use crate::semantics::program::Program;

pub(super) struct Slot {
    pub(super) alloca: Inst,
    /// The type of every access. It need not be the allocated one: rustc allocates arrays of bytes.
    pub(super) ty: Type,
    pub(super) loads: Vec<Inst>,
    pub(super) stores: Vec<Inst>,
    /// Lifetime markers, and the casts that serve only them.
    pub(super) markers: Vec<Inst>,
}

pub(super) struct SlotFinder {
    /// If the function calls something like `setjmp`, the instructions that surely run before that. A later store may be
    /// read after the second return, by an edge that the graph does not have.
    before_second_return: Option<FxHashSet<Inst>>,
}

impl SlotFinder {
    pub(super) fn new(program: Program<'_>, function: &Function) -> Self {
        let returns_twice = |inst| program.returns_twice(function, inst);
        let early = || function.insts(function.entry()).take_while(|&inst| !returns_twice(inst)).collect();
        Self { before_second_return: function.all_insts().any(returns_twice).then(early) }
    }

    /// The error says why it is no slot.
    pub(super) fn slot(&self, editor: &Editor, alloca: Inst) -> Result<Slot, String> {
        if editor.flags(alloca).intersects(Flags::INALLOCA | Flags::SWIFTERROR) {
            return Err("the calling convention needs it".to_owned());
        }
        let mut slot = Slot { alloca, ty: Type::I8, loads: Vec::new(), stores: Vec::new(), markers: Vec::new() };
        let mut access_type = None;
        for Use { inst, index } in editor.uses(alloca) {
            let only_marked = || editor.uses(inst).all(|found| is_lifetime_marker(editor, found.inst));
            let (ty, accesses) = match editor.op(inst) {
                Op::Load(_) => (editor.ty(inst), &mut slot.loads),
                Op::Store(_) if index == 1 => (editor.ty(editor.operand(inst, 0)), &mut slot.stores),
                Op::Store(_) => return Err("its address is stored".to_owned()),
                Op::Cast(CastOp::Bitcast) | Op::GetElementPtr(_) if only_marked() => {
                    slot.markers.extend(editor.uses(inst).map(|found| found.inst).chain([inst]));
                    continue;
                }
                _ if is_lifetime_marker(editor, inst) => {
                    slot.markers.push(inst);
                    continue;
                }
                op => return Err(format!("its address is used by `{}`", op.name())),
            };
            if editor.flags(inst).contains(Flags::VOLATILE) {
                return Err("it has a `volatile` access".to_owned());
            }
            if editor.op(inst).access().is_some_and(|access| access.ordering.is_some()) {
                return Err("it has an atomic access".to_owned());
            }
            if let Some(other) = access_type.replace(ty).filter(|&other| other != ty) {
                let [one, other] = [other, ty].map(|ty| editor.context().show_type(ty));
                return Err(format!("it is accessed both as `{one}` and as `{other}`"));
            }
            accesses.push(inst);
        }
        if self
            .before_second_return
            .as_ref()
            .is_some_and(|early| slot.stores.iter().any(|store| !early.contains(store)))
        {
            return Err("it may be read after a `returns_twice` call returns again".to_owned());
        }
        Ok(Slot { ty: access_type.unwrap_or(slot.ty), ..slot })
    }
}
