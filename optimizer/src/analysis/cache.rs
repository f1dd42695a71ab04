//! Analyses of a function's graph, computed when first asked for.
//!
//! They are kept with the editor's graph revision, and each request compares it. So a pass declares nothing about
//! what it keeps, and cannot be given a stale answer.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use ir_syntax::edit::Editor;
use ir_syntax::graph::{Cfg, Dominators};

use super::loops::Loops;

/// Serves one editor and its clones.
#[derive(Default)]
pub(crate) struct AnalysisCache(RefCell<Rc<Analyses>>);

#[derive(Default)]
struct Analyses {
    graph_revision: u64,
    cfg: OnceCell<Rc<Cfg>>,
    dominators: OnceCell<Rc<Dominators>>,
    loops: OnceCell<Rc<Loops>>,
}

impl AnalysisCache {
    fn current(&self, editor: &Editor) -> Rc<Analyses> {
        let mut kept = self.0.borrow_mut();
        if kept.graph_revision != editor.graph_revision() {
            *kept = Rc::new(Analyses { graph_revision: editor.graph_revision(), ..Analyses::default() });
        }
        kept.clone()
    }

    pub(crate) fn cfg(&self, editor: &Editor) -> Rc<Cfg> {
        self.current(editor).cfg.get_or_init(|| Cfg::new(editor).into()).clone()
    }

    pub(crate) fn dominators(&self, editor: &Editor) -> Rc<Dominators> {
        self.current(editor).dominators.get_or_init(|| Dominators::new(&self.cfg(editor)).into()).clone()
    }

    pub(crate) fn loops(&self, editor: &Editor) -> Rc<Loops> {
        let compute = || Loops::new(&self.cfg(editor), &self.dominators(editor)).into();
        self.current(editor).loops.get_or_init(compute).clone()
    }
}
