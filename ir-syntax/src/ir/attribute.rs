//! Attributes of functions, parameters and results.

use super::handle::handle;
use super::{Const, Symbol, Type};
use crate::spelled::spelled_enum;

handle! {
    /// An interned list of attributes, in the order written. It may refer to groups (`#0`):
    /// `Module::attributes` spells those out.
    Attributes
}

impl Attributes {
    /// The empty list.
    pub const NONE: Self = Self(0);
}

/// One element of an attribute list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Attribute {
    Known(AttributeKind, Payload),
    /// `"key"` or `"key"="value"`.
    Text(Symbol, Option<Symbol>),
    /// `#7`.
    Group(u32),
}

/// What follows an attribute's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Payload {
    None,
    Int(u64),
    Type(Type),
    Memory(MemoryEffects),
    /// The lower and the excluded upper bound of `range`.
    Range(Const, Const),
    /// The text between the parentheses, as written. `Context::detail` gives its typed value.
    Words(Symbol),
}

impl Attribute {
    /// An attribute with nothing after its name.
    pub const fn flag(kind: AttributeKind) -> Self {
        Self::Known(kind, Payload::None)
    }

    /// `None` for a string or a group.
    pub fn kind(self) -> Option<AttributeKind> {
        match self {
            Self::Known(kind, _) => Some(kind),
            _ => None,
        }
    }

    /// The payload, if this attribute is of that kind.
    pub(crate) fn payload_of(self, wanted: AttributeKind) -> Option<Payload> {
        match self {
            Self::Known(kind, payload) if kind == wanted => Some(payload),
            _ => None,
        }
    }
}

spelled_enum! {
    /// Whether memory may be read, written, or both.
    pub enum ModRef {
        None = "none",
        Read = "read",
        Write = "write",
        ReadWrite = "readwrite",
    }
}

impl ModRef {
    /// Whether it allows reading.
    pub fn reads(self) -> bool {
        matches!(self, Self::Read | Self::ReadWrite)
    }

    /// What both allow.
    pub fn intersection(self, other: Self) -> Self {
        Self::ALL[self as usize & other as usize]
    }

    /// Whether it allows writing.
    pub fn writes(self) -> bool {
        matches!(self, Self::Write | Self::ReadWrite)
    }
}

spelled_enum! {
    /// A kind of memory that `memory(…)` tells apart.
    #[non_exhaustive]
    pub enum MemoryLocation {
        Argument = "argmem",
        Inaccessible = "inaccessiblemem",
        Errno = "errnomem",
        Target0 = "target_mem0",
        Target1 = "target_mem1",
        /// Everything else. It is written as the default, with no name.
        Other = "",
    }
}

/// The payload of `memory(…)`: a [`ModRef`] for each [`MemoryLocation`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MemoryEffects(u16);

impl MemoryEffects {
    /// The same access to every location.
    pub const fn everywhere(access: ModRef) -> Self {
        Self(access as u16 * 0b01_01_01_01_01_01)
    }

    /// An access to one location, and none to the others.
    pub const fn only(location: MemoryLocation, access: ModRef) -> Self {
        Self::everywhere(ModRef::None).with(location, access)
    }

    /// What may be done to one kind of memory.
    pub fn at(self, location: MemoryLocation) -> ModRef {
        ModRef::ALL[usize::from(self.0 >> (2 * location as u16) & 3)]
    }

    /// Replaces the access to one location.
    pub const fn with(self, location: MemoryLocation, access: ModRef) -> Self {
        let shift = 2 * location as u16;
        Self(self.0 & !(3 << shift) | (access as u16) << shift)
    }

    /// The access to any location at all.
    pub fn overall(self) -> ModRef {
        ModRef::ALL[MemoryLocation::ALL.iter().fold(0, |all, &location| all | self.at(location) as usize)]
    }

    /// What either allows.
    pub const fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// What both allow.
    pub const fn intersection(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

bitflags::bitflags! {
    /// Where an attribute may stand.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Allowed: u8 {
        const FUNCTION = 1;
        const PARAM = 2;
        const RESULT = 4;
    }
}

macro_rules! attribute_kinds {
    ($([$($place:ident)|+] $($variant:ident = $text:literal),+;)*) => {
        spelled_enum! {
            /// An attribute that LLVM knows by name.
            #[non_exhaustive]
            pub enum AttributeKind { $($($variant = $text,)+)* }
        }

        impl AttributeKind {
            /// Where it may stand.
            pub fn allowed(self) -> Allowed {
                match self { $($(Self::$variant)|+ => $(Allowed::$place)|+,)* }
            }
        }
    };
}

attribute_kinds! {
    [PARAM | RESULT]
    NoUndef = "noundef", NonNull = "nonnull", Dereferenceable = "dereferenceable",
    DereferenceableOrNull = "dereferenceable_or_null", InReg = "inreg", NoAlias = "noalias", NoExt = "noext",
    NoFpClass = "nofpclass", Range = "range", SignExt = "signext", ZeroExt = "zeroext";
    [FUNCTION | PARAM | RESULT]
    Align = "align", AlignStack = "alignstack";
    [FUNCTION | PARAM]
    NoFree = "nofree", Preallocated = "preallocated", ReadNone = "readnone", ReadOnly = "readonly",
    WriteOnly = "writeonly";
    [PARAM]
    AllocAlign = "allocalign", AllocPtr = "allocptr", ByRef = "byref", ByVal = "byval", Captures = "captures",
    DeadOnReturn = "dead_on_return", DeadOnUnwind = "dead_on_unwind", ElementType = "elementtype", ImmArg = "immarg",
    InAlloca = "inalloca", Initializes = "initializes", Nest = "nest", NoCapture = "nocapture",
    Returned = "returned", StructRet = "sret", SwiftAsync = "swiftasync", SwiftError = "swifterror",
    SwiftSelf = "swiftself", Writable = "writable";
    [FUNCTION]
    AllocKind = "allockind", AllocSize = "allocsize", AlwaysInline = "alwaysinline", ArgMemOnly = "argmemonly",
    Builtin = "builtin", Cold = "cold", Convergent = "convergent", CoroElideSafe = "coro_elide_safe",
    CoroOnlyDestroyWhenComplete = "coro_only_destroy_when_complete", DenormalFpEnv = "denormal_fpenv",
    DisableSanitizerInstrumentation = "disable_sanitizer_instrumentation", Flatten = "flatten",
    FnRetThunkExtern = "fn_ret_thunk_extern", Hot = "hot", HybridPatchable = "hybrid_patchable",
    InaccessibleMemOnly = "inaccessiblememonly", InaccessibleMemOrArgMemOnly = "inaccessiblemem_or_argmemonly",
    InlineHint = "inlinehint", JumpTable = "jumptable", Memory = "memory", MinSize = "minsize",
    MustProgress = "mustprogress", Naked = "naked", NoBuiltin = "nobuiltin", NoCallback = "nocallback",
    NoCfCheck = "nocf_check", NoCreateUndefOrPoison = "nocreateundeforpoison",
    NoDivergenceSource = "nodivergencesource", NoDuplicate = "noduplicate", NoImplicitFloat = "noimplicitfloat",
    NoInline = "noinline", NoIpa = "noipa", NoMerge = "nomerge", NonLazyBind = "nonlazybind", NoOutline = "nooutline",
    NoProfile = "noprofile", NoRecurse = "norecurse", NoRedZone = "noredzone", NoReturn = "noreturn",
    NoSanitizeBounds = "nosanitize_bounds", NoSanitizeCoverage = "nosanitize_coverage", NoSync = "nosync",
    NoUnwind = "nounwind", NullPointerIsValid = "null_pointer_is_valid", OptDebug = "optdebug",
    OptForFuzzing = "optforfuzzing", OptNone = "optnone", OptSize = "optsize",
    PresplitCoroutine = "presplitcoroutine", ReturnsTwice = "returns_twice", SafeStack = "safestack",
    SanitizeAddress = "sanitize_address", SanitizeAllocToken = "sanitize_alloc_token",
    SanitizeHwAddress = "sanitize_hwaddress", SanitizeMemory = "sanitize_memory", SanitizeMemTag = "sanitize_memtag",
    SanitizeNumericalStability = "sanitize_numerical_stability", SanitizeRealtime = "sanitize_realtime",
    SanitizeRealtimeBlocking = "sanitize_realtime_blocking", SanitizeThread = "sanitize_thread",
    SanitizeType = "sanitize_type", ShadowCallStack = "shadowcallstack", SkipProfile = "skipprofile",
    Speculatable = "speculatable", SpeculativeLoadHardening = "speculative_load_hardening", Ssp = "ssp",
    SspReq = "sspreq", SspStrong = "sspstrong", StrictFp = "strictfp", UwTable = "uwtable",
    VscaleRange = "vscale_range", WillReturn = "willreturn";
}
