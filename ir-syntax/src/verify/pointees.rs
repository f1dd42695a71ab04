//! What typed pointers point at, which LLVM 14 to 16 check.
//!
//! These rules run on a second reading of the module, in which `i8*` and `i32*` are different types. So the parser and
//! the ordinary rules of operands find most mismatches. The rest are where an instruction spells the pointee out.

use super::Checker;
use super::operands::Operand;
use crate::ir::{
    AttributeKind, Attributes, ConstantKind, Function, Global, GlobalKind, Inst, Op, Payload, Type, Value,
};
use crate::item::Key;
use crate::module::Findings;
use crate::{Code, Diagnostic, Module, Span};

pub(crate) fn verify_pointees(module: &Module, index: usize) -> Findings {
    let item = &*module.items[index];
    let mut checker = Checker::new(module, item, module.item_start(index));
    checker.check_global_pointees();
    for &(constant, span) in &item.expressions {
        if let ConstantKind::Expr(expr) = &checker.context[constant].kind
            && let Op::GetElementPtr(ty) = expr.op
        {
            checker.expect_pointee(checker.context[expr.operands[0]].ty, ty, span);
        }
    }
    for entity in &item.entities {
        entity.global().inspect(|global| checker.check_header_pointees(global));
        if let Some(function) = entity.function() {
            function.parsed_insts().for_each(|inst| checker.check_pointees(function, inst));
        }
    }
    checker.findings
}

fn may_be_equal(one: Type, other: Type) -> bool {
    one == other || one == Type::UNKNOWN || other == Type::UNKNOWN
}

impl Checker<'_> {
    fn check_global_pointees(&mut self) {
        for mention in &self.item.mentions {
            if let Key::Global(name) = mention.key
                && let Some(global) = self.module.global(name)
                && let Some(written) = self.context.pointee(mention.ty)
                && !may_be_equal(written, global.value_type)
            {
                let actual = self.context.typed_pointer(global.value_type, global.address_space);
                self.report_global_type(mention, actual, global.absolute(global.name_span));
            }
        }
    }

    fn expect_pointee(&mut self, pointer: Type, wanted: Type, span: Span) {
        let pointer = self.context.scalar_type(pointer);
        if self.context.pointee(pointer).is_some_and(|actual| !may_be_equal(actual, wanted)) {
            let show = |ty| self.context.show_type(ty);
            let message = format!("this has type `{}`, but must point at `{}`", show(pointer), show(wanted));
            self.report(Diagnostic::error(Code::TypeMismatch, span, message));
        }
    }

    fn check_header_pointees(&mut self, global: &Global) {
        match &global.kind {
            &GlobalKind::Alias(target) => {
                self.expect_pointee(self.context[target].ty, global.value_type, global.name_span)
            }
            GlobalKind::Function(signature) => {
                for (&list, &ty) in
                    signature.param_attributes.iter().zip(self.context.function_parts(global.value_type).1)
                {
                    self.check_attribute_pointees(list, ty, global.name_span);
                }
            }
            _ => {}
        }
    }

    fn check_attribute_pointees(&mut self, list: Attributes, pointer: Type, span: Span) {
        use AttributeKind::{ByRef, ByVal, ElementType, InAlloca, Preallocated};
        for kind in [ByVal, ByRef, InAlloca, Preallocated, ElementType] {
            if let Some(Payload::Type(ty)) = self.context.find_attribute(list, kind) {
                self.expect_pointee(pointer, ty, span);
            }
        }
    }

    fn check_pointees(&mut self, function: &Function, inst: Inst) {
        let (op, ty) = (function.op(inst), |index| function.ty(function.operand(inst, index)));
        let mut expect = |index, wanted| self.expect_pointee(ty(index), wanted, function.operand_span(inst, index));
        match op {
            Op::Load(_) => return expect(0, function.ty(inst)),
            Op::Store(_) => return expect(1, ty(0)),
            Op::GetElementPtr(element) => return expect(0, element),
            Op::AtomicRmw(..) | Op::CmpXchg { .. } => expect(0, ty(1)),
            Op::Call(_) | Op::Invoke(_) => self.check_callee_pointee(function, inst),
            Op::Ret | Op::Select | Op::InsertValue(_) | Op::InsertElement | Op::ShuffleVector => {}
            _ => return,
        }
        let operand = |&value: &Value| Operand { ty: function.ty(value), constant: value.constant() };
        let operands: Vec<Operand> = function.operands(inst).iter().map(operand).collect();
        let result = if op == Op::Ret { function.result_type() } else { function.ty(inst) };
        if let Err(fault) = self.check_operation(op, function.flags(inst), result, &operands)
            && fault.code == Code::TypeMismatch
        {
            self.report_fault(function, inst, fault);
        }
    }

    fn check_callee_pointee(&mut self, function: &Function, call: Inst) {
        let Some(info) = function.call_info(call) else { return };
        for (index, (&list, &argument)) in (1..).zip(info.arg_attributes.iter().zip(function.call_args(call))) {
            self.check_attribute_pointees(list, function.ty(argument), function.operand_span(call, index));
        }
        let declared = match function.callee(call) {
            Some(name) => self.module.global(name).map(|callee| callee.value_type),
            None => self.context.pointee(function.ty(function.operand(call, 0))),
        };
        let Some(declared) = declared.filter(|&declared| !may_be_equal(declared, info.function_type)) else { return };
        let show = |ty| self.context.show_type(ty);
        let params =
            self.context.function_parts(declared).1.iter().zip(self.context.function_parts(info.function_type).1);
        let (index, message) = match (1..).zip(params).find(|(_, (param, given))| param != given) {
            Some((index, (&param, &given))) if index <= function.call_args(call).len() => {
                (index, format!("this has type `{}`, but the callee takes `{}`", show(given), show(param)))
            }
            _ => (
                0,
                format!("the callee has type `{}`, but is called as `{}`", show(declared), show(info.function_type)),
            ),
        };
        self.report(Diagnostic::error(Code::TypeMismatch, function.operand_span(call, index), message));
    }
}
