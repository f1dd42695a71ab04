//! What a pass is given, and how one is run.

use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use ir_syntax::edit::{Change, Editor};
use ir_syntax::graph::{Cfg, Dominators};
use ir_syntax::ir::{Block, Function, Name, Value};
use ir_syntax::{Module, Span};

use super::{Pass, Remark, RemarkKind, Scope};
use crate::analysis::cache::AnalysisCache;
use crate::analysis::call_graph::CallGraph;
use crate::analysis::loops::Loops;
use crate::semantics::program::Program;

/// What the contexts of all functions have in common.
#[derive(Clone, Copy)]
pub(crate) struct Shared<'a> {
    pub(crate) module: &'a Module,
    pub(crate) earlier: &'a Change,
    pub(crate) cancelled: &'a AtomicBool,
    pub(crate) checks_pointees: bool,
    pub(crate) calls: Option<&'a CallGraph>,
}

/// One function on its way through passes.
///
/// An analysis is of the graph as it is when asked for. A pass may hold one while it edits, to solve first and mutate
/// after; asking again gives a fresh one.
pub(crate) struct FunctionContext<'a> {
    pub(crate) editor: Editor,
    /// The module as it was before any pass.
    pub(crate) module: &'a Module,
    /// What earlier steps have done to the other functions and the globals.
    pub(crate) earlier: &'a Change,
    /// The block at the editor's cursor. With one, a loop pass acts only on the innermost loop around it.
    pub(crate) focus: Option<Block>,
    /// The calls as they were before this group of passes, if it goes through a whole module with callees first.
    pub(crate) calls: Option<&'a CallGraph>,
    analyses: AnalysisCache,
    cancelled: &'a AtomicBool,
    checks_pointees: bool,
    pass: Option<&'static Pass>,
    remarks: Vec<Remark>,
}

impl<'a> FunctionContext<'a> {
    pub(crate) fn new(shared: Shared<'a>, function: &Function) -> Self {
        let Shared { module, earlier, cancelled, checks_pointees, calls } = shared;
        let (editor, analyses) = (Editor::new(function), AnalysisCache::default());
        Self {
            editor,
            module,
            earlier,
            focus: None,
            calls,
            analyses,
            cancelled,
            checks_pointees,
            pass: None,
            remarks: Vec::new(),
        }
    }

    pub(crate) fn cfg(&self) -> Rc<Cfg> {
        self.analyses.cfg(&self.editor)
    }

    pub(crate) fn dominators(&self) -> Rc<Dominators> {
        self.analyses.dominators(&self.editor)
    }

    pub(crate) fn loops(&self) -> Rc<Loops> {
        self.analyses.loops(&self.editor)
    }

    /// Whether nobody wants the result any more. A long pass may then return in any state.
    pub(crate) fn is_cancelled(&self) -> bool {
        self.cancelled.load(Ordering::Relaxed)
    }

    /// Says what was done at an instruction or a block, which may since have been removed.
    pub(crate) fn done(&mut self, at: impl Into<Value>, message: impl Into<String>) {
        self.remark(RemarkKind::Done, span_of(&self.editor, at.into()), message.into());
    }

    /// Says what was not done at an instruction or a block, and why.
    pub(crate) fn missed(&mut self, at: impl Into<Value>, message: impl Into<String>) {
        self.remark(RemarkKind::Missed, span_of(&self.editor, at.into()), message.into());
    }

    fn remark(&mut self, kind: RemarkKind, span: Span, message: String) {
        let span = in_document(self.module, &self.editor, span);
        self.remarks.extend(self.pass.map(|pass| Remark { span, pass, kind, message }));
    }

    pub(crate) fn take_remarks(&mut self) -> Vec<Remark> {
        std::mem::take(&mut self.remarks)
    }

    /// Runs a function or loop pass, and says whether it changed anything.
    pub(crate) fn run(&mut self, pass: &'static Pass) -> bool {
        let code = match pass.scope {
            Scope::Loops(_) if self.loops().is_empty() => return false,
            Scope::Function(code) | Scope::Loops(code) | Scope::CalleesFirst(code) => code,
            Scope::Module(_) => panic!("`{}` is not a pass on one function", pass.name),
        };
        let revision = self.editor.revision();
        self.pass = Some(pass);
        match self.checks_pointees.then(|| pass.obstacle(self.module)).flatten() {
            Some(reason) => self.remark(RemarkKind::Missed, self.editor.header().name_span, reason),
            None => code(self),
        }
        self.editor.revision() != revision
    }
}

/// A whole module on its way through one pass.
pub(crate) struct ModuleContext<'a> {
    /// The module as it was before any pass.
    pub(crate) module: &'a Module,
    /// What has been done to it so far. The pass adds to this.
    pub(crate) change: &'a mut Change,
    /// Whether the pass may change a function: not if it is `optnone`, has errors or was not asked for.
    pub(crate) may_change: &'a dyn Fn(&Function) -> bool,
    pub(crate) pass: &'static Pass,
    pub(crate) remarks: &'a mut Vec<Remark>,
}

impl ModuleContext<'_> {
    pub(crate) fn program(&self) -> Program<'_> {
        Program { module: self.module, earlier: self.change }
    }

    pub(crate) fn function(&self, name: Name) -> Option<&Arc<Function>> {
        self.change.function(self.module, name)
    }

    /// The functions that are left, as they now are, in text order.
    pub(crate) fn functions(&self) -> Vec<Arc<Function>> {
        self.module.functions().filter_map(|written| self.function(written.name()).cloned()).collect()
    }

    /// Takes an edited function into the change.
    pub(crate) fn keep(&mut self, editor: Editor) {
        if editor.revision() > 0 {
            self.change.set_function(editor.finish());
        }
    }

    /// Says what was done to a global.
    pub(crate) fn done(&mut self, global: Name, message: String) {
        let written = self.module.global(global);
        let span = written.map_or(Span::at(self.module.span().start), |written| written.absolute(written.name_span));
        self.remarks.push(Remark { span, pass: self.pass, kind: RemarkKind::Done, message });
    }

    /// Says what was done at one of a function's values.
    pub(crate) fn done_in(&mut self, function: &Function, at: Value, message: String) {
        let span = in_document(self.module, function, span_of(function, at));
        self.remarks.push(Remark { span, pass: self.pass, kind: RemarkKind::Done, message });
    }
}

fn span_of(function: &Function, at: Value) -> Span {
    match at {
        Value::Inst(inst) => function.span(inst),
        _ => function.definition_span(at).unwrap_or(function.header().name_span),
    }
}

fn in_document(module: &Module, function: &Function, span: Span) -> Span {
    module.function(function.name()).map_or(Span::at(module.span().start), |located| located.absolute(span))
}
