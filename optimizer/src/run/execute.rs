//! The inner loop: the actions that need only a frame's registers, and memory.
//!
//! It follows the quick forms until one declines, and then does that action on whatever operands it has.

use super::cell::{Cell, Mark, Origin, Site};
use super::code::{Action, Code, Position, Register, ScalarStep};
use super::concrete::Concrete;
use super::memory::Memory;
use super::probes::Watch;
use super::stop::{Flow, Undefined, unmodelled};
use crate::semantics::operations::{Step, integer};

/// Runs up to an action that needs the whole machine, or until the fuel is gone. Each jump back takes a unit of that.
/// Returns whether the watch has rung instead.
#[inline(always)]
pub(super) fn stretch(
    code: &Code<'_>,
    registers: &mut [Cell],
    memory: &mut Memory,
    position: &mut Position,
    fuel: &mut u32,
    watch: &mut Watch,
) -> Flow<bool> {
    let (mut at, quick_forms) = (*position, &code.quick_forms[..]);
    let outcome = loop {
        macro_rules! checked {
            ($flow:expr) => {
                match $flow {
                    Ok(value) => value,
                    Err(stop) => break Err(stop),
                }
            };
        }
        macro_rules! jump {
            ($target:expr) => {{
                let before = std::mem::replace(&mut at, $target);
                if at <= before {
                    *fuel = fuel.saturating_sub(1);
                    if *fuel == 0 {
                        break Ok(false);
                    }
                }
                continue;
            }};
        }
        while let Some(next) = quick_forms.get(at as usize).and_then(|quick| (quick.run)(quick, registers, memory)) {
            at = next;
        }
        let (action, site) = (&code.actions[at as usize], code.site(at));
        match *action {
            Action::Jump(target) => jump!(target),
            Action::Branch { condition, yes, no } => {
                let holds = checked!(registers[condition as usize].demand("the condition of this branch")) != 0;
                jump!(if holds { yes } else { no })
            }
            Action::Switch(index) => {
                let switch = &code.switches[index as usize];
                let value = checked!(registers[switch.value as usize].demand("the value that chooses the target"));
                jump!(checked!(
                    switch.target(value).ok_or_else(|| Undefined::Call.stop("this address is none of the targets"))
                ))
            }
            Action::Step(index) => checked!(code.steps[index as usize].run(registers, site)),
            Action::Promise(index) => {
                let (value, promise, what) = &code.promises[index as usize];
                checked!(promise.keep(&mut registers[value.cells()], &value.shape, memory, site, what))
            }
            Action::Count(index) => code.counters[index as usize].1.update(|count| count + 1),
            Action::Tick(trap) => {
                if watch.tick(trap) {
                    at += 1;
                    break Ok(true);
                }
            }
            Action::Call(_) | Action::Return { .. } | Action::General(_) | Action::Failure(_) => break Ok(false),
            _ => checked!(on_scalars(action, registers, memory, site)),
        }
        at += 1;
    };
    *position = at;
    outcome
}

#[inline(never)]
fn on_scalars(action: &Action, registers: &mut [Cell], memory: &mut Memory, site: Site) -> Flow {
    let (cell, domain) = (|register: Register| registers[register as usize], &mut Concrete::new(site));
    let (to, result) = match *action {
        Action::LoadSlot { to, slot } if cell(slot) == Cell::DEAD => {
            (to, Cell::poison(Mark::new(Origin::DeadSlot, site)))
        }
        Action::StoreSlot { slot, .. } if cell(slot) == Cell::DEAD => {
            return Err(Undefined::Lifetime.stop("this writes a stack slot outside its lifetime"));
        }
        Action::Copy { to, from } | Action::LoadSlot { to, slot: from } | Action::StoreSlot { from, slot: to } => {
            (to, cell(from))
        }
        Action::Binary { op, flags, width, to, left, right } => {
            let ([left, right], width) = ([left, right].map(cell), width.min(64).into());
            let result = integer::binary(domain, op, flags, &left.lane(width), &right.lane(width));
            domain.verdict(|| vec![left, right])?;
            (to, Cell::of(result))
        }
        Action::Compare { test, flags, width, to, left, right } => {
            let [left, right] = [left, right].map(|register| cell(register).lane(width.into()));
            (to, Cell::of(integer::compare(domain, test, flags, &left, &right)))
        }
        Action::Resize { op, flags, old, new, to, from } => {
            (to, Cell::of(integer::resize(domain, op, flags, &cell(from).lane(old.into()), new.into())))
        }
        Action::Offset { stride, to, base, index } => (to, memory.step(cell(base), cell(index), stride, site)),
        Action::Load { len, align, to, pointer } => {
            (to, memory.load_word(cell(pointer), len.into(), align.into(), site)?)
        }
        Action::Store { len, align, from, pointer } => {
            return memory.store_word(cell(pointer), len.into(), align.into(), cell(from));
        }
        _ => unreachable!("the loop does the others itself"),
    };
    registers[to as usize] = result;
    Ok(())
}

impl ScalarStep {
    fn attempt(&self, domain: &mut Concrete, read: impl Fn(u32) -> Cell) -> Option<Cell> {
        domain.pointer_width = self.width;
        let lane = |index| {
            self.operands
                .get(index)
                .map_or(Cell::ZERO.lane(1), |&(register, width): &(u32, u32)| read(register).lane(width))
        };
        let (lanes, [from, to]) = ([lane(0), lane(1), lane(2)], self.types);
        let all = lanes.each_ref();
        let operands = all.get(..self.operands.len())?;
        Step { operation: self.operation, flags: self.flags, from, to, operands }.run(domain).map(Cell::of)
    }

    pub(super) fn is_defined(&self) -> bool {
        self.attempt(&mut Concrete::new(Site(0)), |_| Cell::ZERO).is_some()
    }

    #[inline(never)]
    fn run(&self, registers: &mut [Cell], site: Site) -> Flow {
        let mut domain = Concrete::new(site);
        let result = self.attempt(&mut domain, |register| registers[register as usize]);
        domain.verdict(Vec::new)?;
        registers[self.to as usize] = result.ok_or_else(|| unmodelled("this operation on these values"))?;
        Ok(())
    }
}
