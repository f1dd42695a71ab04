//! C's types, and the IR types that a target gives them.

use crate::ir::{DataLayout, FloatKind, Type};

/// A type in a C signature. Signedness leaves no trace in the IR.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum CType {
    Void,
    Int,
    Long,
    LongLong,
    /// `size_t` and its signed relatives.
    Size,
    /// `time_t` and `clock_t`, whose width is the C library's own choice.
    Time,
    Float,
    Double,
    LongDouble,
    Pointer,
}

/// What C's types are on one target.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CTypes {
    size_bits: u32,
    long_bits: u32,
    long_double: FloatKind,
}

impl CTypes {
    pub(crate) fn new(layout: &DataLayout, triple: Option<&[u8]>) -> Self {
        let triple = triple.and_then(|triple| str::from_utf8(triple).ok()).unwrap_or("x86_64");
        let names = |words: &[&str]| words.iter().any(|word| triple.contains(word));
        let is_on = |processors: &[&str]| processors.iter().any(|processor| triple.starts_with(processor));
        let size_bits = layout.index_bits(0);
        let is_windows = names(&["windows", "win32", "mingw", "uefi"]) && !names(&["cygnus"]);
        let long_double = if is_on(&["x86_64", "amd64", "i386", "i486", "i586", "i686"]) && !names(&["msvc"]) {
            FloatKind::X86Fp80
        } else if is_on(&["powerpc", "ppc"]) {
            FloatKind::PpcFp128
        } else if is_windows || names(&["apple"]) || size_bits < 64 && !is_on(&["riscv", "wasm"]) {
            FloatKind::Double
        } else {
            FloatKind::Fp128
        };
        Self { size_bits, long_bits: if is_windows { 32 } else { size_bits.max(32) }, long_double }
    }

    /// The same target with 32-bit pointers.
    pub(crate) fn narrowed(self) -> Self {
        Self { size_bits: 32, long_bits: 32, ..self }
    }

    /// The smallest machines have an `int` of 16 bits, and may make a `double` a `float`.
    fn is_tiny(self) -> bool {
        self.size_bits <= 16
    }

    /// The type that a C compiler for the target usually writes.
    pub fn ir_type(self, ty: CType) -> Type {
        match ty {
            CType::Void => Type::VOID,
            CType::Int if self.is_tiny() => Type::I16,
            CType::Int => Type::I32,
            CType::Long => Type::int(self.long_bits),
            CType::LongLong => Type::I64,
            CType::Size => Type::int(self.size_bits),
            CType::Time => Type::int(self.size_bits.max(32)),
            CType::Float => Type::FLOAT,
            CType::Double | CType::LongDouble if self.is_tiny() => Type::FLOAT,
            CType::Double => Type::DOUBLE,
            CType::LongDouble => Type::float(self.long_double),
            CType::Pointer => Type::PTR,
        }
    }

    /// Whether some compiler, or some option of one, writes the C type so.
    pub fn admits(self, ty: CType, written: Type) -> bool {
        written == self.ir_type(ty)
            || match ty {
                CType::Int => written == Type::I32,
                CType::Time => matches!(written, Type::I32 | Type::I64),
                CType::Double => written == Type::DOUBLE,
                CType::LongDouble => matches!(
                    written.float_kind(),
                    Some(FloatKind::Double | FloatKind::X86Fp80 | FloatKind::Fp128 | FloatKind::PpcFp128)
                ),
                CType::Pointer => written.is_ptr(),
                _ => false,
            }
    }
}
