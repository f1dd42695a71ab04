//! Intrinsics that touch memory or the machine. `semantics` has those that only compute.

use ir_syntax::ir::{FloatPredicate, Function, Inst, Op};
use ir_syntax::meaning::library::LibraryFunction;
use ir_syntax::meaning::{Intrinsic, Math, Plain, Transfer};
use smallvec::{SmallVec, smallvec};

use super::cell::{Cell, Cells, ones, signed};
use super::code::Call;
use super::compute::{Computation, Value};
use super::floats;
use super::library::math;
use super::machine::Machine;
use super::object::{Kind, State};
use super::shape::Shape;
use super::stop::{Flow, Reason, Stop, Undefined, unmodelled};
use crate::semantics::operations::Operation;

const ILLEGAL_INSTRUCTION: u8 = 4;
const TRAP: u8 = 5;

impl Machine<'_> {
    pub(super) fn intrinsic(&mut self, intrinsic: Intrinsic, call: &Call, cells: &[Cell]) -> Flow {
        use Intrinsic::*;
        let (shape, nothing) = (&*call.result.shape, Cells::new());
        let result: Cells = match (intrinsic, cells) {
            (LifetimeStart | LifetimeEnd, &[.., slot]) => {
                let site = self.memory.site;
                if let Some(object) =
                    self.memory.object_mut(slot).filter(|it| it.kind == Kind::Stack && it.state != State::Gone)
                {
                    object.reset(object.size as usize);
                    // Older versions allow a pointer into the middle, which only takes the values away.
                    if slot.value == object.base {
                        (object.state, object.ended) =
                            (if intrinsic == LifetimeStart { State::Live } else { State::Dormant }, site);
                    }
                }
                nothing
            }
            (Transfer { kind, .. }, &[to, from, len, ..]) => self.transfer(kind, to, from, len).map(|()| nothing)?,
            (Assume, &[condition]) => {
                Undefined::Promise.unless(condition.demand("the assumption")? != 0, "this assumption is false")?;
                nothing
            }
            (
                Marker | DoNothing | DeclareScope | Debug(_) | Prefetch | VaEnd | ClearCache | RelocationOnly
                | IsConstant | CycleCounter | ReturnAddress | FrameAddress | DynamicAreaOffset,
                _,
            ) => {
                smallvec![Cell::ZERO; shape.cells]
            }
            (AllowCheck | GetRounding, _) => smallvec![Cell::number(1)],
            (PassOn | ThreadLocalAddress | Canonicalize, _) => cells.into(),
            (ObjectSize, &[_, wants_least, ..]) => {
                smallvec![Cell::number(if wants_least.value == 0 { ones(shape.scalars[0].width.min(64)) } else { 0 })]
            }
            (PointerMask, _) => {
                let (pointers, masks) = cells.split_at(shape.cells);
                // The mask is as wide as an index, which may be narrower than the pointer.
                let kept = !ones(call.arguments[1].1.place.shape.scalars[0].width.min(64));
                let masked = |(&pointer, &mask): (&Cell, &Cell)| {
                    if mask.is_defined() {
                        Cell { value: pointer.value & (mask.value | kept), ..pointer }
                    } else {
                        mask
                    }
                };
                pointers.iter().zip(masks).map(masked).collect()
            }
            (AtomicTransfer, &[to, from, len, ..]) => {
                let is_fill = !call.arguments[1].1.place.shape.ty.is_ptr();
                self.transfer(if is_fill { self::Transfer::Fill } else { self::Transfer::Move }, to, from, len)
                    .map(|()| nothing)?
            }
            (CollectorBarrier, &[_, place]) => self.memory.load(place, shape, 1)?.into(),
            (CollectorBarrier, &[value, _, place]) => {
                self.memory.store(place, &call.arguments[0].1.place.shape, 1, &[value]).map(|()| nothing)?
            }
            // A root starts as null. Nothing is ever collected.
            (CollectorRoot, &[slot, _]) => {
                let pointer = self.memory.get(slot, self.memory.pointer_bytes)?;
                self.memory.set(
                    slot,
                    self.memory.pointer_bytes,
                    if pointer.unset == 0 { pointer } else { Cell::ZERO },
                )?;
                nothing
            }
            (LoadRelative, &[table, offset]) => {
                let width = call.arguments[1].1.place.shape.scalars[0].width;
                let entry =
                    self.memory.get(table.plus(signed(offset.demand("the offset")?, width).cast_unsigned()), 4)?;
                smallvec![Cell::number(table.value.wrapping_add_signed(signed(entry.demand("the table's entry")?, 32)))]
            }
            (Trap, _) => return Err(Stop::new(Reason::Signal(ILLEGAL_INSTRUCTION), "the program has trapped")),
            (DebugTrap, _) => return Err(Stop::new(Reason::Signal(TRAP), "the program has trapped")),
            (VaStart, &[list]) => self.start_list(list).map(|()| nothing)?,
            (VaCopy, &[to, from]) => self.copy_list(to, from).map(|()| nothing)?,
            (StackSave, _) => smallvec![Cell::number(self.memory.space.stack_height() as u64 + 1)],
            (StackRestore, &[saved]) => {
                let height =
                    (saved.demand("the saved stack")? as usize).saturating_sub(1).max(self.frame().stack_height);
                self.memory.space.pop_stack(height, self.memory.site);
                nothing
            }
            (TypeSelector, &[type_info]) => smallvec![self.selector(type_info)],
            _ => {
                let values: SmallVec<[Value<'_>; 4]> = call
                    .arguments
                    .iter()
                    .map(|(_, it)| Value { shape: &it.place.shape, cells: &cells[it.place.cells()] })
                    .collect();
                self.on_values(intrinsic, shape, &values)?
            }
        };
        self.finish(&call.result, &result)
    }

    pub(super) fn transfer(&mut self, kind: Transfer, to: Cell, from: Cell, len: Cell) -> Flow {
        let len = len.demand("the length")?;
        match kind {
            Transfer::Copy => self.memory.copy_apart(to, from, len),
            Transfer::Move => self.memory.copy(to, from, len),
            Transfer::Fill => self.memory.fill(to, len, from),
        }
    }

    fn on_values(&mut self, intrinsic: Intrinsic, result: &Shape, values: &[Value<'_>]) -> Flow<Cells> {
        use Intrinsic::*;
        let frame = self.frame();
        let (function, inst) = (frame.code.function.value, frame.code.sources[frame.position as usize]);
        let (types, flags) = (self.module().types(), function.flags(inst));
        let (operation, values) = match intrinsic {
            Constrained if let Some(plain) = Self::unconstrained(function, inst) => {
                (plain, &values[..values.iter().take_while(|value| !value.cells.is_empty()).count()])
            }
            _ => (Operation::Intrinsic(intrinsic), values),
        };
        let defined = Computation { types, memory: &self.memory, flags, result }.attempt(operation, values)?;
        let modelled = match (defined, operation, values) {
            (Some(cells), ..) => Some(cells),
            (_, Operation::Intrinsic(Math(function)), _) => by_library(function, result, values),
            (_, Operation::Intrinsic(IntegerPower), _) => by_library(self::Math::Pow, result, values),
            (_, Operation::Intrinsic(MaskedLoad | MaskedStore | Gather | Scatter | ExpandLoad | CompressStore), _) => {
                self.masked(intrinsic, values)?
            }
            (_, Operation::Intrinsic(FillPattern), &[to, value, count, _]) => {
                self.fill_pattern(to.cells[0], value, count.cells[0]).map(|()| Some(Cells::new()))?
            }
            _ => None,
        };
        let name = || function.callee(inst).map(|name| function.context().show_name('@', name)).unwrap_or_default();
        modelled.ok_or_else(|| unmodelled(format_args!("`{}`", name())))
    }

    /// The operation of the same name. Nothing can change the rounding or look at the exceptions.
    fn unconstrained(function: &Function, inst: Inst) -> Option<Operation> {
        Some(match function.called_entry(inst)?.plain()? {
            Plain::Instruction(op) => Operation::Instruction(op),
            Plain::Intrinsic(entry) => Operation::Intrinsic(entry.kind()),
            _ => {
                let text = function.context().metadata_text(function.call_args(inst).get(2)?.metadata()?)?;
                Operation::Instruction(Op::FCmp(FloatPredicate::from_text(text)?))
            }
        })
    }

    fn fill_pattern(&mut self, to: Cell, value: Value<'_>, count: Cell) -> Flow {
        let (count, stride) = (count.demand("the count")?, value.shape.size.next_multiple_of(value.shape.align));
        let mut offsets = (0..if stride == 0 { 0 } else { count }).map(|index| index * stride);
        offsets.try_for_each(|offset| self.memory.store(to.plus(offset), value.shape, 1, value.cells))
    }
}

/// A function of `<math.h>` on each lane.
fn by_library(function: Math, result: &Shape, values: &[Value<'_>]) -> Option<Cells> {
    let known = |name: &str| match LibraryFunction::from_name(name.as_bytes())? {
        LibraryFunction::Math(function, _) => Some(function),
        _ => None,
    };
    let compute = |numbers @ [x, ..]: [f64; 3]| match function {
        Math::Exp10 => Some((libm::exp10(x), 0.0)),
        Math::SinCos => Some(libm::sincos(x)),
        _ => math::compute(known(function.as_str())?, numbers),
    };
    let (lanes, mut cells) = (values.first()?.shape.scalars.len(), Cells::new());
    for (index, (scalar, part)) in result.parts().enumerate() {
        let (mut numbers, mut flaw) = ([0.0; 3], None);
        for (number, value) in numbers.iter_mut().zip(values) {
            let (scalar, part) = value.shape.parts().nth(index % lanes % value.shape.scalars.len())?;
            flaw = flaw.or(value.cells[part.clone()].iter().find(|cell| !cell.is_defined()));
            *number = floats::number_in(scalar, &value.cells[part]);
        }
        let (first, second) = compute(numbers)?;
        let answer = floats::cells_for(scalar, if index < lanes { first } else { second });
        cells.extend(answer.into_iter().take(part.len()).zip(scalar.words()).map(|(cell, width)| match flaw {
            Some(flaw) => Cell { poison: flaw.poison, ..Cell::uninitialized(width, flaw.origin()) },
            None => cell,
        }));
    }
    Some(cells)
}
