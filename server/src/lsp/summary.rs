//! All that is kept of a file that is not open.

use ir_syntax::{Key, Named, Snapshot};
use rustc_hash::FxHashSet;
use tower_lsp::lsp_types::Range;

use super::positions::Text;
use crate::host::threads::as_long_work;
use crate::ide::navigation::external;
use crate::ide::outline::{self, SymbolKind};

pub(super) struct Summary {
    /// What it defines.
    pub(super) symbols: Vec<(String, SymbolKind, Range)>,
    /// The names that it shares with other modules.
    pub(super) externals: FxHashSet<Vec<u8>>,
}

impl Summary {
    pub(super) fn new(snapshot: &Snapshot, text: &Text) -> Self {
        let symbols = as_long_work(|| outline::symbols(snapshot, text.whole())).into_iter();
        let defined = symbols.filter(|symbol| symbol.kind != SymbolKind::Declaration);
        let externals = snapshot.modules().iter().flat_map(|module| {
            module.globals().filter_map(|global| external(module, Named::Top(Key::Global(global.name))))
        });
        Self {
            symbols: defined.map(|symbol| (symbol.name, symbol.kind, text.range(symbol.name_span))).collect(),
            externals: externals.map(|external| external.name).collect(),
        }
    }
}
