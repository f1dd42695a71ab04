//! Questions that many passes ask about the function that they work on.

use ir_syntax::ir::{AttributeKind, Inst};

use super::FunctionContext;
use crate::semantics::effects::Effects;
use crate::semantics::program::Program;

impl<'a> FunctionContext<'a> {
    pub(crate) fn program(&self) -> Program<'a> {
        Program { module: self.module, earlier: self.earlier }
    }

    pub(crate) fn effects(&self, inst: Inst) -> Effects {
        Effects::of(self.program(), &self.editor, inst)
    }

    pub(crate) fn has_attribute(&self, kind: AttributeKind) -> bool {
        self.module.has_attribute(self.editor.header().attributes, kind)
    }

    /// Whether the function has the attribute `"key"="true"`.
    pub(crate) fn switches_on(&self, key: &str) -> bool {
        self.module.attributes(self.editor.header().attributes).any(|it| it.switches_on(self.module.context(), key))
    }

    /// Whether an access through a null pointer is sure to be undefined here.
    pub(crate) fn is_null_invalid(&self) -> bool {
        !self.has_attribute(AttributeKind::NullPointerIsValid)
            && !self.module.has_unknown_attributes(self.editor.header().attributes)
    }

    /// Why the function's code must not grow, if so.
    pub(crate) fn size_obstacle(&self) -> Option<String> {
        let kind =
            [AttributeKind::MinSize, AttributeKind::OptSize].into_iter().find(|&kind| self.has_attribute(kind))?;
        Some(format!("the function is `{}`", kind.as_str()))
    }
}
