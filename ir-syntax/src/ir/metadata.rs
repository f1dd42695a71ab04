//! Metadata. A module keeps only where its numbered nodes are, and parses one when it is asked for.

use super::{Const, Symbol};
use crate::Span;
use crate::spelled::spelled_enum;

/// A metadata operand: a reference such as `!7`, or an interned [`MetadataKind`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Metadata {
    Numbered(u32),
    Inline(InlineMetadata),
}

/// An interned [`MetadataKind`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct InlineMetadata(pub(super) u32);

/// A metadata operand that is written in place.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum MetadataKind {
    Null,
    /// `!"text"`, or a string in a field.
    Text(Symbol),
    Value(Const),
    /// A number or a word in a field, as written: `12`, `DW_TAG_member`, `DIFlagA | DIFlagB`, `true`.
    Word(Symbol),
    /// A node written in place, or made by a pass. The printer gives a number to one that is new.
    Node(Node),
    /// Inside a new distinct node, that node itself, as a loop id needs.
    Enclosing,
}

/// `!{…}`, or a specialized node such as `!DILocation(…)`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Node {
    pub kind: NodeKind,
    pub distinct: bool,
    pub fields: Box<[Field]>,
    /// Keeps new distinct nodes with equal fields apart.
    pub(crate) serial: u32,
}

/// An element of a node. In a tuple or an expression its name is [`Symbol::EMPTY`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Field {
    pub name: Symbol,
    pub value: Metadata,
}

/// `!kind !node` on an instruction or a global.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Attachment {
    pub kind: Symbol,
    pub node: Metadata,
    /// From the kind to the end of the node; empty if a pass made it.
    pub span: Span,
}

spelled_enum! {
    /// The word after a node's `!`.
    #[non_exhaustive]
    pub enum NodeKind {
        Tuple = "",
        Location = "DILocation",
        Expression = "DIExpression",
        LocalVariable = "DILocalVariable",
        DerivedType = "DIDerivedType",
        LexicalBlock = "DILexicalBlock",
        Subprogram = "DISubprogram",
        ArgList = "DIArgList",
        AssignId = "DIAssignID",
        BasicType = "DIBasicType",
        CommonBlock = "DICommonBlock",
        CompileUnit = "DICompileUnit",
        CompositeType = "DICompositeType",
        Enumerator = "DIEnumerator",
        File = "DIFile",
        FixedPointType = "DIFixedPointType",
        Generic = "GenericDINode",
        GenericSubrange = "DIGenericSubrange",
        GlobalVariable = "DIGlobalVariable",
        GlobalVariableExpression = "DIGlobalVariableExpression",
        ImportedEntity = "DIImportedEntity",
        Label = "DILabel",
        LexicalBlockFile = "DILexicalBlockFile",
        Macro = "DIMacro",
        MacroFile = "DIMacroFile",
        Module = "DIModule",
        Namespace = "DINamespace",
        ObjCProperty = "DIObjCProperty",
        StringType = "DIStringType",
        Subrange = "DISubrange",
        SubrangeType = "DISubrangeType",
        SubroutineType = "DISubroutineType",
        TemplateTypeParameter = "DITemplateTypeParameter",
        TemplateValueParameter = "DITemplateValueParameter",
    }
}

impl Metadata {
    /// `null`
    pub const NULL: Self = Self::Inline(InlineMetadata(0));

    /// The 7 of `!7`.
    pub fn number(self) -> Option<u32> {
        if let Self::Numbered(id) = self { Some(id) } else { None }
    }
}

impl Node {
    /// A node that is not `distinct`.
    pub fn new(kind: NodeKind, fields: impl IntoIterator<Item = Field>) -> Self {
        Self { kind, distinct: false, fields: fields.into_iter().collect(), serial: 0 }
    }

    /// `!{…}`.
    pub fn tuple(elements: impl IntoIterator<Item = Metadata>) -> Self {
        Self::new(NodeKind::Tuple, elements.into_iter().map(|value| Field { name: Symbol::EMPTY, value }))
    }

    /// The fields' values, in order.
    pub fn elements(&self) -> impl ExactSizeIterator<Item = Metadata> + DoubleEndedIterator + '_ {
        self.fields.iter().map(|field| field.value)
    }

    /// One of a tuple's elements, counted from 0.
    pub fn element(&self, index: usize) -> Option<Metadata> {
        self.fields.get(index).map(|field| field.value)
    }
}
