//! Where an IR value is in the native code.

use ir_syntax::Module;
use ir_syntax::ir::{Function, Value};
use regalloc2::{Allocation, PReg};

use super::arrange::Frame;
use super::machine::{Address, Base};
use super::registers::{RSP, Size, register_name};
use super::select::Held;
use super::{allocate, check_target, select};
use crate::layout::EmitPlan;

/// Where the native code keeps a value. Places are spelled in Intel's syntax.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Home {
    /// For each register's worth of the value, the registers and stack slots that it passes through.
    Parts(Vec<Vec<String>>),
    /// The value is the address of this stack slot.
    AddressOf(String),
    /// The value is unused, or part of the instructions that use it.
    Nowhere,
}

/// Finds a value in its function's code. It takes as long as compiling the function, which must have no error. `None` if that fails.
pub fn home(module: &Module, function: &Function, value: Value) -> Option<Home> {
    check_target(module).ok()?;
    let selected = select::select(module, function, &EmitPlan::new(module, function)).ok()?;
    let held = selected.held(value);
    let watched = if let Held::Registers(registers) = &held { &registers[..] } else { &[] };
    let allocated = allocate::allocate(selected.machine, watched).ok()?;
    let frame = Frame::new(&allocated).ok()?;
    let in_frame = |address: Address| spell(frame.resolve(address.map(|_| RSP)));
    let size = Size::holding(module.types().bits(function.ty(value)).map_or(64, |bits| bits.min(64) as u32));
    let name = |place: Allocation| match place.as_stack() {
        Some(slot) => Some(spell(frame.spill_slot(slot))),
        None => place.as_reg().map(|register| register_name(register, size).to_owned()),
    };
    let mut parts = vec![Vec::new(); watched.len()];
    for &(part, .., place) in &allocated.output.debug_locations {
        let places = &mut parts[part as usize];
        places.extend(name(place).filter(|name| !places.contains(name)));
    }
    Some(match held {
        Held::Slot(address) => Home::Parts(vec![vec![in_frame(address)]]),
        Held::AddressOf(address) => Home::AddressOf(in_frame(address)),
        _ if parts.iter().all(Vec::is_empty) => Home::Nowhere,
        Held::Registers(_) => Home::Parts(parts),
    })
}

fn spell(Address { base, offset, .. }: Address<PReg>) -> String {
    let base = register_name(if let Base::Register(register) = base { register } else { RSP }, Size::Quad);
    match offset {
        0 => format!("[{base}]"),
        _ => format!("[{base} {} {}]", if offset < 0 { '-' } else { '+' }, offset.unsigned_abs()),
    }
}
