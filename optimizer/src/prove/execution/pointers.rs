//! Pointers: the bounds of their objects, arithmetic, casts, and who may learn of them.

use ir_syntax::ir::{AttributeKind, BinaryOp, CastOp, Flags, IntPredicate, Type};
use ir_syntax::meaning::{PointerParts, Sign};

use super::executor::{Executor, Kind};
use super::operations::Typed;
use crate::prove::limits::Attempt;
use crate::prove::symbolic::{Id, Leaf, Place, Scalar, Scalars};
use crate::prove::terms::Term;
use crate::semantics::addresses::{Move, moves};

const ADDRESSES: &str = "the address of an object that the function makes";

impl Executor<'_, '_> {
    pub(super) fn is_null_valid(&self, ty: Type) -> bool {
        ty.address_space() != Some(0)
            || self
                .side
                .module
                .has_attribute(self.frame.function.header().attributes, AttributeKind::NullPointerIsValid)
    }

    /// Whether `length` bytes from the pointer lie in its object, which may be dead.
    fn is_in_bounds(&mut self, pointer: Scalar, length: Term) -> Term {
        let (t, address) = (self.t, pointer.bits);
        let is_null_valid = self.world.may_use_null;
        t.by_leaf(pointer.origin, |leaf| match leaf.id.and_then(|id| self.objects.get(&id)) {
            Some(object) if t.width(object.extent.start) == t.width(address) => {
                let (offset, size) =
                    (t.sub(address, object.extent.start), t.sub(object.extent.end, object.extent.start));
                t.and(t.at_most(length, size), t.at_most(offset, t.sub(size, length)))
            }
            _ if leaf.id == Some(Id::NONE) => t.and(t.is(address, 0), t.is(length, 0)),
            _ => {
                let (extent, wraps) = (
                    self.world.objects.outside(leaf.object, t.width(address), is_null_valid),
                    t.less(t.not(length), address),
                );
                t.unless(t.and(t.at_most(extent.start, address), t.at_most(t.add(address, length), extent.end)), wraps)
            }
        })
    }

    pub(super) fn is_inside(&mut self, pointer: Scalar, length: Term) -> Term {
        let is_inside = self.is_in_bounds(pointer, length);
        // Only the other function may use null.
        if self.world.may_use_null && !self.rights.may_use_null {
            self.t.unless(is_inside, self.t.is(pointer.bits, 0))
        } else {
            is_inside
        }
    }

    pub(super) fn is_dereferenceable(&mut self, pointer: Scalar, length: Term) -> Term {
        let is_dead = self.state.is_dead(self.t, pointer.origin);
        self.t.unless(self.is_inside(pointer, length), is_dead)
    }

    /// A private object may lie wherever its own alignment allows, so it is taken to have no more.
    pub(super) fn is_aligned(&mut self, Place { origin, address, align }: Place) -> Term {
        let t = self.t;
        let is_too_loose =
            t.leaf_is(origin, |leaf| leaf.is_private() && leaf.id.is_some_and(|id| self.objects[&id].align < align));
        let zeros = align.trailing_zeros().min(t.width(address));
        if zeros == 0 {
            t.truth(true)
        } else {
            t.unless(t.is(t.resize(address, zeros, Sign::Unsigned), 0), is_too_loose)
        }
    }

    /// Any bound on the bytes from the pointer to the end of its object: how good it is depends on the optimizer.
    pub(super) fn object_size(
        &mut self,
        pointer: Scalar,
        width: u32,
        wants_least: bool,
        is_null_unknown: bool,
    ) -> Scalar {
        let (t, pointer) = (self.t, self.domain.undefs.frozen(&[pointer])[0]);
        let end = t.by_leaf(pointer.origin, |leaf| match leaf.id.and_then(|id| self.objects.get(&id)) {
            Some(object) => t.zero_extend(object.extent.end, t.width(pointer.bits)),
            None => self.world.objects.outside(leaf.object, t.width(pointer.bits), self.world.may_use_null).end,
        });
        let rest = t.choose(self.is_in_bounds(pointer, t.like(end, 0)), t.sub(end, pointer.bits), t.like(end, 0));
        let (any, wide) = (self.domain.undefs.choice(width, "size", &[pointer.bits]), width.max(t.width(rest)));
        let [bound, rest] = [any, rest].map(|it| t.zero_extend(it, wide));
        let is_bound = t.or(pointer.poison, if wants_least { t.at_most(bound, rest) } else { t.at_most(rest, bound) });
        self.doubt("how exact `llvm.objectsize` is");
        t.scalar(t.choose(
            t.unless(is_bound, t.and(t.truth(is_null_unknown), t.is(pointer.bits, 0))),
            any,
            t.like(any, if wants_least { 0 } else { -1 }),
        ))
    }

    pub(super) fn element_pointers(
        &mut self,
        element: Type,
        flags: Flags,
        ty: Type,
        base: &Typed,
        indices: &[Typed],
    ) -> Attempt<Scalars> {
        let (t, types) = (self.t, self.side.types);
        let numbers = indices.iter().map(|index| t.as_number(index.scalars.first()?.bits)?.small());
        let moves = moves(types, element, numbers).ok_or_else(|| self.unsupported_type(element))?;
        let lane = |value: &Typed, at: usize| value.scalars[if value.scalars.len() == 1 { 0 } else { at }];
        let mut pointers = Scalars::new();
        for (at, (scalar, _)) in self.lanes_of(ty)?.into_iter().enumerate() {
            let width = types.data_layout().index_bits(scalar.address_space().unwrap_or(0));
            let steps = moves.iter().copied().zip(indices.iter().map(|index| lane(index, at)));
            pointers.push(self.element_pointer(lane(base, at), flags, width, steps));
        }
        Ok(pointers)
    }

    fn element_pointer(
        &mut self,
        base: Scalar,
        flags: Flags,
        width: u32,
        steps: impl Iterator<Item = (Move, Scalar)>,
    ) -> Scalar {
        let (t, is_in_bounds) = (self.t, flags.contains(Flags::INBOUNDS));
        let (keeps_signed, keeps_unsigned) =
            (flags.intersects(Flags::INBOUNDS | Flags::NUSW), flags.contains(Flags::NUW));
        let (whole, nothing) = (t.width(base.bits), t.like(base.bits, 0));
        let (mut pointer, mut total, mut moves, mut passed) = (base, t.number(width, 0), t.truth(false), vec![base]);
        for (step, index) in steps {
            let (count, size) = match step {
                Move::Field(bytes) => (t.number(width, 1), t.number(width, bytes)),
                Move::Elements(bytes) => (t.resize(index.bits, width, Sign::Signed), t.number(width, bytes)),
            };
            let (offset, old) = (t.mul(count, size), t.slice(pointer.bits, 0, width));
            let is_cut = |sign| {
                if t.width(index.bits) > width {
                    t.differ(t.resize(t.slice(index.bits, 0, width), t.width(index.bits), sign), index.bits)
                } else {
                    t.truth(false)
                }
            };
            let mut wraps = vec![index.poison];
            if keeps_signed {
                wraps.extend([is_cut(Sign::Signed), t.overflows(BinaryOp::Mul, Sign::Signed, count, size)]);
            }
            // Between two places in one object, no sum can wrap.
            if keeps_signed && !is_in_bounds {
                wraps.extend([
                    t.overflows(BinaryOp::Add, Sign::Signed, total, offset),
                    t.xor(t.overflows(BinaryOp::Add, Sign::Unsigned, old, offset), t.sign(offset)),
                ]);
            }
            if keeps_unsigned {
                let carries =
                    if is_in_bounds { t.sign(offset) } else { t.overflows(BinaryOp::Add, Sign::Unsigned, old, offset) };
                wraps.extend([
                    is_cut(Sign::Unsigned),
                    t.overflows(BinaryOp::Mul, Sign::Unsigned, count, size),
                    carries,
                ]);
            }
            let low = t.add(old, offset);
            if width < whole {
                let carries = t.xor(t.overflows(BinaryOp::Add, Sign::Unsigned, old, offset), t.sign(offset));
                self.doubt_if(carries, "an object that lies across the end of the index's range");
            }
            pointer.bits = if width == whole { low } else { t.join(t.slice(pointer.bits, width, whole - width), low) };
            (pointer, total, moves) =
                (t.spoiled(pointer, t.any(wraps)), t.add(total, offset), t.or(moves, t.not(t.is(index.bits, 0))));
            passed.push(pointer);
        }
        if !is_in_bounds || t.is_zero(moves) {
            return pointer;
        }
        let stays = t.all(passed.into_iter().map(|it| self.is_in_bounds(it, nothing)));
        t.spoiled(pointer, t.unless(moves, stays))
    }

    pub(super) fn cast_pointer(&mut self, op: CastOp, source: Scalar, from: Type, (to, width): (Type, u32)) -> Scalar {
        let (t, types) = (self.t, self.side.types);
        let from = types.context().scalar_type(from);
        if op != CastOp::IntToPtr {
            self.reveal(source.origin, op != CastOp::PtrToAddr);
        }
        let bits = match op {
            CastOp::AddrSpaceCast => {
                t.apply(&format!("cast {:?} {:?}", from.address_space(), to.address_space()), width, &[source.bits])
            }
            CastOp::PtrToAddr => t.zero_extend(
                t.slice(source.bits, 0, types.data_layout().index_bits(from.address_space().unwrap_or(0))),
                width,
            ),
            _ => t.resize(source.bits, width, Sign::Unsigned),
        };
        if op == CastOp::AddrSpaceCast {
            self.doubt("`addrspacecast`");
        }
        Scalar { poison: source.poison, ..if to.is_ptr() { self.pointer_at(bits, to) } else { t.scalar(bits) } }
    }

    /// A pointer that is made of a number. Its object is whichever is there.
    pub(super) fn pointer_at(&mut self, address: Term, ty: Type) -> Scalar {
        let t = self.t;
        let is_null = t.and(t.truth(!self.is_null_valid(ty)), t.is(address, 0));
        self.doubt_if(t.not(t.is(address, 0)), "the provenance of a pointer that is made of a number");
        Scalar {
            origin: t.choose(is_null, t.nowhere(), t.foreign_origin("owner", &[address], &self.state.captured)),
            ..t.scalar(address)
        }
    }

    /// Nothing of a private object's address shows in a comparison with null or within the object, while that stays in bounds.
    pub(super) fn compare_addresses(&mut self, test: IntPredicate, ty: Type, pair: [Scalar; 2]) {
        let (t, [left, right]) = (self.t, pair);
        let (is_within, is_with_null) =
            (t.object_of(left.origin) == t.object_of(right.origin), t.is_zero(left.bits) || t.is_zero(right.bits));
        for pointer in pair.into_iter().filter(|_| !(is_within && test.is_equality())) {
            if test.is_signed() || !is_within && (!is_with_null || self.is_null_valid(ty)) {
                self.reveal(pointer.origin, false);
                continue;
            }
            self.heed_captures(
                pointer.origin,
                if is_with_null { PointerParts::IS_NULL } else { PointerParts::empty() },
                false,
            );
            let is_private = t.and(self.guard(), t.leaf_is(pointer.origin, Leaf::is_private));
            if !t.is_zero(is_private) {
                let strays =
                    t.unless(is_private, t.or(pointer.poison, self.is_in_bounds(pointer, t.like(pointer.bits, 0))));
                self.world.doubt(strays, ADDRESSES);
                self.world.obstacles.push((strays, ADDRESSES.to_owned()));
            }
        }
    }

    /// The function computes with a pointer's address.
    pub(super) fn reveal(&mut self, origin: Term, captures: bool) {
        let is_local = self.t.leaf_is(origin, |leaf| leaf.local().is_some());
        self.doubt_if(is_local, ADDRESSES);
        self.heed_captures(origin, if captures { PointerParts::all() } else { PointerParts::ADDRESS }, false);
        if captures { self.capture(origin) } else { self.expose(origin) }
    }

    /// Its object is not private. If it was taken to be, the function will be run again.
    pub(super) fn expose(&mut self, origin: Term) {
        for id in self.t.leaves(origin).into_iter().filter(|leaf| leaf.is_private()).filter_map(Leaf::local) {
            if let Kind::Stack(site, name) | Kind::Heap(site, name) = &self.objects[&id].kind {
                self.world.exposures.add(self.side, *site, name);
            }
        }
    }

    /// Later callees may reach its object.
    pub(super) fn capture(&mut self, origin: Term) {
        let t = self.t;
        self.expose(origin);
        for holder in t.leaves(origin).into_iter().filter_map(Leaf::holder) {
            let is_this = t.leaf_is(origin, |leaf| leaf.holder() == Some(holder));
            self.state.captured.entry(holder).and_modify(|is_captured| *is_captured = t.or(*is_captured, is_this));
        }
    }
}
