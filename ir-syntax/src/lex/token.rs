//! The kinds of token. A token has no payload: its text is read when it is needed.

use logos::{Lexer, Logos};
use memchr::{memchr, memchr2, memmem};

/// The offsets of the quotes that have no partner, in order.
#[derive(Default)]
pub struct Quotes {
    pub(super) unclosed: Box<[u32]>,
}

macro_rules! tokens {
    (patterns { $($patterns:tt)* } $($group:ident { $($keyword:ident = $text:literal,)* })*) => {
        /// Only the words that steer the grammar are keywords. Attributes, flags and the like are each a `Word`.
        #[derive(Logos, Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[logos(utf8 = false, extras = Quotes)]
        #[logos(skip r"[ \t\r\n\x00]+")]
        #[non_exhaustive]
        pub enum Token { $($patterns)* $($($keyword,)*)* }

        impl Token {
            $(pub const $group: &[Self] = &[$(Self::$keyword,)*];)*
            pub(super) const KEYWORDS: &[(&str, Self)] = &[$($(($text, Self::$keyword),)*)*];
        }
    };
}

tokens! {
    patterns {
        End,
        Error,
        UnclosedString,
        UnclosedComment,
        #[token(";", line_comment)]
        Comment,
        #[token("/*", block_comment)]
        BlockComment,

        #[regex(r"%([-a-zA-Z$._][-a-zA-Z$._0-9]*|[0-9]+)")]
        #[token("%\"", |lexer| quoted(lexer, Token::Local))]
        Local,
        #[regex(r"@([-a-zA-Z$._][-a-zA-Z$._0-9]*|[0-9]+)")]
        #[token("@\"", |lexer| quoted(lexer, Token::Global))]
        Global,
        #[regex(r"\$[-a-zA-Z$._][-a-zA-Z$._0-9]*")]
        #[token("$\"", |lexer| quoted(lexer, Token::Comdat))]
        Comdat,
        #[regex(r"![-a-zA-Z$._\\][-a-zA-Z$._0-9\\]*")]
        MetadataName,
        #[regex(r"![0-9]+")]
        MetadataId,
        #[regex(r"#[0-9]+")]
        AttributeGroup,
        #[regex(r"#dbg_[a-z_]+")]
        DebugRecord,
        #[regex(r"\^[0-9]+")]
        Summary,
        /// A block's label or a field's name, with the colon.
        #[regex(r"[-a-zA-Z$._0-9]+:")]
        Label,
        #[token("\"", |lexer| quoted(lexer, Token::String))]
        String,
        #[regex(r"-?[0-9]+")]
        #[regex(r"[us]0x[0-9a-fA-F]+", priority = 20)]
        Integer,
        #[regex(r"[-+]?[0-9]+\.[0-9]*([eE][-+]?[0-9]+)?")]
        #[regex(r"(0x[KLMHR]?|f0x)[0-9a-fA-F]+", priority = 20)]
        #[regex(r"[-+]?0x[0-9a-fA-F]+\.[0-9a-fA-F]*[pP][-+]?[0-9]+")]
        #[regex(r"[-+](inf|qnan|s?nan\(0x[0-9a-fA-F]+\))")]
        Float,
        #[regex(r"i[0-9]+", priority = 20)]
        IntType,
        #[regex(r"b[0-9]+", priority = 20)]
        ByteType,
        #[regex(r"[a-zA-Z_][a-zA-Z0-9_]*")]
        Word,

        #[token("=")] Equals,
        #[token(",")] Comma,
        #[token("*")] Star,
        #[token("|")] Bar,
        #[token(":")] Colon,
        #[token("!")] Bang,
        #[token("...")] Ellipsis,
        #[token("(")] OpenParen,
        #[token(")")] CloseParen,
        #[token("[")] OpenBracket,
        #[token("]")] CloseBracket,
        #[token("{")] OpenBrace,
        #[token("}")] CloseBrace,
        #[token("<")] Less,
        #[token(">")] Greater,

        // The parser's tokens only: the start of a definition.
        LocalDef, TypeDef, GlobalDef, ComdatDef, MetadataNameDef, MetadataIdDef, SummaryDef, TargetDef,
    }
    STRUCTURE {
        Define = "define", Declare = "declare", Attributes = "attributes", SourceFilename = "source_filename",
        Module = "module", Triple = "triple", DataLayout = "datalayout", Type = "type",
        UseListOrder = "uselistorder", UseListOrderBlock = "uselistorder_bb", AddrSpace = "addrspace",
        To = "to", X = "x",
    }
    TYPES {
        Void = "void", Ptr = "ptr", LabelType = "label", MetadataType = "metadata", TokenType = "token",
        Half = "half", BFloat = "bfloat", FloatType = "float", Double = "double", X86Fp80 = "x86_fp80",
        Fp128 = "fp128", PpcFp128 = "ppc_fp128", X86Amx = "x86_amx", X86Mmx = "x86_mmx", Target = "target",
    }
    CONSTANTS {
        True = "true", False = "false", Null = "null", None = "none", Undef = "undef", Poison = "poison",
        ZeroInitializer = "zeroinitializer", C = "c", Splat = "splat", Asm = "asm", BlockAddress = "blockaddress",
        DsoLocalEquivalent = "dso_local_equivalent", NoCfi = "no_cfi", PtrAuth = "ptrauth",
    }
    TERMINATORS {
        Ret = "ret", Br = "br", Switch = "switch", IndirectBr = "indirectbr", Invoke = "invoke", CallBr = "callbr",
        Resume = "resume", CatchSwitch = "catchswitch", CatchRet = "catchret", CleanupRet = "cleanupret",
        Unreachable = "unreachable",
    }
    BINARY {
        Add = "add", Sub = "sub", Mul = "mul", UDiv = "udiv", SDiv = "sdiv", URem = "urem", SRem = "srem",
        Shl = "shl", LShr = "lshr", AShr = "ashr", And = "and", Or = "or", Xor = "xor",
        FAdd = "fadd", FSub = "fsub", FMul = "fmul", FDiv = "fdiv", FRem = "frem",
    }
    CASTS {
        Trunc = "trunc", ZExt = "zext", SExt = "sext", FpTrunc = "fptrunc", FpExt = "fpext", FpToUi = "fptoui",
        FpToSi = "fptosi", UiToFp = "uitofp", SiToFp = "sitofp", PtrToInt = "ptrtoint", PtrToAddr = "ptrtoaddr",
        IntToPtr = "inttoptr", Bitcast = "bitcast", AddrSpaceCast = "addrspacecast",
    }
    OTHER_OPCODES {
        FNeg = "fneg", ICmp = "icmp", FCmp = "fcmp", Phi = "phi", Select = "select", Freeze = "freeze",
        Call = "call", Tail = "tail", MustTail = "musttail", NoTail = "notail", VaArg = "va_arg",
        ExtractElement = "extractelement", InsertElement = "insertelement", ShuffleVector = "shufflevector",
        ExtractValue = "extractvalue", InsertValue = "insertvalue", Alloca = "alloca", Load = "load",
        Store = "store", Fence = "fence", CmpXchg = "cmpxchg", AtomicRmw = "atomicrmw",
        GetElementPtr = "getelementptr", LandingPad = "landingpad", CatchPad = "catchpad", CleanupPad = "cleanuppad",
    }
}

impl Token {
    pub(crate) const COUNT: usize = Self::CleanupPad as usize + 1;

    /// The text of a token that has only one.
    pub fn spelling(self) -> Option<&'static str> {
        Some(match self {
            Self::Equals => "=",
            Self::Comma => ",",
            Self::Star => "*",
            Self::Bar => "|",
            Self::Colon => ":",
            Self::Bang => "!",
            Self::Ellipsis => "...",
            Self::OpenParen => "(",
            Self::CloseParen => ")",
            Self::OpenBracket => "[",
            Self::CloseBracket => "]",
            Self::OpenBrace => "{",
            Self::CloseBrace => "}",
            Self::Less => "<",
            Self::Greater => ">",
            _ => Self::KEYWORDS.get((self as usize).checked_sub(Self::Define as usize)?)?.0,
        })
    }

    /// A keyword or any other bare word.
    pub fn is_word(self) -> bool {
        self == Self::Word || self as u8 >= Self::Define as u8
    }

    /// The first word of an instruction.
    pub fn is_opcode(self) -> bool {
        self as u8 >= Self::Ret as u8
    }

    /// Whether it is a comment of either form.
    pub fn is_comment(self) -> bool {
        matches!(self, Self::Comment | Self::BlockComment)
    }

    pub(super) fn before_equals(self) -> Self {
        match self {
            Self::Local => Self::LocalDef,
            Self::Global => Self::GlobalDef,
            Self::Comdat => Self::ComdatDef,
            Self::MetadataName => Self::MetadataNameDef,
            Self::MetadataId => Self::MetadataIdDef,
            Self::Summary => Self::SummaryDef,
            other => other,
        }
    }

    /// Whether it can only be the start of something at the top level, or the end of the text.
    pub(crate) fn starts_entity(self) -> bool {
        use Token::*;
        matches!(self, TypeDef | GlobalDef | ComdatDef | MetadataNameDef | MetadataIdDef | SummaryDef | TargetDef)
            || matches!(self, Define | Declare | Attributes | SourceFilename | Module | UseListOrderBlock | End)
    }

    pub(crate) fn starts_statement(self) -> bool {
        self.is_opcode() || matches!(self, Self::LocalDef | Self::Label | Self::DebugRecord | Self::UseListOrder)
    }

    /// Whether it is a value with no further token.
    pub(crate) fn is_whole_value(self) -> bool {
        use Token::*;
        matches!(self, Local | Global | Integer | Float | True | False | Null | None | Undef | Poison | ZeroInitializer)
    }

    /// Whether a type can begin with it.
    pub fn starts_type(self) -> bool {
        use Token::*;
        matches!(self, IntType | ByteType | Local | OpenBracket | OpenBrace | Less)
            || (Void as u8..=Target as u8).contains(&(self as u8))
    }
}

fn line_comment(lexer: &mut Lexer<'_, Token>) {
    let rest = lexer.remainder();
    lexer.bump(memchr2(b'\n', b'\r', rest).unwrap_or(rest.len()));
}

fn block_comment(lexer: &mut Lexer<'_, Token>) -> Token {
    let Some(end) = memmem::find(lexer.remainder(), b"*/") else {
        line_comment(lexer);
        return Token::UnclosedComment;
    };
    lexer.bump(end + 2);
    Token::BlockComment
}

/// Reads to the closing quote, or to the end of the line if there is none.
fn quoted(lexer: &mut Lexer<'_, Token>, kind: Token) -> Token {
    let opening = lexer.span().end as u32 - 1;
    let closing = lexer.extras.unclosed.binary_search(&opening).err().and_then(|_| memchr(b'"', lexer.remainder()));
    let Some(closing) = closing else {
        line_comment(lexer);
        return Token::UnclosedString;
    };
    lexer.bump(closing + 1);
    if kind == Token::String && lexer.remainder().first() == Some(&b':') {
        lexer.bump(1);
        return Token::Label;
    }
    kind
}
