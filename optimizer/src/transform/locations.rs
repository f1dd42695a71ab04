//! Debug locations for code that has moved into another function.

use ir_syntax::Module;
use ir_syntax::ir::{Context, Field, Function, Metadata, MetadataKind, Node, NodeKind, Symbol};
use rustc_hash::FxHashMap;

/// Line 0 of the function, if it has debug information. That says that the code comes from no one line.
pub(crate) fn unknown_line(function: &Function) -> Option<Metadata> {
    let context = function.context();
    let line = context.metadata(&MetadataKind::Word(context.symbol("0")));
    let fields = [("line", line), ("scope", function.header().attachment(Symbol::DBG)?)];
    Some(context.new_node(Node::new(
        NodeKind::Location,
        fields.map(|(name, value)| Field { name: context.symbol(name), value }),
    )))
}

/// The locations of one inlined body. Each says, through a chain of `inlinedAt`, which calls led to it.
pub(crate) struct InlinedLocations<'m> {
    module: &'m Module,
    /// The call's location, made distinct so that two calls on one line stay apart.
    site: Metadata,
    known: FxHashMap<Metadata, Metadata>,
}

impl<'m> InlinedLocations<'m> {
    pub(crate) fn new(module: &'m Module, call: Metadata) -> Option<Self> {
        let mut site = module.node(call).filter(|node| node.kind == NodeKind::Location)?.clone();
        site.distinct = true;
        Some(Self { module, site: module.context().new_node(site), known: FxHashMap::default() })
    }

    /// The callee's location, with the call added at the end of its chain.
    pub(crate) fn of(&mut self, location: Metadata) -> Metadata {
        /// A longer chain is taken to be a cycle.
        const LONGEST: usize = 10_000;
        let (module, context) = (self.module, self.module.context());
        let (mut chain, mut link) = (Vec::new(), Some(location));
        while let Some(at) = link.filter(|at| !self.known.contains_key(at) && chain.len() < LONGEST) {
            let Some(node) = module.node(at) else { break };
            chain.push((at, node));
            link = node.field(context, "inlinedAt");
        }
        let mut outer = link.and_then(|link| self.known.get(&link).copied()).unwrap_or(self.site);
        for (at, node) in chain.into_iter().rev() {
            outer = inlined_at(context, node, outer);
            self.known.insert(at, outer);
        }
        outer
    }
}

fn inlined_at(context: &Context, location: &Node, outer: Metadata) -> Metadata {
    let (name, mut node) = (context.symbol("inlinedAt"), location.clone());
    node.fields = location
        .fields
        .iter()
        .copied()
        .filter(|field| field.name != name)
        .chain([Field { name, value: outer }])
        .collect();
    context.new_node(node)
}
