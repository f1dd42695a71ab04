//! A call that disagrees with what it calls. LLVM takes the call's word for the types, and the result is undefined.

use super::Linter;
use crate::ir::{CallInfo, Function, Global, Inst, Type};
use crate::{Code, Diagnostic, TextEdit};

impl Linter<'_> {
    pub(super) fn check_call(&mut self, function: &Function, inst: Inst) {
        let (Some(name), Some(info)) = (function.callee(inst), function.call_info(inst)) else { return };
        let (span, callee) = (function.operand_span(inst, 0), self.module.global(name).map(|callee| callee.value));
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
        match self.disagreement(function, inst, info, callee) {
            Some(how) => self.warn(Code::CallMismatch, span, format!("`{}` {how}", self.context.show_name('@', name))),
            None if let Some(known) = self.module.library_function_named(callee) => {
                self.check_library_call(function, inst, known);
            }
            None => {}
        }
    }

    fn disagreement(&self, function: &Function, inst: Inst, info: &CallInfo, callee: &Global) -> Option<String> {
        let convention = callee.signature()?.convention;
        if convention != info.convention {
            return Some(format!("has the convention `{convention}`, but this call has `{}`", info.convention));
        }
        let (result, params, variadic) = self.context.function_parts(callee.value_type);
        // This is how C's `int f();` is declared, which promises nothing.
        if callee.value_type == info.function_type || variadic && params.is_empty() && callee.is_declaration() {
            return None;
        }
        let (show, arguments) = (|ty| self.context.show_type(ty), function.call_args(inst));
        let wrong =
            (1..).zip(params.iter().zip(arguments)).find(|(_, (param, argument))| **param != function.ty(**argument));
        if let Some((position, (&param, &argument))) = wrong {
            Some(format!(
                "takes `{}` as argument {position}, but this call passes `{}`",
                show(param),
                show(function.ty(argument))
            ))
        } else if arguments.len() < params.len() || arguments.len() > params.len() && !variadic {
            Some(format!("takes {} arguments, but this call passes {}", params.len(), arguments.len()))
        } else if result != function.ty(inst) {
            Some(format!("returns `{}`, but this call expects `{}`", show(result), show(function.ty(inst))))
        } else {
            let is_called_plainly = variadic && !self.context.function_parts(info.function_type).2;
            is_called_plainly
                .then(|| format!("is variadic, so the call must give its whole type: `{}`", show(callee.value_type)))
        }
    }
}
