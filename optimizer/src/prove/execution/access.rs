//! Reading and writing memory, and when that is undefined.

use ir_syntax::ir::{Align, Inst, MemoryLocation, ModRef, Type, Value};

use super::executor::{Executor, Kind, PastAccess};
use crate::prove::limits::{Attempt, Unknown};
use crate::prove::symbolic::{Basis, Change, Content, Id, Leaf, Place, Scalar, Scalars, resampled};
use crate::prove::terms::Term;

/// A longer copy is followed only when its bytes are read.
const MAX_EAGER_COPY: u64 = 256;
/// Each access is held against so many earlier ones at most, for `noalias`.
const MAX_PAST_ACCESSES: usize = 64;

impl Executor<'_, '_> {
    pub(super) fn place_of(&mut self, inst: Inst, pointer: Value, ty: Type, align: Option<Align>) -> Attempt<Place> {
        let align = align.or_else(|| self.side.types.align(ty)).map_or(1, Align::bytes);
        let pointer = self.scalar_operand(pointer)?;
        let Scalar { bits: address, origin, .. } = self.demand(pointer, "its pointer is poison or `undef`");
        self.claim_attachments(inst, Some(address));
        Ok(Place { origin, address, align })
    }

    fn is_read_only(&self, leaf: Leaf) -> Term {
        match leaf.id.and_then(|id| self.objects.get(&id)).map(|object| &object.kind) {
            Some(Kind::Global(global)) => self.t.truth(global.variable().is_none_or(|variable| variable.constant)),
            Some(_) => self.t.truth(false),
            None => self.t.is_read_only(leaf.object),
        }
    }

    /// What the function's attributes surely allow through a pointer, and what they may.
    fn rights_to(&self, leaf: Leaf) -> [ModRef; 2] {
        let [argument, other] = [MemoryLocation::Argument, MemoryLocation::Other].map(|it| self.rights.memory.at(it));
        let (own, of_function) = match leaf.basis {
            Basis::Parameter(index) => (self.rights.parameters[usize::from(index)].0, [argument; 2]),
            Basis::None if leaf.id.is_some() || self.rights.memory.at(MemoryLocation::Errno) == other => {
                (ModRef::ReadWrite, [other; 2])
            }
            Basis::None => (ModRef::ReadWrite, [other, self.rights.memory.overall()]),
            Basis::Unknown => (
                ModRef::ReadWrite,
                [
                    self.rights.parameters.iter().fold(argument.intersection(other), |all, it| all.intersection(it.0)),
                    self.rights.memory.overall(),
                ],
            ),
        };
        of_function.map(|right| if leaf.local().is_some() { own } else { own.intersection(right) })
    }

    /// What may be written may be read back. Anything may read constant memory.
    pub(super) fn check_rights(&mut self, place: Place, happens: Term, writes: bool) {
        let t = self.t;
        let is_sure = t.leaf_is(place.origin, |leaf| {
            if writes { self.rights_to(leaf)[0].writes() } else { self.rights_to(leaf)[0].reads() }
        });
        let is_possible = t.leaf_is(place.origin, |leaf| {
            if writes { self.rights_to(leaf)[1].writes() } else { self.rights_to(leaf)[1] != ModRef::None }
        });
        let counts = t.unless(happens, t.by_leaf(place.origin, |leaf| self.is_read_only(leaf)));
        self.undefined_if(t.unless(counts, is_possible), "the function's attributes forbid this access");
        let guard = t.and(self.guard(), t.unless(t.and(counts, is_possible), is_sure));
        self.claim_where(
            guard,
            "an access that the function's attributes may forbid".to_owned(),
            writes.into(),
            Some(place.address),
        );
    }

    /// Callees that only read may now see something else, unless the object is private.
    pub(super) fn note_change(&mut self, origin: Term, what: &str, details: &[Term]) {
        let (t, version) = (self.t, self.state.version);
        if t.leaf_is(origin, Leaf::is_private) != t.truth(true) {
            self.state.version = t.apply(what, t.width(version), &[&[version, t.object_of(origin)], details].concat());
        }
    }

    /// Behaviour is undefined if two runs of bytes overlap, and are not the very same.
    pub(super) fn forbid_overlap(&mut self, to: Place, from: Place, length: Term) {
        let t = self.t;
        let distance = t.sub(to.address, t.zero_extend(from.address, t.width(length)));
        let overlap = t.unless(
            t.or(t.less(distance, length), t.less(t.sub(t.like(length, 0), distance), length)),
            t.is(distance, 0),
        );
        self.undefined_if(
            t.and(t.is_same_object(to.origin, from.origin), overlap),
            "its source and its destination overlap",
        );
    }

    /// Says when an access is undefined. One of no bytes never is.
    pub(super) fn check_access(&mut self, place: Place, length: Term, writes: bool) {
        let t = self.t;
        let (pointer, has_bytes) = (Scalar { origin: place.origin, ..t.scalar(place.address) }, t.not(t.is(length, 0)));
        let is_read_only = t.by_leaf(place.origin, |leaf| self.is_read_only(leaf));
        let is_dead = self.state.is_dead(t, place.origin);
        let checks = [
            (t.not(self.is_inside(pointer, length)), "it is out of its object's bounds"),
            (t.not(self.is_aligned(place)), "its pointer is not aligned"),
            (if writes { is_dead } else { t.unless(is_dead, self.is_on_stack(place.origin)) }, "its object is dead"),
            (t.and(t.truth(writes), is_read_only), "it writes constant memory"),
        ];
        checks.into_iter().for_each(|(fails, reason)| self.undefined_if(t.and(has_bytes, fails), reason));
        self.check_rights(place, has_bytes, writes);
        self.check_noalias(PastAccess { pointer, length, writes, guard: t.and(self.guard(), has_bytes) });
    }

    pub(super) fn is_on_stack(&self, origin: Term) -> Term {
        self.t.leaf_is(origin, |leaf| leaf.local().is_some_and(|id| matches!(self.objects[&id].kind, Kind::Stack(..))))
    }

    pub(super) fn check_noalias(&mut self, new: PastAccess) {
        let t = self.t;
        if !self.rights.parameters.iter().any(|parameter| parameter.1) {
            return;
        }
        // 0 for an unknown basis, 1 for one that is no `noalias` parameter.
        let class = |origin| {
            t.by_leaf(origin, |leaf| {
                t.number(
                    9,
                    match leaf.basis {
                        Basis::Unknown => 0,
                        Basis::Parameter(index) if self.rights.parameters[usize::from(index)].1 => u32::from(index) + 2,
                        _ => 1,
                    },
                )
            })
        };
        let clashes = |old: &PastAccess| {
            let (a, b) = (new.pointer, old.pointer);
            let classes = [class(a.origin), class(b.origin)];
            let distance = t.sub(a.bits, t.zero_extend(b.bits, t.width(a.bits)));
            let overlap = t.or(
                t.less(distance, t.zero_extend(old.length, t.width(distance))),
                t.less(t.sub(t.like(distance, 0), distance), new.length),
            );
            let are_rivals = t.unless(t.differ(classes[0], classes[1]), t.any(classes.map(|class| t.is(class, 0))));
            t.all([are_rivals, t.is_same_object(a.origin, b.origin), overlap, old.guard, new.guard])
        };
        let rivals: Vec<&PastAccess> = self.accesses.iter().rev().filter(|old| old.writes || new.writes).collect();
        let (clash, is_partial) =
            (t.any(rivals.iter().copied().take(MAX_PAST_ACCESSES).map(clashes)), rivals.len() > MAX_PAST_ACCESSES);
        self.undefined_if(clash, "it breaks the promise of a `noalias` parameter");
        if is_partial {
            self.doubt("`noalias` among so many accesses");
        }
        if t.leaf_is(new.pointer.origin, |leaf| leaf.local().is_some()) != t.truth(true) {
            self.accesses.push(new);
        }
    }

    /// With no check.
    pub(super) fn read(&mut self, place: Place, count: usize) -> Attempt<Scalars> {
        let (t, leaves) = (self.t, self.t.leaves(place.origin));
        let mut bytes = self.world.memories.read(self.state.memory, place, count)?;
        for leaf in leaves {
            let is_this = t.leaf_is(place.origin, |other| other.object == leaf.object);
            match leaf.id {
                Some(id) if id > Id::NONE && self.is_read_only(leaf) == t.truth(true) => {
                    bytes = t.pick_all(is_this, &self.constant_bytes(id, place, count)?, &bytes);
                }
                None => self.doubt_if(
                    t.and(is_this, t.is_read_only(leaf.object)),
                    "constant memory behind a pointer from outside",
                ),
                Some(_) => {}
            }
        }
        let is_dead = t.and(self.state.is_dead(t, place.origin), self.is_on_stack(place.origin));
        self.run.reads.push((place, count, self.guard()));
        Ok(resampled(t, &bytes).into_iter().map(|byte| t.spoiled(byte, is_dead)).collect())
    }

    /// With no check.
    pub(super) fn write(&mut self, place: Place, content: Content) {
        let t = self.t;
        let (mut origins, mut key) = (Vec::new(), vec![place.address]);
        match &content {
            Content::Bytes(bytes) => {
                origins.extend(bytes.iter().map(|byte| byte.origin).filter(|&origin| origin != t.nowhere()));
                key.extend([t.join_all(bytes.iter().map(|it| it.bits)), t.join_all(bytes.iter().map(|it| it.poison))]);
                key.extend(bytes.iter().filter(|_| !origins.is_empty()).map(|byte| t.object_of(byte.origin)));
            }
            Content::Fill { byte, length } => key.extend([byte.bits, byte.poison, *length]),
            Content::Copy { from, length } => {
                origins.extend(&self.hidden_pointers);
                key.extend([t.object_of(from.origin), from.address, *length]);
            }
        }
        origins.dedup();
        if t.leaf_is(place.origin, Leaf::is_private) == t.truth(true) {
            origins.retain(|origin| !self.hidden_pointers.contains(origin));
            self.hidden_pointers.extend(origins);
        } else {
            origins.into_iter().for_each(|origin| self.escape(origin));
            if let Content::Copy { from, .. } = &content {
                self.expose(from.origin);
            }
            self.note_change(place.origin, "is written", &key);
        }
        self.change_memory(Change::Write(place, content, self.guard()));
    }

    fn length_of(&self, place: Place, ty: Type) -> Attempt<(usize, Term)> {
        self.lanes_of(ty)?;
        let count = self.side.types.store_size(ty).filter(|&size| size <= 1 << 16).ok_or(Unknown::Size)?;
        Ok((count as usize, self.t.like(place.address, count)))
    }

    pub(super) fn load(&mut self, place: Place, ty: Type) -> Attempt<Scalars> {
        let (count, length) = self.length_of(place, ty)?;
        self.check_access(place, length, false);
        let bytes = self.read(place, count)?;
        self.value_of_bytes(ty, &bytes)
    }

    pub(super) fn store(&mut self, place: Place, ty: Type, value: &[Scalar]) -> Attempt {
        let (count, length) = self.length_of(place, ty)?;
        self.check_access(place, length, true);
        if count > 0 {
            let bytes = self.bytes_of_value(ty, value)?;
            self.write(place, Content::Bytes(bytes));
        }
        Ok(())
    }

    pub(super) fn copy(&mut self, to: Place, from: Place, length: Term) -> Attempt {
        self.world.source_copies |= self.side.is_source;
        let content = match self.t.as_small(length) {
            Some(0) => return Ok(()),
            Some(count @ ..=MAX_EAGER_COPY) => Content::Bytes(self.read(from, count as usize)?),
            _ => {
                let is_constant = self.t.by_leaf(from.origin, |leaf| self.is_read_only(leaf));
                self.doubt_if(is_constant, "a long copy of constant memory");
                Content::Copy { from, length }
            }
        };
        self.write(to, content);
        Ok(())
    }
}
