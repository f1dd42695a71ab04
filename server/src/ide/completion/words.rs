//! Completions that come from the language: instructions, predicates, flags, attributes and built-in types.

use ir_syntax::ir::{
    Allowed, AtomicOp, AttributeKind, BinaryOp, CastOp, Flags, FloatKind, FloatPredicate, IntPredicate, Linkage,
    NodeKind, Op, Type,
};
use ir_syntax::lex::Token;

use super::names::literal;
use super::{Completer, Item, ItemKind};
use crate::ide::cursor::InFunction;
use crate::ide::reference;

/// The operands of the instructions that have no result.
const STATEMENTS: &[(&str, &str)] = &[
    ("br", "label %${1:next}"),
    ("br", "i1 %${1:condition}, label %${2:then}, label %${3:else}"),
    ("store", "${1:i32} ${2:0}, ptr %${3:slot}"),
    ("call", "void @${1:function}($2)"),
    ("switch", "${1:i32} %${2:value}, label %${3:default} [\n  ${1:i32} ${4:0}, label %${5:case}\n]"),
    ("invoke", "void @${1:function}($2) to label %${3:next} unwind label %${4:pad}"),
    ("resume", "{ ptr, i32 \\} %${1:exception}"),
    ("fence", "${1:seq_cst}"),
    ("indirectbr", "ptr %${1:address}, [label %${2:target}]"),
    ("unreachable", ""),
];

/// The operands of those that have one, apart from binary operators and casts.
const EXPRESSIONS: &[(&str, &str)] = &[
    ("load", "${1:i32}, ptr %${2:slot}"),
    ("call", "${1:i32} @${2:function}($3)"),
    ("alloca", "${1:i32}"),
    ("getelementptr", "${1:i32}, ptr %${2:base}, i64 ${3:0}"),
    ("icmp", "${1:eq} ${2:i32} %${3:left}, ${4:0}"),
    ("fcmp", "${1:oeq} ${2:double} %${3:left}, ${4:0.0}"),
    ("select", "i1 %${1:condition}, ${2:i32} ${3:1}, ${2:i32} ${4:0}"),
    ("phi", "${1:i32} [ ${2:0}, %${3:block} ]"),
    ("extractvalue", "${1:{ i32, i1 \\}} %${2:pair}, ${3:0}"),
    ("insertvalue", "${1:{ i32, i1 \\}} ${2:poison}, ${3:i32} %${4:field}, ${5:0}"),
    ("extractelement", "${1:<4 x i32>} %${2:vector}, i64 ${3:0}"),
    ("insertelement", "${1:<4 x i32>} ${2:poison}, ${3:i32} %${4:element}, i64 ${5:0}"),
    ("shufflevector", "${1:<4 x i32>} %${2:left}, ${1:<4 x i32>} poison, <4 x i32> ${3:zeroinitializer}"),
    ("invoke", "${1:i32} @${2:function}($3) to label %${4:next} unwind label %${5:pad}"),
    ("landingpad", "{ ptr, i32 \\} ${1:cleanup}"),
    ("atomicrmw", "${1:add} ptr %${2:address}, ${3:i32} ${4:1} ${5:seq_cst}"),
    ("cmpxchg", "ptr %${1:address}, ${2:i32} %${3:expected}, ${2:i32} %${4:new} ${5:seq_cst} ${6:seq_cst}"),
    ("fneg", "${1:double} %${2:value}"),
    ("freeze", "${1:i32} %${2:value}"),
    ("va_arg", "ptr %${1:list}, ${2:i32}"),
];

const TOP_LEVEL: &[(&str, &str)] = &[
    ("define", "${1:i32} @${2:name}($3) {\nentry:\n  $0\n\\}"),
    ("declare", "${1:i32} @${2:name}($3)"),
    ("attributes", "#${1:0} = { $2 \\}"),
    ("target", "triple = \"${1:x86_64-unknown-linux-gnu}\""),
    ("source_filename", "= \"$1\""),
];

const ATTACHMENTS: &[&str] =
    &["!dbg", "!prof", "!tbaa", "!range", "!nonnull", "!noundef", "!llvm.loop", "!alias.scope", "!noalias"];

impl Completer<'_> {
    fn explained(kind: ItemKind, word: &str, is_float_test: bool) -> Item {
        Item {
            documentation: reference::word(word, is_float_test).map(|entry| entry.markdown()),
            ..Item::new(kind, word)
        }
    }

    pub(super) fn keywords<'w>(&mut self, words: impl IntoIterator<Item = &'w str>) {
        let is_float_test = self.statement.opcode() == Some(Token::FCmp);
        words.into_iter().for_each(|word| self.add(Self::explained(ItemKind::Keyword, word, is_float_test)));
    }

    fn snippet(&mut self, prefix: &str, word: &str, rest: &str) {
        let snippet = format!("{prefix}{word} {rest}").trim_end().to_owned();
        let detail = super::plain_text(&snippet).lines().next().unwrap_or_default().to_owned();
        self.add(Item { snippet: Some(snippet), ..Self::explained(ItemKind::Snippet, word, false).detail(detail) });
    }

    pub(super) fn top_level(&mut self) {
        if self.statement.is_named {
            return self.snippet("", "type", "{ $1 \\}");
        }
        TOP_LEVEL.iter().for_each(|(word, rest)| self.snippet("", word, rest));
    }

    pub(super) fn instructions(&mut self) {
        // The highest stop, so the name is chosen last.
        let name = if self.statement.is_named { "" } else { "%${99:result} = " };
        let among_phis = self.here.filter(|here| Self::is_among_phis(here, self.statement.partial.start));
        let entries = among_phis.and_then(|here| Self::filled_entries(&here, None));
        if let Some(entries) = &entries {
            self.snippet(name, "phi", &format!("${{1:i32}} {entries}"));
        }
        if let Some(here) = self.here.filter(|_| !name.is_empty()) {
            let rest = match here.function.result_type() {
                Type::VOID | Type::UNKNOWN => "void".to_owned(),
                ty => format!("{} $1", literal(&here.module.context().spell_type(ty))),
            };
            self.snippet("", "ret", &rest);
        }
        STATEMENTS.iter().filter(|_| !name.is_empty()).for_each(|(word, rest)| self.snippet("", word, rest));
        EXPRESSIONS
            .iter()
            .filter(|(word, _)| *word != "phi" || entries.is_none())
            .for_each(|(word, rest)| self.snippet(name, word, rest));
        self.snippet(name, "tail", "call ${1:i32} @${2:function}($3)");
        for op in BinaryOp::ALL {
            self.snippet(
                name,
                op.as_str(),
                if op.is_float() { "${1:double} %${2:left}, ${3:1.0}" } else { "${1:i32} %${2:left}, ${3:1}" },
            );
        }
        for op in CastOp::ALL {
            use CastOp::*;
            let (from, to) = match op {
                Trunc => ("i64", "i32"),
                ZExt | SExt => ("i32", "i64"),
                FpTrunc => ("double", "float"),
                FpExt => ("float", "double"),
                FpToUi | FpToSi | Bitcast => ("double", "i64"),
                UiToFp | SiToFp => ("i64", "double"),
                PtrToInt | PtrToAddr => ("ptr", "i64"),
                IntToPtr => ("i64", "ptr"),
                AddrSpaceCast => ("ptr", "ptr addrspace(1)"),
                _ => ("i32", "i32"),
            };
            self.snippet(name, op.as_str(), &format!("${{1:{from}}} %${{2:value}} to ${{3:{to}}}"));
        }
    }

    pub(super) fn result_type(&mut self, here: InFunction<'_>) {
        match here.function.result_type() {
            Type::UNKNOWN => self.types(),
            ty => self.add(Item::new(ItemKind::Type, here.module.context().spell_type(ty))),
        }
    }

    /// What may follow an opcode. Returns whether one of these must come before a type.
    pub(super) fn operator_words(&mut self, opcode: Option<Token>) -> bool {
        let Some(text) = opcode.and_then(Token::spelling).map(str::as_bytes) else { return false };
        let (choices, flags): (Vec<&str>, Flags) = match opcode {
            Some(Token::ICmp) => (IntPredicate::ALL.iter().map(|word| word.as_str()).collect(), Flags::SAMESIGN),
            Some(Token::FCmp) => (FloatPredicate::ALL.iter().map(|word| word.as_str()).collect(), Flags::FAST),
            Some(Token::AtomicRmw) => (AtomicOp::ALL.iter().map(|word| word.as_str()).collect(), Flags::VOLATILE),
            Some(Token::Fence) => (vec!["acquire", "release", "acq_rel", "seq_cst"], Flags::empty()),
            Some(Token::Load | Token::Store | Token::CmpXchg) => (Vec::new(), Flags::VOLATILE),
            Some(Token::GetElementPtr) => (Vec::new(), Op::GetElementPtr(Type::I8).allowed_flags()),
            Some(Token::FNeg) => (Vec::new(), Flags::FAST),
            _ => (
                Vec::new(),
                BinaryOp::from_text(text)
                    .map(Op::Binary)
                    .or(CastOp::from_text(text).map(Op::Cast))
                    .map_or(Flags::empty(), Op::allowed_flags),
            ),
        };
        let is_written =
            |word: &str| self.statement.words.iter().skip(1).any(|written| written.text == word.as_bytes());
        if choices.iter().any(|choice| is_written(choice)) {
            return false;
        }
        let flags = Flags::SPELLINGS
            .iter()
            .filter(|(word, flag)| flags.contains(*flag) && !is_written(word))
            .map(|&(word, _)| word);
        let must_choose = !choices.is_empty();
        self.keywords(choices.into_iter().chain(flags).collect::<Vec<_>>());
        must_choose
    }

    pub(super) fn types(&mut self) {
        let floats = FloatKind::ALL.iter().map(|kind| kind.as_str());
        ["i32", "i64", "ptr", "i8", "i1", "i16", "i128", "void"]
            .into_iter()
            .chain(floats)
            .for_each(|word| self.add(Self::explained(ItemKind::Type, word, false)));
        self.named_types();
    }

    pub(super) fn attributes(&mut self, place: Allowed) {
        self.keywords(
            AttributeKind::ALL.iter().filter(|kind| kind.allowed().contains(place)).map(|kind| kind.as_str()),
        );
        if place == Allowed::FUNCTION && self.statement.first() != Some(Token::Attributes) {
            self.attribute_groups();
        }
    }

    pub(super) fn global_words(&mut self) {
        let is_variable = self.statement.first() == Some(Token::Global);
        let own: &[&str] =
            if is_variable { &["global", "constant", "unnamed_addr", "thread_local", "alias"] } else { &["fastcc"] };
        self.keywords(
            own.iter()
                .copied()
                .chain(Linkage::ALL.iter().map(|linkage| linkage.as_str()))
                .chain(["dso_local", "hidden"]),
        );
    }

    pub(super) fn metadata_words(&mut self) {
        if self.statement.first() != Some(Token::MetadataId) {
            self.keywords(ATTACHMENTS.iter().copied());
        }
        NodeKind::ALL
            .iter()
            .filter(|&&kind| kind != NodeKind::Tuple)
            .for_each(|kind| self.add(Item::new(ItemKind::Type, format!("!{kind}"))));
    }
}
