//! What a function's attributes ask of its code. Each is honoured, refused by name, or has no bearing on code: the
//! rest of LLVM's own are for the optimizer or for a sanitizer's pass, and LLVM too ignores a string that it does not know.

use ir_syntax::Module;
use ir_syntax::edit::Change;
use ir_syntax::ir::{Attribute, AttributeKind, Attributes, CallInfo, Function, Op, Payload, Type, TypeKind};

use super::error::{Result, unsupported};
use super::frame::STACK_ALIGN;
use super::platform::Platform;
use super::unit::{Signing, Unit};
use crate::analysis::objects::may_resume;
use crate::semantics::calls::is_note;
use crate::semantics::program::Program;
use crate::target::setting;

/// The least that `ssp` guards, unless the function says otherwise.
const BUFFER_BYTES: u64 = 8;

const REFUSED: [&str; 5] =
    ["safestack", "sanitize_memtag", "shadowcallstack", "speculative_load_hardening", "fn_ret_thunk_extern"];

/// Each with the value that asks for nothing.
const REFUSED_STRINGS: [(&str, &str); 16] = [
    ("sign-return-address-key", "a_key"),
    ("ptrauth-returns", "false"),
    ("ptrauth-indirect-gotos", "false"),
    ("no_caller_saved_registers", "false"),
    ("split-stack", "false"),
    ("fentry-call", "false"),
    ("instrument-function-entry-inlined", "false"),
    ("instrument-function-exit-inlined", "false"),
    ("patchable-function", "false"),
    ("patchable-function-entry", "0"),
    ("patchable-function-prefix", "0"),
    ("function-instrument", "xray-never"),
    ("xray-instruction-threshold", "false"),
    ("zero-call-used-regs", "skip"),
    ("stack-probe-size", "4096"),
    ("implicit-section-name", ""),
];

/// The beginnings of `target-features` that harden code, or change what it may use.
const REFUSED_FEATURES: [&str; 10] = [
    "+retpoline",
    "+lvi-",
    "+seses",
    "+harden-sls",
    "+reserve-",
    "+tagged-globals",
    "+strict-align",
    "+call-saved-",
    "+tpidr",
    "+fix-cortex-a53",
];
/// No code uses this register anyway.
const KEPT_FREE: &[u8] = b"+reserve-x18";

/// Bundles that describe a call, and can be left out.
const HARMLESS_BUNDLES: [&[u8]; 1] = [b"convergencectrl"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum FramePointer {
    IfNeeded,
    WithCalls,
    Always,
}

pub(crate) struct Requests {
    pub(crate) frame_pointer: FramePointer,
    pub(crate) realignment: Option<u64>,
    pub(crate) probes_stack: bool,
    pub(crate) protects_stack: bool,
    pub(crate) avoids_red_zone: bool,
    pub(crate) allows_tail_calls: bool,
    pub(crate) allows_jump_tables: bool,
    pub(crate) returns_twice: bool,
    pub(crate) marks_landings: bool,
    pub(crate) signing: Signing,
    pub(crate) avoids_vectors: bool,
    pub(crate) forbids_floats: bool,
}

impl Requests {
    pub(crate) fn of(unit: &Unit<'_>, function: &Function) -> Result<Self> {
        let (module, list, signature) = (unit.module, function.header().attributes, function.signature());
        if signature.prefix.or(signature.prologue).is_some() || signature.gc.is_some() {
            return unsupported("a function with `prefix`, `prologue` or `gc`");
        }
        module.attributes(list).try_for_each(|attribute| refuse(module, attribute))?;
        let (setting, has) = (|key| setting(module, list, key), |kind| module.has_attribute(list, kind));
        if let Some(feature) = features(module, list).find(|&feature| {
            feature != KEPT_FREE && REFUSED_FEATURES.iter().any(|start| feature.starts_with(start.as_bytes()))
        }) {
            return unsupported(format!("the target feature `{}`", feature.escape_ascii()));
        }
        let stated_alignment = match module.attribute(list, AttributeKind::AlignStack) {
            Some(Payload::Int(bytes)) => Some(bytes),
            _ => setting("stackrealign").map(|_| 0),
        };
        let (returns_twice, protects_stack) =
            (may_resume(Program::new(module, &Change::default()), function), wants_guard(unit, function));
        Ok(Self {
            frame_pointer: match setting("frame-pointer") {
                Some(b"all" | b"reserved") => FramePointer::Always,
                Some(b"non-leaf" | b"non-leaf-no-reserve") => FramePointer::WithCalls,
                _ => FramePointer::IfNeeded,
            },
            realignment: stated_alignment.map(|bytes| bytes.max(STACK_ALIGN)),
            probes_stack: setting("probe-stack").is_some(),
            protects_stack,
            avoids_red_zone: has(AttributeKind::NoRedZone),
            allows_tail_calls: !returns_twice
                && !protects_stack
                && stated_alignment.is_none()
                && setting("disable-tail-calls") != Some(b"true"),
            allows_jump_tables: setting("no-jump-tables") != Some(b"true"),
            returns_twice,
            signing: match setting("sign-return-address") {
                None => unit.signing,
                Some(b"all") => Signing::Always,
                Some(b"non-leaf") => Signing::IfSaved,
                Some(_) => Signing::Never,
            },
            marks_landings: unit.marks_landings
                || setting("branch-target-enforcement").is_some_and(|it| it != b"false"),
            avoids_vectors: avoids_vectors(module, list),
            forbids_floats: forbids_floats(module, list),
        })
    }
}

fn features(module: &Module, list: Attributes) -> impl Iterator<Item = &[u8]> {
    setting(module, list, "target-features").unwrap_or_default().split(|&byte| byte == b',')
}

fn forbids_floats(module: &Module, list: Attributes) -> bool {
    features(module, list)
        .any(|feature| matches!(feature, b"-sse" | b"-sse2" | b"+soft-float" | b"-fp-armv8" | b"-neon"))
        || setting(module, list, "use-soft-float") == Some(b"true")
}

/// Whether only floats and vectors that the IR has may be in their registers.
pub(crate) fn avoids_vectors(module: &Module, list: Attributes) -> bool {
    forbids_floats(module, list) || module.has_attribute(list, AttributeKind::NoImplicitFloat)
}

/// SME's modes and state need code around each call.
fn is_about_matrix_unit(key: &[u8]) -> bool {
    key.starts_with(b"aarch64_")
}

fn refuse(module: &Module, attribute: Attribute) -> Result<()> {
    let context = module.context();
    match attribute {
        Attribute::Known(kind, _) if REFUSED.contains(&kind.as_str()) => {
            unsupported(format!("a function with `{kind}`"))
        }
        Attribute::Text(key, _) if is_about_matrix_unit(&context[key]) => {
            unsupported(format!("a function with \"{}\"", context[key].escape_ascii()))
        }
        Attribute::Text(key, value) => {
            let asks = |&&(known, idle): &&(&str, &str)| {
                context[key] == *known.as_bytes() && value.is_none_or(|value| context[value] != *idle.as_bytes())
            };
            REFUSED_STRINGS
                .iter()
                .find(asks)
                .map_or(Ok(()), |(key, _)| unsupported(format!("a function with \"{key}\"")))
        }
        _ => Ok(()),
    }
}

fn wants_guard(unit: &Unit<'_>, function: &Function) -> bool {
    let module = unit.module;
    let has = |name: &str| {
        module.attributes(function.header().attributes).any(|it| it.kind().is_some_and(|kind| kind.as_str() == name))
    };
    let (is_strong, is_slot) =
        (has("sspstrong"), |value| matches!(function.definition(value), Some((Op::Alloca { .. }, _))));
    let is_buffer = |bytes: u64| {
        let least = setting(module, function.header().attributes, "stack-protector-buffer-size");
        bytes >= least.and_then(|text| str::from_utf8(text).ok()?.parse().ok()).unwrap_or(BUFFER_BYTES)
    };
    // The plain form guards buffers of bytes, and on Apple's systems those of anything that are in no struct.
    let is_guarded = |slot: Type, array: Type, element: Type| {
        let is_text = element == Type::I8 || array == slot && unit.platform == Platform::ArmApple;
        is_strong || is_text && module.types().size(array).is_none_or(is_buffer)
    };
    // The strong form also guards any slot whose address is passed on.
    let is_at_risk = |inst| match (function.op(inst), function.operands(inst)) {
        (Op::Alloca { ty, .. }, count) => match count.first().map_or(Some(1), |&it| function.unsigned_constant(it)) {
            Some(1) => has_array(module, ty, |array, element| is_guarded(ty, array, element)),
            count => is_strong || count.and_then(|count| u64::try_from(count).ok()).is_none_or(is_buffer),
        },
        (Op::Load(_) | Op::Debug(_), _) => false,
        (Op::Store(_), operands) => is_strong && is_slot(operands[0]),
        (_, operands) => is_strong && !is_note(function, inst) && operands.iter().copied().any(is_slot),
    };
    !has("naked") && (has("sspreq") || (is_strong || has("ssp")) && function.all_insts().any(is_at_risk))
}

/// Whether a type is or has an array that counts, which is asked with the type of its elements.
fn has_array(module: &Module, ty: Type, counts: impl Fn(Type, Type) -> bool) -> bool {
    /// A type with more parts than this is taken to have one.
    const MOST_PARTS: usize = 256;
    let mut pending = vec![ty];
    for _ in 0..MOST_PARTS {
        match pending.pop() {
            None => return false,
            Some(part) if let TypeKind::Array { element, .. } = module.types().resolve(part) => {
                if counts(part, element) {
                    break;
                }
            }
            Some(part) => pending.extend(module.types().fields(part).unwrap_or_default()),
        }
    }
    true
}

/// Gives whether the callee keeps the registers that its convention says.
pub(crate) fn check_call(unit: &Unit<'_>, call: &CallInfo, callee: Option<Attributes>) -> Result<bool> {
    let context = unit.module.context();
    if let Some(bundle) = call.bundles.iter().find(|bundle| !HARMLESS_BUNDLES.contains(&&context[bundle.tag])) {
        return unsupported(format!("the operand bundle \"{}\"", context[bundle.tag].escape_ascii()));
    }
    let mut lists = [call.attributes].into_iter().chain(callee);
    for attribute in lists.clone().flat_map(|list| unit.module.attributes(list)) {
        if let Attribute::Text(key, _) = attribute
            && is_about_matrix_unit(&context[key])
        {
            return unsupported(format!("a call with \"{}\"", context[key].escape_ascii()));
        }
    }
    if unit.marks_landings
        && unit.module.attributes(call.attributes).any(|it| it.kind().is_some_and(|kind| kind.as_str() == "nocf_check"))
    {
        return unsupported("a `nocf_check` call");
    }
    Ok(!lists.any(|list| setting(unit.module, list, "no_callee_saved_registers").is_some()))
}
