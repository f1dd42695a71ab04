//! What an intrinsic asks of its types and literals, beyond what its signature can say.

use std::ops::RangeInclusive;

use super::call::Use;
use crate::ir::{CastOp, Op, Type};
use crate::meaning::{Extreme, Intrinsic, Math, Order, Plain, Reduction, Sign};
use crate::verify::{Checker, require};

impl Checker<'_> {
    pub(super) fn shape_rules(&self, call: Use<'_>) -> Result<(), String> {
        use Intrinsic::*;
        let (context, result, first) = (self.context, call.result(), call.ty(0));
        let (shape, scalar) = (|ty| context.vector_shape(ty), |ty| context.scalar_type(ty));
        let bits = |ty| self.module.types().bits(scalar(ty)).unwrap_or(0);
        let same_length = || require(shape(result) == shape(first), "gives as many elements as it takes");
        let within = |index: usize, range: RangeInclusive<u128>| {
            let holds = call.number(index).is_none_or(|value| range.contains(&value));
            require(holds, format_args!("needs argument {} to be from {} to {}", index + 1, range.start(), range.end()))
        };
        let is_power = |index: usize| {
            let holds = call.number(index).is_none_or(u128::is_power_of_two);
            require(holds, format_args!("needs argument {} to be a power of two", index + 1))
        };
        let layout = self.module.types().data_layout();
        // `llvm-as` takes no layout from a triple.
        let is_width = |ty: Type, wanted: u32| ty == Type::int(wanted) || !layout.is_stated && ty == Type::I64;
        let (cast, kind) = match call.entry.plain() {
            Some(Plain::Instruction(Op::Cast(cast))) => (Some(cast), Other),
            Some(Plain::Intrinsic(plain)) => (None, plain.kind()),
            _ => (None, call.kind()),
        };
        match (cast, kind) {
            (Some(CastOp::FpTrunc | CastOp::Trunc), _) => {
                same_length().and(require(bits(result) < bits(first), "gives a narrower type than it takes"))
            }
            (Some(CastOp::FpExt | CastOp::ZExt | CastOp::SExt), _) => {
                same_length().and(require(bits(result) > bits(first), "gives a wider type than it takes"))
            }
            (Some(_), _) => same_length(),
            (_, Math(math @ (self::Math::LRint | self::Math::LLRint | self::Math::LRound | self::Math::LLRound))) => {
                let since = if matches!(math, self::Math::LRint | self::Math::LLRint) { 18 } else { 20 };
                let takes_vectors = call.kind() != Constrained && call.version >= since;
                require(takes_vectors || shape(result).or(shape(first)).is_none(), "takes no vectors")?;
                same_length()
            }
            (_, IsInClass) if call.version >= 16 => within(1, 0..=1023),
            _ if kind != call.kind() => Ok(()),
            (_, ByteSwap) => require(bits(result) % 16 == 0, "needs an even number of bytes"),
            (_, Compare(_)) => same_length().and(require(bits(result) > 1, "gives 2 bits or more")),
            (_, FixedPoint(sign)) => within(2, 0..=u128::from(bits(result)) - u128::from(sign == Sign::Signed)),
            (_, Prefetch) => within(1, 0..=1).and(within(2, 0..=3)).and(within(3, 0..=1)),
            (_, AtomicTransfer) => is_power(3),
            (_, MaskedLoad) if call.arguments.len() == 4 => is_power(1),
            (_, MaskedStore) if call.arguments.len() == 4 => is_power(2),
            (_, VectorLength) => within(1, 1..=i32::MAX as u128),
            (_, Statepoint) => {
                within(1, 0..=i32::MAX as u128).and(within(3, 0..=i32::MAX as u128)).and(within(4, 0..=3))
            }
            (_, PointerMask) => {
                let wanted = scalar(first).address_space().map(|space| layout.index_bits(space));
                let wanted = wanted.ok_or("takes a pointer or a vector of them")?;
                require(
                    call.version < 18 || shape(first) == shape(call.ty(1)) && is_width(scalar(call.ty(1)), wanted),
                    format_args!("needs a mask of {wanted} bits for each pointer"),
                )
            }
            (_, DynamicAreaOffset) if call.version >= 21 => require(
                is_width(result, layout.pointer_bits(layout.alloca_address_space)),
                "gives an integer as wide as a stack address",
            ),
            (_, ActiveLaneMask) => require(scalar(result) == Type::I1, "gives a vector of `i1`"),
            (_, StepVector) => require(scalar(result).int_bits() >= Some(8), "gives integers of 8 bits or more"),
            (_, PointerBase) => require(result == first, "gives the type that it takes"),
            (_, MatrixMultiply | MatrixTranspose | MatrixAccess) => self.matrix_rules(call, result),
            _ => self.vector_rules(call, result),
        }
    }

    fn vector_rules(&self, call: Use<'_>, result: Type) -> Result<(), String> {
        let context = self.context;
        let lanes = |ty| context.vector_shape(ty).map_or(1, |(len, _)| u128::from(len));
        let is_scalable = |ty| context.vector_shape(ty).is_some_and(|(_, scalable)| scalable);
        let same_element = |one, other| context.scalar_type(one) == context.scalar_type(other);
        let part_of = |part: Type, whole: Type, index: Option<u128>| {
            require(same_element(part, whole), "needs vectors of one element type")?;
            let Some(index) = index else { return Ok(()) };
            require(index % lanes(part) == 0, "needs an index that is a multiple of the part's length")?;
            require(
                is_scalable(part) != is_scalable(whole) || index + lanes(part) <= lanes(whole),
                "needs the part to lie inside the vector",
            )
        };
        match call.kind() {
            Intrinsic::Extract => part_of(result, call.ty(0), call.number(1)),
            Intrinsic::Insert => part_of(call.ty(1), result, call.number(2)),
            Intrinsic::SpliceLeft | Intrinsic::SpliceRight if !is_scalable(result) => {
                let most = lanes(result) - u128::from(call.kind() == Intrinsic::SpliceLeft);
                require(call.number(2).is_none_or(|offset| offset <= most), format_args!("shifts by {most} at most"))
            }
            Intrinsic::Splice if !is_scalable(result) => {
                let (lanes, offset) = (lanes(result).cast_signed(), call.function.signed_constant(call.arguments[2]));
                require(
                    offset.is_none_or(|offset| (-lanes..lanes).contains(&offset)),
                    "needs an offset inside the vector",
                )
            }
            Intrinsic::Match => require(
                same_element(call.ty(0), call.ty(1))
                    && context.scalar_type(call.ty(0)).is_int()
                    && !is_scalable(call.ty(1)),
                "looks for a fixed vector of the same integers",
            ),
            Intrinsic::PartialReduce => {
                require(lanes(call.ty(1)) % lanes(result) == 0, "takes a multiple of the result's length")
            }
            Intrinsic::Reduce(reduction) => {
                let wants_floats = match reduction {
                    Reduction::Binary(op) => op.is_float(),
                    Reduction::Extreme(Extreme::Min(order) | Extreme::Max(order)) => {
                        !matches!(order, Order::Integer(_))
                    }
                };
                let holds = if wants_floats { result.is_float() } else { result.is_int() };
                require(holds, if wants_floats { "takes a vector of floats" } else { "takes a vector of integers" })
            }
            _ => Ok(()),
        }
    }

    fn matrix_rules(&self, call: Use<'_>, result: Type) -> Result<(), String> {
        let number = |from_end: usize| call.number(call.arguments.len() - 1 - from_end);
        let (Some(middle), Some(last)) = (number(1), number(0)) else { return Ok(()) };
        let holds = |ty: Type, count: u128| {
            let len = self.context.vector_shape(ty).map_or(0, |(len, _)| u128::from(len));
            require(len == count, format_args!("needs a vector of {count} elements for these rows and columns"))
        };
        let matrix = if result == Type::VOID { call.ty(0) } else { result };
        let element = self.context.scalar_type(matrix);
        require(element.is_int() || element.is_float(), "works on integers or floats")?;
        if call.kind() == Intrinsic::MatrixMultiply {
            let Some(rows) = number(2) else { return Ok(()) };
            let is_alike = |index| self.context.scalar_type(call.ty(index)) == element;
            require(is_alike(0) && is_alike(1), "needs vectors of one element type")?;
            return holds(call.ty(0), rows * middle)
                .and(holds(call.ty(1), middle * last))
                .and(holds(result, rows * last));
        }
        let stride = if call.kind() == Intrinsic::MatrixAccess { number(3) } else { None };
        require(stride.is_none_or(|stride| stride >= middle), "needs a stride of at least the number of rows")?;
        holds(matrix, middle * last)
    }
}
