//! Integer operations of any width, done on unbounded integers and then wrapped.

use ir_syntax::ir::{BinaryOp, CastOp, Const, Context, Function, Inst, IntPredicate, Op, Type};
use num_bigint::{BigInt, Sign};

use super::Folder;

/// A result with more significant bits than this is no improvement on the instruction, and is slow to compute with.
const MAX_BITS: u64 = 1 << 14;

/// The two readings of a constant integer.
pub(super) struct Integer {
    pub(super) signed: BigInt,
    bits: u32,
}

impl Integer {
    pub(super) fn of(context: &Context, constant: Const) -> Option<Self> {
        Some(Self { signed: context[constant].as_big()?, bits: context[constant].ty.int_bits()? })
    }

    pub(super) fn unsigned(&self) -> BigInt {
        if self.signed.sign() == Sign::Minus {
            &self.signed + (BigInt::from(1) << self.bits)
        } else {
            self.signed.clone()
        }
    }

    fn read(&self, is_signed: bool) -> BigInt {
        if is_signed { self.signed.clone() } else { self.unsigned() }
    }
}

pub(crate) fn fold(context: &Context, op: Op, ty: Type, operands: &[Const]) -> Option<Const> {
    let operand = |index: usize| Integer::of(context, *operands.get(index)?);
    let exact = match op {
        Op::ICmp(test) => return Some(context.bool(compare(test, &operand(0)?, &operand(1)?))),
        Op::Binary(op) => binary(op, &operand(0)?, &operand(1)?)?,
        Op::Cast(CastOp::Trunc | CastOp::SExt | CastOp::Bitcast) => operand(0)?.signed,
        Op::Cast(CastOp::ZExt) => operand(0)?.unsigned(),
        _ => return None,
    };
    wrap(context, ty, exact)
}

fn wrap(context: &Context, ty: Type, exact: BigInt) -> Option<Const> {
    (exact.bits().min(ty.int_bits()?.into()) <= MAX_BITS).then(|| context.big_int(ty, exact))
}

fn binary(op: BinaryOp, left: &Integer, right: &Integer) -> Option<BigInt> {
    use BinaryOp::*;
    let (a, b) = (&left.signed, &right.signed);
    let distance = || u32::try_from(right.unsigned()).ok().filter(|&distance| distance < left.bits);
    Some(match op {
        Add => a + b,
        Sub => a - b,
        Mul => a * b,
        UDiv | SDiv | URem | SRem if b.sign() == Sign::NoSign => return None,
        SDiv | SRem if *b == BigInt::from(-1) && *a == BigInt::from(-1) << (left.bits - 1) => return None,
        UDiv => left.unsigned() / right.unsigned(),
        URem => left.unsigned() % right.unsigned(),
        SDiv => a / b,
        SRem => a % b,
        Shl => a << distance()?,
        LShr => left.unsigned() >> distance()?,
        AShr => a >> distance()?,
        And => a & b,
        Or => a | b,
        Xor => a ^ b,
        FAdd | FSub | FMul | FDiv | FRem => return None,
    })
}

fn compare(test: IntPredicate, left: &Integer, right: &Integer) -> bool {
    use IntPredicate::*;
    let order = left.read(test.is_signed()).cmp(&right.read(test.is_signed()));
    match test {
        Eq => order.is_eq(),
        Ne => order.is_ne(),
        Ult | Slt => order.is_lt(),
        Ule | Sle => order.is_le(),
        Ugt | Sgt => order.is_gt(),
        Uge | Sge => order.is_ge(),
    }
}

pub(super) fn intrinsic(folder: &Folder<'_>, function: &Function, call: Inst, arguments: &[Const]) -> Option<Const> {
    let (context, ty) = (folder.context, function.ty(call));
    let (name, _mangled_type) = function.intrinsic(call)?.rsplit_once('.')?;
    let argument = |index: usize| Integer::of(context, *arguments.get(index)?);
    let (first, is_signed) = (argument(0)?, name.starts_with('s'));
    let exact = match name {
        "expect" | "expect.with.probability" => first.signed,
        "abs" => first.signed.magnitude().clone().into(),
        "ctpop" => first.unsigned().magnitude().count_ones().into(),
        "ctlz" => (u64::from(first.bits) - first.unsigned().bits()).into(),
        "cttz" => first.signed.trailing_zeros().unwrap_or(first.bits.into()).into(),
        "smax" | "umax" => first.read(is_signed).max(argument(1)?.read(is_signed)),
        "smin" | "umin" => first.read(is_signed).min(argument(1)?.read(is_signed)),
        "bswap" => {
            let mut bytes = first.unsigned().to_bytes_le().1;
            bytes.resize(first.bits as usize / 8, 0);
            BigInt::from_bytes_be(Sign::Plus, &bytes)
        }
        "fshl" | "fshr" => {
            let distance = u32::try_from(argument(2)?.unsigned() % first.bits).ok()?;
            let both = first.unsigned() << first.bits | argument(1)?.unsigned();
            both >> if name == "fshl" { first.bits - distance } else { distance }
        }
        "sadd.sat" | "uadd.sat" | "ssub.sat" | "usub.sat" => {
            let (a, b) = (first.read(is_signed), argument(1)?.read(is_signed));
            let end = BigInt::from(1) << (first.bits - u32::from(is_signed));
            let least = if is_signed { -&end } else { BigInt::ZERO };
            if name.ends_with("add.sat") { a + b } else { a - b }.clamp(least, end - 1)
        }
        _ => {
            let (a, b) = (first.read(is_signed), argument(1)?.read(is_signed));
            let exact = match name.strip_suffix(".with.overflow")? {
                "sadd" | "uadd" => a + b,
                "ssub" | "usub" => a - b,
                "smul" | "umul" => a * b,
                _ => return None,
            };
            let &[value_type, Type::I1] = folder.types.fields(ty)? else { return None };
            let value = wrap(context, value_type, exact.clone())?;
            let overflows = Integer::of(context, value)?.read(is_signed) != exact;
            return Some(folder.aggregate(ty, vec![value, context.bool(overflows)]));
        }
    };
    wrap(context, ty, exact)
}
