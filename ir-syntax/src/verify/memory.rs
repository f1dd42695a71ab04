//! The operands of instructions that address, read or write memory, atomically or not.

use super::constants::{Folded, fold};
use super::operands::{Operation, Verdict, fault};
use crate::Code;
use crate::dialect::Versions;
use crate::ir::{Access, AtomicOp, Barred, Const, ConstantKind, Flags, Op, Ordering, Type, TypeKind};

impl Operation<'_> {
    pub(super) fn check_memory(&self) -> Verdict {
        use Ordering::{AcqRel, Acquire, Monotonic, Release, Unordered};
        match self.op {
            Op::Alloca { ty: Type::X86_AMX, .. } => {
                fault(Code::InvalidType, None, "a stack slot cannot hold `x86_amx`")
            }
            Op::Alloca { ty, .. } => {
                self.require_sized(ty)?;
                let is_array = self.operands.first().is_some_and(|count| {
                    count.constant.is_none_or(|count| self.context[count].as_unsigned() != Some(1))
                });
                self.check_stack_type(ty)?;
                if self.flags.contains(Flags::SWIFTERROR)
                    && (is_array || !ty.is_ptr())
                    && self.checker.has_rule(Versions::since(15))
                {
                    return fault(Code::InvalidType, None, "a `swifterror` slot holds one pointer");
                }
                self.operands.first().map_or(Ok(()), |count| self.require(count.ty.is_int(), 0, "an integer count"))
            }
            Op::Load(access) => self.check_access(access, 0, self.result, &[Release, AcqRel]),
            Op::Store(access) => self.check_access(access, 1, self.ty(0), &[Acquire, AcqRel]),
            Op::Fence(access) => self.refuse_orderings(access.ordering, &[Unordered, Monotonic]),
            Op::CmpXchg { access, failure } => {
                self.require(self.ty(0).is_ptr(), 0, "a pointer")?;
                self.require(self.ty(1).is_int() || self.ty(1).is_ptr(), 1, "an integer or a pointer")?;
                self.require_type(2, self.ty(1), "the expected value has type")?;
                self.refuse_orderings(access.ordering, &[Unordered])?;
                self.refuse_orderings(Some(failure), &[Unordered, Release, AcqRel])?;
                self.require_atomic_width(self.ty(1))
            }
            Op::AtomicRmw(op, access) => {
                self.check_modify(op).and_then(|()| self.refuse_orderings(access.ordering, &[Unordered]))
            }
            Op::GetElementPtr(ty) => self.check_element_pointer(ty),
            _ => Ok(()),
        }
    }

    fn check_stack_type(&self, ty: Type) -> Verdict {
        if self.types.barred(ty).contains(Barred::STACK) && self.checker.has_rule(Versions::only(22)) {
            return fault(Code::InvalidType, None, format!("a stack slot cannot hold `{}`", self.show(ty)));
        }
        let is_for_amd =
            || self.checker.module.triple().is_some_and(|it| it.starts_with(b"amdgcn") || it.starts_with(b"r600"));
        if self.result != Type::pointer(5) && is_for_amd() && self.checker.has_rule(Versions::since(22)) {
            return fault(Code::InvalidType, None, "on AMD's GPUs, a stack slot is in `addrspace(5)`");
        }
        Ok(())
    }

    fn require_sized(&self, ty: Type) -> Verdict {
        let is_new = || self.types.fields(ty).is_some() && self.types.is_scalable(ty);
        if self.types.is_sized(ty) && !(self.checker.has_rule(Versions::until(16)) && is_new()) {
            return Ok(());
        }
        fault(
            Code::InvalidType,
            None,
            format!("`{}` needs a type with a size, and `{}` has none", self.op.name(), self.show(ty)),
        )
    }

    fn refuse_orderings(&self, ordering: Option<Ordering>, refused: &[Ordering]) -> Verdict {
        match ordering.filter(|ordering| refused.contains(ordering)) {
            Some(ordering) => fault(
                Code::InvalidOperand,
                None,
                format!("`{}` cannot have the ordering `{ordering}` here", self.op.name()),
            ),
            None => Ok(()),
        }
    }

    fn require_atomic_width(&self, ty: Type) -> Verdict {
        if self.types.bits(ty).is_some_and(|bits| bits >= 8 && bits.is_power_of_two())
            || matches!(self.op, Op::Load(_) | Op::Store(_))
                && self.context.vector_shape(ty).is_some_and(|shape| shape.1)
        {
            return Ok(());
        }
        let message =
            format!("an atomic value is a scalar or a vector of 1, 2, 4, 8… bytes, and `{}` is not", self.show(ty));
        fault(Code::InvalidType, None, message)
    }

    fn check_access(&self, access: Access, pointer: usize, ty: Type, refused: &[Ordering]) -> Verdict {
        self.require(self.ty(pointer).is_ptr(), pointer, "a pointer")?;
        self.require_sized(ty)?;
        if access.ordering.is_none() || ty == Type::UNKNOWN {
            return Ok(());
        }
        if access.align.is_none() {
            return fault(Code::InvalidAlignment, None, format!("an atomic `{}` needs an `align`", self.op.name()));
        }
        self.refuse_orderings(access.ordering, refused)?;
        if self.context.vector_shape(ty).is_some() && self.checker.has_rule(Versions::until(19)) {
            return fault(Code::InvalidType, None, "in this version of LLVM, an atomic value cannot be a vector");
        }
        self.require_atomic_width(ty)
    }

    fn check_modify(&self, op: AtomicOp) -> Verdict {
        self.require(self.ty(0).is_ptr(), 0, "a pointer")?;
        let is_vector = self.context.vector_shape(self.ty(1)).is_some();
        // LLVM 23 takes vectors for every operation.
        let first_with_vectors = if op.is_float() { 17 } else { 23 };
        let takes_vector = is_vector && !self.checker.has_rule(Versions::until(first_with_vectors - 1));
        let ty = if self.flags.contains(Flags::ELEMENTWISE) || takes_vector { self.scalar(1) } else { self.ty(1) };
        match op {
            AtomicOp::Xchg if self.checker.has_rule(Versions::only(14)) => {
                self.require(ty.is_int() || ty.is_float(), 1, "an integer or a float")?
            }
            AtomicOp::Xchg => {
                self.require(ty.is_int() || ty.is_float() || ty.is_ptr(), 1, "an integer, a float or a pointer")?
            }
            _ if op.is_float() => self.require(ty.is_float(), 1, "a floating-point value")?,
            _ => self.require(ty.is_int(), 1, "an integer")?,
        }
        self.require_atomic_width(self.ty(1))
    }

    fn check_element_pointer(&self, mut ty: Type) -> Verdict {
        self.require(self.scalar(0).is_ptr(), 0, "a pointer")?;
        if self.operands[0].constant.is_none() {
            self.require_sized(ty)?;
        }
        if self.types.is_scalable(ty)
            && self.types.fields(ty).is_some()
            && (self.operands.len() > 1 || self.checker.has_rule(Versions::since(22)))
        {
            return fault(
                Code::InvalidType,
                None,
                "`getelementptr` cannot step through a struct that holds scalable vectors",
            );
        }
        let shape = self.context.vector_shape(self.result);
        for index in 1..self.operands.len() {
            self.require(self.scalar(index).is_int(), index, "an integer index")?;
            let own = self.context.vector_shape(self.ty(index));
            self.require(own.is_none() || own == shape, index, "a vector as long as the others")?;
            if index == 1 {
                self.require_sized(ty)?;
                continue;
            }
            ty = match self.types.resolve(ty) {
                TypeKind::Unknown => return Ok(()),
                TypeKind::Array { element, .. } | TypeKind::Vector { element, .. } => element,
                TypeKind::Struct { fields, .. } => {
                    let fields = &self.context[fields];
                    let field = self.operands[index].constant.and_then(|constant| self.field_number(constant));
                    match field.map(|field| fields.get(field as usize)) {
                        Some(Some(&field)) => field,
                        Some(None) => {
                            let message = format!("`{}` has {} fields, counted from 0", self.show(ty), fields.len());
                            return fault(Code::InvalidIndex, index, message);
                        }
                        // LLVM may fold it to a number.
                        None if self.operands[index]
                            .constant
                            .is_some_and(|field| fold(self.context, field) == Folded::Unsure) =>
                        {
                            return Ok(());
                        }
                        None => {
                            return fault(Code::InvalidIndex, index, "an index into a struct must be a constant `i32`");
                        }
                    }
                }
                _ => {
                    return fault(
                        Code::InvalidIndex,
                        index,
                        format!("this is one index too many: `{}` has no elements", self.show(ty)),
                    );
                }
            };
        }
        Ok(())
    }

    /// The value of an `i32`, or of a vector whose elements are all the same one.
    fn field_number(&self, index: Const) -> Option<u32> {
        let constant = &self.context[index];
        match (&constant.kind, constant.parts()) {
            _ if self.context.scalar_type(constant.ty) != Type::I32 || self.types.is_scalable(constant.ty) => None,
            _ if let Folded::Number(value) = fold(self.context, index) => Some(value as u32),
            (ConstantKind::Zero, _) => Some(0),
            (ConstantKind::Aggregate(_) | ConstantKind::Splat(_), [first, rest @ ..])
                if rest.iter().all(|part| part == first) =>
            {
                self.field_number(*first)
            }
            _ => None,
        }
    }
}
