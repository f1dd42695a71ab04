//! What `!alias.scope` and `!noalias` say about two accesses.
//!
//! They are apart if, in some domain, one is in scopes and the other names all of those as `!noalias`. A scope that is
//! declared in a cycle holds only within one time round, which a question does not tell, so it is not trusted.

use std::cell::OnceCell;

use ir_syntax::Module;
use ir_syntax::graph::Cfg;
use ir_syntax::ir::{Function, Inst, Metadata, Node, Symbol};
use rustc_hash::{FxHashMap, FxHashSet};

use super::cycles::may_repeat;
use crate::semantics::calls::declared_scopes;

/// A longer list is not read.
const MAX_SCOPES: usize = 128;

/// The two lists of one access.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct ScopeLists {
    within: Option<Metadata>,
    apart_from: Option<Metadata>,
}

impl ScopeLists {
    pub(super) fn of(function: &Function, access: Inst) -> Self {
        let list = |kind| function.attachment(access, kind);
        Self { within: list(Symbol::ALIAS_SCOPE), apart_from: list(Symbol::NOALIAS) }
    }
}

/// Nodes are compared by content, since LLVM takes two that are written alike for one.
pub(super) struct Scopes<'a> {
    module: &'a Module,
    renewed: OnceCell<FxHashSet<&'a Node>>,
    verdicts: FxHashMap<(Metadata, Metadata), bool>,
}

impl<'a> Scopes<'a> {
    pub(super) fn new(module: &'a Module) -> Self {
        Self { module, renewed: OnceCell::new(), verdicts: FxHashMap::default() }
    }

    pub(super) fn are_apart(&mut self, function: &Function, one: Inst, other: ScopeLists) -> bool {
        if other.within.or(other.apart_from).is_none() {
            return false;
        }
        let one = ScopeLists::of(function, one);
        let pairs = [one.within.zip(other.apart_from), other.within.zip(one.apart_from)];
        pairs.into_iter().flatten().any(|pair| {
            let verdict =
                self.verdicts.get(&pair).copied().unwrap_or_else(|| self.excludes(function, pair) == Some(true));
            *self.verdicts.entry(pair).or_insert(verdict)
        })
    }

    fn excludes(&self, function: &Function, (within, apart_from): (Metadata, Metadata)) -> Option<bool> {
        let scopes = |list| {
            let list = self.module.node(list).filter(|list| list.fields.len() <= MAX_SCOPES)?;
            let with_domain =
                |scope| self.module.node(scope).and_then(|it| Some((it, self.module.node(it.element(1)?)?)));
            list.elements().map(with_domain).collect::<Option<Vec<_>>>()
        };
        let (within, apart_from) = (scopes(within)?, scopes(apart_from)?);
        let renewed = self.renewed.get_or_init(|| self.declared_in_cycles(function));
        let is_excluded = |scope: &(&Node, &Node)| apart_from.contains(scope) && !renewed.contains(scope.0);
        Some(within.iter().any(|(_, domain)| within.iter().filter(|scope| scope.1 == *domain).all(is_excluded)))
    }

    fn declared_in_cycles(&self, function: &Function) -> FxHashSet<&'a Node> {
        let repeats = may_repeat(&Cfg::new(function));
        let insts = function.blocks().filter(|&block| repeats[block]).flat_map(|block| function.insts(block));
        let lists = insts.filter_map(|inst| self.module.node(declared_scopes(function, inst)?));
        lists.flat_map(Node::elements).filter_map(|scope| self.module.node(scope)).collect()
    }
}
