//! An integer or an address as a polynomial in other values: its *form*.
//!
//! A form says what the value is wherever it is not poison, so flags such as `nsw` let it reach through an extension.
//! What cannot be taken apart is an atom: a load, a phi at the head of a loop, a sum that may wrap under a `sext`.

use std::cell::RefCell;
use std::iter::successors;

use ir_syntax::ir::{BinaryOp, CastOp, Flags, Function, Inst, Op, Type, TypeTable, Value};
use rustc_hash::FxHashMap;

use super::sum::{Atom, Sum};
use crate::analysis::address::Address;
use crate::analysis::loops::Loops;
use crate::analysis::range::IntRange;

/// How many instructions deep an expression is followed.
const MAX_DEPTH: u32 = 16;
const MAX_PHI_ENTRIES: usize = 8;

/// In which sense a sum equals a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Reading {
    Signed,
    Unsigned,
    /// Up to a multiple of two to the power of its width.
    Wrapping,
}

impl Reading {
    pub(crate) fn exact(signed: bool) -> Self {
        if signed { Self::Signed } else { Self::Unsigned }
    }

    fn flag(self) -> Flags {
        match self {
            Self::Signed => Flags::NSW,
            Self::Unsigned => Flags::NUW,
            Self::Wrapping => Flags::empty(),
        }
    }
}

pub(crate) struct Forms<'a> {
    pub(crate) function: &'a Function,
    types: &'a TypeTable,
    loops: &'a Loops,
    known: RefCell<FxHashMap<(Value, Reading), Sum>>,
}

impl<'a> Forms<'a> {
    pub(crate) fn new(function: &'a Function, types: &'a TypeTable, loops: &'a Loops) -> Self {
        Self { function, types, loops, known: RefCell::default() }
    }

    /// The width of its arithmetic, if it is an integer of up to 64 bits or a pointer that is only an address.
    pub(crate) fn bits(&self, value: impl Into<Value>) -> Option<u32> {
        let (ty, layout) = (self.function.ty(value), self.types.data_layout());
        let is_plain_address = ty == Type::PTR && layout.pointer_bits(0) == layout.index_bits(0);
        ty.int_bits().or(is_plain_address.then(|| layout.pointer_bits(0))).filter(|bits| (1..=64).contains(bits))
    }

    pub(super) fn atom(&self, value: Value, reading: Reading) -> Atom {
        Atom::Read { value, signed: reading != Reading::Unsigned && self.function.ty(value).is_int() }
    }

    /// `None` unless the value has [`Self::bits`]. A pointer has no signed form.
    pub(crate) fn of(&self, value: Value, reading: Reading) -> Option<Sum> {
        self.within(value, reading, MAX_DEPTH)
    }

    fn within(&self, value: Value, reading: Reading, depth: u32) -> Option<Sum> {
        let bits = self.bits(value)?;
        if reading == Reading::Signed && self.function.ty(value).is_ptr() {
            return None;
        }
        if let Some(number) = self.function.signed_constant(value) {
            return Some(IntRange { bits, signed: reading != Reading::Unsigned }.wrap(number).into());
        }
        let whole = || Sum::from(self.atom(value, reading));
        if depth == 0 || matches!(value, Value::Param(_)) {
            return Some(whole());
        }
        // Until it is known it stands for itself, which ends a cycle.
        match self.known.borrow_mut().entry((value, reading)) {
            std::collections::hash_map::Entry::Occupied(known) => return Some(known.get().clone()),
            entry => _ = entry.or_insert_with(whole),
        }
        let Some(mut form) = self.taken_apart(value, bits, reading, depth - 1) else { return Some(whole()) };
        if reading == Reading::Wrapping {
            form = self.reread(&form, bits, reading)?.wrapped(bits);
        }
        self.known.borrow_mut().insert((value, reading), form.clone());
        Some(form)
    }

    /// The same up to a multiple of `2^bits`, with each value of at least that width in one reading.
    pub(super) fn reread(&self, sum: &Sum, bits: u32, reading: Reading) -> Option<Sum> {
        let wanted = |atom: Atom| match atom.value() {
            Some(value) if self.bits(value) >= Some(bits) => self.atom(value, reading),
            _ => atom,
        };
        if sum.atoms().all(|atom| wanted(atom) == atom) {
            return Some(sum.clone());
        }
        sum.map(|atom| Some(wanted(atom).into()))
    }

    fn taken_apart(&self, value: Value, bits: u32, reading: Reading, depth: u32) -> Option<Sum> {
        use BinaryOp::*;
        let function = self.function;
        let Some(inst) = value.inst().filter(|&inst| !matches!(function.op(inst), Op::GetElementPtr(_))) else {
            return self.address(value, bits, reading, depth);
        };
        let (flags, operands) = (function.flags(inst), function.operands(inst));
        let operand = |index: usize, reading| self.within(operands[index], reading, depth);
        let is_exact = flags.contains(reading.flag());
        match function.op(inst) {
            Op::Binary(Add) if is_exact => operand(0, reading)?.plus(&operand(1, reading)?),
            Op::Binary(Or) if flags.contains(Flags::DISJOINT) => operand(0, reading)?.plus(&operand(1, reading)?),
            Op::Binary(Sub) if is_exact => operand(0, reading)?.minus(&operand(1, reading)?),
            Op::Binary(Mul) if is_exact => operand(0, reading)?.times(&operand(1, reading)?),
            Op::Binary(Shl) if is_exact => {
                let distance = function.unsigned_constant(operands[1]).filter(|&it| it < bits.into())?;
                operand(0, reading)?.scaled(1 << distance)
            }
            Op::Binary(Xor) if function.signed_constant(operands[1]) == Some(-1) => {
                operand(1, reading)?.minus(&operand(0, reading)?)
            }
            Op::Cast(CastOp::Trunc) if is_exact => operand(0, reading),
            Op::Cast(CastOp::SExt) if reading != Reading::Unsigned => operand(0, Reading::Signed),
            Op::Cast(CastOp::ZExt) => {
                let source_flags = operands[0].inst().map(|source| function.flags(source) & Flags::NO_WRAP);
                operand(0, Reading::exact(flags.contains(Flags::NNEG) && source_flags != Some(Flags::NUW)))
            }
            Op::Phi if self.joins_paths(inst) => {
                let mut entries = (0..operands.len()).step_by(2).map(|index| operand(index, reading));
                entries.next()?.filter(|first| entries.all(|other| other.as_ref() == Some(first)))
            }
            _ => None,
        }
    }

    /// Not a loop's head, nor its exit: nothing may come to use a loop's values from outside by looking past that.
    fn joins_paths(&self, phi: Inst) -> bool {
        let block = self.function.block_of(phi);
        let is_beside = |from| self.loops.innermost(from).is_none_or(|id| self.loops.contains(id, block));
        (2..=MAX_PHI_ENTRIES).contains(&(self.function.operands(phi).len() / 2))
            && self.loops.headed_by(block).is_none()
            && self.function.phi_entries(phi).all(|entry| is_beside(entry.block))
    }

    fn address(&self, pointer: Value, bits: u32, reading: Reading, depth: u32) -> Option<Sum> {
        let function = self.function;
        let address = Address::of(self.types, function, pointer);
        if address.base == pointer || address.assumed_in.is_some() {
            return None;
        }
        let steps = successors(Some(pointer), |step| function.operands(step.inst()?).first().copied());
        let stays_in_range = |step: Value| step.inst().is_some_and(|inst| function.flags(inst).contains(Flags::NUSW));
        if reading != Reading::Wrapping && !steps.take_while(|&step| step != address.base).all(stays_in_range) {
            return None;
        }
        let start = self.within(address.base, reading, depth)?.plus(&i128::from(address.offset).into())?;
        address.indices.iter().try_fold(start, |sum, &(index, scale)| {
            let may_wrap = reading == Reading::Wrapping && self.bits(index)? >= bits;
            let index = self.within(index, if may_wrap { reading } else { Reading::Signed }, depth)?;
            sum.plus_scaled(&index, scale.into())
        })
    }
}
