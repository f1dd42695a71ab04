//! Sets of debug-information nodes that a field or an operand may refer to.

use super::NodeKind;
use crate::spelled::spelled_enum;

spelled_enum! {
    /// Spelled as in the table of fields.
    pub(crate) enum NodeClass {
        Any = "node", Type = "Type", Scope = "Scope", LocalScope = "LocalScope", File = "File", Location = "Location",
        Subprogram = "Subprogram", Signature = "Signature", Unit = "Unit", Member = "Member", Bound = "Bound",
        Expression = "Expression", GlobalVariable = "GlobalVariable", GlobalExpression = "GlobalExpression",
        LocalVariable = "LocalVariable", Label = "Label", Tuple = "Tuple", TemplateParameter = "TemplateParameter",
        Import = "Import", Macro = "Macro", Retained = "Retained", RetainedType = "RetainedType",
        Types = "[Type]", TemplateParameters = "[TemplateParameter]", GlobalExpressions = "[GlobalExpression]",
        Imports = "[Import]", Macros = "[Macro]", RetainedNodes = "[Retained]", RetainedTypes = "[RetainedType]",
    }
}

impl NodeClass {
    /// The class of its members, if it is a list.
    pub(crate) fn members(self) -> Option<Self> {
        Self::from_text(self.as_str().strip_prefix('[')?.strip_suffix(']')?.as_bytes())
    }

    fn kinds(self) -> &'static [NodeKind] {
        use NodeKind::*;
        match self {
            Self::Any => NodeKind::ALL,
            Self::Type => {
                &[DerivedType, CompositeType, BasicType, SubroutineType, StringType, SubrangeType, FixedPointType]
            }
            Self::Scope => {
                &[Subprogram, LexicalBlock, LexicalBlockFile, File, CompileUnit, Namespace, Module, CommonBlock]
            }
            Self::LocalScope => &[Subprogram, LexicalBlock, LexicalBlockFile],
            Self::File => &[File],
            Self::Location => &[Location],
            Self::Subprogram | Self::RetainedType => &[Subprogram],
            Self::Signature => &[SubroutineType],
            Self::Unit => &[CompileUnit],
            Self::Member => &[DerivedType],
            Self::Bound => &[LocalVariable, GlobalVariable, Expression],
            Self::Expression => &[Expression],
            Self::GlobalVariable => &[GlobalVariable],
            Self::GlobalExpression => &[GlobalVariableExpression],
            Self::LocalVariable => &[LocalVariable],
            Self::Label => &[Label],
            Self::TemplateParameter => &[TemplateTypeParameter, TemplateValueParameter],
            Self::Import => &[ImportedEntity],
            Self::Macro => &[Macro, MacroFile],
            Self::Retained => &[LocalVariable, Label, ImportedEntity, GlobalVariableExpression],
            _ => &[Tuple],
        }
    }

    fn has_types(self) -> bool {
        matches!(self, Self::Scope | Self::Retained | Self::RetainedType)
    }

    pub(crate) fn admits(self, kind: NodeKind) -> bool {
        self.kinds().contains(&kind) || self.has_types() && Self::Type.admits(kind)
    }

    pub(crate) fn description(self) -> String {
        match (self, self.members()) {
            (_, Some(members)) => format!("a list in which each is {}", members.description()),
            (Self::Type, _) => "a type, such as a `!DIBasicType`".to_owned(),
            (Self::Scope, _) => "a scope, such as a `!DIFile`, a `!DISubprogram` or a type".to_owned(),
            (Self::Tuple, _) => "a list".to_owned(),
            _ => {
                let kinds = self.kinds().iter().map(|kind| format!("a `!{kind}`"));
                kinds.chain(self.has_types().then(|| "a type".to_owned())).collect::<Vec<_>>().join(" or ")
            }
        }
    }
}
