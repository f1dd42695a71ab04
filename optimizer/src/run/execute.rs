//! The inner loop: the actions that need only a frame's registers, and memory.

use ir_syntax::ir::{BinaryOp, Flags};

use super::cell::{Cell, Mark, Origin, Site};
use super::code::{Action, Code, Position, ScalarStep};
use super::concrete::Concrete;
use super::memory::Memory;

use super::stop::{Flow, Undefined, unmodelled};
use crate::semantics::operations::{Step, integer};

/// Runs up to an action that needs the whole machine, or until the fuel is gone. Each jump takes a unit of that.
pub(super) fn stretch(
    code: &Code<'_>,
    registers: &mut [Cell],
    memory: &mut Memory,
    position: &mut Position,
    fuel: &mut u32,
) -> Flow {
    let mut at = *position;
    macro_rules! cell {
        ($register:expr) => {
            registers[$register as usize]
        };
    }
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
                    break Ok(());
                }
                continue;
            }};
        }
        let site = code.site(at);
        match code.actions[at as usize] {
            Action::Copy { to, from } => cell!(to) = cell!(from),
            Action::Binary { op, flags, width, to, left, right } => {
                // Each operation gets a copy of the definition, with the choice among them folded away.
                macro_rules! among {
                    ($($op:ident $flags:expr),*) => {
                        match op {
                            $(BinaryOp::$op => specialized([cell!(left), cell!(right)], width, #[inline(always)] |cells, width| {
                                binary(BinaryOp::$op, flags & $flags, width, cells, site)
                            }),)*
                            _ => specialized([cell!(left), cell!(right)], width, #[inline(always)] |cells, width| binary(op, flags, width, cells, site)),
                        }
                    };
                }
                cell!(to) =
                    checked!(among!(Add Flags::NO_WRAP, Sub Flags::NO_WRAP, And Flags::empty(), Shl Flags::NO_WRAP));
            }
            Action::Compare { test, flags, width, to, left, right } => {
                cell!(to) = specialized(
                    [cell!(left), cell!(right)],
                    width,
                    #[inline(always)]
                    |[left, right], width| {
                        Cell::of(integer::compare(
                            &mut Concrete::new(site),
                            test,
                            flags,
                            &left.lane(width),
                            &right.lane(width),
                        ))
                    },
                );
            }
            Action::Resize { op, flags, old, new, to, from } => {
                cell!(to) = specialized(
                    [cell!(from)],
                    old,
                    #[inline(always)]
                    |[source], old| {
                        Cell::of(integer::resize(
                            &mut Concrete::new(site),
                            op,
                            flags,
                            &source.lane(old),
                            new.min(64).into(),
                        ))
                    },
                );
            }
            Action::Offset { stride, to, base, index } => {
                cell!(to) = memory.step(cell!(base), cell!(index), stride, site)
            }
            Action::Load { len, align, to, pointer } => {
                cell!(to) = checked!(memory.load_word(cell!(pointer), len.into(), align.into(), site));
            }
            Action::Store { len, align, from, pointer } => {
                checked!(memory.store_word(cell!(pointer), len.into(), align.into(), cell!(from)));
            }
            Action::LoadSlot { to, slot } => {
                let is_dead = cell!(slot).poison == Mark::DEAD;
                cell!(to) = if is_dead { Cell::poison(Mark::new(Origin::DeadSlot, site)) } else { cell!(slot) };
            }
            Action::StoreSlot { from, slot } => {
                let is_alive = cell!(slot).poison != Mark::DEAD;
                checked!(Undefined::Lifetime.unless(is_alive, "this writes a stack slot outside its lifetime"));
                cell!(slot) = cell!(from);
            }
            Action::Jump(target) => jump!(target),
            Action::Branch { condition, yes, no } => {
                if checked!(cell!(condition).demand("the condition of this branch")) != 0 {
                    jump!(yes)
                }
                jump!(no)
            }
            Action::Switch(index) => {
                let switch = &code.switches[index as usize];
                let value = checked!(cell!(switch.value).demand("the value that chooses the target"));
                let found = switch.cases.binary_search_by_key(&value, |case| case.0);
                let target = found.map_or(switch.default, |case| Some(switch.cases[case].1));
                jump!(checked!(target.ok_or_else(|| Undefined::Call.stop("this address is none of the targets"))))
            }
            Action::Step(index) => {
                let step = &code.steps[index as usize];
                cell!(step.to) = checked!(step.run(registers, site));
            }
            Action::Promise(index) => {
                let (value, promise, what) = &code.promises[index as usize];
                checked!(promise.keep(&mut registers[value.cells()], &value.shape, memory, site, what));
            }
            Action::Call(_) | Action::Return { .. } | Action::General(_) | Action::Failure(_) => break Ok(()),
        }
        at += 1;
    };
    *position = at;
    outcome
}

/// Does the same work in two copies. In the usual one the compiler can see that the operands are plain words, and
/// drops all that deals with others.
#[inline(always)]
fn specialized<const N: usize, T>(cells: [Cell; N], width: u8, work: impl Fn([Cell; N], u32) -> T) -> T {
    #[cold]
    #[inline(never)]
    fn rarely<T>(work: impl FnOnce() -> T) -> T {
        work()
    }
    if cells.iter().all(|cell| cell.is_defined()) {
        return work(std::array::from_fn(|index| Cell::number(cells[index].value)), width.min(64).into());
    }
    rarely(move || work(cells, width.into()))
}

#[inline(always)]
fn binary(op: BinaryOp, flags: Flags, width: u32, operands: [Cell; 2], site: Site) -> Flow<Cell> {
    let mut domain = Concrete::new(site);
    let result = integer::binary(&mut domain, op, flags, &operands[0].lane(width), &operands[1].lane(width));
    domain.verdict(operands).map(|()| Cell::of(result))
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
    fn run(&self, registers: &[Cell], site: Site) -> Flow<Cell> {
        let mut domain = Concrete::new(site);
        let result = self.attempt(&mut domain, |register| registers[register as usize]);
        domain.verdict([])?;
        result.ok_or_else(|| unmodelled("this operation on these values"))
    }
}
