//! What some intrinsics ask beyond their signature: where a call stands, and what its arguments are.

use super::Checker;
use crate::ir::{AttributeKind, CallInfo, Function, Inst, Op, Type, Value};

const VECTOR_CASTS: &[&str] =
    &["trunc", "zext", "sext", "fptrunc", "fpext", "fptoui", "fptosi", "uitofp", "sitofp", "ptrtoint", "inttoptr"];

/// The settings of a constrained floating-point operation, by the prefix of their string.
const FLOAT_SETTINGS: &[(&str, &[&str])] = &[
    ("round.", &["dynamic", "tonearest", "tonearestaway", "downward", "upward", "towardzero"]),
    ("fpexcept.", &["ignore", "maytrap", "strict"]),
];

impl Checker<'_> {
    /// The rule that a call breaks, as the rest of a sentence that starts with the intrinsic's name.
    pub(super) fn misuse_of_intrinsic(
        &mut self,
        function: &Function,
        inst: Inst,
        info: &CallInfo,
        name: &str,
    ) -> Option<&'static str> {
        let (context, arguments) = (self.context, function.call_args(inst));
        let is_constant = |argument: Value| function.constant(argument).is_some();
        let is_defined_constant =
            |argument| function.constant(argument).is_some_and(|value| !value.is_undef_or_poison());
        if arguments.iter().any(|&argument| function.ty(argument) == Type::X86_AMX && is_constant(argument)) {
            return Some("cannot take a constant `x86_amx`");
        }
        let mut words = name.split('.');
        let (is_wrong, rule) = match [words.next()?, words.next().unwrap_or(""), words.next().unwrap_or("")] {
            ["experimental", "gc", "statepoint"] => {
                (self.lacks_element_type(function, inst, info, 2), "needs `elementtype` on its callee")
            }
            ["aarch64", "ldxr" | "ldaxr", _] | ["arm", "ldrex" | "ldaex", _] => {
                (self.lacks_element_type(function, inst, info, 0), "needs `elementtype` on its pointer")
            }
            ["aarch64", "stxr" | "stlxr", _] | ["arm", "strex" | "stlex", _] => {
                (self.lacks_element_type(function, inst, info, 1), "needs `elementtype` on its pointer")
            }
            ["experimental", "gc", "relocate"] => {
                (is_defined_constant(*arguments.first()?), "needs the token of a statepoint or of its landing pad")
            }
            ["experimental", "deoptimize", _] => {
                let next = function.insts_after(inst).find(|&next| !function.op(next).is_debug())?;
                (!matches!(function.op(next), Op::Ret | Op::Invalid { .. }), "must be followed by a `ret`")
            }
            ["localescape", "", _] => (
                function.insts_after(inst).any(|next| function.is_intrinsic(next, "localescape")),
                "can be called only once in a function",
            ),
            ["experimental", "noalias", "scope"] => {
                (self.consult_node(arguments.first()?.metadata()?)?.fields.len() != 1, "takes a list of one scope")
            }
            ["experimental", "constrained", _] => {
                let mut texts = arguments.iter().filter_map(|argument| context.metadata_text(argument.metadata()?));
                (texts.any(is_unknown_float_setting), "has an unknown rounding mode or exception behaviour")
            }
            ["vp", cast, _] if VECTOR_CASTS.contains(&cast) => {
                let (from, to) = (function.ty(*arguments.first()?), function.ty(inst));
                (context.vector_shape(from)? != context.vector_shape(to)?, "gives a vector as long as the one it takes")
            }
            _ => return None,
        };
        is_wrong.then_some(rule)
    }

    /// In LLVM 14 a typed pointer says the same by itself.
    fn lacks_element_type(&self, function: &Function, inst: Inst, info: &CallInfo, index: usize) -> bool {
        let Some(&list) = info.arg_attributes.get(index) else { return false };
        self.context.find_attribute(list, AttributeKind::ElementType).is_none()
            && !self.item.text[function.span(inst).range()].contains(&b'*')
    }
}

fn is_unknown_float_setting(text: &[u8]) -> bool {
    FLOAT_SETTINGS.iter().any(|(prefix, known)| {
        text.strip_prefix(prefix.as_bytes()).is_some_and(|value| !known.iter().any(|known| known.as_bytes() == value))
    })
}
