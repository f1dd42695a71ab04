//! Takes one function through the stages, for any target.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use ir_syntax::ir::{self, Function};
use ir_syntax::{Diagnostic, Located};

use super::allocate::{self, Allocation, Place, Setting};
use super::arrange::{self, Allocated};
use super::combine;
use super::emit::{self, Style};
use super::error::Unsupported;
use super::frame::Frame;
use super::legalize::{self, Lowered};
use super::low::{self, Constant, Graph, Values};
use super::machine::{Address, Base, Register};
use super::output::{Home, Listing};
use super::registers::{Class, RegSet, Room, Size};
use super::select::{self, Selected};
use super::target::Isa;
use super::unit::Unit;
use crate::layout::EmitPlan;
use crate::target::Cpu;

/// The name of each stage, in order, and what it does.
pub const STAGES: &[(&str, &str)] = &[
    ("layout", "Order the blocks"),
    ("legalize", "Expand the types and operations that the processor lacks, and lay out calls"),
    ("combine", "Merge equal work, form addresses, and move work to where it runs least"),
    ("select", "Choose instructions"),
    ("allocate", "Assign registers and stack slots, and add the frame and the jumps"),
    ("peephole", "Shorten instructions and pairs of them"),
    ("emit", "Write the assembly and its tables"),
];

pub(super) type StageTimes = [Duration; STAGES.len()];

struct Clock<'a> {
    times: StageTimes,
    stage: usize,
    since: Instant,
    cancelled: &'a AtomicBool,
}

impl<'a> Clock<'a> {
    fn new(cancelled: &'a AtomicBool) -> Self {
        Self { times: StageTimes::default(), stage: 0, since: Instant::now(), cancelled }
    }

    /// Ends a stage.
    fn lap(&mut self) -> Result<(), Stop> {
        self.times[self.stage] = std::mem::replace(&mut self.since, Instant::now()).elapsed();
        self.stage += 1;
        if self.cancelled.load(Ordering::Relaxed) { Err(Stop::Cancelled) } else { Ok(()) }
    }
}

enum Stop {
    Cancelled,
    /// With the instruction that it is about, unless it is about the function.
    Refused(Option<ir::Inst>, Unsupported),
}

impl From<Unsupported> for Stop {
    fn from(error: Unsupported) -> Self {
        Self::Refused(None, error)
    }
}

struct Compiled<I: Isa> {
    low: low::Function,
    graph: Graph,
    selected: Selected<I>,
    allocation: Allocation,
    frame: Frame,
    watched: Values,
}

fn up_to_allocation<I: Isa>(
    isa: &I,
    unit: &Unit<'_>,
    function: &Function,
    watched: Option<ir::Value>,
    clock: &mut Clock<'_>,
) -> Result<Compiled<I>, Stop> {
    let (plan, cfg, frequencies) = EmitPlan::with_analyses(unit.module, function);
    clock.lap()?;
    let lowered = legalize::legalize(unit, function, &plan, &cfg, &frequencies, isa, watched);
    let Lowered { function: mut low, watched } = lowered.map_err(|(inst, error)| Stop::Refused(inst, error))?;
    clock.lap()?;
    let combined = combine::combine(&mut low, isa);
    clock.lap()?;
    let mut selected = select::select(isa, &mut low, &combined);
    clock.lap()?;
    let reserved = RegSet::from_iter(low.needs.has_frame_pointer.then_some(isa.stack().frame_pointer));
    let (rules, widest) = (isa.rules(), Room::of(Class::Float, isa.vector_size()));
    let setting =
        Setting { rules, available: rules.all() - reserved, widest, framed: &combined.framed, watched: &watched };
    let allocation = allocate::allocate(&low, &mut selected.code, &setting)?;
    let frame = Frame::new(isa.stack(), &low, &combined.graph, &selected.code, &allocation)?;
    Ok(Compiled { low, graph: combined.graph, selected, allocation, frame, watched })
}

pub(super) fn compile<I: Isa>(
    unit: &Unit<'_>,
    function: Located<'_, Arc<Function>>,
    cpu: Option<Cpu>,
    style: Style,
    cancelled: &AtomicBool,
) -> Result<Option<(Listing, StageTimes)>, Diagnostic> {
    let (isa, mut clock) = (&I::new(unit, &function, cpu), Clock::new(cancelled));
    let listing = up_to_allocation(isa, unit, &function, None, &mut clock).and_then(
        |Compiled { low, graph, selected, allocation, frame, .. }| {
            let allocated = Allocated {
                isa,
                low: &low,
                graph: &graph,
                selected: &selected,
                allocation: &allocation,
                frame: &frame,
            };
            let mut code = arrange::arrange(&allocated);
            clock.lap()?;
            isa.improve(&mut code, &low);
            clock.lap()?;
            let listing = emit::emit(unit, function, &allocated, &code, style)?;
            clock.lap().map(|()| listing)
        },
    );
    match listing {
        Ok(listing) => Ok(Some((listing, clock.times))),
        Err(Stop::Cancelled) => Ok(None),
        Err(Stop::Refused(inst, error)) => {
            Err(error.at(function.absolute(inst.map_or(function.header().name_span, |inst| function.span(inst)))))
        }
    }
}

pub(super) fn home<I: Isa>(unit: &Unit<'_>, function: &Function, value: ir::Value) -> Option<Home> {
    let isa = &I::new(unit, function, None);
    let compiled = up_to_allocation(isa, unit, function, Some(value), &mut Clock::new(&AtomicBool::new(false))).ok()?;
    let Compiled { low, allocation, frame, watched, .. } = compiled;
    let spell = |Address { base, offset, .. }| {
        I::slot_name(
            if let Base::Register(Register::Real(register)) = base { register } else { frame.stack.pointer },
            offset,
        )
    };
    if let [only] = watched[..]
        && let Some(Constant::Frame(area, offset)) = low.constant(low.current(only))
    {
        return Some(Home::AddressOf(spell(frame.resolve(Address::new(Base::Frame(area), offset)))));
    }
    let size = match unit.module.types().bits(function.ty(value)).unwrap_or(64) {
        65.. if low.room(*watched.first()?) >= Room::Vector => low.room(watched[0]).size(),
        bits => Size::holding(bits as u32),
    };
    let name = |&place: &Place| match place {
        Place::Register(register) => Some(I::register_name(register, size).to_owned()),
        Place::Slot(slot) => Some(spell(frame.spill_slot(slot))),
        Place::Constant(_) => None,
    };
    let parts: Vec<Vec<String>> =
        allocation.watched.iter().map(|places| places.iter().filter_map(name).collect()).collect();
    Some(if parts.iter().all(Vec::is_empty) { Home::Nowhere } else { Home::Parts(parts) })
}
