//! What an intrinsic asks of its types and literals, beyond what its signature can say.

use super::Use;
use crate::ir::Type;
use crate::verify::{Checker, require};

impl Checker<'_> {
    pub(super) fn shape_rules(&self, call: Use<'_>) -> Result<(), String> {
        let (context, result, first) = (self.context, call.function.ty(call.inst), call.ty(0));
        let (shape, scalar) = (|ty| context.vector_shape(ty), |ty| context.scalar_type(ty));
        let bits = |ty| self.module.types().bits(scalar(ty)).unwrap_or(0);
        let same_length = || require(shape(result) == shape(first), "gives as many elements as it takes");
        let layout = self.module.types().data_layout();
        let operation = call.name.strip_prefix("experimental.constrained.").or(call.name.strip_prefix("vp."));
        match (operation, call.name) {
            (Some("fptrunc"), _) | (_, "vp.trunc") => {
                same_length().and(require(bits(result) < bits(first), "gives a narrower type than it takes"))
            }
            (Some("fpext" | "zext" | "sext"), _) => {
                same_length().and(require(bits(result) > bits(first), "gives a wider type than it takes"))
            }
            (_, _)
                if call.name.starts_with("experimental.constrained.l")
                    && result != first
                    && scalar(result).is_int() =>
            {
                require(shape(result).or(shape(first)).is_none(), "takes no vectors")
            }
            (Some("fptosi" | "fptoui" | "sitofp" | "uitofp" | "ptrtoint" | "inttoptr" | "lrint" | "llrint"), _)
            | (_, "lrint" | "llrint" | "lround" | "llround") => same_length(),
            (_, "bswap") => require(bits(result) % 16 == 0, "needs an even number of bytes"),
            (_, "scmp" | "ucmp") => same_length().and(require(bits(result) > 1, "gives 2 bits or more")),
            (_, name) if name.ends_with(".fix") || name.ends_with(".fix.sat") => {
                let most = u128::from(bits(result)) - u128::from(name.starts_with('s'));
                require(call.number(2).is_none_or(|scale| scale <= most), format_args!("has a scale of {most} at most"))
            }
            (_, "ptrmask") => {
                let wanted = scalar(first).address_space().map_or(0, |space| layout.index_bits(space));
                require(
                    !self.has_recent_rules() || call.ty(1) == context.with_scalar(first, Type::int(wanted)),
                    format_args!("needs a mask of {wanted} bits for each pointer"),
                )
            }
            (_, "get.dynamic.area.offset") => require(
                result.int_bits() == Some(layout.pointer_bits(layout.alloca_address_space)),
                "gives an integer as wide as a stack address",
            ),
            (_, "get.active.lane.mask") => require(scalar(result) == Type::I1, "gives a vector of `i1`"),
            (_, "stepvector") => require(bits(result) >= 8, "gives elements of 8 bits or more"),
            (_, "experimental.gc.get.pointer.base") => require(result == first, "gives the type that it takes"),
            (_, name) if name.starts_with("matrix.") => self.matrix_rules(call, result),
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
        let interleaves = |part: Type, whole: Type| {
            let factor = call.name.bytes().last().map_or(0, |digit| u128::from(digit - b'0'));
            same_element(part, whole) && is_scalable(part) == is_scalable(whole) && lanes(part) * factor == lanes(whole)
        };
        match call.name {
            "vector.extract" => part_of(result, call.ty(0), call.number(1)),
            "vector.insert" => part_of(call.ty(1), result, call.number(2)),
            "vector.splice.left" | "vector.splice.right" if !is_scalable(result) => {
                let most = lanes(result) - u128::from(call.name.ends_with("left"));
                require(call.number(2).is_none_or(|offset| offset <= most), format_args!("shifts by {most} at most"))
            }
            "vector.splice" if !is_scalable(result) => {
                let (lanes, offset) = (lanes(result).cast_signed(), call.function.signed_constant(call.arguments[2]));
                require(
                    offset.is_none_or(|offset| (-lanes..lanes).contains(&offset)),
                    "needs an offset inside the vector",
                )
            }
            "experimental.vector.match" => require(
                same_element(call.ty(0), call.ty(1)) && !is_scalable(call.ty(1)),
                "looks for a fixed vector of the same elements",
            ),
            name if name.starts_with("vector.partial.reduce") => {
                require(lanes(call.ty(1)) % lanes(result) == 0, "takes a multiple of the result's length")
            }
            name if name.starts_with("vector.interleave") => {
                require(interleaves(call.ty(0), result), "gives one vector of all its arguments' elements")
            }
            name if name.starts_with("vector.deinterleave") => {
                let parts = self.module.types().fields(result).unwrap_or_default();
                let all: u128 = parts.iter().map(|&part| lanes(part)).sum();
                require(
                    all == lanes(call.ty(0)) && parts.iter().all(|&part| interleaves(part, call.ty(0))),
                    "gives a struct of equal parts of its argument",
                )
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
        if call.name == "matrix.multiply" {
            let Some(rows) = number(2) else { return Ok(()) };
            let is_alike = |index| self.context.scalar_type(call.ty(index)) == element;
            require(is_alike(0) && is_alike(1), "needs vectors of one element type")?;
            return holds(call.ty(0), rows * middle)
                .and(holds(call.ty(1), middle * last))
                .and(holds(result, rows * last));
        }
        let stride = call.name.contains("column").then(|| number(3)).flatten();
        require(stride.is_none_or(|stride| stride >= middle), "needs a stride of at least the number of rows")?;
        holds(matrix, middle * last)
    }
}
