//! Where a calling convention puts arguments and results. The front end has already split C's structs, so most scalars
//! simply take the next register of their class.

use ir_syntax::ir::{Attribute, AttributeKind, Attributes, CallingConvention, Payload, Type, TypeTable};
use ir_syntax::meaning::Traits;
use smallvec::SmallVec;

use super::error::{Result, unsupported};
use super::low::Stored;
use super::registers::{Class, Reg, RegSet, Size};
use super::scalar::Scalar;

const MAX_ARGUMENT_ALIGN: u64 = 1 << 12;
const MAX_STACK_BYTES: u64 = 1 << 30;

pub(crate) const PRESERVE_MOST: CallingConvention = CallingConvention(14);
pub(crate) const PRESERVE_ALL: CallingConvention = CallingConvention(15);
pub(crate) const SWIFT: CallingConvention = CallingConvention(16);

pub(crate) struct Convention {
    /// Gives a location for each register of the next argument.
    pub(crate) place: fn(&mut Arguments, &Convention, &Argument<'_>) -> Result<Locations>,
    pub(crate) int_arguments: &'static [Reg],
    pub(crate) float_arguments: &'static [Reg],
    pub(crate) int_results: &'static [Reg],
    pub(crate) vector_results: &'static [Reg],
    /// How many of those may hold a scalar.
    pub(crate) float_results: usize,
    /// How many further floats may go on the stack of the 80-bit unit.
    pub(crate) stacked_results: usize,
    pub(crate) preserved: RegSet,
    /// A callee keeps these too, but our calls do not count on it.
    pub(crate) also_saved: RegSet,
    /// An `i1` is passed as 0 or 1 even where no attribute says so.
    pub(crate) extends_truths: bool,
    /// The parameters that have a register of their own.
    pub(crate) dedicated: &'static [(AttributeKind, Reg)],
    /// Where a function returns the address that it was given for its result.
    pub(crate) returned_address: Option<Reg>,
    /// It tells a variadic callee how many float registers are in use.
    pub(crate) float_count: Option<Reg>,
    /// Where a landing pad finds the exception and its selector.
    pub(crate) exception: [Reg; 2],
    /// Where a tail call has the address that it jumps to.
    pub(crate) tail_callee: Reg,
    /// A callee keeps more registers than `preserved` says. We do not, so only our own code may call ours.
    pub(crate) preserves_more: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Location {
    Register(Reg),
    /// An offset in the argument area.
    Stack(i32, Size),
}

pub(crate) type Locations = SmallVec<[Location; 2]>;

/// What decides on an argument's locations.
pub(crate) struct Argument<'a> {
    pub(crate) types: &'a TypeTable,
    pub(crate) ty: Type,
    pub(crate) scalars: &'a [Scalar],
    pub(crate) passing: Passing,
}

/// What a call's arguments have taken up so far.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Arguments {
    pub(crate) ints: usize,
    pub(crate) floats: usize,
    pub(crate) stack_bytes: u64,
}

impl Arguments {
    /// How many registers of a class are taken, and all of them.
    pub(crate) fn of_class(&mut self, convention: &Convention, class: Class) -> (&mut usize, &'static [Reg]) {
        match class {
            Class::Int => (&mut self.ints, convention.int_arguments),
            Class::Float => (&mut self.floats, convention.float_arguments),
        }
    }

    /// The next register, or else a slot of this size that is aligned to it.
    pub(crate) fn next(&mut self, convention: &Convention, class: Class, size: Size) -> Result<Location> {
        let (used, registers) = self.of_class(convention, class);
        let Some(&register) = registers.get(*used) else { return self.slot(size, size.bytes().into()) };
        *used += 1;
        Ok(Location::Register(register))
    }

    pub(crate) fn slot(&mut self, size: Size, align: u64) -> Result<Location> {
        self.take(size.bytes().into(), align).map(|offset| Location::Stack(offset, size))
    }

    /// Room for a copy, in whole words.
    pub(crate) fn reserve(&mut self, size: u64, align: u64) -> Result<i32> {
        self.take(size.clamp(1, 2 * MAX_STACK_BYTES).next_multiple_of(8), align.max(8))
    }

    fn take(&mut self, size: u64, align: u64) -> Result<i32> {
        let start = self.stack_bytes.next_multiple_of(align);
        if size > MAX_STACK_BYTES || start > MAX_STACK_BYTES {
            return unsupported("more than 1 GiB of arguments");
        }
        self.stack_bytes = start + size;
        Ok(start as i32)
    }
}

/// Where a part of a result goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ResultPlace {
    Register(Reg),
    /// The next place on the stack of the 80-bit unit.
    Stacked(Scalar, Stored),
}

pub(crate) type ResultPlaces = SmallVec<[ResultPlace; 2]>;

impl Convention {
    /// `None` if the result does not fit. The caller then passes the address for it, as if it were marked `sret`.
    pub(crate) fn result_places(&self, scalars: impl IntoIterator<Item = Scalar>) -> Option<ResultPlaces> {
        let (mut ints, mut floats, mut stacked) = (self.int_results.iter(), 0, 0..self.stacked_results);
        let mut places = ResultPlaces::new();
        for scalar in scalars {
            let limit =
                if matches!(scalar, Scalar::Packed(_)) { self.vector_results.len() } else { self.float_results };
            if let Some(stored) = scalar.stored().filter(|&stored| stored == Stored::Extended || floats >= limit) {
                places.push(stacked.next().map(|_| ResultPlace::Stacked(scalar, stored))?);
                continue;
            }
            for _ in 0..scalar.registers() {
                floats += usize::from(scalar.class() == Class::Float);
                let register = match scalar.class() {
                    Class::Int => ints.next(),
                    Class::Float => self.vector_results[..limit].get(floats - 1),
                };
                places.push(ResultPlace::Register(*register?));
            }
        }
        Some(places)
    }
}

/// What a parameter's or result's attributes say about passing it.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Passing {
    /// `Some(true)` for `signext`, `Some(false)` for `zeroext`.
    pub(crate) extend_signed: Option<bool>,
    /// The size and alignment of the copy that a `byval` pointer stands for.
    pub(crate) by_value: Option<(u64, u64)>,
    /// That of `alignstack`.
    pub(crate) stack_align: Option<u64>,
    /// It is one of a variadic call's further arguments.
    pub(crate) is_unnamed: bool,
    pub(crate) struct_return: bool,
    pub(crate) dedicated: Option<Reg>,
    /// What it points to goes into the dedicated register, and comes back there.
    pub(crate) is_error_slot: bool,
}

impl Passing {
    /// The lists are those of a call and of its callee, which both count.
    pub(crate) fn new(
        types: &TypeTable,
        convention: &Convention,
        lists: impl IntoIterator<Item = Attributes>,
    ) -> Result<Self> {
        use AttributeKind::*;
        let context = types.context();
        let (mut passing, mut copied, mut stated_align) = (Self::default(), None::<Type>, None);
        for &attribute in lists.into_iter().flat_map(|list| &context[list]) {
            let Attribute::Known(kind, payload) = attribute else { continue };
            let dedicated = convention.dedicated.iter().find(|entry| entry.0 == kind).map(|entry| entry.1);
            passing.dedicated = passing.dedicated.or(dedicated);
            match (kind, payload) {
                (SignExt | ZeroExt, _) => passing.extend_signed = Some(kind == SignExt),
                (StructRet, _) => passing.struct_return = true,
                (ByVal, Payload::Type(ty)) => copied = copied.or(Some(ty)),
                (Align, Payload::Int(bytes)) => stated_align = stated_align.or(Some(bytes)),
                (AlignStack, Payload::Int(bytes)) => passing.stack_align = passing.stack_align.or(Some(bytes)),
                _ if dedicated.is_some() => passing.is_error_slot |= kind == SwiftError,
                // These change nothing in our conventions.
                (InReg | NoExt | ByRef, _) => {}
                _ if kind.row().traits.contains(Traits::ABI) => return unsupported(format!("a `{kind}` argument")),
                _ => {}
            }
        }
        if let Some(ty) = copied {
            match types
                .size(ty)
                .zip(passing.stack_align.or(stated_align).or(types.align(ty).map(|align| align.bytes())))
            {
                Some(layout @ (_, ..=MAX_ARGUMENT_ALIGN)) => passing.by_value = Some(layout),
                _ => return unsupported("a `byval` argument aligned beyond 4 KiB"),
            }
        }
        Ok(passing)
    }
}
