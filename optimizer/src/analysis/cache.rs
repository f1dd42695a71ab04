//! Analyses of a function's graph, computed when first asked for.
//!
//! They are kept with the editor's graph revision, and each request compares it. So a pass declares nothing about
//! what it keeps, and cannot be given a stale answer.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use ir_syntax::edit::Editor;
use ir_syntax::graph::{Cfg, Dominators};
use ir_syntax::ir::Block;

use super::loops::Loops;

/// Serves one editor and its clones.
#[derive(Default)]
pub(crate) struct AnalysisCache(RefCell<Option<Rc<Graph>>>);

/// A function's edges at one moment. What follows from them can still be asked for after later edits.
pub(crate) struct Graph {
    revision: u64,
    pub(crate) cfg: Rc<Cfg>,
    dominators: OnceCell<Rc<Dominators>>,
    loops: OnceCell<Rc<Loops>>,
}

impl AnalysisCache {
    pub(crate) fn graph(&self, editor: &Editor) -> Rc<Graph> {
        let (mut kept, revision) = (self.0.borrow_mut(), editor.graph_revision());
        kept.take_if(|graph| graph.revision != revision);
        let new =
            || Graph { revision, cfg: Cfg::new(editor).into(), dominators: OnceCell::new(), loops: OnceCell::new() };
        kept.get_or_insert_with(|| new().into()).clone()
    }
}

impl Graph {
    pub(crate) fn dominators(&self) -> &Rc<Dominators> {
        self.dominators.get_or_init(|| Dominators::new(&self.cfg).into())
    }

    pub(crate) fn loops(&self) -> &Rc<Loops> {
        self.loops.get_or_init(|| Loops::new(&self.cfg, self.dominators()).into())
    }

    /// Most answers follow from the order of the blocks, with no tree.
    pub(crate) fn dominates(&self, above: Block, below: Block) -> bool {
        let is_too_late = self.cfg.place(above).zip(self.cfg.place(below)).is_some_and(|(above, below)| above > below);
        !is_too_late && self.dominators().dominates(above, below)
    }
}
