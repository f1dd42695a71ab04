//! What a loop's `!llvm.loop` asks of the passes.

use ir_syntax::Module;
use ir_syntax::ir::{Block, Function, Inst, Metadata, MetadataKind, Node, Symbol, Type};

pub(crate) const IS_VECTORIZED: &str = "llvm.loop.isvectorized";
pub(crate) const NO_RUNTIME_UNROLLING: &str = "llvm.loop.unroll.runtime.disable";

/// Those that every latch has.
#[derive(Clone, Copy)]
pub(crate) struct Hints<'a> {
    module: &'a Module,
    function: &'a Function,
    latches: &'a [Block],
}

impl<'a> Hints<'a> {
    pub(crate) fn new(module: &'a Module, function: &'a Function, latches: &'a [Block]) -> Self {
        Self { module, function, latches }
    }

    fn id_at(self, latch: Block) -> Option<&'a Node> {
        self.module.node(self.function.attachment(self.function.terminator(latch)?, Symbol::LOOP)?)
    }

    fn name(self, hint: Metadata) -> Option<&'a [u8]> {
        self.module.context().metadata_text(self.module.node(hint)?.element(0)?)
    }

    fn find(self, name: &str) -> Option<&'a Node> {
        let at = |latch| self.id_at(latch)?.elements().find(|&hint| self.name(hint) == Some(name.as_bytes()));
        let mut found = self.latches.iter().map(|&latch| at(latch));
        self.module.node(found.next()?.filter(|_| found.all(|other| other.is_some()))?)
    }

    pub(crate) fn has(self, name: &str) -> bool {
        self.find(name).is_some()
    }

    /// The number or the truth value after the name.
    pub(crate) fn number(self, name: &str) -> Option<u64> {
        self.module.context().metadata_number(self.find(name)?.element(1)?)
    }

    /// Whether a pass that the hint `enable` can switch on or off must run or must not. `None` leaves it the choice.
    pub(crate) fn verdict(self, enable: &str) -> Option<bool> {
        self.number(enable).map(|number| number != 0).or(self.has("llvm.loop.disable_nonforced").then_some(false))
    }

    /// Whether the loop promises that no other iteration's access of this kind depends on this one.
    pub(crate) fn is_parallel(self, access: Inst) -> bool {
        let Some(promise) = self.find("llvm.loop.parallel_accesses") else { return false };
        let own = self.function.attachment(access, self.module.context().symbol("llvm.access.group"));
        let listed = own.and_then(|list| self.module.node(list)).into_iter().flat_map(Node::elements);
        own.into_iter().chain(listed).any(|group| promise.elements().any(|promised| promised == group))
    }

    /// A new loop id without that hint, unless the loop has none at all.
    pub(crate) fn without(self, name: &str) -> Option<Metadata> {
        self.latches.first().and_then(|&latch| self.id_at(latch)).map(|_| self.new_id(name, &[]))
    }

    /// A new loop id with these hints too, and without those whose names start with `fulfilled`.
    pub(crate) fn new_id(self, fulfilled: &str, added: &[&str]) -> Metadata {
        let context = self.module.context();
        let is_kept = |&hint: &Metadata| self.name(hint).is_none_or(|name| !name.starts_with(fulfilled.as_bytes()));
        let old = self.latches.first().and_then(|&latch| self.id_at(latch));
        let kept = old.into_iter().flat_map(|id| id.elements().skip(1)).filter(is_kept);
        let added = added.iter().filter(|name| !self.has(name) || name.starts_with(fulfilled)).map(|&name| {
            let truth = (name == IS_VECTORIZED).then(|| MetadataKind::Value(context.int(Type::I32, 1)));
            let fields = [MetadataKind::Text(context.symbol(name))].into_iter().chain(truth);
            context.new_node(Node::tuple(fields.map(|field| context.metadata(&field))))
        });
        let mut id = Node::tuple([context.metadata(&MetadataKind::Enclosing)].into_iter().chain(kept).chain(added));
        id.distinct = true;
        context.new_node(id)
    }
}
