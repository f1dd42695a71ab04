//! Questions that many passes ask about the function that they work on.

use ir_syntax::ir::{AttributeKind, Block, ConstantKind, Inst, Op, Origin, Type, Value};
use ir_syntax::meaning::library::LibraryFunction;

use super::FunctionContext;
use crate::analysis::frequency::Frequencies;
use crate::semantics::calls::is_must_tail;
use crate::semantics::effects::Effects;
use crate::semantics::program::Program;
use crate::target::{NoVectors, Target};
use crate::transform::insert::Inserter;
use crate::transform::motion::replace_and_sweep;

impl<'a> FunctionContext<'a> {
    pub(crate) fn program(&self) -> Program<'a> {
        Program { module: self.module, earlier: self.earlier, memo: self.memo }
    }

    pub(crate) fn effects(&self, inst: Inst) -> Effects {
        Effects::of(self.program(), &self.editor, inst)
    }

    pub(crate) fn before(&mut self, inst: Inst) -> Inserter<'_> {
        Inserter { program: self.program(), editor: &mut self.editor, before: inst }
    }

    /// Replaces an instruction, and removes what only it used. A new value takes over its name.
    pub(crate) fn replace(&mut self, inst: Inst, value: impl Into<Value>) {
        let (value, editor) = (value.into(), &mut self.editor);
        let heir = value.inst().filter(|&heir| editor.origin(heir) == Origin::New && editor.use_count(heir) == 0);
        if let Some((heir, name)) = heir.zip(editor.value_name(inst)) {
            editor.set_name(heir, name);
        }
        replace_and_sweep(self.program(), &mut self.editor, inst, value);
    }

    /// The instructions that the entry reaches and that pass a test, in reverse postorder.
    pub(crate) fn find(&self, test: impl Fn(Op) -> bool) -> Vec<Inst> {
        let cfg = self.cfg();
        let all = cfg.reverse_postorder().iter().flat_map(|&block| self.editor.insts(block));
        all.filter(|&inst| test(self.editor.op(inst))).collect()
    }

    /// The plain calls of the C library. One that must stay as it is, for a bundle or for `musttail`, is left out.
    pub(crate) fn library_calls(&self) -> Vec<(Inst, LibraryFunction)> {
        let editor = &self.editor;
        let is_plain =
            |call| editor.call_info(call).is_some_and(|info| info.bundles.is_empty()) && !is_must_tail(editor, call);
        let known = |call| Some((call, self.module.library_call(editor, call).filter(|_| is_plain(call))?));
        self.find(|op| matches!(op, Op::Call(_))).into_iter().filter_map(known).collect()
    }

    /// Computed anew on each request, since a change to a condition or a call changes the guesses.
    pub(crate) fn frequencies(&self) -> Frequencies {
        Frequencies::new(self.module, &self.editor, &self.cfg(), &self.loops())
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

    pub(crate) fn at_end(&mut self, block: Block) -> Inserter<'_> {
        self.before(self.editor.terminator(block).expect("a block has a terminator"))
    }

    pub(crate) fn target(&self) -> Result<Target, NoVectors> {
        Target::of(self.module, &self.editor, self.cpu)
    }

    /// Whether a value that equals this constant may be exchanged with it. A pointer that equals another may still
    /// reach another object, but one that is null reaches none.
    pub(crate) fn is_interchangeable(&self, constant: Value) -> bool {
        match self.editor.constant(constant).map(|it| &it.kind) {
            Some(ConstantKind::Int(_)) => true,
            Some(ConstantKind::Zero) => self.editor.ty(constant) == Type::PTR && self.is_null_invalid(),
            _ => false,
        }
    }

    /// Why the function's code must not grow, if so.
    pub(crate) fn size_obstacle(&self) -> Option<String> {
        let kind =
            [AttributeKind::MinSize, AttributeKind::OptSize].into_iter().find(|&kind| self.has_attribute(kind))?;
        Some(format!("the function is `{}`", kind.as_str()))
    }
}
