//! Which numbers fit in an instruction, and how the others get into a register.

use super::opcodes::Opcode::*;
use super::opcodes::{Detail, Line};
use super::registers::SCRATCH;
use crate::codegen::low::{Pooled, Shape};
use crate::codegen::machine::Arg;
use crate::codegen::registers::Size::{Byte, Long, Quad, Vector, Word};
use crate::codegen::registers::{Reg, Size};

/// For `add`, `sub` and `cmp`: 12 bits, perhaps shifted by 12.
pub(crate) fn is_arithmetic(number: u64) -> bool {
    number < 1 << 12 || number & !0xFF_F000 == 0
}

/// For `and` and its kin: one run of ones, rotated, in an element that repeats.
pub(crate) fn is_logical(number: i64, size: Size) -> bool {
    let bits = if size == Quad { number as u64 } else { u64::from(number as u32) * 0x1_0000_0001 };
    let period = [2, 4, 8, 16, 32].into_iter().find(|&period| bits.rotate_right(period) == bits).unwrap_or(64);
    (bits ^ bits.rotate_right(1)).count_ones() == 2 * 64 / period
}

/// For a load or a store: 12 bits that count in its size.
pub(crate) fn is_scaled(offset: i64, size: Size) -> bool {
    let step = i64::from(size.bytes());
    offset % step == 0 && (0..4096).contains(&(offset / step))
}

/// For `ldur` and `stur`, and for an access that moves its register.
pub(crate) fn is_unscaled(offset: i64) -> bool {
    (-256..256).contains(&offset)
}

/// For `ldp` and `stp`: 7 bits that count in one register's size.
pub(crate) fn is_paired(offset: i64, size: Size) -> bool {
    let step = i64::from(size.bytes());
    offset % step == 0 && (-64..64).contains(&(offset / step))
}

/// For `fmov`: 4 bits of fraction, from an eighth to 31.
fn is_small_float(value: f64) -> bool {
    value.to_bits() << 16 == 0 && (0.125..32.0).contains(&value.abs())
}

/// One `mov`, and a `movk` for each 16 bits that it leaves wrong.
pub(crate) fn number(put: &mut impl FnMut(Line), to: Reg, number: i64) {
    let size = if u32::try_from(number).is_ok() { Long } else { Quad };
    let (target, starts) = (Arg::Real(to, size), || (0..size.bits()).step_by(16));
    let piece = |number: i64, start: u32| number >> start & 0xFFFF;
    let wrong = |first: i64| starts().filter(move |&start| piece(first, start) != piece(number, start));
    let alone = |start: u32| [number & 0xFFFF << start, number | !(0xFFFF << start)];
    let repeated = [number, (number & 0xFFFF).wrapping_mul(0x1_0001_0001_0001)];
    let candidates = starts().flat_map(alone).chain(repeated.into_iter().filter(|&bits| is_logical(bits, size)));
    let first = candidates.min_by_key(|&first| wrong(first).count()).unwrap_or(number);
    let is_near_zero = size.signed(first).unsigned_abs() <= 0xFFFF;
    put(Line::new(
        Mov,
        &[target, Arg::Immediate(if is_near_zero { size.signed(first) } else { size.unsigned(first) })],
    ));
    for start in wrong(first) {
        let detail = if start == 0 { Detail::Plain } else { Detail::Shifted(Lsl, start as u8) };
        put(Line::new(Movk.with(detail), &[target, Arg::Immediate(piece(number, start))]));
    }
}

/// `to = from + offset`. It leaves the flags alone, and may use the scratch register.
pub(crate) fn sum(put: &mut impl FnMut(Line), to: Reg, mut from: Reg, offset: i64) {
    let (opcode, distance, target) = (if offset < 0 { Sub } else { Add }, offset.abs(), Arg::Real(to, Quad));
    if distance >= 1 << 24 {
        number(put, SCRATCH, distance);
        return put(Line::new(opcode, &[target, Arg::Real(from, Quad), Arg::Real(SCRATCH, Quad)]));
    }
    for (part, detail) in [(distance >> 12, Detail::Shifted(Lsl, 12)), (distance & 0xFFF, Detail::Plain)] {
        if part != 0 {
            put(Line::new(opcode.with(detail), &[target, Arg::Real(from, Quad), Arg::Immediate(part)]));
            from = to;
        }
    }
    if from != to {
        put(Line::new(Mov, &[target, Arg::Real(from, Quad)]));
    }
}

/// The one instruction that makes a constant in a float register, if there is one.
pub(crate) fn bits(to: Reg, pooled: &Pooled) -> Option<Line> {
    let line =
        |mnemonic, number: u64| Some(Line::new(mnemonic, &[Arg::Real(to, Vector), Arg::Immediate(number as i64)]));
    if pooled.is_all(0) {
        return line(Movi.on(Quad), 0);
    }
    Size::LANES.into_iter().filter(|&lane| lane <= pooled.size).find_map(|lane| {
        let (shape, first) = (Shape { lane, size: pooled.size }, pooled.lane(lane, 0));
        let float = if lane == Long { f32::from_bits(first as u32).into() } else { f64::from_bits(first) };
        let inverse = lane.unsigned(!first as i64) as u64;
        match lane {
            _ if (1..shape.lanes()).any(|index| pooled.lane(lane, index) != first) => None,
            Long | Quad if is_small_float(float) => line(FmovNumber.of(shape), float.to_bits()),
            _ if pooled.size < Quad => None,
            Byte | Word | Long if first <= 0xFF => line(Movi.of(shape), first),
            Word | Long if inverse <= 0xFF => line(Mvni.of(shape), inverse),
            Quad if first.to_le_bytes().iter().all(|byte| matches!(byte, 0 | 0xFF)) => line(Movi.of(shape), first),
            _ => None,
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_logical_immediate_is_one_rotated_run_that_repeats() {
        for good in [1, 0xFF, -2, 0x5555_5555_5555_5555, 0x00FF_00FF_00FF_00FF, i64::MIN + 1] {
            assert!(is_logical(good, Quad), "{good:#x}");
        }
        for bad in [0, -1, 5, 0x00FF_00FF, 0x0101] {
            assert!(!is_logical(bad, Quad), "{bad:#x}");
        }
        assert!(is_logical(0x00FF_00FF, Long) && is_logical(0x8000_0001, Long) && !is_logical(0xFFFF_FFFF, Long));
    }
}
