//! Questions that many passes ask about the function that they work on.

use ir_syntax::ir::Inst;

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
}
