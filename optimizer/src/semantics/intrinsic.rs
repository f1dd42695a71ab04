//! The intrinsics that passes know by name. Hand-written files declare them with no attributes.

use ir_syntax::ir::{Function, Inst};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Intrinsic {
    Abs,
    SMax,
    SMin,
    UMax,
    UMin,
    /// `ctpop`, `ctlz` or `cttz`.
    CountBits,
    /// `expect`, with or without a probability.
    Expect,
    IsConstant,
    ObjectSize,
    /// Any other that only computes its result.
    Arithmetic,
    /// `memcpy` or `memmove`: `[destination, source, length, is volatile]`
    Copy,
    /// `memset`: `[destination, byte, length, is volatile]`
    Fill,
    /// Its last argument is the object.
    LifetimeStart,
    LifetimeEnd,
    Assume,
    /// `experimental.noalias.scope.decl`
    DeclareScope,
    /// `dbg.*`, in a form that is not read as a debug record.
    Debug,
}

impl Intrinsic {
    pub(crate) fn of(function: &Function, inst: Inst) -> Option<Self> {
        Some(match base_name(function, inst)? {
            "abs" => Self::Abs,
            "smax" => Self::SMax,
            "smin" => Self::SMin,
            "umax" => Self::UMax,
            "umin" => Self::UMin,
            "ctpop" | "ctlz" | "cttz" => Self::CountBits,
            "expect" | "expect.with.probability" => Self::Expect,
            "is.constant" => Self::IsConstant,
            "objectsize" => Self::ObjectSize,
            "scmp" | "ucmp" | "bswap" | "bitreverse" | "fshl" | "fshr" => Self::Arithmetic,
            "sadd.with.overflow" | "ssub.with.overflow" | "smul.with.overflow" => Self::Arithmetic,
            "uadd.with.overflow" | "usub.with.overflow" | "umul.with.overflow" => Self::Arithmetic,
            "sadd.sat" | "uadd.sat" | "ssub.sat" | "usub.sat" => Self::Arithmetic,
            "fabs" | "copysign" | "sqrt" | "fma" | "fmuladd" | "minnum" | "maxnum" => Self::Arithmetic,
            "floor" | "ceil" | "trunc" | "round" => Self::Arithmetic,
            "memcpy" | "memmove" => Self::Copy,
            "memset" => Self::Fill,
            "lifetime.start" => Self::LifetimeStart,
            "lifetime.end" => Self::LifetimeEnd,
            "assume" => Self::Assume,
            "experimental.noalias.scope.decl" => Self::DeclareScope,
            name if name.starts_with("dbg.") => Self::Debug,
            _ => return None,
        })
    }
}

/// The name of the intrinsic that a call names, without `llvm.` and its types: `sadd.sat`.
pub(crate) fn base_name(function: &Function, inst: Inst) -> Option<&str> {
    let name = function.intrinsic(inst)?;
    let first_digit = name.bytes().position(|byte| byte.is_ascii_digit());
    Some(first_digit.and_then(|digit| name[..digit].rfind('.')).map_or(name, |dot| &name[..dot]))
}
