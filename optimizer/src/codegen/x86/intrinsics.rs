//! The intrinsics named `llvm.x86.…`.

use ir_syntax::ir::{BinaryOp, FloatPredicate, IntPredicate, Type};
use ir_syntax::meaning::{Entry, Intrinsic};

use super::X86;
use super::opcodes::Opcode::{self, *};
use super::opcodes::{Form, Mnemonic, Variant};
use super::registers::Cc;
use crate::codegen::error::Result;
use crate::codegen::legalize::vectors::lanes;
use crate::codegen::legalize::{Lowering, Term, memory};
use crate::codegen::low::{Native, Op, Shape, Value, Values};
use crate::codegen::registers::Size::{Byte, Long, Quad, Word};
use crate::codegen::registers::{Class, Room, Size};
use crate::target::Extensions;

/// How an intrinsic's arguments become an instruction's operands. A last one that is a byte is its immediate.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Use {
    /// It does the same to each 16 bytes, so a processor with narrower registers can do it too.
    Halves,
    /// Likewise, but its second argument is one count for all.
    Shift,
    Whole,
    /// It works on the first lane, and keeps the others.
    FirstLane,
    /// Its operands are the other way round.
    Swapped,
    /// It gives a test of the flags.
    Flag(Cc),
    /// On general registers.
    Integers,
    /// It has an address, or no operand.
    Effect,
    /// `[address, value, condition]`
    Atomic,
}

const fn format(opcode: Opcode, lane: Size, is_packed: bool) -> Mnemonic {
    Mnemonic(opcode, Variant::Format { lane, is_packed })
}
const fn ps(opcode: Opcode) -> Mnemonic {
    format(opcode, Long, true)
}
const fn pd(opcode: Opcode) -> Mnemonic {
    format(opcode, Quad, true)
}
const fn ss(opcode: Opcode) -> Mnemonic {
    format(opcode, Long, false)
}
const fn sd(opcode: Opcode) -> Mnemonic {
    format(opcode, Quad, false)
}

/// Each with the names that it has, between its extension and its width.
#[rustfmt::skip]
pub(crate) const TABLE: &[(&str, Mnemonic, Use)] = {
    use Use::*;
    &[
        ("stmxcsr", Stmxcsr.plain(), Effect), ("ldmxcsr", Ldmxcsr.plain(), Effect), ("clflush", Clflush.plain(), Effect),
        ("pause", Pause.plain(), Effect), ("sfence", Sfence.plain(), Effect), ("lfence", Lfence.plain(), Effect),
        ("mfence", Mfence.plain(), Effect),
        ("min.ps", ps(Min), Halves), ("min.pd", pd(Min), Halves), ("min.ss", ss(Min), Whole), ("min.sd", sd(Min), Whole),
        ("max.ps", ps(Max), Halves), ("max.pd", pd(Max), Halves), ("max.ss", ss(Max), Whole), ("max.sd", sd(Max), Whole),
        ("cmp.ps", ps(FloatCmp), Halves), ("cmp.pd", pd(FloatCmp), Halves),
        ("cmp.ss", ss(FloatCmp), Whole), ("cmp.sd", sd(FloatCmp), Whole),
        ("rcp.ps", ps(Rcp), Halves), ("rcp.ss", ss(Rcp), FirstLane),
        ("rsqrt.ps", ps(Rsqrt), Halves), ("rsqrt.ss", ss(Rsqrt), FirstLane),
        ("round.ps", ps(Round), Halves), ("round.pd", pd(Round), Halves),
        ("round.ss", ss(Round), FirstLane), ("round.sd", sd(Round), FirstLane),
        ("addsub.ps", ps(Addsub), Halves), ("addsub.pd", pd(Addsub), Halves),
        ("hadd.ps", ps(Hadd), Halves), ("hadd.pd", pd(Hadd), Halves), ("hsub.ps", ps(Hsub), Halves), ("hsub.pd", pd(Hsub), Halves),
        ("dpps dp.ps", ps(Dp), Halves), ("dppd", pd(Dp), Whole), ("insertps", Insertps.plain(), Whole),
        ("vpermilvar.ps", ps(Permil), Whole), ("vpermilvar.pd", pd(Permil), Whole), ("permd permps", Permd.plain(), Swapped),
        ("movmsk.ps", ps(Movmsk), Whole), ("movmsk.pd", pd(Movmsk), Whole), ("pmovmskb", Pmovmskb.plain(), Whole),
        ("cvtss2si cvtss2si64", Cvtss2si.plain(), Whole), ("cvttss2si cvttss2si64", Cvttss2si.plain(), Whole),
        ("cvtsd2si cvtsd2si64", Cvtsd2si.plain(), Whole), ("cvttsd2si cvttsd2si64", Cvttsd2si.plain(), Whole),
        ("cvtsd2ss", Cvtsd2ss.plain(), Whole), ("cvtpd2ps cvt.pd2.ps", Cvtpd2ps.plain(), Whole),
        ("cvtps2dq cvt.ps2dq", Cvtps2dq.plain(), Halves), ("cvttps2dq cvtt.ps2dq", Cvttps2dq.plain(), Halves),
        ("cvtpd2dq cvt.pd2dq", Cvtpd2dq.plain(), Whole), ("cvttpd2dq cvtt.pd2dq", Cvttpd2dq.plain(), Whole),
        ("ptestz", Ptest.plain(), Flag(Cc::Equal)), ("ptestc", Ptest.plain(), Flag(Cc::Below)),
        ("ptestnzc", Ptest.plain(), Flag(Cc::Above)),
        ("pavg.b", Pavg.on(Byte), Halves), ("pavg.w", Pavg.on(Word), Halves),
        ("pmadd.wd", Pmaddwd.plain(), Halves), ("pmadd.ub.sw", Pmaddubsw.plain(), Halves), ("psad.bw", Psadbw.plain(), Halves),
        ("pmulh.w", Pmulhw.plain(), Halves), ("pmulhu.w", Pmulhuw.plain(), Halves), ("pmul.hr.sw", Pmulhrsw.plain(), Halves),
        ("phadd.w", Phadd.on(Word), Halves), ("phadd.d", Phadd.on(Long), Halves), ("phadd.sw", Phaddsw.plain(), Halves),
        ("phsub.w", Phsub.on(Word), Halves), ("phsub.d", Phsub.on(Long), Halves), ("phsub.sw", Phsubsw.plain(), Halves),
        ("psign.b", Psign.on(Byte), Halves), ("psign.w", Psign.on(Word), Halves), ("psign.d", Psign.on(Long), Halves),
        ("packsswb", Packsswb.plain(), Halves), ("packssdw", Packssdw.plain(), Halves),
        ("packuswb", Packuswb.plain(), Halves), ("packusdw", Packusdw.plain(), Halves),
        ("pshuf.b", Pshufb.plain(), Halves), ("mpsadbw", Mpsadbw.plain(), Whole), ("phminposuw", Phminposuw.plain(), Whole),
        ("psll.w pslli.w", Psll.on(Word), Shift), ("psll.d pslli.d", Psll.on(Long), Shift), ("psll.q pslli.q", Psll.on(Quad), Shift),
        ("psrl.w psrli.w", Psrl.on(Word), Shift), ("psrl.d psrli.d", Psrl.on(Long), Shift), ("psrl.q psrli.q", Psrl.on(Quad), Shift),
        ("psra.w psrai.w", Psra.on(Word), Shift), ("psra.d psrai.d", Psra.on(Long), Shift),
        ("psllv.d", Psllv.on(Long), Whole), ("psllv.q", Psllv.on(Quad), Whole), ("psrav.d", Psrav.on(Long), Whole),
        ("psrlv.d", Psrlv.on(Long), Whole), ("psrlv.q", Psrlv.on(Quad), Whole),
        ("aesenc", Aesenc.plain(), Halves), ("aesenclast", Aesenclast.plain(), Halves), ("aesimc", Aesimc.plain(), Whole),
        ("aesdec", Aesdec.plain(), Halves), ("aesdeclast", Aesdeclast.plain(), Halves),
        ("aeskeygenassist", Aeskeygenassist.plain(), Whole), ("pclmulqdq", Pclmulqdq.plain(), Halves),
        ("bextr.32 bextr.64", Bextr.plain(), Integers), ("bzhi.32 bzhi.64", Bzhi.plain(), Integers),
        ("pdep.32 pdep.64", Pdep.plain(), Integers), ("pext.32 pext.64", Pext.plain(), Integers),
        ("crc32.32.8 crc32.32.16 crc32.32.32 crc32.64.64", Crc32.plain(), Integers),
        ("add.cc", Add.locked(), Atomic), ("sub.cc", Sub.locked(), Atomic), ("and.cc", And.locked(), Atomic),
        ("or.cc", Or.locked(), Atomic), ("xor.cc", Xor.locked(), Atomic),
    ]
};

const FAMILIES: [&str; 11] =
    ["sse", "sse2", "sse3", "ssse3", "sse41", "sse42", "avx", "avx2", "aesni", "bmi", "atomic"];

/// The name without its extension and its width.
fn stem(name: &str) -> Option<&str> {
    let name = name.strip_prefix("x86.")?;
    let name = name.strip_suffix(".128").or(name.strip_suffix(".256")).unwrap_or(name);
    name.split_once('.').map_or(Some(name), |(family, rest)| FAMILIES.contains(&family).then_some(rest))
}

fn row_of(stem: &str) -> Option<usize> {
    TABLE.iter().position(|row| row.0.split(' ').any(|name| name == stem))
}

pub(crate) fn lower(
    isa: &X86,
    cx: &mut Lowering<'_>,
    entry: Entry,
    ty: Type,
    arguments: &[Term],
) -> Result<Option<Term>> {
    let Some(stem) = stem(entry.name()) else { return Ok(None) };
    if let Some(result) = in_plain_terms(cx, stem, ty, arguments)? {
        return Ok(Some(result));
    }
    let Some(row) = row_of(stem) else { return Ok(None) };
    let (_, Mnemonic(opcode, _), usage) = TABLE[row];
    let mut native = Native { row: row as u16, from: Quad, to: Quad, immediate: None };
    let mut operands = arguments;
    if let (Some((&last, rest @ [_, ..])), false) = (arguments.split_last(), usage == Use::Integers)
        && !cx.is_vector(cx.ty(last))
    {
        match (cx.number(last), usage) {
            (Some(count), Use::Shift) => {
                (operands, native.immediate) = (rest, Some(u8::try_from(count).unwrap_or(u8::MAX)))
            }
            (Some(number), _) => (operands, native.immediate) = (rest, Some(number as u8)),
            (None, Use::Shift) => {}
            (None, _) => return Ok(None),
        }
    }
    let mut all: Vec<Values> = operands.iter().map(|&term| cx.parts(term)).collect();
    let size_of = |cx: &Lowering<'_>, ty| {
        cx.shapes
            .scalar(ty)
            .map(|it| if it.class() == Class::Int { Size::holding(it.bits()) } else { it.room().size() })
    };
    if ty != Type::VOID {
        native.to = size_of(cx, ty)?;
    }
    if let Some(&sized) = if matches!(usage, Use::Integers | Use::Atomic) { operands.last() } else { operands.first() }
    {
        native.from = size_of(cx, cx.ty(sized))?;
    }
    let is_mmx =
        operands.first().is_some_and(|&first| cx.is_vector(cx.ty(first)) && cx.types.bits(cx.ty(first)) < Some(128));
    let needs = match opcode {
        Psllv | Psrlv | Psrav | Permd => Extensions::AVX2,
        Permil => Extensions::AVX,
        FloatCmp if native.immediate > Some(7) => Extensions::AVX,
        Pmovmskb | Mpsadbw if native.from == Size::Wide => Extensions::AVX2,
        _ => Extensions::empty(),
    };
    let is_split = all.iter().any(|parts| parts.len() != 1);
    if is_mmx
        || !isa.may_use(needs)
        || is_split && !matches!(usage, Use::Halves | Use::Shift)
        || usage == Use::Atomic && native.immediate > Some(15)
    {
        return Ok(None);
    }
    if let (Use::Shift, [parts, count]) = (usage, &mut all[..]) {
        let in_vector = if cx.is_vector(cx.ty(operands[1])) { count[0] } else { cx.code.move_bits(count[0], Long) };
        // The instruction reads 64 bits of the count.
        let known = cx.code.function.pooled(in_vector).map(|pooled| pooled.lane(Quad, 0));
        let whole = known.map(|count| cx.code.function.splat(Shape { lane: Quad, size: Size::Vector }, count));
        *count = Values::from_elem(whole.unwrap_or(in_vector), parts.len());
    }
    let (rooms, mut parts) = (cx.shapes.rooms(ty)?, Values::new());
    for place in 0..rooms.len().max(1) {
        let args: Values = all.iter().map(|parts| parts[place]).collect();
        parts.extend(cx.code.emit(Op::Native(native), &args, rooms.get(place).copied()));
        if matches!(usage, Use::Effect | Use::Atomic)
            || opcode.row().form == Form::Maps && opcode.row().name.starts_with("cvt")
        {
            cx.code.pin_last();
        }
    }
    Ok(Some(cx.term(ty, parts)))
}

/// Those that operations of the IR can stand for.
fn in_plain_terms(cx: &mut Lowering<'_>, stem: &str, ty: Type, arguments: &[Term]) -> Result<Option<Term>> {
    use FloatPredicate::*;
    let is_negative = |cx: &mut Lowering<'_>, mask: Term| {
        let integers = cx.bitcast(mask, cx.context.with_scalar(cx.ty(mask), Type::int(cx.width(mask))))?;
        cx.icmp_with(IntPredicate::Slt, integers, 0)
    };
    let compared = stem.trim_start_matches('u').strip_prefix("comi").and_then(|rest| rest.split_once('.'));
    let test =
        compared.and_then(|(test, _)| ["eq", "neq", "lt", "le", "gt", "ge"].iter().position(|known| *known == test));
    Ok(Some(match (stem, arguments) {
        (_, &[left, right]) if let Some(test) = test => {
            let (size, predicate) = (Size::holding(cx.width(left)), [Oeq, Une, Olt, Ole, Ogt, Oge][test]);
            let args = [cx.value(left)?, cx.value(right)?];
            let holds =
                cx.code.value(Op::FloatCompare { predicate, size, signals: !stem.starts_with('u') }, &args, Room::Int);
            cx.single(ty, holds)
        }
        ("pblendvb" | "blendvps" | "blendvpd" | "blendv.ps" | "blendv.pd", &[no, yes, mask]) => {
            is_negative(cx, mask).and_then(|mask| cx.choice(mask, yes, no))?
        }
        (_, &[pointer, mask]) if stem.starts_with("maskload.") => {
            let (mask, zeros) = (is_negative(cx, mask)?, cx.constant(cx.context.zero(ty))?);
            cx.apply_intrinsic(Intrinsic::MaskedLoad, ty, &[pointer, mask, zeros])?
        }
        (_, &[pointer, mask, values]) if stem.starts_with("maskstore.") => {
            let mask = is_negative(cx, mask)?;
            cx.apply_intrinsic(Intrinsic::MaskedStore, ty, &[values, pointer, mask])?
        }
        ("ldu.dq", &[pointer]) => cx.value(pointer).and_then(|address| memory::load(cx, ty, address))?,
        // Each return and each call does what this asks for.
        ("vzeroupper", []) => cx.nothing(),
        (_, &[defaults, base, indices, mask, scale]) if stem.starts_with("gather.") => {
            let (mask, scale) = (is_negative(cx, mask)?, cx.resized(scale, 64, false)?);
            let (mut result, spare) = (cx.constant(cx.context.zero(ty))?, memory::slot(cx, 8, 8)?);
            let (base, spare) = (cx.bits_of(base)?, cx.single(Type::I64, spare));
            let inputs = lanes::all(cx, indices)?.into_iter().zip(lanes::all(cx, mask)?).zip(lanes::all(cx, defaults)?);
            for (position, ((index, is_on), default)) in inputs.enumerate() {
                let distance = cx.resized(index, 64, true).and_then(|index| cx.binary(BinaryOp::Mul, index, scale))?;
                let address =
                    cx.binary(BinaryOp::Add, base, distance).and_then(|address| cx.choice(is_on, address, spare))?;
                let read = cx.value(address).and_then(|address| memory::load(cx, cx.ty(default), address))?;
                let (lane, position) = (cx.choice(is_on, read, default)?, cx.int(Type::I32, position)?);
                result = lanes::insert(cx, result, lane, position)?;
            }
            result
        }
        _ => return Ok(None),
    }))
}

/// `llvm.get.rounding` numbers the four modes in another order than SSE's control register.
pub(crate) fn rounding_mode(cx: &mut Lowering<'_>) -> Result<Value> {
    let (slot, row) = (memory::slot(cx, 4, 4)?, row_of("stmxcsr").unwrap_or(0) as u16);
    let code = &mut cx.code;
    code.act(Op::Native(Native { row, from: Quad, to: Quad, immediate: None }), &[slot]);
    code.pin_last();
    let (control, modes) = (code.load(Class::Int, Long, slot), code.constant(0b00_10_11_01));
    let top = code.int_with(BinaryOp::LShr, Long, control, 12);
    let place = code.int_with(BinaryOp::And, Long, top, 0b110);
    let mode = code.int(BinaryOp::LShr, Long, modes, place);
    Ok(code.int_with(BinaryOp::And, Long, mode, 0b11))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_name_is_an_intrinsic() {
        for stem in TABLE.iter().flat_map(|row| row.0.split(' ')) {
            let families = FAMILIES.iter().map(|family| format!("{family}.")).chain([String::new()]);
            let mut names =
                families.flat_map(|family| ["", ".128", ".256"].map(|width| format!("x86.{family}{stem}{width}")));
            assert!(names.any(|name| Entry::named(&name).is_some()), "{stem}");
        }
    }
}
