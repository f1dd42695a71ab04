//! Values that only some instructions may use: `swifterror` slots, a naked function's parameters, and intrinsics.

use super::Checker;
use crate::dialect::Versions;
use crate::ir::{AttributeKind, ConstantKind, Flags, Function, Inst, Op, Value};
use crate::item::Key;
use crate::meaning::Intrinsic;
use crate::{Code, Diagnostic};

impl Checker<'_> {
    pub(super) fn check_special_values(&mut self, function: &Function) {
        let lists = &function.signature().param_attributes;
        let has_swift_error = |list| self.context.find_attribute(list, AttributeKind::SwiftError).is_some();
        let is_naked = self.module.has_attribute(function.header().attributes, AttributeKind::Naked)
            && self.has_rule(Versions::since(22));
        let names_intrinsic = |key| matches!(key, Key::Global(name) if self.context.is_reserved(name));
        let may_take_intrinsic =
            self.item.mentions.iter().any(|mention| !mention.is_called && names_intrinsic(mention.key));
        let has_error_slot = || {
            lists.iter().copied().any(has_swift_error)
                || function.parsed_insts().any(|inst| function.flags(inst).contains(Flags::SWIFTERROR))
        };
        if !is_naked && !may_take_intrinsic && !has_error_slot() {
            return;
        }
        let is_error_slot = |value| match value {
            Value::Param(index) => lists.get(index as usize).copied().is_some_and(has_swift_error),
            Value::Inst(inst) => {
                function.flags(inst).contains(Flags::SWIFTERROR) && matches!(function.op(inst), Op::Alloca { .. })
            }
            _ => false,
        };
        let misuse = |inst: Inst, index: usize, value: Value| {
            let op = function.op(inst);
            let argument = || function.call_info(inst)?.arg_attributes.get(index.checked_sub(1)?).copied();
            match value {
                _ if op.is_debug() => None,
                Value::Param(_) if is_naked => Some("a `naked` function cannot use its parameters"),
                Value::Const(constant) if may_take_intrinsic => {
                    let ConstantKind::Global(name) = self.context[constant].kind else { return None };
                    // A bundle may name one.
                    let is_called = op.call().is_some() && argument().is_none();
                    (!is_called
                        && names_intrinsic(Key::Global(name))
                        && self.module.global(name)?.signature().is_some())
                    .then_some("an intrinsic has no address, and can only be called")
                }
                _ if is_error_slot(value) => {
                    let is_allowed = matches!((op, index), (Op::Load(_), _) | (Op::Store(_), 1))
                        || op.call().is_some()
                            && (argument().is_none()
                                || self
                                    .module
                                    .argument_attribute(function, inst, index - 1, AttributeKind::SwiftError)
                                    .is_some());
                    (!is_allowed)
                        .then_some("a `swifterror` value can only be loaded from, stored to, or passed as `swifterror`")
                }
                _ => None,
            }
        };
        let errors: Vec<Diagnostic> = function
            .parsed_insts()
            .filter_map(|inst| {
                let mut operands = function.operands(inst).iter().enumerate();
                let (index, message) =
                    operands.find_map(|(index, &value)| Some((index, misuse(inst, index, value)?)))?;
                // LLVM rewrites these calls as it reads them.
                let is_rewritten = function
                    .called_intrinsic(inst)
                    .is_some_and(|it| matches!(it, Intrinsic::Debug(_)) || it.is_lifetime_marker());
                (!is_rewritten)
                    .then(|| Diagnostic::error(Code::InvalidOperand, function.operand_span(inst, index), message))
            })
            .collect();
        self.findings.diagnostics.extend(errors);
    }
}
