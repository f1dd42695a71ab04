//! Calls: their attributes, bundles, `musttail`, and inline assembly's constraints.

use smallvec::SmallVec;

use super::Checker;
use super::attributes::Site;
use crate::dialect::Versions;
use crate::ir::{AttributeKind, CallInfo, CastOp, ConstantKind, Flags, Function, Inst, Op, TailKind, Type, Value};
use crate::meaning::Intrinsic;
use crate::{Code, Diagnostic, TextEdit};

/// Functions of these conventions are started by hardware or a driver.
const UNCALLABLE: &[&str] = &[
    "amdgpu_kernel",
    "spir_kernel",
    "amdgpu_cs",
    "amdgpu_cs_chain",
    "amdgpu_cs_chain_preserve",
    "amdgpu_es",
    "amdgpu_gfx_whole_wave",
    "amdgpu_gs",
    "amdgpu_hs",
    "amdgpu_ls",
    "amdgpu_ps",
    "amdgpu_vs",
];

/// What decides where an argument is passed.
const PASSING: &[AttributeKind] = {
    use AttributeKind::*;
    &[StructRet, ByVal, InAlloca, InReg, AlignStack, SwiftSelf, SwiftAsync, SwiftError, Preallocated, ByRef]
};

type Verdict = Result<(), String>;

/// LLVM makes a record of every such call, whatever its form.
pub(super) fn is_debug_call(function: &Function, inst: Inst) -> bool {
    matches!(function.called_intrinsic(inst), Some(Intrinsic::Debug(_)))
}

impl Checker<'_> {
    pub(super) fn check_call_site(&mut self, function: &Function, inst: Inst, info: &CallInfo) {
        if is_debug_call(function, inst) {
            return;
        }
        self.check_old_callee_type(function, inst);
        let types: SmallVec<[Type; 8]> =
            function.call_args(inst).iter().map(|&argument| function.ty(argument)).collect();
        let (span, fixed) = (function.span(inst), self.context.function_parts(info.function_type).1.len());
        let intrinsic = function.callee(inst).filter(|&name| self.context.is_reserved(name));
        // LLVM puts other code in place of such a call, with no attributes.
        if intrinsic.is_some_and(|name| self.context.is_target_intrinsic(name) && function.called_entry(inst).is_none())
        {
            return;
        }
        self.check_attributes(&Site {
            span,
            forwards_arguments: function.calls(inst, Intrinsic::Statepoint),
            function: info.attributes,
            result: (info.result_attributes, function.ty(inst)),
            params: &info.arg_attributes,
            types: &types,
            fixed,
        });
        let (code, verdict) = match (function.constant(function.operand(inst, 0)).map(|callee| &callee.kind), intrinsic)
        {
            (Some(ConstantKind::Asm(asm)), _) => (Code::InlineAssembly, self.inline_asm(function, inst, info, asm)),
            (_, Some(name)) => (Code::InvalidIntrinsic, self.intrinsic_call(function, inst, info, name)),
            _ => (Code::InvalidCall, self.ordinary_call(function, inst, info, &types)),
        };
        let (code, verdict) = if verdict.is_ok() {
            (Code::InvalidCall, self.any_call(function, inst, info, &types))
        } else {
            (code, verdict)
        };
        if let Err(message) = verdict {
            self.report(Diagnostic::error(code, function.operand_span(inst, 0), message));
        }
    }

    /// `call i32 (i8*, ...)* @printf`. LLVM accepts it, as a call that gives a pointer to such a function.
    fn check_old_callee_type(&mut self, function: &Function, inst: Inst) {
        let starred = &self.item.starred_callees;
        let Ok(found) = starred.binary_search_by_key(&function.operand_span(inst, 0), |&(callee, _)| callee) else {
            return;
        };
        let callee = function.callee(inst).and_then(|name| self.module.global(name));
        let result = callee.map_or(Type::UNKNOWN, |callee| self.context.function_parts(callee.value_type).0);
        if !result.is_ptr() && result != Type::UNKNOWN {
            let star = starred[found].1;
            let message = "this is syntax from before LLVM 14: a call now gives its callee's type with no `*`, which makes it give a pointer";
            self.report(
                Diagnostic::warning(Code::OldSyntax, star, message)
                    .with_fix("Remove the `*`", [TextEdit::delete(star)]),
            );
        }
    }

    fn ordinary_call(&self, function: &Function, inst: Inst, info: &CallInfo, types: &[Type]) -> Verdict {
        let is_special = |ty: &Type| matches!(*ty, Type::TOKEN | Type::METADATA);
        let (result, params, _) = self.context.function_parts(info.function_type);
        if let Some(ty) = params
            .iter()
            .copied()
            .find(is_special)
            .or(Some(result).filter(|&ty| matches!(ty, Type::TOKEN | Type::X86_AMX)))
        {
            return Err(format!("only an intrinsic can take or return `{}`", self.context.show_type(ty)));
        }
        if matches!(function.op(inst), Op::CallBr(_)) {
            return Err("`callbr` is for inline assembly".to_owned());
        }
        let is_over_aligned = |&&ty: &&Type| {
            !ty.is_int()
                && !ty.is_ptr()
                && self.module.types().align(ty).is_some_and(|align| align.bytes() > 1 << 32)
                && self.has_rule(Versions::since(15))
        };
        if let Some(ty) = types.iter().chain([&result]).find(is_over_aligned) {
            return Err(format!("`{}` needs more alignment than a call can give", self.context.show_type(*ty)));
        }
        let has = |kind| info.arg_attributes.iter().any(|&list| self.context.find_attribute(list, kind).is_some());
        if has(AttributeKind::ElementType) || has(AttributeKind::ImmArg) {
            return Err("`immarg` and `elementtype` are for intrinsics and inline assembly".to_owned());
        }
        Ok(())
    }

    fn any_call(&mut self, function: &Function, inst: Inst, info: &CallInfo, types: &[Type]) -> Verdict {
        let params = self.context.function_parts(info.function_type).1;
        if types.contains(&Type::LABEL) && !params.contains(&Type::METADATA) && self.has_rule(Versions::since(22)) {
            return Err("an argument cannot be a label".to_owned());
        }
        if info.convention.0 >= 64
            && UNCALLABLE.contains(&&*info.convention.to_string())
            && self.has_rule(Versions::since(22))
        {
            return Err(format!("a function that is `{}` cannot be called", info.convention));
        }
        self.bundle_rules(function, inst, info)?;
        if self.context.find_attribute(info.attributes, AttributeKind::Align).is_some() {
            return Err("a call has no `align`; its arguments and its result may".to_owned());
        }
        if self.module.has_attribute(info.attributes, AttributeKind::Preallocated)
            && !function.calls(inst, Intrinsic::PreallocatedArgument)
        {
            return Err("only a call of `llvm.call.preallocated.arg` can be `preallocated`".to_owned());
        }
        if self.module.has_attribute(info.attributes, AttributeKind::Speculatable)
            && function.called_intrinsic(inst).is_none()
        {
            let callee = function.callee(inst).and_then(|name| self.consult_global(name));
            if !callee.is_some_and(|callee| self.module.has_attribute(callee.attributes, AttributeKind::Speculatable)) {
                return Err("a call can be `speculatable` only if its callee is".to_owned());
            }
        }
        for (index, (&argument, &list)) in function.call_args(inst).iter().zip(&info.arg_attributes).enumerate() {
            let slot_flags = argument
                .inst()
                .filter(|&slot| matches!(function.op(slot), Op::Alloca { .. }))
                .map(|slot| function.flags(slot));
            for (kind, flag) in
                [(AttributeKind::InAlloca, Flags::INALLOCA), (AttributeKind::SwiftError, Flags::SWIFTERROR)]
            {
                if slot_flags.is_some_and(|flags| !flags.contains(flag))
                    && self.module.argument_attribute(function, inst, index, kind).is_some()
                {
                    return Err(format!("an argument that is `{kind}` needs an `alloca {kind}`"));
                }
            }
            let is_swift_error = |list| self.context.find_attribute(list, AttributeKind::SwiftError).is_some();
            let may_be_swift_error = match argument {
                Value::Param(index) => {
                    function.signature().param_attributes.get(index as usize).copied().is_none_or(is_swift_error)
                }
                _ => !matches!(argument, Value::Const(_)) || super::made_by(function, argument, |_| false),
            };
            if !may_be_swift_error && is_swift_error(list) {
                return Err("an argument that is `swifterror` needs an `alloca` or a parameter that is too".to_owned());
            }
        }
        if info.tail == Some(TailKind::MustTail) && function.graph_is_known {
            self.must_tail(function, inst, info)
        } else {
            Ok(())
        }
    }

    fn must_tail(&self, function: &Function, call: Inst, info: &CallInfo) -> Verdict {
        let mut rest = function
            .insts_after(call)
            .filter(|&inst| !function.op(inst).is_debug() && !is_debug_call(function, inst))
            .peekable();
        let casts_it =
            |&cast: &Inst| function.definition(cast.into()) == Some((Op::Cast(CastOp::Bitcast), &[call.into()]));
        let result = rest.next_if(|cast| casts_it(cast) && !self.has_rule(Versions::since(23))).unwrap_or(call);
        let returns_it = |ret: Inst| match (function.op(ret), function.operands(ret)) {
            (Op::Ret, &[value]) => {
                value == Value::Inst(result) || function.constant(value).is_some_and(|value| value.is_undef_or_poison())
            }
            (op, _) => matches!(op, Op::Ret | Op::Invalid { .. }),
        };
        if !rest.next().is_some_and(returns_it) {
            return Err("a `musttail` call must be followed by a `ret` of its result".to_owned());
        }
        let (signature, own, called) = (
            function.signature(),
            self.context.function_parts(function.header().value_type),
            self.context.function_parts(info.function_type),
        );
        if function
            .constant(function.operand(call, 0))
            .is_some_and(|callee| matches!(callee.kind, ConstantKind::Asm(_)))
        {
            return Err("inline assembly cannot be `musttail`".to_owned());
        }
        let passing = |lists: &[crate::ir::Attributes], kind| {
            lists.iter().map(|&list| self.context.find_attribute(list, kind)).collect::<Vec<_>>()
        };
        let differs = if signature.convention != info.convention {
            "calling convention"
        } else if own.2 != called.2 || own.0 != called.0 {
            "result type and `...`"
        } else if matches!(&*info.convention.to_string(), "tailcc" | "swifttailcc") {
            if own.2 {
                return Err(format!("a `musttail` call that is `{}` cannot be variadic", info.convention));
            }
            use AttributeKind::{ByRef, InAlloca, InReg, Preallocated, SwiftError};
            let is_used = |&kind: &AttributeKind| {
                [&signature.param_attributes[..], &info.arg_attributes]
                    .iter()
                    .any(|lists| passing(lists, kind).iter().any(Option::is_some))
            };
            return [InAlloca, InReg, SwiftError, Preallocated, ByRef]
                .into_iter()
                .find(is_used)
                .map_or(Ok(()), |kind| {
                    Err(format!("a `musttail` call that is `{}` allows no `{kind}`", info.convention))
                });
        } else if function.called_intrinsic(call).is_some() {
            return Ok(());
        } else if own.1 != called.1 {
            "parameter types"
        } else if signature.param_attributes.iter().zip(&info.arg_attributes).any(|(&own, &called)| {
            let copy_align = |list| {
                self.context
                    .find_attribute(list, AttributeKind::ByVal)
                    .map(|_| self.context.find_attribute(list, AttributeKind::Align))
            };
            copy_align(own) != copy_align(called)
        }) || PASSING.iter().any(|&kind| {
            passing(&signature.param_attributes, kind)
                .iter()
                .zip(passing(&info.arg_attributes, kind))
                .any(|(own, called)| *own != called)
        }) {
            "way of passing each parameter"
        } else {
            return Ok(());
        };
        Err(format!("a `musttail` call must have the same {differs} as the function that it is in"))
    }
}
