//! Stack slots, and parts of them, that are read before they are written.

use std::collections::VecDeque;
use std::ops::Range;

use cranelift_entity::SecondaryMap;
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
type Accesses = SmallVec<[(Inst, Range<u32>); 2]>;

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
    pub(super) fn check_unwritten_slots(&mut self, function: &Function, cfg: &Cfg) {
        let mut search = Search { function, cfg, budget: BUDGET, reached: SecondaryMap::new() };
        for slot in self.slots(function, cfg).iter().filter(|slot| !slot.escapes && !slot.loads.is_empty()) {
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

    fn slots(&self, function: &Function, cfg: &Cfg) -> Vec<Slot> {
        let (mut slots, mut addresses) = (Vec::new(), SecondaryMap::<Inst, Option<Address>>::new());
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
                let bytes = |ty| {
                    let (start, size) = (u32::try_from(offset?).ok()?, self.module.types().store_size(ty)?);
                    Some(start..start.checked_add(size.try_into().ok()?)?)
                };
                let slot = &mut slots[slot as usize];
                match (function.op(user), index) {
                    (Op::Load(_), _) => slot.loads.push((user, bytes(function.ty(user)).unwrap_or(ANYWHERE))),
                    (Op::Store(_), 1) => {
                        slot.stores.push((user, bytes(function.ty(function.operand(user, 0))).unwrap_or(ANYWHERE)));
                    }
                    (Op::GetElementPtr(_), 0) => {}
                    _ => slot.escapes |= !function.called_intrinsic(user).is_some_and(Intrinsic::is_lifetime_marker),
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
    /// The last slot whose search reached each block, and from where.
    reached: SecondaryMap<Block, Option<(Inst, Block)>>,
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
        let (function, home) = (self.function, self.function.block_of(slot.alloca));
        let is_direct = |(access, _): &(Inst, _)| function.operands(*access).last() == Some(&slot.alloca.into());
        if !slot.loads.iter().chain(&slot.stores).all(is_direct) {
            return None;
        }
        // As parsed, ids rise with the text.
        let first_in = |accesses: &Accesses, block: Block| {
            let (start, end) = (function.first_inst(block)?, function.last_inst(block)?);
            accesses.get(accesses.partition_point(|it| it.0 < start)).map(|it| it.0).filter(|&inst| inst <= end)
        };
        let (mut queue, mut first) = (VecDeque::from([home]), None::<Inst>);
        self.reached[home] = Some((slot.alloca, home));
        while let Some(block) = queue.pop_front() {
            self.budget = self.budget.checked_sub(1 + self.cfg.successors(block).len())?;
            match (first_in(&slot.loads, block), first_in(&slot.stores, block)) {
                (Some(load), store) if store.is_none_or(|store| load < store) => {
                    first = Some(first.map_or(load, |first| first.min(load)));
                }
                (_, Some(_)) => {}
                _ => {
                    for &next in self.cfg.successors(block) {
                        if self.reached[next].is_none_or(|(alloca, _)| alloca != slot.alloca) {
                            self.reached[next] = Some((slot.alloca, block));
                            queue.push_back(next);
                        }
                    }
                }
            }
        }
        let back = |&block: &Block| self.reached[block].filter(|_| block != home).map(|(_, from)| from);
        let mut path: Vec<Block> = std::iter::successors(Some(function.block_of(first?)), back).collect();
        path.reverse();
        Some((first?, path))
    }
}
