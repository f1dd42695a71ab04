//! Calls: their attributes, bundles, `musttail`, and inline assembly's constraints.

use smallvec::SmallVec;

use super::Checker;
use super::attributes::Site;
use crate::ir::{
    AttributeKind, CallInfo, CastOp, ConstantKind, Flags, Function, InlineAsm, Inst, Op, TailKind, Type, Value,
};
use crate::meaning::Intrinsic;
use crate::{Code, Diagnostic, Span, TextEdit};

/// Functions of these conventions are started by hardware or a driver.
const UNCALLABLE: &[&str] = &[
    "amdgpu_kernel",
    "spir_kernel",
    "amdgpu_cs",
    "amdgpu_cs_chain",
    "amdgpu_cs_chain_preserve",
    "amdgpu_es",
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

/// A constraint has something after its prefix, and closes a register's name.
fn is_well_formed(constraint: &str) -> bool {
    let code = constraint.trim_start_matches(['=', '~', '!', '*', '&', '%']);
    constraint.is_empty()
        || !code.is_empty()
            && code.rfind('{') <= code.rfind('}')
            && (!constraint.starts_with('~') || code.starts_with('{'))
}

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
        let before = self.item.text[..function.operand_span(inst, 0).start as usize].trim_ascii_end();
        let callee = || {
            self.module.global(function.callee(inst)?).map(|callee| self.context.function_parts(callee.value_type).0)
        };
        if before.strip_suffix(b"*").is_some_and(|pointee| pointee.trim_ascii_end().ends_with(b")"))
            && callee().is_some_and(|result| !result.is_ptr() && result != Type::UNKNOWN)
        {
            let star = Span::from(before.len() - 1..before.len());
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
        if let Some(ty) = types.iter().find(|&&ty| {
            !ty.is_int() && !ty.is_ptr() && self.module.types().align(ty).is_some_and(|align| align.bytes() > 1 << 32)
        }) {
            return Err(format!("`{}` needs more alignment than an argument can have", self.context.show_type(*ty)));
        }
        let has = |kind| info.arg_attributes.iter().any(|&list| self.context.find_attribute(list, kind).is_some());
        if has(AttributeKind::ElementType) || has(AttributeKind::ImmArg) {
            return Err("`immarg` and `elementtype` are for intrinsics and inline assembly".to_owned());
        }
        Ok(())
    }

    fn any_call(&mut self, function: &Function, inst: Inst, info: &CallInfo, types: &[Type]) -> Verdict {
        if types.contains(&Type::LABEL) && self.has_recent_rules() {
            return Err("an argument cannot be a label".to_owned());
        }
        if info.convention.0 >= 64 && self.has_recent_rules() && UNCALLABLE.contains(&&*info.convention.to_string()) {
            return Err(format!("a function that is `{}` cannot be called", info.convention));
        }
        self.bundle_rules(function, inst, info)?;
        if self.context.find_attribute(info.attributes, AttributeKind::Align).is_some() && self.has_recent_rules() {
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
        for (&argument, &list) in function.call_args(inst).iter().zip(&info.arg_attributes) {
            let slot_flags = argument
                .inst()
                .filter(|&slot| matches!(function.op(slot), Op::Alloca { .. }))
                .map(|slot| function.flags(slot));
            for (kind, flag) in
                [(AttributeKind::InAlloca, Flags::INALLOCA), (AttributeKind::SwiftError, Flags::SWIFTERROR)]
            {
                if slot_flags.is_some_and(|flags| !flags.contains(flag))
                    && self.context.find_attribute(list, kind).is_some()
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
        let result = rest.next_if(|&cast| function.op(cast) == Op::Cast(CastOp::Bitcast)).unwrap_or(call);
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
        } else if PASSING.iter().any(|&kind| {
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

    /// Constraints come in order: outputs (`=`), inputs and labels (`!`), clobbers (`~`). An output with `*` is an argument.
    fn inline_asm(&self, function: &Function, inst: Inst, info: &CallInfo, asm: &InlineAsm) -> Verdict {
        let constraints = String::from_utf8_lossy(&self.context[asm.constraints]);
        if let Some(constraint) = constraints.split(',').find(|constraint| !is_well_formed(constraint)) {
            return Err(format!("\"{constraint}\" is no constraint"));
        }
        if self.context.function_parts(info.function_type).2 {
            return Err("inline assembly cannot be variadic".to_owned());
        }
        let (mut outputs, mut labels, mut stage, mut indirect) = (0, 0, 0, Vec::new());
        for constraint in constraints.split(',').filter(|_| !constraints.is_empty()) {
            let is_indirect = constraint.trim_start_matches('=').starts_with('*');
            let own_stage = match constraint.as_bytes() {
                [] => return Err("a constraint is empty".to_owned()),
                [b'~', ..] => 2,
                [b'=', ..] => 0,
                _ => 1,
            };
            if own_stage < std::mem::replace(&mut stage, own_stage) {
                return Err("constraints come in order: outputs, then inputs, then clobbers".to_owned());
            }
            match own_stage {
                0 if !is_indirect => outputs += 1,
                1 if constraint.starts_with('!') => labels += 1,
                0 | 1 => indirect.push(is_indirect),
                _ => {}
            }
        }
        let tied: Vec<usize> = constraints.split(',').filter_map(|constraint| constraint.parse().ok()).collect();
        let written_outputs = constraints.split(',').filter(|constraint| constraint.starts_with('=')).count();
        if tied.iter().enumerate().any(|(at, output)| *output >= written_outputs || tied[..at].contains(output)) {
            return Err(
                "a constraint that is a number names an output, and no other input may name the same".to_owned()
            );
        }
        let (result, arguments) = (function.ty(inst), function.call_args(inst));
        if outputs == 1 && self.module.types().fields(result).is_some() {
            return Err("one output is given as itself, not as a struct".to_owned());
        }
        let results =
            if result == Type::VOID { 0 } else { self.module.types().fields(result).map_or(1, <[Type]>::len) };
        if !self.module.types().is_unknown(result) && results != outputs || arguments.len() != indirect.len() {
            return Err(format!(
                "the constraints have {outputs} outputs and {} inputs, but the call has {results} and {}",
                indirect.len(),
                arguments.len()
            ));
        }
        // Before LLVM 15, a label was an input.
        let targets =
            function.operands(inst).iter().filter(|operand| operand.block().is_some()).count().saturating_sub(1);
        let is_old_form = labels == 0
            && arguments.iter().any(|&argument| {
                function
                    .constant(argument)
                    .is_some_and(|constant| matches!(constant.kind, ConstantKind::BlockAddress { .. }))
            });
        if function.graph_is_known
            && labels != if matches!(function.op(inst), Op::CallBr(_)) && !is_old_form { targets } else { 0 }
        {
            return Err("there must be one `!` constraint for each indirect target of a `callbr`".to_owned());
        }
        for ((is_indirect, &argument), &list) in indirect.into_iter().zip(arguments).zip(&info.arg_attributes) {
            if is_indirect != self.context.find_attribute(list, AttributeKind::ElementType).is_some()
                || is_indirect && !function.ty(argument).is_ptr()
            {
                return Err(
                    "an argument is a pointer with `elementtype` exactly when its constraint has `*`".to_owned()
                );
            }
        }
        Ok(())
    }
}
