//! Intrinsics on vectors, and those of SSE and SSE2 themselves.

use ir_syntax::ir::{BinaryOp, IntPredicate, Op, Type, Value};
use regalloc2::RegClass;

use super::super::values::Place;
use super::super::{Registers, Selector, one};
use crate::x86::Result;
use crate::x86::machine::Mnemonic::Plain;
use crate::x86::machine::{Address, Purpose};
use crate::x86::registers::Size;

/// The families that have no scalar form to fall back on.
fn works_across_lanes(words: &[&str]) -> bool {
    matches!(words[0], "vector" | "masked" | "vp" | "matrix" | "experimental" | "get" | "stepvector" | "loop")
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

    /// `name` is what follows `llvm.x86.`
    pub(in crate::x86::select) fn processor_intrinsic(
        &mut self,
        name: &str,
        arguments: &[Value],
    ) -> Result<Option<Registers>> {
        let find = |table: &[(&str, &'static str)]| table.iter().find(|entry| entry.0 == name).map(|entry| entry.1);
        Ok(Some(match *arguments {
            [] if name == "rdtsc" => one(self.time_stamp()),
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
        name: &str,
        words: &[&str],
        ty: Type,
        arguments: &[Value],
    ) -> Result<Option<Registers>> {
        let result = match (words, arguments) {
            (["vector", "reduce", word, ..], &[ref start @ .., vector]) => {
                match self.reduce(word, start.first().copied(), vector)? {
                    Some(result) => result,
                    None => return Ok(None),
                }
            }
            (["masked", word @ ("load" | "store" | "gather" | "scatter"), ..], _) => {
                return self.masked_access(word, ty, arguments);
            }
            (["vector", "reverse", ..], &[vector]) => {
                let indices: Vec<_> = (0..self.lane_count(ty)?).rev().map(Some).collect();
                self.shuffle([vector; 2], &indices)?
            }
            (["vector", "extract", ..], &[vector, start]) if let Some(start) = self.number(start) => {
                let indices: Vec<_> = (start as usize..).take(self.lane_count(ty)?).map(Some).collect();
                self.shuffle([vector; 2], &indices)?
            }
            (["vector", "insert", ..], &[vector, part, start]) if let Some(start) = self.number(start) => {
                let (mut lanes, new) = (self.lanes(vector)?, self.lanes(part)?);
                lanes.iter_mut().skip(start as usize).zip(new).for_each(|(lane, new)| *lane = new);
                return self.pack(ty, &lanes).map(Some);
            }
            (["stepvector", ..], []) => {
                let lanes: Vec<_> = (0..self.lane_count(ty)?)
                    .map(|index| self.int(self.context.scalar_type(ty), index as i128))
                    .collect();
                return self.pack(ty, &lanes).map(Some);
            }
            (["experimental", "cttz", "elts", ..], &[vector, _]) => {
                let bits = self.icmp_with(IntPredicate::Ne, vector, 0).and_then(|is_set| self.bits_of(is_set))?;
                self.count_zeros(bits, false, true)
                    .and_then(|count| self.resized(count, ty.int_bits().unwrap_or(64), false))?
            }
            (["experimental", "vector", "extract", "last", "active", ..], &[vector, mask, otherwise]) => {
                let mut lanes = self.lanes(vector)?.into_iter().zip(self.lanes(mask)?);
                lanes.try_fold(otherwise, |earlier, (lane, is_active)| self.choice(is_active, lane, earlier))?
            }
            _ if works_across_lanes(words) => return Ok(None),
            _ if let Some(registers) = self.packed_intrinsic(words, ty, arguments)? => return Ok(Some(registers)),
            _ => {
                return self
                    .lane_by_lane(ty, arguments, |selector, ty, lanes| selector.apply_intrinsic(name, ty, lanes))
                    .map(Some);
            }
        };
        self.registers(result).map(Some)
    }

    fn packed_intrinsic(&mut self, words: &[&str], ty: Type, arguments: &[Value]) -> Result<Option<Registers>> {
        let Some(packing) = self.packing(ty).filter(|packing| !packing.is_mask) else { return Ok(None) };
        let name = match (words, packing.lane, arguments) {
            (["umin", ..], Size::Byte, _) => "pminub",
            (["umax", ..], Size::Byte, _) => "pmaxub",
            (["smin", ..], Size::Word, _) => "pminsw",
            (["smax", ..], Size::Word, _) => "pmaxsw",
            (["uadd", "sat", ..], lane @ (Size::Byte | Size::Word), _) => ["paddusb", "paddusw"][lane as usize],
            (["sadd", "sat", ..], lane @ (Size::Byte | Size::Word), _) => ["paddsb", "paddsw"][lane as usize],
            (["usub", "sat", ..], lane @ (Size::Byte | Size::Word), _) => ["psubusb", "psubusw"][lane as usize],
            (["ssub", "sat", ..], lane @ (Size::Byte | Size::Word), _) => ["psubsb", "psubsw"][lane as usize],
            // The expansions of these work on whole vectors.
            (["umin" | "umax" | "smin" | "smax" | "abs" | "fshl" | "fshr" | "scmp" | "ucmp", ..], ..) => {
                return self.integer_intrinsic(words, ty, arguments)?.map(|result| self.registers(result)).transpose();
            }
            (["fabs" | "copysign" | "fmuladd", ..], ..) => return self.float_intrinsic(words, ty, arguments),
            (["sqrt", ..], _, &[value]) if let Some(precision) = self.lane_precision(value) => {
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
    fn reduce(&mut self, word: &str, start: Option<Value>, mut vector: Value) -> Result<Option<Value>> {
        let op = BinaryOp::from_text(word.as_bytes());
        let intrinsic = match word {
            _ if op.is_some() => "",
            "smin" | "smax" | "umin" | "umax" => word,
            "fmin" => "minnum",
            "fmax" => "maxnum",
            "fminimum" | "fmaximum" => &word[1..],
            _ => return Ok(None),
        };
        if let (Some(op @ (BinaryOp::And | BinaryOp::Or)), 1) = (op, self.width(vector)) {
            let (bits, (predicate, bound)) = (
                self.bits_of(vector)?,
                if op == BinaryOp::And { (IntPredicate::Eq, -1) } else { (IntPredicate::Ne, 0) },
            );
            return self.icmp_with(predicate, bits, bound).map(Some);
        }
        let combine = |selector: &mut Self, left: Value, right: Value| match op {
            Some(op) => selector.apply(Op::Binary(op), selector.ty(left), &[left, right]),
            None => selector.apply_intrinsic(intrinsic, selector.ty(left), &[left, right]),
        };
        let mut len = self.lane_count(self.ty(vector))?;
        while !word.starts_with('f') && len > 2 && len % 2 == 0 {
            len /= 2;
            let [low, high] =
                [0, len].map(|first| self.shuffle([vector; 2], &(first..first + len).map(Some).collect::<Vec<_>>()));
            vector = combine(self, low?, high?)?;
        }
        let mut lanes = start.into_iter().chain(self.lanes(vector)?);
        lanes.next().map(|first| lanes.try_fold(first, |total, lane| combine(self, total, lane))).transpose()
    }

    /// A lane that is switched off goes to a stack slot instead, so there are no branches.
    fn masked_access(&mut self, word: &str, ty: Type, arguments: &[Value]) -> Result<Option<Registers>> {
        // Before LLVM 22 the alignment stands before the mask.
        let (pointers, mask, values, is_load) = match (word, arguments) {
            ("load" | "gather", &[pointers, .., mask, defaults]) => (pointers, mask, defaults, true),
            ("store" | "scatter", &[values, pointers, .., mask]) => (pointers, mask, values, false),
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
