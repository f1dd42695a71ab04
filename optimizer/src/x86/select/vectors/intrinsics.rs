//! Intrinsics on vectors, and those of SSE and SSE2 themselves.

use ir_syntax::ir::{BinaryOp, IntPredicate, Op, Type, Value};
use ir_syntax::meaning::{Entry, Extreme, Intrinsic, Math, Order, Reduction, Sign};
use regalloc2::RegClass;

use super::super::values::Place;
use super::super::{Registers, Selector, one};
use crate::x86::Result;
use crate::x86::machine::Mnemonic::Plain;
use crate::x86::machine::{Address, Purpose};
use crate::x86::registers::Size;

/// Whether a vector of it is as many scalar ones.
fn works_lane_by_lane(intrinsic: Intrinsic) -> bool {
    use Intrinsic::*;
    matches!(
        intrinsic,
        Abs | Extreme(_) | Compare(_) | ByteSwap | BitReverse | CountOnes | LeadingZeros | TrailingZeros
    ) || matches!(intrinsic, FunnelLeft | FunnelRight | WithOverflow(..) | Saturating(..) | PointerMask | Math(_))
        || matches!(
            intrinsic,
            FloatAbs | CopySign | Canonicalize | MultiplyAdd | IntegerPower | IsInClass | SaturatingToInt(_)
        )
}

/// What follows `llvm.x86.`, and the instruction that takes its two registers.
#[rustfmt::skip]
const TWO_REGISTERS: &[(&str, &str)] = &[
    ("sse.min.ps", "minps"), ("sse.max.ps", "maxps"), ("sse.min.ss", "minss"), ("sse.max.ss", "maxss"),
    ("sse2.min.pd", "minpd"), ("sse2.max.pd", "maxpd"), ("sse2.min.sd", "minsd"), ("sse2.max.sd", "maxsd"),
    ("sse2.pavg.b", "pavgb"), ("sse2.pavg.w", "pavgw"), ("sse2.pmadd.wd", "pmaddwd"), ("sse2.psad.bw", "psadbw"),
    ("sse2.pmulh.w", "pmulhw"), ("sse2.pmulhu.w", "pmulhuw"),
    ("sse2.packsswb.128", "packsswb"), ("sse2.packssdw.128", "packssdw"), ("sse2.packuswb.128", "packuswb"),
    ("sse2.psll.w", "psllw"), ("sse2.psll.d", "pslld"), ("sse2.psll.q", "psllq"),
    ("sse2.psrl.w", "psrlw"), ("sse2.psrl.d", "psrld"), ("sse2.psrl.q", "psrlq"),
    ("sse2.psra.w", "psraw"), ("sse2.psra.d", "psrad"),
    ("sse2.pslli.w", "psllw"), ("sse2.pslli.d", "pslld"), ("sse2.pslli.q", "psllq"),
    ("sse2.psrli.w", "psrlw"), ("sse2.psrli.d", "psrld"), ("sse2.psrli.q", "psrlq"),
    ("sse2.psrai.w", "psraw"), ("sse2.psrai.d", "psrad"),
    ("ssse3.pshuf.b.128", "pshufb"), ("ssse3.pmadd.ub.sw.128", "pmaddubsw"), ("sse41.packusdw", "packusdw"),
    ("aesni.aesenc", "aesenc"), ("aesni.aesenclast", "aesenclast"),
    ("aesni.aesdec", "aesdec"), ("aesni.aesdeclast", "aesdeclast"),
    // These do the same to each half of a 256-bit vector.
    ("avx.min.ps.256", "minps"), ("avx.max.ps.256", "maxps"), ("avx.min.pd.256", "minpd"), ("avx.max.pd.256", "maxpd"),
    ("avx2.pavg.b", "pavgb"), ("avx2.pavg.w", "pavgw"), ("avx2.pmadd.wd", "pmaddwd"), ("avx2.psad.bw", "psadbw"),
    ("avx2.pmulh.w", "pmulhw"), ("avx2.pmulhu.w", "pmulhuw"), ("avx2.pmadd.ub.sw", "pmaddubsw"),
    ("avx2.packsswb", "packsswb"), ("avx2.packssdw", "packssdw"), ("avx2.packuswb", "packuswb"),
    ("avx2.packusdw", "packusdw"), ("avx2.pshuf.b", "pshufb"),
];

/// Likewise for one register, with the class of the result.
#[rustfmt::skip]
const ONE_REGISTER: &[(&str, &str, RegClass)] = &[
    ("sse.rcp.ps", "rcpps", RegClass::Float), ("sse.rsqrt.ps", "rsqrtps", RegClass::Float),
    ("sse2.cvtps2dq", "cvtps2dq", RegClass::Float), ("sse2.cvttps2dq", "cvttps2dq", RegClass::Float),
    ("sse2.cvtpd2dq", "cvtpd2dq", RegClass::Float), ("sse2.cvttpd2dq", "cvttpd2dq", RegClass::Float),
    ("sse2.cvtpd2ps", "cvtpd2ps", RegClass::Float),
    ("sse.movmsk.ps", "movmskps", RegClass::Int), ("sse2.movmsk.pd", "movmskpd", RegClass::Int),
    ("sse2.pmovmskb.128", "pmovmskb", RegClass::Int),
    ("sse.cvtss2si", "cvtss2si", RegClass::Int), ("sse.cvttss2si", "cvttss2si", RegClass::Int),
    ("sse2.cvtsd2si", "cvtsd2si", RegClass::Int), ("sse2.cvttsd2si", "cvttsd2si", RegClass::Int),
];

const NO_OPERANDS: &[(&str, &str)] =
    &[("sse2.pause", "pause"), ("sse.sfence", "sfence"), ("sse2.lfence", "lfence"), ("sse2.mfence", "mfence")];

const ONE_ADDRESS: &[(&str, &str)] =
    &[("sse.stmxcsr", "stmxcsr"), ("sse.ldmxcsr", "ldmxcsr"), ("sse2.clflush", "clflush")];

impl Selector<'_> {
    fn on_memory(&mut self, instruction: &'static str, address: Address) {
        let operand = self.code.memory(address, None);
        self.code.line(Plain(instruction), [operand]).finish();
    }

    /// `llvm.get.rounding`, which numbers the four modes in another order than SSE's control register.
    pub(in crate::x86::select) fn rounding_mode(&mut self) -> Result<Registers> {
        let slot = self.scratch(0)?;
        self.on_memory("stmxcsr", slot);
        let control = self.load(Type::I32, slot, Purpose::Value).map(|control| self.temporary(Type::I32, control))?;
        let place = self
            .binary_with(BinaryOp::LShr, control, 12)
            .and_then(|top| self.binary_with(BinaryOp::And, top, 0b110))?;
        let modes = self.binary(BinaryOp::LShr, self.int(Type::I32, 0b00_10_11_01), place)?;
        self.binary_with(BinaryOp::And, modes, 0b11).and_then(|mode| self.registers(mode))
    }

    pub(in crate::x86::select) fn processor_intrinsic(
        &mut self,
        entry: Entry,
        arguments: &[Value],
    ) -> Result<Option<Registers>> {
        let Some(name) = entry.name().strip_prefix("x86.") else { return Ok(None) };
        let find = |table: &[(&str, &'static str)]| table.iter().find(|entry| entry.0 == name).map(|entry| entry.1);
        Ok(Some(match *arguments {
            [] if let Some(instruction) = find(NO_OPERANDS) => {
                self.code.line(Plain(instruction), []).finish();
                Registers::new()
            }
            [value] if let Some(&(_, instruction, class)) = ONE_REGISTER.iter().find(|entry| entry.0 == name) => {
                let register = self.register(value)?;
                one(self.code.convert(Plain(instruction), (class, Size::Long), register, Size::Vector))
            }
            [pointer] if let Some(instruction) = find(ONE_ADDRESS) => {
                self.address(pointer).map(|address| self.on_memory(instruction, address))?;
                Registers::new()
            }
            [left, count]
                if self.ty(count) == Type::I32
                    && let Some(instruction) = find(TWO_REGISTERS) =>
            {
                let (left, count) = (self.register(left)?, self.register(count)?);
                let count = self.move_bits(count, Size::Long);
                one(self.sse(instruction, left, count))
            }
            [left, right] if let Some(instruction) = find(TWO_REGISTERS) => {
                return self.each_pair(instruction, left, right);
            }
            [left, right, predicate]
                if matches!(name, "sse.cmp.ps" | "sse2.cmp.pd")
                    && let Some(code @ 0..8) = self.number(predicate) =>
            {
                let (left, right) = (self.register(left)?, self.register(right)?);
                one(self.sse_selecting(if name == "sse.cmp.ps" { "cmpps" } else { "cmppd" }, left, right, code as u8))
            }
            _ => return Ok(None),
        }))
    }

    pub(in crate::x86::select) fn vector_intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        ty: Type,
        arguments: &[Value],
    ) -> Result<Option<Registers>> {
        let result = match (intrinsic, arguments) {
            (Intrinsic::Reduce(reduction), &[ref start @ .., vector]) => {
                match self.reduce(reduction, start.first().copied(), vector)? {
                    Some(result) => result,
                    None => return Ok(None),
                }
            }
            (Intrinsic::MaskedLoad | Intrinsic::MaskedStore | Intrinsic::Gather | Intrinsic::Scatter, _) => {
                return self.masked_access(intrinsic, ty, arguments);
            }
            (Intrinsic::Reverse, &[vector]) => {
                let indices: Vec<_> = (0..self.lane_count(ty)?).rev().map(Some).collect();
                self.shuffle([vector; 2], &indices)?
            }
            (Intrinsic::Extract, &[vector, start]) if let Some(start) = self.number(start) => {
                let indices: Vec<_> = (start as usize..).take(self.lane_count(ty)?).map(Some).collect();
                self.shuffle([vector; 2], &indices)?
            }
            (Intrinsic::Insert, &[vector, part, start]) if let Some(start) = self.number(start) => {
                let (mut lanes, new) = (self.lanes(vector)?, self.lanes(part)?);
                lanes.iter_mut().skip(start as usize).zip(new).for_each(|(lane, new)| *lane = new);
                return self.pack(ty, &lanes).map(Some);
            }
            (Intrinsic::StepVector, []) => {
                let lanes: Vec<_> = (0..self.lane_count(ty)?)
                    .map(|index| self.int(self.context.scalar_type(ty), index as i128))
                    .collect();
                return self.pack(ty, &lanes).map(Some);
            }
            (Intrinsic::TrailingZeroLanes, &[vector, _]) => {
                let bits = self.icmp_with(IntPredicate::Ne, vector, 0).and_then(|is_set| self.bits_of(is_set))?;
                self.count_zeros(bits, false, true)
                    .and_then(|count| self.resized(count, ty.int_bits().unwrap_or(64), false))?
            }
            (Intrinsic::LastActive, &[vector, mask, otherwise]) => {
                let mut lanes = self.lanes(vector)?.into_iter().zip(self.lanes(mask)?);
                lanes.try_fold(otherwise, |earlier, (lane, is_active)| self.choice(is_active, lane, earlier))?
            }
            _ if !works_lane_by_lane(intrinsic) => return Ok(None),
            _ if let Some(registers) = self.packed_intrinsic(intrinsic, ty, arguments)? => return Ok(Some(registers)),
            _ => {
                return self
                    .lane_by_lane(ty, arguments, |selector, ty, lanes| selector.apply_intrinsic(intrinsic, ty, lanes))
                    .map(Some);
            }
        };
        self.registers(result).map(Some)
    }

    fn packed_intrinsic(&mut self, intrinsic: Intrinsic, ty: Type, arguments: &[Value]) -> Result<Option<Registers>> {
        let Some(packing) = self.packing(ty).filter(|packing| !packing.is_mask) else { return Ok(None) };
        let name = match (intrinsic, packing.lane, arguments) {
            (Intrinsic::Extreme(Extreme::Min(Order::Integer(Sign::Unsigned))), Size::Byte, _) => "pminub",
            (Intrinsic::Extreme(Extreme::Max(Order::Integer(Sign::Unsigned))), Size::Byte, _) => "pmaxub",
            (Intrinsic::Extreme(Extreme::Min(Order::Integer(Sign::Signed))), Size::Word, _) => "pminsw",
            (Intrinsic::Extreme(Extreme::Max(Order::Integer(Sign::Signed))), Size::Word, _) => "pmaxsw",
            (
                Intrinsic::Saturating(sign, op @ (BinaryOp::Add | BinaryOp::Sub)),
                lane @ (Size::Byte | Size::Word),
                _,
            ) => {
                let names = match (sign, op) {
                    (Sign::Unsigned, BinaryOp::Add) => ["paddusb", "paddusw"],
                    (Sign::Signed, BinaryOp::Add) => ["paddsb", "paddsw"],
                    (Sign::Unsigned, _) => ["psubusb", "psubusw"],
                    (Sign::Signed, _) => ["psubsb", "psubsw"],
                };
                names[lane as usize]
            }
            // The expansions of these work on whole vectors.
            (
                Intrinsic::Extreme(_)
                | Intrinsic::Abs
                | Intrinsic::FunnelLeft
                | Intrinsic::FunnelRight
                | Intrinsic::Compare(_),
                ..,
            ) => {
                return self
                    .integer_intrinsic(intrinsic, ty, arguments)?
                    .map(|result| self.registers(result))
                    .transpose();
            }
            (Intrinsic::FloatAbs | Intrinsic::CopySign | Intrinsic::MultiplyAdd, ..) => {
                return self.float_intrinsic(intrinsic, ty, arguments);
            }
            (Intrinsic::Math(Math::Sqrt), _, &[value]) if let Some(precision) = self.lane_precision(value) => {
                let roots = self
                    .registers(value)?
                    .into_iter()
                    .map(|part| self.sse_unary(precision.pick("sqrtps", "sqrtpd"), part));
                return Ok(Some(roots.collect()));
            }
            _ => return Ok(None),
        };
        let &[left, right] = arguments else { return Ok(None) };
        self.each_pair(name, left, right)
    }

    /// `llvm.vector.reduce`. Integers are folded half onto half; floats go in order, which their sums must.
    fn reduce(&mut self, reduction: Reduction, start: Option<Value>, mut vector: Value) -> Result<Option<Value>> {
        if let (Reduction::Binary(op @ (BinaryOp::And | BinaryOp::Or)), 1) = (reduction, self.width(vector)) {
            let (bits, (predicate, bound)) = (
                self.bits_of(vector)?,
                if op == BinaryOp::And { (IntPredicate::Eq, -1) } else { (IntPredicate::Ne, 0) },
            );
            return self.icmp_with(predicate, bits, bound).map(Some);
        }
        let combine = |selector: &mut Self, left: Value, right: Value| match reduction {
            Reduction::Binary(op) => selector.apply(Op::Binary(op), selector.ty(left), &[left, right]),
            Reduction::Extreme(extreme) => {
                selector.apply_intrinsic(Intrinsic::Extreme(extreme), selector.ty(left), &[left, right])
            }
        };
        let mut len = self.lane_count(self.ty(vector))?;
        while self.context.scalar_type(self.ty(vector)).is_int() && len > 2 && len % 2 == 0 {
            len /= 2;
            let [low, high] =
                [0, len].map(|first| self.shuffle([vector; 2], &(first..first + len).map(Some).collect::<Vec<_>>()));
            vector = combine(self, low?, high?)?;
        }
        let mut lanes = start.into_iter().chain(self.lanes(vector)?);
        lanes.next().map(|first| lanes.try_fold(first, |total, lane| combine(self, total, lane))).transpose()
    }

    /// A lane that is switched off goes to a stack slot instead, so there are no branches.
    fn masked_access(&mut self, intrinsic: Intrinsic, ty: Type, arguments: &[Value]) -> Result<Option<Registers>> {
        // Before LLVM 22 the alignment stands before the mask.
        let (pointers, mask, values, is_load) = match (intrinsic, arguments) {
            (Intrinsic::MaskedLoad | Intrinsic::Gather, &[pointers, .., mask, defaults]) => {
                (pointers, mask, defaults, true)
            }
            (Intrinsic::MaskedStore | Intrinsic::Scatter, &[values, pointers, .., mask]) => {
                (pointers, mask, values, false)
            }
            _ => return Ok(None),
        };
        let element = self.context.scalar_type(self.ty(values));
        let Some(stride) = self.types.element_offset(self.ty(values), 1) else { return Ok(None) };
        let spare = self.stack_slot(stride, 8).map(|slot| self.temporary_at(Type::PTR, Place::Address(slot, None)))?;
        let mut loaded = Vec::new();
        for index in 0..self.lane_count(self.ty(values))? {
            let pointer = match self.is_vector(self.ty(pointers)) {
                true => self.lane(pointers, index)?,
                false => self.apply(
                    Op::GetElementPtr(Type::I8),
                    Type::PTR,
                    &[pointers, self.int(Type::I64, (index as u64 * stride).into())],
                )?,
            };
            let (is_on, value) = (self.lane(mask, index)?, self.lane(values, index)?);
            let address = self.choice(is_on, pointer, spare).and_then(|pointer| self.address(pointer))?;
            if is_load {
                let read = self.load(element, address, Purpose::Value).map(|read| self.temporary(element, read))?;
                loaded.push(self.choice(is_on, read, value)?);
            } else {
                self.store(address, value)?;
            }
        }
        if is_load { self.pack(ty, &loaded).map(Some) } else { Ok(Some(Registers::new())) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_name_is_an_intrinsic() {
        let pairs = TWO_REGISTERS.iter().chain(NO_OPERANDS).chain(ONE_ADDRESS).map(|row| row.0);
        for name in pairs.chain(ONE_REGISTER.iter().map(|row| row.0)) {
            assert!(Entry::named(&format!("x86.{name}")).is_some(), "{name}");
        }
    }
}
