//! Where a call of an intrinsic may stand, and what its arguments must be.

use super::Use;
use crate::ir::{AttributeKind, ConstantKind, FloatPredicate, Global, IntPredicate, Op, Payload, Type, Value};
use crate::verify::bundles::bundles;
use crate::verify::{Checker, made_by, require};

const ROUNDING_MODES: &str = "dynamic tonearest tonearestaway downward upward towardzero";
const EXCEPTION_BEHAVIOURS: &str = "ignore maytrap strict";
const INVOKABLE: &str = "donothing seh. coro.resume coro.destroy coro.await. experimental.patchpoint \
    experimental.gc.statepoint wasm.throw wasm.rethrow";

impl<'m> Checker<'m> {
    pub(super) fn argument_rules(&mut self, call: Use<'_>) -> Result<(), String> {
        let Use { function, inst, arguments, .. } = call;
        let is_constant_tile =
            |&argument: &Value| function.ty(argument) == Type::X86_AMX && argument.constant().is_some();
        require(!arguments.iter().any(is_constant_tile), "cannot take a constant `x86_amx`")?;
        require(
            !matches!(function.op(inst), Op::Invoke(_))
                || INVOKABLE.split(' ').any(|start| call.name.starts_with(start))
                || super::look_up(call.name).is_none(),
            "cannot be invoked",
        )?;
        let words: Vec<&str> = call.name.splitn(4, '.').collect();
        match words[..] {
            ["va_start"] if self.has_recent_rules() => require(
                self.context.function_parts(function.header().value_type).2,
                "can be called only in a variadic function",
            ),
            ["lifetime", _] if self.has_recent_rules() && arguments.len() == 1 => {
                require(made_by(call.function, arguments[0], is_slot), "takes an `alloca` itself")
            }
            ["assume"] => self.assumptions(call),
            ["aarch64", "ldxr" | "ldaxr", ..]
            | ["arm", "ldrex" | "ldaex", ..]
            | ["preserve", "array" | "struct", ..] => self.require_element_type(call, 0),
            ["aarch64", "stxr" | "stlxr", ..] | ["arm", "strex" | "stlex", ..] => self.require_element_type(call, 1),
            [_, "element", "unordered", "atomic"] => {
                let is_aligned = |index: usize| {
                    let align = self.context.find_attribute(call.info.arg_attributes[index], AttributeKind::Align);
                    matches!(align, Some(Payload::Int(bytes)) if Some(bytes.into()) >= call.number(3))
                };
                require(
                    (0..2).filter(|&index| call.ty(index).is_ptr()).all(is_aligned),
                    "needs each pointer aligned to an element",
                )
            }
            ["stackprotector"] => {
                require(made_by(call.function, without_casts(call, 1), is_slot), "takes an `alloca` second")
            }
            ["init", "trampoline"] => {
                require(self.names(call, 1, |global| global.signature().is_some()), "takes a function second")
            }
            ["threadlocal", "address"] => require(
                !self.has_recent_rules() || self.names(call, 0, |global| global.thread_local.is_some()),
                "takes a `thread_local` global",
            ),
            ["localescape"] => {
                require(function.block_of(inst) == function.entry(), "belongs in the entry block")?;
                let is_repeated = function.insts_after(inst).any(|next| function.is_intrinsic(next, "localescape"));
                require(!is_repeated, "can be called only once in a function")?;
                let is_slot_or_null = |index| {
                    let argument = without_casts(call, index);
                    argument.constant().is_some() || made_by(call.function, argument, is_slot)
                };
                require((0..arguments.len()).all(is_slot_or_null), "takes only `alloca`s")
            }
            ["localrecover"] => require(
                self.names(call, 0, |global| global.signature().is_some_and(|signature| signature.defined)),
                "takes a function that this module defines",
            ),
            ["eh", "exceptioncode" | "exceptionpointer"] => {
                require(made_by(call.function, arguments[0], |op| op == Op::CatchPad), "takes a `catchpad`")
            }
            ["experimental", "guard" | "deoptimize"] => self.deoptimization(call),
            ["experimental", "convergence", kind] => {
                let has_token = bundles(function, inst).any(|(tag, _)| tag == b"convergencectrl");
                require(has_token == (kind == "loop"), "has a \"convergencectrl\" bundle exactly when it is `loop`")?;
                require(kind != "entry" || function.block_of(inst) == function.entry(), "belongs in the entry block")?;
                let is_convergent = self.module.has_attribute(function.header().attributes, AttributeKind::Convergent);
                require(kind != "entry" || is_convergent, "needs its function to be `convergent`")
            }
            ["experimental", "noalias", "scope", "decl"] => {
                let list =
                    arguments[0].metadata().filter(|&list| self.is_node(list)).ok_or("takes a list of one scope")?;
                require(self.consult_node(list).is_none_or(|list| list.fields.len() == 1), "takes a list of one scope")
            }
            ["coro", "id"] => require(
                call.function.constant(without_casts(call, 3)).is_some(),
                "takes `null` or a constant global last",
            ),
            ["callbr", "landingpad"] => require(
                made_by(function, arguments[0], |op| matches!(op, Op::CallBr(_))),
                "takes the result of a `callbr`",
            ),
            ["call", "preallocated", kind @ ("arg" | "teardown")] => self.preallocation(call, kind),
            ["experimental", "constrained", _] | ["fptrunc", "round"] | ["vp", "fcmp" | "icmp"] => self.settings(call),
            ["reloc", "none"] => {
                require(self.text_argument(arguments[0]).is_some(), "takes a symbol's name as a string")
            }
            _ => Ok(()),
        }
    }

    fn text_argument(&self, argument: Value) -> Option<&'m str> {
        str::from_utf8(self.context.metadata_text(argument.metadata()?)?).ok()
    }

    /// Whether an argument is a global of the wanted kind, or a name whose own error is reported elsewhere.
    fn names(&mut self, call: Use<'_>, index: usize, is_wanted: fn(&Global) -> bool) -> bool {
        match call.function.constant(without_casts(call, index)).map(|constant| &constant.kind) {
            Some(&ConstantKind::Global(name)) => self.consult_global(name).is_none_or(is_wanted),
            kind => matches!(kind, Some(ConstantKind::Expr(_) | ConstantKind::Poison)),
        }
    }

    /// In LLVM 14 a typed pointer says the same by itself.
    pub(super) fn require_element_type(&self, call: Use<'_>, index: usize) -> Result<(), String> {
        require(
            index >= call.arguments.len()
                || self
                    .module
                    .argument_attribute(call.function, call.inst, index, AttributeKind::ElementType)
                    .is_some()
                || self.item.text[call.function.span(call.inst).range()].contains(&b'*'),
            format_args!("needs `elementtype` on argument {}", index + 1),
        )
    }

    /// The strings at the end of a call: a predicate or a rounding mode, then what happens on an exception.
    fn settings(&self, call: Use<'_>) -> Result<(), String> {
        let settings: Vec<usize> =
            (0..call.arguments.len()).filter(|&index| call.ty(index) == Type::METADATA).collect();
        for &index in &settings {
            let text = self.text_argument(call.arguments[index]).unwrap_or_default();
            let is_among = |prefix, known: &str| {
                text.strip_prefix(prefix).is_some_and(|word| known.split(' ').any(|known| known == word))
            };
            let (is_known, wanted) = if call.name.starts_with("experimental") && index + 1 == call.arguments.len() {
                (is_among("fpexcept.", EXCEPTION_BEHAVIOURS), "fpexcept.strict")
            } else if call.name.ends_with("icmp") {
                (IntPredicate::from_text(text.as_bytes()).is_some(), "slt")
            } else if call.name.contains("fcmp") {
                (FloatPredicate::from_text(text.as_bytes()).is_some() && !["true", "false"].contains(&text), "olt")
            } else {
                (
                    is_among("round.", ROUNDING_MODES) && (call.name, text) != ("fptrunc.round", "round.dynamic"),
                    "round.upward",
                )
            };
            require(is_known, format_args!("needs argument {} to be a setting such as !\"{wanted}\"", index + 1))?;
        }
        Ok(())
    }

    fn assumptions(&mut self, call: Use<'_>) -> Result<(), String> {
        let function = call.function;
        for (tag, operands) in bundles(function, call.inst).filter(|(tag, _)| *tag != b"ignore") {
            let types: Vec<Type> = operands.iter().map(|&operand| function.ty(operand)).collect();
            let (fits, wanted) = match (tag, AttributeKind::from_text(tag), &types[..]) {
                _ if types.contains(&Type::UNKNOWN) => continue,
                (b"separate_storage", _, types) => {
                    (types.len() == 2 && types.iter().all(|ty| ty.is_ptr()), "two pointers")
                }
                (_, None, _) => {
                    return Err(format!("has the bundle \"{}\", which is no attribute", tag.escape_ascii()));
                }
                (_, Some(AttributeKind::Align), types) => (
                    matches!(types, [pointer, rest @ ..] if pointer.is_ptr() && matches!(rest.len(), 1 | 2) && rest.iter().all(|ty| ty.is_int())),
                    "a pointer, an alignment and perhaps an offset",
                ),
                (_, Some(AttributeKind::Dereferenceable), types) => {
                    (matches!(types, [pointer, size] if pointer.is_ptr() && size.is_int()), "a pointer and a size")
                }
                (_, Some(AttributeKind::DereferenceableOrNull), _) => {
                    (matches!(operands, [_, size] if size.constant().is_some()), "a pointer and a constant size")
                }
                (_, Some(AttributeKind::NonNull | AttributeKind::NoUndef), types) => (types.len() == 1, "one value"),
                (_, Some(_), types) => (types.len() <= 2, "two values at most"),
            };
            require(fits, format_args!("needs its bundle \"{}\" to hold {wanted}", tag.escape_ascii()))?;
        }
        let is_true = call.number(0) == Some(1) || call.info.bundles.is_empty();
        require(is_true || !self.is_for_default_version(), "with a bundle has the condition `true`")
    }

    fn deoptimization(&self, call: Use<'_>) -> Result<(), String> {
        let Use { function, inst, .. } = call;
        require(bundles(function, inst).any(|(tag, _)| tag == b"deopt"), "needs a \"deopt\" bundle")?;
        let next = function.insts_after(inst).find(|&next| !function.op(next).is_debug());
        let Some(next) = next.filter(|_| call.name.ends_with("deoptimize")) else { return Ok(()) };
        let returns_it =
            function.op(next) == Op::Ret && function.operands(next).iter().all(|&value| value == inst.into());
        require(
            function.ty(inst) == function.result_type()
                && (returns_it || matches!(function.op(next), Op::Invalid { .. })),
            "must be followed by a `ret` of its result",
        )
    }

    fn preallocation(&self, call: Use<'_>, kind: &str) -> Result<(), String> {
        let function = call.function;
        let setup = call.arguments[0].inst().filter(|&setup| function.is_intrinsic(setup, "call.preallocated.setup"));
        let Some(setup) = setup else {
            return require(
                made_by(call.function, call.arguments[0], |_| false),
                "takes the token of `llvm.call.preallocated.setup`",
            );
        };
        let count = function.call_args(setup).first().and_then(|&count| function.unsigned_constant(count));
        require(
            kind != "arg"
                || call.number(1).is_some_and(|index| count.is_none_or(|count| index < count))
                    && self.module.has_attribute(call.info.attributes, AttributeKind::Preallocated),
            "needs `preallocated`, and a literal index below its setup's count",
        )
    }
}

pub(super) fn is_slot(op: Op) -> bool {
    matches!(op, Op::Alloca { .. })
}

/// An argument, before any pointer casts and offsets of zero.
pub(super) fn without_casts(call: Use<'_>, index: usize) -> Value {
    const STEPS: usize = 100;
    let function = call.function;
    let before = |&value: &Value| match function.definition(value)? {
        (Op::Cast(_), &[source]) if function.ty(source).is_ptr() => Some(source),
        (Op::GetElementPtr(_), [base, indices @ ..]) => {
            indices.iter().all(|&index| function.unsigned_constant(index) == Some(0)).then_some(*base)
        }
        _ => None,
    };
    std::iter::successors(Some(call.arguments[index]), before).take(STEPS).last().unwrap_or(call.arguments[index])
}
