//! The metadata of an inlined body. What identifies a thing in one run of the callee must be new in each copy: loop
//! ids, alias scopes and assignment ids. Locations say where the body was inlined.

use ir_syntax::Module;
use ir_syntax::edit::Editor;
use ir_syntax::ir::{Attachment, DebugKind, Function, Inst, Metadata, MetadataKind, NodeKind, Op, Symbol, Value};
use ir_syntax::meaning::Copying;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::semantics::calls::declared_scopes;
use crate::transform::clone::twin;
use crate::transform::locations::{InlinedLocations, unknown_line};

pub(super) struct Renewal<'a> {
    module: &'a Module,
    callee: &'a Function,
    /// The call's location, if the caller has debug information.
    site: Option<Metadata>,
    /// If the callee has too.
    locations: Option<InlinedLocations<'a>>,
    renewed: FxHashMap<Metadata, Metadata>,
}

impl<'a> Renewal<'a> {
    pub(super) fn new(module: &'a Module, caller: &Function, call: Inst, callee: &'a Function) -> Self {
        let site = caller.debug_location(call).or_else(|| unknown_line(caller));
        let locations =
            site.and_then(|site| callee.header().attachment(Symbol::DBG).and(InlinedLocations::new(module, site)));
        Self { module, callee, site, locations, renewed: FxHashMap::default() }
    }

    /// `None` if the instruction is a debug record that the caller has no place for.
    pub(super) fn renew_operands(&mut self, original: Inst, operands: &mut [Value]) -> Option<()> {
        if let (Op::Debug(record), [.., location]) = (self.callee.op(original), &mut *operands) {
            *location = self.locations.as_mut()?.of(location.metadata()?).into();
            if record.kind == DebugKind::Assign {
                let id = &mut operands[operands.len() - 4];
                *id = self.assignment(id.metadata()?).into();
            }
        } else if let Some(scopes) = declared_scopes(self.callee, original) {
            operands[1] = self.scopes(scopes).into();
        }
        Some(())
    }

    pub(super) fn attach(&mut self, editor: &mut Editor, copy: Inst, original: Inst) {
        let (callee, op) = (self.callee, editor.op(copy));
        let mut all = SmallVec::<[Attachment; 4]>::new();
        let mut add = |kind, node: Option<Metadata>| {
            all.extend(node.map(|node| Attachment { kind, node, span: Default::default() }))
        };
        let own = callee
            .attachment(original, Symbol::DBG)
            .zip(self.locations.as_mut())
            .map(|(own, locations)| locations.of(own));
        let needs_one = op.call().is_some() || self.locations.is_none() && !matches!(op, Op::Alloca { .. });
        add(Symbol::DBG, own.or(self.site.filter(|_| needs_one)));
        // A `ret` has become a jump, which takes only its location.
        for &Attachment { kind, node, .. } in
            callee.attachments(original).iter().filter(|_| callee.op(original) != Op::Ret)
        {
            let node = match self.module.context().attachment_row(kind).copying {
                Copying::Location | Copying::CallStack => None,
                Copying::LoopId => Some(self.loop_id(node)),
                Copying::Scopes => Some(self.scopes(node)),
                Copying::AssignmentId => self.locations.is_some().then(|| self.assignment(node)),
                _ => Some(node),
            };
            add(kind, node);
        }
        editor.set_attachments(copy, &all);
    }

    fn once(&mut self, old: Metadata, make: impl FnOnce(&mut Self) -> Option<Metadata>) -> Metadata {
        let new = self.renewed.get(&old).copied().or_else(|| make(self)).unwrap_or(old);
        *self.renewed.entry(old).or_insert(new)
    }

    fn assignment(&mut self, id: Metadata) -> Metadata {
        self.once(id, |this| Some(this.module.context().new_node(this.module.node(id)?.clone())))
    }

    fn scopes(&mut self, list: Metadata) -> Metadata {
        self.once(list, |this| {
            let mut list = this.module.node(list)?.clone();
            for scope in &mut list.fields {
                scope.value = this.once(scope.value, |this| Some(twin(this.module, scope.value)));
            }
            Some(this.module.context().new_node(list))
        })
    }

    fn loop_id(&mut self, id: Metadata) -> Metadata {
        self.once(id, |this| {
            let (module, context) = (this.module, this.module.context());
            let options = module.node(id)?.elements().skip(1).filter_map(|element| match module.node_kind(element) {
                Some(NodeKind::Location) => Some(this.locations.as_mut()?.of(element)),
                _ => Some(element),
            });
            let mut id =
                ir_syntax::ir::Node::tuple([context.metadata(&MetadataKind::Enclosing)].into_iter().chain(options));
            id.distinct = true;
            Some(context.new_node(id))
        })
    }
}
