//! A call that disagrees with what it calls. LLVM takes the call's word for the types, and the result is undefined.

use super::Linter;
use crate::ir::{CallInfo, Function, Global, Inst, Type};
use crate::meaning::Intrinsic;
use crate::{Code, Diagnostic, TextEdit};

impl Linter<'_> {
    pub(super) fn check_call(&mut self, function: &Function, inst: Inst) {
        let (Some(name), Some(info)) = (function.callee(inst), function.call_info(inst)) else { return };
        let (span, callee) = (function.operand_span(inst, 0), self.module.global(name).map(|callee| callee.value));
        if let Some(Intrinsic::Transfer { .. }) = self.context.intrinsic(name) {
            return self.check_transfer(function, inst);
        }
        if self.context.is_reserved(name) {
            if let Some(near) = self.context.misspelt_intrinsic(name) {
                let warning = Diagnostic::warning(
                    Code::UnknownIntrinsic,
                    span,
                    format!("there is no such intrinsic, so this will not link; `{near}` is near"),
                );
                let fix = callee.is_none().then(|| TextEdit::replace(span, format!("@{near}")));
                self.warnings.push(
                    fix.into_iter()
                        .fold(warning, |warning, fix| warning.with_fix(format!("Change to `@{near}`"), [fix])),
                );
            }
            return;
        }
        let Some(callee) = callee.filter(|callee| callee.signature().is_some() && callee.value_type != Type::UNKNOWN)
        else {
            return;
        };
        let disagreements = self.disagreements(function, inst, info, callee);
        for (operand, how) in &disagreements {
            let message = format!("`{}` {how}", self.context.show_name('@', name));
            self.warn(Code::CallMismatch, function.operand_span(inst, *operand), message);
        }
        let Some(named) = self.module.library_function_named(callee).filter(|_| disagreements.is_empty()) else {
            return;
        };
        if !self.module.is_switched_off(function, inst, callee) {
            self.check_strings(function, inst, named);
            if self.library_function(callee).is_some() {
                self.check_buffers(function, inst, named);
            }
        }
    }

    /// Each with the operand that it is about.
    fn disagreements(&self, function: &Function, inst: Inst, info: &CallInfo, callee: &Global) -> Vec<(usize, String)> {
        let convention = callee.signature().map_or(info.convention, |signature| signature.convention);
        if convention != info.convention {
            return vec![(0, format!("has the convention `{convention}`, but this call has `{}`", info.convention))];
        }
        let (result, params, variadic) = self.context.function_parts(callee.value_type);
        // This is how C's `int f();` is declared, which promises nothing.
        if callee.value_type == info.function_type || variadic && params.is_empty() && callee.is_declaration() {
            return Vec::new();
        }
        let (show, arguments) = (|ty| self.context.show_type(ty), function.call_args(inst));
        // With one missing or extra, the types of those after it say nothing.
        if arguments.len() < params.len() || arguments.len() > params.len() && !variadic {
            let place = if arguments.len() > params.len() { params.len() + 1 } else { 0 };
            return vec![(
                place,
                format!("takes {} arguments, but this call passes {}", params.len(), arguments.len()),
            )];
        }
        let mut all = Vec::new();
        if result != function.ty(inst) {
            all.push((0, format!("returns `{}`, but this call expects `{}`", show(result), show(function.ty(inst)))));
        }
        for (position, (&param, given)) in (1..).zip(params.iter().zip(arguments.iter().map(|&it| function.ty(it)))) {
            if param != given {
                all.push((
                    position,
                    format!("takes `{}` as argument {position}, but this call passes `{}`", show(param), show(given)),
                ));
            }
        }
        if all.is_empty() && variadic && !self.context.function_parts(info.function_type).2 {
            all.push((0, format!("is variadic, so the call must give its whole type: `{}`", show(callee.value_type))));
        }
        all
    }
}
