//! The types that each operation takes. Instructions and constant expressions share these rules.

use smallvec::SmallVec;

use super::Checker;
use super::constants::{Folded, fold};
use crate::dialect::Versions;
use crate::ir::{Call, Const, ConstantKind, Context, Flags, Function, Inst, Op, Type, TypeKind, TypeTable};
use crate::item::Key;
use crate::{Code, Diagnostic};

#[derive(Clone, Copy)]
pub(super) struct Operand {
    pub(super) ty: Type,
    pub(super) constant: Option<Const>,
}

/// An operation applied to operands, all of known type.
pub(super) struct Operation<'a> {
    pub(super) checker: &'a Checker<'a>,
    pub(super) types: &'a TypeTable,
    pub(super) context: &'a Context,
    pub(super) op: Op,
    pub(super) flags: Flags,
    pub(super) result: Type,
    pub(super) operands: &'a [Operand],
}

/// What is wrong, and with which operand if with one.
pub(super) struct Fault {
    pub(super) code: Code,
    pub(super) operand: Option<usize>,
    pub(super) message: String,
}

pub(super) type Verdict = Result<(), Fault>;

pub(super) fn fault(code: Code, operand: impl Into<Option<usize>>, message: impl Into<String>) -> Verdict {
    Err(Fault { code, operand: operand.into(), message: message.into() })
}

impl Checker<'_> {
    pub(super) fn check_operation(&self, op: Op, flags: Flags, result: Type, operands: &[Operand]) -> Verdict {
        if operands.iter().any(|operand| self.module.types().is_unknown(operand.ty)) {
            return Ok(());
        }
        Operation { checker: self, types: self.module.types(), context: self.context, op, flags, result, operands }
            .check()
    }

    pub(super) fn check_expressions(&mut self) {
        for &(constant, span) in &self.item.expressions {
            let constant = &self.context[constant];
            let ConstantKind::Expr(expr) = &constant.kind else {
                if let Err(message) = self.special_constant(&constant.kind) {
                    self.report(Diagnostic::error(Code::InvalidConstant, span, message));
                }
                continue;
            };
            if let Op::GetElementPtr(ty) = expr.op
                && self.module.types().is_scalable(ty)
                && self.has_rule(Versions::since(22))
            {
                self.report(Diagnostic::error(
                    Code::InvalidType,
                    span,
                    "a constant cannot step through a scalable type",
                ));
                continue;
            }
            let operand = |&part: &Const| Operand { ty: self.context[part].ty, constant: Some(part) };
            let operands: SmallVec<[Operand; 8]> = expr.operands.iter().map(operand).collect();
            if let Err(fault) = self.check_operation(expr.op, expr.flags, constant.ty, &operands) {
                self.report(Diagnostic::error(fault.code, span, fault.message));
            }
        }
    }

    pub(super) fn check_instructions(&mut self, function: &Function) {
        let mut operands = Vec::new();
        for inst in function.parsed_insts() {
            let op = function.op(inst);
            match op {
                Op::Debug(record) => self.check_debug_record(function, inst, record),
                Op::Invalid { .. } => {}
                _ => self.check_attachments(function, inst),
            }
            if matches!(op, Op::Debug(_) | Op::Invalid { .. }) {
                continue;
            }
            operands.clear();
            operands.extend(
                function
                    .operands(inst)
                    .iter()
                    .map(|&value| Operand { ty: function.ty(value), constant: value.constant() }),
            );
            // What a `ret` is held against stands in for its result.
            let result = if op == Op::Ret { function.result_type() } else { function.ty(inst) };
            if let Err(fault) = self.check_operation(op, function.flags(inst), result, &operands) {
                self.report_fault(function, inst, fault);
            } else if let Some(info) = function.call_info(inst) {
                self.check_call_site(function, inst, info);
            }
        }
    }

    pub(super) fn report_fault(&mut self, function: &Function, inst: Inst, fault: Fault) {
        let span = fault.operand.map_or(function.span(inst), |index| function.operand_span(inst, index));
        let mut error = Diagnostic::error(fault.code, span, fault.message);
        if function.op(inst) == Op::Ret {
            error = error.with_related(function.header().name_span, "the function's result type is given here");
        } else if let Some((name, _)) =
            function.callee(inst).and_then(|callee| self.module.definition(Key::Global(callee)))
        {
            error = self.relate_elsewhere(error, name, "the callee is declared here");
        }
        self.report(error);
    }
}

impl Operation<'_> {
    pub(super) fn ty(&self, index: usize) -> Type {
        self.operands[index].ty
    }

    pub(super) fn scalar(&self, index: usize) -> Type {
        self.context.scalar_type(self.ty(index))
    }

    pub(super) fn show(&self, ty: Type) -> String {
        self.context.show_type(ty)
    }

    /// Unless `holds`, a fault that says what the operand should have been.
    pub(super) fn require(&self, holds: bool, index: usize, wanted: &str) -> Verdict {
        if holds {
            return Ok(());
        }
        fault(
            Code::InvalidOperand,
            index,
            format!("`{}` takes {wanted} here, not `{}`", self.op.name(), self.show(self.ty(index))),
        )
    }

    pub(super) fn require_type(&self, index: usize, wanted: Type, why: &str) -> Verdict {
        if self.ty(index) == wanted || wanted == Type::UNKNOWN {
            return Ok(());
        }
        fault(
            Code::TypeMismatch,
            index,
            format!("this has type `{}`, but {why} `{}`", self.show(self.ty(index)), self.show(wanted)),
        )
    }

    fn require_alike(&self, first: usize, second: usize) -> Verdict {
        self.require_type(second, self.ty(first), "the other operand has type")
    }

    fn is_int_like(&self, ty: Type) -> bool {
        ty.is_int() || matches!(self.context.kind(ty), TypeKind::Byte(_))
    }

    fn check(&self) -> Verdict {
        match self.op {
            Op::Ret => self.check_return(),
            Op::Br if self.operands.len() == 3 => self.require(self.ty(0) == Type::I1, 0, "an `i1`"),
            Op::Switch => self.check_switch(),
            Op::IndirectBr => self.require(self.ty(0).is_ptr(), 0, "a pointer"),
            Op::FNeg => self.require(self.scalar(0).is_float(), 0, "a floating-point value"),
            Op::Binary(op) if op.is_float() => {
                self.require(self.scalar(0).is_float(), 0, "floating-point values").and(self.require_alike(0, 1))
            }
            Op::Binary(_) => self.require(self.scalar(0).is_int(), 0, "integers").and(self.require_alike(0, 1)),
            Op::FCmp(_) => {
                self.require(self.scalar(0).is_float(), 0, "floating-point values").and(self.require_alike(0, 1))
            }
            Op::ICmp(_) => {
                self.require(self.scalar(0).is_int() || self.scalar(0).is_ptr(), 0, "integers or pointers")?;
                self.require_alike(0, 1)
            }
            Op::Cast(op) => self.check_cast(op),
            Op::Select => self.check_select().and_then(|()| self.check_fast_math()),
            Op::VaArg if matches!(self.context.kind(self.result), TypeKind::Metadata | TypeKind::Function { .. }) => {
                fault(Code::InvalidType, None, format!("an argument cannot have type `{}`", self.show(self.result)))
            }
            Op::Phi
                if matches!(
                    self.context.kind(self.result),
                    TypeKind::Token | TypeKind::Metadata | TypeKind::Function { .. }
                ) =>
            {
                fault(Code::InvalidType, None, format!("a `phi` cannot have type `{}`", self.show(self.result)))
            }
            Op::Phi => self.check_fast_math(),
            Op::Call(call) | Op::Invoke(call) | Op::CallBr(call) => {
                self.check_call(call).and_then(|()| self.check_fast_math())
            }
            Op::ExtractElement | Op::InsertElement | Op::ShuffleVector => self.check_vector(),
            Op::ExtractValue(path) | Op::InsertValue(path) => self.check_aggregate(&self.context[path]),
            _ => self.check_memory(),
        }
    }

    fn check_return(&self) -> Verdict {
        match self.operands {
            [] if matches!(self.result, Type::VOID | Type::UNKNOWN) => Ok(()),
            [] => fault(
                Code::TypeMismatch,
                None,
                format!("this returns nothing, but the function returns `{}`", self.show(self.result)),
            ),
            _ => self.require_type(0, self.result, "the function returns"),
        }
    }

    fn check_switch(&self) -> Verdict {
        self.require(self.is_int_like(self.ty(0)), 0, "an integer")?;
        (2..self.operands.len()).step_by(2).try_for_each(|case| {
            self.require_type(case, self.ty(0), "the `switch` is on")?;
            match self.operands[case].constant.map(|constant| fold(self.context, constant)) {
                Some(Folded::Number(_) | Folded::Unsure) => Ok(()),
                _ => fault(Code::InvalidOperand, case, "a case must be a constant integer"),
            }
        })
    }

    fn check_select(&self) -> Verdict {
        self.require(self.scalar(0) == Type::I1, 0, "an `i1`")?;
        self.require_alike(1, 2)?;
        self.require(self.ty(1) != Type::TOKEN, 1, "an ordinary value")?;
        let shape = self.context.vector_shape(self.ty(0));
        self.require(
            shape.is_none() || shape == self.context.vector_shape(self.ty(1)),
            1,
            "a vector as long as its condition",
        )
    }

    fn check_fast_math(&self) -> Verdict {
        if !self.flags.intersects(Flags::FAST)
            || self.result == Type::UNKNOWN
            || holds_floats(self.context, self.result)
        {
            return Ok(());
        }
        fault(
            Code::InvalidOperand,
            None,
            format!("fast-math flags need a floating-point result, not `{}`", self.show(self.result)),
        )
    }

    fn check_call(&self, call: Call) -> Verdict {
        let info = &self.context[call];
        let (_, params, variadic) = self.context.function_parts(info.function_type);
        let given = info.arg_attributes.len();
        if given < params.len() || given > params.len() && !variadic {
            let (ty, least) = (self.show(info.function_type), if variadic { "at least " } else { "" });
            let message = format!("the type `{ty}` takes {least}{} arguments, but the call has {given}", params.len());
            return fault(Code::CallArguments, (given > params.len()).then_some(params.len() + 1), message);
        }
        let mut typed = (1..).zip(params).filter(|&(_, &param)| param != Type::METADATA);
        typed.try_for_each(|(index, &param)| self.require_type(index, param, "the call's type has a parameter of type"))
    }

    fn check_vector(&self) -> Verdict {
        let shape = self.context.vector_shape(self.ty(0));
        self.require(shape.is_some(), 0, "a vector")?;
        let last = self.operands.len() - 1;
        if self.op == Op::InsertElement {
            self.require_type(1, self.scalar(0), "the vector holds")?;
        }
        if self.op != Op::ShuffleVector {
            return self.require(self.ty(last).is_int(), last, "an integer index");
        }
        self.require_alike(0, 1)?;
        let ((len, scalable), mask) = (shape.unwrap_or_default(), self.context.vector_shape(self.ty(2)));
        self.require(
            self.scalar(2) == Type::I32 && mask.is_some_and(|mask| mask.1 == scalable),
            2,
            "a vector of `i32` as its mask",
        )?;
        let limit = if scalable { 1 } else { 2 * u128::from(len) };
        let in_range = |&part: &Const| match fold(self.context, part) {
            Folded::Number(lane) => lane < limit,
            Folded::NoNumber => self.context[part].is_undef_or_poison(),
            Folded::Unsure => true,
        };
        match self.operands[2].constant.map(|mask| &self.context[mask]) {
            Some(mask) if mask.parts().iter().all(in_range) => Ok(()),
            _ => fault(
                Code::InvalidIndex,
                2,
                format!("a mask must be a constant whose elements are below {limit}, or `poison`"),
            ),
        }
    }

    fn check_aggregate(&self, path: &[u32]) -> Verdict {
        let is_aggregate = matches!(self.types.resolve(self.ty(0)), TypeKind::Struct { .. } | TypeKind::Array { .. });
        self.require(is_aggregate, 0, "a struct or an array")?;
        match self.types.type_at(self.ty(0), path) {
            None => {
                fault(Code::InvalidIndex, None, format!("`{}` has no element at these indices", self.show(self.ty(0))))
            }
            Some(element) if self.operands.len() == 2 => self.require_type(1, element, "the element there has type"),
            Some(_) => Ok(()),
        }
    }
}

/// A float, or a vector, array or uniform struct of them.
pub(super) fn holds_floats(context: &Context, mut ty: Type) -> bool {
    if let TypeKind::Struct { fields, .. } = context.kind(ty)
        && let [first, rest @ ..] = &context[fields]
        && rest.iter().all(|field| field == first)
    {
        ty = *first;
    }
    while let TypeKind::Array { element, .. } = context.kind(ty) {
        ty = element;
    }
    context.scalar_type(ty).is_float()
}
