//! The fields that each kind of debug-info node takes.

use std::sync::LazyLock;

use super::debug_words::{known_word, nearest_word};
use super::state::{FieldDraft, State};
use crate::dialect::Construct;
use crate::ir::{NodeClass, NodeKind};
use crate::lex::{Token, parse_integer};
use crate::{Code, Diagnostic, Span, nearest};

/// Each field is `name=shape`. A `!` after the name marks a required one, and `@N` one that came with LLVM N. A shape
/// that is a [`NodeClass`] takes such a node, or `null` unless it ends in `+`.
fn fields_of(kind: NodeKind) -> &'static str {
    use NodeKind::*;
    match kind {
        Tuple | Expression | ArgList | AssignId => "",
        Location => {
            "line=u32 column=u16 scope!=LocalScope+ inlinedAt=Location isImplicitCode=bool atomGroup@21=u64 atomRank@21=u8"
        }
        LocalVariable => {
            "name=text arg=u16 scope!=LocalScope+ file=File line=u32 type=Type flags=DIFlag align=u32 annotations=node"
        }
        DerivedType => {
            "tag!=DW_TAG_ name=text scope=Scope file=File line=u32 baseType!=Type size=size align=u32 offset=size \
             flags=DIFlag extraData=node dwarfAddressSpace=u32 annotations=node ptrAuthKey@19=u8 \
             ptrAuthIsAddressDiscriminated@19=bool ptrAuthExtraDiscriminator@19=u16 ptrAuthIsaPointer@19=bool \
             ptrAuthAuthenticatesNullValues@19=bool"
        }
        LexicalBlock => "scope!=LocalScope+ file=node line=u32 column=u16",
        LexicalBlockFile => "scope!=LocalScope+ file=node discriminator!=u32",
        Subprogram => {
            "name=text linkageName=text scope=Scope file=File line=u32 type=Signature scopeLine=u32 flags=DIFlag \
             spFlags=DISPFlag unit=Unit templateParams=[TemplateParameter] declaration=Subprogram retainedNodes=[Retained] isLocal=bool \
             isDefinition=bool containingType=Type virtuality=DW_VIRTUALITY_ virtualIndex=u32 thisAdjustment=int \
             isOptimized=bool thrownTypes=[Type] annotations=node targetFuncName@15=text keyInstructions@21=bool"
        }
        BasicType => {
            "tag=DW_TAG_ name=text size=size align=u32 encoding=DW_ATE_ flags=DIFlag num_extra_inhabitants@20=u32 \
             dataSize@22=u32 scope@23=Scope file@23=File line@23=u32"
        }
        FixedPointType => {
            "tag=DW_TAG_ name=text size=size align=u32 encoding=DW_ATE_ flags=DIFlag kind=Binary,Decimal,Rational factor=int \
             numerator=int denominator=int scope@23=Scope file@23=File line@23=u32"
        }
        CommonBlock => "scope!=Scope declaration=GlobalVariable name=text file=node line=u32",
        CompileUnit => {
            "language=DW_LANG_ file!=File+ producer=text isOptimized=bool flags=text runtimeVersion=u32 \
             splitDebugFilename=text emissionKind=NoDebug,FullDebug,LineTablesOnly,DebugDirectivesOnly enums=[Type] retainedTypes=[RetainedType] globals=[GlobalExpression] imports=[Import] \
             macros=[Macro] dwoId=u64 splitDebugInlining=bool debugInfoForProfiling=bool nameTableKind=Default,GNU,None,Apple \
             rangesBaseAddress=bool sysroot=text sdk=text sourceLanguageName@22=DW_LNAME_ \
             sourceLanguageVersion@22=u32 dialect@23=word"
        }
        CompositeType => {
            "tag!=DW_TAG_ name=text scope=Scope file=File line=u32 baseType=Type size=size align=u32 offset=size \
             flags=DIFlag elements=Tuple runtimeLang=DW_LANG_ vtableHolder=Type templateParams=[TemplateParameter] identifier=text \
             discriminator=Member dataLocation=node associated=node allocated=node rank=size annotations=node \
             num_extra_inhabitants@20=u32 specification@20=node enumKind@21=DW_APPLE_ENUM_KIND_ bitStride@21=node"
        }
        Enumerator => "name!=text value!=int isUnsigned=bool",
        File => "filename!=text directory!=text checksumkind=CSK_ checksum=text source=text",
        Generic => "tag!=DW_TAG_ header=text operands=list",
        GenericSubrange | Subrange => "count=bound lowerBound=bound upperBound=bound stride=bound",
        SubrangeType => {
            "name=text file=node line=u32 scope=node baseType=Type size=size align=u32 flags=DIFlag \
             lowerBound=size upperBound=size stride=size bias=size"
        }
        GlobalVariable => {
            "name=text scope=Scope linkageName=text file=File line=u32 type=Type isLocal=bool isDefinition=bool \
             templateParams=node declaration=Member align=u32 annotations=node"
        }
        GlobalVariableExpression => "var!=GlobalVariable expr!=Expression",
        ImportedEntity => "tag!=DW_TAG_ scope!=Scope entity=node file=node line=u32 name=text elements=node",
        Label => {
            "scope!=LocalScope+ name!=text file!=File line!=u32 column@21=u16 isArtificial@21=bool coroSuspendIdx@21=u32"
        }
        Macro => "type!=DW_MACINFO_ line=u32 name!=text value=text",
        MacroFile => "type=DW_MACINFO_ line=u32 file!=File nodes=[Macro]",
        Module => {
            "scope!=node name!=text configMacros=text includePath=text apinotes=text file=node line=u32 isDecl=bool"
        }
        Namespace => "name=text scope!=Scope exportSymbols=bool",
        ObjCProperty => "name=text file=File line=u32 setter=text getter=text attributes=u32 type=Type",
        StringType => {
            "tag=DW_TAG_ name=text stringLength=node stringLengthExpression=node stringLocationExpression=node \
             size=size align=u32 encoding=DW_ATE_"
        }
        SubroutineType => "flags=DIFlag cc=DW_CC_ types!=[Type]",
        TemplateTypeParameter => "name=text type!=Type defaulted=bool",
        TemplateValueParameter => "tag=DW_TAG_ name=text type=Type defaulted=bool value!=node",
    }
}

#[derive(Clone, Copy)]
enum Shape {
    Unsigned(u64),
    Signed,
    Bool,
    Text,
    Node {
        class: NodeClass,
        nullable: bool,
    },
    NumberOr(NodeClass),
    /// A number below their count, or one of these words, which commas part.
    OneOf(&'static str),
    /// A number, or a word that starts so.
    Named(&'static str),
    List,
}

struct Spec {
    name: &'static str,
    shape: Shape,
    since: u8,
}

struct Specs {
    fields: Vec<Spec>,
    /// A bit for each required field.
    required: u32,
}

static SPECS: LazyLock<Vec<Specs>> = LazyLock::new(|| NodeKind::ALL.iter().map(|&kind| Specs::new(kind)).collect());

impl Specs {
    fn new(kind: NodeKind) -> Self {
        let mut specs = Self { fields: Vec::new(), required: 0 };
        for (name, shape) in fields_of(kind).split_whitespace().filter_map(|field| field.split_once('=')) {
            let (name, since) =
                name.split_once('@').map_or((name, 14), |(name, since)| (name, since.parse().unwrap_or(14)));
            specs.required |= u32::from(name.ends_with('!')) << specs.fields.len();
            let shape = match shape {
                "u8" => Shape::Unsigned(u8::MAX.into()),
                "u16" => Shape::Unsigned(u16::MAX.into()),
                "u32" => Shape::Unsigned(u32::MAX.into()),
                "u64" => Shape::Unsigned(u64::MAX),
                "int" => Shape::Signed,
                "bool" => Shape::Bool,
                "text" => Shape::Text,
                "size" => Shape::NumberOr(NodeClass::Any),
                "bound" => Shape::NumberOr(NodeClass::Bound),
                _ if let Some(&class) =
                    NodeClass::ALL.iter().find(|class| class.as_str() == shape.trim_end_matches('+')) =>
                {
                    Shape::Node { class, nullable: !shape.ends_with('+') }
                }
                _ if shape.contains(',') => Shape::OneOf(shape),
                "list" => Shape::List,
                "word" => Shape::Named(""),
                prefix => Shape::Named(prefix),
            };
            specs.fields.push(Spec { name: name.trim_end_matches('!'), shape, since });
        }
        specs
    }
}

impl State {
    /// Checks the fields from `base` on, which are those of the node whose kind is written at `span`.
    pub(super) fn check_fields(&mut self, kind: NodeKind, distinct: bool, base: usize, span: Span) {
        if matches!(kind, NodeKind::Tuple | NodeKind::ArgList) {
            return;
        }
        let specs = &SPECS[kind as usize];
        let mut seen = 0u32;
        for index in base..self.fields.len() {
            let field = self.fields[index];
            let checked = match kind {
                NodeKind::Expression => self.check_operation(field),
                _ => self.check_field(kind, specs, field, &mut seen),
            };
            if let Err(error) = checked {
                return self.item.diagnostics.push(error);
            }
        }
        if let Some(missing) = specs.fields.get((specs.required & !seen).trailing_zeros() as usize) {
            self.error(Code::InvalidMetadata, span, format!("`!{kind}` needs the field `{}`", missing.name));
        } else if !distinct && matches!(kind, NodeKind::CompileUnit | NodeKind::AssignId) {
            self.error(Code::InvalidMetadata, span, format!("`!{kind}` must be `distinct`"));
        } else {
            self.check_node_rules(kind, distinct, base, span);
        }
    }

    fn field_error(&self, field: FieldDraft, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(Code::InvalidMetadata, self.span_between(field.start, field.end), message)
    }

    fn check_operation(&mut self, field: FieldDraft) -> Result<(), Diagnostic> {
        let text = self.text(field.start);
        match self.kind(field.start) {
            _ if field.label.is_some() => {}
            Token::Integer if parse_integer(text).is_ok_and(|value| u64::try_from(value).is_ok()) => return Ok(()),
            _ if text.starts_with(b"DW_OP_") || text.starts_with(b"DW_ATE_") => return self.check_words(field, "DW_"),
            _ => {}
        }
        Err(self.field_error(field, "expected a `DW_OP_` operation or an unsigned 64-bit number"))
    }

    fn check_words(&mut self, field: FieldDraft, prefix: &str) -> Result<(), Diagnostic> {
        for at in (field.start..field.end).step_by(2) {
            let span = self.span(at);
            match known_word(self.text(at)) {
                Some(construct) => self.require(construct, span),
                None if self.kind(at) == Token::Integer => {}
                None => {
                    let word = self.quote(span);
                    let error = Diagnostic::error(Code::InvalidMetadata, span, format!("LLVM does not know `{word}`"));
                    return Err(error.with_spelling(nearest_word(&word, prefix)));
                }
            }
        }
        Ok(())
    }

    /// What is written in place is judged now, and a reference once all nodes are known.
    fn check_class(&mut self, field: FieldDraft, class: NodeClass) {
        let kind = match self.kind(field.start) {
            _ if class == NodeClass::Any => return,
            Token::MetadataId => return self.item.node_classes[field.mentions - 1] = class,
            Token::MetadataName => NodeKind::from_text(&self.text(field.start)[1..]),
            Token::Bang => (self.kind(field.start + 1) == Token::OpenBrace).then_some(NodeKind::Tuple),
            _ => return,
        };
        if !kind.is_some_and(|kind| class.admits(kind)) {
            let message = format!("this must be {}", class.description());
            self.item.diagnostics.push(Diagnostic::warning(Code::InvalidDebugInfo, self.span(field.start), message));
        }
    }

    fn check_field(
        &mut self,
        kind: NodeKind,
        specs: &Specs,
        field: FieldDraft,
        seen: &mut u32,
    ) -> Result<(), Diagnostic> {
        let label = field.label.ok_or_else(|| self.field_error(field, "expected a field's name and a colon first"))?;
        let (text, span) = (self.text(label), self.span(label));
        let (name, span) = (&text[..text.len() - 1], Span::new(span.start, span.end - 1));
        let Some(index) = specs.fields.iter().position(|spec| spec.name.as_bytes() == name) else {
            let name = self.quote(span);
            let error = Diagnostic::error(Code::InvalidMetadata, span, format!("`!{kind}` has no field `{name}`"));
            return Err(error.with_spelling(nearest(&name, specs.fields.iter().map(|spec| spec.name))));
        };
        let spec = &specs.fields[index];
        if *seen & 1 << index != 0 {
            return Err(Diagnostic::error(Code::InvalidMetadata, span, format!("`{}` is given twice", spec.name)));
        }
        *seen |= 1 << index;
        self.require(Construct::metadata_field(spec.name, spec.since), span);
        if let Some(wanted) = self.wanted_instead(spec.shape, field) {
            return Err(self.field_error(field, format!("`{}` takes {wanted}", spec.name)));
        }
        match spec.shape {
            Shape::Node { class, .. } | Shape::NumberOr(class) => self.check_class(field, class),
            Shape::Named(prefix) if !prefix.is_empty() => self.check_words(field, prefix)?,
            _ => {}
        }
        Ok(())
    }

    /// What the field should have been, if it has the wrong shape.
    fn wanted_instead(&self, shape: Shape, field: FieldDraft) -> Option<String> {
        let token = self.kind(field.start);
        let is_node = !matches!(token, Token::Integer | Token::Word | Token::True | Token::False | Token::String);
        let fits = |max: u64| {
            token == Token::Integer
                && parse_integer(self.text(field.start)).is_ok_and(|value| (0..=max.into()).contains(&value))
        };
        let is_named = |prefix: &str| {
            (field.start..field.end).step_by(2).all(|at| match self.kind(at) {
                Token::Integer => {
                    parse_integer(self.text(at)).is_ok_and(|value| (0..=largest(prefix)).contains(&value))
                }
                token => token == Token::Word && self.text(at).starts_with(prefix.as_bytes()),
            })
        };
        Some(match shape {
            Shape::Unsigned(max) if !fits(max) => format!("a number from 0 to {max}"),
            Shape::Signed if token != Token::Integer => "an integer".to_owned(),
            Shape::Bool if !matches!(token, Token::True | Token::False) => "`true` or `false`".to_owned(),
            Shape::Text if token != Token::String => "a string".to_owned(),
            Shape::Node { nullable: false, .. } if token == Token::Null => "a node, and cannot be `null`".to_owned(),
            Shape::Node { .. } if !is_node => "metadata, such as `!0`".to_owned(),
            Shape::OneOf(words)
                if !fits(words.matches(',').count() as u64)
                    && words.split(',').all(|word| !self.is_word(field.start, word)) =>
            {
                format!("one of {}", words.replace(',', ", "))
            }
            Shape::NumberOr(_) if !is_node && token != Token::Integer => "a number or a node".to_owned(),
            Shape::Named("CSK_") if !is_named("CSK_") => "`CSK_MD5`, `CSK_SHA1` or `CSK_SHA256`".to_owned(),
            Shape::Named("") if !is_named("") => "a word or a number".to_owned(),
            Shape::Named(prefix) if !is_named(prefix) => {
                format!("a word that starts with `{prefix}`, or a number up to {}", largest(prefix))
            }
            Shape::List if token != Token::OpenBrace => "a list in braces".to_owned(),
            _ => return None,
        })
    }
}

/// The greatest number that may stand for a word with this prefix.
fn largest(prefix: &str) -> i128 {
    match prefix {
        "CSK_" => -1,
        "DW_VIRTUALITY_" => 2,
        "DW_ATE_" | "DW_CC_" | "DW_MACINFO_" => 0xFF,
        "DW_TAG_" | "DW_LANG_" | "DW_LNAME_" => 0xFFFF,
        _ => u32::MAX.into(),
    }
}
