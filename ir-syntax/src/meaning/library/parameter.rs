//! What a library function does with one parameter.

use super::c_types::CType;
use crate::ir::ModRef;

/// One parameter of a library function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Parameter {
    pub name: &'static str,
    pub ty: CType,
    pub role: Role,
    pub capture: Capture,
}

/// What an argument is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Role {
    /// A number, or a pointer that is not followed.
    Value,
    /// A string, which must end in a zero.
    Text,
    /// Such a string, which says what the arguments after it are.
    PrintFormat,
    /// Such a string, which says what the arguments after it point at.
    ScanFormat,
    Buffer(ModRef, Extent),
    /// Where a result is stored, unless it is null.
    OptionalResult,
    /// A `FILE`, a `va_list` or another object whose layout is the library's own.
    Handle,
    Callback,
    /// Null, or the start of memory from this allocator, which ends here.
    Freed(Allocator),
}

impl Role {
    /// What is done to the memory that the argument points at.
    pub fn access(self) -> ModRef {
        match self {
            Self::Value | Self::Callback => ModRef::None,
            Self::Text | Self::PrintFormat | Self::ScanFormat => ModRef::Read,
            Self::Buffer(access, _) => access,
            Self::OptionalResult => ModRef::Write,
            Self::Handle | Self::Freed(_) => ModRef::ReadWrite,
        }
    }
}

/// Memory goes back to the allocator that it came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Allocator {
    Malloc,
    New,
    NewArray,
}

/// A number of bytes, given by the positions of the arguments that hold it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Extent {
    Unknown,
    Exactly(usize),
    Product(usize, usize),
    /// The call may stop early, so a smaller object is not always a mistake.
    AtMost(usize),
}

impl Extent {
    /// The exact number, if the arguments that it depends on are known.
    pub fn bytes(self, argument: impl Fn(usize) -> Option<u128>) -> Option<u128> {
        match self {
            Self::Exactly(size) => argument(size),
            Self::Product(count, size) => argument(count)?.checked_mul(argument(size)?),
            Self::Unknown | Self::AtMost(_) => None,
        }
    }
}

/// Whether a pointer outlives the call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Capture {
    No,
    /// The result is this argument, and no other copy is made.
    Returned,
    /// The result is null or points into the same object, and no other copy is made.
    InResult,
    Yes,
}

impl Parameter {
    pub(super) const fn captured(self, capture: Capture) -> Self {
        Self { capture, ..self }
    }
}

pub(super) const fn value(ty: CType) -> Parameter {
    Parameter { name: "", ty, role: Role::Value, capture: Capture::No }
}

pub(super) const fn pointer(role: Role) -> Parameter {
    Parameter { role, ..value(CType::Pointer) }
}

pub(super) const fn reads(extent: Extent) -> Parameter {
    pointer(Role::Buffer(ModRef::Read, extent))
}

pub(super) const fn writes(extent: Extent) -> Parameter {
    pointer(Role::Buffer(ModRef::Write, extent))
}

pub(super) const fn updates(extent: Extent) -> Parameter {
    pointer(Role::Buffer(ModRef::ReadWrite, extent))
}

pub(super) const VOID: Parameter = value(CType::Void);
pub(super) const INT: Parameter = value(CType::Int);
pub(super) const LONG: Parameter = value(CType::Long);
pub(super) const LONG_LONG: Parameter = value(CType::LongLong);
pub(super) const SIZE: Parameter = value(CType::Size);
pub(super) const TIME: Parameter = value(CType::Time);
pub(super) const FLOAT: Parameter = value(CType::Float);
pub(super) const DOUBLE: Parameter = value(CType::Double);
pub(super) const LONG_DOUBLE: Parameter = value(CType::LongDouble);
pub(super) const POINTER: Parameter = value(CType::Pointer);
pub(super) const TEXT: Parameter = pointer(Role::Text);
pub(super) const PRINT: Parameter = pointer(Role::PrintFormat);
pub(super) const SCAN: Parameter = pointer(Role::ScanFormat);
pub(super) const HANDLE: Parameter = pointer(Role::Handle);
pub(super) const OPTIONAL: Parameter = pointer(Role::OptionalResult);
pub(super) const CALLBACK: Parameter = pointer(Role::Callback).captured(Capture::Yes);
/// A string that is parsed, with a pointer into it stored for the caller.
pub(super) const NUMERAL: Parameter = TEXT.captured(Capture::Yes);
pub(super) const SEARCHED: Parameter = TEXT.captured(Capture::InResult);
