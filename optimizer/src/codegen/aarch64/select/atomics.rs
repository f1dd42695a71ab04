//! Fences and atomic updates. Without the instructions of version 8.1, an update is a loop that tries until no other
//! thread has come between its load and its store. The loop is one instruction, so that no spill can fall inside it.

use ir_syntax::ir::{BinaryOp, Ordering};

use super::forms::Flexible;
use super::memory::pointee;
use super::{Selector, integers};
use crate::codegen::aarch64::opcodes::Opcode::*;
use crate::codegen::aarch64::opcodes::{Detail, Extension, Keyword, Line};
use crate::codegen::aarch64::registers::{Cc, SCRATCH, X16};
use crate::codegen::low::{Inst, Value};
use crate::codegen::machine::{Arg, Role};
use crate::codegen::registers::Size::{Long, Quad};
use crate::codegen::registers::{Room, Size};

/// Where a store says whether it has failed.
const STATUS: Arg = Arg::Real(X16, Long);

pub(crate) fn fence(s: &mut Selector<'_>, ordering: Ordering) {
    match ordering {
        Ordering::Unordered | Ordering::Monotonic => {}
        Ordering::Acquire => s.line(Dmb.naming(Keyword::Loads), &[]).finish(),
        _ => s.line(Dmb.naming(Keyword::AllAccesses), &[]).finish(),
    }
}

fn late(s: &mut Selector<'_>, value: Value, size: Size) -> Arg {
    s.operand(value, Role::ReadLate, size)
}

pub(crate) fn exchange(
    s: &mut Selector<'_>,
    op: Option<BinaryOp>,
    size: Size,
    [pointer, mut value]: [Value; 2],
) -> Value {
    let opcodes = op.map(|op| match op {
        BinaryOp::Add => (Add, Ldaddal),
        BinaryOp::And => (And, Ldclral),
        BinaryOp::Or => (Orr, Ldsetal),
        _ => (Eor, Ldeoral),
    });
    if s.isa.has_lse && op == Some(BinaryOp::And) {
        value = s.int(Mvn, size.max(Long), &[value]);
    }
    let (memory, operand) = (pointee(late(s, pointer, Quad), 0, size), late(s, value, size));
    let (result, old) = s.write(Room::Int, size);
    if s.isa.has_lse {
        return s.line(opcodes.map_or(Swpal, |both| both.1), &[operand, old, memory]).finish_with(result);
    }
    let (again, new) = (s.label(), if op.is_some() { Arg::Real(SCRATCH, size) } else { operand });
    s.put(Line::label(again)).line(Ldaxr, &[old, memory]);
    if let Some((opcode, _)) = opcodes {
        s.line(opcode, &[new, old, operand]);
    }
    s.line(Stlxr, &[STATUS, new, memory]).line(Cbnz, &[STATUS, again]).finish_with(result)
}

/// The flags then say "equal" if it has stored.
pub(crate) fn compare_exchange(s: &mut Selector<'_>, size: Size, inst: &Inst) {
    let narrow = (size < Long).then_some(Extension { signed: false, from: size });
    let old = match inst.args[..] {
        [pointer, expected, new] if s.isa.has_lse => {
            let (old, target) = s.modify(expected, Room::Int, size);
            let args = [target, s.read(new, size), pointee(s.read(pointer, Quad), 0, size)];
            s.line(Casal, &args).finish();
            let expected = narrow.map_or(Flexible::Register(expected), |how| Flexible::Extended(expected, how, 0));
            s.test(Cmp, size.max(Long), old, expected);
            vec![Some(old)]
        }
        [pointer, expected, new] => {
            let (memory, expected, new) =
                (pointee(late(s, pointer, Quad), 0, size), late(s, expected, size), late(s, new, size));
            let ((result, old), again, done) = (s.write(Room::Int, size), s.label(), s.label());
            s.put(Line::label(again)).line(Ldaxr, &[old, memory]);
            s.line(Cmp.with(narrow.map_or(Detail::Plain, |how| Detail::Extended(how, 0))), &[old, expected]);
            s.line(B.when(Cc::NotEqual), &[done]).line(Stlxr, &[STATUS, new, memory]).line(Cbnz, &[STATUS, again]);
            vec![Some(s.put(Line::label(done)).finish_with(result))]
        }
        _ => compare_exchange_pair(s, &inst.args).map(Some).into(),
    };
    integers::define_all(s, inst, old);
}

/// The load of a pair is atomic only if a store follows it, so on a mismatch the old value is stored again.
fn compare_exchange_pair(s: &mut Selector<'_>, args: &[Value]) -> [Value; 2] {
    let [pointer, expected_low, expected_high, new_low, new_high] =
        [0, 1, 2, 3, 4].map(|index| late(s, args[index], Quad));
    let [(low_result, low), (high_result, high), (_, stored_high)] = [(); 3].map(|()| s.write(Room::Int, Quad));
    let (memory, stored_low, again) = (pointee(pointer, 0, Quad), Arg::Real(SCRATCH, Quad), s.label());
    s.put(Line::label(again)).line(Ldaxp, &[low, high, memory]);
    s.line(Cmp, &[low, expected_low]).line(Ccmp.when(Cc::Equal), &[high, expected_high, Arg::Immediate(0)]);
    s.line(Csel.when(Cc::Equal), &[stored_low, new_low, low])
        .line(Csel.when(Cc::Equal), &[stored_high, new_high, high]);
    s.line(Stlxp, &[STATUS, stored_low, stored_high, memory]).line(Cbnz, &[STATUS, again]).finish();
    [low_result, high_result]
}
