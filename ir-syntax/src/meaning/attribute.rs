//! What each attribute means to a transformation. An [`AttributeKind`] without a row does not compile.

use crate::ir::{Attribute, AttributeKind, Context, MemoryEffects, MemoryLocation, ModRef, Payload};

/// What follows when the promise of an attribute or an attachment does not hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Broken {
    /// It promises nothing.
    Nothing,
    Poison,
    Undefined,
}

/// What becomes of an attribute when one call stands in for two.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Merge {
    /// It stays if both have it.
    Common,
    /// Both must have it, or neither.
    Same,
}

/// What a function's or a parameter's attribute asks when the function is inlined.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Inlining {
    Nothing,
    /// The caller and the callee must both have it, or neither.
    Same,
    /// If the callee has it, the caller must.
    InCaller,
    /// The caller gains it.
    Spreads,
    /// The caller loses it, unless the callee has it too.
    Common,
    /// A callee that has it is never inlined.
    Barred,
}

bitflags::bitflags! {
    /// The rest of what a transformation must know about an attribute.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Traits: u8 {
        /// It decides how a value is passed, so a call and its callee must agree.
        const ABI = 1;
        /// The parameter is no plain copy of the argument: it points at memory that the call provides, or is a register.
        const OWN_STORAGE = 1 << 1;
        /// The body does not show all that the function does, or must not be relied on.
        const HIDES_BODY = 1 << 2;
        /// A call means something else in another place, or as one with another.
        const PLACES_CALL = 1 << 3;
        /// A call must not be copied.
        const SINGLE_CALL = 1 << 4;
        /// A tool will watch the function's accesses, so none may be added, however harmless.
        const WATCHED = 1 << 5;
        /// The function is a coroutine that is not split yet: it may go on in another thread after any call.
        const SUSPENDS = 1 << 6;
        /// Its meaning is not known, so it may change how the function is entered or left.
        const UNFAMILIAR = 1 << 7;
    }
}

/// What one attribute means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct AttributeRow {
    pub broken: Broken,
    pub merge: Merge,
    pub inlining: Inlining,
    pub traits: Traits,
}

impl Broken {
    /// Whether the promise may stay on an instruction that now also runs where it did not.
    pub fn is_kept_when_hoisted(self) -> bool {
        self != Self::Undefined
    }
}

const HINT: AttributeRow = AttributeRow {
    broken: Broken::Nothing,
    merge: Merge::Common,
    inlining: Inlining::Nothing,
    traits: Traits::empty(),
};
const POISON: AttributeRow = AttributeRow { broken: Broken::Poison, ..HINT };
const PROMISE: AttributeRow = AttributeRow { broken: Broken::Undefined, ..HINT };
/// An instruction to LLVM, which cannot be dropped.
const SETTING: AttributeRow = AttributeRow { merge: Merge::Same, ..HINT };
const ABI: AttributeRow = SETTING.with(Traits::ABI);
const GOVERNS_CODE: AttributeRow = SETTING.inlined(Inlining::Same);
const SEALED: AttributeRow = SETTING.inlined(Inlining::Barred).with(Traits::HIDES_BODY);
const COROUTINE: AttributeRow = SEALED.with(Traits::SUSPENDS);

impl AttributeRow {
    const fn with(self, traits: Traits) -> Self {
        Self { traits: self.traits.union(traits), ..self }
    }

    const fn inlined(self, inlining: Inlining) -> Self {
        Self { inlining, ..self }
    }
}

impl AttributeKind {
    /// What it means.
    pub fn row(self) -> AttributeRow {
        use AttributeKind::*;
        match self {
            Align | NonNull | NoFpClass | Range => POISON,
            NoUndef | Dereferenceable | DereferenceableOrNull | NoAlias | Captures | NoCapture | Returned => PROMISE,
            Writable | Initializes | DeadOnReturn | DeadOnUnwind | AllocAlign | AllocPtr | AllocKind | AllocSize => {
                PROMISE
            }
            Memory | ReadNone | ReadOnly | WriteOnly | ArgMemOnly | InaccessibleMemOnly => PROMISE,
            InaccessibleMemOrArgMemOnly | NoFree | NoSync | NoCallback | NoRecurse | NoUnwind | NoReturn => PROMISE,
            WillReturn | Speculatable | NoCreateUndefOrPoison | NoDivergenceSource => PROMISE,
            // It would come to cover loops that never made the promise.
            MustProgress => PROMISE.inlined(Inlining::Common),

            ZeroExt | SignExt | NoExt | InReg | Nest | StructRet | ByRef | SwiftSelf | SwiftAsync => ABI,
            AlignStack => ABI.inlined(Inlining::InCaller),
            ByVal => ABI.with(Traits::OWN_STORAGE),
            InAlloca | Preallocated | SwiftError => ABI.with(Traits::OWN_STORAGE).inlined(Inlining::Barred),

            Cold | Hot | InlineHint | AlwaysInline | Flatten | MinSize | OptSize | OptDebug | OptForFuzzing => HINT,
            NonLazyBind | SkipProfile | CoroElideSafe => HINT,
            ImmArg | ElementType | Builtin | NoBuiltin | NoInline | NoOutline | OptNone | JumpTable | UwTable => {
                SETTING
            }
            NoCfCheck | FnRetThunkExtern | CoroOnlyDestroyWhenComplete => SETTING,
            NoRedZone => SETTING.inlined(Inlining::InCaller),
            NoImplicitFloat | SpeculativeLoadHardening | NullPointerIsValid => SETTING.inlined(Inlining::Spreads),

            StrictFp | DenormalFpEnv | VscaleRange | SafeStack | ShadowCallStack | NoProfile => GOVERNS_CODE,
            Ssp | SspStrong | SspReq | DisableSanitizerInstrumentation | NoSanitizeBounds | NoSanitizeCoverage => {
                GOVERNS_CODE
            }
            SanitizeMemory | SanitizeNumericalStability | SanitizeAllocToken => GOVERNS_CODE,
            SanitizeAddress | SanitizeHwAddress | SanitizeMemTag | SanitizeThread | SanitizeType => {
                GOVERNS_CODE.with(Traits::WATCHED)
            }

            NoMerge => SETTING.with(Traits::PLACES_CALL),
            Convergent | NoDuplicate => SETTING.with(Traits::PLACES_CALL.union(Traits::SINGLE_CALL)),
            ReturnsTwice => SEALED.with(Traits::PLACES_CALL.union(Traits::SINGLE_CALL)),
            // The sanitizer will add calls at their entry and exit.
            SanitizeRealtime | SanitizeRealtimeBlocking => SEALED,
            Naked | NoIpa | HybridPatchable => SEALED,
            PresplitCoroutine => COROUTINE,
        }
    }
}

/// Any key that is not listed may govern what instructions mean.
fn text_row(key: &[u8], value: &[u8]) -> AttributeRow {
    match (key, value) {
        (b"frame-pointer" | b"tune-cpu" | b"stack-protector-buffer-size" | b"no-trapping-math", _) => SETTING,
        (b"alloc-family" | b"alloc-variant-zeroed", _) => SETTING,
        // Code for any processor also runs on the caller's, but its vectors may be passed in other registers there.
        (b"min-legal-vector-width", b"0") => ABI,
        (b"target-features", _) if value.split(|&byte| byte == b',').any(is_restriction) => ABI.inlined(Inlining::Same),
        (b"target-cpu" | b"target-features" | b"min-legal-vector-width", _) => ABI.inlined(Inlining::InCaller),
        _ if key.starts_with(b"no-builtin") => SETTING.inlined(Inlining::InCaller),
        (b"probe-stack", _) => SETTING.inlined(Inlining::Spreads),
        // Each stands for code that LLVM will add to the body.
        (b"instrument-function-entry" | b"instrument-function-exit" | b"thunk", _) => SEALED,
        (b"aarch64_new_za" | b"aarch64_new_zt0" | b"aarch64_pstate_za_new" | b"aarch64_pstate_sm_body", _) => SEALED,
        // These are entered and left in a way of their own, which no plain call can stand for.
        (b"interrupt" | b"signal" | b"cmse_nonsecure_entry", _) => SEALED,
        (b"coroutine.presplit", _) => COROUTINE,
        (b"no-jump-tables" | b"disable-tail-calls" | b"prefer-vector-width" | b"use-soft-float", _) => GOVERNS_CODE,
        (b"denormal-fp-math-f32" | b"less-precise-fpmad" | b"stack-probe-size" | b"warn-stack-size", _) => GOVERNS_CODE,
        _ if key.ends_with(b"-fp-math") => GOVERNS_CODE,
        _ => GOVERNS_CODE.with(Traits::UNFAMILIAR),
    }
}

/// Whether a target feature takes away or changes something that code with no features may count on.
fn is_restriction(feature: &[u8]) -> bool {
    feature.starts_with(b"-") || feature.starts_with(b"+soft-float") || feature.ends_with(b"-mode")
}

impl Attribute {
    /// What it means. A group that is not spelled out may hold anything.
    pub fn row(self, context: &Context) -> AttributeRow {
        match self {
            Self::Known(kind, _) => kind.row(),
            Self::Text(key, value) => text_row(&context[key], value.map_or(b"", |value| &context[value])),
            Self::Group(_) => SEALED.with(Traits::all()),
        }
    }

    /// The memory that a function with this attribute may still access, if it limits that, in any version's spelling.
    pub fn memory_limit(self) -> Option<MemoryEffects> {
        const NOTHING: MemoryEffects = MemoryEffects::everywhere(ModRef::None);
        const ARGUMENTS: MemoryEffects = NOTHING.with(MemoryLocation::Argument, ModRef::ReadWrite);
        const HIDDEN: MemoryEffects = NOTHING.with(MemoryLocation::Inaccessible, ModRef::ReadWrite);
        Some(match self {
            Self::Known(AttributeKind::Memory, Payload::Memory(memory)) => memory,
            Self::Known(AttributeKind::ReadNone, _) => NOTHING,
            Self::Known(AttributeKind::ReadOnly, _) => MemoryEffects::everywhere(ModRef::Read),
            Self::Known(AttributeKind::WriteOnly, _) => MemoryEffects::everywhere(ModRef::Write),
            Self::Known(AttributeKind::ArgMemOnly, _) => ARGUMENTS,
            Self::Known(AttributeKind::InaccessibleMemOnly, _) => HIDDEN,
            Self::Known(AttributeKind::InaccessibleMemOrArgMemOnly, _) => HIDDEN.union(ARGUMENTS),
            _ => return None,
        })
    }

    /// Whether it is `"key"="true"`.
    pub fn switches_on(self, context: &Context, key: &str) -> bool {
        matches!(self, Self::Text(own, Some(value)) if (&context[own], &context[value]) == (key.as_bytes(), b"true"))
    }
}
