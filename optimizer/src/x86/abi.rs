//! Where the System V convention puts arguments and results. The front end has already split C's structs,
//! so each scalar simply takes the next register of its class.

use ir_syntax::ir::{AttributeKind, Attributes, CallingConvention, Payload, Type, TypeTable};
use regalloc2::{PReg, RegClass};
use smallvec::SmallVec;

use super::registers::{R8, R9, RAX, RCX, RDI, RDX, RSI, xmm};
use super::scalar::Scalar;
use super::{Result, unsupported};

pub(super) const INT_ARGUMENTS: [PReg; 6] = [RDI, RSI, RDX, RCX, R8, R9];
pub(super) const FLOAT_ARGUMENTS: usize = 8;
/// LLVM's code uses a third register, beyond the ABI's two.
const INT_RESULTS: [PReg; 3] = [RAX, RDX, RCX];
const FLOAT_RESULTS: usize = 2;
const MAX_STACK_BYTES: u64 = 1 << 30;

#[derive(Clone, Copy, Debug)]
pub(super) enum Location {
    Register(PReg),
    /// An offset in the argument area.
    Stack(i32),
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
        if scalar.class() == RegClass::Float && self.floats < FLOAT_ARGUMENTS {
            self.floats += 1;
            return Ok([Location::Register(xmm(self.floats - 1))].into_iter().collect());
        }
        if let Some(free) = INT_ARGUMENTS.get(self.ints..self.ints + count).filter(|_| scalar.class() == RegClass::Int)
        {
            self.ints += count;
            return Ok(free.iter().copied().map(Location::Register).collect());
        }
        let start = self.reserve(8 * count as u64, 8 * count as u64)?;
        Ok((0..count as i32).map(|half| Location::Stack(start + 8 * half)).collect())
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

/// One register for each that the scalars take.
pub(super) fn result_registers(scalars: impl IntoIterator<Item = Scalar>) -> Result<SmallVec<[PReg; 2]>> {
    let (mut ints, mut floats) = (INT_RESULTS.into_iter(), (0..FLOAT_RESULTS).map(xmm));
    let classes = scalars.into_iter().flat_map(|scalar| std::iter::repeat_n(scalar.class(), scalar.registers()));
    let registers = classes.map(|class| if class == RegClass::Int { ints.next() } else { floats.next() });
    registers.collect::<Option<_>>().map_or_else(|| unsupported("a result too large for the result registers"), Ok)
}

pub(super) fn check_convention(convention: CallingConvention) -> Result<()> {
    const SYSTEM_V: CallingConvention = CallingConvention(78);
    match convention {
        CallingConvention::C | CallingConvention::FAST | SYSTEM_V => Ok(()),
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
                (InAlloca | Preallocated | Nest | SwiftSelf | SwiftError | SwiftAsync | AlignStack, _) => {
                    return unsupported(format!("a `{kind}` argument"));
                }
                _ => {}
            }
        }
        if let Some(ty) = copied {
            let layout = types.size(ty).zip(stated_align.or(types.align(ty).map(|align| align.bytes())));
            passing.by_value = Some(
                layout
                    .filter(|&(_, align)| align <= 16)
                    .map_or_else(|| unsupported("a `byval` argument aligned beyond 16 bytes"), Ok)?,
            );
        }
        Ok(passing)
    }
}
