//! Operand bundles whose tags LLVM knows.

use super::{Checker, made_by, require};
use crate::dialect::Versions;
use crate::ir::{AttributeKind, CallInfo, Function, Inst, Op, Type, Value};
use crate::meaning::Intrinsic::{self, ConvergenceAnchor, ConvergenceEntry, ConvergenceLoop};

/// A call may have only one bundle with each of these tags.
const SINGLE: &str = "deopt gc-transition funclet cfguardtarget ptrauth kcfi preallocated gc-live \
    clang.arc.attachedcall convergencectrl";

/// Each bundle's tag and operands.
pub(super) fn bundles(function: &Function, call: Inst) -> impl Iterator<Item = (&[u8], &[Value])> {
    let mut rest = &function.operands(call)[1 + function.call_args(call).len()..];
    function
        .call_info(call)
        .into_iter()
        .flat_map(|info| &info.bundles)
        .map_while(move |bundle| Some((&function.context()[bundle.tag], rest.split_off(..bundle.len as usize)?)))
}

impl Checker<'_> {
    pub(super) fn bundle_rules(&mut self, function: &Function, call: Inst, info: &CallInfo) -> Result<(), String> {
        let mut seen: Vec<&[u8]> = Vec::new();
        for (tag, operands) in bundles(function, call) {
            let since = match tag {
                b"ptrauth" => 15,
                b"kcfi" => 16,
                b"convergencectrl" => 17,
                _ => 14,
            };
            if !SINGLE.split(' ').any(|single| single.as_bytes() == tag) || !self.has_rule(Versions::since(since)) {
                continue;
            }
            require(!seen.contains(&tag), format_args!("a call can have only one \"{}\" bundle", tag.escape_ascii()))?;
            seen.push(tag);
            // A rule may read the callee's attribute groups.
            function.callee(call).and_then(|callee| self.consult_global(callee));
            if operands.iter().all(|&operand| function.ty(operand) != Type::UNKNOWN) {
                self.bundle(function, call, tag, operands)
                    .map_err(|rule| format!("a \"{}\" bundle {rule}", tag.escape_ascii()))?;
            }
        }
        let is_preallocated =
            |index| self.module.argument_attribute(function, call, index, AttributeKind::Preallocated).is_some();
        let has_bundle = seen.contains(&&b"preallocated"[..]);
        let is_written = |&list| self.context.find_attribute(list, AttributeKind::Preallocated).is_some();
        // The callee is looked up only if need be, since this runs for every call.
        let needs_bundle = (info.arg_attributes.iter().any(is_written)
            || has_bundle && (0..info.arg_attributes.len()).any(is_preallocated))
            && info.tail != Some(crate::ir::TailKind::MustTail);
        require(
            needs_bundle == has_bundle,
            "a call has a \"preallocated\" bundle exactly when it has such an argument and is not `musttail`",
        )
    }

    fn bundle(&self, function: &Function, call: Inst, tag: &[u8], operands: &[Value]) -> Result<(), String> {
        let is_key = |&value: &Value| function.ty(value) == Type::I32 && value.constant().is_some();
        let is_from = |&token: &Value, makers: &[Intrinsic]| {
            token.inst().and_then(|source| function.called_intrinsic(source)).is_some_and(|it| makers.contains(&it))
                || made_by(function, token, |_| false)
        };
        match tag {
            b"funclet" => require(
                matches!(operands, &[pad] if made_by(function, pad, |op| matches!(op, Op::CatchPad | Op::CleanupPad))),
                "holds one `catchpad` or `cleanuppad`",
            ),
            b"cfguardtarget" => require(operands.len() == 1, "holds one value"),
            b"kcfi" => require(matches!(operands, [id] if is_key(id)), "holds one constant `i32`"),
            b"ptrauth" => {
                let callee = function.callee(call).and_then(|name| self.module.global(name));
                require(
                    callee.is_none_or(|callee| {
                        Some(callee.value_type) != function.call_info(call).map(|info| info.function_type)
                    }),
                    "belongs on an indirect call",
                )?;
                require(
                    matches!(operands, [key, extra] if is_key(key) && function.ty(*extra) == Type::I64),
                    "holds a constant `i32` and an `i64`",
                )
            }
            b"preallocated" => require(
                matches!(operands, [token] if is_from(token, &[Intrinsic::PreallocatedSetup])),
                "holds the token of `llvm.call.preallocated.setup`",
            ),
            b"convergencectrl" => require(
                matches!(operands, [token] if is_from(token, &[ConvergenceEntry, ConvergenceAnchor, ConvergenceLoop])),
                "holds the token of one `llvm.experimental.convergence` intrinsic",
            ),
            b"clang.arc.attachedcall" => {
                let result = function.ty(call);
                let never_returns = self.module.call_has_attribute(function, call, AttributeKind::NoReturn);
                require(
                    result.is_ptr() || result == Type::VOID && never_returns,
                    "belongs on a call that gives a pointer",
                )?;
                let name = |&operand: &Value| Some(self.context.name_text(function.constant(operand)?.named_global()?));
                require(
                    matches!(operands, [only] if name(only).is_some_and(|name| name.ends_with(b"AutoreleasedReturnValue")))
                        || !self.has_rule(Versions::since(22)),
                    "holds a function such as `@llvm.objc.retainAutoreleasedReturnValue`",
                )
            }
            _ => Ok(()),
        }
    }
}
