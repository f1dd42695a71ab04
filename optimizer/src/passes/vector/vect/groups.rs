//! Decides how each load and store reaches its lanes. Accesses that one vector access serves are a *group*.

use ir_syntax::ir::{Align, Block, Value};
use ir_syntax::meaning::Traits;

use crate::analysis::dependence::Access;
use crate::analysis::evolution::{Atom, Evolutions};
use crate::analysis::objects::bytes_left;
use crate::passes::loops::body::Body;
use crate::passes::{FunctionContext, Refusal};
use crate::transform::expand::base_and_offset;

/// The most elements between one iteration's and the next that a shuffle sorts out.
const MAX_FACTOR: i128 = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Shape {
    /// One vector, in which each iteration has `factor` elements.
    Wide { factor: u32, is_reversed: bool },
    /// One scalar load for all lanes.
    Uniform,
    /// One scalar access for each lane.
    Lanewise,
}

pub(super) struct Group {
    pub(super) shape: Shape,
    /// Each access, by its index, with its place among the elements of one iteration.
    pub(super) members: Vec<(usize, u32)>,
    pub(super) is_masked: bool,
    /// Some iterations would not have come to one of its members.
    pub(super) is_guarded: bool,
}

impl Group {
    /// The member with the lowest address.
    pub(super) fn lowest(&self) -> usize {
        self.members.iter().find(|&&(_, place)| place == 0).expect("places count from the lowest member").0
    }

    /// Whether it reads beyond its last member, which is safe only if another iteration follows.
    pub(super) fn has_gap_at_end(&self) -> bool {
        matches!(self.shape, Shape::Wide { factor, .. } if self.members.iter().all(|&(_, place)| place + 1 < factor))
    }

    pub(super) fn align(&self, accesses: &[Access]) -> Align {
        if self.is_guarded { Align::ONE } else { accesses[self.lowest()].align }
    }
}

pub(super) struct Grouping<'a> {
    pub(super) cx: &'a FunctionContext<'a>,
    pub(super) evolutions: &'a Evolutions<'a>,
    pub(super) body: &'a Body,
    pub(super) accesses: &'a [Access],
    /// The last iteration is a whole one, and can be left to the old loop.
    pub(super) can_spare_last: bool,
}

impl Grouping<'_> {
    pub(super) fn groups(&self) -> Result<Vec<Group>, Refusal> {
        let mut sets: Vec<Vec<usize>> = Vec::new();
        for index in 0..self.accesses.len() {
            match sets.iter_mut().rfind(|set| set.iter().all(|&member| self.go_together(member, index))) {
                Some(set) => set.push(index),
                None => sets.push(vec![index]),
            }
        }
        let mut groups = Vec::new();
        for set in sets {
            match self.wide(&set) {
                Some(group) => groups.push(group),
                None => set.into_iter().try_for_each(|index| self.single(index).map(|group| groups.push(group)))?,
            }
        }
        Ok(groups)
    }

    fn block(&self, index: usize) -> Block {
        self.cx.editor.block_of(self.accesses[index].inst)
    }

    fn is_guarded(&self, index: usize) -> bool {
        self.body.guard(self.block(index)).is_some()
    }

    fn factor(&self, index: usize) -> Option<i128> {
        let (stride, size) = (self.accesses[index].stride()?.abs(), self.accesses[index].size);
        (stride % size == 0).then_some(stride / size).filter(|factor| (1..=MAX_FACTOR).contains(factor))
    }

    fn go_together(&self, one: usize, other: usize) -> bool {
        let (first, second) = (&self.accesses[one], &self.accesses[other]);
        let Some((factor, offset)) = self.factor(one).zip(first.offset_to(second)) else { return false };
        let are_arms = first.is_store() && (self.is_guarded(one) || self.is_guarded(other));
        (first.ty, first.is_store()) == (second.ty, second.is_store())
            && offset % first.size == 0
            && offset.abs() < factor * first.size
            && (factor > 1 || are_arms)
    }

    fn wide(&self, set: &[usize]) -> Option<Group> {
        let (first, factor) = (&self.accesses[set[0]], self.factor(set[0])? as u32);
        let offsets: Vec<i128> =
            set.iter().map(|&index| first.offset_to(&self.accesses[index])).collect::<Option<_>>()?;
        let lowest = *offsets.iter().min()?;
        let members: Vec<(usize, u32)> =
            set.iter().zip(offsets).map(|(&index, offset)| (index, ((offset - lowest) / first.size) as u32)).collect();
        let is_stored = |place: u32| {
            let blocks = members.iter().filter(|member| member.1 == place).map(|&(index, _)| self.block(index));
            self.body.always_passes(&blocks.collect::<Vec<_>>())
        };
        let is_masked = match first.is_store() {
            true => !(0..factor).all(is_stored),
            false => !set.iter().all(|&index| self.may_always_load(index)),
        };
        let (is_reversed, is_guarded) = (first.stride()? < 0, set.iter().any(|&index| self.is_guarded(index)));
        let group = Group { shape: Shape::Wide { factor, is_reversed }, members, is_masked, is_guarded };
        let may_skip = !self.is_watched() && (!group.has_gap_at_end() || self.can_spare_last && !is_reversed);
        let is_dense = 4 * set.len() >= factor as usize;
        (factor == 1 || !is_masked && may_skip && is_dense).then_some(group)
    }

    fn single(&self, index: usize) -> Result<Group, Refusal> {
        let (access, is_guarded) = (&self.accesses[index], self.is_guarded(index));
        if is_guarded && (access.is_store() || !self.may_always_load(index)) {
            let reason = "only some iterations come to this access, and a mask needs addresses that are neighbours";
            return Err(Refusal::new(access.inst, reason));
        }
        let shape = if access.stride() == Some(0) && !access.is_store() { Shape::Uniform } else { Shape::Lanewise };
        Ok(Group { shape, members: vec![(index, 0)], is_masked: false, is_guarded })
    }

    /// A sanitizer would report a load that the program does not make.
    fn is_watched(&self) -> bool {
        self.cx.program().function_has(&self.cx.editor, Traits::WATCHED)
    }

    fn may_always_load(&self, index: usize) -> bool {
        let load = &self.accesses[index];
        let covers =
            |&other: &usize| load.offset_to(&self.accesses[other]) == Some(0) && self.accesses[other].size >= load.size;
        let blocks = || (0..self.accesses.len()).filter(covers).map(|other| self.block(other)).collect::<Vec<_>>();
        !self.is_guarded(index)
            || self.body.always_passes(&blocks())
            || !self.is_watched() && self.stays_in_object(load) == Some(true)
    }

    fn stays_in_object(&self, load: &Access) -> Option<bool> {
        let (address, function) = (load.address.as_ref()?, &self.cx.editor);
        let (base, first) = base_and_offset(function, &address.first);
        let is_global = |base: &Value| base.constant().is_some();
        let size = bytes_left(self.cx.program(), function, base.value().filter(is_global)?)?;
        let way = address.step.times(&Atom::Iteration(self.evolutions.id).into())?;
        let offset = way.plus(&first.as_constant()?.into())?;
        Some(
            self.evolutions.extreme(&offset, -1)? >= 0
                && self.evolutions.extreme(&offset, 1)? + load.size <= size.into(),
        )
    }
}
