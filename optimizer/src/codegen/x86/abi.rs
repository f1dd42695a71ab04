//! The System V convention and its relatives.

use ir_syntax::ir::{AttributeKind, CallingConvention, Type};

use super::registers::*;
use crate::codegen::abi::{self, Argument, Arguments, Convention, Locations};
use crate::codegen::allocate::Rules;
use crate::codegen::error::Result;
use crate::codegen::registers::Size::Quad;
use crate::codegen::registers::{Reg, RegSet};
use crate::codegen::scalar::Scalar;

pub(crate) static RULES: Rules = Rules {
    ints: &GENERAL,
    floats: &XMM,
    narrow: RegSet::EMPTY,
    save_cost: 1.2,
    storable: i32::MIN as i64..=i32::MAX as i64,
};

pub(super) const INT_ARGUMENTS: [Reg; 6] = [RDI, RSI, RDX, RCX, R8, R9];
pub(super) const FLOAT_ARGUMENTS: usize = 8;

const SYSTEM_V: Convention = Convention {
    place,
    int_arguments: &INT_ARGUMENTS,
    float_arguments: XMM.split_at(FLOAT_ARGUMENTS).0,
    // LLVM's code uses more result registers than the ABI's two of each class.
    int_results: &[RAX, RDX, RCX],
    vector_results: XMM.split_at(4).0,
    float_results: 2,
    stacked_results: 2,
    preserved: RegSet::of(&[RBX, RBP, R12, R13, R14, R15]),
    also_saved: RegSet::EMPTY,
    extends_truths: false,
    dedicated: &[(AttributeKind::Nest, R10), (AttributeKind::SwiftSelf, R13), (AttributeKind::SwiftError, R12)],
    returned_address: Some(RAX),
    float_count: Some(RAX),
    exception: [RAX, RDX],
    tail_callee: R11,
    preserves_more: false,
};

static C: Convention = SYSTEM_V;
static PRESERVING: Convention = Convention { preserves_more: true, ..SYSTEM_V };
static SWIFT: Convention = Convention {
    int_results: &[RAX, RDX, RCX, R8],
    float_results: 4,
    dedicated: &[(AttributeKind::StructRet, RAX), (AttributeKind::SwiftSelf, R13), (AttributeKind::SwiftError, R12)],
    returned_address: None,
    float_count: None,
    ..SYSTEM_V
};

pub(crate) fn convention(name: CallingConvention) -> Option<&'static Convention> {
    const NAMED_SYSTEM_V: CallingConvention = CallingConvention(78);
    match name {
        CallingConvention::C | CallingConvention::FAST | NAMED_SYSTEM_V => Some(&C),
        CallingConvention::COLD | abi::PRESERVE_MOST | abi::PRESERVE_ALL => Some(&PRESERVING),
        abi::SWIFT => Some(&SWIFT),
        _ => None,
    }
}

fn place(used: &mut Arguments, convention: &Convention, argument: &Argument<'_>) -> Result<Locations> {
    let mut locations = Locations::new();
    for &scalar in argument.scalars {
        let lacks_registers = used.ints + scalar.registers() > INT_ARGUMENTS.len();
        // These two are never split between registers and the stack.
        if scalar == Scalar::Extended || argument.ty == Type::I128 && lacks_registers {
            locations.extend([used.slot(Quad, 16)?, used.slot(Quad, 8)?]);
            continue;
        }
        for _ in 0..scalar.registers() {
            locations.push(used.next(convention, scalar.class(), scalar.room().size())?);
        }
    }
    Ok(locations)
}
