//! The objects that a function makes, and their lifetimes.

use ir_syntax::ir::{Align, AttributeKind, BinaryOp, Inst, Op, Type, Value};
use ir_syntax::meaning::{Intrinsic, Sign};
use num_bigint::BigInt;
use smallvec::smallvec;

use super::executor::{Executor, Kind, Object, PastAccess};
use super::record::Exposed;
use super::world::numbered;
use crate::prove::limits::{Attempt, unsupported};
use crate::prove::symbolic::{
    Basis, Change, Content, Extent, Holder, Id, Leaf, Place, Placement, Scalar, Scalars, Sharing,
};
use crate::prove::terms::Term;

pub(super) struct Request {
    /// An instruction or a parameter.
    pub(super) maker: Value,
    /// As wide as a pointer.
    pub(super) size: Term,
    pub(super) align: u64,
    pub(super) is_on_heap: bool,
    /// Whether it is made at all.
    pub(super) succeeds: Term,
}

impl Executor<'_, '_> {
    pub(super) fn has_locals(&self) -> bool {
        !self.made.is_empty()
    }

    /// A quarter of all addresses is more than can be had.
    pub(super) fn is_too_large(&self, size: Term) -> Term {
        self.t.not(self.t.less(size, self.t.like(size, BigInt::from(1) << self.t.width(size).saturating_sub(2))))
    }

    /// A pointer to a new object, which is `undef`.
    pub(super) fn allocate(
        &mut self,
        Request { maker, size, align, is_on_heap, succeeds }: Request,
    ) -> Attempt<(Id, Scalar)> {
        let (t, function) = (self.t, self.frame.function);
        let (site, name, guard) = ((function.name(), maker), function.show_value(maker), t.and(self.guard(), succeeds));
        let earlier = *self.made.entry(site).and_modify(|count| *count += 1).or_default();
        let (id, extent) = if let Some(number) = self.world.exposures.number(self.side, site) {
            let next = numbered(Id::FIRST_EXPOSED, self.world.exposed.len())?;
            let id = *self.world.exposed.entry((number, earlier)).or_insert(next);
            let is_brief = is_on_heap || self.depth > 0 || self.has_lifetime(maker);
            self.run.exposed.push(Exposed { id, size, align, is_on_heap, is_brief, guard });
            self.state.captured.insert(Holder::Object(id), t.truth(false));
            let (sharing, may_be_at_null) = (
                if is_brief { Sharing::InTurns } else { Sharing::Never },
                !is_on_heap && (self.is_null_valid(function.ty(maker)) || self.other.has_valid_null()),
            );
            (id, self.world.objects.place(Placement { id, size, align, exists: guard, sharing, may_be_at_null }))
        } else {
            let (id, start) = (
                numbered(Id::FIRST_PRIVATE, self.objects.len())?,
                t.like(size, BigInt::from(1) << t.width(size).saturating_sub(2)),
            );
            (id, Extent { object: t.object(id), start, end: t.add(start, size) })
        };
        self.run.names.push((id, name.clone(), extent.start));
        self.objects.insert(
            id,
            Object { extent, align, kind: if is_on_heap { Kind::Heap(site, name) } else { Kind::Stack(site, name) } },
        );
        if !is_on_heap {
            self.frame.slots.push(id);
        }
        self.clear(id);
        Ok((id, Scalar { origin: self.origin_of(id), ..t.scalar(extent.start) }))
    }

    fn origin_of(&self, id: Id) -> Term {
        self.t.origin(Basis::None, self.t.object(id))
    }

    fn clear(&mut self, id: Id) {
        self.change_memory(Change::Clear(self.origin_of(id), self.domain.undefs.undef_traits()));
    }

    /// The value that a lifetime marker is about. Before LLVM 22 casts may stand between.
    fn marked(&self, marker: Inst) -> Option<Value> {
        let function = self.frame.function;
        let is_zero = |&index: &Value| function.unsigned_constant(index) == Some(0);
        let inner = |&value: &Value| match function.definition(value)? {
            (Op::Cast(_) | Op::GetElementPtr(_), [base, indices @ ..]) if indices.iter().all(is_zero) => Some(*base),
            _ => None,
        };
        std::iter::successors(function.call_args(marker).last().copied(), inner).take(8).last()
    }

    fn has_lifetime(&self, slot: Value) -> bool {
        let function = self.frame.function;
        function
            .all_insts()
            .any(|inst| function.calls(inst, Intrinsic::LifetimeStart) && self.marked(inst) == Some(slot))
    }

    pub(super) fn alloca(
        &mut self,
        inst: Inst,
        ty: Type,
        align: Option<Align>,
        count: Option<Value>,
    ) -> Attempt<Scalars> {
        let (t, types) = (self.t, self.side.types);
        let width = self.lanes_of(self.frame.function.ty(inst))?[0].1;
        let mut size = t.number(width, types.size(ty).ok_or_else(|| self.unsupported_type(ty))?);
        let mut wraps = t.truth(false);
        if let Some(count) = count {
            let count = self.scalar_operand(count)?;
            let count = t.zero_extend(self.demand(count, "its count is poison or `undef`").bits, width);
            (size, wraps) = (t.mul(count, size), t.overflows(BinaryOp::Mul, Sign::Unsigned, count, size));
        }
        let fails = t.or(wraps, self.is_too_large(size));
        self.undefined_if(fails, "no stack is so large");
        self.doubt_if(fails, "a stack slot that cannot be had");
        let align = align.or_else(|| types.align(ty)).map_or(1, Align::bytes);
        let (id, pointer) =
            self.allocate(Request { maker: inst.into(), size, align, is_on_heap: false, succeeds: t.not(fails) })?;
        if self.has_lifetime(inst.into()) {
            self.set_dead(id, true);
        }
        Ok(smallvec![pointer])
    }

    pub(super) fn set_dead(&mut self, id: Id, is_dead: bool) {
        self.state.dead.insert(self.origin_of(id), self.t.truth(is_dead));
        self.note_change(self.origin_of(id), if is_dead { "ends" } else { "starts" }, &[]);
    }

    pub(super) fn mark_lifetime(&mut self, marker: Inst, starts: bool) -> Attempt {
        let refusal = || unsupported("a lifetime marker on anything but an `alloca`");
        let slot = self.marked(marker).ok_or_else(refusal)?;
        let pointer = self.scalar_operand(slot)?;
        if pointer.poison == self.t.truth(true) {
            return Ok(());
        }
        let is_slot = matches!(self.frame.function.definition(slot), Some((Op::Alloca { .. }, _)));
        let (&[leaf], true) = (&self.t.leaves(pointer.origin)[..], is_slot) else { return Err(refusal()) };
        let id = leaf.local().ok_or_else(refusal)?;
        self.set_dead(id, !starts);
        if starts {
            // As a write too, so that it is compared with what the source has there.
            if !self.side.is_source && !leaf.is_private() && !self.run.events.is_empty() {
                let (extent, byte) = (self.objects[&id].extent, self.domain.undefs.undef(8));
                let change = Change::Write(
                    Place::at(pointer, 1),
                    Content::Fill { byte, length: self.t.sub(extent.end, extent.start) },
                    self.guard(),
                );
                self.change_memory(change);
            }
            self.clear(id);
        }
        Ok(())
    }

    pub(super) fn free(&mut self, pointer: Scalar) {
        let t = self.t;
        let pointer = self.demand(pointer, "it frees poison or `undef`");
        let is_start = t.by_leaf(pointer.origin, |leaf: Leaf| match leaf.id.map(|id| self.objects.get(&id)) {
            Some(Some(Object { kind: Kind::Heap(..), extent, .. })) => t.equal(pointer.bits, extent.start),
            Some(_) => t.truth(false),
            None => {
                let start =
                    self.world.objects.outside(leaf.object, t.width(pointer.bits), self.world.may_use_null).start;
                t.and(t.is_on_heap(leaf.object), t.equal(pointer.bits, start))
            }
        });
        let (frees, is_dead) = (t.not(t.is(pointer.bits, 0)), self.state.is_dead(t, pointer.origin));
        self.undefined_if(t.unless(frees, t.unless(is_start, is_dead)), "it frees what is no live allocation");
        self.check_rights(Place::at(pointer, 1), frees, true);
        let length = t.like(pointer.bits, (BigInt::from(1) << (t.width(pointer.bits) - 1)) - 1);
        self.check_noalias(PastAccess { pointer, length, writes: true, guard: t.and(self.guard(), frees) });
        self.note_change(pointer.origin, "is freed", &[]);
        self.world.objects.has_frees = true;
        if self.side.module.has_attribute(self.side.function.header().attributes, AttributeKind::NoFree) {
            self.undefined_if(
                t.and(frees, t.leaf_is(pointer.origin, |leaf| leaf.local().is_none())),
                "the function is `nofree`",
            );
        }
        self.state.dead.entry(pointer.origin).and_modify(|is_dead| *is_dead = t.or(*is_dead, frees)).or_insert(frees);
    }

    /// The call at this time may free what has been captured.
    pub(super) fn let_callee_free(&mut self, time: Term) {
        let t = self.t;
        (self.state.last_free, self.world.objects.has_frees) = (self.state.time, true);
        for (holder, is_captured) in self.state.captured.clone() {
            if let Holder::Object(id) = holder
                && matches!(self.objects[&id].kind, Kind::Heap(..))
            {
                let frees = t.and(is_captured, t.apply("frees", 1, &[time, t.object(id)]));
                self.state
                    .dead
                    .entry(self.origin_of(id))
                    .and_modify(|is_dead| *is_dead = t.or(*is_dead, frees))
                    .or_insert(frees);
            }
        }
    }
}
