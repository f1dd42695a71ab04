//! What a pass is given, and how one is run.

use std::cell::RefCell;
use std::fmt::{self, Display};
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use ir_syntax::edit::{Change, Editor, LeftUse};
use ir_syntax::graph::{Cfg, Dominators};
use ir_syntax::ir::{Block, Function, Name, Value};
use ir_syntax::{Module, Span};
use rayon::prelude::*;

use super::{Pass, Refusal, Remark, RemarkKind, Scope};
use crate::analysis::cache::{AnalysisCache, Graph};
use crate::analysis::call_graph::{CallGraph, CallGraphCache};
use crate::analysis::loops::Loops;
use crate::semantics::memo::CallMemo;
use crate::semantics::program::Program;
use crate::target::Cpu;

/// What the contexts of all functions have in common.
#[derive(Clone, Copy)]
pub(crate) struct Shared<'a> {
    pub(crate) module: &'a Module,
    pub(crate) earlier: &'a Change,
    pub(crate) cancelled: &'a AtomicBool,
    pub(crate) checks_pointees: bool,
    pub(crate) keeps_remarks: bool,
    pub(crate) calls: Option<&'a CallGraph>,
}

/// How much a pipeline asks of one run of a pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Whole,
    /// A later instance will do what is costly or doubtful.
    Early,
    /// It tidies the graph after another pass.
    Cleanup,
}

/// One function on its way through passes.
///
/// An analysis is of the graph as it is when asked for. A pass may hold one while it edits, to solve first and mutate
/// after; asking again gives a fresh one.
pub struct FunctionContext<'a> {
    /// The function as it now is.
    pub editor: Editor,
    /// The module as it was before any pass.
    pub module: &'a Module,
    /// What earlier steps have done to the other functions and the globals.
    pub(crate) earlier: &'a Change,
    /// The block at the editor's cursor. With one, a loop pass acts only on the innermost loop around it.
    pub(crate) focus: Option<Block>,
    /// The processor that was asked for, in place of the function's own.
    pub(crate) cpu: Option<Cpu>,
    pub(crate) role: Role,
    /// The calls as they were before this group of passes, if it goes through a whole module with callees first.
    pub(crate) calls: Option<&'a CallGraph>,
    pub(crate) memo: Option<&'a CallMemo>,
    analyses: AnalysisCache,
    cancelled: &'a AtomicBool,
    checks_pointees: bool,
    pass: Option<&'static Pass>,
    /// The passes that have found nothing to do since the last change.
    idle: Vec<&'static Pass>,
    /// `None` if nobody will read them.
    remarks: Option<RefCell<Vec<Remark>>>,
}

impl<'a> FunctionContext<'a> {
    pub(crate) fn new(shared: Shared<'a>, function: &Function) -> Self {
        let Shared { module, earlier, cancelled, checks_pointees, keeps_remarks, calls } = shared;
        let (editor, analyses) = (Editor::new(function), AnalysisCache::default());
        Self {
            editor,
            module,
            earlier,
            focus: None,
            cpu: None,
            role: Role::Whole,
            calls,
            memo: None,
            analyses,
            cancelled,
            checks_pointees,
            pass: None,
            idle: Vec::new(),
            remarks: keeps_remarks.then(RefCell::default),
        }
    }

    pub(crate) fn graph(&self) -> Rc<Graph> {
        self.analyses.graph(&self.editor)
    }

    /// The edges between the blocks.
    pub fn cfg(&self) -> Rc<Cfg> {
        self.graph().cfg.clone()
    }

    /// The dominator tree.
    pub fn dominators(&self) -> Rc<Dominators> {
        self.graph().dominators().clone()
    }

    /// The natural loops.
    pub fn loops(&self) -> Rc<Loops> {
        self.graph().loops().clone()
    }

    /// Whether nobody wants the result any more. A long pass may then return in any state.
    pub fn is_cancelled(&self) -> bool {
        self.cancelled.load(Ordering::Relaxed)
    }

    /// Says what was done at an instruction or a block, which may since have been removed.
    ///
    /// Most runs keep no remarks. With `format_args!` and [`Self::show`], the message then costs nothing.
    pub fn done(&self, at: impl Into<Value>, message: impl Display) {
        self.remark(RemarkKind::Done, span_of(&self.editor, at.into()), &message);
    }

    /// Says what was not done at an instruction or a block, and why.
    pub fn missed(&self, at: impl Into<Value>, message: impl Display) {
        self.remark(RemarkKind::Missed, span_of(&self.editor, at.into()), &message);
    }

    /// Likewise, after words such as "loop not split".
    pub(crate) fn refuse(&self, not_done: &str, Refusal { at, reason, also, remedy }: Refusal) {
        if let Some(remarks) = self.remarks.as_ref().filter(|_| !reason.is_empty()) {
            self.missed(at, format_args!("{not_done}: {reason}"));
            let related = also.map(|other| in_document(self.module, &self.editor, span_of(&self.editor, other)));
            remarks
                .borrow_mut()
                .last_mut()
                .into_iter()
                .for_each(|it| (it.related, it.remedy) = (related, remedy.clone()));
        }
    }

    /// A value for a remark.
    pub fn show(&self, value: impl Into<Value>) -> impl Display {
        let value = value.into();
        fmt::from_fn(move |f| f.write_str(&self.editor.show_value(value)))
    }

    fn remark(&self, kind: RemarkKind, span: Span, message: &dyn Display) {
        if let Some((remarks, pass)) = self.remarks.as_ref().zip(self.pass) {
            let (span, message) = (in_document(self.module, &self.editor, span), message.to_string());
            remarks.borrow_mut().push(Remark { span, pass, kind, message, related: None, remedy: None });
        }
    }

    pub(crate) fn take_remarks(&mut self) -> Vec<Remark> {
        self.remarks.as_ref().map(RefCell::take).unwrap_or_default()
    }

    /// Runs a function or loop pass, and says whether it changed anything.
    pub(crate) fn run(&mut self, pass: &'static Pass) -> bool {
        let code = match pass.scope {
            _ if self.idle.iter().any(|&idle| std::ptr::eq(idle, pass)) => return false,
            Scope::Loops(_) if self.loops().is_empty() => return false,
            Scope::Function(code) | Scope::Loops(code) | Scope::CalleesFirst(code) => code,
            Scope::Module(_) => panic!("`{}` is not a pass on one function", pass.name),
        };
        let revision = self.editor.revision();
        self.pass = Some(pass);
        match self.checks_pointees.then(|| pass.obstacle(self.module)).flatten() {
            Some(reason) => self.remark(RemarkKind::Missed, self.editor.header().name_span, &reason),
            None => code(self),
        }
        let has_changed = self.editor.revision() != revision;
        if has_changed {
            self.idle.clear()
        } else if self.role == Role::Whole {
            self.idle.push(pass)
        }
        has_changed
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
    pub(crate) keeps_remarks: bool,
    pub(crate) cancelled: &'a AtomicBool,
    pub(crate) call_graphs: &'a CallGraphCache,
    /// The pass's first mistake, and the function that it is in.
    pub(crate) left_use: Option<(Name, LeftUse)>,
}

impl<'a> ModuleContext<'a> {
    pub(crate) fn program(&self) -> Program<'_> {
        Program::new(self.module, self.change)
    }

    pub(crate) fn function(&self, name: Name) -> Option<&Arc<Function>> {
        self.change.function(self.module, name)
    }

    pub(crate) fn call_graph(&self) -> Arc<CallGraph> {
        self.call_graphs.get(self.program())
    }

    /// The functions that are left, as they now are, in text order, then the new ones.
    pub(crate) fn functions(&self) -> Vec<Arc<Function>> {
        self.change.all_functions(self.module).cloned().collect()
    }

    /// Takes an edited function into the change.
    pub(crate) fn keep(&mut self, editor: Editor) {
        if editor.revision() > 0 {
            let name = editor.name();
            match editor.into_function() {
                Ok(function) => self.change.set_function(function),
                Err(left) => _ = self.left_use.get_or_insert((name, left)),
            }
        }
    }

    /// Edits these functions in parallel, each with its part of a plan, and gives those that changed.
    pub(crate) fn edit_each<T: Send>(
        &mut self,
        plans: Vec<(Name, T)>,
        edit: impl Fn(&mut FunctionContext<'_>, T) + Sync,
    ) -> Vec<Name> {
        let Self { module, keeps_remarks, cancelled, pass, .. } = *self;
        let shared =
            Shared { module, earlier: self.change, cancelled, checks_pointees: false, keeps_remarks, calls: None };
        let allowed = |(name, plan)| Some((self.function(name).filter(|it| (self.may_change)(it))?, plan));
        let plans: Vec<_> = plans.into_iter().filter_map(allowed).collect();
        let edit = |(function, plan): (&Arc<Function>, T)| {
            let mut cx = FunctionContext::new(shared, function);
            cx.pass = Some(pass);
            edit(&mut cx, plan);
            (cx.take_remarks(), cx.editor)
        };
        let mut changed = Vec::new();
        for (remarks, editor) in plans.into_par_iter().map(edit).collect::<Vec<_>>() {
            changed.extend((editor.revision() > 0).then(|| editor.name()));
            self.remarks.extend(remarks);
            self.keep(editor);
        }
        changed
    }

    /// Says what was done to a global.
    pub(crate) fn done(&mut self, global: Name, message: impl Display) {
        self.remark(RemarkKind::Done, global, &message);
    }

    /// Says what was not done to a global, and why.
    pub(crate) fn missed(&mut self, global: Name, message: impl Display) {
        self.remark(RemarkKind::Missed, global, &message);
    }

    /// A global for a remark.
    pub(crate) fn show(&self, global: Name) -> impl Display + use<'a> {
        let context = self.module.context();
        fmt::from_fn(move |f| f.write_str(&context.show_name('@', global)))
    }

    fn remark(&mut self, kind: RemarkKind, global: Name, message: &dyn Display) {
        if !self.keeps_remarks {
            return;
        }
        let message = message.to_string();
        let written = self.module.global(global);
        let span = written.map_or(Span::at(self.module.span().start), |written| written.absolute(written.name_span));
        self.remarks.push(Remark { span, pass: self.pass, kind, message, related: None, remedy: None });
    }

    /// Says what was done at one of a function's values.
    pub(crate) fn done_in(&mut self, function: &Function, at: Value, message: String) {
        let span = in_document(self.module, function, span_of(function, at));
        self.remarks.push(Remark {
            span,
            pass: self.pass,
            kind: RemarkKind::Done,
            message,
            related: None,
            remedy: None,
        });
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
