//! Stack slots, and parts of them, that are read before they are written.

use std::ops::Range;

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{PrimaryMap, SecondaryMap};
use smallvec::SmallVec;

use super::Linter;
use super::objects::Object;
use crate::graph::Cfg;
use crate::ir::{Block, Function, Inst, Op, Value};
use crate::meaning::Intrinsic;
use crate::{Code, Diagnostic};

/// How many steps the searches in one function may take, which keeps the time linear.
const BUDGET: usize = 200_000;
/// Stands for the bytes of an access whose place is not a constant.
const ANYWHERE: Range<u32> = 0..u32::MAX;

/// Accesses with their bytes, in text order.
type Accesses = SmallVec<[(Inst, Range<u32>); 4]>;

struct Slot {
    alloca: Inst,
    loads: Accesses,
    stores: Accesses,
    /// Its address goes somewhere that might write to it.
    escapes: bool,
}

/// A slot's index, and how many bytes in.
type Address = (u32, Option<i32>);

impl Linter<'_> {
    pub(super) fn check_unwritten_slots(&mut self, function: &Function, cfg: &Cfg, allocas: &[Inst]) {
        let visits = vec![Visit::default(); function.block_capacity()].into();
        let mut search = Search { function, cfg, budget: BUDGET, visits, queue: Vec::new() };
        for slot in
            self.slots(function, cfg, allocas.len()).iter().filter(|slot| !slot.escapes && !slot.loads.is_empty())
        {
            let name = || function.show_value(slot.alloca);
            let warning = |code, load, how: String| {
                Diagnostic::warning(
                    code,
                    function.operand_span(load, 0),
                    format!("{how}, so this reads an undefined value"),
                )
            };
            let found = if slot.stores.is_empty() {
                warning(Code::Uninitialized, slot.loads[0].0, format!("nothing is ever stored in `{}`", name()))
            } else if let Some((load, bytes)) = search.never_stored(slot) {
                let how =
                    format!("nothing is ever stored in bytes {} to {} of `{}`", bytes.start, bytes.end - 1, name());
                warning(Code::Uninitialized, load, how)
            } else if let Some((load, path)) = search.stored_too_late(slot) {
                let how =
                    format!("on the path `{}`, nothing has been stored in `{}`", function.show_path(&path), name());
                warning(Code::MaybeUninitialized, load, how)
            } else {
                continue;
            };
            self.warnings.push(found);
        }
    }

    fn slots(&self, function: &Function, cfg: &Cfg, allocas: usize) -> Vec<Slot> {
        let mut slots = Vec::with_capacity(allocas);
        let mut addresses = SecondaryMap::<Inst, Option<Address>>::new();
        addresses.resize(function.inst_capacity());
        for inst in cfg.reverse_postorder().iter().flat_map(|&block| function.insts(block)) {
            match (function.op(inst), function.operands(inst)) {
                (Op::Alloca { .. }, _) => {
                    addresses[inst] = Some((slots.len() as u32, Some(0)));
                    slots.push(Slot { alloca: inst, loads: Accesses::new(), stores: Accesses::new(), escapes: false });
                }
                (Op::GetElementPtr(ty), &[Value::Inst(base), ref indices @ ..])
                    if let Some((slot, offset)) = addresses[base] =>
                {
                    let step = self.step(function.ty(base), ty, indices.iter().map(|&it| function.signed_constant(it)));
                    addresses[inst] = Some((slot, step.and_then(|step| offset?.checked_add(step.try_into().ok()?))));
                }
                _ => {}
            }
        }
        let runs = |&user: &Inst| !function.op(user).is_debug() && cfg.is_reachable(function.block_of(user));
        for user in function.parsed_insts().filter(runs) {
            for (index, operand) in function.operands(user).iter().enumerate() {
                let Some((slot, offset)) = operand.inst().and_then(|it| addresses[it]) else { continue };
                let slot = &mut slots[slot as usize];
                if slot.escapes {
                    continue;
                }
                let bytes = |ty| {
                    let (start, size) = (u32::try_from(offset?).ok()?, self.module.types().store_size(ty)?);
                    Some(start..start.checked_add(size.try_into().ok()?)?)
                };
                match (function.op(user), index) {
                    (Op::Load(_), _) => slot.loads.push((user, bytes(function.ty(user)).unwrap_or(ANYWHERE))),
                    (Op::Store(_), 1) => {
                        slot.stores.push((user, bytes(function.ty(function.operand(user, 0))).unwrap_or(ANYWHERE)));
                    }
                    (Op::GetElementPtr(_), 0) => {}
                    _ => slot.escapes = !function.called_intrinsic(user).is_some_and(Intrinsic::is_lifetime_marker),
                }
            }
        }
        // Reading no bytes is no mistake, and reading outside the slot is another.
        for slot in slots.iter_mut().filter(|slot| !slot.escapes) {
            let size = self.size_of(function, Object::Slot(slot.alloca)).unwrap_or(u128::MAX);
            slot.loads
                .retain(|(_, bytes)| bytes.start < bytes.end && (*bytes == ANYWHERE || u128::from(bytes.end) <= size));
        }
        slots
    }
}

struct Search<'f> {
    function: &'f Function,
    cfg: &'f Cfg,
    budget: usize,
    visits: PrimaryMap<Block, Visit>,
    queue: Vec<Block>,
}

/// What searches have noted of a block. Each note names its slot, so none need be cleared.
#[derive(Clone, Copy, Default)]
struct Visit {
    reached_for: PackedOption<Inst>,
    reached_from: PackedOption<Block>,
    accesses: PackedOption<Inst>,
    first_access: PackedOption<Inst>,
}

impl Search<'_> {
    /// A load of bytes that no store touches. Of a scalar's slot all must be written: only aggregates have padding.
    fn never_stored(&mut self, slot: &Slot) -> Option<(Inst, Range<u32>)> {
        let is_scalar = matches!(self.function.op(slot.alloca), Op::Alloca { ty, .. } if ty.is_int() || ty.is_float() || ty.is_ptr());
        let end = slot.stores.iter().map(|(_, stored)| stored.end).max()?;
        for (load, bytes) in slot.loads.iter().filter(|(_, bytes)| *bytes != ANYWHERE) {
            let touching =
                slot.stores.iter().position(|(_, stored)| stored.start < bytes.end && bytes.start < stored.end);
            self.budget = self.budget.checked_sub(touching.unwrap_or(0))?;
            match touching {
                None => return Some((*load, bytes.clone())),
                Some(_) if is_scalar && end < bytes.end => return Some((*load, end..bytes.end)),
                Some(_) => {}
            }
        }
        None
    }

    /// The first load that a path from the `alloca` reaches without passing a store, and a shortest such path. An
    /// array is often filled by a loop that is sure to run, so only a slot that is used as a whole counts.
    fn stored_too_late(&mut self, slot: &Slot) -> Option<(Inst, Vec<Block>)> {
        let (function, home, alloca) = (self.function, self.function.block_of(slot.alloca), slot.alloca.into());
        let is_direct = |(access, _): &(Inst, _)| function.operands(*access).last() == Some(&slot.alloca.into());
        if !slot.loads.iter().chain(&slot.stores).all(is_direct) {
            return None;
        }
        for &(access, _) in slot.loads.iter().chain(&slot.stores) {
            let visit = &mut self.visits[function.block_of(access)];
            // As parsed, ids rise with the text.
            if visit.accesses != alloca || access < visit.first_access.unwrap() {
                (visit.accesses, visit.first_access) = (alloca, access.into());
            }
        }
        let (mut done, mut first) = (0, None::<Inst>);
        self.queue.clear();
        self.queue.push(home);
        self.visits[home].reached_for = alloca;
        while let Some(&block) = self.queue.get(done) {
            done += 1;
            let (successors, visit) = (self.cfg.successors(block), self.visits[block]);
            self.budget = self.budget.checked_sub(1 + successors.len())?;
            if visit.accesses == alloca {
                let load = visit.first_access.expand().filter(|&access| matches!(function.op(access), Op::Load(_)));
                first = first.into_iter().chain(load).min();
                continue;
            }
            for &next in successors {
                let visit = &mut self.visits[next];
                if visit.reached_for != alloca {
                    (visit.reached_for, visit.reached_from) = (alloca, block.into());
                    self.queue.push(next);
                }
            }
        }
        let back = |&block: &Block| self.visits[block].reached_from.expand().filter(|_| block != home);
        let mut path: Vec<Block> = std::iter::successors(Some(function.block_of(first?)), back).collect();
        path.reverse();
        Some((first?, path))
    }
}
