//! Where a call of an intrinsic may stand, and what its arguments must be.

use super::call::{Use, is_slot};
use crate::dialect::Construct;
use crate::ir::{AttributeKind, ConstantKind, FloatPredicate, Global, IntPredicate, Op, Payload, Type, Value};
use crate::meaning::{Intrinsic, Plain};
use crate::verify::bundles::bundles;
use crate::verify::{Checker, made_by, require};

const ROUNDING_MODES: &str = "dynamic tonearest tonearestaway downward upward towardzero";
const EXCEPTION_BEHAVIOURS: &str = "ignore maytrap strict";

impl<'m> Checker<'m> {
    pub(super) fn argument_rules(&mut self, call: Use<'_>) -> Result<(), String> {
        use Intrinsic::*;
        let Use { function, inst, arguments, version, .. } = call;
        let is_made_by = |value, is_wanted| made_by(function, value, is_wanted);
        match call.kind() {
            VaStart if version >= 19 => require(
                self.context.function_parts(function.header().value_type).2,
                "can be called only in a variadic function",
            ),
            LifetimeStart | LifetimeEnd if version >= 22 && arguments.len() == 1 => {
                require(is_made_by(arguments[0], is_slot), "takes an `alloca` itself")
            }
            Assume => self.assumptions(call),
            TypedAccess => self.require_element_type(call, 0),
            TypedStore => self.require_element_type(call, 1),
            AtomicTransfer => {
                let is_aligned = |index: usize| {
                    let align = self.context.find_attribute(call.info.arg_attributes[index], AttributeKind::Align);
                    matches!(align, Some(Payload::Int(bytes)) if Some(bytes.into()) >= call.number(3))
                };
                let mut pointers = (0..2).filter(|&index| call.ty(index).is_ptr());
                require(pointers.all(is_aligned), "needs each pointer aligned to an element")
            }
            StackProtector => require(is_made_by(call.without_casts(1), is_slot), "takes an `alloca` second"),
            InitTrampoline => {
                require(self.names(call, 1, |global| global.signature().is_some()), "takes a function second")
            }
            ThreadLocalAddress if version >= 19 => {
                require(self.names(call, 0, |global| global.thread_local.is_some()), "takes a `thread_local` global")
            }
            LocalEscape => {
                require(function.block_of(inst) == function.entry(), "belongs in the entry block")?;
                let is_repeated = function.insts_after(inst).any(|next| function.calls(next, LocalEscape));
                require(!is_repeated, "can be called only once in a function")?;
                let mut slots = (0..arguments.len()).map(|index| call.without_casts(index));
                require(
                    slots.all(|slot| slot.constant().is_some() || is_made_by(slot, is_slot)),
                    "takes only `alloca`s",
                )
            }
            LocalRecover => require(
                self.names(call, 0, |global| global.signature().is_some_and(|signature| signature.defined)),
                "takes a function that this module defines",
            ),
            CaughtException => require(is_made_by(arguments[0], |op| op == Op::CatchPad), "takes a `catchpad`"),
            Guard | Deoptimize => self.deoptimization(call),
            ConvergenceEntry | ConvergenceAnchor | ConvergenceLoop => self.convergence(call),
            DeclareScope => {
                let list =
                    arguments[0].metadata().filter(|&list| self.is_node(list)).ok_or("takes a list of one scope")?;
                require(self.consult_node(list).is_none_or(|list| list.fields.len() == 1), "takes a list of one scope")
            }
            CoroutineId => {
                require(call.without_casts(3).constant().is_some(), "takes `null` or a constant global last")
            }
            CallBranchPad => {
                require(is_made_by(arguments[0], |op| matches!(op, Op::CallBr(_))), "takes the result of a `callbr`")
            }
            PreallocatedArgument | PreallocatedTeardown => self.preallocation(call),
            Constrained | Predicated | TruncateRounding => self.settings(call),
            RelocationOnly => require(self.text_argument(arguments[0]).is_some(), "takes a symbol's name as a string"),
            _ => Ok(()),
        }
    }

    fn convergence(&self, call: Use<'_>) -> Result<(), String> {
        let Use { function, inst, .. } = call;
        let has_token = bundles(function, inst).any(|(tag, _)| tag == b"convergencectrl");
        let is_loop = call.kind() == Intrinsic::ConvergenceLoop;
        require(has_token == is_loop, "has a \"convergencectrl\" bundle exactly when it is `loop`")?;
        if call.kind() != Intrinsic::ConvergenceEntry {
            return Ok(());
        }
        require(function.block_of(inst) == function.entry(), "belongs in the entry block")?;
        let is_convergent = self.module.has_attribute(function.header().attributes, AttributeKind::Convergent);
        require(is_convergent, "needs its function to be `convergent`")
    }

    fn text_argument(&self, argument: Value) -> Option<&'m str> {
        str::from_utf8(self.context.metadata_text(argument.metadata()?)?).ok()
    }

    /// Whether an argument is a global of the wanted kind, or a name whose own error is reported elsewhere.
    fn names(&mut self, call: Use<'_>, index: usize, is_wanted: fn(&Global) -> bool) -> bool {
        match call.function.constant(call.without_casts(index)).map(|constant| &constant.kind) {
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
                || self.item.constructs.iter().any(|(construct, _)| *construct == Construct::TYPED_POINTER),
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
            let (is_known, wanted) = if call.kind() == Intrinsic::Constrained && index + 1 == call.arguments.len() {
                (is_among("fpexcept.", EXCEPTION_BEHAVIOURS), "fpexcept.strict")
            } else if call.entry.plain() == Some(Plain::IntCompare) {
                (IntPredicate::from_text(text.as_bytes()).is_some(), "slt")
            } else if call.entry.plain() == Some(Plain::FloatCompare) {
                (FloatPredicate::from_text(text.as_bytes()).is_some() && !["true", "false"].contains(&text), "olt")
            } else {
                (
                    is_among("round.", ROUNDING_MODES)
                        && (call.kind(), text) != (Intrinsic::TruncateRounding, "round.dynamic"),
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
                (b"separate_storage", _, types) if call.version >= 16 => {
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
        require(is_true || call.version < 22, "with a bundle has the condition `true`")
    }

    fn deoptimization(&self, call: Use<'_>) -> Result<(), String> {
        let Use { function, inst, .. } = call;
        require(bundles(function, inst).any(|(tag, _)| tag == b"deopt"), "needs a \"deopt\" bundle")?;
        let next = function.insts_after(inst).find(|&next| !function.op(next).is_debug());
        let Some(next) = next.filter(|_| call.kind() == Intrinsic::Deoptimize) else { return Ok(()) };
        let returns_it =
            function.op(next) == Op::Ret && function.operands(next).iter().all(|&value| value == inst.into());
        require(
            function.ty(inst) == function.result_type()
                && (returns_it || matches!(function.op(next), Op::Invalid { .. })),
            "must be followed by a `ret` of its result",
        )
    }

    fn preallocation(&self, call: Use<'_>) -> Result<(), String> {
        let function = call.function;
        let setup = call.arguments[0].inst().filter(|&setup| function.calls(setup, Intrinsic::PreallocatedSetup));
        let Some(setup) = setup else {
            return require(
                made_by(call.function, call.arguments[0], |_| false),
                "takes the token of `llvm.call.preallocated.setup`",
            );
        };
        let count = function.call_args(setup).first().and_then(|&count| function.unsigned_constant(count));
        require(
            call.kind() != Intrinsic::PreallocatedArgument
                || call.number(1).is_some_and(|index| count.is_none_or(|count| index < count))
                    && self.module.has_attribute(call.info.attributes, AttributeKind::Preallocated),
            "needs `preallocated`, and a literal index below its setup's count",
        )
    }
}
