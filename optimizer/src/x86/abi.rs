//! Where the System V convention puts arguments and results. The front end has already split C's structs,
//! so each scalar simply takes the next register of its class.

use ir_syntax::ir::{AttributeKind, Attributes, CallingConvention, Payload, Type, TypeTable};
use ir_syntax::meaning::Traits;
use regalloc2::{PReg, RegClass};
use smallvec::SmallVec;

use super::registers::{R8, R9, RAX, RCX, RDI, RDX, RSI, Size, xmm};
use super::scalar::Scalar;
use super::{Result, unsupported};

pub(super) const INT_ARGUMENTS: [PReg; 6] = [RDI, RSI, RDX, RCX, R8, R9];
pub(super) const FLOAT_ARGUMENTS: usize = 8;
/// LLVM's code uses more result registers than the ABI's two of each class.
const INT_RESULTS: [PReg; 3] = [RAX, RDX, RCX];
const FLOAT_RESULTS: usize = 2;
const VECTOR_RESULTS: usize = 4;
const X87_RESULTS: usize = 2;
const MAX_ARGUMENT_ALIGN: u64 = 1 << 12;
const MAX_STACK_BYTES: u64 = 1 << 30;

#[derive(Clone, Copy, Debug)]
pub(super) enum Location {
    Register(PReg),
    /// An offset in the argument area.
    Stack(i32, Size),
}

/// Hands out the locations of a call's arguments, in order.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Arguments {
    pub(super) ints: usize,
    pub(super) floats: usize,
    pub(super) stack_bytes: u64,
}

impl Arguments {
    /// One location for each of the scalar's registers.
    pub(super) fn place(&mut self, scalar: Scalar) -> Result<SmallVec<[Location; 2]>> {
        let count = scalar.registers();
        // These two are never split between registers and the stack.
        if scalar == Scalar::Extended || scalar == Scalar::Wide(128) && self.ints + count > INT_ARGUMENTS.len() {
            let start = self.reserve(16, 16)?;
            return Ok([start, start + 8].map(|offset| Location::Stack(offset, Size::Quad)).into());
        }
        (0..count).map(|_| self.next(scalar)).collect()
    }

    fn next(&mut self, scalar: Scalar) -> Result<Location> {
        let (used, register) = match scalar.class() {
            RegClass::Int => (self.ints, INT_ARGUMENTS.get(self.ints).copied()),
            _ => (self.floats, (self.floats < FLOAT_ARGUMENTS).then(|| xmm(self.floats))),
        };
        if let Some(register) = register {
            *(if scalar.class() == RegClass::Int { &mut self.ints } else { &mut self.floats }) = used + 1;
            return Ok(Location::Register(register));
        }
        let size = if matches!(scalar, Scalar::Packed(_) | Scalar::Quad) { Size::Vector } else { Size::Quad };
        Ok(Location::Stack(self.reserve(size.bytes().into(), size.bytes().into())?, size))
    }

    pub(super) fn reserve(&mut self, size: u64, align: u64) -> Result<i32> {
        let start = self.stack_bytes.next_multiple_of(align.max(8));
        if size > MAX_STACK_BYTES || start > MAX_STACK_BYTES {
            return unsupported("more than 1 GiB of arguments");
        }
        self.stack_bytes = start + size.next_multiple_of(8);
        Ok(start as i32)
    }
}

/// Where a part of a result goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ResultPlace {
    Register(PReg),
    /// The next place on the x87 stack, which holds the scalar in this format.
    X87(Scalar),
}

pub(super) type ResultPlaces = SmallVec<[ResultPlace; 2]>;

/// `None` if the result does not fit. The caller then passes the address for it, as if it were marked `sret`.
pub(super) fn result_places(scalars: impl IntoIterator<Item = Scalar>) -> Option<ResultPlaces> {
    let (mut ints, mut floats, mut stacked) = (INT_RESULTS.into_iter(), 0, 0..X87_RESULTS);
    let mut places = ResultPlaces::new();
    for scalar in scalars {
        let limit = if matches!(scalar, Scalar::Packed(_)) { VECTOR_RESULTS } else { FLOAT_RESULTS };
        if scalar == Scalar::Extended || matches!(scalar, Scalar::Float(_)) && floats >= limit {
            places.push(stacked.next().map(|_| ResultPlace::X87(scalar))?);
            continue;
        }
        for _ in 0..scalar.registers() {
            floats += usize::from(scalar.class() == RegClass::Float);
            let register =
                if scalar.class() == RegClass::Int { ints.next() } else { (floats <= limit).then(|| xmm(floats - 1)) };
            places.push(ResultPlace::Register(register?));
        }
    }
    Some(places)
}

/// `is_ours` says that no other compiler's code makes the call.
pub(super) fn check_convention(convention: CallingConvention, is_ours: bool) -> Result<()> {
    const SYSTEM_V: CallingConvention = CallingConvention(78);
    const PRESERVE_MOST: CallingConvention = CallingConvention(14);
    const PRESERVE_ALL: CallingConvention = CallingConvention(15);
    match convention {
        CallingConvention::C | CallingConvention::FAST | SYSTEM_V => Ok(()),
        // These differ from C's only in saving more registers, which our callers do not count on.
        CallingConvention::COLD | PRESERVE_MOST | PRESERVE_ALL if is_ours => Ok(()),
        other => unsupported(format!("the calling convention `{other}`")),
    }
}

/// What a parameter's or result's attributes say about passing it.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Passing {
    /// `Some(true)` for `signext`, `Some(false)` for `zeroext`.
    pub(super) extend_signed: Option<bool>,
    /// The size and alignment of the copy that a `byval` pointer stands for.
    pub(super) by_value: Option<(u64, u64)>,
    pub(super) struct_return: bool,
}

impl Passing {
    /// The lists are those of a call and of its callee, which both count.
    pub(super) fn new(types: &TypeTable, lists: impl IntoIterator<Item = Attributes>) -> Result<Self> {
        use AttributeKind::*;
        let context = types.context();
        let (mut passing, mut copied, mut stated_align) = (Self::default(), None::<Type>, None);
        for &attribute in lists.into_iter().flat_map(|list| &context[list]) {
            let ir_syntax::ir::Attribute::Known(kind, payload) = attribute else { continue };
            match (kind, payload) {
                (SignExt | ZeroExt, _) => passing.extend_signed = Some(kind == SignExt),
                (StructRet, _) => passing.struct_return = true,
                (ByVal, Payload::Type(ty)) => copied = copied.or(Some(ty)),
                (Align, Payload::Int(bytes)) => stated_align = stated_align.or(Some(bytes)),
                // These change nothing in this convention.
                (InReg | NoExt | ByRef, _) => {}
                _ if kind.row().traits.contains(Traits::ABI) => {
                    return unsupported(format!("a `{kind}` argument"));
                }
                _ => {}
            }
        }
        if let Some(ty) = copied {
            let layout = types.size(ty).zip(stated_align.or(types.align(ty).map(|align| align.bytes())));
            passing.by_value = Some(
                layout
                    .filter(|&(_, align)| align <= MAX_ARGUMENT_ALIGN)
                    .map_or_else(|| unsupported("a `byval` argument aligned beyond 4 KiB"), Ok)?,
            );
        }
        Ok(passing)
    }
}
