//! The inner loop: the actions that need only a frame's registers, and memory.
//!
//! It reads and writes a cell field by field, and leaves whatever is doubtful to a function that starts again from the
//! registers. Copying a whole cell just after writing its fields stalls the processor, which doubles the time of a run.

use ir_syntax::ir::{BinaryOp, Flags};

use super::cell::{Cell, Mark, Origin, Site};
use super::code::{Action, Code, Position, Register, ScalarStep};
use super::concrete::Concrete;
use super::memory::Memory;
use super::probes::Watch;
use super::stop::{Flow, Undefined, unmodelled};
use crate::semantics::operations::{Step, integer};

/// Runs up to an action that needs the whole machine, or until the fuel is gone. Each jump takes a unit of that.
/// Returns whether the watch has rung instead.
#[inline(never)]
pub(super) fn stretch(
    code: &Code<'_>,
    registers: &mut [Cell],
    memory: &mut Memory,
    position: &mut Position,
    fuel: &mut u32,
    watch: &mut Watch,
) -> Flow<bool> {
    let (mut at, actions) = (*position, &code.actions[..]);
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
                at = $target;
                *fuel = fuel.saturating_sub(1);
                if *fuel == 0 {
                    break Ok(false);
                }
                continue;
            }};
        }
        let (action, site) = (&actions[at as usize], code.site(at));
        let is_done = match *action {
            Action::Copy { to, from } => {
                match plain(registers, from) {
                    Some(cell) => registers[to as usize] = cell,
                    None => registers[to as usize] = registers[from as usize],
                }
                true
            }
            Action::LoadSlot { to, slot } => put(plain(registers, slot), registers, to),
            Action::StoreSlot { from, slot } => {
                registers[slot as usize].poison != Mark::DEAD && put(plain(registers, from), registers, slot)
            }
            Action::Binary { op, flags, width, to, left, right } => {
                if let Some((left, right)) = plain(registers, left).zip(plain(registers, right)) {
                    let (cells, width) = ([left, right], width.min(64).into());
                    // Each of these gets a copy of the definition, with the choice of operation folded away.
                    registers[to as usize] = checked!(match op {
                        BinaryOp::Add => binary(BinaryOp::Add, flags & Flags::NO_WRAP, width, cells, site),
                        BinaryOp::Sub => binary(BinaryOp::Sub, flags & Flags::NO_WRAP, width, cells, site),
                        BinaryOp::And => binary(BinaryOp::And, Flags::empty(), width, cells, site),
                        _ => binary(op, flags, width, cells, site),
                    });
                    true
                } else {
                    false
                }
            }
            Action::Compare { test, flags, width, to, left, right } => {
                if let Some((left, right)) = plain(registers, left).zip(plain(registers, right)) {
                    let (left, right) = (left.lane(width.min(64).into()), right.lane(width.min(64).into()));
                    registers[to as usize] =
                        Cell::of(integer::compare(&mut Concrete::new(site), test, flags, &left, &right));
                    true
                } else {
                    false
                }
            }
            Action::Resize { op, flags, old, new, to, from } => {
                if let Some(source) = plain(registers, from) {
                    let (source, new) = (source.lane(old.min(64).into()), new.min(64).into());
                    registers[to as usize] =
                        Cell::of(integer::resize(&mut Concrete::new(site), op, flags, &source, new));
                    true
                } else {
                    false
                }
            }
            Action::Offset { ref stride, to, base, index } => match plain(registers, base).zip(plain(registers, index))
            {
                Some((base, index)) => put(memory.step_plainly(base, index.value, stride), registers, to),
                None => false,
            },
            Action::Load { len, align, to, pointer } => match plain(registers, pointer) {
                Some(pointer) => put(memory.load_plainly(pointer, len.into(), align.into(), site), registers, to),
                None => false,
            },
            Action::Store { len, align, from, pointer } => {
                match plain(registers, pointer).zip(plain(registers, from)) {
                    Some((pointer, cell)) => memory.store_plainly(pointer, len.into(), align.into(), cell),
                    None => false,
                }
            }
            Action::Jump(target) => jump!(target),
            Action::Branch { condition, yes, no } => {
                let holds = checked!(registers[condition as usize].demand("the condition of this branch")) != 0;
                if holds {
                    jump!(yes)
                }
                // A real branch can be predicted, where a conditional move would wait for the condition.
                std::hint::black_box(());
                jump!(no)
            }
            Action::Switch(index) => {
                let switch = &code.switches[index as usize];
                let value = checked!(registers[switch.value as usize].demand("the value that chooses the target"));
                jump!(checked!(
                    switch.target(value).ok_or_else(|| Undefined::Call.stop("this address is none of the targets"))
                ))
            }
            Action::Step(index) => checked!(code.steps[index as usize].run(registers, site).map(|()| true)),
            Action::Promise(index) => {
                let (value, promise, what) = &code.promises[index as usize];
                checked!(promise.keep(&mut registers[value.cells()], &value.shape, memory, site, what).map(|()| true))
            }
            Action::Count(index) => {
                code.counters[index as usize].1.update(|count| count + 1);
                true
            }
            Action::Tick(trap) => {
                if watch.tick(trap) {
                    at += 1;
                    break Ok(true);
                }
                true
            }
            Action::Call(_) | Action::Return { .. } | Action::General(_) | Action::Failure(_) => break Ok(false),
        };
        if !is_done {
            checked!(carefully(action, registers, memory, site));
        }
        at += 1;
    };
    *position = at;
    outcome
}

/// A register's cell if it is defined, in a form from which the compiler can see that.
#[inline(always)]
fn plain(registers: &[Cell], register: Register) -> Option<Cell> {
    let cell = &registers[register as usize];
    if cell.is_defined() { Some(Cell::pointer(cell.value, cell.tag)) } else { None }
}

#[inline(always)]
fn put(cell: Option<Cell>, registers: &mut [Cell], to: Register) -> bool {
    let Some(cell) = cell else { return false };
    registers[to as usize] = cell;
    true
}

/// The same actions, on any operands.
#[cold]
#[inline(never)]
fn carefully(action: &Action, registers: &mut [Cell], memory: &mut Memory, site: Site) -> Flow {
    let (cell, domain) = (|register: Register| registers[register as usize], &mut Concrete::new(site));
    let (to, result) = match *action {
        Action::LoadSlot { to, slot } if cell(slot) == Cell::DEAD => {
            (to, Cell::poison(Mark::new(Origin::DeadSlot, site)))
        }
        Action::StoreSlot { slot, .. } if cell(slot) == Cell::DEAD => {
            return Err(Undefined::Lifetime.stop("this writes a stack slot outside its lifetime"));
        }
        Action::LoadSlot { to, slot: from } | Action::StoreSlot { from, slot: to } => (to, cell(from)),
        Action::Binary { op, flags, width, to, left, right } => {
            (to, binary(op, flags, width.into(), [left, right].map(cell), site)?)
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
        _ => unreachable!("no other action has a quick path"),
    };
    registers[to as usize] = result;
    Ok(())
}

#[inline(always)]
fn binary(op: BinaryOp, flags: Flags, width: u32, operands: [Cell; 2], site: Site) -> Flow<Cell> {
    let mut domain = Concrete::new(site);
    let result = integer::binary(&mut domain, op, flags, &operands[0].lane(width), &operands[1].lane(width));
    domain.verdict(|| vec![operands[0], operands[1]])?;
    Ok(Cell::of(result))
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
