//! What the checker has to say about a text.

use crate::spelled::spelled_enum;
use crate::{Span, TextEdit};

spelled_enum! {
    /// The kind of a diagnostic. Its spelling is stable: scripts and settings name it.
    #[non_exhaustive]
    pub enum Code {
        Syntax = "syntax",
        OldSyntax = "old-syntax",
        ByteOrderMark = "byte-order-mark",
        Limit = "limit",
        Version = "version",
        UndefinedValue = "undefined-value",
        UndefinedLabel = "undefined-label",
        UndefinedGlobal = "undefined-global",
        UndefinedType = "undefined-type",
        UndefinedComdat = "undefined-comdat",
        UndefinedMetadata = "undefined-metadata",
        DuplicateName = "duplicate-name",
        Numbering = "numbering",
        NamedVoid = "named-void",
        InvalidType = "invalid-type",
        InvalidConstant = "invalid-constant",
        TypeMismatch = "type-mismatch",
        InvalidOperand = "invalid-operand",
        InvalidCast = "invalid-cast",
        InvalidIndex = "invalid-index",
        InvalidAlignment = "invalid-alignment",
        CallArguments = "call-arguments",
        MissingTerminator = "missing-terminator",
        BranchToEntry = "branch-to-entry",
        DuplicateCase = "duplicate-case",
        PhiPosition = "phi-position",
        PhiPredecessors = "phi-predecessors",
        Dominance = "dominance",
        InvalidAttribute = "invalid-attribute",
        InvalidMetadata = "invalid-metadata",
        InvalidGlobal = "invalid-global",
        InvalidCall = "invalid-call",
        InvalidIntrinsic = "invalid-intrinsic",
        InlineAssembly = "inline-assembly",
        ExceptionHandling = "exception-handling",
        DataLayout = "data-layout",
        Unsupported = "unsupported",
        InvalidDebugInfo = "invalid-debug-info",
        CallMismatch = "call-mismatch",
        Uninitialized = "uninitialized",
        MaybeUninitialized = "maybe-uninitialized",
        OutOfBounds = "out-of-bounds",
        StoreToConstant = "store-to-constant",
        ReturnedStackAddress = "returned-stack-address",
        DivisionByZero = "division-by-zero",
        OversizedShift = "oversized-shift",
        NullAccess = "null-access",
        NoreturnReturns = "noreturn-returns",
        AllocaInLoop = "alloca-in-loop",
        PrintfFormat = "printf-format",
        UnterminatedString = "unterminated-string",
        BackslashN = "backslash-n",
        LiteralTooLarge = "literal-too-large",
        VoidMain = "void-main",
        LibraryType = "library-type",
        UnknownIntrinsic = "unknown-intrinsic",
        UndefinedAttributeGroup = "undefined-attribute-group",
        MisspeltDirective = "misspelt-directive",
        UnknownPrefix = "unknown-prefix",
        Fragment = "fragment",
        UnusedValue = "unused-value",
        UnreachableBlock = "unreachable-block",
        InvalidFree = "invalid-free",
        Overflow = "overflow",
        PoisonResult = "poison-result",
        CheckPattern = "check-pattern",
    }
}

impl Code {
    /// It is about valid IR that was probably not meant, and so is irlsp's opinion rather than LLVM's.
    pub fn is_lint(self) -> bool {
        self >= Self::CallMismatch
    }

    /// Compilers do this on purpose, or on paths that never run. A mistake in their input is theirs to report.
    pub fn is_normal_for_compilers(self) -> bool {
        use Code::*;
        matches!(self, InvalidFree | Overflow | CallMismatch | PrintfFormat | OutOfBounds | NullAccess | PoisonResult)
            || matches!(self, Uninitialized | MaybeUninitialized | AllocaInLoop | NoreturnReturns)
    }

    /// It is about a top-level name with no definition, which is no mistake in a fragment.
    pub fn is_undefined_top_level(self) -> bool {
        use Code::{UndefinedAttributeGroup, UndefinedComdat, UndefinedGlobal, UndefinedMetadata, UndefinedType};
        matches!(self, UndefinedGlobal | UndefinedType | UndefinedComdat | UndefinedMetadata | UndefinedAttributeGroup)
    }

    /// The text where it stands did not parse.
    pub fn is_syntax(self) -> bool {
        matches!(self, Self::Syntax | Self::OldSyntax | Self::Limit)
    }
}

spelled_enum! {
    /// How much a diagnostic matters.
    #[non_exhaustive]
    pub enum Severity {
        /// LLVM rejects the file.
        Error = "error",
        Warning = "warning",
        /// Nothing is wrong, but the reader should know.
        Note = "note",
        /// Worth fading in an editor, and not worth a line in a log.
        Hint = "hint",
    }
}

/// One finding, with its place in the document.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    pub code: Code,
    pub severity: Severity,
    pub span: Span,
    pub message: String,
    pub related: Vec<Related>,
    pub fixes: Vec<Fix>,
}

/// Another place that a diagnostic involves.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Related {
    pub span: Span,
    pub message: String,
}

/// Edits that mend what a diagnostic says, under a title for a menu.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fix {
    pub title: String,
    pub edits: Vec<TextEdit>,
}

impl Diagnostic {
    /// Something that LLVM rejects.
    pub fn error(code: Code, span: Span, message: impl Into<String>) -> Self {
        Self { code, severity: Severity::Error, span, message: message.into(), related: Vec::new(), fixes: Vec::new() }
    }

    /// Something that LLVM accepts.
    pub fn warning(code: Code, span: Span, message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(code, span, message) }
    }

    pub(crate) fn with_spelling(self, near: Option<&str>) -> Self {
        let Some(near) = near else { return self };
        let edit = TextEdit::replace(self.span, near);
        self.with_fix(format!("Change to `{near}`"), [edit])
    }

    /// Whether its severity is [`Severity::Error`].
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    pub(crate) fn with_related(mut self, span: Span, message: impl Into<String>) -> Self {
        self.related.push(Related { span, message: message.into() });
        self
    }

    /// Adds a fix. The first one is the preferred one.
    pub fn with_fix(mut self, title: impl Into<String>, edits: impl IntoIterator<Item = TextEdit>) -> Self {
        self.fixes.push(Fix { title: title.into(), edits: edits.into_iter().collect() });
        self
    }

    /// The same diagnostic in a text that has `base` more bytes in front.
    pub fn offset_by(mut self, base: u32) -> Self {
        let related = self.related.iter_mut().map(|related| &mut related.span);
        let edits = self.fixes.iter_mut().flat_map(|fix| &mut fix.edits).map(|edit| &mut edit.span);
        for span in related.chain(edits).chain([&mut self.span]) {
            *span = span.offset_by(base);
        }
        self
    }
}
